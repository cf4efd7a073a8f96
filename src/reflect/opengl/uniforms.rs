//! The uniforms outside blocks, with their locations, and the atomic counters.

use std::collections::HashMap;
use std::ops::Range;

use base::{BufferRules, OpaqueKind, Order, Type};
use nir::interface::ResourceKind;

use super::leaves::{Budget, Leaf, Part, Shared, leaves, shared};
use super::{Buffer, ProgramInterface, Storage, Variable};
use crate::Module;

/// The rules by which counters lie in their buffer, four bytes apart.
const COUNTER_RULES: BufferRules = BufferRules { std430: true, ..BufferRules::STD140 };

pub(super) fn list(modules: &[Module], budget: &mut Budget, interface: &mut ProgramInterface) -> Option<()> {
    let mut compiled = Compiled::of(modules)?;
    let mut uniforms = Vec::new();
    for uniform in shared(modules, base::Storage::Uniform) {
        let Shared { module, variable, .. } = uniform;
        let is_counter = module.code.resource_kind(variable) == Some(ResourceKind::AtomicCounters);
        let place = is_counter.then(|| (variable.qualifiers.layout.offset.unwrap_or(0), COUNTER_RULES));
        let part = Part { name: variable.name.to_string(), ty: variable.ty, place };
        uniforms.push((leaves(&module.code.types, part, budget)?, uniform));
    }
    let mut locations = Locations::around(&uniforms);
    let mut counter_buffers = HashMap::new();
    for (leaves, uniform) in uniforms.into_iter().filter(|(_, uniform)| !uniform.stages.is_empty()) {
        let (mut next_location, mut next_unit) = (uniform.location, uniform.binding);
        for (mut entry, element) in leaves {
            entry.stages.clone_from(&uniform.stages);
            if element.opaque().is_some_and(|opaque| opaque.kind == OpaqueKind::AtomicCounter) {
                let binding = uniform.binding.unwrap_or(0);
                let buffers = &mut interface.atomic_counter_buffers;
                let index = *counter_buffers.entry(binding).or_insert_with(|| {
                    let storage = compiled.descriptors.get(uniform.variable.name.as_str()).copied();
                    buffers.push(Buffer { binding, storage, ..Buffer::default() });
                    buffers.len() - 1
                });
                add_counter(&mut buffers[index], &entry, interface.uniforms.len());
                entry.counter_buffer_index = Some(index as u32);
            } else {
                if !entry.name.starts_with("gl_") {
                    entry.location =
                        take(&mut next_location, entry.array_size).or_else(|| Some(locations.take(entry.array_size)));
                }
                if element.opaque().is_some() {
                    budget.spend(entry.array_size as usize - 1)?;
                    entry.initial_units = (0..entry.array_size).map(|_| take(&mut next_unit, 1).unwrap_or(0)).collect();
                }
                entry.storage = compiled.storage_of(&entry, element);
            }
            interface.uniforms.push(entry);
        }
    }
    Some(())
}

/// Takes `count` numbers from an explicit first one on.
fn take(next: &mut Option<u32>, count: u32) -> Option<u32> {
    next.as_mut().map(|next| std::mem::replace(next, next.saturating_add(count)))
}

fn add_counter(buffer: &mut Buffer, counter: &Variable, index: usize) {
    buffer.data_size = buffer.data_size.max(counter.offset.unwrap_or(0).saturating_add(4 * counter.array_size));
    buffer.variables.push(index as u32);
    buffer.stages.extend(&counter.stages);
    buffer.stages.order();
    buffer.stages.dedup();
}

/// Hands out the locations that no uniform has been given. Even one that is not active keeps its own.
struct Locations {
    /// The last comes first.
    explicit: Vec<Range<u32>>,
    next: u32,
}

impl Locations {
    fn around(uniforms: &[(Vec<Leaf>, Shared<'_>)]) -> Self {
        let range = |(leaves, uniform): &(Vec<Leaf>, Shared<'_>)| {
            let count: u32 = leaves.iter().map(|(entry, _)| entry.array_size).sum();
            uniform.location.map(|first| first..first.saturating_add(count))
        };
        let mut explicit: Vec<_> = uniforms.iter().filter_map(range).collect();
        explicit.order_by_key(|range| std::cmp::Reverse(range.start));
        Self { explicit, next: 0 }
    }

    fn take(&mut self, count: u32) -> u32 {
        while let Some(taken) = self.explicit.pop_if(|taken| taken.start < self.next.saturating_add(count)) {
            self.next = self.next.max(taken.end);
        }
        let first = self.next;
        self.next = first.saturating_add(count);
        first
    }
}

/// Where interface layout has put the uniforms.
#[derive(Default)]
struct Compiled<'m> {
    /// The members of the default block, by OpenGL's names.
    data: HashMap<String, Storage>,
    /// The next descriptor of each opaque uniform, by its name without indices, such as `lights.shadow`.
    descriptors: HashMap<&'m str, Storage>,
}

impl<'m> Compiled<'m> {
    fn of(modules: &'m [Module]) -> Option<Self> {
        let mut compiled = Self::default();
        for code in modules.iter().map(|module| &module.code) {
            let budget = &mut Budget::default();
            for variable in code.variables.iter() {
                let layout = &variable.qualifiers.layout;
                if let Some(block) = code.default_block.filter(|_| code.is_loose_uniform(variable)) {
                    let place = Some((layout.offset.unwrap_or(0), BufferRules::STD140));
                    for (entry, element) in
                        leaves(&code.types, Part { name: variable.name.to_string(), ty: variable.ty, place }, budget)?
                    {
                        let storage = Storage {
                            set: block.set,
                            binding: block.binding,
                            descriptor: 0,
                            offset: entry.offset.unwrap_or(0),
                            array_stride: entry.array_stride.unwrap_or(0),
                            matrix_stride: entry.matrix_stride.unwrap_or(0),
                            bits: element.shape().map_or(0, |shape| shape.scalar.bits()),
                        };
                        compiled.data.entry(entry.name).or_insert(storage);
                    }
                } else if let Some(storage) = super::buffers::descriptor(variable) {
                    match (code.resource_kind(variable), code.block_of(variable)) {
                        (Some(ResourceKind::AtomicCounters), Some(block)) => {
                            compiled
                                .descriptors
                                .extend(code.types[block].members.iter().map(|it| (it.name.as_str(), storage)));
                        }
                        (_, None) => _ = compiled.descriptors.insert(&variable.name, storage),
                        _ => {}
                    }
                }
            }
        }
        Some(compiled)
    }

    /// The entries of an opaque uniform must be asked for in order.
    fn storage_of(&mut self, entry: &Variable, element: Type) -> Option<Storage> {
        if element.opaque().is_none() {
            return self.data.get(&entry.name).copied();
        }
        let steps: Vec<_> =
            entry.name.split('.').map(|step| step.split_once('[').map_or(step, |(name, _)| name)).collect();
        let next = self.descriptors.get_mut(steps.join(".").as_str())?;
        Some(std::mem::replace(next, Storage { descriptor: next.descriptor + entry.array_size, ..*next }))
    }
}
