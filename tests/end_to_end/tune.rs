//! `tune`: what it narrows and on what evidence, and the files that it writes.

mod edits;
mod scenes;
mod script;
mod tuning;

use glsl_compile::compare::{self, Pair};
use glsl_compile::edit::Precision;
use glsl_compile::tune::{Reason, Setup, TunedProgram};
use glsl_compile::{Compiler, Options, Source, Stage};
use serde_json::Value;

use crate::support::{Folder, text};

/// Enough arithmetic on `a` and `b` to be worth narrowing.
const BLEND: &str = "(a * b + a * a * 0.25) * (1.0 - b * 0.5)";

fn fragment(declarations: &str, body: &str) -> String {
    format!("#version 300 es\nprecision highp float;\nout vec4 color;\n{declarations}\nvoid main() {{\n{body}\n}}\n")
}

fn quick_setup() -> Setup<'static> {
    let mut setup = Setup::default();
    setup.samples = 1024;
    setup
}

fn tune_with(sources: &[Source<'_>], ranges: &[(&str, f64, f64)]) -> TunedProgram {
    let mut setup = quick_setup();
    ranges.iter().for_each(|&(name, low, high)| setup.inputs.set_range(name, low, high));
    Compiler::new().tune(sources, &Options::default(), &setup).unwrap().programs.remove(0)
}

fn tune(text: &str, ranges: &[(&str, f64, f64)]) -> TunedProgram {
    tune_with(&[Source::new("a.frag", Stage::Fragment, text)], ranges)
}

const UNIT: (&str, f64, f64) = ("*", 0.0, 1.0);

/// `None` if the first declaration of that name is not highp.
fn reason<'p>(program: &'p TunedProgram, name: &str) -> Option<&'p Reason> {
    program.kept.iter().find(|kept| kept.declaration.name == name).map(|kept| &kept.reason)
}

fn change(program: &TunedProgram, name: &str) -> Option<Precision> {
    program.changes.iter().find(|change| change.declaration.name == name).map(|change| change.precision)
}

#[test]
fn what_depends_on_an_input_without_evidence_is_not_narrowed() {
    let text = fragment(
        "in vec4 a, b; uniform vec4 gain;",
        &format!("vec4 known = {BLEND}; color = known + gain * gain * gain;"),
    );
    let program = tune(&text, &[("a", 0.0, 1.0), ("b", 0.0, 1.0)]);
    assert_eq!(program.inputs_without_evidence, ["gain"]);
    assert_eq!(reason(&program, "gain"), Some(&Reason::NoEvidence("gain".into())));
    assert_eq!((reason(&program, "a"), reason(&program, "b")), (None, None));
    assert_eq!(reason(&tune(&text, &[UNIT]), "gain"), None);
    assert!(tune(&text, &[]).files.is_empty());
}

#[test]
fn what_an_unknown_input_could_magnify_is_not_narrowed() {
    let text = fragment("in vec4 a, b; uniform float scale;", &format!("color = sin({BLEND} * scale);"));
    assert!(tune(&text, &[("a", 0.0, 1.0), ("b", 0.0, 1.0)]).files.is_empty());
}

#[test]
fn code_that_no_sample_reaches_is_not_narrowed() {
    for rare in ["color = c * c * c + sqrt(c) * exp(c) - c * log(c + 2.0) * cos(c);", "color = c * c * c;"] {
        let text =
            fragment("in vec4 a, b, c; uniform float mode;", &format!("color = {BLEND}; if (mode > 5.0) {{ {rare} }}"));
        let program = tune(&text, &[UNIT]);
        assert_eq!((reason(&program, "c"), reason(&program, "a")), (Some(&Reason::Unreached), None), "{rare}");
        assert_eq!(reason(&tune(&text, &[UNIT, ("mode", 0.0, 10.0)]), "c"), None, "{rare}");
    }
}

#[test]
fn a_range_of_a_uniform_is_sampled_throughout() {
    // At the top of its range, which is all that `compare` draws, the wave is slow.
    let text = fragment("in vec4 a; uniform float period;", "color = sin(a / period) * 0.5 + 0.5;");
    assert!(matches!(
        reason(&tune(&text, &[UNIT, ("period", 0.001, 1.0)]), "period"),
        Some(Reason::Error(_) | Reason::NoSaving)
    ));
    assert!(tune(&text, &[UNIT, ("period", 0.001, 1.0)]).work.tuned > 0.7);
    assert!(tune(&text, &[UNIT, ("period", 0.5, 1.0)]).work.tuned < 0.6);
}

#[test]
fn a_phone_that_flushes_subnormals_counts() {
    let text = fragment("in vec4 a, b; uniform float tiny;", "vec4 small = a * tiny; color = small * b / tiny;");
    let program = tune(&text, &[UNIT, ("tiny", 5e-5, 6e-5)]);
    assert!(reason(&program, "tiny").is_some(), "{:?}", program.changes);
    assert_eq!(reason(&tune(&text, &[UNIT, ("tiny", 0.5, 0.6)]), "tiny"), None);
}

#[test]
fn a_mediump_constant_is_rounded_as_a_phone_would() {
    let declarations = "in vec4 a, b; uniform float time; const float RATE = 0.7301; const float HALF = 0.5;";
    let text = fragment(declarations, &format!("color = {BLEND} * RATE * HALF * fract(time * RATE);"));
    let program = tune(&text, &[UNIT, ("time", 0.0, 3600.0)]);
    assert!(matches!(reason(&program, "RATE"), Some(Reason::Error(_))), "{:?}", program.kept);
    assert_eq!(reason(&program, "a"), None);
}

#[test]
fn a_coordinate_keeps_its_texel_in_a_large_texture_unless_the_size_is_known() {
    let text =
        fragment("in vec2 uv; uniform sampler2D map; uniform vec2 scale;", "color = texture(map, uv * scale * scale);")
            .replace("highp", "mediump");
    assert!(matches!(reason(&tune(&text, &[UNIT]), "uv"), Some(Reason::Texel(_))));

    let mut setup = quick_setup();
    setup.inputs.set_range("*", 0.0, 1.0);
    setup.inputs.set_texture("map", compare::Image::new("grey", [8, 8], vec![[0.5; 4]; 64]).unwrap());
    let tuned =
        Compiler::new().tune(&[Source::new("a.frag", Stage::Fragment, &text)], &Options::default(), &setup).unwrap();
    assert!(tuned.programs[0].files.is_empty());
}

#[test]
fn a_program_keeps_its_positions_exact_and_its_uniforms_equal() {
    let vertex = "precision mediump float; attribute vec4 place, paint; uniform mat4 view; uniform highp vec4 b;
        varying highp vec4 a; varying highp vec4 unread;
        void main() { gl_Position = view * place; a = paint * b; unread = paint * paint * paint; }";
    let fragment =
        format!("precision highp float; uniform vec4 b; varying vec4 a; void main() {{ gl_FragColor = {BLEND}; }}");
    let program = tune_with(
        &[Source::new("a.frag", Stage::Fragment, &fragment), Source::new("a.vert", Stage::Vertex, vertex)],
        &[UNIT],
    );
    assert_eq!((reason(&program, "view"), reason(&program, "place")), (Some(&Reason::Place), Some(&Reason::Place)));
    assert_eq!(change(&program, "view"), Some(Precision::High));
    assert!(reason(&program, "unread").is_some());
    let of_b: Vec<_> = program.changes.iter().filter(|it| it.declaration.name == "b").map(|it| it.precision).collect();
    assert!(of_b.is_empty() || of_b == [Precision::Medium; 2], "{of_b:?}");
    assert!(program.work.tuned < 0.9);
}

#[test]
fn a_compute_shader_is_judged_by_what_it_writes() {
    let text = format!(
        "#version 310 es
        layout(local_size_x = 8) in;
        layout(std430) readonly buffer Given {{ vec4 pairs[]; }};
        layout(std430) writeonly buffer Made {{ vec4 results[]; }};
        uniform float time;
        void main() {{
            uint index = gl_GlobalInvocationID.x;
            vec4 a = pairs[2u * index];
            vec4 b = pairs[2u * index + 1u];
            float phase = time * 3.0;
            results[index] = {BLEND} + sin(phase);
        }}"
    );
    let program = tune_with(&[Source::new("a.comp", Stage::Compute, &text)], &[UNIT, ("time", 0.0, 1000.0)]);
    assert_eq!((change(&program, "a"), change(&program, "b")), (Some(Precision::Medium), Some(Precision::Medium)));
    assert!(matches!(reason(&program, "phase"), Some(Reason::Error(_))));
    assert!(reason(&program, "index").is_some());
}

/// A chain of steps on colours, of which some magnify an error.
fn random_shader(rng: &mut fastrand::Rng) -> String {
    const STEPS: &[&str] = &[
        "X * Y",
        "mix(X, Y, 0.3)",
        "fract(X * 97.0 + Y)",
        "sqrt(abs(X - Y))",
        "X / (Y + 0.5)",
        "sin(X * 300.0) * Y",
        "max(X, 1.0 - Y)",
        "pow(abs(X) / (abs(X) + 0.01), vec3(90.0))",
    ];
    let mut body = String::from("vec3 v0 = a; vec3 v1 = b; vec3 v2 = tint;\n");
    for index in 3..9 {
        let step = rng.choice(STEPS).unwrap().replace('X', &format!("v{}", rng.usize(index - 2..index)));
        body += &format!("vec3 v{index} = {};\n", step.replace('Y', &format!("v{}", rng.usize(..index))));
    }
    fragment("in vec3 a; in vec3 b; uniform vec3 tint;", &(body + "color = vec4(v8, 1.0);"))
}

#[test]
fn the_bound_holds_on_other_inputs_and_tuning_again_changes_nothing() {
    let mut rng = fastrand::Rng::with_seed(15);
    let (mut saved, mut would_break) = (0.0, 0);
    for _ in 0..6 {
        let source = random_shader(&mut rng);
        let program = tune(&source, &[UNIT]);
        let tuned = program.files.first().map_or(source.clone(), |file| text(&file.after));
        assert!(tune(&tuned, &[UNIT]).files.is_empty(), "{tuned}");
        saved += 1.0 - program.work.tuned;

        let [share, blanket_share] = [&tuned, &source.replace("highp", "mediump")].map(|text| {
            let pair =
                Pair::build(&mut Compiler::new(), &[Source::new("a.frag", Stage::Fragment, text)], &compare::phone());
            let mut draw = || {
                let mut setup = compare::Setup::default();
                (setup.size, setup.max_error) = ([24; 2], Some(2.0 / 255.0));
                setup.inputs.set("tint", &[rng.f64(), rng.f64(), rng.f64()]);
                ["a", "b"].iter().for_each(|name| setup.inputs.set_range(name, rng.f64() / 2.0, 1.0 - rng.f64() / 2.0));
                pair.as_ref().unwrap().compare(&setup).unwrap().figures.share_over_bound()
            };
            (0..8).map(|_| draw()).sum::<f64>() / 8.0
        });
        assert!(share <= 0.01, "{share}: {tuned}");
        would_break += usize::from(blanket_share > 0.05);
    }
    assert!(saved > 0.5 && would_break >= 3, "{saved} {would_break}");
}

#[test]
fn the_diff_and_the_reports_are_the_same_for_any_number_of_threads() {
    let source =
        fragment("in vec4 a, b; uniform float time; // <script>", &format!("color = {BLEND} * fract(time * 0.3);"));
    let folder = Folder::with(&[("a.frag", &source)]);
    let run = |threads| {
        let flags = format!(
            "tune a.frag --samples 1024 --range *=0..1 --range time=0..900 --size 16 --json a.json --html a.html -j{threads}"
        );
        let output = folder.glsl_compile(flags.split(' '));
        [output.stdout, output.stderr, folder.read("a.json"), folder.read("a.html")].map(|bytes| text(&bytes))
    };
    let [diff, report, json, page] = run(1);
    assert_eq!([diff.clone(), report.clone(), json.clone(), page.clone()], run(3));
    assert_eq!(text(&folder.read("a.frag")), source);
    assert!(diff.starts_with("--- a.frag\n+++ a.frag\n@@ ") && diff.contains("mediump"), "{diff}");
    assert!(report.contains("highp, as mediump is over the bound: time"), "{report}");
    let json: Value = serde_json::from_str(&json).unwrap();
    let time = json["programs"][0]["highp"].as_array().unwrap().iter().find(|it| it["name"] == "time").unwrap();
    assert_eq!((&time["reason"], &time["line"]), (&"error".into(), &4.into()));
    assert_eq!(
        (page.matches("data:image/png").count(), page.contains("<script"), page.contains("&lt;script&gt;")),
        (3, false, true)
    );
}

#[test]
fn wrong_usage_is_refused_before_anything_is_written() {
    let folder = Folder::with(&[
        ("a.frag", &fragment("in vec4 a;", "color = a;")),
        ("bad.frag", "void main() { x; }"),
        ("a.vert", "void main() {}"),
    ]);
    for (arguments, status, words) in [
        ("a.frag --range b=0..1", 2, "nothing called `b`"),
        ("a.frag --max-error 0", 2, "above 0"),
        ("a.frag --json a.frag", 2, "would be overwritten"),
        ("a.frag --html no/a.html", 2, "does not exist"),
        ("a.frag --script a.js", 2, "scenes"),
        ("a.frag a.scene", 2, "tune takes"),
        ("a.scene --write", 2, "--write is for a shader"),
        ("a.vert", 2, "only a fragment shader"),
        ("bad.frag --write", 1, "`x`"),
    ] {
        let (found, message) = folder.outcome(&format!("tune {arguments}"));
        assert!(found == status && message.contains(words), "{arguments}: {found} {message}");
    }
    assert_eq!(folder.files(), ["a.frag", "a.vert", "bad.frag"]);
}
