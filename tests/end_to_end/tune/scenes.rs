//! Tuning scenes, and the script that swaps the result into an application.

use glsl_compile::compare::Scene;
use glsl_compile::tune::Tuned;
use glsl_compile::{Compiler, Options};
use serde_json::{Value, json};

use super::{BLEND, quick_setup, reason};
use crate::compare::scenes::Builder;
use crate::support::{Folder, has_tool, succeeded, text};

const GRADIENT: [[f32; 4]; 4] =
    [[0.1, 0.9, 0.3, 1.0], [0.8, 0.2, 0.5, 0.7], [0.3, 0.4, 0.9, 0.2], [0.9, 0.7, 0.1, 0.5]];

/// A draw that fills its target, with `smoothly` as a gradient. `more` has its other fields.
fn gradient(scene: &mut Builder, program: usize, more: Value) -> Value {
    let mut draw = scene.bar(program, [-1.0, 1.0, 0.0], [0.0; 4], more);
    draw["draw"]["attributes"]["value"] = scene.array(&GRADIENT);
    draw
}

fn tune(scene: &Builder) -> Tuned {
    Compiler::new().tune_scenes(&[Scene::read(&scene.bytes()).unwrap()], &Options::default(), &quick_setup()).unwrap()
}

/// Three frames, in which `t` has these values.
fn animation(moments: [f64; 3]) -> Builder {
    let mut scene = Builder::new(16, 16);
    let body = format!("vec4 a = smoothly; vec4 b = smoothly.wzyx; color = {BLEND} * (0.6 + 0.4 * sin(a * 0.5 + t));");
    let program = scene.program("uniform float t;", &body);
    let frames = moments.map(|t| {
        let draw = gradient(&mut scene, program, json!({"uniforms": {"t": [t]}}));
        json!({"picture": 0, "steps": [{"pass": {"colors": [{"texture": 0}], "commands": [draw]}}]})
    });
    scene.description["frames"] = frames.into();
    scene
}

#[test]
fn what_grows_from_frame_to_frame_is_taken_to_go_on() {
    let [clock, setting] =
        [[0.1, 0.2, 0.3], [0.2, 0.3, 0.1]].map(|moments| tune(&animation(moments)).programs.remove(0));
    assert!(reason(&clock, "t").is_some() && clock.work.tuned < 0.9, "{:?}", clock.work);
    assert_eq!(reason(&setting, "t"), None);
}

#[test]
fn a_pass_is_judged_by_what_a_later_pass_makes_of_it() {
    let work_of_first_pass = |later: &str| {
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
        let tuned = tune(&scene);
        assert!(tuned.notes.is_empty() && tuned.frames.unwrap().share_over_bound() < 0.005, "{:?}", tuned.frames);
        tuned.programs[0].work.tuned
    };
    assert!(work_of_first_pass("d") < 0.6);
    assert!(work_of_first_pass("sin(d * 900.0)") > 0.9);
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
        .build(
            &[glsl_compile::Source::new("a", glsl_compile::Stage::Fragment, printed[0].as_str().unwrap())],
            &Options::default(),
        )
        .unwrap();
    assert_eq!((&printed[1], &printed[2]), (&json!(sources[1].clone() + " "), &json!(sources[1])));
    assert_eq!(printed[3], json!({"tuned": 1, "unknown": 1, "failed": 1}));
}
