//! The whole program on real files, by number of copies of the shaders and of threads. `TMPDIR` says where they lie.

use std::ffi::OsString;
use std::io::sink;

use divan::Bencher;

use crate::SHADERS;

fn bench(bencher: Bencher, copies: usize, threads: usize) {
    let folder = tempfile::tempdir().unwrap();
    let mut arguments: Vec<OsString> =
        vec![format!("-j{threads}").into(), "--out-dir".into(), folder.path().join("out").into()];
    for (number, (stage, text)) in SHADERS.iter().cycle().take(copies * SHADERS.len()).enumerate() {
        let path = folder.path().join(format!("{number}.{}", stage.extension()));
        std::fs::write(&path, text).unwrap();
        arguments.push(path.into());
    }
    bencher.bench_local(|| assert_eq!(glsl_compile::cli::run(&arguments, &mut sink(), &mut sink()), 0));
}

#[divan::bench(args = [1, 10], sample_count = 20)]
fn copies(bencher: Bencher, copies: usize) {
    bench(bencher, copies, 1);
}

#[divan::bench(name = "threads on ten copies", args = [1, 2], sample_count = 20)]
fn threads(bencher: Bencher, threads: usize) {
    bench(bencher, 10, threads);
}
