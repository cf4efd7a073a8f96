//! Scenes: their file, their drawing, and `compare FILE.scene`.

use std::io::Write;

use glsl_compile::compare::{self, Comparison, Scene, ScenePair, Setup};
use glsl_compile::{Compiler, Options};
use serde_json::{Value, json};

use crate::support::{Folder, in_repository, succeeded, text};

const VERTEX: &str = "#version 300 es
    in vec4 position; in vec4 shift; in vec4 value; out vec4 smoothly; flat out vec4 flatly;
    void main() { smoothly = flatly = value; gl_Position = position + vec4(shift.xyz, 0.0); gl_PointSize = 2.0; }";

const BLACK: [u8; 3] = [0; 3];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];

/// A scene of one frame in the making. Texture 0 is its picture.
pub struct Builder {
    pub description: Value,
    files: Vec<(String, Vec<u8>)>,
}

impl Builder {
    pub fn new(width: u32, height: u32) -> Self {
        let textures = json!([{"format": "rgba8", "size": [width, height, 1]}]);
        let description =
            json!({"version": 1, "programs": [], "textures": textures, "frames": [{"picture": 0, "steps": []}]});
        Self { description, files: vec![("a.vert".into(), VERTEX.into())] }
    }

    pub fn add(&mut self, list: &str, item: Value) -> usize {
        let list = self.description.pointer_mut(list).unwrap().as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn file(&mut self, bytes: impl Into<Vec<u8>>) -> String {
        self.files.push((self.files.len().to_string(), bytes.into()));
        (self.files.len() - 1).to_string()
    }

    pub fn contents(&self, name: &str) -> &[u8] {
        &self.files.iter().find(|file| file.0 == name).unwrap().1
    }

    fn floats(&mut self, numbers: &[f32]) -> String {
        self.file(numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>())
    }

    pub fn array(&mut self, rows: &[[f32; 4]]) -> Value {
        json!({"array": {"file": self.floats(rows.as_flattened()), "format": "rgba32f"}})
    }

    /// `declarations` are on line 3 of its fragment shader, and `body` on line 4.
    pub fn program(&mut self, declarations: &str, body: &str) -> usize {
        let fragment = self.file(format!(
            "#version 300 es\nprecision highp float; in vec4 smoothly; flat in vec4 flatly; out vec4 color;\n\
             {declarations}\nvoid main() {{ {body} }}"
        ));
        self.add("/programs", json!({"vertex": "a.vert", "fragment": fragment}))
    }

    /// A rectangle from `left` to `right` in clip space, whose `value` is `color`; `more` overrides its fields.
    pub fn bar(&mut self, program: usize, [left, right, z]: [f32; 3], color: [f32; 4], more: Value) -> Value {
        let position =
            self.array(&[[left, -1.0], [right, -1.0], [left, 1.0], [right, 1.0]].map(|[x, y]| [x, y, z, 1.0]));
        let attributes = json!({"position": position, "value": {"constant": color}});
        let mut draw = json!({"program": program, "mode": "triangle_strip", "count": 4, "attributes": attributes});
        draw.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        json!({"draw": draw})
    }

    fn fill(&mut self, program: usize, more: Value) -> Value {
        self.bar(program, [-1.0, 1.0, 0.0], [1.0; 4], more)
    }

    fn step(&mut self, step: Value) {
        self.add("/frames/0/steps", step);
    }

    pub fn pass(&mut self, texture: usize, commands: &[Value]) {
        self.step(json!({"pass": {"colors": [{"texture": texture}], "commands": commands}}));
    }

    pub fn bytes(&self) -> Vec<u8> {
        let json = self.description.to_string().into_bytes();
        archive(self.files.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).chain([("scene.json", &json[..])]))
    }

    fn compare(&self) -> Comparison {
        let scene = Scene::read(&self.bytes()).unwrap();
        ScenePair::build(&mut Compiler::new(), &scene, &compare::phone()).unwrap().compare(&Setup::default()).unwrap()
    }

    /// At 32 bits, with the top row first.
    fn pixels(&self) -> Vec<[u8; 3]> {
        self.compare().pictures[0].pixels.clone()
    }
}

fn archive<'f>(files: impl Iterator<Item = (&'f str, &'f [u8])>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = rawzip::ZipArchiveWriter::new(&mut bytes);
    for (name, contents) in files {
        let (mut entry, config) = archive.new_file(name).start().unwrap();
        let mut writer = config.wrap(&mut entry);
        writer.write_all(contents).unwrap();
        let descriptor = writer.finish().unwrap().1;
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    bytes
}

#[test]
fn varyings_have_perspective_and_a_flat_one_comes_from_the_last_vertex() {
    let mut scene = Builder::new(2, 1);
    let program = scene.program("", "color = vec4(smoothly.x, flatly.y, 0.0, 1.0);");
    let position = scene.array(&[[-1.0, -9.0, 0.0, 1.0], [3.0, 0.0, 0.0, 3.0], [-1.0, 9.0, 0.0, 1.0]]);
    let value = scene.array(&[[0.0; 4], [1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]]);
    scene.pass(
        0,
        &[json!({"draw": {"program": program, "count": 3, "attributes": {"position": position, "value": value}}})],
    );
    // A quarter and three quarters of the way across the screen are a tenth and a half of the way in the scene.
    let pixels = scene.pixels();
    assert!(pixels[0][0].abs_diff(26) <= 1 && pixels[1][0].abs_diff(128) <= 1, "{pixels:?}");
    assert_eq!([pixels[0][1], pixels[1][1]], [255; 2]);
}

#[test]
fn the_near_and_far_planes_clip_and_back_faces_are_culled() {
    let mut scene = Builder::new(4, 1);
    let program = scene.program("", "color = smoothly;");
    let mut sloping = scene.bar(program, [-1.0, 1.0, 0.0], [1.0, 0.0, 0.0, 1.0], json!({"cull": "back"}));
    let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];
    sloping["draw"]["attributes"]["position"] = scene.array(&corners.map(|[x, y]| [x, y, 2.0 * x, 1.0]));
    let turned = scene.bar(program, [1.0, -1.0, 0.0], [1.0; 4], json!({"cull": "back"}));
    let kept = scene.bar(program, [1.0, 0.5, 0.0], [0.0, 1.0, 0.0, 1.0], json!({"cull": "back", "front": "cw"}));
    scene.pass(0, &[sloping, turned, kept]);
    assert_eq!(scene.pixels(), [BLACK, RED, RED, GREEN]);
}

#[test]
fn depth_and_stencil_hide_fragments_and_a_discarded_one_writes_neither() {
    let mut scene = Builder::new(4, 1);
    let plain = scene.program("", "color = smoothly;");
    let holed = scene.program("", "if (gl_FragCoord.x < 1.0) discard; color = smoothly;");
    let depth = scene.add("/textures", json!({"format": "depth16", "size": [4, 1, 1]}));
    let stencil = scene.add("/textures", json!({"format": "stencil8", "size": [4, 1, 1]}));
    let less = json!({"test": "less", "write": true});
    let marks = json!({"test": "always", "reference": 5, "pass": "replace"});
    let unmarked = json!({"test": "notequal", "reference": 5});
    let commands = [
        json!({"clear": {"depth": 1}}),
        scene.bar(holed, [-1.0, 0.0, 0.0], [1.0, 0.0, 0.0, 1.0], json!({"depth": less})),
        scene.bar(plain, [0.5, 1.0, 0.0], [1.0; 4], json!({"stencil": [marks, marks], "color_mask": vec![false; 4]})),
        scene.bar(
            plain,
            [-1.0, 1.0, 0.5],
            [0.0, 1.0, 0.0, 1.0],
            json!({"depth": less, "stencil": [unmarked, unmarked]}),
        ),
    ];
    let (depth, stencil) = (json!({"texture": depth}), json!({"texture": stencil}));
    scene.step(json!({"pass": {"colors": [{"texture": 0}], "depth": depth, "stencil": stencil, "commands": commands}}));
    assert_eq!(scene.pixels(), [GREEN, RED, GREEN, BLACK]);
}

#[test]
fn instances_blend_in_order_with_their_own_attributes_and_a_block() {
    let mut scene = Builder::new(2, 1);
    let declarations = "layout(std140) uniform Paint { float unused; vec4 inks[3]; };";
    let program = scene.program(declarations, "color = inks[int(flatly.x)];");
    let inks = scene
        .floats([[9.0; 4], [9.0; 4], [1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.25], [0.0, 0.0, 1.0, 0.5]].as_flattened());
    let over = json!(["src_alpha", "add", "one_minus_src_alpha"]);
    let state = json!({"instances": 3, "blend": {"color": over, "alpha": over}, "blocks": {"Paint": {"file": inks, "offset": 16}}});
    let mut draw = scene.bar(program, [-1.0, 0.0, 0.0], [0.0; 4], state);
    let attributes = &mut draw["draw"]["attributes"];
    attributes["value"] = json!({"array": {"file": scene.file([0, 1, 2]), "format": "r8ui", "divisor": 1}});
    attributes["shift"] = json!({"array": {"file": scene.floats(&[0.0, 1.0]), "format": "r32f", "divisor": 2}});
    scene.pass(0, &[draw]);
    assert_eq!(scene.pixels(), [[191, 64, 0], [0, 0, 128]]);
}

#[test]
fn uploads_mipmaps_and_copies_reach_a_later_pass() {
    let mut scene = Builder::new(3, 1);
    let body = "color = gl_FragCoord.x < 1.0 ? textureLod(image, vec2(0.5), 1.0) : texture(nothing, vec2(0.5)).aaaa;";
    let program = scene.program("uniform highp sampler2D image, nothing;", body);
    let first = json!({"file": scene.file([0, 0, 0, 0]), "format": "r8"});
    let image = scene.add("/textures", json!({"format": "rgba16f", "size": [2, 2, 1], "levels": [first, null]}));
    let patch = json!({"file": scene.floats(&[0.8, 0.0, 0.0, 0.0, 2.4, 0.0]), "format": "rgb32f"});
    scene.step(json!({"upload": {"texture": image, "offset": [1, 0, 0], "size": [1, 2, 1], "image": patch}}));
    scene.step(json!({"mipmaps": image}));
    let draw = scene.fill(program, json!({"textures": {"image": {"texture": image, "mipmap": "nearest"}}}));
    scene.pass(0, &[draw]);
    let (from, to) = (json!({"texture": image}), json!({"texture": 0}));
    scene.step(json!({"copy": {"from": from, "to": to, "from_corners": [1, 1, 2, 2], "to_corners": [2, 0, 3, 1]}}));
    assert_eq!(scene.pixels(), [[51, 153, 0], [255; 3], GREEN]);
}

#[test]
fn the_program_whose_small_error_a_later_pass_magnifies_is_blamed() {
    let mut scene = Builder::new(16, 2);
    let data = scene.program("uniform mediump float level;", "color = vec4(level * 1.5);");
    let sky = scene.program("uniform mediump float level;", "color = vec4(level * 0.3);");
    let shown = scene.program("uniform highp sampler2D image;", "color = fract(texture(image, vec2(0.5)) * 700.0);");
    let between = scene.add("/textures", json!({"format": "rgba32f", "size": [1, 1, 1]}));
    let level = json!({"uniforms": {"level": [0.6003]}});
    let draw = scene.fill(data, level.clone());
    scene.pass(between, &[draw]);
    let textures = json!({"textures": {"image": {"texture": between}}});
    let draws = [scene.fill(sky, level), scene.bar(shown, [-1.0, 0.0, 0.0], [0.0; 4], textures)];
    scene.pass(0, &draws);
    let comparison = scene.compare();
    assert_eq!(comparison.figures.visibly_off, 16);
    assert_eq!(comparison.programs.iter().map(|it| (it.index, it.share)).collect::<Vec<_>>(), [(data, 1.0)]);
    assert_eq!((&comparison.lines[0].file, comparison.lines[0].line), (&comparison.programs[0].fragment, 4));
}

#[test]
fn the_command_ranks_programs_and_lines_on_any_number_of_threads() {
    let folder = Folder::with(&[]);
    folder.write("a.scene", std::fs::read(in_repository("tests/stored/version-1/stored.scene")).unwrap());
    let [one, three] = ["1", "3"].map(|threads| {
        let report = succeeded(folder.glsl_compile(["compare", "a.scene", "-j", threads])).stdout;
        [report, folder.read("a.scene.png"), folder.read("a.scene.html")]
    });
    assert!(one == three);
    let report = text(&one[0]);
    assert!(report.contains("at fault:\n  program 0 (quad.vert, ripple.frag): 100%\n"), "{report}");
    assert!(report.contains("the error arises at:\n  ripple.frag:5: "), "{report}");
    assert_eq!(folder.glsl_compile(["compare", "a.scene", "--max-error", "2/255"]).status.code(), Some(1));
    succeeded(folder.glsl_compile(["compare", "a.scene", "--max-error", "0", "--lower-precision", "none"]));
    for (flags, problem) in [("--frame=1", "no frame 1"), ("--uniform=time=0", "--uniform is for a shader")] {
        let output = folder.glsl_compile(["compare", "a.scene", flags]);
        assert!(output.status.code() == Some(2) && text(&output.stderr).contains(problem), "{output:?}");
    }
}

#[test]
fn a_misspelt_name_and_what_the_recorder_left_out_are_noted() {
    let mut scene = Builder::new(1, 1);
    let program = scene.program("uniform vec4 tint;", "color = tint;");
    let draw = scene.fill(program, json!({"uniforms": {"tnit": [1, "-Infinity"]}}));
    scene.pass(0, &[draw]);
    scene.description["left_out"] = json!(["a video"]);
    assert_eq!(scene.compare().notes, ["the recorder left out a video", "a draw sets `tnit`, which program 0 lacks"]);
}

#[test]
fn a_bad_scene_is_refused_with_the_place_of_its_fault() {
    const DRAW: &str = "/frames/0/steps/0/pass/commands/0/draw";
    let cases = [
        ("", "version", json!(2), "its version is 2, and this release reads version 1"),
        ("", "frames", json!([]), "it has no frame"),
        ("", "colours", json!(1), "unknown field `colours`"),
        ("/programs/0", "vertex", json!("b.vert"), "programs[0]: the archive has no file `b.vert`"),
        ("/textures/0", "format", json!("rgba9"), "`rgba9` is not a format"),
        ("/textures/0", "format", json!("depth16"), "steps[0]: the format of texture 0 does not suit"),
        ("/textures/0", "size", json!([0, 1, 1]), "textures[0]: each side must be from 1 to 16384"),
        ("/textures/0", "size", json!([16384, 16384, 1]), "more than 134217728 texels"),
        ("/textures/0", "kind", json!("cube"), "[N, N, 6]"),
        ("/textures/0", "levels", json!([null, null, null]), "from 1 to 2 levels"),
        ("/textures/0", "levels", json!([{"file": "a.vert"}]), "texels of size [2, 2, 1] take 16"),
        ("/frames/0/steps/0/pass/colors/0", "layer", json!(1), "texture 0 has no layer 1"),
        (DRAW, "program", json!(1), "frames[0]: steps[0]: commands[0]: there is no program 1"),
        (DRAW, "instances", json!(u32::MAX), "more than 134217728 vertices"),
        (DRAW, "indices", json!({"file": "a.vert", "bytes": 4, "offset": 9999}), "end at byte 10015"),
        (DRAW, "textures", json!({"image": {"texture": 7}}), "there is no texture 7"),
    ];
    for (object, field, value, problem) in cases {
        let mut scene = Builder::new(2, 2);
        let program = scene.program("", "color = smoothly;");
        let draw = scene.fill(program, json!({}));
        scene.pass(0, &[draw]);
        scene.description.pointer_mut(object).unwrap()[field] = value;
        let refusal = Scene::read(&scene.bytes()).unwrap_err().to_string();
        assert!(refusal.starts_with("scene.json: ") && refusal.contains(problem), "{field}: {refusal}");
    }
}

#[test]
fn a_damaged_archive_is_refused_and_a_byte_order_mark_is_not() {
    let whole = Builder::new(1, 1).bytes();
    let mut flipped = whole.clone();
    flipped[50] ^= 1;
    let nested = archive([("folder/scene.json", &b"{}"[..])].into_iter());
    let cases = [(&whole[..whole.len() / 2], "cut short"), (&flipped, "a.vert is damaged"), (&nested, "at its top")];
    for (bytes, problem) in cases {
        let refusal = Scene::read(bytes).unwrap_err().to_string();
        assert!(refusal.contains(problem), "{refusal}");
    }
    let marked = format!("\u{feff}{:#}", Builder::new(1, 1).description).replace('\n', "\r\n");
    assert_eq!(Scene::read(&archive([("scene.json", marked.as_bytes())].into_iter())).unwrap().frame_count(), 1);
}

/// The pages of `npm/test/pages`, as Chromium drew them on Mesa's llvmpipe. Between them they use every part of the format.
#[test]
fn recorded_scenes_are_drawn_as_mesa_drew_them() {
    for name in ["webgl1", "webgl2"] {
        let bytes = std::fs::read(in_repository(&format!("tests/stored/version-1/{name}.scene"))).unwrap();
        let pair = ScenePair::build(&mut Compiler::new(), &Scene::read(&bytes).unwrap(), &Options::default()).unwrap();
        let comparison = pair.compare(&Setup::default()).unwrap();
        let off: Vec<_> = comparison.frames.iter().map(|frame| frame.against_recording.unwrap().visibly_off).collect();
        assert_eq!((off, comparison.notes), (vec![0, 0], vec![]), "{name}");
    }
}
