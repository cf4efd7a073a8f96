//! `--fix`.

use std::fs;

use pretty_assertions::assert_eq;

use crate::support::{Folder, text};

const OVERFLOWS: &str = "uniform mediump float x; void main() { gl_FragColor = vec4(x * 100000.0); } // é\r\n";
const VERTEX: &str = "uniform mediump float x; void main() { gl_Position = vec4(x); }";

fn raised(source: &str) -> String {
    source.replace("mediump", "highp")
}

#[test]
fn it_cures_the_warnings_that_are_on_and_writes_no_code() {
    let folder = Folder::with(&[("a.frag", OVERFLOWS)]);
    assert_eq!(folder.outcome("--fix -Wno-half-overflow a.frag"), (0, String::new()));
    assert_eq!(text(&folder.read("a.frag")), OVERFLOWS);

    let (status, report) = folder.outcome("--fix -Werror a.frag");
    assert_eq!((status, text(&folder.read("a.frag"))), (0, raised(OVERFLOWS)));
    assert!(report.starts_with("fixed a.frag: made `x` highp\nnote: any other stage"), "{report}");
    assert_eq!(folder.files(), ["a.frag"]);
    assert_eq!(folder.outcome("--fix a.frag"), (0, String::new()));
}

#[test]
fn two_cures_in_one_list_are_made_together() {
    let source = "precision mediump float; uniform float a, b, c;\n\
                  void main() { gl_FragColor.x = a * 100000.0;\n gl_FragColor.y = b * 200000.0 + c; }";
    let folder = Folder::with(&[("a.frag", source)]);
    assert_eq!(folder.outcome("--fix a.frag").0, 0);
    assert_eq!(text(&folder.read("a.frag")), source.replace("float a, b, c", "highp float a, b; uniform float c"));
}

#[test]
fn a_uniform_stays_equal_within_its_program_only() {
    let calm = "uniform mediump float x; void main() { gl_FragColor = vec4(x); }";
    let files = [("a.vert", VERTEX), ("a.frag", OVERFLOWS), ("b.vert", VERTEX), ("b.frag", calm)];
    let folder = Folder::with(&files);
    assert_eq!(folder.outcome("--fix a.vert b.vert a.frag b.frag").0, 0);
    assert_eq!(
        files.map(|it| text(&folder.read(it.0))),
        [raised(VERTEX), raised(OVERFLOWS), VERTEX.into(), calm.into()]
    );

    let files = [("quad.vert", VERTEX), ("a.frag", OVERFLOWS), ("b.frag", calm)];
    let folder = Folder::with(&files);
    assert_eq!(folder.outcome("--fix quad.vert a.frag b.frag").0, 0);
    assert_eq!(files.map(|it| text(&folder.read(it.0))), files.map(|it| raised(it.1)));
}

#[test]
fn an_included_file_is_edited_once_under_any_name() {
    let main = |path| format!("#include \"{path}\"\nvoid main() {{ gl_FragColor = vec4(x * 100000.0); }}");
    let folder = Folder::with(&[("a.frag", &main("x.glsl")), ("x.glsl", "uniform mediump float x;")]);
    folder.write("more/b.frag", main(folder.path("x.glsl").to_str().unwrap()));
    assert_eq!(folder.outcome("--fix a.frag more/b.frag").0, 0);
    assert_eq!(text(&folder.read("x.glsl")), "uniform highp float x;");
}

#[test]
fn an_included_file_stays_if_its_edit_would_break_another_shader() {
    let included = "#define DECLARE(t, n) uniform lowp t n;\n#define BOTH DECLARE(float, x)\n";
    let folder = Folder::with(&[
        ("it.glsl", included),
        ("a.frag", "#include \"it.glsl\"\nBOTH void main() { gl_FragColor = vec4(x * 100000.0); }"),
        ("b.frag", "#include \"it.glsl\"\nDECLARE(float, y) void main() { gl_FragColor = vec4(y); }"),
        ("b.vert", "uniform lowp float y; void main() { gl_Position = vec4(y); }"),
        ("c.frag", OVERFLOWS),
    ]);
    let (status, report) = folder.outcome("--fix a.frag b.vert b.frag c.frag");
    assert!(status == 0 && report.contains("warning[half-overflow]"), "{report}");
    assert_eq!((text(&folder.read("it.glsl")), text(&folder.read("c.frag"))), (included.into(), raised(OVERFLOWS)));

    assert_eq!(folder.outcome("--fix a.frag").0, 0);
    assert_eq!(text(&folder.read("it.glsl")), included.replace("lowp", "highp"));
}

#[test]
fn an_error_or_a_read_only_file_keeps_every_file_as_it_is() {
    let folder = Folder::with(&[("a.frag", OVERFLOWS), ("b.frag", OVERFLOWS), ("bad.frag", "void main() { y; }")]);
    assert_eq!(folder.outcome("--fix a.frag bad.frag").0, 1);
    assert_eq!(folder.outcome("--fix a.frag missing.frag").0, 2);
    let mut permissions = fs::metadata(folder.path("b.frag")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("b.frag"), permissions).unwrap();
    assert_eq!(folder.outcome("--fix a.frag b.frag").0, 2);
    assert_eq!((text(&folder.read("a.frag")), folder.files().len()), (OVERFLOWS.into(), 3));
}

#[test]
#[cfg(unix)]
fn a_link_and_the_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("real.txt", OVERFLOWS)]);
    fs::set_permissions(folder.path("real.txt"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.txt", folder.path("a.frag")).unwrap();
    assert_eq!(folder.outcome("--fix a.frag").0, 0);
    assert!(folder.path("a.frag").is_symlink());
    assert_eq!(text(&folder.read("real.txt")), raised(OVERFLOWS));
    assert_eq!(fs::metadata(folder.path("real.txt")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_prototype_that_a_skipped_definition_needs_is_not_edited() {
    let source = |prototype: &str| {
        format!(
            "precision mediump float; uniform float time;\n{prototype}
#ifdef CHEAP\nfloat hash(float x) {{ return fract(x * 91.3); }}
#else\nfloat hash(float x) {{ return fract(sin(x) * 43758.5); }}\n#endif
void main() {{ gl_FragColor = vec4(hash(time)); }}"
        )
    };
    for (prototype, is_cured) in [("", true), ("float hash(float x);", false)] {
        let folder = Folder::with(&[("a.frag", &source(prototype))]);
        let (status, report) = folder.outcome("--fix a.frag");
        assert_eq!((status, report.contains("warning[")), (0, !is_cured), "{report}");
        assert_eq!(folder.outcome("--check -w -DCHEAP a.frag"), (0, String::new()));
    }
}

#[test]
#[cfg(unix)]
fn an_included_file_is_edited_once_through_a_link_too() {
    let main = |path, name| format!("#include \"{path}\"\nvoid main() {{ gl_FragColor = vec4({name} * 100000.0); }}");
    let plain = "uniform mediump float x, y;";
    let nesting = "#include \"beside.glsl\"\nuniform mediump float x, y;";
    // The last link finds another `beside.glsl`, so it stays a file of its own, whose edits must be the same.
    for (included, link, name, status, expected) in [
        (plain, "more/link.glsl", "y", 0, raised(plain)),
        (nesting, "link.glsl", "y", 0, raised(nesting)),
        (
            nesting,
            "more/link.glsl",
            "x",
            0,
            nesting.replace("mediump float x,", "highp float x; uniform mediump float"),
        ),
        (nesting, "more/link.glsl", "y", 2, nesting.into()),
    ] {
        let folder = Folder::with(&[("a.frag", &main("real.glsl", "x")), ("b.frag", &main(link, name))]);
        for (file, text) in [("real.glsl", included), ("beside.glsl", ""), ("more/beside.glsl", "")] {
            folder.write(file, text);
        }
        std::os::unix::fs::symlink(folder.path("real.glsl"), folder.path(link)).unwrap();
        assert_eq!((folder.outcome("--fix a.frag b.frag").0, text(&folder.read("real.glsl"))), (status, expected));
        assert!(folder.path(link).is_symlink());
    }
}

#[test]
fn a_fragment_shader_that_tests_for_highp_still_compiles_without_it() {
    let guard = "#ifdef GL_FRAGMENT_PRECISION_HIGH\nprecision highp float;\n#else\nprecision mediump float;\n#endif\n";
    let fallback = "#ifndef GL_FRAGMENT_PRECISION_HIGH\n#define highp mediump\n#endif\n";
    let fixed = format!("{fallback}{guard}{}", raised(OVERFLOWS));
    let crlf = |text: &str| text.replace('\n', "\r\n");
    let cases = [
        (format!("{guard}{OVERFLOWS}"), fixed.clone()),
        (crlf(guard) + OVERFLOWS, crlf(fallback) + &crlf(guard) + &raised(OVERFLOWS)),
        (format!("{fallback}{guard}{OVERFLOWS}"), fixed),
        (format!("{OVERFLOWS}\n{guard}"), format!("{OVERFLOWS}\n{guard}")),
    ];
    for (source, expected) in cases {
        let folder = Folder::with(&[("a.frag", &source)]);
        assert_eq!(folder.outcome("--fix a.frag").0, 0);
        assert_eq!(text(&folder.read("a.frag")), expected);
        assert_eq!(folder.outcome("--check -w --fragment-highp false a.frag"), (0, String::new()));
    }
}
