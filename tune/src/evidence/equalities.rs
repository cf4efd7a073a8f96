//! What goes into an equality of two floats that are both computed.
//!
//! Such sides are equal by construction, as in `clamp(uv, 0.0, 1.0) != uv`, or in rare draws, as two identifiers are. A
//! driver may round one side and not the other, or round two neighbours to one number, and no sample need show that.

use base::{Alu, IdVec, Value};
use nir::{Body, Op};

/// Whether each value is such a test, or a float on the way to one from the inputs and texels.
pub fn compared_exactly(body: &Body) -> IdVec<Value, bool> {
    let is_computed_float = |&value: &Value| body[value].ty.scalar.is_float() && !body.is_constant(value);
    let is_test = |&value: &Value| {
        matches!(body[value].op, Op::Alu(Alu::Equal | Alu::NotEqual))
            && body.operands(value).iter().all(is_computed_float)
    };
    let mut is_compared = IdVec::filled(false, body.len());
    let mut pending: Vec<Value> = body.values().filter(is_test).collect();
    while let Some(value) = pending.pop() {
        let is_new = !std::mem::replace(&mut is_compared[value], true);
        if is_new && matches!(body[value].op, Op::Alu(_) | Op::Shuffle(_) | Op::Phi | Op::Derivative(_)) {
            pending.extend(body.operands(value).iter().copied().filter(is_computed_float));
        }
    }
    is_compared
}
