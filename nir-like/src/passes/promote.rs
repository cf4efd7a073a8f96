//! Turns private variables into SSA values once every index into them is constant, as unrolling and inlining often
//! make it.

use base::{Arithmetic, IdVec, Lane, Order, Precision, Type, Types, Value, VectorType, limits};
use smallvec::SmallVec;

use crate::{Body, Builder, Local, Module, Op, Pass, Rewriter, Rules, VariableId, Workspace, run_pass};

/// Larger arrays would cost more in phis than they save.
const MOST_LEAVES: u64 = 256;

/// A scalar or vector in a variable, and perhaps one lane of it.
#[derive(Clone, Copy)]
struct Place {
    leaf: u32,
    lane: Option<u8>,
}

#[derive(Default)]
struct Promote {
    /// The type and precision of every local, in order.
    leaves: Vec<(VectorType, Precision)>,
    /// For each load and store of a promoted variable; `leaf` is its local.
    places: IdVec<Value, Option<Place>>,
}

pub fn promote_variables(module: &mut Module, workspace: &mut Workspace) {
    let Module { variables, types, body, .. } = &*module;
    let is_candidate = |id: VariableId| {
        let variable = &variables[id];
        variable.storage.is_private() && variable.initializer.is_none() && types.leaf_count(variable.ty) <= MOST_LEAVES
    };
    if !variables.ids().any(is_candidate) {
        return;
    }
    let mut promotable: IdVec<VariableId, bool> = variables.ids().map(is_candidate).collect();
    let mut pass = Promote { places: IdVec::filled(None, body.len()), ..Promote::default() };
    let accesses = || body.insts().filter_map(|(value, inst)| Some((value, inst.op.access()?.0)));
    for (value, id) in accesses() {
        if promotable[id] {
            pass.places[value] = locate(types, variables[id].ty, body, value);
            promotable[id] = pass.places[value].is_some();
        }
    }
    // At worst each leaf needs a phi operand at each marker and jump. What might pass the limit stays in memory.
    let edges = body.insts().filter(|(_, inst)| inst.op.is_control()).count();
    let most_leaves = (limits::PHI_OPERANDS / edges.max(1)) as u64;
    let mut first_leaf: IdVec<VariableId, u32> = IdVec::default();
    for (id, variable) in variables.entries() {
        promotable[id] &= pass.leaves.len() as u64 + types.leaf_count(variable.ty) <= most_leaves;
        first_leaf.push(pass.leaves.len() as u32);
        if promotable[id] {
            types.for_each_leaf(variable.ty, &variable.qualifiers, &mut |ty, qualifiers| {
                pass.leaves.push((ty, qualifiers.precision.unwrap_or(Precision::High)));
            });
        }
    }
    for (value, id) in accesses() {
        let place = pass.places[value].filter(|_| promotable[id]);
        pass.places[value] = place.map(|place| Place { leaf: first_leaf[id] + place.leaf, ..place });
    }
    if !pass.leaves.is_empty() {
        run_pass(module, workspace, Rules::Inexact, &mut pass);
    }
}

/// `None` unless this is a load or store whose path is constant and in bounds.
fn locate(types: &Types, mut ty: Type, body: &Body, access: Value) -> Option<Place> {
    let mut place = matches!(body[access].op, Op::Load(_) | Op::Store(_)).then_some(Place { leaf: 0, lane: None })?;
    for &step in body.path(access) {
        let index = body.as_constant(step)?.lanes[0];
        if index >= types.child_count(ty)? {
            return None;
        }
        match ty.as_vector() {
            Some(_) => place.lane = Some(index as u8),
            None => place.leaf += types.leaves_before(ty, index),
        }
        ty = types.child(ty, index)?;
    }
    Some(place)
}

impl Pass for Promote {
    fn start(&mut self, builder: &mut Builder) {
        for &(ty, precision) in &self.leaves {
            builder.attributes.precision = precision;
            let unset = builder.undefined(ty);
            builder.new_local(unset);
        }
    }

    fn instruction(&mut self, rewriter: &mut Rewriter<'_>, value: Value) -> Value {
        let Some(Place { leaf, lane }) = self.places[value] else { return rewriter.copy(value) };
        let held = rewriter.builder.get(Local(leaf));
        if let Op::Load(_) = rewriter.old[value].op {
            return lane.map_or(held, |lane| rewriter.builder.lane(held, lane));
        }
        let mut stored = rewriter.mapped(rewriter.old.operands(value)[0]);
        if let Some(lane) = lane {
            let pick = |at| if at == lane { (stored, 0) } else { (held, at) };
            let picks: SmallVec<[Lane; 4]> = (0..rewriter.builder.type_of(held).lanes).map(pick).collect();
            stored = rewriter.builder.shuffle(&picks);
        }
        rewriter.builder.set(Local(leaf), stored);
        stored
    }

    fn locals_set_in(&self, rewriter: &Rewriter<'_>, top: Value, locals: &mut Vec<Local>) {
        let inside = (top.0..rewriter.structure.partner(top).0).map(Value);
        let stores = inside.filter(|&value| matches!(rewriter.old[value].op, Op::Store(_)));
        locals.extend(stores.filter_map(|store| self.places[store]).map(|place| Local(place.leaf)));
        locals.order();
        locals.dedup();
    }
}
