//! Assigns locations to inputs and outputs.

use std::ops::Range;

use base::{Code, Diagnostic, Order, Stage, Storage, SystemValue, location_count};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::lay_out::in_pipeline_order;
use crate::{Module, Variable, VariableId};

/// Every device of Vulkan, Direct3D, Metal and WebGPU has this many locations in each interface, and many have no more.
pub const PORTABLE_LOCATIONS: u64 = 16;

/// The locations of one interface that nothing has yet, in order.
struct Free(SmallVec<[Range<u32>; 4]>);

impl Free {
    fn new() -> Self {
        Self(smallvec![0..u32::MAX])
    }

    fn reserve(&mut self, first: u32, count: u32) {
        let end = first.saturating_add(count);
        let around = |free: &Range<u32>| [free.start..free.end.min(first), free.start.max(end)..free.end];
        let from = self.0.partition_point(|free| free.end <= first);
        let to = from + self.0[from..].partition_point(|free| free.start < end);
        let left: SmallVec<[_; 2]> = self.0[from..to].iter().flat_map(around).filter(|free| !free.is_empty()).collect();
        self.0.drain(from..to);
        self.0.insert_many(from, left);
    }

    fn take(&mut self, count: u32) -> u32 {
        let Some(free) = self.0.iter_mut().find(|free| free.end - free.start >= count) else { return u32::MAX };
        free.start += count;
        free.start - count
    }

    /// Reserves the locations that the source gives.
    fn reserve_explicit(&mut self, module: &Module, storage: Storage) {
        for (_, variable) in located(module, storage) {
            if let Some(first) = variable.qualifiers.layout.location {
                self.reserve(first, count(module, variable));
            } else if let Some(block) = module.block_of(variable) {
                for member in &module.types[block].members {
                    if let Some(first) = member.qualifiers.layout.location {
                        self.reserve(first, location_count(&module.types, member.ty));
                    }
                }
            }
        }
    }
}

fn count(module: &Module, variable: &Variable) -> u32 {
    location_count(&module.types, module.vertex_type(variable))
}

/// How many locations all the inputs or all the outputs take.
pub(crate) fn location_total(module: &Module, storage: Storage) -> u64 {
    located(module, storage).map(|(_, variable)| u64::from(count(module, variable))).sum()
}

/// The inputs or outputs that have a location in Vulkan: all but the builtins. Vulkan has no bounding box, which is
/// only a hint, so that is an ordinary output which no stage reads.
pub(crate) fn located(module: &Module, storage: Storage) -> impl Iterator<Item = (VariableId, &Variable)> {
    module.variables.entries().filter(move |(_, variable)| {
        variable.storage == storage
            && matches!(variable.qualifiers.system, None | Some(SystemValue::BoundingBox))
            && !module.is_builtin_block(variable)
    })
}

pub(crate) fn first_location(module: &Module, variable: &Variable) -> Option<u32> {
    let of_first_member = || module.types[module.block_of(variable)?].members.first()?.qualifiers.layout.location;
    of_first_member().or(variable.qualifiers.layout.location)
}

/// Each output of `producer` with the input of `consumer` that reads it: by location if both have one, else by name.
pub fn connections(producer: &Module, consumer: &Module) -> Vec<(VariableId, VariableId)> {
    let place = |location, it: &Variable| (location, it.qualifiers.layout.component.unwrap_or(0), it.qualifiers.patch);
    let (mut by_location, mut by_name) = (FxHashMap::default(), FxHashMap::default());
    for (id, output) in located(producer, Storage::Output) {
        by_location.extend(first_location(producer, output).map(|location| (place(location, output), id)));
        by_name.insert(producer.interface_name(output), id);
    }
    let (mut connections, mut rest) = (Vec::new(), Vec::new());
    for (id, input) in located(consumer, Storage::Input) {
        let location = first_location(consumer, input);
        match location.and_then(|location| by_location.get(&place(location, input))) {
            Some(&output) => {
                connections.push((output, id));
                by_name.remove(producer.interface_name(&producer.variables[output]));
            }
            None => rest.push((id, location, consumer.interface_name(input))),
        }
    }
    connections.extend(rest.into_iter().filter_map(|(input, location, name)| {
        let output = *by_name.get(name)?;
        (location.is_none() || first_location(producer, &producer.variables[output]).is_none())
            .then_some((output, input))
    }));
    connections
}

pub(super) fn assign(modules: &mut [Module]) {
    modules.iter_mut().for_each(locate_members);
    let order = in_pipeline_order(modules);
    let (Some(&first), Some(&last)) = (order.first(), order.last()) else { return };
    for (index, storage) in [(first, Storage::Input), (last, Storage::Output)] {
        let mut free = Free::new();
        free.reserve_explicit(&modules[index], storage);
        assign_rest(&mut modules[index], storage, &mut free);
    }
    for &pair in order.array_windows::<2>() {
        let [producer, consumer] = modules.get_disjoint_mut(pair).expect("two stages");
        assign_between(producer, consumer);
    }
}

/// Bound attributes can leave no run of locations that is long enough for another.
pub(super) fn check_attributes(module: &Module, limit: u32) -> Result<(), Diagnostic> {
    let is_past_limit =
        |(_, it): &(_, &Variable)| first_location(module, it).unwrap_or(0).saturating_add(count(module, it)) > limit;
    let Some((_, attribute)) = located(module, Storage::Input).find(is_past_limit) else { return Ok(()) };
    let message = format!("beside the bound attributes, the {limit} locations have no room for `{}`", attribute.name);
    Err(Diagnostic::error(Code::ResourceLimit, attribute.span, message))
}

/// In SPIR-V either a block has a location or all its members have.
fn locate_members(module: &mut Module) {
    for id in module.variables.ids() {
        let variable = &module.variables[id];
        let is_varying = matches!(variable.storage, Storage::Input | Storage::Output);
        let Some(block) = module.block_of(variable).filter(|_| is_varying) else { continue };
        let mut layouts = module.types[block].members.iter().map(|member| &member.qualifiers.layout);
        if layouts.all(|layout| layout.location.or(layout.component).is_none()) {
            continue;
        }
        let mut next = module.variables[id].qualifiers.layout.location.take().unwrap_or(0);
        for index in 0..module.types[block].members.len() {
            let count = location_count(&module.types, module.types[block].members[index].ty);
            next =
                module.types[block].members[index].qualifiers.layout.location.get_or_insert(next).saturating_add(count);
        }
    }
}

fn assign_between(producer: &mut Module, consumer: &mut Module) {
    let mut free = Free::new();
    free.reserve_explicit(producer, Storage::Output);
    free.reserve_explicit(consumer, Storage::Input);
    let mut connections = connections(producer, consumer);
    connections.order_by_key(|&(output, _)| producer.interface_name(&producer.variables[output]));
    for (output, input) in connections {
        let given = [
            first_location(producer, &producer.variables[output]),
            first_location(consumer, &consumer.variables[input]),
        ];
        let location = given[0].or(given[1]).unwrap_or_else(|| free.take(count(producer, &producer.variables[output])));
        for (variable, given) in
            [&mut producer.variables[output], &mut consumer.variables[input]].into_iter().zip(given)
        {
            if given.is_none() {
                variable.qualifiers.layout.location = Some(location);
            }
        }
    }
    assign_rest(producer, Storage::Output, &mut free);
    assign_rest(consumer, Storage::Input, &mut free);
}

/// Attributes and colour outputs go in order of declaration. Varyings go in order of name, used or not, so that two
/// stages that declare the same ones agree even when they are compiled apart.
fn assign_rest(module: &mut Module, storage: Storage, free: &mut Free) {
    let lacking = located(module, storage).filter(|(_, variable)| first_location(module, variable).is_none());
    let mut rest: SmallVec<[VariableId; 16]> = lacking.map(|(id, _)| id).collect();
    if !matches!((module.language.stage, storage), (Stage::Vertex, Storage::Input) | (Stage::Fragment, Storage::Output))
    {
        let variables = &module.variables;
        rest.order_by_key(|&id| (variables[id].qualifiers.system, module.interface_name(&variables[id]), id));
    }
    for id in rest {
        module.variables[id].qualifiers.layout.location = Some(free.take(count(module, &module.variables[id])));
    }
}
