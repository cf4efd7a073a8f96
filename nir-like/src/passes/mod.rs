//! The optimiser's passes. Each looks first, and rebuilds the list only if it has something to do.

mod exact;
mod liveness;
mod promote;
mod simplify;

pub use exact::mark_exact;
pub(crate) use liveness::Liveness;
pub use liveness::remove_dead_code;

use crate::{Module, Options, Workspace};

/// Optimises a module fresh from translation. It leaves no dead code, and every operation at its first width.
pub fn optimize(module: &mut Module, options: &Options, workspace: &mut Workspace) {
    if !options.optimize {
        return remove_dead_code(module, workspace);
    }
    promote::promote_variables(module, workspace);
    simplify::simplify(module, workspace);
}

#[cfg(test)]
mod tests;
