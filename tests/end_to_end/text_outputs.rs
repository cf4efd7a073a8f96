//! The GLSL, HLSL, MSL and WGSL writers. Other compilers judge their text in `.ci/text`.

use glsl_compile::OutputLanguage::{self, Glsl, GlslEs, Hlsl, Msl, Wgsl};
use glsl_compile::{Compiler, Log, Options, Source, Stage};
use pretty_assertions::assert_eq;

use crate::support::{Folder, text};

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
    let two_layouts = "layout(binding = 0) buffer A { int x; } a;\nlayout(binding = 0) buffer B { float x; } b;
        void main() { a.x = int(b.x); }";
    let crowded = "layout(binding = 0) uniform sampler2D s[2];\nlayout(binding = 30) uniform sampler2D t;
        void main() { o = texture(s[1], v.xy) + texture(t, v.xy); }";
    let cases = [
        (Wgsl, "void main() {\no = gl_PointCoord.xyxy; }", "`gl_PointCoord`"),
        (Wgsl, "buffer B { int b; }; void main() { atomicAdd(b, 1);\nmemoryBarrier(); }", "a memory barrier"),
        (Wgsl, "uniform highp isampler2D s; void main() {\no = vec4(texture(s, v.xy)); }", "an integer texture"),
        (Wgsl, two_layouts, "`b` at binding 0"),
        (Wgsl, crowded, "`t` at binding 30"),
        (Hlsl, "uniform highp sampler2DShadow s; void main() {\no.x = textureLod(s, v.xyz, 1.0); }", "a shadow sample"),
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
fn wgsl_binds_each_element_of_an_array_and_branches_on_the_index() {
    let source = "layout(binding = 2) uniform highp sampler2D s[2]; void main() { o = texture(s[n], v.xy); }";
    let text = fragment(Wgsl, source).unwrap();
    for part in ["@binding(32) var s_1: texture_2d", "@binding(532) var s_sampler_1: sampler", "if (uniforms.n == 0) {"]
    {
        assert!(text.contains(part), "{text}");
    }
    assert!(text.find("textureSample(s_0, s_sampler_0, ").unwrap() < text.find("(s_1, s_sampler_1, ").unwrap());
}

#[test]
fn blocks_that_share_a_binding_share_a_writable_buffer() {
    let source = "layout(binding = 0) readonly buffer A { float x; } a; layout(binding = 0) buffer B { TYPE y; } b;
        void main() { b.y = TYPE(a.x + v.x); }";
    let cases = [
        (Wgsl, "float", "var<storage, read_write> a: A;", "a.x = a.x + input.v.x;"),
        (Hlsl, "uint", "RWByteAddressBuffer a :", "a.Store(0u, "),
        (Msl, "uint", " device A& a [[buffer(0)]]", "device B& b = reinterpret_cast<device B&>(a);"),
    ];
    for (language, ty, declaration, line) in cases {
        let text = fragment(language, &source.replace("TYPE", ty)).unwrap();
        assert!(text.contains(declaration) && text.contains(line) && !text.contains("const"), "{text}");
    }
}

#[test]
fn a_wgsl_barrier_does_the_work_of_an_earlier_memory_barrier() {
    let source = "#version 310 es\nlayout(local_size_x = 2) in; coherent buffer B { uint b[3]; };
        void main() { if (gl_LocalInvocationIndex == 0u) { b[0] = 1u; memoryBarrierBuffer(); } barrier(); b[2] = b[0]; }";
    let text = write(Wgsl, Stage::Compute, source).unwrap();
    assert!(text.contains("    }\n    workgroupBarrier();\n    storageBarrier();\n"), "{text}");
}

#[test]
fn a_subpass_input_is_fetched_at_the_pixel() {
    let source = "#version 310 es\nlayout(location = 0) out highp vec4 o;
        layout(input_attachment_index = 0, binding = 0) uniform highp subpassInput s; void main() { o = subpassLoad(s); }";
    let fetches = [
        (Hlsl, "s.Load(int3(int2(FragCoord.xy), 0))"),
        (Msl, "s.read(uint2(int2(FragCoord.xy)), uint(0))"),
        (Wgsl, "textureLoad(s, vec2i(FragCoord.xy), 0)"),
    ];
    for (language, fetch) in fetches {
        let text = write(language, Stage::Fragment, source).unwrap();
        assert!(text.contains(fetch), "{text}");
    }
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
    assert!(text.contains("for (highp int i = n; i > 0; i -= 2) {"), "{text}");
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

#[test]
fn linked_stages_agree_on_interpolation() {
    let vertex = "#version 320 es\nin vec4 p; out vec4 a; centroid out vec4 b; out Block { vec4 c; } block;
        void main() { gl_Position = a = b = block.c = p; }";
    let fragment = "#version 320 es\nprecision highp float; centroid in vec4 a; in vec4 b; out vec4 o;
        in Block { sample vec4 c; } block; void main() { o = a + b + block.c; }";
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", fragment)]);
    for (kind, mark) in [("wgsl", "@location"), ("hlsl", "[[vk::location")] {
        folder.stdout(&format!("--link --emit {kind} a.vert a.frag"));
        let members = |stage: &str, side: &str| {
            let whole = text(&folder.read(&format!("a.{stage}.{kind}")));
            let lines = whole.split_once(side).unwrap().1.lines().skip(1);
            lines
                .take_while(|line| !line.starts_with('}'))
                .filter(|line| line.contains(mark))
                .map(String::from)
                .collect::<Vec<_>>()
        };
        let inputs = members("frag", "struct Input");
        assert_eq!(members("vert", "struct Output"), inputs);
        assert!(inputs[0].contains("sample") && inputs[1].contains("centroid") && inputs.len() == 3, "{inputs:?}");
    }
}

#[test]
fn hlsl_packs_distances_four_to_a_register() {
    let heading = "#version 320 es\n#extension GL_EXT_clip_cull_distance : require\n";
    let writes = "in float d; void main() { gl_ClipDistance[4] = gl_CullDistance[2] = d; }";
    let vertex = write(Hlsl, Stage::Vertex, &[heading, writes].concat()).unwrap();
    let members = ["float4 ClipDistance0 : SV_ClipDistance0", "float ClipDistance1 : SV_ClipDistance1"];
    for part in members.into_iter().chain(["float3 CullDistance0 : SV_CullDistance0", "1 = float(ClipDistance[4])"]) {
        assert!(vertex.contains(part), "{vertex}");
    }
    assert!(vertex.find("SV_Position").unwrap() < vertex.find("SV_ClipDistance").unwrap(), "{vertex}");
    let reads = "out highp float o; void main() { o = gl_ClipDistance[4]; }";
    let fragment = write(Hlsl, Stage::Fragment, &[heading, reads].concat()).unwrap();
    for part in members.into_iter().chain(["[3] = input.ClipDistance0.w;", "[4] = input.ClipDistance1;"]) {
        assert!(fragment.contains(part), "{fragment}");
    }
}

#[test]
fn glsl_narrows_a_copy_of_a_specialisation_constant() {
    let source =
        "layout(constant_id = 0) const mediump uint MODE = 0u; uniform mediump uint u; uniform mediump float f;
        void main() { o.x = f * float(((u + MODE) ^ u) + u + (MODE & u)); }";
    let text = fragment(Glsl, source).unwrap();
    assert!(text.contains("uint MODE_value = MODE;") && text.contains("uint16_t(MODE_value)"), "{text}");
}
