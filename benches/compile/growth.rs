//! The whole compile at two sizes, one ten times the other. Time and memory should grow no faster than the input.
//!
//! In a loop the small size reuses warm pages and caches, and the large one cannot. With `FRESH_PROCESS` set, each
//! compile is a run of the program instead, so both are cold; memory is then not counted.

use std::process::Command;

use divan::Bencher;
use glsl_compile::{Compiler, Stage};

fn repeated(count: usize, piece: impl Fn(usize) -> String) -> String {
    (1..=count).map(piece).collect()
}

/// `body` works on `x`, with the uniform `u`.
fn bench(bencher: Bencher, globals: &str, body: &str) {
    let text = format!(
        "#version 300 es\nprecision mediump float;\nuniform float u;\nout vec4 color;\n{globals}\n\
         void main() {{\nfloat x = u;\n{body}\ncolor = vec4(x);\n}}\n"
    );
    if std::env::var_os("FRESH_PROCESS").is_none() {
        return bencher.bench_local(|| crate::compile(&mut Compiler::new(), Stage::Fragment, &text));
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.frag"), text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_glsl-compile"));
    command.current_dir(&folder).arg("a.frag");
    bencher.bench_local(|| assert!(command.output().unwrap().status.success()));
}

#[divan::bench(args = [2_000, 20_000], sample_count = 20)]
fn statements(bencher: Bencher, count: usize) {
    bench(bencher, "", &repeated(count, |n| format!("float v{n} = sin(x) * u; x = v{n} + 0.{n};\n")));
}

#[divan::bench(args = [2_000, 20_000], sample_count = 20)]
fn terms(bencher: Bencher, count: usize) {
    bench(bencher, "", &format!("x = u{};", repeated(count, |n| format!(" + u * 0.{n}"))));
}

#[divan::bench(args = [1_000, 10_000], sample_count = 20)]
fn functions(bencher: Bencher, count: usize) {
    let functions =
        repeated(count, |n| format!("float f{n}(float a) {{ if (a < u) return a; return sin(a) + 0.{n}; }}\n"));
    bench(bencher, &functions, &repeated(count, |n| format!("x = f{n}(x);\n")));
}

/// As an engine assembles a shader: most of it is switched off, or is never called.
#[divan::bench(args = [1_000, 10_000], sample_count = 20)]
fn dead_chunks(bencher: Bencher, count: usize) {
    let chunk = |n| {
        format!(
            "#ifdef USE_{n}\nuniform sampler2D map{n};\nvec4 read{n}(vec2 at) {{ return texture(map{n}, at); }}\n#endif\n\
             vec3 tone{n}(vec3 c) {{ return mix(c, pow(c, vec3(0.{n})), step(0.5, c)); }}\n"
        )
    };
    bench(bencher, &repeated(count, chunk), "x = tone1(vec3(x)).y;");
}

#[divan::bench(args = [2_000, 20_000], sample_count = 20)]
fn macros(bencher: Bencher, count: usize) {
    let macros = repeated(count, |n| format!("#define M{n}(a) (sin(a) + 0.{n})\n"));
    bench(bencher, &macros, &repeated(count, |n| format!("x = M{n}(x);\n")));
}

#[divan::bench(args = [90, 900], sample_count = 20)]
fn nested_branches(bencher: Bencher, depth: usize) {
    bench(bencher, "", &(repeated(depth, |n| format!("if (x < 0.{n}) {{ x = sin(x);\n")) + &"}".repeat(depth)));
}

#[divan::bench(args = [90, 900], sample_count = 20)]
fn nested_loops(bencher: Bencher, depth: usize) {
    bench(bencher, "", &(repeated(depth, |n| format!("while (x < 0.{n}) {{ x = sin(x) + u;\n")) + &"}".repeat(depth)));
}
