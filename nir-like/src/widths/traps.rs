//! Keeps at 32 bits what is legal at 16 but known to go badly there.

use base::{Alu, AluFlags, IdVec, Value};

use super::{Width, Widths};
use crate::{Body, InstFlags, Module, Op};

/// Why a value must not be narrowed on the way to its users.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Misfit {
    None,
    /// It counts the rounds of a loop, and might stop growing or wrap short of the bound.
    Counter,
    /// It may be too small for 16 bits, like a guard against division by zero.
    Tiny,
    Huge,
}

#[derive(Default)]
pub(super) struct Scratch {
    misfits: IdVec<Value, Misfit>,
}

pub(super) fn avoid(module: &Module, widths: &mut Widths, scratch: &mut Scratch) {
    let (body, misfits) = (&module.body, &mut scratch.misfits);
    misfits.clear();
    misfits.resize(body.len(), Misfit::None);
    for (value, inst) in body.insts() {
        if let Some(constant) = body.as_constant(value).filter(|constant| !constant.fits_16_bits()) {
            misfits[value] = if constant.floats().any(|x| x.abs() > 1.0) { Misfit::Huge } else { Misfit::Tiny };
        }
        if widths.of_values[value] != Width::Open {
            continue;
        }
        let operands = body.operands(value);
        let worst = operands.iter().map(|&operand| misfits[operand]).max().unwrap_or(Misfit::None);
        misfits[value] = match inst.op {
            Op::Phi if is_counter(body, value) => Misfit::Counter,
            Op::Alu(Alu::ShiftLeft) if !is_short_shift(body, operands[1]) => Misfit::Huge,
            _ if passes_on(body, value, worst, misfits) => worst,
            _ => Misfit::None,
        };
        let meets_misfit = match worst {
            Misfit::Counter => matches!(inst.op, Op::Alu(Alu::Less | Alu::LessEqual | Alu::Equal | Alu::NotEqual)),
            misfit => misfit != Misfit::None,
        };
        if meets_misfit || misfits[value] != Misfit::None || is_fragile(body, value) {
            widths.of_values[value] = Width::Wide;
        }
    }
}

/// Whether a loop's phi is advanced by adding something that the loop does not compute.
fn is_counter(body: &Body, phi: Value) -> bool {
    body.operands(phi).iter().any(|&next| next > phi && advances(body, next, phi))
}

fn advances(body: &Body, next: Value, phi: Value) -> bool {
    let is_fixed = |step: Value| {
        let is_read = |operand: &Value| body.as_constant(*operand).is_some();
        step < phi || matches!(body[step].op, Op::Constant(_) | Op::Load(_)) && body.operands(step).iter().all(is_read)
    };
    match (body[next].op, body.operands(next)) {
        (Op::Alu(Alu::Add | Alu::Sub), &[a, b]) => {
            body[next].ty.lanes == 1 && (a == phi && is_fixed(b) || b == phi && is_fixed(a))
        }
        (Op::Alu(Alu::Relax), &[stored]) => advances(body, stored, phi),
        _ => false,
    }
}

fn is_short_shift(body: &Body, count: Value) -> bool {
    body.as_constant(count).is_some_and(|count| count.as_slice().iter().all(|&count| count < 8))
}

/// Whether the result may be as much of a misfit as the worst operand.
fn passes_on(body: &Body, value: Value, worst: Misfit, misfits: &IdVec<Value, Misfit>) -> bool {
    let operands = body.operands(value);
    match (worst, body[value].op) {
        (Misfit::None, _) => false,
        (Misfit::Counter, Op::Alu(Alu::Relax)) => true,
        (Misfit::Counter, _) => {
            operands.iter().any(|&operand| body[operand].op == Op::Phi && advances(body, value, operand))
        }
        (_, Op::Shuffle(_) | Op::Phi | Op::Store(_)) => true,
        (
            _,
            Op::Alu(Alu::Relax | Alu::Select | Alu::Neg | Alu::Abs | Alu::Convert | Alu::Add | Alu::Sub | Alu::Mul),
        ) => true,
        (_, Op::Alu(Alu::Max | Alu::Min | Alu::Clamp | Alu::Mix | Alu::Dot)) => true,
        (Misfit::Huge, Op::Alu(Alu::Or | Alu::Xor | Alu::And | Alu::Not | Alu::ShiftLeft | Alu::Floor | Alu::Ceil)) => {
            true
        }
        (Misfit::Huge, Op::Alu(Alu::Div)) => misfits[operands[1]] != Misfit::Huge,
        _ => false,
    }
}

fn is_fragile(body: &Body, value: Value) -> bool {
    match body[value].op {
        _ if body[value].flags.contains(InstFlags::FRAGILE) => true,
        Op::Alu(Alu::ShiftRight) => body
            .as_constant(body.operands(value)[1])
            .is_none_or(|count| count.as_slice().iter().any(|&count| count >= 16)),
        Op::Alu(Alu::Mix) => false,
        Op::Alu(op) => op.is(AluFlags::FRAGILE) && body[value].ty.scalar.is_float(),
        _ => false,
    }
}

impl Scratch {
    /// Whether `x + (y - x) * t`, which is how GPUs compute `mix`, could lose the smaller end to the larger.
    pub fn is_lopsided_mix(&self, _body: &Body, _mix: Value) -> bool {
        true
    }
}
