//! The inputs of the first stage, the outputs of the last, and what transform feedback captures.

use std::collections::HashMap;

use base::{Qualifiers, Storage, Type};

use super::leaves::{Budget, Part, leaves, typed};
use super::{ProgramInterface, Variable};
use crate::{Module, Program, Stage};

pub(super) fn list(program: &Program, budget: &mut Budget, interface: &mut ProgramInterface) -> Option<()> {
    if let (Some(first), Some(last)) = (program.modules.first(), program.modules.last()) {
        interface.inputs = variables(first, Storage::Input, budget)?;
        interface.outputs = variables(last, Storage::Output, budget)?;
    }
    interface.feedback_varyings.extend(program.captured.iter().map(|captured| Variable {
        array_size: captured.size,
        block_index: Some(captured.buffer),
        offset: Some(captured.offset),
        ..typed(captured.name.clone(), captured.shape.to_string())
    }));
    Some(())
}

/// A matrix takes a location for each column.
pub(super) fn location_of_element((variable, element): (&Variable, u32)) -> Option<u32> {
    let columns = variable.type_name.split_once("mat").and_then(|(_, size)| size.get(..1)?.parse().ok());
    variable.location?.checked_add(element.checked_mul(columns.unwrap_or(1))?)
}

fn variables(module: &Module, storage: Storage, budget: &mut Budget) -> Option<Vec<Variable>> {
    let (code, stage) = (&module.code, module.stage());
    // The locations that the compiler chooses for varyings are its own business.
    let faces_application =
        matches!((stage, storage), (Stage::Vertex, Storage::Input) | (Stage::Fragment, Storage::Output));
    let laid_out = code.variables.iter().filter(|variable| faces_application && variable.storage == storage);
    let chosen: HashMap<_, _> = laid_out.filter_map(|it| Some((&it.name, it.qualifiers.layout.location?))).collect();

    let mut entries = Vec::new();
    for variable in module.declared.iter().filter(|variable| variable.storage == storage && variable.is_used) {
        let mut next = variable.qualifiers.layout.location.or(chosen.get(&variable.name).copied());
        for (name, ty, qualifiers) in parts(code, variable) {
            next = qualifiers.layout.location.or(next);
            for (entry, element) in leaves(&code.types, Part { name, ty, place: None }, budget)? {
                let location = next.filter(|_| !entry.name.starts_with("gl_"));
                let columns = base::location_count(&code.types, element);
                next = next.map(|first| first.saturating_add(columns.saturating_mul(entry.array_size)));
                let is_colour = faces_application && storage == Storage::Output && location.is_some();
                let location_index = is_colour.then_some(qualifiers.layout.index.unwrap_or(0));
                entries.push(Variable {
                    location,
                    location_index,
                    is_per_patch: qualifiers.patch,
                    stages: vec![stage],
                    ..entry
                });
            }
        }
    }
    Some(entries)
}

/// The variable itself, or each member of a block, whatever array that is in.
fn parts<'m>(code: &'m nir::Module, variable: &'m nir::Variable) -> Vec<(String, Type, &'m Qualifiers)> {
    let Some(block) = code.block_of(variable).map(|id| &code.types[id]) else {
        return vec![(variable.name.to_string(), variable.ty, &variable.qualifiers)];
    };
    let prefix = if variable.name.is_empty() { String::new() } else { format!("{}.", block.name) };
    block.members.iter().map(|member| (format!("{prefix}{}", member.name), member.ty, &member.qualifiers)).collect()
}
