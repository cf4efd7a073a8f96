//! Files that a release has written stay good. `tests/stored/version-1` holds one of each format: never refresh them.

use std::fs;

use serde_json::Value;

use crate::support::{Folder, in_repository, text};

fn stored(name: &str) -> String {
    fs::read_to_string(in_repository("tests/stored/version-1").join(name)).unwrap()
}

/// What `flag` writes today for the stored shader, and the folder that holds it as `new.json`.
fn written_now(flag: &str) -> (Value, Folder) {
    let folder = Folder::with(&[("stored.frag", &stored("stored.frag"))]);
    folder.stdout(&format!("stored.frag {flag} new.json"));
    (serde_json::from_slice(&folder.read("new.json")).unwrap(), folder)
}

/// Each scalar of a document, with its JSON pointer.
fn leaves(value: &Value, pointer: String) -> Vec<(String, &Value)> {
    let below = |key: &dyn std::fmt::Display, value| leaves(value, format!("{pointer}/{key}"));
    match value {
        Value::Object(fields) => fields.iter().flat_map(|(name, field)| below(name, field)).collect(),
        Value::Array(items) => items.iter().enumerate().flat_map(|(index, item)| below(&index, item)).collect(),
        _ => vec![(pointer, value)],
    }
}

#[test]
fn reflection_keeps_every_field_and_value() {
    let (old, (new, _)) = (serde_json::from_str(&stored("reflect.json")).unwrap(), written_now("--reflect"));
    let leaves = leaves(&old, String::new());
    assert!(leaves.len() > 100);
    leaves.into_iter().for_each(|(pointer, value)| assert_eq!(new.pointer(&pointer), Some(value), "{pointer}"));
}

#[test]
fn statistics_keep_every_field_and_can_be_compared_with_new_ones() {
    let (old, (new, folder)) = (serde_json::from_str(&stored("stats.json")).unwrap(), written_now("--stats"));
    for (pointer, value) in leaves(&old, String::new()) {
        assert_eq!(new.pointer(&pointer).map(Value::is_u64), Some(value.is_u64()), "{pointer}");
    }
    folder.write("old.json", stored("stats.json"));
    let table = text(&folder.stdout("stats-diff old.json new.json"));
    let float32 = table.lines().find_map(|line| line.strip_prefix("float32")?.split_whitespace().next());
    assert_eq!(float32, Some(&*old["shaders"][0]["float32"].to_string()));
    assert!(table.contains("1 shader in both runs"), "{table}");
}

#[test]
fn ssa_text_is_read_and_a_later_version_is_refused() {
    let text = stored("module.nir");
    let module = nir::text::parse(&text).unwrap();
    assert_eq!(nir::validate(&module), Ok(()));
    assert_eq!(nir::text::print(&module), text.replace("\r\n", "\n"));
    let refusal = nir::text::parse(&text.replacen("nir 1", "nir 2", 1)).err().unwrap().to_string();
    assert!(refusal.contains("format version 1") && refusal.contains("`2`"), "{refusal}");
}

#[test]
fn a_scene_gives_the_same_results_with_every_field() {
    let folder = Folder::with(&[]);
    folder.write("stored.scene", fs::read(in_repository("tests/stored/version-1/stored.scene")).unwrap());
    let new: Value = serde_json::from_slice(&folder.stdout("compare stored.scene -w --json -")).unwrap();
    let old = serde_json::from_str(&stored("compare.json")).unwrap();
    for (pointer, value) in leaves(&old, String::new()).into_iter().filter(|(pointer, _)| !pointer.ends_with("/text")) {
        let now = new.pointer(&pointer);
        // The last digit of a sum depends on the order of its terms.
        let is_near = now.and_then(Value::as_f64).zip(value.as_f64()).is_some_and(|(a, b)| (a - b).abs() < 1e-12);
        assert!(is_near || now == Some(value), "{pointer} is {now:?}, and was {value}");
    }
}
