//! Builtins whose inner steps can leave the 16-bit range although their operands and result fit.

use base::{Alu, AluFlags, Value};

use super::estimate::LARGEST;
use super::forward::Forward;
use super::tolerance::{Doubt, Tolerance};
use crate::ranges::Interval;
use crate::{Body, InstFlags, Op};

/// The lengths whose squares are normal 16-bit numbers, with room for rounding.
pub(super) const SAFE_LENGTHS: Interval = Interval::new(0.02, 250.0);
/// `mix` from something no larger than a colour is off by no more than a colour's own rounding.
const MOST_SAFE_MIX_START: f32 = 4.0;
/// The first count that a 16-bit shift takes modulo 16.
const WRAPPING_SHIFT: f32 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Formula {
    Safe,
    /// It is safe at 16 bits in a longer form.
    NeedsLongForm,
    Unsafe,
}

#[inline]
pub(super) fn of(body: &Body, forward: &Forward, value: Value, result: &Tolerance) -> Formula {
    let (inst, operands) = (&body[value], body.operands(value));
    let proven = |position: usize| forward.estimates[operands[position]].proven;
    let length = || forward.proven.length(body, operands[0]);
    let (is_safe, otherwise) = match inst.op {
        _ if inst.flags.contains(InstFlags::FRAGILE) => (false, Formula::Unsafe),
        // The plain length of a tiny vector is 0. That is as near as a colour needs, but no good as a divisor.
        Op::Alu(Alu::Length) if result.doubt < Doubt::Relative => {
            ((SAFE_LENGTHS.low..SAFE_LENGTHS.high).contains(&length().high), Formula::NeedsLongForm)
        }
        Op::Alu(Alu::Length | Alu::Normalize) => (length().is_within(SAFE_LENGTHS), Formula::NeedsLongForm),
        Op::Alu(Alu::Mix) => (proven(0).magnitude() <= MOST_SAFE_MIX_START, Formula::NeedsLongForm),
        Op::Alu(Alu::SmoothStep) => {
            let reach = |position: usize| forward.estimates[operands[position]].extreme.size;
            (reach(0) + reach(1) + reach(2) < LARGEST / 2.0, Formula::Unsafe)
        }
        Op::Alu(Alu::ShiftLeft | Alu::ShiftRight) => (proven(1).magnitude() < WRAPPING_SHIFT, Formula::Unsafe),
        Op::Alu(op) => (!op.is(AluFlags::FRAGILE) || !inst.ty.scalar.is_float(), Formula::Unsafe),
        _ => return Formula::Safe,
    };
    if is_safe { Formula::Safe } else { otherwise }
}

/// The typical length of a vector whose squares an instruction sums, if that sum overflows.
#[inline]
pub(super) fn overflowing_length(body: &Body, forward: &Forward, value: Value) -> Option<f32> {
    let Op::Alu(Alu::Length | Alu::Normalize) = body[value].op else { return None };
    let length = forward.typical.length(body, body.operands(value)[0]).high;
    (length * length > LARGEST).then_some(length)
}
