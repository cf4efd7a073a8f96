//! OpenGL ES counts only the attributes and varyings in use against its limits, so a shader may declare far more.

use base::{IdVec, Stage, Storage};

use super::lay_out::{Options, in_pipeline_order};
use super::locations::{PORTABLE_LOCATIONS, connections, first_location, located, location_total};
use crate::{Module, VariableId};

/// Removes the attributes and varyings that nothing names, from each interface that might not fit a device with them.
/// Elsewhere they keep their places, so that commenting out a use moves nothing.
pub(super) fn remove_where_crowded(modules: &mut [Module], options: &Options) {
    let attribute_room =
        if options.binds_attributes { 0 } else { PORTABLE_LOCATIONS.min(options.attribute_limit.into()) };
    let order = in_pipeline_order(modules);
    for module in modules.iter_mut().filter(|module| module.language.stage == Stage::Vertex) {
        if location_total(module, Storage::Input) > attribute_room {
            remove_unused(module, Storage::Input, Vec::new());
        }
    }
    for &pair in order.array_windows::<2>() {
        let [producer, consumer] = modules.get_disjoint_mut(pair).expect("two stages");
        let total = location_total(producer, Storage::Output).max(location_total(consumer, Storage::Input));
        if total > PORTABLE_LOCATIONS {
            remove_unused(consumer, Storage::Input, Vec::new());
            let read = connections(producer, consumer).into_iter().map(|(output, _)| output).collect();
            remove_unused(producer, Storage::Output, read);
        }
    }
}

fn remove_unused(module: &mut Module, storage: Storage, spared: Vec<VariableId>) {
    let mut is_removed = IdVec::filled(false, module.variables.len());
    for (id, variable) in located(module, storage) {
        is_removed[id] = !variable.is_used && first_location(module, variable).is_none();
    }
    spared.into_iter().for_each(|id| is_removed[id] = false);
    module.remove_variables(&is_removed);
}
