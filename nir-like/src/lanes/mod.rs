//! Reshapes vector arithmetic for GPUs that work on one 32-bit lane, or on two 16-bit ones, at a time.
//!
//! It runs after width selection, and changes no bit of any result. Memory accesses, texture operations, phis and the
//! packing opcodes keep their vectors.

mod pair;
mod split;

use crate::{Module, Workspace};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Regrouping {
    /// Splits arithmetic into scalars.
    pub scalarize: bool,
    /// Splits 16-bit arithmetic into pairs, whatever `scalarize` says, and joins 16-bit scalars into pairs.
    pub pack_pairs: bool,
}

pub fn regroup_lanes(module: &mut Module, regrouping: Regrouping, workspace: &mut Workspace) {
    if regrouping != Regrouping::default() {
        split::split(module, regrouping, workspace);
    }
    if regrouping.pack_pairs {
        pair::pair(module, workspace);
    }
}
