//! Vulkan has no atomic counters, so those of each binding become the members of a storage block.

use base::{
    IdVec, Layout, Member, MemoryAccess, OpaqueKind, Order, Packing, Qualifiers, Storage, StructType, Type, Types,
};

use super::{COUNTER_BLOCK_PREFIX, redirect};
use crate::{Module, Variable, VariableId, Workspace};

fn is_counter(types: &Types, variable: &Variable) -> bool {
    variable.storage == Storage::Uniform
        && types.innermost(variable.ty).opaque().is_some_and(|opaque| opaque.kind == OpaqueKind::AtomicCounter)
}

fn as_integers(types: &mut Types, ty: Type) -> Type {
    let Type::Array(id) = ty else { return Type::UINT };
    let element = as_integers(types, types[id].element);
    types.array(element, types[id].length)
}

pub(super) fn gather_counters(module: &mut Module, workspace: &mut Workspace) {
    if !module.variables.iter().any(|variable| is_counter(&module.types, variable)) {
        return;
    }
    // For each old variable: the new one, and its member.
    let mut routes = IdVec::<VariableId, _>::filled((VariableId(0), None), module.variables.len());
    let mut counters = Vec::new();
    for (id, variable) in routes.ids().zip(std::mem::take(&mut *module.variables)) {
        if is_counter(&module.types, &variable) {
            counters.push((id, variable));
        } else {
            routes[id].0 = module.variables.add(variable);
        }
    }
    let binding = |counter: &Variable| counter.qualifiers.layout.binding.unwrap_or(0);
    counters.order_by_key(|(_, counter)| (binding(counter), counter.qualifiers.layout.offset));
    for group in counters.chunk_by(|(_, a), (_, b)| binding(a) == binding(b)) {
        let block = block(&mut module.types, binding(&group[0].1), group);
        let block = module.variables.add(block);
        group.iter().zip(0..).for_each(|(&(id, _), member)| routes[id] = (block, Some(member)));
    }
    module.flattened.retain_mut(|(id, _)| {
        let (new, member) = routes[*id];
        *id = new;
        member.is_none()
    });
    redirect(module, workspace, |builder, variable, path| {
        let (new, member) = routes[variable];
        path.insert_many(0, member.map(|member| builder.index(member)));
        new
    });
}

fn block(types: &mut Types, binding: u32, counters: &[(VariableId, Variable)]) -> Variable {
    // Reading a counter must see what other invocations have added.
    let memory = MemoryAccess::COHERENT | MemoryAccess::VOLATILE;
    let member = |(_, counter): &(_, Variable)| {
        let layout = Layout { offset: counter.qualifiers.layout.offset, ..Layout::default() };
        let qualifiers = Qualifiers { memory, layout, ..counter.qualifiers };
        Member { name: counter.name.clone(), ty: as_integers(types, counter.ty), qualifiers, span: counter.span }
    };
    let (members, span) = (counters.iter().map(member).collect(), counters[0].1.span);
    let name = format!("{COUNTER_BLOCK_PREFIX}{binding}").into();
    let layout = Layout { binding: Some(binding), ..Layout::default() };
    Variable {
        name: "".into(),
        ty: Type::Struct(types.add_struct(StructType { name, members, block: Some(Packing::Std430), span })),
        storage: Storage::Buffer,
        qualifiers: Qualifiers { memory, layout, ..Qualifiers::default() },
        initializer: None,
        is_used: counters.iter().any(|(_, counter)| counter.is_used),
        span,
    }
}
