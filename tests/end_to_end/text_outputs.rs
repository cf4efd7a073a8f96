//! The GLSL, HLSL, MSL and WGSL writers. Other compilers judge their text in `.ci/text`.

use glsl_compile::OutputLanguage::{self, Glsl, GlslEs, Hlsl, Msl, Wgsl};
use glsl_compile::{Compiler, Log, Options, Source, Stage};
use pretty_assertions::assert_eq;

use crate::support::Folder;

const FRAGMENT: &str = "#version 320 es\nprecision highp float; in vec4 v; out vec4 o; uniform int n;\n";

fn write(language: OutputLanguage, stage: Stage, text: &str) -> Result<String, Log> {
    let (mut compiler, mut options) = (Compiler::new(), Options::default());
    options.target.language = language;
    let program = compiler.build(&[Source::new("a", stage, text)], &options).expect("the shader compiles");
    compiler.text(&program.modules()[0])
}

fn fragment(language: OutputLanguage, rest: &str) -> Result<String, Log> {
    write(language, Stage::Fragment, &[FRAGMENT, rest].concat())
}

#[test]
fn a_refusal_names_the_construct_and_its_line() {
    let cases = [
        (Wgsl, "void main() {\no = gl_PointCoord.xyxy; }", "`gl_PointCoord`"),
        (Wgsl, "\nuniform sampler2D s[2]; void main() { o = texture(s[n], v.xy); }", "an array of textures"),
        (Wgsl, "void main() { o = v;\nmemoryBarrier(); }", "a memory barrier"),
        (Hlsl, "uniform highp isampler2D s; void main() {\no = vec4(texture(s, v.xy)); }", "an integer texture"),
        (Msl, "void main() {\no = interpolateAtCentroid(v); }", "`interpolateAtCentroid`"),
        (GlslEs, "\nlayout(push_constant) uniform P { vec4 p; }; void main() { o = p; }", "push constants"),
    ];
    for (language, rest, construct) in cases {
        let log = fragment(language, rest).expect_err(construct);
        assert!(log.to_string().contains(construct), "{log}");
        assert_eq!(log.messages()[0].place.line, 4, "{log}");
    }
    let points = write(Hlsl, Stage::Vertex, "void main() { gl_Position = vec4(1.0);\ngl_PointSize = 2.0; }");
    assert_eq!(points.unwrap_err().messages()[0].place.line, 2);
}

#[test]
fn a_sample_stays_out_of_a_condition_that_may_skip_it() {
    let source = "uniform highp sampler2D s; void main() { o = mix(v, texture(s, v.xy), bvec4(v.z > 0.0)); }";
    let text = fragment(Glsl, source).unwrap();
    assert!(text.contains("vec4 t1 = texture(s, v.xy);"), "{text}");
}

#[test]
fn branches_and_loops_keep_their_shape() {
    let source = "void main() {
        vec4 x = v;
        if (n == 1) x = dFdy(x); else if (n == 2) x = fwidth(x); else if (n == 3) x = tan(dFdx(x));
        for (int i = n; i > 0; i -= 2) x *= v;
        o = x;
    }";
    let text = fragment(GlslEs, source).unwrap();
    assert!(text.contains("    } else if (n == 2) {\n        x = fwidth(v);\n    } else if"), "{text}");
    assert!(text.contains("for (int i = n; i > 0; i -= 2) {"), "{text}");
}

#[test]
fn deep_shaders_are_written_on_a_small_stack_in_proportionate_text() {
    let sum = format!("void main() {{ o = v{}; }}", " * v + v".repeat(5000));
    let nested = |depth| {
        format!("void main() {{ o = v; {} {} }}", "if (o.x < v.y) { o = dFdx(o);".repeat(depth), "}".repeat(depth))
    };
    let check = move || {
        for (language, depth) in [(Glsl, 900), (GlslEs, 900), (Hlsl, 250), (Msl, 250), (Wgsl, 120)] {
            for source in [&sum, &nested(depth)] {
                let text = fragment(language, source).unwrap();
                assert!(text.lines().all(|line| line.len() < 300) && text.len() < 40 * source.len());
            }
        }
        assert!(fragment(Wgsl, &nested(121)).unwrap_err().to_string().contains("more than 120 deep"));
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn a_module_is_written_only_in_what_it_was_built_for() {
    let (mut compiler, mut options) = (Compiler::new(), Options::default());
    let source = [Source::new("a", Stage::Vertex, "uniform vec4 p; void main() { gl_Position = p; }")];
    let for_spirv = compiler.build(&source, &options).unwrap();
    assert!(compiler.text(&for_spirv.modules()[0]).is_err());
    options.target.language = GlslEs;
    let for_gles = compiler.build(&source, &options).unwrap();
    assert!(compiler.spirv(&for_gles.modules()[0]).is_err());
}

#[test]
fn opengl_es_output_refuses_the_flags_of_other_targets() {
    let folder = Folder::with(&[("a.vert", "void main() { gl_Position = vec4(1.0); }")]);
    for flags in ["--emit hlsl", "--emit glsl --invert-y", "--emit glsl --reflect -"] {
        assert_eq!(folder.outcome(&format!("--target-env=opengles {flags} a.vert")).0, 2, "{flags}");
    }
    assert_eq!(folder.outcome("--target-env=opengles --emit glsl a.vert").0, 0);
    assert!(folder.read("a.vert.glsl").starts_with(b"#version 100\n"));
}
