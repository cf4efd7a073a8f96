//! Removes what a stage gives and the next does not read, and so the code that computes it.

use base::{Arithmetic, IdVec, Lane, Stage, Storage, Value, VectorType};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Accesses, Varying, as_private, is_pinned};
use crate::interface::{connections, located};
use crate::{Module, Op, VariableId, Workspace, rewrite};

/// Says whether the producer's code has changed.
pub(super) fn remove_stores(producer: &mut Module, consumer: &Module, workspace: &mut Workspace) -> bool {
    // The lanes to keep, of each store that loses some.
    let mut trimmed: FxHashMap<Value, u8> = FxHashMap::default();
    workspace.liveness.find(consumer);
    for varying in Varying::all(producer, consumer) {
        let is_read = varying.read_scalars(&workspace.liveness);
        for store in varying.stores.iter().filter(|store| store.scalars().any(|(_, scalar)| !is_read[scalar])) {
            trimmed.insert(store.access, store.scalars().map(|(lane, scalar)| u8::from(is_read[scalar]) << lane).sum());
        }
    }

    let (in_producer, (is_dead_output, _)) = (Accesses::of(producer), unread(producer, consumer));
    let mut has_new_privates = false;
    for id in producer.variables.ids() {
        let is_store = |&access: &Value| producer.body[access].op == Op::Store(id);
        if !is_dead_output[id] {
            continue;
        } else if in_producer.0[id].iter().all(is_store) {
            trimmed.extend(in_producer.0[id].iter().map(|&store| (store, 0)));
            continue;
        }
        // The producer reads it back. In a patch, so may the other invocations.
        if producer.language.stage != Stage::TessControl && producer.block_of(&producer.variables[id]).is_none() {
            let variable = &mut producer.variables[id];
            variable.storage = Storage::Private;
            variable.qualifiers = as_private(variable.qualifiers);
            has_new_privates = true;
        }
    }

    if !trimmed.is_empty() {
        trim_stores(producer, &trimmed, workspace);
    }
    has_new_privates || !trimmed.is_empty()
}

/// Removes the inputs and outputs that have lost all their accesses.
pub(super) fn remove_variables(producer: &mut Module, consumer: &mut Module) {
    let (in_producer, (mut is_dead_output, is_dead_input)) = (Accesses::of(producer), unread(producer, consumer));
    producer.variables.ids().for_each(|id| is_dead_output[id] &= in_producer.0[id].is_empty());
    producer.remove_variables(&is_dead_output);
    consumer.remove_variables(&is_dead_input);
}

/// Which outputs, and which inputs, carry nothing that the consumer reads.
fn unread(producer: &Module, consumer: &Module) -> (IdVec<VariableId, bool>, IdVec<VariableId, bool>) {
    let (in_consumer, mut inputs) = (Accesses::of(consumer), IdVec::filled(false, consumer.variables.len()));
    for (id, input) in located(consumer, Storage::Input) {
        inputs[id] = in_consumer.0[id].is_empty() && !is_pinned(consumer, input);
    }
    let mut outputs = IdVec::filled(false, producer.variables.len());
    located(producer, Storage::Output).for_each(|(id, output)| outputs[id] = !is_pinned(producer, output));
    for (output, input) in connections(producer, consumer) {
        outputs[output] &= inputs[input];
    }
    (outputs, inputs)
}

/// The lanes that nothing reads become zero, until packing takes their room away.
fn trim_stores(producer: &mut Module, trimmed: &FxHashMap<Value, u8>, workspace: &mut Workspace) {
    rewrite(producer, workspace, |rewriter, store| {
        let (kept, mut operands) = (*trimmed.get(&store)?, rewriter.mapped_operands(store));
        let (builder, data) = (&mut *rewriter.builder, operands[0]);
        if kept == 0 {
            return Some(data);
        }
        let zero = builder.number_like(data, 0.0);
        let pick = |lane: u8| (if kept >> lane & 1 != 0 { data } else { zero }, lane);
        let lanes: SmallVec<[Lane; 4]> = (0..builder.type_of(data).lanes).map(pick).collect();
        operands[0] = builder.shuffle(&lanes);
        Some(builder.instruction(rewriter.old[store].op, VectorType::NONE, &operands))
    });
}
