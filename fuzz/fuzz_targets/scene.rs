//! A `.scene` file, or else only its JSON, which then gets a few small files. What is accepted must draw.

#![no_main]

use std::io::Write;

use glsl_compile::Compiler;
use glsl_compile::compare::{self, Scene, ScenePair, Setup};
use serde_json::Value;

const FILES: [(&str, &[u8]); 5] = [
    (
        "quad.vert",
        b"attribute vec4 corner; varying vec4 uv; void main() { uv = corner; gl_Position = 2.0 * corner - 0.5; }",
    ),
    ("ripple.frag", b"uniform mediump float time[2]; void main() { gl_FragColor = vec4(sin(time[0])); }"),
    (
        "tint.frag",
        b"uniform sampler2D image; uniform samplerCube sky; varying mediump vec4 uv;
          void main() { if (uv.x < 0.1) discard; gl_FragColor = texture2D(image, uv.xy) + textureCube(sky, uv.xyz); }",
    ),
    ("corners", b"\0\0\0\0\0\0\0\0\0\0\x80?\0\0\0\0\0\0\0\0\0\0\x80?\0\0\x80?\0\0\x80?"),
    ("texels", &[0, 1, 2, 3, 255, 255, 2, 1, 0, 0, 128, 127, 255, 255, 255, 255]),
];

/// Whether it asks for a job that is large but within the limits, which would only slow the search.
fn is_slow(value: &Value, is_amount: bool) -> bool {
    match value {
        Value::Object(fields) => {
            fields.iter().any(|(name, it)| is_slow(it, ["size", "count", "instances"].contains(&name.as_str())))
        }
        Value::Array(items) => items.iter().any(|item| is_slow(item, is_amount)),
        _ => is_amount && value.as_u64().is_some_and(|amount| (65..=1 << 27).contains(&amount)),
    }
}

fn archive(json: &[u8]) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut bytes = Vec::new();
    let mut archive = rawzip::ZipArchiveWriter::new(&mut bytes);
    for (name, contents) in FILES.into_iter().chain([("scene.json", json)]) {
        let (mut entry, config) = archive.new_file(name).start()?;
        let mut writer = config.wrap(&mut entry);
        writer.write_all(contents)?;
        let descriptor = writer.finish()?.1;
        entry.finish(descriptor)?;
    }
    archive.finish()?;
    Ok(bytes)
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let read = match serde_json::from_slice(data) {
        Ok(json) if is_slow(&json, false) => return,
        Ok(_) => Scene::read(&archive(data).expect("it is written to memory")),
        Err(_) => Scene::read(data),
    };
    if let Ok(scene) = read
        && let Ok(pair) = ScenePair::build(&mut Compiler::new(), &scene, &compare::phone())
    {
        _ = pair.compare(&Setup::default());
    }
});
