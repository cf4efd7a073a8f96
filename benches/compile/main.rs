//! Time, allocations and peak memory: of each phase, of the whole compile, of a batch of files, and as inputs grow tenfold.
//!
//! `SHADERS` may name a folder to use in place of `tests/shaders`.

mod batch;
mod growth;
mod phases;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use glsl_compile::{Compiler, Options, Source, Stage};

#[global_allocator]
static ALLOCATOR: divan::AllocProfiler = divan::AllocProfiler::system();

static SHADERS: LazyLock<Vec<(Stage, String)>> = LazyLock::new(|| {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/shaders");
    let (mut shaders, mut paths) = (Vec::new(), vec![std::env::var_os("SHADERS").map_or(own, PathBuf::from)]);
    while let Some(path) = paths.pop() {
        if let Ok(entries) = path.read_dir() {
            paths.extend(entries.map(|entry| entry.unwrap().path()));
        } else if let Some(stage) = path.extension().and_then(|it| Stage::from_extension(it.to_str()?)) {
            shaders.push((stage, String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned()));
        }
    }
    assert!(!shaders.is_empty(), "no shaders found");
    shaders
});

fn compile(compiler: &mut Compiler, stage: Stage, text: &str) -> Vec<u32> {
    let options = Options::default();
    let program = compiler.build(&[Source::new("bench", stage, text)], &options).unwrap_or_else(|log| panic!("{log}"));
    compiler.spirv(&program.modules()[0]).unwrap()
}

/// Every shader from text to SPIR-V through the public interface, with one compiler object.
#[divan::bench(sample_count = 20)]
fn whole_compile(bencher: divan::Bencher) {
    let (mut compiler, shaders) = (Compiler::new(), &*SHADERS);
    bencher
        .bench_local(|| shaders.iter().map(|(stage, text)| compile(&mut compiler, *stage, text).len()).sum::<usize>());
}

fn main() {
    divan::main();
}
