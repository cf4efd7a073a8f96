//! What WebGL asks of a checked shader beyond GLSL ES. The preprocessor has seen to versions, extensions and words.

mod appendix_a;
mod expressions;
mod limits;

pub use appendix_a::keeps_loop_limits;
use base::{Diagnostics, Version, WebGl};
pub use limits::beyond_promised_limits;

use crate::tree::Shader;

/// Checks a shader that has no other errors.
pub fn check(shader: &Shader<'_>, webgl: WebGl, diagnostics: &mut Diagnostics) {
    if shader.language.version == Version::Es100 {
        appendix_a::check(shader, diagnostics);
    }
    expressions::check(shader, webgl, diagnostics);
    limits::check_types(shader, webgl, diagnostics);
}
