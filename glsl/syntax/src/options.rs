//! What the caller decides about one source.

use base::{Dialect, Stage, Version, WebGl};

use crate::Device;

#[derive(Clone, Copy)]
pub struct Options<'o> {
    pub stage: Stage,
    pub dialect: Dialect,
    /// Whether a source of 3.10 or later changes to the Vulkan dialect when it tests the macro `VULKAN`.
    pub may_ask_for_vulkan: bool,
    /// Whether a desktop `#version` changes to the Vulkan dialect. In the other, it is an error.
    pub takes_desktop: bool,
    /// Overrides the source's `#version`.
    pub version: Option<Version>,
    /// Turns the errors that shipped shaders often have into warnings.
    pub permissive: bool,
    /// Holds the source to WebGL's versions, extensions and words.
    pub webgl: Option<WebGl>,
    /// The only extensions that the device has; `None` for all.
    pub extensions: Option<&'o [String]>,
    pub highest_version: Option<Version>,
    /// Whether a fragment shader of 1.00 may use `highp`.
    pub has_fragment_highp: bool,
    /// Applied in order before the first line.
    pub macros: &'o [MacroOption],
    /// In order. The includer finds them.
    pub surroundings: &'o [Surrounding],
    /// Puts a fragment shader, with its surroundings, inside Shadertoy's own text.
    pub shadertoy: bool,
    /// Without one, `#include` is an error.
    pub includer: Option<&'o Includer<'o>>,
    /// Without one, the macros are those of what the compiler supports.
    pub device: Option<&'o Device>,
}

impl Options<'_> {
    /// Strict OpenGL ES.
    pub fn new(stage: Stage) -> Self {
        Self {
            stage,
            dialect: Dialect::Gles,
            may_ask_for_vulkan: false,
            takes_desktop: false,
            version: None,
            permissive: false,
            webgl: None,
            extensions: None,
            highest_version: None,
            has_fragment_highp: true,
            macros: &[],
            surroundings: &[],
            shadertoy: false,
            includer: None,
            device: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroOption {
    /// What would follow `#define`.
    Define(String),
    Undefine(String),
}

/// A file that is read before or after the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Surrounding {
    pub path: String,
    /// `None` for every stage.
    pub stage: Option<Stage>,
    pub is_after: bool,
}

/// Finds an included file, or says why it cannot.
pub type Includer<'o> = dyn Fn(&IncludeRequest<'_>) -> Result<IncludedFile, String> + 'o;

#[derive(Clone, Copy, Debug)]
pub struct IncludeRequest<'r> {
    /// What stands between the quotes or angle brackets.
    pub path: &'r str,
    pub angle_brackets: bool,
    /// The name of the file that holds the directive.
    pub from: &'r str,
}

#[derive(Clone, Debug)]
pub struct IncludedFile {
    pub name: String,
    pub text: String,
    /// The bytes that `text` was decoded from, if they differ.
    pub saved: Option<Vec<u8>>,
}
