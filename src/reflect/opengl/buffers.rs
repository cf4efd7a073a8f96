//! Uniform and storage blocks, and their members.

use std::collections::HashMap;

use base::{BufferRules, Packing, PlacedMember, Type, Types};

use super::leaves::{Budget, Part, Shared, is_aggregate, leaves, shared};
use super::{Buffer, ProgramInterface, Storage, Variable};
use crate::Module;

pub(super) fn list(modules: &[Module], budget: &mut Budget, interface: &mut ProgramInterface) -> Option<()> {
    let ProgramInterface { uniform_blocks, uniforms, storage_blocks, buffer_variables, .. } = interface;
    let kinds = [
        (base::Storage::UniformBlock, uniform_blocks, uniforms),
        (base::Storage::Buffer, storage_blocks, buffer_variables),
    ];
    for (storage, blocks, members) in kinds {
        let mut descriptors = HashMap::new();
        for code in modules.iter().map(|module| &module.code) {
            let compiled = code.variables.iter().filter(|variable| variable.storage == storage);
            descriptors.extend(compiled.map(|variable| (code.interface_name(variable), descriptor(variable))));
        }
        for block in shared(modules, storage) {
            let descriptor = descriptors.get(block.module.code.interface_name(block.variable)).copied().flatten();
            add_block(&block, descriptor, budget, blocks, members)?;
        }
    }
    Some(())
}

/// The first descriptor of a resource that has been laid out.
pub(super) fn descriptor(variable: &nir::Variable) -> Option<Storage> {
    let layout = &variable.qualifiers.layout;
    Some(Storage { set: layout.set?, binding: layout.binding?, ..Storage::default() })
}

fn add_block(
    block: &Shared<'_>,
    first_descriptor: Option<Storage>,
    budget: &mut Budget,
    blocks: &mut Vec<Buffer>,
    members: &mut Vec<Variable>,
) -> Option<()> {
    let Shared { module, variable, stages, .. } = block;
    let (types, id) = (&module.code.types, module.code.block_of(variable)?);
    if stages.is_empty() && types[id].block == Some(Packing::Packed) {
        return Some(());
    }
    let rules = BufferRules::of(types, variable.ty, variable.storage);
    let prefix = if variable.name.is_empty() { String::new() } else { format!("{}.", types[id].name) };
    let (first_member, mut end) = (members.len() as u32, 0u32);
    for placed in rules.members(types, id) {
        let entries = match variable.storage {
            base::Storage::Buffer => buffer_variables(types, &prefix, placed, budget)?,
            _ => member_entries(types, format!("{prefix}{}", placed.member.name), placed.member.ty, placed, budget)?,
        };
        let block_index = Some(blocks.len() as u32);
        members.extend(entries.into_iter().map(|entry| Variable { block_index, stages: stages.clone(), ..entry }));
        let one_element = match placed.member.ty {
            Type::Array(array) => placed.rules.array_stride(types, types[array].element),
            _ => 0,
        };
        end = end.max(placed.offset.saturating_add(placed.extent.size.max(one_element)));
    }
    let variables: Vec<u32> = (first_member..members.len() as u32).collect();
    for (name, element) in element_names(types, types[id].name.to_string(), variable.ty, budget)?.into_iter().zip(0..) {
        budget.spend(variables.len() * usize::from(element > 0))?;
        blocks.push(Buffer {
            name,
            binding: block.binding.map_or(0, |first| first.saturating_add(element)),
            data_size: end.checked_next_multiple_of(16).unwrap_or(u32::MAX),
            variables: variables.clone(),
            stages: stages.clone(),
            storage: first_descriptor.map(|first| Storage { descriptor: element, ..first }),
        });
    }
    Some(())
}

fn member_entries(
    types: &Types,
    name: String,
    ty: Type,
    placed: PlacedMember<'_>,
    budget: &mut Budget,
) -> Option<Vec<Variable>> {
    let leaves = leaves(types, Part { name, ty, place: Some((placed.offset, placed.rules)) }, budget)?;
    Some(leaves.into_iter().map(|(entry, _)| entry).collect())
}

/// Of a member that is an array of structs or arrays, a storage block lists only the first element.
fn buffer_variables(
    types: &Types,
    prefix: &str,
    placed: PlacedMember<'_>,
    budget: &mut Budget,
) -> Option<Vec<Variable>> {
    let (name, ty) = (format!("{prefix}{}", placed.member.name), placed.member.ty);
    let (size, stride, mut entries) = match ty {
        Type::Array(id) if is_aggregate(types[id].element) => {
            let (element, size) = (types[id].element, types[id].length.count().unwrap_or(0));
            (
                size,
                placed.rules.array_stride(types, element),
                member_entries(types, name + "[0]", element, placed, budget)?,
            )
        }
        _ => (1, 0, member_entries(types, name, ty, placed, budget)?),
    };
    for entry in &mut entries {
        (entry.top_level_array_size, entry.top_level_array_stride) = (Some(size), Some(stride));
    }
    Some(entries)
}

/// `B`, or `B[0]`, `B[1]` and so on through all the dimensions.
fn element_names(types: &Types, name: String, mut ty: Type, budget: &mut Budget) -> Option<Vec<String>> {
    let mut names = vec![name];
    while let Type::Array(id) = ty {
        let count = types[id].length.count().unwrap_or(1);
        budget.spend(names.len().checked_mul(count as usize)?)?;
        names = names.iter().flat_map(|name| (0..count).map(move |index| format!("{name}[{index}]"))).collect();
        ty = types[id].element;
    }
    Some(names)
}
