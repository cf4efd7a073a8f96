//! Tuning files.

use std::fs;

use serde_json::Value;

use super::{BLEND, fragment};
use crate::support::{Folder, in_repository, text};

/// Its coordinate must be highp, so no qualifier can narrow the arithmetic that also uses it.
fn shader() -> String {
    fragment(
        "in vec2 uv; uniform sampler2D map;",
        "color = texture(map, uv) * (uv.xyxy * uv.yxyy + 0.25) * (1.0 - uv.xxyy * 0.5);",
    )
}

fn float16(folder: &Folder, flags: &str) -> u64 {
    folder.stdout(&format!("a.frag --stats stats.json {flags}"));
    serde_json::from_slice::<Value>(&folder.read("stats.json")).unwrap()["shaders"][0]["float16"].as_u64().unwrap()
}

#[test]
fn a_tuning_goes_further_than_qualifiers_in_every_output() {
    let folder = Folder::with(&[("a.frag", &shader())]);
    assert_eq!(folder.stdout("tune a.frag --samples 1024 --range *=0..1 --tuning a.tuning"), b"");
    assert_eq!(float16(&folder, ""), 0);
    assert!(float16(&folder, "--tuning a.tuning") >= 16);
    for (flags, half) in [
        ("wgsl", "f16"),
        ("msl", "half"),
        ("hlsl", "half4"),
        ("glsl", "f16vec"),
        ("glsl --target-env=opengles", "vec2 t1 = uv;"),
    ] {
        let code = text(&folder.stdout(&format!("a.frag --tuning a.tuning -o - --emit {flags}")));
        assert!(code.contains(half), "{code}");
    }
}

#[test]
fn a_tuning_narrows_a_shader_that_has_nothing_mediump() {
    let folder = Folder::with(&[("a.frag", &fragment("in vec4 a, b;", &format!("color = {BLEND};")))]);
    folder.stdout("tune a.frag --samples 1024 --range *=0..1 --tuning a.tuning");
    assert!(float16(&folder, "--tuning a.tuning") >= 16);
}

#[test]
fn a_tuning_outlives_comments_and_a_stale_one_is_refused_by_name() {
    let folder = Folder::with(&[("a.frag", &shader())]);
    folder.stdout("tune a.frag --samples 1024 --range *=0..1 --tuning a.tuning");
    let count = float16(&folder, "--tuning a.tuning");
    folder.write("a.frag", shader().replace('\n', "  // note\r\n"));
    assert_eq!(float16(&folder, "--tuning a.tuning"), count);

    folder.write("a.frag", shader().replace("0.25", "2500.0"));
    let (status, message) = folder.outcome("a.frag --tuning a.tuning");
    assert!(status == 1 && message.contains("a.tuning is stale") && message.contains("a.frag"), "{message}");
    folder.write("a.tuning", "{\"tuning_version\": 2}");
    let (status, message) = folder.outcome("a.frag --tuning a.tuning");
    assert!(status == 2 && message.contains("its version is 2"), "{message}");
}

#[test]
fn with_write_the_tuning_is_for_the_edited_source() {
    let folder = Folder::with(&[("a.frag", &shader().replace("highp", "mediump"))]);
    folder.stdout("tune a.frag --samples 1024 --range *=0..1 --tuning a.tuning --write");
    assert!(text(&folder.read("a.frag")).contains("highp vec2 uv"));
    assert!(float16(&folder, "--tuning a.tuning") >= 16);
}

#[test]
fn a_stored_tuning_still_applies() {
    let stored = |name| fs::read_to_string(in_repository("tests/stored/version-1").join(name)).unwrap();
    let folder = Folder::with(&[("a.frag", &stored("tuned.frag")), ("a.tuning", &stored("tuned.tuning"))]);
    assert_eq!(float16(&folder, ""), 0);
    assert!(float16(&folder, "--tuning a.tuning") >= 16);
}
