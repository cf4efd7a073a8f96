//! The `piglit-lite` program, run as its users run it.

use std::path::Path;
use std::process::Command;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

struct Run {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), out, err }
    }

    #[track_caller]
    fn ends(self, status: i32, last_line: &str) -> Self {
        assert_eq!((self.status, self.out.lines().last()), (Some(status), Some(last_line)), "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text) || self.err.contains(text), "no {text:?} in:\n{}{}", self.out, self.err);
        self
    }
}

/// A temporary folder with tests in its subfolder `t`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(&format!("t/{name}"), text));
        folder
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_piglit-lite"));
        command.current_dir(self.0.path()).args(arguments).arg("t");
        command
    }

    fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

/// A Khronos case that doubles its input, and expects `doubled` for 3.
fn doubling(name: &str, doubled: i32) -> String {
    format!(
        "case {name}
            values {{ input int n = [ 1 | 3 ]; output int twice = [ 2 | {doubled} ]; }}
            both \"\"
                precision mediump float;
                ${{DECLARATIONS}}
                void main() {{ ${{SETUP}} twice = n + n; ${{OUTPUT}} }}
            \"\"
        end\n"
    )
}

fn green_test(requirement: &str, script: &str) -> String {
    format!(
        "[require]\nSIZE 2 2\n{requirement}\n[vertex shader passthrough]\n[fragment shader]\n\
         void main() {{ gl_FragColor = vec4(0, 1, 0, 1); }}\n[test]\ndraw rect -1 -1 2 2\n{script}\n"
    )
}

fn parser_test(result: &str, body: &str) -> String {
    format!("// [config]\n// expect_result: {result}\n// glsl_version: 1.00\n// [end config]\n{body}\n")
}

fn suite_passes(arguments: &[&str]) {
    let suite = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/suite");
    let run = Run::of(Command::new(env!("CARGO_BIN_EXE_piglit-lite")).current_dir(suite).args(arguments));
    assert!(run.status == Some(0) && run.out.ends_with(" 0 failed, 0 skipped\n"), "{}{}", run.out, run.err);
}

#[test]
fn our_suite_passes() {
    suite_passes(&["."]);
}

#[test]
fn our_programs_pass_with_everything_lowered() {
    suite_passes(&[
        "--lower-precision=all",
        "language",
        "reports",
        "graphics",
        "compute",
        "textures",
        "programs.generated",
    ]);
}

fn wrong_values_fail_on(backend: &str) {
    let compute = "[require]\nGLSL ES >= 3.10\n[compute shader]\nlayout(local_size_x = 1) in;\n\
                   buffer B { int n; };\nvoid main() { n = 1; }\n[test]\ncompute 1 1 1\nprobe ssbo int 0 0 == 2\n";
    let folder = Folder::with(&[
        ("a.test", &(doubling("right", 6) + &doubling("wrong", 7))),
        ("right.shader_test", &green_test("", "probe all rgba 0 1 0 1")),
        ("wrong.shader_test", &green_test("", "probe all rgba 0 0.98 0 1")),
        ("compute.shader_test", compute),
    ]);
    let run = folder.run(&["--backend", backend]);
    if run.err.contains("Vulkan is not usable") && std::env::var("GLSL_COMPILE_REQUIRE_TOOLS").as_deref() != Ok("1") {
        return eprintln!("skipped: {}", run.err);
    }
    run.ends(1, "3 passed, 4 failed, 0 skipped")
        .says("FAIL t.a.wrong_vertex: wrong result in draw 2 of 2; expected n = [3.0], twice = [7.0]")
        .says("FAIL t.a.wrong_fragment: wrong result in draw 2 of 2")
        .says("FAIL t/wrong.shader_test: line 9: pixel [0, 0] is [0.0, 1.0, 0.0, 1.0]")
        .says("FAIL t/compute.shader_test: line 9: the value at byte 0 is 1");
    folder.run(&["--backend", backend, "--link-only"]).ends(0, "7 passed, 0 failed, 0 skipped").says("link-only");
}

#[test]
fn a_wrong_expected_value_fails_on_the_interpreter() {
    wrong_values_fail_on("interpreter");
}

#[test]
fn a_wrong_expected_value_fails_on_vulkan() {
    wrong_values_fail_on("vulkan");
}

#[test]
fn an_error_must_come_from_the_step_that_the_test_expects() {
    let case = |name: &str, expect: &str, fragment: &str| {
        format!("case {name} expect {expect} vertex \"\"void main() {{}}\"\" fragment \"\"{fragment}\"\" end\n")
    };
    let (invalid, unlinkable) = ("void main() { x; }", "varying lowp vec4 v; void main() { gl_FragColor = v; }");
    let cases = [
        case("compile", "compile_fail", invalid),
        case("link", "link_fail", unlinkable),
        case("too_late", "compile_fail", unlinkable),
        case("too_early", "link_fail", invalid),
        case("accepted", "compile_or_link_fail", "void main() {}"),
    ];
    let folder = Folder::with(&[
        ("a.test", &cases.concat()),
        ("accepted.frag", &parser_test("fail", "void helper() {}")),
        ("refused.frag", &parser_test("pass", invalid)),
        ("right.frag", &parser_test("fail", invalid)),
        ("linked.shader_test", &green_test("", "link error")),
    ]);
    let run = folder.run(&[]).ends(1, "3 passed, 6 failed, 0 skipped");
    run.says("t.a.too_late: expected compile_fail, but the program did not link").says("shader.frag:5:15: error");
}

#[test]
fn a_malformed_file_is_a_failure_that_names_the_line() {
    let folder = Folder::with(&[
        ("a.test", "group g \"\"\n"),
        ("b.test", &doubling("b", 6).replace("${SETUP}", "${SET}")),
        ("c.test", "\nimport \"c.test\"\n"),
        ("d.shader_test", &green_test("", "probe all rgba 0 1 zero 1")),
        ("e.shader_test", &green_test("SIZE 100000 100000", "")),
        ("f.frag", &parser_test("maybe", "")),
        ("g.generated", "0..1\n5..2\n"),
        ("h.shader_test", "[vertex shader file]\n../t\n"),
    ]);
    let mut run = folder.run(&[]).ends(1, "0 passed, 8 failed, 0 skipped").says("cannot read ../t: it is not a file");
    for place in ["a.test:1", "b.test:6", "c.test:2", "d.shader_test:9", "e.shader_test:3", "f.frag:2", "g.generated:2"]
    {
        run = run.says(&format!("{place}: malformed test: "));
    }
}

#[test]
fn no_cut_of_a_test_file_makes_its_reader_panic() {
    let script =
        "texture ramp 0 int (2, 2, 1) 2\nssbo 0 subdata int 4 0x10\nrelative probe rgb (0.5, 0.5) (0, 1, 0) # é";
    let files = [
        ("a.test", format!("# é\ngroup g 'a\\'é'\n{}end\n", doubling("a", -6))),
        ("a.shader_test", green_test("GLSL ES >= 3.00\n[vertex data]\nv/float/2\n1 2", script)),
        ("a.frag", parser_test("pass", "// flags: 'é'")),
    ];
    for (name, text) in files {
        assert!(piglit_lite::count_cases(Path::new(name), &text).is_ok_and(|count| count > 0), "{name}");
        for (before, after) in text.char_indices().map(|(at, _)| text.split_at(at)) {
            for cut in [before, after] {
                let line = piglit_lite::count_cases(Path::new(name), cut).err().unwrap_or(1);
                assert!((1..=cut.lines().count().max(1)).contains(&line), "line {line} of {cut:?}");
            }
        }
    }
}

#[test]
fn every_skip_names_its_reason_and_an_imported_file_runs_once() {
    let folder = Folder::with(&[
        ("a.test", &(doubling("disputed", 7) + "group g \"G\" import \"b.test\" end")),
        ("b.test", &doubling("right", 6)),
        ("disputed.txt", "t.a.disputed_vertex\nt.a.disputed_fragment\nt.a.g.right_vertex\n"),
        ("desktop.shader_test", &green_test("GLSL >= 1.30", "")),
        ("extension.shader_test", &green_test("GL_EXT_none", "")),
        ("command.shader_test", &green_test("", "blit depth")),
    ]);
    folder
        .run(&["--verbose"])
        .ends(0, "2 passed, 0 failed, 5 skipped")
        .says("PASS t.a.g.right_vertex")
        .says("SKIP t.a.disputed_vertex: listed in disputed.txt: wrong result")
        .says("needs desktop OpenGL: GLSL >= 1.30")
        .says("needs GL_EXT_none")
        .says("needs the command `blit depth`");
}

#[cfg(unix)]
#[test]
fn a_crash_or_a_hang_fails_only_its_own_test() {
    // The outside tool finds a name in the SPIR-V, and then kills the worker that called it or waits until it has gone.
    let tool = "if grep -q crashes $INPUT; then kill -KILL $PPID; fi; \
                while grep -q hangs $INPUT && kill -0 $PPID; do sleep 1; done";
    let named = |name| {
        green_test("", "")
            .replace("void", &format!("uniform lowp float {name}; void"))
            .replace("(0,", &format!("({name},"))
    };
    let files = ["crashes", "fine", "hangs", "last"].map(|name| (format!("{name}.shader_test"), named(name)));
    let folder = Folder::with(&files.each_ref().map(|(name, text)| (name.as_str(), text.as_str())));
    Run::of(folder.command(&["-j1", "--timeout", "8", "--round-trip", tool]).env("TMPDIR", folder.0.path()))
        .ends(1, "2 passed, 2 failed, 0 skipped")
        .says("FAIL t/crashes.shader_test: crashed (signal: 9")
        .says("FAIL t/hangs.shader_test: timed out after 8s");
}

#[test]
fn reports_are_written_and_a_baseline_tells_what_changed() {
    let [passes, fails] = ["pass", "fail"].map(|result| parser_test(result, "void main() {}"));
    let folder = Folder::with(&[("breaks.frag", &passes), ("mends<&>.frag", &fails), ("stays.frag", &passes)]);
    folder.run(&["--json", "old.json", "--junit", "old.xml"]).ends(1, "2 passed, 1 failed, 0 skipped");
    let report: Value = serde_json::from_str(&folder.read("old.json")).unwrap();
    let fields = [&report["version"], &report["failed"], &report["tests"][1]["name"], &report["tests"][1]["status"]];
    assert_eq!(json!(fields), json!([1, 1, "t/mends<&>.frag", "fail"]));
    let xml = folder.read("old.xml");
    for part in
        [r#"tests="3" failures="1""#, r#"name="t/mends&lt;&amp;&gt;.frag""#, "<failure message=\"expected an error"]
    {
        assert!(xml.contains(part), "{xml}");
    }

    folder.write("t/breaks.frag", &fails);
    folder.write("t/mends<&>.frag", &passes);
    folder.write("t/new.frag", &passes);
    folder.run(&["--baseline", "old.json"]).ends(1, "3 passed, 1 failed, 0 skipped").says(
        "regressions: 1\n  t/breaks.frag (fail)\nfixes: 1\n  t/mends<&>.frag (pass)\nnew tests: 1\n  t/new.frag (pass)\n",
    );
}

#[test]
fn a_baseline_of_version_1_is_read_and_any_other_file_is_refused() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/stored/version-1/baseline.json");
    let [passes, fails] = ["pass", "fail"].map(|result| parser_test(result, "void main() {}"));
    let folder = Folder::with(&[("failed.frag", &passes), ("passed.frag", &fails), ("skipped.frag", &passes)]);
    folder.run(&["--baseline", stored.to_str().unwrap()]).says(
        "regressions: 1\n  t/passed.frag (fail)\nfixes: 2\n  t/failed.frag (pass)\n  t/skipped.frag (pass)\nnew tests: 0\n",
    );
    for (text, why) in [(r#"{"version": 2}"#, "its version is 2"), (r#"{"tests": []}"#, "not a list of test results")] {
        folder.write("other.json", text);
        assert_eq!(folder.run(&["--baseline", "other.json"]).says(why).status, Some(2));
    }
}

#[test]
fn a_failure_is_a_skip_only_if_a_list_disputes_it() {
    let wrong = parser_test("fail", "void main() {}");
    let folder = Folder::with(&[("a.frag", &wrong), ("data.frag", &wrong)]);
    folder.run(&[]).ends(1, "0 passed, 2 failed, 0 skipped");
    folder.write("t/disputed.txt", "# Valid shaders.\n\na.frag  # it is valid\n");
    let run = folder.run(&[]).ends(1, "0 passed, 1 failed, 1 skipped");
    run.says("SKIP t/a.frag: listed in disputed.txt (it is valid): expected an error");

    let erratum = Folder::with(&[("oes_shader_io_blocks/compiler/layout-location-aliasing.vert", &wrong)]);
    erratum.run(&[]).ends(0, "0 passed, 0 failed, 1 skipped").says("listed in the runner's errata (its members");
}

#[test]
fn a_test_reads_alike_however_it_was_saved() {
    let tests = [
        ("test", format!("# A comment\n{}", doubling("a", 6))),
        ("shader_test", green_test("", "probe all rgba 0 1 0 1")),
        ("frag", parser_test("fail", "void main() { x; }")),
        ("generated", " \n0..1 # A comment\n".into()),
    ];
    let folder = Folder::with(&[]);
    for (extension, text) in tests {
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        folder.write(&format!("t/utf16.{extension}"), utf16);
        folder.write(&format!("t/crlf.{extension}"), format!("\u{feff}{}", text.replace('\n', "\r\n")));
        folder.write(&format!("t/cr.{}", extension.to_uppercase()), text.replace('\n', "\r"));
    }
    folder.run(&[]).ends(0, "15 passed, 0 failed, 0 skipped");
}

#[test]
fn a_required_limit_is_compared_with_the_compilers() {
    let requirements = [
        "GL_MAX_VARYING_VECTORS >= 8",
        "GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS == 32",
        "GL_MAX_COMBINED_UNIFORM_BLOCKS == 96",
        "GL_MAX_DRAW_BUFFERS > 8",
        "GL_MAX_LIGHTS > 0",
    ];
    let folder = Folder::with(&[]);
    for (number, requirement) in requirements.into_iter().enumerate() {
        folder.write(&format!("t/{number}.shader_test"), green_test(requirement, ""));
    }
    let run = folder.run(&[]).ends(0, "3 passed, 0 failed, 2 skipped");
    run.says("needs another GL_MAX_DRAW_BUFFERS than 8")
        .says("the limit GL_MAX_LIGHTS, which the runner does not know");
}

#[test]
fn a_golden_test_is_blessed_and_then_shows_a_difference() {
    let shader = |factor| {
        format!("// flags: -DFACTOR={factor} --emit nir\nattribute vec4 p; void main() {{ gl_Position = p * FACTOR; }}")
    };
    let folder = Folder::with(&[("a.vert", &shader("3.0")), ("error.vert", "// flags:\nvoid main() { x; }")]);
    folder.run(&[]).ends(1, "0 passed, 2 failed, 0 skipped").says("--bless");
    folder.run(&["--bless"]).ends(0, "2 passed, 0 failed, 0 skipped");
    assert!(folder.read("t/error.vert.stderr").contains(" error.vert:2:15"));
    folder.run(&[]).ends(0, "2 passed, 0 failed, 0 skipped");
    folder.write("t/a.vert", shader("5.0"));
    let run = folder.run(&[]).ends(1, "1 passed, 1 failed, 0 skipped").says("--- a.vert.nir");
    let has_line = |sign, number| run.out.lines().any(|line| line.trim().starts_with(sign) && line.contains(number));
    assert!(has_line('-', "3.0") && has_line('+', "5.0"), "{}", run.out);
}

#[test]
fn tests_are_chosen_by_filter_and_seed_and_choosing_none_is_an_error() {
    let folder = Folder::with(&[("a.generated", "0..100"), ("plain.frag", "void main() {}")]);
    assert_eq!(
        folder.run(&["--list", "--filter", ":42", "--filter", ":77"]).out,
        "t/a.generated:42\nt/a.generated:77\n"
    );
    let sample = |seed| folder.run(&["--list", "--sample", "5", "--seed", seed]).out;
    assert_eq!((sample("1").lines().count(), sample("1") == sample("1"), sample("1") == sample("2")), (5, true, false));
    assert_eq!(folder.run(&["--filter", "plain"]).says("no test was found").status, Some(2));
    assert_eq!(folder.run(&["missing"]).says("cannot read missing").status, Some(2));
    assert_eq!(folder.run(&["--backend", "metal"]).status, Some(2));
}

#[test]
fn a_misspelt_command_is_malformed_even_after_one_that_is_only_unsupported() {
    let scripts = [
        "draw rcet -1 -1 2 2",
        "draw arrays GL_TRAINGLES 0 3",
        "texture rgwb 0 (2, 2)",
        "texparameter 2D wrap_s repaet",
        "texparameter 2D mga linear",
        "patch parameter vertcies 3",
        "enable GL_BLEND\nfb txe 2d 0",
    ];
    let folder = Folder::with(&[("instanced.shader_test", &green_test("", "draw instanced rect 2 -1 -1 2 2"))]);
    for (index, script) in scripts.iter().enumerate() {
        folder.write(&format!("t/{index}.shader_test"), green_test("", script));
    }
    folder.run(&[]).ends(1, "0 passed, 7 failed, 1 skipped").says("`draw rcet -1 -1 2 2` is no command");
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_is_an_error_and_leaves_the_old_file_whole() {
    let folder = Folder::with(&[("a.frag", &parser_test("pass", "void main() {}"))]);
    std::os::unix::fs::symlink("real.json", folder.0.path().join("link.json")).unwrap();
    folder.write("real.json", "old");
    let in_shell = |script: &str| {
        let mut shell = Command::new("sh");
        Run::of(shell.current_dir(folder.0.path()).args(["-c", script, env!("CARGO_BIN_EXE_piglit-lite")]))
    };
    for flag in ["--json real.json", "--json link.json", "--junit real.json"] {
        let run = in_shell(&format!("trap '' XFSZ; ulimit -f 0; \"$0\" t {flag}")).says("cannot write");
        assert_eq!((run.status, folder.read("real.json")), (Some(2), "old".into()), "{flag}");
    }
    assert_eq!(std::fs::read_dir(folder.0.path()).unwrap().count(), 3);
    for flag in ["--list", "--json link.json"] {
        let run = in_shell(&format!("\"$0\" t {flag} > /dev/full")).says("cannot write standard output");
        assert_eq!(run.status, Some(2), "{flag}");
    }
    assert!(folder.read("real.json").contains("\"passed\": 1") && folder.0.path().join("link.json").is_symlink());
}
