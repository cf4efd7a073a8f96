//! What the project's own tools need beyond the public interface. Any release may change it.

pub use {base, emit, nir};

use crate::profile::Profile;
use crate::{Module, Options, Program};

/// The SSA form behind a module.
pub fn code(module: &Module) -> &nir::Module {
    &module.code
}

/// The SSA form of each stage, for tests of the operations that GLSL cannot spell.
pub fn code_mut(program: &mut Program) -> impl Iterator<Item = &mut nir::Module> {
    program.modules.iter_mut().map(|module| &mut module.code)
}

/// The operations that a compile with these options replaces.
pub fn polyfills(options: &Options) -> nir::Polyfills {
    Profile::of(options.target.language).polyfills.overridden(options.target.polyfills.0)
}
