//! What the project's own tools need beyond the public interface. Any release may change it.

use base::SourceMap;
pub use {base, emit, nir};

use crate::{Module, Options};

/// The SSA form behind a module.
pub fn code(module: &Module) -> &nir::Module {
    &module.code
}

/// The files that a module's spans point into.
pub fn sources(module: &Module) -> &SourceMap {
    &module.sources
}

/// Makes each `written` operation of a source into `meant`, so that tests can reach those that GLSL cannot spell.
pub fn stand_in(options: &mut Options, written: nir::Op, meant: nir::Op) {
    options.stand_in = Some((written, meant));
}
