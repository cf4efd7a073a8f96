//! Tuning scenes.

use glsl_compile::compare::Scene;
use glsl_compile::edit::Precision;
use glsl_compile::tune::{Reason, Tuned};
use glsl_compile::{Compiler, Options};
use serde_json::{Value, json};

use super::{BLEND, change, quick_setup, reason};
use crate::compare::scenes::Builder;

const GRADIENT: [[f32; 4]; 4] =
    [[0.1, 0.9, 0.3, 1.0], [0.8, 0.2, 0.5, 0.7], [0.3, 0.4, 0.9, 0.2], [0.9, 0.7, 0.1, 0.5]];

/// A draw that fills its target, with `smoothly` as a gradient. `more` has its other fields.
pub fn gradient(scene: &mut Builder, program: usize, more: Value) -> Value {
    let mut draw = scene.bar(program, [-1.0, 1.0, 0.0], [0.0; 4], more);
    draw["draw"]["attributes"]["value"] = scene.array(&GRADIENT);
    draw
}

pub fn tune_as(scene: &Builder, makes_script: bool) -> Tuned {
    let mut setup = quick_setup();
    setup.makes_script = makes_script;
    Compiler::new().tune_scenes(&[Scene::read(&scene.bytes()).unwrap()], &Options::default(), &setup).unwrap()
}

fn tune(scene: &Builder) -> Tuned {
    tune_as(scene, false)
}

/// Gives the scene three frames of one draw, with these uniforms.
fn play(scene: &mut Builder, program: usize, uniforms: [Value; 3]) {
    let frames = uniforms.map(|uniforms| {
        let draw = gradient(scene, program, json!({ "uniforms": uniforms }));
        json!({"picture": 0, "steps": [{"pass": {"colors": [{"texture": 0}], "commands": [draw]}}]})
    });
    scene.description["frames"] = frames.into();
}

/// Three frames, in which `t` has these values.
pub fn animation(precision: &str, moments: [f64; 3]) -> Builder {
    let mut scene = Builder::new(16, 16);
    let body = format!("vec4 a = smoothly; vec4 b = smoothly.wzyx; color = {BLEND} * (0.6 + 0.4 * sin(a * 0.5 + t));");
    let program = scene.program(&format!("uniform {precision} float t;"), &body);
    play(&mut scene, program, moments.map(|t| json!({"t": [t]})));
    scene
}

#[test]
fn what_grows_from_frame_to_frame_is_taken_to_go_on() {
    let is_held = |moments: [f64; 3]| {
        let mut scene = Builder::new(16, 16);
        let body = format!("vec4 age = smoothly * 0.5 + t; vec4 a = abs(age) - t; vec4 b = a.wzyx; color = {BLEND};");
        let program = scene.program("uniform float t;", &body);
        play(&mut scene, program, moments.map(|t| json!({"t": [t]})));
        let program = tune(&scene).programs.remove(0);
        assert!(program.work.tuned < 0.9, "{:?}", program.work);
        reason(&program, "age").is_some()
    };
    assert!(is_held([0.1, 0.2, 0.3]) && !is_held([0.2, 0.3, 0.1]));
}

#[test]
fn a_pass_is_judged_by_what_a_later_pass_makes_of_it() {
    let work_of_first_pass = |later: &str, makes_script| {
        let mut scene = Builder::new(32, 32);
        let data = scene.add("/textures", json!({"format": "rgba16", "size": [32, 32, 1]}));
        let first = scene.program("", &format!("vec4 a = smoothly; vec4 b = smoothly.wzyx; color = {BLEND};"));
        let read = "highp vec4 d = texelFetch(data, ivec2(gl_FragCoord.xy), 0);";
        let second = scene.program("uniform highp sampler2D data;", &format!("{read} color = {later};"));
        let draws = [
            gradient(&mut scene, first, json!({})),
            gradient(&mut scene, second, json!({"textures": {"data": {"texture": data}}})),
        ];
        scene.pass(data, &draws[..1]);
        scene.pass(0, &draws[1..]);
        let tuned = tune_as(&scene, makes_script);
        assert!(tuned.notes.is_empty() && tuned.frames.unwrap().share_over_bound() < 0.005, "{:?}", tuned.frames);
        tuned.programs[0].work.tuned
    };
    for makes_script in [false, true] {
        assert!(work_of_first_pass("d", makes_script) < 0.6);
        assert!(work_of_first_pass("sin(d * 900.0)", makes_script) > 0.9);
    }
}

#[test]
fn a_highlight_that_is_in_no_frame_is_found() {
    let mut scene = Builder::new(64, 64);
    let body = "vec3 halfway = normalize(lamp - vec3(smoothly.xy * 2.0 - 1.0, 0.0));
        float cosine = dot(halfway, normal);
        color = vec4(vec3(0.05 + pow(cosine, 400.0) * 0.8), 1.0);";
    let program = scene.program("uniform vec3 lamp; uniform vec3 normal;", body);
    let lamps = [[3.1, 0.1, 2.5], [0.1, 3.1, 2.5], [3.1, 3.1, 2.5]];
    play(&mut scene, program, lamps.map(|lamp| json!({"lamp": lamp, "normal": [0, 0, 1]})));
    let program = tune_as(&scene, true).programs.remove(0);
    assert!(matches!(reason(&program, "cosine"), Some(Reason::Error(_))), "{:?}", program.kept);
}

#[test]
fn a_pass_that_spoils_the_frames_at_every_bound_ends_all_highp() {
    let mut scene = Builder::new(32, 32);
    let data = scene.add("/textures", json!({"format": "rgba16", "size": [32, 32, 1]}));
    let first = scene.program("", "vec4 a = smoothly * 0.02; color = a * (a + 0.5) * (a + 0.7) + a * 0.3;");
    let second = scene.program(
        "uniform highp sampler2D data;",
        "color = sin(texelFetch(data, ivec2(gl_FragCoord.xy), 0) * 30000.0);",
    );
    let draws = [
        gradient(&mut scene, first, json!({})),
        gradient(&mut scene, second, json!({"textures": {"data": {"texture": data}}})),
    ];
    scene.pass(data, &draws[..1]);
    scene.pass(0, &draws[1..]);
    for makes_script in [false, true] {
        let tuned = tune_as(&scene, makes_script);
        assert!(tuned.notes.is_empty() && tuned.frames.unwrap().over_bound == 0, "{:?}", tuned.frames);
        assert_eq!(reason(&tuned.programs[0], "a"), Some(&Reason::Frames));
    }
}

#[test]
fn both_sides_of_an_equality_keep_their_width() {
    let mut scene = Builder::new(32, 32);
    let body = format!(
        "vec4 a = smoothly; vec4 b = smoothly.wzyx; vec4 inside = clamp(a, 0.0, 1.0);
        color = inside != a ? vec4(1.0) : {BLEND} * inside;"
    );
    let program = scene.program("", &body);
    let draw = gradient(&mut scene, program, json!({}));
    scene.pass(0, &[draw]);
    for makes_script in [false, true] {
        let tuned = tune_as(&scene, makes_script);
        assert!(tuned.notes.is_empty() && tuned.programs[0].work.tuned < 1.0, "{:?}", tuned.programs[0].work);
        assert_eq!(reason(&tuned.programs[0], "inside"), Some(&Reason::Equality));
    }
}

#[test]
fn only_a_program_that_builds_on_its_earlier_frames_is_all_highp() {
    const FADE: usize = 0;
    const FILL: usize = 1;
    // For each frame, its draws: a program, the texture that it reads and the one that it draws to.
    let is_held = |frames: &[&[[usize; 3]]]| {
        let mut scene = Builder::new(8, 8);
        for _ in 0..2 {
            scene.add("/textures", json!({"format": "rgba8", "size": [8, 8, 1]}));
        }
        let read = "vec4 a = smoothly; vec4 b = texture(old, a.xy);";
        scene.program("uniform sampler2D old;", &format!("{read} color = {BLEND} * 0.1 + b * 0.9;"));
        scene.program("", "color = smoothly;");
        let mut pass = |&[program, from, to]: &[usize; 3]| {
            let textures = if program == FADE { json!({"old": {"texture": from}}) } else { json!({}) };
            let draw = gradient(&mut scene, program, json!({ "textures": textures }));
            json!({"pass": {"colors": [{"texture": to}], "commands": [draw]}})
        };
        let frame = |draws: &&[_]| json!({"picture": 0, "steps": draws.iter().map(&mut pass).collect::<Vec<_>>()});
        let frames: Value = frames.iter().map(frame).collect();
        scene.description["frames"] = frames;
        let program = tune_as(&scene, true).programs.remove(FADE);
        assert_eq!(program.work.tuned < 1.0, reason(&program, "a") != Some(&Reason::Frames));
        program.work.tuned == 1.0
    };
    assert!(is_held(&[&[[FADE, 1, 2], [FADE, 2, 0]], &[[FADE, 2, 1], [FADE, 1, 0]]]));
    assert!(is_held(&[&[[FADE, 1, 2], [FADE, 2, 1], [FADE, 1, 0]]]));
    // Each frame starts afresh, although it clears nothing.
    assert!(!is_held(&[&[[FILL, 0, 1], [FADE, 1, 2], [FADE, 2, 1], [FADE, 1, 0]]]));
    // What was drawn once is only read.
    assert!(!is_held(&[&[[FADE, 1, 2], [FADE, 2, 0]], &[[FADE, 2, 0]], &[[FADE, 2, 0]]]));
}

#[test]
fn a_clock_reaches_the_fragments_through_a_vertex_shader_that_it_also_moves() {
    let as_number: fn(f64) -> Value = |t| json!([t]);
    let as_shift: fn(f64) -> Value = |t| json!([1, 0, 0, 0, 1, 0, t, 0, 1]);
    for (ty, clock, uniform) in [("float", "t", as_number), ("mat3", "(t * vec3(0, 0, 1)).x", as_shift)] {
        let is_held = |moments: [f64; 3]| {
            let mut scene = Builder::new(16, 16);
            let body = format!("vec4 a = smoothly * 0.75 - flatly; vec4 b = a.wzyx; color = {BLEND};");
            let program = scene.program("", &body);
            scene.description["programs"][program]["vertex"] = json!(scene.file(format!(
                "#version 300 es
                in vec4 position; in vec4 value; uniform {ty} t; out vec4 smoothly; flat out vec4 flatly;
                void main() {{
                    smoothly = value + {clock}; flatly = vec4(0.75 * {clock});
                    gl_Position = position; gl_Position.x += 0.1 * sin({clock});
                }}"
            )));
            play(&mut scene, program, moments.map(|t| json!({"t": uniform(t)})));
            reason(&tune_as(&scene, true).programs[0], "a").is_some()
        };
        assert!(is_held([0.1, 0.2, 0.3]) && !is_held([0.2, 0.3, 0.1]), "{ty}");
    }
}

#[test]
fn a_script_keeps_a_sound_fragment_shader_whose_vertex_shader_is_cured() {
    let mut scene = Builder::new(16, 16);
    let program = scene.program("", "mediump vec4 a = smoothly; mediump vec4 b = a.wzyx; color = a * b * a + b * 0.1;");
    scene.description["programs"][program]["vertex"] = json!(scene.file(
        "#version 300 es
        in mediump vec4 position; in vec4 value; out vec4 smoothly; flat out vec4 flatly;
        void main() { smoothly = flatly = value; gl_Position = position * 1.1; }"
    ));
    let draw = gradient(&mut scene, program, json!({}));
    scene.pass(0, &[draw]);
    let program = tune_as(&scene, true).programs.remove(0);
    assert_eq!((program.is_rewritten, change(&program, "position")), (false, Some(Precision::High)));
}

#[test]
fn a_zoom_is_taken_to_go_on() {
    let is_held = |scales: [f64; 3]| {
        let mut scene = Builder::new(16, 16);
        let body = format!("vec4 b = 0.3 + smoothly * scale; vec4 a = (b - 0.3) / scale; color = {BLEND};");
        let program = scene.program("uniform float scale;", &body);
        play(&mut scene, program, scales.map(|scale| json!({"scale": [scale]})));
        reason(&tune_as(&scene, true).programs[0], "b").is_some()
    };
    assert!(is_held([0.7, 0.65, 0.6]) && !is_held([0.65, 0.7, 0.6]));
}

#[test]
fn a_phase_that_may_grow_stays_wide_although_it_is_small_in_every_frame() {
    let reason_of = |phase: &str| {
        let mut scene = Builder::new(16, 16);
        let body = format!("vec4 turn = {phase}; vec4 a = 0.5 + 0.4 * sin(turn); vec4 b = a.wzyx; color = {BLEND};");
        let program = scene.program("uniform float t;", &body);
        play(&mut scene, program, [0.2; 3].map(|t| json!({"t": [t]})));
        reason(&tune_as(&scene, true).programs[0], "turn").cloned()
    };
    assert_eq!(reason_of("smoothly * 0.5 + t"), Some(Reason::Phase));
    assert_ne!(reason_of("clamp(smoothly + t, 0.0, 1.0) * 0.5"), Some(Reason::Phase));
}

#[test]
fn two_places_stay_wide_although_they_were_recorded_near_the_origin() {
    let mut scene = Builder::new(16, 16);
    let body = format!("vec3 way = eye - smoothly.xyz; vec4 a = way.xyzx * 0.5; vec4 b = a.wzyx; color = {BLEND};");
    let program = scene.program("uniform vec3 eye;", &body);
    play(&mut scene, program, [(); 3].map(|()| json!({"eye": [1, 1, 1]})));
    let program = tune_as(&scene, true).programs.remove(0);
    assert_eq!(reason(&program, "way"), Some(&Reason::Offset));
    assert!(program.work.tuned < 0.8, "{:?}", program.work);
}

#[test]
fn an_effect_that_is_faded_out_is_cured_before_it_shows() {
    let mut scene = Builder::new(16, 16);
    let body = "mediump float seed = dot(smoothly.xy, vec2(12.9898, 78.233));
        color = mix(smoothly, vec4(fract(sin(seed) * 43758.5453)), strength);";
    let program = scene.program("uniform float strength;", body);
    play(&mut scene, program, [(); 3].map(|()| json!({"strength": [0]})));
    assert_eq!(change(&tune(&scene).programs[0], "seed"), Some(Precision::High));
}
