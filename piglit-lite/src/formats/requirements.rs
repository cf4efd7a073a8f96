//! What tests may ask of the implementation.

use base::{Extension, Version};
use glsl_compile::ResourceLimits;

use crate::case::{Stop, skip};

/// The `#version` line.
pub fn version_line(version: Version) -> String {
    format!("#version {}{}\n", version.number(), if version == Version::Es100 { "" } else { " es" })
}

pub fn version_numbered(number: u32) -> Option<Version> {
    Version::ALL.iter().copied().find(|version| version.number() == number)
}

/// Whether the compiler has an extension. piglit sometimes leaves out the `GL_`.
pub fn has_extension(name: &str) -> bool {
    Extension::from_name(name).or_else(|| Extension::from_name(&format!("GL_{name}"))).is_some()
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
    let limits = ResourceLimits::DEFAULT;
    let value = match name.strip_prefix("GL_MAX_").unwrap_or("") {
        "COMBINED_SHADER_STORAGE_BLOCKS" => Some(limits.max_combined_storage_blocks),
        "COMBINED_UNIFORM_BLOCKS" => Some(limits.max_combined_uniform_blocks),
        rest if rest.ends_with("_SHADER_STORAGE_BLOCKS") => Some(limits.max_storage_blocks),
        rest if rest.ends_with("_UNIFORM_BLOCKS") => Some(limits.max_uniform_blocks),
        "VERTEX_ATOMIC_COUNTERS" => Some(limits.max_vertex_atomic_counters),
        "VERTEX_ATOMIC_COUNTER_BUFFERS" => Some(limits.max_vertex_atomic_counter_buffers),
        "VERTEX_IMAGE_UNIFORMS" => Some(limits.max_vertex_image_uniforms),
        "FRAGMENT_ATOMIC_COUNTERS" => Some(limits.max_fragment_atomic_counters),
        "FRAGMENT_ATOMIC_COUNTER_BUFFERS" => Some(limits.max_fragment_atomic_counter_buffers),
        "FRAGMENT_IMAGE_UNIFORMS" => Some(limits.max_fragment_image_uniforms),
        "VERTEX_ATTRIBS" => Some(limits.max_vertex_attribs),
        "DRAW_BUFFERS" => Some(limits.max_draw_buffers),
        "PATCH_VERTICES" => Some(limits.max_patch_vertices),
        _ => None,
    };
    match value {
        Some(value) if suffices(value) => Ok(()),
        Some(value) => skip(format!("needs another {name} than {value}")),
        None => skip(format!("needs the limit {name}, which the runner does not know")),
    }
}
