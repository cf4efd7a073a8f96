//! Runs the tables of rules, in which each line is one shader or program.
//!
//! A heading such as `[310 vert frag link GL_EXT_gpu_shader5]` gives the version, the stages, the extensions and any of
//! `vulkan`, `permissive`, `link`, `separable`, `pipeline` and `bare` (no default precision for `float`).
//! A line is `SOURCE => ok`, `SOURCE => warns: TEXT` or `SOURCE => TEXT`, where the one and only diagnostic holds TEXT.
//! In SOURCE, `|||` parts the stages, `\n` is a new line, and what follows `main:` is the body of `main`.

use base::{Diagnostic, Diagnostics, Dialect, Severity, Stage, Version};
use bumpalo::Bump;

use crate::Options;

fn source(heading: &[&str], text: &str) -> String {
    let mut source = Version::from_number(heading[0].parse().unwrap()).unwrap().directive() + "\n";
    for extension in heading.iter().filter(|word| word.starts_with("GL_")) {
        source += &format!("#extension {extension} : require\n");
    }
    let text = text.replace("\\n", "\n");
    let (directives, text) = text.rsplit_once('\n').unwrap_or(("", &text));
    let (globals, body) = text.split_once("main:").unwrap_or((text, ""));
    let precision = if heading.contains(&"bare") { "" } else { "precision highp float;" };
    let main = if globals.contains("main(") { String::new() } else { format!("void main() {{ {body} }}") };
    format!("{source}{directives}\n{precision}\n{globals}\n{main}\n")
}

fn diagnostics(heading: &[&str], program: &str) -> Vec<Diagnostic> {
    let has = |word| heading.contains(&word);
    let options = Options { permissive: has("permissive"), ..Options::default() };
    let dialect = if has("vulkan") { Dialect::Vulkan } else { Dialect::Gles };
    let stages = heading.iter().filter_map(|word| Stage::from_extension(word));
    let (arena, mut diagnostics) = (Bump::new(), Diagnostics::default());
    let compile =
        |(stage, text)| super::compile(&arena, &source(heading, text), (stage, dialect), &options, &mut diagnostics);
    let shaders: Vec<_> = stages.zip(program.split("|||")).filter_map(compile).collect();
    let shaders: Vec<_> = shaders.iter().collect();
    if !has("link") && !has("pipeline") {
        return diagnostics.into_vec();
    }
    assert_eq!(diagnostics.as_slice(), [], "{program}");
    let found = match has("link") {
        true => crate::link(&shaders, has("separable"), &options),
        false => crate::validate_pipeline(&shaders.chunks(1).collect::<Vec<_>>()),
    };
    found.into_iter().map(|found| found.diagnostic).collect()
}

fn run(table: &str) {
    let mut heading = Vec::new();
    let mut failures = Vec::new();
    for line in table.lines().filter(|line| !line.is_empty()) {
        if let Some(words) = line.strip_prefix('[') {
            heading = words.trim_end_matches(']').split(' ').collect();
            continue;
        }
        let (program, expected) = line.split_once("=> ").expect("every line has an expectation");
        let found = diagnostics(&heading, program);
        let (severity, text) =
            expected.strip_prefix("warns: ").map_or((Severity::Error, expected), |it| (Severity::Warning, it));
        let is_right = match &found[..] {
            [] => expected == "ok",
            [only] => expected != "ok" && only.severity == severity && only.message.contains(text),
            _ => false,
        };
        if !is_right {
            let found: Vec<_> = found.iter().map(|it| format!("{}: {}", it.severity, it.message)).collect();
            failures.push(format!("{heading:?} {line}\n    found {found:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn declarations() {
    run(include_str!("declarations.txt"));
}

#[test]
fn expressions() {
    run(include_str!("expressions.txt"));
}

#[test]
fn functions_and_statements() {
    run(include_str!("functions.txt"));
}

#[test]
fn interfaces() {
    run(include_str!("interfaces.txt"));
}

#[test]
fn linking() {
    run(include_str!("linking.txt"));
}

#[test]
fn desktop_glsl() {
    run(include_str!("desktop.txt"));
}
