//! `--explain`, `--stats` and `stats-diff`.

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::{Folder, text};

const SHADER: &str = "#version 300 es
precision mediump float;
uniform highp mat2 u_turn;
uniform sampler2D image;
in vec2 place;
in vec4 tint;
out vec4 color;
void main() {
\tvec2 turned = u_turn * place;
\tcolor = texture(image, turned) * tint + length(tint);
}
";

fn output_of(folder: &Folder, flags: &str) -> String {
    text(&folder.stdout(flags))
}

#[test]
fn an_explanation_gives_each_width_its_reason_and_writes_no_code() {
    let folder = Folder::with(&[("a.frag", SHADER)]);
    expect![[r#"
        a.frag: 25 operations at 16 bits, 6 at 32 bits, 0 conversions

           1 | #version 300 es
           2 | precision mediump float;
           3 | uniform highp mat2 u_turn;
           4 | uniform sampler2D image;
           5 | in vec2 place;
           6 | in vec4 tint;
           7 | out vec4 color;
           8 | void main() {
           9 |     vec2 turned = u_turn * place;
             |                   ^^^^^^^^^^^^^^ 32 bits: highp, because `u_turn` (line 3) is highp
          10 |     color = texture(image, turned) * tint + length(tint);
             |             ^^^^^^^^^^^^^^^^^^^^^^ 32 bits: lowp, because `image` (line 4) is lowp by default, but --lower leaves out textures
             |             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ 16 bits: mediump, because `tint` (line 6) is mediump by default
             |                                             ^^^^^^^^^^^^ 16 bits: mediump, because `tint` (line 6) is mediump by default
             |             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ 16 bits: mediump, because `tint` (line 6) is mediump by default
          11 | }

        The declarations that hold the most work at 32 bits:
          `u_turn` (line 3): 6 operations

    "#]].assert_eq(&output_of(&folder, "--explain a.frag").replace('\t', "    "));
    assert!(!folder.path("a.frag.spv").exists());
    assert!(
        output_of(&folder, "--explain a.frag -o a.spv --lower-precision none")
            .contains("but --lower-precision is none")
    );
    assert!(folder.path("a.spv").exists());
    assert_eq!(folder.glsl_compile(["--explain", "a.frag", "-o", "-"]).status.code(), Some(2));
}

fn stats_of(shader: &str, mode: &str) -> Value {
    let folder = Folder::with(&[("a.frag", shader)]);
    serde_json::from_str(&output_of(&folder, &format!("--check --stats - a.frag --lower-precision {mode}"))).unwrap()
}

#[test]
fn stats_count_lanes_by_width() {
    let shader = "#version 300 es\nin mediump vec4 a, b; in highp float h; out highp vec4 color;
        void main() { color = (a + b) * a * h; }";
    let counts = json!({
        "file": "a.frag", "stage": "fragment", "float16": 8, "float32": 4, "int16": 0, "int32": 0,
        "conversions": 4, "free_conversions": 8, "texture_samples": 0, "loops": 0, "peak_registers": 6,
        "varying_inputs": 9, "varying_outputs": 0,
    });
    assert_eq!(stats_of(shader, "none")["shaders"][0]["float32"], 12);
    assert_eq!(stats_of(shader, "all"), json!({ "version": 1, "shaders": [counts] }));
}

#[test]
fn a_value_that_a_loop_reads_holds_its_registers_through_the_loop() {
    let shader = |body: &str| {
        format!("precision highp float; varying vec4 a; void main() {{ vec4 b = sin(a), c = cos(a); {body} }}")
    };
    let peak = |body: &str| stats_of(&shader(body), "none")["shaders"][0]["peak_registers"].clone();
    let round = "c += b; c = sin(c) * cos(c);";
    assert_eq!(peak(&format!("{round} gl_FragColor = c;")), 8);
    assert_eq!(peak(&format!("for (int i = 0; i < 99; i++) {{ {round} }} gl_FragColor = c;")), 17);
}

#[test]
fn a_diff_names_the_shaders_helped_hurt_lost_and_gained() {
    let shader =
        |work: &str| format!("precision mediump float; varying vec4 a; void main() {{ gl_FragColor = {work}; }}");
    let (small, large) = (shader("a * a"), shader("a * a + a"));
    let folder = Folder::with(&[("a.frag", &large), ("b.frag", &small), ("c.frag", &small), ("d.frag", &small)]);
    output_of(&folder, "--check --stats old.json a.frag b.frag c.frag");
    folder.write("a.frag", &small);
    folder.write("b.frag", shader("atan(a * a + a)"));
    output_of(&folder, "--check --stats new.json a.frag b.frag d.frag");
    expect![[r#"
        helped  a.frag: cost 4 -> 2 (-50.00%)
        hurt    b.frag: cost 2 -> 6 (+200.00%)
        lost    c.frag
        gained  d.frag

        total                    old         new    change   fell   rose
        float16                   12          16   +33.33%      1      1
        float32                    0           0         -      0      0
        int16                      0           0         -      0      0
        int32                      0           0         -      0      0
        conversions                0           0         -      0      0
        free_conversions          16          16    +0.00%      0      0
        texture_samples            0           0         -      0      0
        loops                      0           0         -      0      0
        peak_registers             8           8    +0.00%      0      0
        varying_inputs             8           8    +0.00%      0      0
        varying_outputs            0           0         -      0      0
        cost                       6           8   +33.33%      1      1

        2 shaders in both runs: 1 helped, 1 hurt
    "#]]
    .assert_eq(&output_of(&folder, "stats-diff old.json new.json"));
}

#[test]
fn a_diff_reads_what_powershell_redirects() {
    let folder = Folder::with(&[("a.frag", SHADER)]);
    let marked = format!("\u{feff}{}", output_of(&folder, "--check --stats - a.frag"));
    folder.write("old.json", marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    folder.write("new.json", marked);
    assert!(output_of(&folder, "stats-diff old.json new.json").contains("1 shader in both runs"));
}

#[test]
fn a_diff_refuses_other_files() {
    let files = [("a", "{"), ("b", r#"{"version": 2}"#), ("c", r#"{"version": 1, "shaders": [{}]}"#)];
    let folder = Folder::with(&files);
    for (name, problem) in
        [("a", "is not JSON"), ("b", "has version 2"), ("c", "not written by --stats"), ("d", "cannot read")]
    {
        let output = folder.glsl_compile(["stats-diff", name, name]);
        assert!(output.status.code() == Some(2) && text(&output.stderr).contains(problem), "{name}");
    }
}
