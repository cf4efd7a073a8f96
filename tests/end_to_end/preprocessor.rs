//! Macros that the command line and the output decide, and comments that stand for pragmas.

mod web_sources;

use crate::support::{Folder, text};

#[test]
fn a_test_of_vulkan_holds_when_the_output_is_for_vulkan() {
    let tests = ["#ifdef VULKAN", "#if defined(VULKAN)", "#if ALIAS >= 100", "#ifndef VULKAN\n#else"];
    for test in tests {
        let source = format!(
            "#version 310 es\n#define ALIAS VULKAN\nvoid main() {{\n{test}\ngl_Position = vec4(123.0);\n#endif\n}}"
        );
        let folder = Folder::with(&[("a.vert", &source)]);
        let is_defined = |flags| text(&folder.stdout(&format!("--permissive {flags} a.vert -o -"))).contains("123");
        assert!(is_defined("-S") && is_defined("--emit glsl") && is_defined("-E"), "{test}");
        let others = ["-S --dialect gles", "-S -std=300es", "--emit glsl --target-env=opengles", "--emit msl"];
        assert!(!others.into_iter().any(is_defined), "{test}");
    }
}

#[test]
fn a_macro_without_a_value_is_empty() {
    let folder = Folder::with(&[("a.frag", "float x = SIGN - 2;"), ("b.frag", "#if ON\n#endif")]);
    assert!(text(&folder.stdout("-E -DSIGN a.frag")).contains("x = - 2"));
    let (status, errors) = folder.outcome("-E -DON b.frag");
    assert!(status == 1 && errors.contains("pass `-DON=1`"), "{errors}");
}

#[test]
fn range_and_nowarn_work_in_comments() {
    let warnings = |before: &str, after: &str| {
        let source = format!(
            "uniform mediump float x; void main() {{\n{before}\ngl_FragColor.x = x * 1000.0; {after}\n\
             gl_FragColor.y = 0.0; }}"
        );
        Folder::with(&[("a.frag", &source)]).outcome("--check a.frag").1.matches("warning[").count()
    };
    let range = "// range(x, 0, 1000)";
    assert_eq!(warnings("", ""), 0);
    assert_eq!(warnings(range, ""), 1);
    assert_eq!(warnings("", "/*range(x,0,1000)*/"), 1);
    assert_eq!(warnings(&format!("{range}\n#pragma range(x, 0, 1)"), ""), 0);
    assert_eq!(warnings(&format!("#if 0\n{range}\n#endif"), ""), 0);
    assert_eq!(warnings("// range(0, 1, 2)\n// range of x\n// nowarning", ""), 0);
    assert_eq!(warnings(&format!("{range}\n// nowarn"), ""), 0);
    assert_eq!(warnings(range, "// nowarn(half-overflow)"), 0);
    assert_eq!(warnings(range, "// nowarn(int-range)"), 1);
    assert_eq!(warnings(&format!("{range}\nint i; // nowarn"), ""), 1);
}
