//! Matrix products and lane picks are single operations, and chains of products are regrouped where that is allowed.
//! `tests/suite/text/matrix-products.shader_test` checks their values.

use glsl_compile::OutputLanguage::{self, Glsl, GlslEs, Msl, Spirv, Wgsl};
use glsl_compile::{Compiler, Options, Source, Stage};

use crate::text_pipelines::assert_has;

fn write(language: OutputLanguage, declarations: &str, position: &str) -> String {
    let (mut compiler, mut options) = (Compiler::new(), Options::default());
    options.target.language = language;
    let text = format!("#version 310 es\nin vec4 x; {declarations} void main() {{ gl_Position = {position}; }}");
    let program = compiler.build(&[Source::new("a", Stage::Vertex, &text)], &options).expect("the shader compiles");
    let module = &program.modules()[0];
    if language == Spirv { compiler.spirv_assembly(module) } else { compiler.text(module) }.unwrap()
}

const MATRICES: &str = "uniform mat4 p, v, m;";

#[test]
fn a_chain_of_matrices_is_multiplied_from_the_vector_outwards() {
    for language in [Glsl, GlslEs] {
        assert_has(&write(language, MATRICES, "p * v * m * x"), &["= p * (v * (m * x));"]);
        assert_has(&write(language, MATRICES, "x * (p * v)"), &["= x * p * v;"]);
    }
    for language in [Msl, Wgsl] {
        assert_has(&write(language, MATRICES, "p * v * x"), &["= uniforms.p * (uniforms.v * input.x);"]);
    }
    let assembly = write(Spirv, MATRICES, "p * v * m * vec4(x.xyz, 1.0)");
    let count = |op| assembly.matches(op).count();
    assert_eq!(["OpMatrixTimesVector", "OpLoad %mat4", "OpFAdd"].map(count), [3, 3, 0], "{assembly}");
}

#[test]
fn an_invariant_or_mediump_chain_keeps_its_grouping() {
    let invariant = write(Spirv, "uniform mat4 p, v; invariant gl_Position;", "p * v * x");
    assert_eq!(["OpMatrixTimesVector", "OpFAdd"].map(|op| invariant.matches(op).count()), [0, 15], "{invariant}");
    let mediump = write(Spirv, "uniform mediump mat4 p, v;", "p * v * x");
    assert_eq!(mediump.matches("OpMatrixTimesVector").count(), 5, "{mediump}");
}

#[test]
fn uniform_and_scalar_factors_are_multiplied_first() {
    let with = |position| write(Glsl, "uniform float a, b; uniform vec4 c;", position);
    assert_has(&with("x * a * b"), &["= x * (a * b);"]);
    assert_has(&with("x * c * 0.5"), &["= x * (c * 0.5);"]);
    assert_has(&with("c * x.x * x.y"), &["= c * (x.x * x.y);"]);
    // Their product would be four operations, where the first now takes one.
    assert_has(&with("x.x * a * c"), &["x.x * a"]);
}

#[test]
fn a_matrix_that_is_stored_in_another_shape_is_not_named_whole() {
    let declarations = "uniform mat2 padded; uniform B { layout(row_major) mat4 rows; };";
    let text = write(Wgsl, declarations, "rows * vec4(padded * x.xy, x.zw)");
    assert!(!text.contains("padded *") && !text.contains("rows *"), "{text}");
}

#[test]
fn a_lane_at_a_run_time_index_is_one_extraction() {
    let assembly = write(Spirv, "in int i;", "vec4((x * x)[i])");
    assert_eq!(["OpVectorExtractDynamic", "OpIEqual"].map(|op| assembly.matches(op).count()), [1, 0], "{assembly}");
}
