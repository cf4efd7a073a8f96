//! Finds the loop variables that count. At 16 bits one may stop growing, or wrap, and the loop may never end.

use base::{Alu, Signature, Value};

use crate::analysis::{Cycle, CycleKind, Loops, Uses};
use crate::{Body, Op};

pub(super) struct Counting<'l> {
    pub cycle: &'l Cycle,
    /// What it is compared with.
    pub bound: Option<Value>,
}

impl<'l> Counting<'l> {
    /// A cycle counts if it is stepped and compared, or if it is added to by something that the loop does not change.
    /// Only its first phi gives it.
    pub fn of(body: &Body, loops: &'l Loops, uses: &Uses, phi: Value) -> Option<Self> {
        let cycle = loops.cycle_of(phi).filter(|cycle| cycle.members[0] == phi)?;
        if !matches!(cycle.kind, CycleKind::Sum | CycleKind::Product) && loops.counter(phi).is_none() {
            return None;
        }
        let comparisons = cycle.members.iter().flat_map(|&member| uses.of_value(member)).filter(
            |used| matches!(body[used.user].op, Op::Alu(op) if op.signature() == Signature::Test && op.arity() == 2),
        );
        let bound =
            comparisons.min_by_key(|used| used.user).map(|used| body.operands(used.user)[1 - used.position as usize]);
        let top = loops.starting_at(phi).top;
        let has_fixed_step = |&member: &Value| {
            matches!(body[member].op, Op::Alu(Alu::Add | Alu::Sub))
                && body.operands(member).iter().any(|&amount| is_fixed(body, amount, top, 3))
        };
        (bound.is_some() || cycle.members.iter().any(has_fixed_step)).then_some(Self { cycle, bound })
    }
}

/// Whether `value` is the same in every round of the loop that starts at `top`, looking only `depth` operands back.
fn is_fixed(body: &Body, value: Value, top: Value, depth: u32) -> bool {
    match body[value].op {
        _ if value < top => true,
        Op::Constant(_) | Op::Load(_) | Op::Alu(_) | Op::Shuffle(_) => {
            body.operands(value).iter().all(|&operand| depth > 0 && is_fixed(body, operand, top, depth - 1))
        }
        _ => false,
    }
}
