//! Where inputs, outputs and resources end up, and at what width.

use pretty_assertions::assert_eq;

use crate::assembly::Assembly;
use crate::support::{Folder, text};

const DEFAULT_BLOCK: &str = "gl_DefaultUniformBlock";

fn shader(declarations: &str, body: &str) -> String {
    format!("#version 320 es\nprecision mediump float;\n{declarations}\nvoid main() {{ {body} }}\n")
}

fn fragment(flags: &str, declarations: &str, colour: &str) -> (Assembly, String) {
    let source = shader(&format!("{declarations} out vec4 colour;"), &format!("colour = vec4({colour});"));
    let ([assembly], diagnostics) = Assembly::of_all(flags, [("a.frag", &source)]);
    (assembly, diagnostics)
}

#[test]
fn loose_uniforms_form_one_std140_block() {
    let declarations =
        "uniform float a; uniform vec3 b; uniform bool c; uniform mat2 d; uniform float e[2]; uniform vec2 f;";
    let (assembly, _) = fragment("", declarations, "a, b.x, c, d[1].y + e[1] + f.x");
    assert_eq!(assembly.offsets(DEFAULT_BLOCK), [("a", 0), ("b", 16), ("c", 28), ("d", 32), ("e", 64), ("f", 96)]);
    assert!(assembly.definition("%gl_DefaultUniformBlock").starts_with("OpTypeStruct %float %v3float %uint "));
}

#[test]
fn a_block_without_a_layout_is_std140_for_uniforms_and_std430_for_storage() {
    let declarations = "uniform U { float a[2]; float b; }; buffer B { float c[2]; float d; };
        layout(std140) buffer C { float e[2]; float f; };";
    let (assembly, _) = fragment("", declarations, "b + d + f");
    assert_eq!(["U", "B", "C"].map(|block| assembly.offsets(block)[1].1), [32, 8, 32]);
}

#[test]
fn samplers_leave_their_structs_and_join_their_dimensions() {
    let declarations = "struct S { sampler2D t[3]; float a; samplerCube u; vec2 b; }; uniform S s[2];";
    let (assembly, _) = fragment("", declarations, "texture(s[1].t[2], s[1].b) + texture(s[0].u, vec3(s[0].a))");
    assert_eq!(assembly.after("OpName %s_t"), ["\"s.t\""]);
    assert!(assembly.type_of("s_t").ends_with("_uint_6"));
    assert!(assembly.after("OpAccessChain").iter().any(|chain| chain.ends_with("%s_t %int_5")));
    assert_eq!(assembly.offsets("S"), [("a", 0), ("b", 8)]);
    assert_eq!([assembly.slot("s_t"), assembly.slot("s_u")], [[0, 1], [0, 2]]);
}

#[test]
fn missing_bindings_avoid_explicit_ones() {
    let declarations = "uniform sampler2D a; layout(binding = 0) uniform sampler2D b; uniform vec2 uv;
        layout(binding = 2) uniform Block { vec4 v; } c;";
    let colour = "texture(a, uv) + texture(b, uv) + c.v";
    let (assembly, diagnostics) = fragment("", declarations, colour);
    assert_eq!(["a", "b", "c"].map(|name| assembly.slot(name)), [[0, 3], [0, 0], [0, 2]]);
    assert!(!diagnostics.contains("binding"), "{diagnostics}");
    let (assembly, _) = fragment("--set-per-kind", declarations, colour);
    assert_eq!(["a", "b", "c"].map(|name| assembly.slot(name)), [[1, 1], [1, 0], [0, 2]]);
}

#[test]
fn colliding_kinds_move_to_their_own_sets_with_a_warning() {
    let declarations = "layout(binding = 1) uniform Block { vec2 uv; } block; layout(binding = 1) uniform sampler2D map;
        layout(binding = 2, rgba8) readonly uniform lowp image2D picture; layout(binding = 3) buffer Data { vec4 v; } data;";
    let (assembly, diagnostics) =
        fragment("", declarations, "texture(map, block.uv) + imageLoad(picture, ivec2(0)) + data.v");
    assert_eq!(["block", "map", "picture", "data"].map(|name| assembly.slot(name)), [[0, 1], [1, 1], [2, 2], [3, 3]]);
    assert!(diagnostics.contains("uniform block `Block` and sampler `map` both have binding 1"), "{diagnostics}");
}

#[test]
fn atomic_counters_become_a_storage_block_at_their_offsets() {
    let declarations =
        "layout(binding = 0, offset = 8) uniform atomic_uint late[2]; layout(binding = 0) uniform atomic_uint last;
        layout(binding = 0, offset = 0) uniform atomic_uint early;";
    let source = shader(&format!("layout(local_size_x = 1) in; {declarations}"), "atomicCounterIncrement(late[1]);");
    let assembly = Assembly::of("", "a.comp", &source);
    assert_eq!(assembly.offsets("gl_AtomicCounterBlock_0"), [("early", 0), ("late", 8), ("last", 16)]);
    assert!(assembly.after("OpAccessChain")[0].ends_with("%int_1 %int_1"));
}

#[test]
fn stages_compiled_apart_agree_on_the_same_varyings_in_any_order() {
    let vertex = shader(
        "in vec4 z; in mat2 y; in float x; out vec2 uv; out mat3 frame; out float unused;",
        "uv = y * z.xy * x;",
    );
    let fragment = shader("in float unused; in mat3 frame; in vec2 uv; out vec2 colour;", "colour = uv + frame[0].xy;");
    let ([vertex, fragment], _) = Assembly::of_all("", [("a.vert", &vertex), ("a.frag", &fragment)]);
    assert_eq!(["z", "y", "x"].map(|name| vertex.location(name)), [0, 1, 3]);
    for stage in [vertex, fragment] {
        assert_eq!(["frame", "uv"].map(|name| stage.location(name)), [0, 4]);
    }
}

#[test]
fn linked_stages_agree_on_locations_bindings_and_offsets() {
    let vertex = shader(
        "uniform float own; uniform vec2 both; uniform sampler2D first, map; layout(binding = 0) uniform Block { vec2 v; } block;
        out vec2 a_unread, uv; layout(location = 0) out mat2 here;",
        "uv = texture(map, both * own).xy + texture(first, block.v).xy; here = mat2(own);",
    );
    let fragment = shader(
        "uniform vec4 tint; uniform vec2 both; uniform sampler2D map; uniform Block { vec2 v; } block;
        in vec2 uv; layout(location = 0) in mat2 there; out vec4 colour;",
        "colour = texture(map, there * uv + both + block.v) * tint;",
    );
    let ([fragment, vertex], _) =
        Assembly::of_all("--link --keep-varyings", [("a.frag", &fragment), ("a.vert", &vertex)]);
    assert_eq!(vertex.offsets(DEFAULT_BLOCK), [("own", 0), ("both", 8)]);
    assert_eq!(fragment.offsets(DEFAULT_BLOCK), [("both", 8), ("tint", 16)]);
    assert_eq!(vertex.location("a_unread"), 3);
    for stage in [vertex, fragment] {
        assert_eq!((stage.location("uv"), stage.slot("block"), stage.slot("map")), (2, [0, 0], [0, 3]));
    }
}

#[test]
fn a_varying_narrows_only_when_both_linked_ends_allow_it() {
    let vertex = shader(
        "in vec2 given; out vec2 both, raised, sampled; out highp vec2 lowered;",
        "both = raised = sampled = lowered = given * 0.5;",
    );
    let fragment = shader(
        "in vec2 both, lowered, sampled; in highp vec2 raised; out vec2 colour;",
        "colour = both * lowered * raised * interpolateAtCentroid(sampled) * gl_PointCoord;",
    );
    let files = [("a.vert", &*vertex), ("a.frag", &*fragment)];
    let varyings = ["both", "raised", "lowered", "sampled"];
    // Without the next stage, nothing says that the varyings are colours, so what feeds them keeps its 32 bits.
    for (flags, both) in [("--lower float,io --link --keep-varyings", "v2half"), ("--lower float,io", "v2float")] {
        let ([vertex, fragment], _) = Assembly::of_all(flags, files);
        assert_eq!([vertex.type_of("given"), fragment.type_of("colour")], [both, "v2half"]);
        assert_eq!(fragment.type_of("gl_PointCoord"), "v2float");
        for stage in [&vertex, &fragment] {
            assert_eq!(varyings.map(|name| stage.type_of(name)), [both, "v2float", "v2float", "v2float"]);
        }
    }
    let ([vertex, _], _) = Assembly::of_all("--link --keep-varyings", files);
    assert_eq!(vertex.type_of("both"), "v2float");
    assert!(vertex.after("OpDecorate %both").contains(&"RelaxedPrecision"));
    assert!(!vertex.after("OpDecorate %lowered").contains(&"RelaxedPrecision"));
}

#[test]
fn only_mediump_loose_floats_narrow_with_uniforms() {
    let declarations =
        "uniform float a; uniform vec2 b; uniform highp float c; uniform int d; uniform Block { float e; };";
    let (assembly, _) = fragment("--lower float,int,uniforms", declarations, "a * b, c, float(d) + e");
    assert_eq!(assembly.definition("%gl_DefaultUniformBlock"), "OpTypeStruct %half %v2half %float %int");
    assert_eq!(assembly.offsets(DEFAULT_BLOCK), [("a", 0), ("b", 4), ("c", 8), ("d", 12)]);
    assert_eq!(assembly.definition("%Block"), "OpTypeStruct %float");
}

#[test]
fn without_16_bit_storage_each_vector_is_converted_once() {
    let source = shader(
        "layout(points) in; layout(line_strip, max_vertices = 1) out;
        in Given { f16mat2 frame; } given[]; out f16vec2 columns[2];",
        "columns[0] = given[0].frame[1] * given[0].frame[0]; columns[1] = -given[0].frame[1]; EmitVertex();",
    );
    let source = source.replacen('\n', "\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n", 1);
    let narrow = Assembly::of("", "a.geom", &source);
    assert_eq!(narrow.capabilities(), ["Float16", "Geometry", "StorageInputOutput16"]);
    assert_eq!(narrow.after("OpFConvert").len(), 0);
    let wide = Assembly::of("--use-storage-input-output-16 false", "a.geom", &source);
    assert_eq!(wide.capabilities(), ["Float16", "Geometry"]);
    assert_eq!(
        (wide.definition("%Given"), wide.type_of("columns")),
        ("OpTypeStruct %mat2v2float", "_arr_v2float_uint_2")
    );
    assert_eq!(wide.after("OpFConvert").len(), 4);
}

#[test]
fn only_the_last_stage_before_the_rasteriser_converts_its_position() {
    let vertex = shader("in highp vec4 p;", "gl_Position = p;");
    let geometry = shader(
        "layout(points) in; layout(points, max_vertices = 1) out;",
        "gl_Position = gl_in[0].gl_Position; EmitVertex();",
    );
    let files = [("a.vert", &*vertex), ("a.geom", &*geometry), ("a.frag", &shader("", ""))];
    let counts = |stage: &Assembly| ["OpFNegate", "OpFAdd", "OpFMul"].map(|op| stage.after(op).len());
    let (stages, _) = Assembly::of_all("--link --invert-y --depth-zero-to-one", files);
    assert_eq!(stages.each_ref().map(counts), [[0; 3], [1; 3], [0; 3]]);
    assert_eq!(counts(&Assembly::of("--invert-y", "a.vert", &vertex)), [1, 0, 0]);
    assert_eq!(counts(&Assembly::of("", "a.vert", &vertex)), [0; 3]);
}

#[test]
fn frag_color_reaches_every_attachment_only_if_draw_buffers_are_enabled() {
    let source = |directive: &str| {
        format!("{directive}\nvarying lowp vec4 c; void main() {{ gl_FragColor = c; gl_FragColor.x += 1.0; }}")
    };
    let outputs = |directive| {
        let folder = Folder::with(&[("a.frag", &source(directive))]);
        let wgsl = text(&folder.stdout("--emit wgsl -o - a.frag"));
        let stores = wgsl.lines().filter_map(|line| line.trim().strip_prefix("output.")?.split_once(" = "));
        stores.map(|(output, value)| (output.to_owned(), value.to_owned())).collect::<Vec<_>>()
    };
    assert_eq!(["", "#extension all : warn"].map(|directive| outputs(directive).len()), [1, 1]);
    let enable = "#extension GL_EXT_draw_buffers : enable";
    let copies = outputs(enable);
    assert_eq!(copies, Vec::from_iter((0..8).map(|at| (format!("FragData_{at}"), copies[0].1.clone()))));
    assert_eq!(Assembly::of("-O0", "a.frag", &source(enable)).after("OpStore").len(), 8);

    // OpenGL ES does the copying, and knows how many attachments there are.
    let folder = Folder::with(&[("a.frag", &source(enable))]);
    let gles = text(&folder.stdout("--emit glsl --target-env=opengles -o - a.frag"));
    assert!(gles.contains(enable) && gles.contains("gl_FragColor = "), "{gles}");
}
