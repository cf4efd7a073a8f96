//! The GLSL ES front end: from a syntax tree to a checked, typed tree, and the linker.
//!
//! Internal to glsl-compile: nothing here is a stable interface.

mod check;
mod claims;
pub mod declarations;
pub mod edit;
mod link;
mod tally;
#[cfg(test)]
mod tests;
pub mod tree;
pub mod webgl;

pub use builtins::ResourceLimits;
pub use check::check;
pub use link::{LinkDiagnostic, check_stage, link, validate_pipeline};

#[derive(Clone, Copy, Debug)]
pub struct Options<'o> {
    /// Turns the errors that shipped shaders often have into warnings.
    pub permissive: bool,
    pub limits: &'o ResourceLimits,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { permissive: false, limits: &ResourceLimits::DEFAULT }
    }
}
