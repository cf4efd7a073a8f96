//! Makes one resource of those that share a binding and differ only in their names.

use std::borrow::Cow;

use base::{BufferRules, Member, MemoryAccess, Type};
use nir::{Module, Variable, VariableId, Workspace};
use rustc_hash::FxHashMap;

pub(super) fn merge(module: &mut Cow<'_, Module>) {
    let mut firsts = FxHashMap::default();
    let mut merged = FxHashMap::<VariableId, VariableId>::default();
    let is_resource = |variable: &Variable| variable.is_used && module.resource_kind(variable).is_some();
    for (id, variable) in module.variables.entries().filter(|(_, variable)| is_resource(variable)) {
        let Some(binding) = variable.qualifiers.layout.binding else { continue };
        let first = *firsts.entry((variable.qualifiers.layout.set, binding)).or_insert(id);
        if first != id && are_alike(module, &module.variables[first], variable) {
            merged.insert(id, first);
        }
    }
    if merged.is_empty() {
        return;
    }
    let module = module.to_mut();
    merged.keys().for_each(|&id| module.variables[id].is_used = false);
    nir::rewrite(module, &mut Workspace::default(), |rewriter, value| {
        let inst = rewriter.old[value];
        let op = inst.op.with_variable(*merged.get(&inst.op.access()?.0)?);
        let operands = rewriter.mapped_operands(value);
        Some(rewriter.builder.instruction(op, inst.ty, &operands))
    });
}

fn are_alike(module: &Module, a: &Variable, b: &Variable) -> bool {
    let types = &module.types;
    let (Some(first), Some(second)) = (module.block_of(a), module.block_of(b)) else {
        let image = |variable: &Variable| (variable.qualifiers.layout.format, variable.qualifiers.memory);
        return a.ty == b.ty && image(a) == image(b);
    };
    let outside = |variable: &Variable| {
        let length = if let Type::Array(id) = variable.ty { Some(types[id].length) } else { None };
        (variable.storage, length, BufferRules::of(types, variable.ty, variable.storage))
    };
    // Whether a block is writable follows from the stores to it.
    let inside = |Member { ty, qualifiers, .. }: &Member| {
        (*ty, qualifiers.layout, qualifiers.memory & (MemoryAccess::COHERENT | MemoryAccess::VOLATILE))
    };
    outside(a) == outside(b) && types[first].members.iter().map(inside).eq(types[second].members.iter().map(inside))
}
