//! What build systems use: macros, includes, depfiles and C arrays.

use pretty_assertions::assert_eq;

use crate::command_line::FRAGMENT;
use crate::support::{Folder, text};

#[test]
fn macros_apply_in_the_order_given() {
    let folder = Folder::with(&[("a.frag", "A B C D F(2) __VERSION__")]);
    let output = folder.stdout("-E a.frag -DA -D B=x=y -DC=1 -UC -UD -DD=4 -DF(x)=[x] -std=310es");
    assert_eq!(text(&output), "#version 310 es\n#line 1\nx=y C 4 [2] 310\n");
}

#[test]
fn includes_are_found_beside_the_includer_and_then_on_the_path() {
    let folder = Folder::with(&[
        ("src/a.frag", "#include \"x.h\"\n#include <x.h>\n#include \"sub/y.h\"\n"),
        ("src/x.h", "#pragma once\nbeside"),
        ("first/x.h", "first"),
        ("second/x.h", "second"),
        ("second/sub/y.h", "#include \"../../src/x.h\"\n#include \"z.h\""),
        ("second/sub/z.h", "nested"),
    ]);
    let output = text(&folder.stdout("-E src/a.frag -I first -Isecond"));
    assert_eq!(output.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>(), ["beside", "first", "nested"]);
    let (status, message) = folder.outcome("src/a.frag");
    assert!(status == 1 && message.contains("cannot include <x.h>") && message.contains("src/a.frag:2:1"), "{message}");
}

#[test]
fn an_error_in_an_include_names_that_file() {
    let folder = Folder::with(&[("a.vert", "#include \"x.h\"\nvoid main() {}"), ("x.h", "\n\nint x = 1.0;")]);
    assert!(folder.outcome("a.vert --message-format short").1.starts_with("x.h:3:9: error: "));
}

#[test]
fn an_output_never_replaces_an_included_file() {
    let folder = Folder::with(&[("a.frag", "#include \"a.frag.glsl\""), ("a.frag.glsl", FRAGMENT)]);
    for arguments in ["a.frag -o ./a.frag.glsl", "a.frag --emit glsl"] {
        let (status, message) = folder.outcome(arguments);
        assert!(status == 2 && message.contains("a.frag includes it"), "{message}");
    }
    assert_eq!(text(&folder.read("a.frag.glsl")), FRAGMENT);
}

#[test]
fn depfiles_escape_names_and_list_each_include_once() {
    let source = format!("#include \"my $h#.h\"\n#include \"my $h#.h\"\n#if 0\n#include \"no.h\"\n#endif\n{FRAGMENT}");
    let folder = Folder::with(&[("a.frag", &source), ("b.frag", FRAGMENT), ("my $h#.h", "")]);
    let prerequisites = r"a.frag my\ $$h\#.h";
    assert_eq!(text(&folder.stdout("-M a.frag b.frag")), format!("a.frag.spv: {prerequisites}\nb.frag.spv: b.frag\n"));
    let cases = [
        ("-MD a.frag -o x.spv", "x.spv.d", format!("x.spv: {prerequisites}\n")),
        ("-MD -MP -MF d -MT t a.frag", "d", format!("t: {prerequisites}\n\nmy\\ $$h\\#.h:\n")),
        ("-M -MF d -MT $(OUT)/t a.frag", "d", format!("$(OUT)/t: {prerequisites}\n")),
        ("-M -MF d --emit wgsl a.frag", "d", format!("a.frag.wgsl: {prerequisites}\n")),
        ("--check -MD -MF d -MT stamp a.frag", "d", format!("stamp: {prerequisites}\n")),
        ("-M -MFd a.frag", "d", format!("a.frag.spv: {prerequisites}\n")),
        ("-V a.frag --depfile d", "d", format!("frag.spv: {prerequisites}\n")),
        (
            "--depfile d --out-dir o b.frag a.frag",
            "d",
            format!("o/b.frag.spv: b.frag\no/a.frag.spv: {prerequisites}\n"),
        ),
    ];
    for (arguments, depfile, expected) in cases {
        folder.stdout(arguments);
        assert_eq!(text(&folder.read(depfile)), expected, "{arguments}");
    }
}

#[test]
fn c_arrays_hold_the_words_of_the_binary() {
    let folder = Folder::with(&[("a.frag", FRAGMENT)]);
    let binary = folder.stdout("a.frag -o -");
    let forms = [
        ("-mfmt=num", "", "\n"),
        ("-mfmt=c", "{", "}\n"),
        ("--vn code", "#pragma once\n#include <stdint.h>\nconst uint32_t code[] = {", "};\n"),
    ];
    for (flag, before, after) in forms {
        let output = text(&folder.stdout(&format!("a.frag -o - {flag}")));
        let numbers = output.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)).unwrap().split(',');
        let words = numbers.map(|number| u32::from_str_radix(&number.trim()[2..], 16).unwrap());
        assert_eq!(words.flat_map(u32::to_le_bytes).collect::<Vec<_>>(), binary, "{flag}");
    }
}

#[test]
fn the_target_chooses_the_version_of_spirv() {
    let folder = Folder::with(&[("a.frag", FRAGMENT)]);
    let cases = [
        ("", 3),
        ("--target-env=vulkan", 0),
        ("--target-env vulkan1.2", 5),
        ("--target-env=vulkan1.1 --target-spv=spv1.4", 4),
        ("--target-env spirv1.4 --target-env vulkan1.1", 4),
    ];
    for (flags, minor) in cases {
        assert_eq!(folder.stdout(&format!("a.frag -o - {flags}"))[4..8], [0, minor, 1, 0], "{flags}");
    }
}

#[test]
fn a_file_compiles_alike_however_it_was_saved() {
    let clean = "#version 300 es\n// café\n#define TWO \\\n 2\nout mediump vec4 c;\nvoid main() { c = vec4(TWO, __LINE__, 0, 1); }\n";
    let utf16 = |order: fn(u16) -> [u8; 2]| format!("\u{feff}{clean}").encode_utf16().flat_map(order).collect();
    let forms: [Vec<u8>; 8] = [
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        format!("\u{feff}{clean}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        clean.chars().map(|latin1| latin1 as u8).collect(),
        format!("{clean}\0").into(),
        clean.trim_end().into(),
    ];
    let folder = Folder::with(&[("a.frag", clean)]);
    let expected = folder.stdout("a.frag -o -");
    for (number, form) in forms.iter().enumerate() {
        folder.write("a.frag", form);
        assert!(folder.stdout("a.frag -o -") == expected, "form {number}");
    }
    folder.write("a.frag", &forms[3][2..]);
    assert!(folder.outcome("a.frag").1.contains("byte-order mark"));
}
