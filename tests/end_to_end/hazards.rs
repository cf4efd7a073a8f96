//! Hazard warnings: where they appear, where they do not, and that the suggested edit removes them.
//!
//! A file of `tests/hazards` is named after a warning, and holds shaders with a blank line between them. A line that
//! ends in `// warns` gets that warning by default, and one that ends in `// likely` gets it under `-Wall`.

use glsl_compile::edit::{self, Edit};
use glsl_compile::{Compiler, Message, Options, Source, Stage};

use crate::support::{Folder, files_in, succeeded, text};

const PRELUDE: &str = "#version 300 es\nprecision mediump float;\nout vec4 color;\n";

fn warnings(source: &str, all: bool) -> Vec<Message> {
    let mut options = Options::default();
    options.warnings.all = all;
    let stage = if source.contains("gl_Position") { Stage::Vertex } else { Stage::Fragment };
    let built = Compiler::new().build(&[Source::new("a", stage, source)], &options);
    built.unwrap_or_else(|log| panic!("{log}{source}")).log().messages().to_vec()
}

/// Applies the edits that the warnings carry.
fn cured(source: &str, messages: &[Message]) -> String {
    let mut edits: Vec<&Edit> = Vec::new();
    for message in messages {
        let help = message.help.as_deref().unwrap_or_default();
        for place in message.labels.iter().map(|label| &label.place) {
            assert!(help.contains(&format!("`{}`", &place.excerpt[place.range.clone()])), "{help}");
        }
        let new: Vec<_> = message.edits.iter().filter(|edit| !edits.contains(edit)).collect();
        edits.extend(new);
    }
    text(&edit::apply(source.as_bytes(), edits).unwrap_or_else(|clash| panic!("{clash:?}\n{source}")))
}

fn shown(messages: &[Message]) -> String {
    messages.iter().map(|message| format!("{}: {message} [{:?}]\n", message.code, message.help)).collect()
}

/// What is wrong with the warnings of one shader, if anything.
fn check(source: &str, code: &str) -> Result<(), String> {
    for all in [false, true] {
        let is_marked = |line: &str| line.ends_with("// warns") || all && line.ends_with("// likely");
        let expected = source.lines().zip(1..).filter(|(line, _)| is_marked(line)).map(|(_, number)| (code, number));
        let found = warnings(source, all);
        if !expected.eq(found.iter().map(|message| (message.code, message.place.line))) {
            return Err(format!("{source}\nwith all = {all}, the warnings are:\n{}", shown(&found)));
        }
    }
    check_cure(source)
}

fn check_cure(source: &str) -> Result<(), String> {
    let edited = cured(source, &warnings(source, true));
    let left = warnings(&edited, true);
    if left.is_empty() { Ok(()) } else { Err(format!("{edited}\nis cured, but has:\n{}", shown(&left))) }
}

#[test]
fn each_variant_gets_exactly_its_warnings_and_the_suggested_edit_cures_them() {
    let mut failures = Vec::new();
    for (name, shaders) in files_in("tests/hazards") {
        for shader in shaders.split("\n\n") {
            let prelude = if shader.starts_with("#version") { "" } else { PRELUDE };
            failures.extend(check(&format!("{prelude}{shader}"), name.trim_end_matches(".txt")).err());
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn shipped_bugs_are_found_on_their_line_and_cured() {
    for (name, source) in files_in("tests/cases/hazards") {
        let found = warnings(&source, false);
        let [message] = &found[..] else { panic!("{name} has:\n{}", shown(&found)) };
        let line = source.lines().nth(message.place.line as usize - 1).unwrap();
        assert!(
            line.split_once("// warns:").is_some_and(|(_, codes)| codes.contains(message.code)),
            "{name}: {message}"
        );
        check_cure(&source).unwrap_or_else(|problem| panic!("{problem}"));
    }
}

#[test]
fn harmless_shaders_get_no_warning() {
    for (name, source) in files_in("tests/cases/harmless") {
        assert_eq!(shown(&warnings(&source, true)), "", "{name}");
    }
}

fn messages_of(body: &str, flags: &str) -> String {
    let folder = Folder::with(&[("a.frag", &format!("{PRELUDE}{body}\n"))]);
    text(&folder.glsl_compile(["a.frag", "--check"].into_iter().chain(flags.split_whitespace())).stderr)
}

const AREA: &str =
    "uniform float size;\nvoid main() {\n    float area = size * size;\n    color = vec4(area / 4e4);\n}";

#[test]
fn a_warning_shows_the_expression_its_range_the_declarations_and_the_edit() {
    expect_test::expect![[r#"
        warning[half-overflow]: `size * size` reaches 1e6, and a 16-bit float overflows past 65504
         --> a.frag:6:18
          |
        6 |     float area = size * size;
          |           ----   ^^^^^^^^^^^
          |           |
          |           `area` is mediump by default
          |
         ::: a.frag:4:15
          |
        4 | uniform float size;
          |               ---- `size` is mediump by default
          |
          = help: declare `size` and `area` highp

    "#]]
    .assert_eq(&messages_of(AREA, "--range size=0..1000"));
}

#[test]
fn flags_and_pragmas_choose_the_warnings() {
    let likely = "in float v;\nvoid main() { color = vec4(v * 1e-5); }";
    let member = "uniform Lamp { float reach; } lamp;\nvoid main() { color = vec4(sqrt(lamp.reach * lamp.reach)); }";
    let declared = format!("#pragma range(size, 0, 1000)\n{AREA}");
    let silenced = |pragma| declared.replace("    float area", &format!("#pragma {pragma}\n\n    float area"));
    let cases = [
        (AREA, "-Wall", ""),
        (AREA, "--range size=0..1000 --lower-precision none", "warning[half-overflow]"),
        (AREA, "--range size=0..1000 -O0 -Werror", "error[half-overflow]"),
        (AREA, "--range size=0..1000 -Wno-half-overflow", ""),
        (AREA, "--range size=5..1", "error: invalid value"),
        (&declared, "-w", ""),
        (&declared, "--range size=0..100", ""),
        (&silenced("nowarn"), "", ""),
        (&silenced("nowarn /* Why,\n at length. */\n/* And\n more. */ // And more.\n#define A"), "", ""),
        (&silenced("nowarn\n/* This is code: */ size;"), "", "warning[half-overflow]"),
        (&silenced("nowarn(int-range, half-overflow)"), "", ""),
        (&silenced("nowarn(int-range)"), "", "warning[half-overflow]"),
        (&silenced("nowarn(overflow)"), "", "warning[malformed-pragma]: no hazard warning is called `overflow`"),
        (&declared.replace("(size", "(sise"), "", "warning[malformed-pragma]: `sise` is not a uniform or an input"),
        (&silenced("nowarn(int-range)\n#pragma nowarn(half-overflow)"), "", ""),
        (&silenced("nowarn\nsize;\n#pragma nowarn(int-range)"), "", "warning[half-overflow]"),
        (member, "--range lamp.reach=0..1000", "warning[half-overflow]"),
        (member, "--range Lamp.reach=0..1000", "warning[half-overflow]"),
        (member, "--range lamp=0..1 --range reach=0..1000", "warning[half-overflow]"),
        (member, "--range reach=0..1000 --range Lamp=0..1", ""),
        (member, "--range other.reach=0..1000", ""),
        (likely, "", ""),
        (likely, "-Whalf-underflow", "warning[half-underflow]"),
    ];
    for (body, flags, start) in cases {
        let found = messages_of(body, flags);
        assert!(found.starts_with(start) && found.is_empty() == start.is_empty(), "{body}\n{flags}\n{found}");
    }
}

#[test]
fn a_declared_range_never_changes_the_code() {
    let folder =
        Folder::with(&[("a.frag", &format!("{PRELUDE}in vec3 v; void main() {{ color = vec4(length(v * v)); }}"))]);
    let code = |range| succeeded(folder.glsl_compile(["a.frag", "-o", "-", "--range", range])).stdout;
    assert_eq!(code("v=0..1"), code("v=0..60000"));
}

#[test]
fn a_message_gives_only_numbers_that_the_shader_can_have() {
    let text_of = |rest: &str| warnings(&format!("{PRELUDE}{rest}"), false).remove(0).text;
    let bits = text_of("in highp float x; void main() { uint flags = floatBitsToUint(x); color = vec4(flags & 3u); }");
    assert!(bits.contains("reaches 4294967295,"), "{bits}");
}

#[test]
fn advice_names_the_fewest_declarations_and_nothing_else() {
    let help = |name: &str| {
        let source = &files_in("tests/cases/advice").into_iter().find(|(file, _)| file == name).unwrap().1;
        let log = Compiler::new().check(&Source::new("a", Stage::Fragment, source), &Options::default());
        log.messages().last().unwrap().help.clone().unwrap()
    };
    assert_eq!(help("help-toomany.frag"), "declare `fetch` and `bits` highp");
    assert_eq!(help("help-raise.frag"), "declare `xyz` highp");
    assert_eq!(help("chunk-nomain.frag"), "declare `p` highp");
}

#[test]
fn ranges_and_uses_cross_linked_stages() {
    let vertex = |value: &str| {
        format!(
            "attribute vec4 p; uniform float time; varying mediump float v; void main() {{ v = {value}; gl_Position = p; }}"
        )
    };
    let fragment = "precision mediump float; varying float v; void main() { gl_FragColor = vec4(fract(v)); }";
    for (value, flags, warns) in [
        ("p.x * 5000.0", "--link", true),
        ("p.x + time", "--link", true),
        ("p.x", "--link", false),
        ("p.x * 5000.0", "", false),
    ] {
        let folder = Folder::with(&[("a.vert", &vertex(value)), ("a.frag", fragment)]);
        let (_, messages) = folder.outcome(&format!("--check {flags} a.vert a.frag"));
        assert_eq!(messages.contains("warning[fraction-loss]"), warns, "{value} {flags}\n{messages}");
    }
}

#[test]
fn an_integer_that_is_mediump_by_default_narrows_only_when_its_range_is_proven() {
    let narrows = |default: &str, value: &str| {
        let source = format!(
            "#version 300 es\nprecision highp float; {default}\nflat in ivec4 n; out vec4 color;\n\
             void main() {{ ivec4 m = {value}; color = vec4((m + 1) * 3 - m - 2) * 0.01; }}"
        );
        let code = text(&Folder::with(&[("a.frag", &source)]).stdout("-S -o - a.frag"));
        code.contains("OpTypeInt 16")
    };
    assert!(!narrows("", "n"));
    assert!(narrows("", "n & 15"));
    assert!(narrows("precision mediump int;", "n"));
}
