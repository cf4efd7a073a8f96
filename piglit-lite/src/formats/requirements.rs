//! What tests may ask of the implementation.

use base::{Extension, Version};
use glsl_compile::ResourceLimits;

use crate::case::{Stop, skip};

/// The `#version` line.
pub fn version_line(version: Version) -> String {
    version.directive() + "\n"
}

pub fn version_numbered(number: u32) -> Option<Version> {
    Version::from_number(number).filter(|version| version.is_es())
}

/// Whether the compiler has an extension. piglit sometimes leaves out the `GL_`.
pub fn has_extension(name: &str) -> bool {
    Extension::from_name(name)
        .or_else(|| Extension::from_name(&format!("GL_{name}")))
        .is_some_and(|extension| Version::ES.iter().any(|&version| extension.exists_in(version)))
}

/// Skips unless the compiler has an extension, or with `!` before the name, lacks it.
pub fn require_extension(name: &str) -> Result<(), Stop> {
    match name.strip_prefix('!') {
        Some(name) if has_extension(name) => skip(format!("needs a compiler without {name}")),
        None if !has_extension(name) => skip(format!("needs {name}")),
        _ => Ok(()),
    }
}

/// Skips unless the limit that OpenGL calls `name` is known and `suffices`.
pub fn require_limit(name: &str, suffices: impl FnOnce(i32) -> bool) -> Result<(), Stop> {
    let field = name.trim_start_matches("GL_").to_lowercase().replace("shader_storage", "storage");
    // The compiler has one limit on blocks for every stage.
    let field = match ["storage_blocks", "uniform_blocks"].into_iter().find(|blocks| field.ends_with(blocks)) {
        Some(blocks) if !field.starts_with("max_combined_") => format!("max_{blocks}"),
        _ => field,
    };
    let value = ResourceLimits::default().get_mut(&field).map(|numbers| numbers[0]);
    match value {
        Some(value) if suffices(value) => Ok(()),
        Some(value) => skip(format!("needs another {name} than {value}")),
        None => skip(format!("needs the limit {name}, which the runner does not know")),
    }
}
