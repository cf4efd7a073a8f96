//! What only MSL has: `half` textures, and argument tables.

use serde_json::{Value, json};

use crate::support::{Folder, text};

const SOURCE: &str = "#version 310 es
    precision mediump float;
    layout(binding = 3) uniform mediump sampler2D colours;
    layout(binding = 4) uniform mediump sampler2D places;
    layout(binding = 5) readonly buffer B { highp float numbers[]; };
    in highp vec2 uv;
    out vec4 o;
    void main() {
        vec4 c = texture(colours, uv + texture(places, uv).xy);
        o = numbers.length() > 1 ? c : c.bgra;
    }";

#[test]
fn a_texture_is_half_if_nothing_needs_more() {
    let compile = |mode| {
        text(&Folder::with(&[("a.frag", SOURCE)]).stdout(&format!("--emit msl --lower-precision {mode} a.frag -o -")))
    };
    assert!(!compile("none").contains("half"));
    let msl = compile("auto");
    assert!(msl.contains("texture2d<half> colours") && msl.contains("texture2d<float> places"), "{msl}");
}

#[test]
fn the_reflection_gives_each_index() {
    let json = Folder::with(&[("a.frag", SOURCE)]).stdout("--emit msl a.frag --reflect -");
    let argument =
        |kind, index, binding| json!({"kind": kind, "index": index, "count": 1, "set": 0, "binding": binding});
    let expected = [
        argument("texture", 0, 3),
        argument("sampler", 0, 3),
        argument("texture", 1, 4),
        argument("sampler", 1, 4),
        argument("buffer", 0, 5),
        argument("buffer_size", 1, 5),
    ];
    assert_eq!(serde_json::from_slice::<Value>(&json).unwrap()["shaders"][0]["metal_arguments"], json!(expected));
}
