//! Joins two 16-bit scalar operations into one on a pair.
//!
//! Two operations join when each operand of one lies in the same register as the other's. Then neither depends on the
//! other, the pair can stand where the first one does, and no move is needed to feed it.

use base::{AluFlags, Arithmetic, IdVec, Precision, Scalar, Value, VectorType};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Body, InstFlags, Module, Op, Operands, Workspace, rewrite};

/// Where a scalar operand is held.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Register {
    Constant(Scalar),
    /// The first or second pair of lanes of a value.
    Of(Value, u8),
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    op: Op,
    ty: VectorType,
    precision: Precision,
    flags: InstFlags,
    /// The marker or jump before it, so that both run or neither does.
    block: Option<Value>,
    operands: SmallVec<[Register; 3]>,
}

pub(super) fn pair(module: &mut Module, workspace: &mut Workspace) {
    let partners = find_partners(&module.body);
    if partners.iter().all(Option::is_none) {
        return;
    }
    let mut pairs = FxHashMap::default();
    rewrite(module, workspace, |rewriter, value| {
        let (old, partner) = (rewriter.old, partners[value]?);
        if partner < value {
            return Some(rewriter.builder.lane(*pairs.get(&partner)?, 1));
        }
        // The later operation's operands may be moves that are still to come, so they are taken from their sources.
        let mut lane = |operand: Value| match old.trace((operand, 0)) {
            (source, _) if source > value && old.as_constant(source).is_none() => {
                (pairs[&partners[source].expect("it shares a register with an earlier value")], 1)
            }
            (source, lane) => (rewriter.mapped(source), lane),
        };
        let lanes = old.operands(value).iter().zip(old.operands(partner)).map(|(&a, &b)| [lane(a), lane(b)]);
        let lanes: SmallVec<[_; 3]> = lanes.collect();
        let operands: Operands = lanes.iter().map(|lanes| rewriter.builder.shuffle(lanes)).collect();
        let pair = rewriter.builder.instruction(old[value].op, old[value].ty.with_lanes(2), &operands);
        pairs.insert(value, pair);
        Some(rewriter.builder.lane(pair, 0))
    });
}

fn find_partners(body: &Body) -> IdVec<Value, Option<Value>> {
    let mut partners: IdVec<Value, Option<Value>> = IdVec::filled(None, body.len());
    let (mut waiting, mut block) = (FxHashMap::default(), None);
    for (value, inst) in body.insts() {
        match inst.op {
            op if op.is_control() => block = Some(value),
            Op::Alu(op) if inst.ty.lanes == 1 && !op.is(AluFlags::ACROSS_LANES) && is_16_bit(body, value) => {
                let register = |&operand: &Value| match body.trace((operand, 0)) {
                    (source, _) if body.as_constant(source).is_some() => Register::Constant(body[source].ty.scalar),
                    (source, lane) => {
                        Register::Of(partners[source].map_or(source, |other| other.min(source)), lane / 2)
                    }
                };
                let operands = body.operands(value).iter().map(register).collect();
                let key =
                    Key { op: inst.op, ty: inst.ty, precision: inst.precision, flags: inst.flags, block, operands };
                match waiting.remove(&key) {
                    Some(first) => (partners[first], partners[value]) = (Some(value), Some(first)),
                    None => drop(waiting.insert(key, value)),
                }
            }
            _ => {}
        }
    }
    partners
}

/// Whether it takes or gives 16-bit numbers.
fn is_16_bit(body: &Body, value: Value) -> bool {
    body.operands(value).iter().chain([&value]).any(|&value| body[value].ty.scalar.is_16_bit())
}
