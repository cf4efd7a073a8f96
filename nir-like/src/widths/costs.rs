//! The cost model: what each operation saves at 16 bits, and what each conversion costs.

use base::{Alu, IdVec, Value};
use smallvec::SmallVec;

use super::cut::{Graph, UNBOUNDED};
use super::roles::{Demand, width_of};
use super::{Width, Widths, remedies};
use crate::analysis::{Use, Uses};
use crate::{Body, InstFlags, Module, Op, VariableId};

/// What one scalar operation saves at 16 bits: half its cost.
const SAVING: i32 = 16;
/// One lane of a conversion costs a 16-bit operation, and a little more so that a tie has fewer instructions.
const CONVERSION: i32 = 17;
/// Mobile GPUs convert floats as they load, sample or store them.
const FOLDED_CONVERSION: i32 = 1;
/// What work counts for at each depth of loops.
const LOOP_WEIGHTS: [i32; 4] = [1, 4, 16, 64];

/// In place of a node, for a width that is fixed.
const WIDE: u32 = u32::MAX;
const NARROW: u32 = u32::MAX - 1;

/// The nodes of a value and its users.
type Pins = SmallVec<[u32; 8]>;

#[derive(Clone, Copy)]
struct Definition {
    node: u32,
    weight: i32,
    /// Whether it only moves what was loaded, and whether it is only moved on to be stored.
    is_loaded: bool,
    is_stored: bool,
}

#[derive(Default)]
pub(super) struct Scratch {
    graph: Graph,
    definitions: IdVec<Value, Definition>,
    variable_nodes: IdVec<VariableId, u32>,
}

fn is_move(op: Op) -> bool {
    matches!(op, Op::Shuffle(_) | Op::Alu(Alu::Neg | Alu::Abs | Alu::Relax | Alu::Narrow | Alu::Widen))
}

/// Decides every open width.
pub(super) fn choose(module: &Module, uses: &Uses, widths: &mut Widths, scratch: &mut Scratch) {
    let body = &module.body;
    scratch.add_nodes(body, widths);
    body.values().rev().for_each(|value| scratch.add_conversions(body, widths, value, uses.of_value(value)));
    scratch.graph.solve();
    let values = widths.of_values.iter_mut().zip(scratch.definitions.iter().map(|definition| definition.node));
    let variables = widths.of_variables.iter_mut().zip(scratch.variable_nodes.iter().copied());
    for (width, node) in values.chain(variables).filter(|(width, _)| **width == Width::Open) {
        *width = if scratch.graph.is_wide(node) { Width::Wide } else { Width::Narrow };
    }
}

impl Scratch {
    #[inline]
    fn node_for(&mut self, width: Width, gain: i32) -> u32 {
        match width {
            Width::Wide => WIDE,
            Width::Narrow => NARROW,
            Width::Open => self.graph.add_node(gain),
        }
    }

    fn add_nodes(&mut self, body: &Body, widths: &Widths) {
        self.graph.clear();
        self.definitions.clear();
        self.variable_nodes.clear();
        for &width in widths.of_variables.iter() {
            let node = self.node_for(width, 0);
            self.variable_nodes.push(node);
        }
        for ((value, inst), depth) in body.insts().zip(body.loop_depths().map(usize::from)) {
            let (weight, width) = (LOOP_WEIGHTS[depth.min(LOOP_WEIGHTS.len() - 1)], widths.of_values[value]);
            let lanes = || u32::from(body[body.operands(value)[0]].ty.lanes);
            let saving = |cost: u32| SAVING * weight * cost as i32;
            let node = match inst.op {
                _ if width != Width::Open => self.node_for(width, 0),
                Op::Load(variable) | Op::Store(variable) => self.variable_nodes[variable],
                Op::Alu(op) if inst.flags.contains(InstFlags::LONG_FORM) => {
                    self.graph.add_node(saving(op.cost() * lanes()) - saving(remedies::extra_cost(op, lanes())))
                }
                Op::Alu(op) if op != Alu::Widen => self.graph.add_node(saving(op.cost() * lanes())),
                Op::Derivative(_) => self.graph.add_node(saving(lanes())),
                _ => self.graph.add_node(0),
            };
            let is_loaded = match inst.op {
                Op::Constant(_) | Op::Undefined | Op::Load(_) | Op::Texture(_) | Op::Interpolate(..) => true,
                op => is_move(op) && body.operands(value).iter().all(|&operand| self.definitions[operand].is_loaded),
            };
            let is_stored = matches!(inst.op, Op::Store(_));
            self.definitions.push(Definition { node, weight, is_loaded, is_stored });
        }
    }

    /// The node whose width a use asks for, unless any width will do.
    #[inline]
    fn wanted_by(&self, body: &Body, widths: &Widths, value: Value, Use { user, position }: Use) -> Option<u32> {
        match widths.demands[user].at(position as usize) {
            Demand::Own => Some(self.definitions[user].node),
            _ if body[user].op == Op::Alu(Alu::Narrow) => Some(NARROW),
            Demand::Unchanged if width_of(body[value].ty) == Width::Narrow => Some(NARROW),
            Demand::Unchanged => Some(WIDE),
            Demand::Any => None,
        }
    }

    /// A value is converted once if any user wants the other width. Users come first, so `is_stored` is known for them.
    #[inline]
    fn add_conversions(&mut self, body: &Body, widths: &Widths, value: Value, uses: &[Use]) {
        let Definition { node, weight, is_loaded, .. } = self.definitions[value];
        let inst = &body[value];
        if inst.ty.scalar == base::Scalar::Bool || matches!(inst.op, Op::Constant(_) | Op::Undefined) {
            return;
        }
        // Between two fixed widths there is nothing to decide, unless the use shows that a move is not stored.
        let is_settled = |wanted: u32| wanted == node && node >= NARROW && !is_move(inst.op);
        let mut wishes = SmallVec::<[(u32, Value); 8]>::new();
        for &used in uses.iter().rev() {
            if let Some(wanted) = self.wanted_by(body, widths, value, used).filter(|&wanted| !is_settled(wanted)) {
                wishes.push((wanted, used.user));
            }
        }
        if wishes.is_empty() {
            return;
        }
        let cost = |weight: i32, folds: bool| match folds && inst.ty.scalar.is_float() {
            true => FOLDED_CONVERSION,
            false => CONVERSION * weight * i32::from(inst.ty.lanes),
        };
        if let [(only, user)] = wishes[..] {
            let user = self.definitions[user];
            self.definitions[value].is_stored = is_move(inst.op) && user.is_stored;
            return self.charge_pair(node, only, cost(weight.min(user.weight), is_loaded || user.is_stored));
        }
        let [mut computing, mut after_loop, mut storing] = <[Pins; 3]>::default();
        let mut later_weight = 1;
        for (wanted, user) in wishes {
            let user = self.definitions[user];
            let pins = if user.is_stored {
                &mut storing
            } else if user.weight < weight {
                later_weight = later_weight.max(user.weight);
                &mut after_loop
            } else {
                &mut computing
            };
            if pins.last() != Some(&wanted) {
                pins.push(wanted);
            }
        }
        self.definitions[value].is_stored = is_move(inst.op) && computing.is_empty() && after_loop.is_empty();
        let groups = [
            (&mut computing, weight, is_loaded),
            (&mut after_loop, later_weight, is_loaded),
            (&mut storing, weight, true),
        ];
        for (pins, weight, folds) in groups {
            if !pins.is_empty() {
                pins.push(node);
                self.charge_unless_equal(pins, cost(weight, folds));
            }
        }
    }

    /// [`Self::charge_unless_equal`] for two pins, which is by far the most common case.
    #[inline]
    fn charge_pair(&mut self, a: u32, b: u32, cost: i32) {
        match (a.min(b), a.max(b)) {
            (NARROW.., _) => {}
            (open, WIDE) => self.graph.add_gain(open, -cost),
            (open, NARROW) => self.graph.add_gain(open, cost),
            _ => self.graph.connect(a, b, cost, cost),
        }
    }

    /// Adds `cost` unless all the pins have one width.
    fn charge_unless_equal(&mut self, pins: &mut Pins, cost: i32) {
        let (has_wide, has_narrow) = (pins.contains(&WIDE), pins.contains(&NARROW));
        pins.retain(|pin| *pin < NARROW);
        let graph = &mut self.graph;
        match (pins.as_slice(), has_wide, has_narrow) {
            ([], ..) | (_, true, true) | ([_], false, false) => {}
            (&[only], ..) => graph.add_gain(only, if has_wide { -cost } else { cost }),
            (&[a, b], false, false) => graph.connect(a, b, cost, cost),
            _ => {
                // `any_wide` is wide if some pin is, and `all_wide` can be only if they all are.
                let any_wide = (!has_wide).then(|| graph.add_node(if has_narrow { cost } else { 0 }));
                let all_wide = (!has_narrow).then(|| graph.add_node(if has_wide { -cost } else { 0 }));
                for &pin in pins.iter() {
                    any_wide.into_iter().for_each(|any_wide| graph.connect(pin, any_wide, UNBOUNDED, 0));
                    all_wide.into_iter().for_each(|all_wide| graph.connect(all_wide, pin, UNBOUNDED, 0));
                }
                if let Some((any_wide, all_wide)) = any_wide.zip(all_wide) {
                    graph.connect(any_wide, all_wide, cost, 0);
                }
            }
        }
    }
}
