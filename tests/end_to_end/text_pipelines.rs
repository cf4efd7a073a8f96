//! What Direct3D, Metal and WebGPU demand of a whole pipeline. DXC and Dawn judge the same files in `.ci/text`.

use glsl_compile::OutputLanguage::{self, Hlsl, Msl, Wgsl};
use glsl_compile::{Compiler, Options, Program, Source, Stage};
use pretty_assertions::assert_eq;

use crate::support::in_repository;

fn build(language: OutputLanguage, stages: &[(Stage, &str)]) -> Program {
    let mut options = Options::default();
    options.target.language = language;
    let sources: Vec<_> = stages.iter().map(|&(stage, text)| Source::new("a", stage, text)).collect();
    Compiler::new().build(&sources, &options).expect("the shaders compile")
}

/// The text of each stage, or its refusal.
fn texts(language: OutputLanguage, stages: &[(Stage, &str)]) -> Vec<String> {
    let write = |module| Compiler::new().text(module).unwrap_or_else(|log| log.to_string());
    build(language, stages).modules().iter().map(write).collect()
}

fn file(name: &str) -> (Stage, String) {
    let stage = Stage::from_extension(name.rsplit('.').next().unwrap()).unwrap();
    (stage, std::fs::read_to_string(in_repository(&format!("tests/text/pipelines/{name}"))).unwrap())
}

fn alone(language: OutputLanguage, name: &str) -> String {
    let (stage, text) = file(name);
    texts(language, &[(stage, &text)]).remove(0)
}

fn linked(language: OutputLanguage, stem: &str) -> Vec<String> {
    let files = ["vert", "frag"].map(|extension| file(&format!("{stem}.{extension}")));
    texts(language, &files.each_ref().map(|(stage, text)| (*stage, text.as_str())))
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in\n{text}");
    }
}

/// The type and semantic of each member of a struct of HLSL.
fn members(text: &str, name: &str) -> Vec<String> {
    let lines = text.split_once(&format!("struct {name} {{\n")).unwrap().1.lines().take_while(|line| *line != "};");
    let member = |line: &str| {
        let words: Vec<&str> = line.trim_end_matches(';').rsplit(' ').collect();
        format!("{} {}", words[3], words[0])
    };
    lines.map(member).collect()
}

#[test]
fn a_varying_has_the_register_of_its_location_in_hlsl() {
    let [vertex, fragment] = ["sigloc.vert", "sigloc.frag"].map(|name| alone(Hlsl, name));
    assert_eq!(members(&vertex, "Output"), ["float4 SV_Position", "float4 TEXCOORD0", "float4 TEXCOORD1"]);
    assert_eq!(members(&fragment, "Input"), ["float4 TEXCOORD0", "float4 TEXCOORD1"]);
    assert_has(&fragment, &["main(\n    float4 FragCoord : SV_Position,\n    Input input\n)"]);
    assert_has(
        &alone(Hlsl, "sigface.frag"),
        &[": SV_Position,\n    Input input,\n    bool FrontFacing : SV_IsFrontFace"],
    );
}

#[test]
fn linked_hlsl_skips_varyings_by_their_own_types() {
    let texts = linked(Hlsl, "gaps");
    let outputs = members(&texts[0], "Output");
    assert_eq!(outputs[1..], members(&texts[1], "Input"));
    assert_eq!(outputs[outputs.len() - 2..], ["float3 SV_ClipDistance0", "float2 SV_CullDistance0"]);
}

#[test]
fn hlsl_refuses_more_varyings_than_it_has_registers() {
    let at = |location| {
        let source = format!("#version 310 es\nlayout(location = {location}) out float x; void main() {{ x = 1.0; }}");
        texts(Hlsl, &[(Stage::Vertex, &source)]).remove(0)
    };
    assert_has(&at(30), &["x : TEXCOORD30"]);
    assert_has(&at(31), &["more than 32 registers"]);
}

#[test]
fn every_literal_has_a_width_in_hlsl() {
    assert_has(&alone(Hlsl, "literal.frag"), &["? 0.1f : 0.3f"]);
    assert_has(&alone(Hlsl, "integer-literals.frag"), &["? int(3) : 70000", "int(1) << "]);
}

#[test]
fn the_names_of_dxc_are_avoided() {
    let source = "uniform sampler2D dx, std, RAY_FLAG_NONE;
        void main() { gl_FragColor = texture2D(dx, texture2D(std, texture2D(RAY_FLAG_NONE, vec2(0.0)).xy).xy); }";
    assert_has(&texts(Hlsl, &[(Stage::Fragment, source)])[0], &["> dx_ :", "> std_ :", "> vRAY_FLAG_NONE :"]);
}

#[test]
fn hlsl_counts_vertices_and_instances_from_the_first_of_the_draw() {
    let with = |number| {
        let source = format!("#version 310 es\nvoid main() {{ gl_Position = vec4({number}); }}");
        texts(Hlsl, &[(Stage::Vertex, &source)]).remove(0)
    };
    assert_has(&with("gl_VertexID"), &["register(b0, space102)", "VertexID += first_vertex_and_instance.x;"]);
    assert_has(&with("gl_InstanceIndex"), &["InstanceIndex += first_vertex_and_instance.y;"]);
    assert!(!with("gl_InstanceID").contains("space102"));
}

#[test]
fn stages_agree_on_whether_a_buffer_is_writable() {
    for text in [alone(Wgsl, "ssbo.vert"), alone(Wgsl, "ssbo.frag")] {
        assert_has(&text, &["var<storage, read> b"]);
    }
    assert_has(&alone(Hlsl, "ssbo.frag"), &["\nByteAddressBuffer b : register(t0"]);
    let writer = file("ssbo.frag").1.replace("o=v[0];", "v[1] = o = v[0];");
    let stages = [(Stage::Vertex, &file("ssbo.vert").1[..]), (Stage::Fragment, &writer)];
    texts(Hlsl, &stages).iter().for_each(|text| assert_has(text, &["RWByteAddressBuffer b : register(u0"]));
    assert_has(&texts(Wgsl, &stages)[0], &["a vertex shader uses and any stage writes"]);
}

#[test]
fn stages_agree_on_whether_a_texture_holds_depths() {
    let shared = "#version 310 es\nprecision highp float; layout(binding = 0) uniform highp texture2D map;";
    let vertex = format!(
        "{shared} layout(binding = 1) uniform highp sampler plain;
        void main() {{ gl_Position = textureLod(sampler2D(map, plain), vec2(0.5), 0.0); }}"
    );
    let fragment = format!(
        "{shared} layout(binding = 2) uniform highp samplerShadow test; layout(location = 0) out float lit;
        void main() {{ lit = texture(sampler2DShadow(map, test), vec3(0.5)); }}"
    );
    for text in texts(Wgsl, &[(Stage::Vertex, &vertex), (Stage::Fragment, &fragment)]) {
        assert_has(&text, &["var map: texture_depth_2d;"]);
    }
}

#[test]
fn a_colour_output_has_four_lanes() {
    assert_has(&alone(Wgsl, "vec3out.frag"), &["@location(0) o: vec4f", "output.o = vec4f(o, 1.0);"]);
    assert_has(&alone(Msl, "vec3out.frag"), &["float4 o [[color(0)]]", "output.o = float4(o, 1.0f);"]);
    let integer = "#version 300 es\nout highp uint id; void main() { id = 7u; }";
    assert_has(&texts(Wgsl, &[(Stage::Fragment, integer)])[0], &["output.id = vec4u(id, 0u, 0u, 1u);"]);
}

#[test]
fn atomic_counters_stay_within_four_sets() {
    let text = alone(Wgsl, "counter.comp");
    assert_has(&text, &["@group(3) @binding(0) var<storage, read_write> b:", "@group(3) @binding(16) var<storage"]);
    let crowded = file("counter.comp").1.replace("void", "layout(binding = 16) buffer C { uint w; }; void");
    let program = build(Wgsl, &[(Stage::Compute, &crowded)]);
    let reflection = program.modules()[0].reflect();
    let places: Vec<_> = reflection.resources().map(|resource| (resource.set(), resource.binding())).collect();
    assert_eq!(places, [(3, 0), (3, 16), (3, 17)]);
}

#[test]
fn large_push_constants_are_a_uniform_buffer_in_wgsl() {
    assert_has(&alone(Wgsl, "large-push.frag"), &["var<immediate>"]);
    for text in linked(Wgsl, "large-push") {
        assert_has(&text, &["@group(0) @binding(499) var<uniform>"]);
    }
    let program = build(Wgsl, &[(Stage::Vertex, &file("large-push.vert").1)]);
    let reflection = program.modules()[0].reflect();
    let weight = reflection.find_data("weights[2]").unwrap();
    assert_eq!((weight.resource().binding(), weight.offset()), (499, 88));
}

#[test]
fn the_reflection_gives_the_limits_and_features_that_webgpu_must_be_asked_for() {
    let needs = |stage, source: &str| {
        let reflection = build(Wgsl, &[(stage, source)]).modules()[0].reflect();
        (reflection.required_features().to_vec(), reflection.required_limits().to_vec())
    };
    assert_eq!(needs(Stage::Compute, &file("counter.comp").1), (vec![], vec![]));
    assert_eq!(needs(Stage::Compute, &file("large-group.comp").1).1, [("maxComputeWorkgroupStorageSize", 17600)]);
    assert_eq!(needs(Stage::Fragment, &file("clamp-to-half-max.frag").1).0, ["shader-f16"]);
    let wide = "#version 310 es\nlayout(local_size_x = 32, local_size_y = 16) in;
        layout(set = 5, binding = 0) buffer B { int b; }; void main() { b = 1; }";
    assert_eq!(needs(Stage::Compute, wide).1, [("maxBindGroups", 6), ("maxComputeInvocationsPerWorkgroup", 512)]);
    let far = "#version 310 es\nlayout(location = 17) out float x; void main() { x = 1.0; }";
    assert_eq!(needs(Stage::Vertex, far).1, [("maxInterStageShaderVariables", 18)]);
}

#[test]
fn a_table_of_matrices_is_arrays_of_columns_in_msl() {
    assert_has(&alone(Msl, "mattable.frag"), &["constant float2 turns_[2][2] = {{float2(1.0f, 0.0f), float2("]);
    let nested = "#version 300 es\nprecision highp float; flat in int i; out vec2 o; struct S { mat2 m; };
        const S both[2] = S[](S(mat2(1.0)), S(mat2(2.0))); void main() { o = both[i].m[1]; }";
    let text = texts(Msl, &[(Stage::Fragment, nested)]).remove(0);
    assert!(text.contains("    float2 m[2];") && !text.contains("float2x2"), "{text}");
}

#[test]
fn the_length_of_a_specialised_array_of_resources_is_refused() {
    for array in ["uniform sampler2D maps[count];", "buffer Map { int x; } maps[count];"] {
        let source = format!(
            "#version 310 es\nlayout(local_size_x = 1) in; layout(constant_id = 0) const int count = 3;
            layout(binding = 0) buffer R {{ int total; }}; layout(binding = 1) {array}
            void main() {{ total = maps.length(); }}"
        );
        for language in [Hlsl, Msl, Wgsl] {
            assert_has(
                &texts(language, &[(Stage::Compute, &source)])[0],
                &["whose length is a specialisation constant"],
            );
        }
    }
}
