//! Shaders far larger than real ones compile or are refused, even on a thread with a small stack.

use std::thread;

use glsl_compile::{Compiler, Include, IncludeRequest, Options, Source, Stage};

/// The words of SPIR-V, or the log.
fn build(globals: &str, body: &str) -> Result<usize, String> {
    let text = format!(
        "#version 300 es\nprecision mediump float; in float x; out float y;\n{globals}\nvoid main() {{ y = 0.0; {body} }}"
    );
    let build = move || {
        let itself = |_: &IncludeRequest| Ok(Include::new("self", "#include \"self\"\n#include \"self\""));
        let source = Source::new("large", Stage::Fragment, &text).with_includes(&itself);
        let mut compiler = Compiler::new();
        let program = compiler.build(&[source], &Options::default())?;
        compiler.spirv(&program.modules()[0]).map(|words| words.len())
    };
    let small_thread = thread::Builder::new().stack_size(256 << 10).spawn(build).unwrap();
    small_thread.join().unwrap().map_err(|log| log.to_string())
}

#[track_caller]
fn assert_refused(result: Result<usize, String>, cause: &str) {
    let log = result.unwrap_err();
    assert!(log.contains(cause) && log.lines().count() == 1 && log.len() < 400, "{log}");
}

#[test]
fn a_sum_of_twenty_thousand_terms() {
    assert!(build("", &format!("y = x{};", " + x".repeat(19_999))).unwrap() > 20_000);
}

#[test]
fn a_thousand_chained_else_ifs() {
    let chain: String = (0..1000).map(|n| format!("if (x < {n}.0) y = sin(x + {n}.0); else ")).collect();
    assert!(build("", &format!("{chain} y = x;")).unwrap() > 10_000);
}

#[test]
fn fifty_thousand_statements() {
    assert!(build("", &"y = sin(y + x);".repeat(50_000)).unwrap() > 100_000);
}

#[test]
fn a_million_parentheses_mean_nothing() {
    let nested = format!("y = {}x{};", "(".repeat(1_000_000), ")".repeat(1_000_000));
    assert_eq!(build("", &nested), build("", "y = x;"));
}

#[test]
fn a_million_nested_blocks() {
    assert_refused(build("", &["{".repeat(1_000_000), "}".repeat(1_000_000)].concat()), "the limit is 4096");
}

#[test]
fn functions_that_each_call_the_last_twice() {
    let functions: String =
        (1..=60).map(|n| format!("float f{n}(float v) {{ return f{0}(f{0}(v)); }}\n", n - 1)).collect();
    assert_refused(build(&format!("float f0(float v) {{ return sin(v); }}\n{functions}"), "y = f60(x);"), "limit");
}

#[test]
fn a_loop_over_a_chain_of_functions_that_each_assign_a_global() {
    let function = |n| format!("float g{n}; void f{n}() {{ g{n} = x; f{}(); }}\n", n - 1);
    let functions: String = (1..=10_000).map(function).collect();
    assert_refused(build(&format!("void f0() {{}}\n{functions}"), "while (y < x) f10000();"), "limit");
}

#[test]
fn an_array_of_two_billion_floats() {
    assert_refused(build("", "float a[2000000000]; a[int(x)] = x; y = a[1];"), "limit");
}

#[test]
fn a_file_that_includes_itself() {
    assert_refused(build("#include \"self\"", ""), "`#include` is nested too deeply");
}

/// The declarations of so many locals, and statements that change each.
fn many_locals(count: usize) -> (String, String) {
    (
        (0..count).map(|n| format!("float v{n} = x;")).collect(),
        (0..count).map(|n| format!("v{n} += y; y = v{n};")).collect(),
    )
}

#[test]
fn a_loop_with_thousands_of_locals_and_of_breaks() {
    let (locals, changes) = many_locals(3000);
    let breaks: String = (0..3000).map(|n| format!("if (y > {n}.0) break;")).collect();
    assert_refused(build("", &format!("{locals} for (;;) {{ {changes} {breaks} }}")), "4000000 values carried");
}

#[test]
fn thousands_of_locals_that_change_inside_a_deep_nest() {
    let (locals, changes) = many_locals(5000);
    let nest: String = (0..1000).map(|n| format!("if (x > {n}.0) ")).collect();
    assert_refused(build("", &format!("{locals} {nest} {{ {changes} }}")), "limit");
}

#[test]
fn arrays_stay_in_memory_where_their_phis_would_pass_the_limit() {
    let arrays: String = (0..200).map(|n| format!("float a{n}[256];")).collect();
    let changes: String = (0..200).map(|n| format!("a{n}[0] += y; y = a{n}[0];")).collect();
    let breaks: String = (0..3000).map(|n| format!("if (y > {n}.0) break;")).collect();
    assert!(build("", &format!("{arrays} for (;;) {{ {changes} {breaks} }}")).unwrap() < 1_000_000);
}

#[test]
fn a_long_sum_of_constant_vectors_of_64_bit_integers() {
    let build = |value: &str| {
        let text = format!(
            "#version 450\n#extension GL_ARB_gpu_shader_int64 : require\nvoid main() {{ gl_Position = vec4({value}); }}"
        );
        let mut compiler = Compiler::new();
        let program = compiler.build(&[Source::new("large", Stage::Vertex, &text)], &Options::default()).unwrap();
        compiler.spirv(&program.modules()[0]).unwrap()
    };
    assert_eq!(build(&["i64vec4(1, 2, 3, 4)"; 50].join(" + ")), build("i64vec4(50, 100, 150, 200)"));
}

#[test]
fn a_line_of_escaped_quotes() {
    assert!(build("", &"\\\"".repeat(300_000)).unwrap_err().contains("GLSL has no use for `\\\"`"));
}

#[test]
fn an_interface_whose_structs_double_is_refused_past_a_million_members() {
    let uniforms = |count: usize| {
        let structs: String = (1..=17).map(|n| format!("struct S{n} {{ S{0} a, b; }};", n - 1)).collect();
        let uniforms: String = (0..count).map(|n| format!("uniform S17 u{n};")).collect();
        build(&format!("struct S0 {{ float x; }}; {structs} {uniforms}"), "")
    };
    assert!(uniforms(2).is_ok());
    assert_refused(uniforms(3), "1000000 members");
}
