//! Spells a variable out as OpenGL does: one entry for each member of a struct and each element of an outer array.

use std::collections::HashMap;

use base::{BufferRules, Name, Type, Types};

use super::{Variable, gl_types};
use crate::{Module, Stage};

pub(super) const MOST_RESOURCES: u32 = 1_000_000;

/// A few lines can declare arrays of structs with many millions of members.
#[derive(Default)]
pub(super) struct Budget(u32);

impl Budget {
    pub fn spend(&mut self, resources: usize) -> Option<()> {
        self.0 = self.0.saturating_add(resources.try_into().ok()?);
        (self.0 <= MOST_RESOURCES).then_some(())
    }
}

/// What is being spelt out.
pub(super) struct Part {
    pub name: String,
    pub ty: Type,
    /// In a buffer: its offset, and the rules inside it.
    pub place: Option<(u32, BufferRules)>,
}

/// An entry with its name, type, size and any layout, and the type of one element.
pub(super) type Leaf = (Variable, Type);

pub(super) fn is_aggregate(ty: Type) -> bool {
    matches!(ty, Type::Array(_) | Type::Struct(_))
}

pub(super) fn leaves(types: &Types, part: Part, budget: &mut Budget) -> Option<Vec<Leaf>> {
    let mut leaves = Vec::new();
    add_leaves(types, part, budget, &mut leaves).map(|()| leaves)
}

fn add_leaves(
    types: &Types,
    Part { name, ty, place }: Part,
    budget: &mut Budget,
    leaves: &mut Vec<Leaf>,
) -> Option<()> {
    match ty {
        Type::Struct(id) => {
            let mut placed = place.map(|(start, rules)| {
                rules.members(types, id).map(move |member| (start.saturating_add(member.offset), member.rules))
            });
            types[id].members.iter().try_for_each(|member| {
                let (name, place) = (format!("{name}.{}", member.name), placed.as_mut().and_then(Iterator::next));
                add_leaves(types, Part { name, ty: member.ty, place }, budget, leaves)
            })
        }
        Type::Array(id) if is_aggregate(types[id].element) => {
            let ty = types[id].element;
            let stride = place.map_or(0, |(_, rules)| rules.array_stride(types, ty));
            (0..types[id].length.count().unwrap_or(1)).try_for_each(|index| {
                let place = place.map(|(start, rules)| (start.saturating_add(index.saturating_mul(stride)), rules));
                add_leaves(types, Part { name: format!("{name}[{index}]"), ty, place }, budget, leaves)
            })
        }
        _ => budget.spend(1).map(|()| leaves.push(leaf(types, Part { name, ty, place }))),
    }
}

fn leaf(types: &Types, Part { name, ty, place }: Part) -> Leaf {
    let (element, is_array) = (types.innermost(ty), matches!(ty, Type::Array(_)));
    let (rules, matrix) = (place.map(|(_, rules)| rules), element.shape().filter(|shape| shape.is_matrix()));
    let variable = Variable {
        array_size: if is_array { types.child_count(ty).unwrap_or(0) } else { 1 },
        offset: place.map(|(offset, _)| offset),
        array_stride: rules.map(|rules| if is_array { rules.array_stride(types, element) } else { 0 }),
        matrix_stride: rules.map(|rules| matrix.map_or(0, |matrix| rules.matrix_stride(matrix))),
        is_row_major: matrix.is_some() && rules.is_some_and(|rules| rules.row_major),
        ..typed(if is_array { name + "[0]" } else { name }, types.display(element).to_string())
    };
    (variable, element)
}

pub(super) fn typed(name: String, type_name: String) -> Variable {
    Variable { name, gl_type: gl_types::enumerant(&type_name), type_name, ..Variable::default() }
}

/// A uniform or block, with all that the stages say of it.
pub(super) struct Shared<'m> {
    /// The first stage that declares it.
    pub module: &'m Module,
    pub variable: &'m nir::Variable,
    pub location: Option<u32>,
    pub binding: Option<u32>,
    /// Those that name it.
    pub stages: Vec<Stage>,
}

/// In order of declaration.
pub(super) fn shared(modules: &[Module], storage: base::Storage) -> Vec<Shared<'_>> {
    let (mut all, mut indices) = (Vec::new(), HashMap::<&Name, usize>::new());
    for module in modules {
        for variable in module.declared.iter().filter(|variable| variable.storage == storage) {
            let index = *indices.entry(module.code.interface_name(variable)).or_insert_with(|| {
                all.push(Shared { module, variable, location: None, binding: None, stages: Vec::new() });
                all.len() - 1
            });
            let (known, layout) = (&mut all[index], &variable.qualifiers.layout);
            (known.location, known.binding) = (known.location.or(layout.location), known.binding.or(layout.binding));
            known.stages.extend(variable.is_used.then_some(module.stage()));
        }
    }
    all
}
