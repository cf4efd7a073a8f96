//! Finds the operations that `precise` and `invariant` results depend on.

use crate::{InstFlags, Module, Op, Workspace};

/// Spreads [`InstFlags::EXACT`] from the instructions that have it to everything that they depend on.
pub fn mark_exact(module: &mut Module, workspace: &mut Workspace) {
    let liveness = &mut workspace.liveness;
    liveness.find_from(module, false, |value| module.body[value].flags.contains(InstFlags::EXACT));
    for value in module.body.values().filter(|&value| liveness.lanes(value) != 0) {
        let inst = &mut module.body[value];
        if !inst.op.is_control() && !matches!(inst.op, Op::Constant(_) | Op::Undefined) {
            inst.flags |= InstFlags::EXACT;
        }
    }
}
