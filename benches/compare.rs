//! Times `glsl-compile compare` at 512 by 512, from reading the shader to writing the page.
//!
//!     cargo bench --bench compare [-- FILE.frag...]

use std::io::sink;
use std::time::Instant;

fn main() {
    let mut shaders: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if shaders.is_empty() {
        shaders.extend(["clouds", "lit-sprite"].map(|name| format!("examples/{name}.frag")));
    }
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut times = Vec::new();
    for shader in &shaders {
        let start = Instant::now();
        let arguments = ["compare".as_ref(), shader.as_ref(), "--out-dir".as_ref(), folder.path().as_os_str()];
        match glsl_compile::cli::run(arguments, &mut sink(), &mut sink()) {
            0 => times.push((start.elapsed(), shader)),
            status => println!("exit status {status}: {shader}"),
        }
    }
    times.sort_unstable();
    times.iter().for_each(|(time, shader)| println!("{:>8.3} s  {shader}", time.as_secs_f64()));
    if let Some((median, _)) = times.get(times.len() / 2) {
        println!("{:>8.3} s  the median of {}", median.as_secs_f64(), times.len());
    }
}
