//! The script that swaps tuned programs into an application, and the fragment shaders that are written for it.

use glsl_compile::edit::Precision;
use glsl_compile::tune::{Reason, TunedProgram};
use glsl_compile::{Compiler, Options, Source, Stage};
use serde_json::{Value, json};

use super::scenes::{animation, gradient, tune_as};
use super::{BLEND, change, reason};
use crate::compare::scenes::Builder;
use crate::support::{Folder, has_tool, succeeded, text};

/// One draw of a square picture. The body may use the colours `a` and `b`.
fn scene(side: u32, declarations: &str, body: &str, uniforms: Value) -> Builder {
    let mut scene = Builder::new(side, side);
    let program = scene.program(declarations, &format!("vec4 a = smoothly; vec4 b = smoothly.wzyx; {body}"));
    let draw = gradient(&mut scene, program, json!({ "uniforms": uniforms }));
    scene.pass(0, &[draw]);
    scene
}

fn rewritten(scene: &Builder) -> (TunedProgram, String) {
    let mut tuned = tune_as(scene, true);
    assert!(tuned.notes.is_empty() && tuned.frames.unwrap().not_finite == 0, "{:?}", tuned.notes);
    let program = tuned.programs.remove(0);
    assert!(program.is_rewritten);
    let fragment = text(&program.files.last().unwrap().after);
    (program, fragment)
}

#[test]
fn each_call_of_a_function_gets_its_own_widths() {
    let declarations = format!("uniform float far; vec4 blend(vec4 a, vec4 b) {{ return {BLEND}; }}");
    let body = "float stripe = fract(blend(a.xxxx * far, b.xxxx).x); color = blend(blend(blend(a, b), b), a) * stripe;";
    let scene = scene(16, &declarations, body, json!({"far": [60.5]}));
    let (program, _) = rewritten(&scene);
    assert!(program.work.tuned < 0.7 && tune_as(&scene, false).programs[0].work.tuned > 0.9, "{:?}", program.work);
    assert_eq!(reason(&program, "stripe"), Some(&Reason::Phase));
}

#[test]
fn every_step_of_a_hash_that_is_faded_out_is_highp() {
    let body = format!(
        "mediump vec2 seed = a.xy * 9.0; mediump float wave = sin(dot(seed, vec2(12.9898, 78.233)));
        color = {BLEND} + (fract(wave * 43758.5453) - 0.5) * strength;"
    );
    let (_, fragment) = rewritten(&scene(16, "uniform float strength;", &body, json!({"strength": [0]})));
    for wide in ["highp vec2 seed = smoothly.xy", "highp float wave = sin(dot(seed, ", "fract(wave * 43758"] {
        assert!(fragment.contains(wide), "{fragment}");
    }
}

#[test]
fn a_step_in_an_effect_that_is_faded_out_is_not_narrowed() {
    let reason_of = |effect: &str| {
        let body = format!(
            "vec4 sum = a;
            for (float i = 0.0; i < turns; i++) {{ vec4 gap = 0.5 - sum * b; sum = 0.5 * (sum + {effect}); }}
            color = {BLEND} + sum * strength;"
        );
        let (program, _) =
            rewritten(&scene(16, "uniform float strength, turns;", &body, json!({"strength": [0], "turns": [2.5]})));
        reason(&program, "gap").cloned()
    };
    assert_eq!((reason_of("step(0.0, gap)"), reason_of("gap * gap")), (Some(Reason::Magnified), None));
}

#[test]
fn the_new_text_keeps_the_interface_and_raises_what_breaks() {
    let (program, fragment) = rewritten(&animation("mediump", [0.1, 0.2, 0.3]));
    assert_eq!((change(&program, "t"), program.changes.len()), (Some(Precision::High), 1));
    assert!(fragment.contains("uniform highp float t;"), "{fragment}");

    let declarations = "struct Lamp { vec3 tint; mediump float gain; }; uniform Lamp lamps[2]; uniform vec2 unused; \
                        layout(std140) uniform Block { mat3 turn; float last; };";
    let body = format!("color = {BLEND} * lamps[1].gain + last;");
    let scene = scene(16, declarations, &body, json!({"lamps[1].gain": [0.75]}));
    let offsets = |fragment: &str| {
        let program = Compiler::new().build(&[Source::new("a", Stage::Fragment, fragment)], &Options::default());
        let reflection = program.unwrap().modules()[0].reflect();
        ["lamps[1].gain", "unused", "turn", "last"].map(|name| reflection.find_data(name).map(|it| it.offset()))
    };
    let expected = offsets(&text(scene.contents("1")));
    assert!(expected.iter().all(Option::is_some));
    assert_eq!(offsets(&rewritten(&scene).1), expected);
}

#[test]
fn a_copy_of_a_function_that_no_sample_reaches_stays_highp() {
    let declarations = format!("uniform float mode; vec4 blend(vec4 a, vec4 b) {{ return {BLEND}; }}");
    let body = "color = blend(a, b); if (mode > 5.0) { vec4 rare = blend(blend(b, a), a); color = rare * rare; }";
    let work = |mode: f64| rewritten(&scene(16, &declarations, body, json!({"mode": [mode]}))).0.work.tuned;
    assert!(work(0.0) > 0.8 && work(9.0) < 0.6, "{} {}", work(0.0), work(9.0));
}

#[test]
fn a_nan_in_one_pixel_is_cured_and_the_rest_stays_narrow() {
    let gap = "float gap = min(distance(gl_FragCoord.xy, vec2(70.5, 30.5)), 1.0) + 1e-9;";
    let (program, _) = rewritten(&scene(160, "", &format!("{gap} color = {BLEND} * (gap * 0.9 / gap);"), json!({})));
    assert!(program.kept.iter().any(|kept| kept.reason == Reason::NotFinite), "{:?}", program.kept);
    assert!(program.work.tuned < 0.8, "{:?}", program.work);
}

#[test]
fn what_the_source_leaves_to_the_browser_stays_so() {
    let declarations = "vec4 sum;\n#ifdef GL_VENDOR_feature\nuniform float other;\n#endif";
    let (_, fragment) = rewritten(&scene(16, declarations, &format!("sum += {BLEND}; color = sum;"), json!({})));
    assert!(fragment.contains("vec4 unset;"), "{fragment}");
    assert!(fragment.ends_with("#ifdef GL_VENDOR_feature\n#error tuned for another device\n#endif\n"), "{fragment}");
}

#[test]
fn the_script_is_the_same_for_any_number_of_threads() {
    let folder = Folder::with(&[]);
    folder.write("a.scene", animation("highp", [0.1, 0.2, 0.3]).bytes());
    let script = |threads| folder.stdout(&format!("tune a.scene --samples 1024 --script - -j{threads}"));
    assert_eq!(text(&script(1)), text(&script(3)));
}

/// A WebGL context that only links. The application links a known program, an unknown one, and one whose tuned form fails.
const APPLICATION: &str = r#"
const fs = require('fs');
globalThis.WebGL2RenderingContext = class {
  VERTEX_SHADER = 1; FRAGMENT_SHADER = 2; SHADER_TYPE = 'type'; LINK_STATUS = 'linked';
  createShader(type) { return { type }; }
  createProgram() { return { shaders: [] }; }
  shaderSource(shader, text) { shader.text = text; }
  getShaderSource(shader) { return shader.text; }
  getShaderParameter(shader, name) { return shader[name]; }
  getProgramParameter(program, name) { return program[name]; }
  getAttachedShaders(program) { return program.shaders; }
  attachShader(program, shader) { program.shaders = [...program.shaders, shader]; }
  detachShader(program, shader) { program.shaders = program.shaders.filter(it => it != shader); }
  compileShader() {} deleteShader() {} deleteProgram() {}
  linkProgram(program) {
    program.text = program.shaders.find(it => it.type == 2).text;
    program.linked = !(this.refusesMediump && program.text.includes('mediump'));
  }
};
require('./tuned.js');
const [vertex, fragment] = JSON.parse(fs.readFileSync('sources.json', 'utf8'));
const link = (text, refusesMediump) => {
  const gl = Object.assign(new WebGL2RenderingContext(), { refusesMediump }), program = gl.createProgram();
  const shaders = [{ type: 2, text }, { type: 1, text: vertex }];
  shaders.forEach(shader => gl.attachShader(program, shader));
  gl.linkProgram(program);
  return program.linked && shaders.every(it => program.shaders.includes(it)) && program.text;
};
console.log(JSON.stringify([link(fragment), link(fragment + ' '), link(fragment, true), glslCompileTuned]));
"#;

#[test]
fn the_script_swaps_known_programs_and_falls_back_to_the_original() {
    let mut scene = Builder::new(16, 16);
    let program = scene
        .program("// \u{e9}\u{1f600} </script>", &format!("vec4 a = smoothly, b = smoothly.wzyx; color = {BLEND};"));
    let draw = gradient(&mut scene, program, json!({}));
    scene.pass(0, &[draw]);
    let folder = Folder::with(&[("application.js", APPLICATION)]);
    folder.write("a.scene", scene.bytes());
    assert_eq!(folder.stdout("tune a.scene --samples 1024 --script tuned.js"), b"");
    assert!(folder.read("tuned.js").is_ascii());
    if !has_tool("node") {
        return;
    }
    let sources = ["a.vert", "1"].map(|name| text(scene.contents(name)));
    folder.write("sources.json", json!(sources).to_string());
    let printed: Value = serde_json::from_slice(&succeeded(folder.run("node", ["application.js"])).stdout).unwrap();
    assert!(printed[0].as_str().unwrap().contains("mediump"));
    Compiler::new()
        .build(&[Source::new("a", Stage::Fragment, printed[0].as_str().unwrap())], &Options::default())
        .unwrap();
    assert_eq!((&printed[1], &printed[2]), (&json!(sources[1].clone() + " "), &json!(sources[1])));
    assert_eq!(printed[3], json!({"tuned": 1, "unknown": 1, "failed": 1}));
}
