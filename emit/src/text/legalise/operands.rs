//! Other compilers refuse a constant divisor of zero, and a constant shift by the width or more, even in code that never
//! runs. GLSL only leaves their results undefined, so any constant that they accept will do instead.

use std::borrow::Cow;

use base::{Alu, Arithmetic, Value, Vector};
use nir::{Body, Inst, Module, Op, Workspace};

pub(super) fn bring_into_range(module: &mut Cow<'_, Module>) {
    let body = &module.body;
    if !body.insts().any(|(value, inst)| stand_in(body, inst, body.operands(value)).is_some()) {
        return;
    }
    nir::rewrite(module.to_mut(), &mut Workspace::default(), |rewriter, value| {
        // The new operands are asked, since a stand-in can fold into another zero, as `x % 1` does.
        let operands = rewriter.mapped_operands(value);
        let inst = &rewriter.old[value];
        let right = stand_in(rewriter.builder.body(), inst, &operands)?;
        let right = rewriter.builder.constant(right);
        Some(rewriter.builder.instruction(inst.op, inst.ty, &[operands[0], right]))
    });
}

/// What the right operand of an instruction must become, if it must change.
fn stand_in(body: &Body, inst: &Inst, operands: &[Value]) -> Option<Vector> {
    let is_shift = match inst.op {
        Op::Alu(Alu::ShiftLeft | Alu::ShiftRight) => true,
        Op::Alu(Alu::Div | Alu::Rem) if inst.ty.scalar.is_int() => false,
        _ => return None,
    };
    let right = written_constant(body, operands[1])?;
    let in_range = |lane: u32| if is_shift { lane % right.ty.scalar.bits() } else { lane.max(1) };
    let replaced = Vector::from_fn(right.ty, |lane| in_range(right.lanes[lane]));
    (replaced.as_slice() != right.as_slice()).then_some(replaced)
}

/// The constant that a value is written as. An undefined value is written as zero.
pub fn written_constant(body: &Body, value: Value) -> Option<Vector> {
    match body[value].op {
        Op::Undefined => Some(Vector::splat(body[value].ty, 0.0)),
        _ => body.as_constant(value).copied(),
    }
}
