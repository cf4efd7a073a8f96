//! `glsl-compile compare`.

pub mod scenes;

use std::fs;
use std::io::Cursor;
use std::process::Output;

use serde_json::{Value, json};

use crate::support::{Folder, in_repository, succeeded, text};

const PRELUDE: &str = "#version 300 es\nprecision mediump float;\nout vec4 color;\n";

fn folder_with(body: &str) -> Folder {
    Folder::with(&[("a.frag", &format!("{PRELUDE}{body}"))])
}

fn case(name: &str) -> Folder {
    Folder::with(&[("a.frag", &fs::read_to_string(in_repository(&format!("tests/cases/{name}.frag"))).unwrap())])
}

fn compare(folder: &Folder, flags: &str) -> Output {
    folder.glsl_compile(["compare", "--size"].into_iter().chain(flags.split(' ')))
}

/// A pixel of the picture, from its top left.
fn pixel(folder: &Folder, x: usize, y: usize) -> [u8; 3] {
    let mut reader = png::Decoder::new(Cursor::new(folder.read("a.frag.png"))).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let line_size = reader.next_frame(&mut bytes).unwrap().line_size;
    bytes[y * line_size + 3 * x..][..3].try_into().unwrap()
}

#[test]
fn damage_fails_the_limit_and_its_line_is_named() {
    let cases = [
        ("sine-hash", "16", 5),
        ("fragcoord-product", "4096x20", 4),
        ("squared-distance", "16", 9),
        ("time-uniform", "4", 5),
    ];
    for (name, size, line) in cases {
        let output = compare(&case(&format!("hazards/{name}")), &format!("{size} a.frag --max-error 2/255"));
        let report = text(&output.stdout);
        assert_eq!(output.status.code(), Some(1), "{name}");
        assert!(report.contains(&format!("the error arises at:\n  a.frag:{line}: ")), "{report}");
    }
}

#[test]
fn harmless_shaders_pass_the_limit() {
    for name in ["diffuse-light", "highp-hash", "tinted-sprite"] {
        succeeded(compare(&case(&format!("harmless/{name}")), "16 a.frag --max-error 2/255"));
    }
}

#[test]
fn the_picture_has_32_bits_then_16_then_the_difference_and_counts_nan_and_infinity() {
    let folder = folder_with(
        "uniform float x;
        void main() { float y = x * x; color = vec4(gl_FragCoord.y > 3.0 ? y - x * 2.0 * x : y, 0.0, 0.5, 1.0); }",
    );
    let report = text(&succeeded(compare(&folder, "4 a.frag --uniform x=300")).stdout);
    assert!(report.contains("NaN pixels                4 at 16 bits, 0 at 32"), "{report}");
    assert!(report.contains("infinite pixels           12 at 16 bits, 0 at 32"), "{report}");
    assert!(report.contains("largest error             1.0000") && report.contains("mean error                0.2500"));
    assert_eq!([0, 12, 24].map(|x| pixel(&folder, x, 0)), [[0, 0, 128], [255, 0, 255], [255; 3]]);
    assert_eq!([0, 12, 24].map(|x| pixel(&folder, x, 3)), [[255, 0, 128], [255, 0, 128], [0; 3]]);
}

#[test]
fn flags_reach_uniforms_textures_and_a_vertex_shader() {
    let folder = folder_with(
        "struct Lamp { mat2 turn; float level[2]; }; uniform Lamp lamps[2]; uniform sampler2D image; in vec2 uv;
        void main() { color = vec4(texture(image, uv).r, lamps[1].turn[1][0], lamps[0].level[1], 1.0); }",
    );
    let vertex = "#version 300 es\nuniform mat4 mvp; in vec2 a_uv; in vec4 a_position; out vec2 uv;
        void main() { uv = a_uv; gl_Position = mvp * a_position; }";
    folder.write("a.vert", vertex);
    let encoder = png::Encoder::new(fs::File::create(folder.path("grey.png")).unwrap(), 1, 2);
    encoder.write_header().unwrap().write_image_data(&[200, 10]).unwrap();
    let flags = "2 a.vert a.frag --texture image=grey.png --uniform lamps[1].turn=0,0,0.2,0 --uniform level=1";
    succeeded(compare(&folder, flags));
    for left in [0, 10] {
        assert_eq!([pixel(&folder, left, 0), pixel(&folder, left, 1)], [[200, 51, 255], [10, 51, 255]]);
    }
}

#[test]
fn the_page_escapes_the_source_and_the_files_do_not_depend_on_threads() {
    let folder = folder_with(
        "// </div><script>alert(1)</script> &amp;\nin vec2 p; void main() { color = vec4(fract(p * 9e3), p.x<p.y, 1); }",
    );
    let [one, three] = ["1", "3"].map(|threads| {
        succeeded(compare(&folder, &format!("24 a.frag -j {threads} -o b.png")));
        ["b.png", "b.html"].map(|name| folder.read(name))
    });
    assert!(one == three);
    let page = text(&one[1]);
    assert!(
        page.contains("// &lt;/div&gt;&lt;script&gt;alert(1)&lt;/script&gt; &amp;amp;") && page.contains("p.x&lt;p.y")
    );
    assert!(!page.contains("<script") && page.contains("<mark>"));
    assert_eq!([page.matches("src=").count(), page.matches("src=\"data:image/png;base64,").count()], [3, 3]);
}

#[test]
fn a_loop_that_ends_only_at_32_bits_is_named() {
    let folder = folder_with("void main() {\n for (float t = 2040.0; t < 2060.0; t++) color += 0.01;\n}");
    let report = text(&succeeded(compare(&folder, "1 a.frag")).stdout);
    assert!(report.contains("a.frag:5: 100%: a loop is still running"), "{report}");
}

#[test]
fn mistakes_are_explained_and_write_nothing() {
    let folder = folder_with("uniform vec4 tint; void main() { color = tint; }");
    folder.write("bad.frag", "void main() { oops; }");
    let cases = [
        ("4 a.frag --uniform tnit=1", 2, "nothing called `tnit`"),
        ("4 a.frag --uniform tint=1,2", 2, "takes 4 numbers"),
        ("4 a.frag --texture tint=a.frag", 2, "cannot read a.frag"),
        ("4 a.frag -o a.frag", 2, "would be overwritten"),
        ("4 a.frag --location 1", 2, "no output has location 1"),
        ("4 a.frag bad.frag", 2, "is not a vertex shader"),
        ("4 bad.frag a.frag a.frag", 2, "compare takes [FILE.vert] FILE.frag"),
        ("4 a.frag --json a.frag", 2, "would be overwritten"),
        ("0 a.frag", 2, "from 1 to 4096"),
        ("4 missing.frag", 2, "cannot read"),
        ("4 bad.frag", 1, "oops"),
    ];
    for (flags, status, problem) in cases {
        let output = compare(&folder, flags);
        assert!(output.status.code() == Some(status) && text(&output.stderr).contains(problem), "{flags}: {output:?}");
    }
    assert_eq!(folder.files(), ["a.frag", "bad.frag"]);
}

/// The results of a run that succeeds.
fn results(folder: &Folder, flags: &str) -> Value {
    serde_json::from_slice(&succeeded(compare(folder, &format!("{flags} --json -"))).stdout).unwrap()
}

#[test]
fn a_mediump_input_that_goes_straight_to_a_sample_is_rounded_only_where_the_target_would() {
    let folder = folder_with("uniform highp sampler2D atlas; in vec2 uv; void main() { color = texture(atlas, uv); }");
    let stripes: Vec<u8> = (0..4096).map(|x| if x % 2 == 0 { 0 } else { 255 }).collect();
    let encoder = png::Encoder::new(fs::File::create(folder.path("stripes.png")).unwrap(), 4096, 1);
    encoder.write_header().unwrap().write_image_data(&stripes).unwrap();
    // Each pixel is at the centre of a texel. At 16 bits it is on the border between two.
    let flags = "16x1 a.frag --texture atlas=stripes.png --range uv=0.875..0.87890625";
    let at_16_bits = results(&folder, flags);
    assert_eq!((&at_16_bits["visibly_off"], &at_16_bits["largest_error"]), (&json!(16), &json!(0.5)));
    assert_eq!(at_16_bits["lines"][0]["line"], 4);
    for more in ["--lower float,int,textures", "--lower-precision auto"] {
        assert_eq!(results(&folder, &format!("{flags} {more}"))["largest_error"], 0.0, "{more}");
    }
}

#[test]
fn auto_draws_what_a_default_compile_emits() {
    let folder =
        folder_with("uniform float level; void main() { highp float wide = level; color = vec4(wide - 2048.0); }");
    let largest =
        |flags| results(&folder, &format!("1 a.frag --uniform level=2048.5 {flags}"))["largest_error"].clone();
    assert_eq!(largest("--lower-precision all"), 0.5);
    assert_eq!(largest("--lower-precision auto"), 0.0);
}

#[test]
fn an_input_follows_its_flag_then_its_declared_range_then_the_star() {
    let folder = folder_with(
        "#pragma range(a, 0, 0.2)\n#pragma range(lamp, 0, 0.4)\n#pragma range(c, 0, 0.9)\n#pragma range(uv, 2, 3)
        struct Lamp { float b; }; uniform Lamp lamp; uniform float a, c, d; in float uv;
        void main() { color = vec4(a, lamp.b, c, d * uv); }",
    );
    let inputs = json!({"a": "0.2", "lamp.b": "0.4", "c": "0.6", "d": "0.8", "uv": "from (2) to (3)"});
    assert_eq!(results(&folder, "1 a.frag --uniform c=0.6 --range *=0..0.8")["inputs"], inputs);
}

#[test]
fn a_vertex_shader_is_blamed_for_an_error_that_starts_there() {
    let folder = folder_with("in highp float phase; void main() { color = vec4(fract(phase)); }");
    let vertex = "#version 300 es\nuniform mediump float time; in vec4 position; out highp float phase;
        void main() { gl_Position = position;\n phase = time * 3.0; }";
    folder.write("a.vert", vertex);
    let line = &results(&folder, "4 a.vert --uniform time=999.5 a.frag")["lines"][0];
    assert_eq!((&line["file"], &line["line"], &line["stage"]), (&json!("a.vert"), &json!(4), &json!("vertex")));
    assert_eq!(line["text"], "`time * 3.0` gives 2998 in place of 2998.5");
    assert!(text(&folder.read("a.frag.html")).contains("<mark>time * 3.0</mark>"));
}

#[test]
fn a_sampler_is_blamed_for_an_error_that_starts_there() {
    let folder = folder_with(
        "uniform sampler2D sceneDepth;\nuniform sampler2D albedo; in highp vec2 uv;
        void main() { highp float depth = texture(sceneDepth, uv).r;\n color = texture(albedo, uv) * fract(depth * 900.0); }",
    );
    let line = &results(&folder, "8 a.frag")["lines"][0];
    assert_eq!((&line["sampler"], &line["line"]), (&json!("sceneDepth"), &json!(4)));
    assert!(line["share"].as_f64().unwrap() > 0.9, "{line}");
    assert!(line["text"].as_str().unwrap().starts_with("the sampler `sceneDepth` is lowp, so on line 6 `texture("));
}

#[test]
fn a_bound_fails_when_nothing_was_drawn() {
    let folder = folder_with("uniform float alpha; void main() { if (alpha < 0.5) discard; color = vec4(1.0); }");
    assert!(text(&succeeded(compare(&folder, "2 a.frag")).stdout).contains("note: nothing was drawn"));
    for bound in ["--max-error 2/255", "--max-share 5%"] {
        let output = compare(&folder, &format!("2 a.frag {bound}"));
        assert!(output.status.code() == Some(1) && text(&output.stderr).contains("nothing was drawn"), "{output:?}");
        succeeded(compare(&folder, &format!("2 a.frag {bound} --uniform alpha=1")));
    }
}

#[test]
fn a_share_of_the_pixels_may_be_over_the_bound() {
    let folder = folder_with("uniform float x; void main() { color = vec4(gl_FragCoord.x < 1.0 ? x - 2048.0 : 0.0); }");
    let cases = [("30%", 0), ("0.25", 0), ("20%", 1), ("20% --max-error 0.6", 0), ("1", 2)];
    for (flags, status) in cases {
        let output = compare(&folder, &format!("4 a.frag --uniform x=2048.5 --json a.json --max-share {flags}"));
        assert_eq!(output.status.code(), Some(status), "{flags}");
        let written: Value = serde_json::from_slice(&folder.read("a.json")).unwrap();
        assert_eq!(written["passed"], status != 1, "{flags}");
    }
}

#[test]
fn the_warning_flags_are_those_of_a_compile() {
    let folder = case("hazards/sine-hash");
    let run = |flags| compare(&folder, &format!("1 a.frag {flags}"));
    assert!(text(&run("-Wall").stderr).contains("warning[fraction-loss]"));
    for flags in ["-w", "-Wno-fraction-loss"] {
        assert!(!text(&succeeded(run(flags)).stderr).contains("fraction-loss"), "{flags}");
    }
    assert_eq!([run("-Werror"), run("-Wnonsense")].map(|output| output.status.code()), [Some(1), Some(2)]);
}
