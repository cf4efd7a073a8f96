//! Inputs, outputs, messages and exit statuses.

use std::fs;

use expect_test::expect;
use pretty_assertions::assert_eq;
use serde_json::Value;

use crate::support::{Folder, succeeded, text};

pub const VERTEX: &str = "attribute vec4 p; varying vec2 uv; void main() { uv = p.xy; gl_Position = p; }";
pub const FRAGMENT: &str = "varying mediump vec2 uv; void main() { gl_FragColor = uv.xyxy; }";
const BROKEN: &str = "void main() {\n\tgl_FragColor = missing;\n}";
const WARNS: &str = "#extension GL_unknown : enable\nvoid main() {}";

fn folder() -> Folder {
    Folder::with(&[("a.vert", VERTEX), ("a.frag", FRAGMENT), ("bad.frag", BROKEN), ("warns.frag", WARNS)])
}

#[test]
fn the_stage_comes_from_the_name_a_flag_or_a_pragma() {
    let names = ["a.vs", "a.vsh", "b.vert.glsl", "A.VERT", "plain.glsl", "wrong.frag"];
    let folder = Folder::with(&names.map(|name| (name, VERTEX)));
    folder.write("pragma.glsl", format!("#pragma shader_stage( vertex )\n{VERTEX}"));
    let dead = "#pragma shader_stage(fragment)";
    folder.write("live.glsl", format!("/*\n{dead}\n*/\n#if 0\n{dead}\n#endif\n#include \"pragma.glsl\""));
    for good in [
        "a.vs a.vsh b.vert.glsl A.VERT pragma.glsl live.glsl",
        "-fshader-stage=vert wrong.frag",
        "plain.glsl -fshader-stage=vertex",
    ] {
        assert_eq!(folder.outcome(&format!("--check {good}")), (0, String::new()));
    }
    assert_eq!(folder.outcome("--check -fshader-stage=frag wrong.frag -fshader-stage=vert a.vs").0, 1);
    let (status, message) = folder.outcome("plain.glsl");
    assert!(status == 2 && message.contains("-fshader-stage="), "{message}");
}

#[test]
fn outputs_are_named_as_the_imitated_tool_names_them() {
    let cases = [
        ("in/a.frag", "a.frag.spv"),
        ("in/a.frag in/a.vert --out-dir x/y --emit nir", "x/y/a.frag.nir x/y/a.vert.nir"),
        ("in/b.frag.glsl", "b.frag.glsl.spv"),
        ("-c in/b.frag.glsl in/a.frag", "a.frag.spv b.frag.spv"),
        ("-S in/a.frag", "a.frag.spvasm"),
        ("-V in/a.vert in/a.frag", "frag.spv vert.spv"),
        ("-V -S frag -R --amb --aml --quiet --target-env vulkan1.1 in/a.frag -o out", "out"),
        ("-MD -c in/a.frag", "a.frag.spv a.frag.spv.d"),
        ("--check in/a.frag --out-dir x", ""),
        ("-E in/a.frag", ""),
    ];
    for (arguments, expected) in cases {
        let folder = Folder::with(&[("in/a.vert", VERTEX), ("in/a.frag", FRAGMENT), ("in/b.frag.glsl", FRAGMENT)]);
        assert_eq!(folder.outcome(arguments), (0, String::new()));
        let written: Vec<String> = folder.files().into_iter().filter(|name| !name.starts_with("in/")).collect();
        assert_eq!(written.join(" "), expected, "{arguments}");
    }
}

#[test]
fn a_bad_file_stops_no_other_and_leaves_its_old_output() {
    let folder = folder();
    folder.write("out/bad.frag.spv", "old");
    assert_eq!(folder.outcome("bad.frag a.frag --out-dir out").0, 1);
    assert_eq!(folder.outcome("missing.frag bad.frag a.vert --out-dir out").0, 2);
    assert_eq!(folder.read("out/bad.frag.spv"), b"old");
    assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 3);
}

#[test]
fn a_failed_link_writes_nothing_and_shows_both_stages() {
    let folder = Folder::with(&[("a.vert", VERTEX), ("a.frag", &FRAGMENT.replace("vec2", "vec3"))]);
    let (status, message) = folder.outcome("--link a.frag a.vert --reflect r.json");
    assert!(status == 1 && message.contains("a.vert:1:32") && message.contains("a.frag:1:22"), "{message}");
    assert_eq!(folder.files(), ["a.frag", "a.vert"]);
}

#[test]
fn wrong_usage_is_named_before_anything_is_written() {
    let cases = [
        ("a.frag a.vert -o x", "-o names the output of one input"),
        ("a.frag sub/a.frag", "a.frag and sub/a.frag would both write a.frag.spv"),
        ("a.frag -o - --reflect -", "would both write standard output"),
        ("a.frag -o sub/../a.frag", "a.frag is an input"),
        ("a.frag -fhlsl-iomap", "`-fhlsl-iomap` is not supported"),
        ("a.frag --fast", "'--fast'"),
        ("a.frag -std=450compatibility", "one of 140 to 460"),
        ("a.frag --target-env=opengl", "desktop OpenGL is not supported"),
        ("a.frag -Wbogus", "`-Wbogus` names no warning"),
        ("a.frag --lower float,half", "`half` is not one of"),
        ("a.frag -j 0", "'0'"),
        ("a.frag --vn x[]", "C identifier"),
        ("a.frag -S -mfmt=c", "only to --emit spirv"),
        ("a.frag -MF x.d", "need -M or -MD"),
        ("a.frag --check -MD", "-MD needs -MF"),
        ("a.frag -MD --reflect a.frag.spv.d", "would both write a.frag.spv.d"),
        ("a.frag --optimize=none", "`--optimize=none` is not supported"),
        ("a.frag -o no/such/folder", "cannot write"),
        ("--check", "no input files"),
    ];
    let folder = Folder::with(&[("a.frag", FRAGMENT), ("a.vert", VERTEX), ("sub/a.frag", FRAGMENT)]);
    for (arguments, expected) in cases {
        let (status, message) = folder.outcome(arguments);
        assert!(status == 2 && message.contains(expected), "{arguments}: {message}");
    }
    assert_eq!(folder.files(), ["a.frag", "a.vert", "sub/a.frag"]);
}

#[test]
fn standard_input_and_output() {
    let folder = folder();
    let expected = folder.stdout("a.frag -o -");
    for arguments in ["- -fshader-stage=frag -o -", "--stdin -S frag -o -"] {
        let mut command = folder.command(env!("CARGO_BIN_EXE_glsl-compile"));
        command.args(arguments.split(' ')).stdin(fs::File::open(folder.path("a.frag")).unwrap());
        assert_eq!(succeeded(command.output().unwrap()).stdout, expected);
    }
}

#[cfg(unix)]
#[test]
fn an_output_that_is_a_link_is_written_through() {
    let folder = folder();
    std::os::unix::fs::symlink("real.spv", folder.path("link.spv")).unwrap();
    folder.stdout("a.frag -o link.spv");
    assert!(folder.path("link.spv").is_symlink());
    assert_eq!(folder.read("real.spv"), folder.stdout("a.frag -o -"));
}

#[test]
fn the_three_message_formats() {
    let folder = folder();
    expect![[r#"
        error[undeclared]: the variable `missing` is not declared
         --> bad.frag:2:17
          |
        2 |     gl_FragColor = missing;
          |                    ^^^^^^^

    "#]]
    .assert_eq(&folder.outcome("bad.frag").1);
    expect![[r#"
        bad.frag:2:17: error: the variable `missing` is not declared
    "#]]
    .assert_eq(&folder.outcome("bad.frag --message-format short").1);
    expect![[r#"
        {"severity":"error","code":"undeclared","message":"the variable `missing` is not declared","file":"bad.frag","line":2,"column":17,"end_line":2,"end_column":24,"labels":[],"notes":[],"help":null,"edits":[]}
    "#]].assert_eq(&folder.outcome("bad.frag --message-format json").1);
}

#[cfg(unix)]
#[test]
fn no_name_or_text_breaks_a_message() {
    let name = "a\"b\\\n\u{1b}[31m.frag";
    let folder = Folder::with(&[(name, "#error \u{1b}[2J \"x\"")]);
    let stderr = |format| text(&folder.glsl_compile([name, "--message-format", format]).stderr);
    assert_eq!(serde_json::from_str::<Value>(&stderr("json")).unwrap()["file"], name);
    assert_eq!(stderr("short").lines().count(), 1);
    assert!(["human", "short", "json"].into_iter().all(|format| !stderr(format).contains('\u{1b}')));
}

#[test]
fn an_error_in_a_huge_line_has_its_column_and_a_short_excerpt() {
    let folder = Folder::with(&[("a.vert", &format!("void main() {{{0} @ {0} }}", ";".repeat(5000)))]);
    let (_, message) = folder.outcome("a.vert");
    assert!(message.contains("a.vert:1:5015") && message.contains(" @ ") && message.len() < 1000, "{message}");
}

#[test]
fn warning_flags() {
    let cases = [
        ("", 0, "warning"),
        ("-w", 0, ""),
        ("-Werror", 1, "error"),
        ("-Werror -Wno-unsupported-extension", 0, ""),
        ("-Wno-unsupported-extension -Wunsupported-extension", 0, "warning"),
    ];
    for (flags, expected_status, severity) in cases {
        let folder = folder();
        let (status, message) = folder.outcome(&format!("warns.frag --message-format short {flags}"));
        assert_eq!((status, message.split(": ").nth(1).unwrap_or("")), (expected_status, severity), "{flags}");
        assert_eq!(folder.path("warns.frag.spv").exists(), status == 0);
    }
}

#[test]
fn check_gives_the_verdict_of_a_compile_and_not_of_a_link() {
    let folder = Folder::with(&[("a.vert", "void helper() {}")]);
    let (status, message) = folder.outcome("--check a.vert");
    assert!(status == 0 && message.starts_with("warning[incomplete-stage]"), "{message}");
    assert_eq!([folder.outcome("a.vert").0, folder.outcome("--check --separable a.vert").0], [1, 1]);
}

#[test]
fn the_dialect_is_vulkan_only_when_asked_for_or_needed() {
    let body = "void main() {\n#ifdef VULKAN\ngl_PointSize = 7.0;\n#endif\n}";
    let folder = Folder::with(&[
        ("plain.vert", "#version 310 es\nuniform float sampler, set; void main() {}"),
        ("needs.vert", &format!("#version 310 es\nlayout(push_constant) uniform P {{ float x; }};\n{body}")),
        (
            "late.vert",
            &format!("#version 310 es\nlayout(set = 1) uniform P {{ float x; }};\n#extension all : disable\n{body}"),
        ),
        ("either.vert", &format!("#version 310 es\n{body}")),
    ]);
    let is_vulkan = |arguments: &str| text(&folder.stdout(&format!("-E {arguments}"))).contains("7.0");
    assert_eq!(folder.outcome("--check plain.vert").0, 0);
    assert!(!is_vulkan("-V --dialect gles either.vert"));
    assert!(
        ["needs.vert", "late.vert", "either.vert", "-V either.vert", "--target-env=vulkan either.vert"]
            .into_iter()
            .all(is_vulkan)
    );
    assert_eq!(folder.outcome("plain.vert needs.vert late.vert").0, 0);
    assert_eq!([folder.outcome("--dialect gles needs.vert").0, folder.outcome("-V plain.vert").0], [1, 1]);
}

#[test]
fn output_and_messages_do_not_depend_on_the_thread_count() {
    let folder = Folder::with(&[]);
    let mut names = Vec::new();
    for number in 0..40 {
        // Sizes differ, so that jobs finish out of order, and a thread cannot read all that it has claimed at once.
        let body = format!("x = sin(x) * {number}.0;").repeat(number % 5 * 20) + &"\n".repeat(number % 7 * 20_000);
        let end = if number % 3 == 0 { "missing" } else { "x" };
        names.push(format!("{number}.frag"));
        folder.write(
            &names[number],
            format!("void main() {{ mediump vec4 x = gl_FragCoord; {body} gl_FragColor = {end}; }}"),
        );
    }
    let run = |threads: u32| {
        let outcome =
            folder.outcome(&format!("-j {threads} --out-dir {threads} --reflect {threads}/r {}", names.join(" ")));
        let outputs = folder.files().into_iter().filter(|name| name.starts_with(&format!("{threads}/")));
        (outcome, outputs.map(|name| folder.read(&name)).collect::<Vec<_>>())
    };
    let alone = run(1);
    assert_eq!((alone.0.0, alone.1.len()), (1, 27));
    assert!(alone == run(7));
}

#[test]
fn help_completions_and_timings() {
    let folder = folder();
    assert!(text(&folder.stdout("--help")).contains("-fshader-stage=STAGE"));
    assert_eq!(text(&folder.stdout("--version")), format!("glsl-compile {}\n", env!("CARGO_PKG_VERSION")));
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = text(&folder.stdout(&format!("--completions {shell}")));
        assert!(
            script.contains("lower-precision") && script.contains("max-error") && !script.contains("mfmt"),
            "{shell}"
        );
    }
    let (_, table) = folder.outcome("--time-passes a.frag");
    assert!(table.contains("\nparse ") && table.trim_end().ends_with("100.0%"), "{table}");
}
