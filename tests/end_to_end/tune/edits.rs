//! The edits that `tune --write` makes.

use super::{BLEND, fragment};
use crate::support::{Folder, text};

fn written(source: &str) -> (String, String) {
    let folder = Folder::with(&[("a.frag", source)]);
    let (status, report) = folder.outcome("tune a.frag --samples 1024 --range *=0..1 --write");
    assert_eq!(status, 0, "{report}");
    (text(&folder.read("a.frag")), report)
}

#[test]
fn the_default_changes_where_that_is_shorter_and_all_else_stays() {
    let source =
        fragment("in vec4 a; /* kept */\r\nuniform vec4 b;", &format!("\tvec4 c = {BLEND};\n\tcolor = c * c;"));
    let (after, report) = written(&source);
    assert_eq!(after, source.replace("highp", "mediump"));
    assert!(report.contains("a vertex shader that declares `b` must say mediump too"), "{report}");
}

#[test]
fn what_is_switched_off_or_never_called_keeps_its_precision() {
    let body = format!("vec4 c = {BLEND}; color = c * c;");
    let switched_off = "in vec4 a;\nin vec4 b;\n#ifdef FOG\nuniform float distance;\n#endif";
    let (after, _) = written(&fragment(switched_off, &body));
    assert!(after.contains("precision highp float;") && after.contains("\nuniform float distance;"), "{after}");
    assert!(after.contains("in mediump vec4 a;"), "{after}");

    let (after, _) = written(&fragment("in vec4 a;\nin vec4 b;\nvoid unused(float x) {}", &body));
    assert!(after.contains("precision mediump float;") && after.contains("unused(highp float x)"), "{after}");
}

#[test]
fn a_file_that_both_stages_include_is_edited_only_as_suits_both() {
    let shared = "vec4 twice(vec4 x) { return x + x * x; }\nvec4 tone(vec4 y) { return y / (y + 0.5) * y; }\n";
    let vertex = "#include \"shared.glsl\"\nattribute vec4 place; varying vec4 a;\nvoid main() { gl_Position = twice(place); a = place; }";
    let fragment = "precision highp float;\n#include \"shared.glsl\"\nvarying vec4 a;\nvoid main() { gl_FragColor = tone(twice(a)); }";
    let folder = Folder::with(&[("shared.glsl", shared), ("a.vert", vertex), ("a.frag", fragment)]);
    folder.stdout("tune a.vert a.frag --samples 1024 --range *=0..1 --write");
    let after = text(&folder.read("shared.glsl"));
    assert!(!after.lines().next().unwrap().contains("mediump"), "{after}");
    assert!(
        after.contains("mediump vec4 y") || text(&folder.read("a.frag")).starts_with("precision mediump"),
        "{after}"
    );
    assert_eq!(text(&folder.read("a.vert")), vertex);
}

#[test]
fn declarations_from_one_macro_change_together() {
    let declarations =
        "#define PAIR(first, second) in vec4 first; in vec4 second;\nPAIR(a, b)\nPAIR(c, d)\n#if 0\nfloat e;\n#endif";
    let (after, _) = written(&fragment(declarations, &format!("color = {BLEND} * (c * d + c * c);")));
    assert!(after.contains("in mediump vec4 first; in mediump vec4 second;"), "{after}");
}
