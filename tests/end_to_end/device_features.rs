//! What a module needs of a Vulkan device, and the twin that needs less.

use glsl_compile::{Compiler, Options, Source};
use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::assembly::Assembly;
use crate::support::{Folder, has_tool, stage_of, succeeded, text};

const HALVES: &str = "precision mediump float; uniform vec4 tint; uniform sampler2D map; varying vec4 a;
    void main() { vec4 c = texture2D(map, a.xy) * tint; gl_FragColor = (c * c + a) * c * a + c; }";

fn features(name: &str, source: &str) -> Vec<&'static str> {
    features_in("320 es", name, source)
}

fn features_in(version: &str, name: &str, source: &str) -> Vec<&'static str> {
    let source = format!("#version {version}\nprecision highp float;\n{source}");
    let program = Compiler::new().build(&[Source::new(name, stage_of(name).unwrap(), &source)], &Options::default());
    program.unwrap().modules()[0].reflect().required_features().to_vec()
}

#[test]
fn each_type_of_descriptor_has_its_own_feature_for_dynamic_indexing() {
    let cases = [
        ("uniform highp sampler2D", "texelFetch(b[i], ivec2(0), 0)", "SampledImage"),
        ("uniform highp samplerBuffer", "texelFetch(b[i], 0)", "UniformTexelBuffer"),
        ("layout(input_attachment_index = 0) uniform highp subpassInput", "subpassLoad(b[i])", "InputAttachment"),
        ("layout(set = 0, r32f) readonly uniform highp image2D", "imageLoad(b[i], ivec2(0))", "StorageImage"),
        ("layout(set = 0, r32f) readonly uniform highp imageBuffer", "imageLoad(b[i], 0)", "StorageTexelBuffer"),
    ];
    for (declaration, read, descriptor) in cases {
        let source = format!("{declaration} b[2]; uniform highp int i; out vec4 o; void main() {{ o = {read}; }}");
        assert_eq!(features_in("450", "a.frag", &source), [format!("shader{descriptor}ArrayDynamicIndexing")]);
        if has_tool("spirv-val") {
            let folder = Folder::with(&[("a.frag", &format!("#version 450\n{source}"))]);
            folder.stdout("a.frag");
            succeeded(folder.run("spirv-val", ["--target-env", "vulkan1.1", "a.frag.spv"]));
        }
    }
}

#[test]
fn features_that_no_capability_shows_are_listed_too() {
    let buffer = "buffer B { vec4 v; }; out vec4 o; void main() { o = v; }";
    assert_eq!(features("a.frag", buffer), ["fragmentStoresAndAtomics"]);
    assert_eq!(features("a.vert", buffer), ["vertexPipelineStoresAndAtomics"]);
    assert_eq!(features("a.vert", &format!("readonly {buffer}")), [""; 0]);
}

#[test]
fn a_stage_that_may_make_points_gives_them_a_size() {
    let sizes = |flags: &str, name: &str, source: &str| {
        let assembly = Assembly::of(flags, name, &format!("#version 320 es\n{source}"));
        assembly.after("OpStore %gl_PointSize").into_iter().map(String::from).collect::<Vec<_>>()
    };
    let vertex = "void main() { gl_Position = vec4(0.0); }";
    assert_eq!(sizes("", "a.vert", vertex), ["%float_1"]);
    assert_eq!(sizes("", "a.vert", "void main() { gl_PointSize = 4.0; }"), ["%float_4"]);
    assert_eq!(sizes("--default-point-size false", "a.vert", vertex), [""; 0]);
    assert_eq!(sizes("--dialect vulkan", "a.vert", vertex), [""; 0]);
    let geometry =
        "layout(points) in; layout(points, max_vertices = 2) out; void main() { EmitVertex(); EmitVertex(); }";
    assert_eq!(sizes("", "a.geom", geometry), ["%float_1"; 2]);
    assert_eq!(features("a.geom", geometry), ["geometryShader", "shaderTessellationAndGeometryPointSize"]);
    assert_eq!(sizes("", "a.geom", &geometry.replace("points, max", "line_strip, max")), [""; 0]);
    assert_eq!(sizes("", "a.tese", &format!("layout(quads, point_mode) in; {vertex}")), ["%float_1"]);
    assert_eq!(sizes("", "a.tese", &format!("layout(quads) in; {vertex}")), [""; 0]);
}

#[test]
fn the_twin_has_the_same_interface_and_needs_no_16_bit_feature() {
    let vertex = "uniform mat4 m; attribute vec4 p; varying vec4 a; void main() { a = gl_Position = m * p; }";
    let folder = Folder::with(&[("a.frag", HALVES), ("a.vert", vertex)]);
    let reflect = |flags: &str| {
        let document: Value = serde_json::from_slice(&folder.stdout(&format!("--reflect - {flags} a.frag"))).unwrap();
        let mut shader = document["shaders"][0].clone();
        (shader["required_features"].take(), shader)
    };
    let (wide_features, wide) = reflect("--lower-precision none -o wide.spv");
    let (narrow_features, narrow) = reflect("--also-32-bit --lower-precision all");
    assert_eq!((narrow_features, wide_features), (json!(["shaderFloat16"]), json!([])));
    assert_eq!(narrow, wide);
    assert_eq!(folder.read("a.frag.32.spv"), folder.read("wide.spv"));
    assert_ne!(folder.read("a.frag.spv"), folder.read("wide.spv"));

    folder.stdout("--also-32-bit --vn code -o a.h a.frag");
    assert!(text(&folder.read("a.32.h")).contains("const uint32_t code_32[]"));
    for flags in ["-o -", "--lower float,uniforms", "--emit glsl --target-env=opengles"] {
        assert_eq!(folder.outcome(&format!("--also-32-bit {flags} a.frag")).0, 2, "{flags}");
    }
}
