//! A program as OpenGL's queries describe it. `tests/driver/against_mesa.py` compares many more with Mesa.

use glsl_compile::reflect::opengl::{ProgramInterface, Variable};
use glsl_compile::{Compiler, Dialect, Options, Program, Source, Stage};
use pretty_assertions::assert_eq;

use crate::assembly::Assembly;
use crate::support::{Folder, in_repository};

fn link(stages: &[(Stage, &str)]) -> Program {
    let texts: Vec<_> =
        stages.iter().map(|(_, text)| format!("#version 320 es\nprecision highp float;\n{text}")).collect();
    let sources: Vec<_> = stages.iter().zip(&texts).map(|((stage, _), text)| Source::new("a", *stage, text)).collect();
    let mut options = Options::default();
    options.dialect = Dialect::Gles;
    Compiler::new().build(&sources, &options).unwrap()
}

fn fragment(text: &str) -> ProgramInterface {
    link(&[(Stage::Fragment, text)]).opengl().unwrap()
}

fn listed<T>(variables: &[Variable], property: impl Fn(&Variable) -> T) -> Vec<(&str, T)> {
    variables.iter().map(|variable| (variable.name.as_str(), property(variable))).collect()
}

#[test]
fn locations_go_round_explicit_ones_even_of_inactive_uniforms() {
    let view = fragment(
        "layout(location = 3) uniform sampler2D s; layout(location = 1) uniform float idle; uniform vec4 unused;
         struct L { float power; sampler2D shadow[2]; }; uniform L lights[2]; out vec4 o;
         void main() { o = texture(s, vec2(lights[1].power)) * gl_DepthRange.far; }",
    );
    let own: Vec<_> = view.uniforms.iter().filter(|uniform| uniform.location.is_some()).cloned().collect();
    let expected = [
        ("s", 3),
        ("lights[0].power", 0),
        ("lights[0].shadow[0]", 4),
        ("lights[1].power", 6),
        ("lights[1].shadow[0]", 7),
    ];
    assert_eq!(listed(&own, |it| it.location.unwrap()), expected);
    assert_eq!(view.uniforms.len(), own.len() + 3);
    let names = [
        "lights[1].shadow",
        "lights[1].shadow[1]",
        "lights[1].shadow[2]",
        "lights[1].shadow[01]",
        "lights",
        "s[0]",
        "idle",
    ];
    assert_eq!(names.map(|name| view.uniform_location(name)), [Some(7), Some(8), None, None, None, None, None]);
    let (shadow, element) = view.uniform_at(8).unwrap();
    assert_eq!((shadow.storage.unwrap().descriptor, element), (2, 1));
    assert_eq!(view.uniform_at(6).unwrap().0.storage.unwrap().offset, 48);
}

#[test]
fn blocks_list_their_members_and_the_stages_that_name_them() {
    let block = "struct S { vec2 a; float b[2]; }; layout(binding = 2, row_major) uniform B { mat3 m; S s[2]; } b[2];";
    let vertex = format!("{block} layout(packed) uniform Idle {{ float idle; }}; void main() {{}}");
    let fragment =
        format!("{block} buffer D {{ float head; S tail[]; }}; out float o; void main() {{ o = b[1].m[0].x + head; }}");
    let view = link(&[(Stage::Vertex, &vertex), (Stage::Fragment, &fragment)]).opengl().unwrap();
    let layout = |it: &Variable| [it.offset, it.array_stride, it.matrix_stride].map(Option::unwrap);
    let members = [
        ("B.m", [0, 0, 16]),
        ("B.s[0].a", [48, 0, 0]),
        ("B.s[0].b[0]", [64, 16, 0]),
        ("B.s[1].a", [96, 0, 0]),
        ("B.s[1].b[0]", [112, 16, 0]),
    ];
    assert_eq!(listed(&view.uniforms, layout), members);
    let blocks = view
        .uniform_blocks
        .iter()
        .map(|it| (it.name.as_str(), it.binding, it.data_size, it.variables.len(), &it.stages[..]));
    assert_eq!(
        Vec::from_iter(blocks),
        [("B[0]", 2, 144, 5, &[Stage::Fragment][..]), ("B[1]", 3, 144, 5, &[Stage::Fragment])]
    );
    let top_level = |it: &Variable| [it.offset, it.top_level_array_size, it.top_level_array_stride].map(Option::unwrap);
    assert_eq!(
        listed(&view.buffer_variables, top_level),
        [("head", [0, 1, 0]), ("tail[0].a", [8, 0, 16]), ("tail[0].b[0]", [16, 0, 16])]
    );
    assert_eq!(view.storage_blocks[0].data_size, 32);
}

#[test]
fn counters_share_the_buffer_of_their_binding() {
    let view = fragment(
        "layout(binding = 3, offset = 8) uniform atomic_uint late[2]; layout(binding = 3, offset = 0) uniform atomic_uint early;
         void main() { atomicCounterIncrement(late[1]); atomicCounterIncrement(early); }",
    );
    let facts = |it: &Variable| (it.offset, it.array_stride, it.counter_buffer_index, it.location);
    assert_eq!(
        listed(&view.uniforms, facts),
        [("late[0]", (Some(8), Some(4), Some(0), None)), ("early", (Some(0), Some(0), Some(0), None))]
    );
    let buffer = &view.atomic_counter_buffers[0];
    assert_eq!(
        (buffer.binding, buffer.data_size, &buffer.variables[..], buffer.storage.is_some()),
        (3, 16, &[0, 1][..], true)
    );
}

#[test]
fn resources_that_start_on_one_unit_have_their_own_descriptors() {
    let source =
        "layout(binding = 1) uniform sampler2D a[2]; layout(binding = 1) uniform sampler2D b; uniform sampler2D c;
        layout(binding = 5) uniform P { vec2 p; }; layout(binding = 5) uniform Q { vec2 q; }; out vec4 o;
        void main() { o = texture(a[1], p) + texture(b, q) + texture(c, q); }";
    let view = fragment(source);
    let samplers = listed(&view.uniforms[..3], |it| (it.initial_units.clone(), it.storage.unwrap().binding));
    assert_eq!(samplers, [("a[0]", (vec![1, 2], 1)), ("b", (vec![1], 0)), ("c", (vec![0], 2))]);
    assert_eq!(
        Vec::from_iter(view.uniform_blocks.iter().map(|it| (it.binding, it.storage.unwrap().binding))),
        [(5, 5), (5, 3)]
    );

    let source = format!("#version 320 es\nprecision highp float;\n{source}");
    let slots = |flags| {
        let ([assembly], warnings) = Assembly::of_all(flags, [("a.frag", &source)]);
        (["a", "b"].map(|name| assembly.slot(name)[1]), warnings.contains("binding-collision"))
    };
    assert_eq!(["", "--dialect vulkan"].map(slots), [([1, 0], true), ([1, 1], false)]);
}

#[test]
fn inputs_and_outputs_are_those_that_the_source_names() {
    let vertex = "in vec4 unused; in mat3 frame; void main() { gl_Position = frame[gl_VertexID].xyzz; }";
    let fragment = "layout(location = 2) out vec4 colours[2]; void main() { colours[0] = gl_FragCoord; }";
    let view = link(&[(Stage::Vertex, vertex), (Stage::Fragment, fragment)]).opengl().unwrap();
    assert_eq!(
        listed(&view.inputs, |it| (it.gl_type, it.location)),
        [("frame", (0x8B5B, Some(1))), ("gl_VertexID", (0x1404, None))]
    );
    assert_eq!(
        ["colours", "colours[1]", "colours[2]"].map(|name| view.output_location(name)),
        [Some(2), Some(3), None]
    );
}

#[test]
fn blend_equations_add_up() {
    let source =
        "layout(blend_support_screen, blend_support_multiply) out; layout(blend_support_hsl_hue) out; void main() {}";
    let reflection = link(&[(Stage::Fragment, source)]).modules()[0].reflect();
    assert_eq!(Vec::from_iter(reflection.layout().blend_equations()), ["multiply", "screen", "hsl_hue"]);
}

#[test]
fn millions_of_resources_are_refused() {
    let source = "struct S { float a; }; buffer B { S s[1][4000][1000]; }; void main() {}";
    assert!(
        link(&[(Stage::Fragment, source)]).opengl().unwrap_err().to_string().contains("limit of 1000000 resources")
    );
}

#[test]
fn the_first_version_of_the_document_keeps_its_fields() {
    fn holds(now: &serde_json::Value, then: &serde_json::Value) -> bool {
        match then {
            serde_json::Value::Object(fields) => fields.iter().all(|(key, then)| holds(&now[key], then)),
            serde_json::Value::Array(items) => items.iter().enumerate().all(|(at, then)| holds(&now[at], then)),
            _ => now == then,
        }
    }
    let stored = in_repository("tests/stored/opengl-1");
    let read = |name| std::fs::read_to_string(stored.join(name)).unwrap();
    let now = Folder::with(&[("a.vert", &read("a.vert"))]).stdout("--check --feedback uv --reflect-opengl - a.vert");
    assert!(holds(&serde_json::from_slice(&now).unwrap(), &serde_json::from_str(&read("view.json")).unwrap()));
}
