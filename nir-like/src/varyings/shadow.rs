//! An array that is indexed at run time cannot be packed. Where room is short, each stage indexes a private copy instead.

use base::Storage;

use super::{Accesses, MOST_SCALARS, as_private, has_fixed_size, has_vertex_index, is_pinned};
use crate::copy::Transfer;
use crate::interface::{at_each_vertex, located};
use crate::rewrite::prepend;
use crate::{Module, Op, Variable, Workspace};

/// Afterwards the inputs or outputs are accessed by constant paths, wherever a copy can arrange that.
pub(super) fn index_copies(module: &mut Module, storage: Storage, workspace: &mut Workspace) {
    let accesses = Accesses::of(module);
    let needs_copy = |&(id, variable): &(_, &Variable)| {
        let plain = if storage == Storage::Input { Op::Load(id) } else { Op::Store(id) };
        let is_only_moved = accesses.0[id].iter().all(|&it| matches!(module.body[it].op, Op::Load(_) | Op::Store(_)));
        // The outputs of a patch are shared among its invocations, so none can have its own copy.
        let is_own = !has_vertex_index(module, variable) && !variable.qualifiers.patch;
        let is_small =
            module.types.scalar_count(variable.ty) <= MOST_SCALARS && has_fixed_size(&module.types, variable.ty);
        let can_copy = is_only_moved && is_own && is_small && module.block_of(variable).is_none();
        can_copy && !is_pinned(module, variable) && accesses.runs(module, id, plain).is_none()
    };
    let chosen: Vec<_> = located(module, storage).filter(needs_copy).map(|(id, _)| id).collect();
    if chosen.is_empty() {
        return;
    }
    // The old variable becomes the copy, so that no access has to change.
    let mut transfers = Vec::new();
    for copy in chosen {
        let varying = module.variables[copy].clone();
        let transfer = Transfer::of(&module.types, varying.ty, &varying.qualifiers);
        module.variables[copy].storage = Storage::Private;
        module.variables[copy].qualifiers = as_private(varying.qualifiers);
        transfers.push((transfer, copy, module.variables.add(varying)));
    }
    if storage == Storage::Input {
        prepend(module, workspace, |builder| {
            transfers.iter().for_each(|(transfer, copy, input)| transfer.build(builder, (*input, &[]), (*copy, &[])));
        });
    } else {
        at_each_vertex(module, workspace, |builder| {
            transfers.iter().for_each(|(transfer, copy, output)| transfer.build(builder, (*copy, &[]), (*output, &[])));
        });
    }
}
