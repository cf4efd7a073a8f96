//! Code that may pass on every sample and still fail at another moment, because its error shows only in rare states.

use base::{Alu, IdVec, Value};
use nir::error::Analysis;
use nir::{Body, Op};

/// A phase that is proven to stay below this keeps its fraction well enough for the samples to judge.
const SMALL_PHASE: f32 = 16.0;

fn is_computed_float(body: &Body, value: Value) -> bool {
    body[value].ty.scalar.is_float() && !body.is_constant(value)
}

/// Marks the `ends`, and the floats on the way to them from the inputs, the texels and the values that `is_start`.
pub fn on_the_way_to(body: &Body, mut ends: Vec<Value>, is_start: &dyn Fn(Value) -> bool) -> IdVec<Value, bool> {
    let mut is_marked = IdVec::filled(false, body.len());
    let mut is_followed = is_marked.clone();
    while let Some(value) = ends.pop() {
        is_marked[value] = true;
        let is_computed = matches!(body[value].op, Op::Alu(_) | Op::Shuffle(_) | Op::Phi | Op::Derivative(_));
        if is_computed && !std::mem::replace(&mut is_followed[value], true) {
            for &operand in body.operands(value).iter().filter(|&&operand| is_computed_float(body, operand)) {
                is_marked[operand] = true;
                ends.extend((!is_start(operand)).then_some(operand));
            }
        }
    }
    is_marked
}

/// Each equality of two computed floats, and what goes into it.
///
/// Such sides are equal by construction, as in `clamp(uv, 0.0, 1.0) != uv`, or in rare draws, as two identifiers are. A
/// driver may round one side and not the other, or round two neighbours to one number.
pub fn compared_exactly(body: &Body) -> IdVec<Value, bool> {
    let is_test = |&value: &Value| {
        matches!(body[value].op, Op::Alu(Alu::Equal | Alu::NotEqual))
            && body.operands(value).iter().all(|&side| is_computed_float(body, side))
    };
    on_the_way_to(body, body.values().filter(is_test).collect(), &|_| false)
}

fn wraps(op: Op) -> bool {
    use Alu::{Ceil, Cos, Floor, Fract, Mod, RoundEven, Sin, Tan, Trunc};
    matches!(op, Op::Alu(Fract | Floor | Ceil | Trunc | RoundEven | Mod | Sin | Cos | Tan))
}

/// Each function that wraps or steps in code that `is_faded`, with what goes into it.
///
/// Only samples can tell how often a rounding lands on the wrong side of a step, and here they show nothing.
pub fn faded_steps(body: &Body, is_faded: &dyn Fn(Value) -> bool) -> IdVec<Value, bool> {
    let steps = |op: Op| wraps(op) || matches!(op, Op::Alu(Alu::Step | Alu::Sign));
    on_the_way_to(body, body.values().filter(|&value| steps(body[value].op) && is_faded(value)).collect(), &|_| false)
}

/// Each function that wraps or steps, with what goes into it, if that may be large.
///
/// Hashes, stripes and waves are made so. An effect may be faded out while it is recorded, and its phase may grow later.
pub fn phases(body: &Body, analysis: &Analysis) -> IdVec<Value, bool> {
    let is_small = |value: Value| analysis.estimate(value).proven.magnitude() <= SMALL_PHASE;
    let ends = body.values().filter(|&value| wraps(body[value].op) && !is_small(body.operands(value)[0]));
    on_the_way_to(body, ends.collect(), &is_small)
}

/// Each difference of two inputs with three lanes, and those inputs. They may be places, which move far from the origin.
pub fn offsets(body: &Body) -> IdVec<Value, bool> {
    let mut is_input = IdVec::<Value, bool>::with_capacity(body.len());
    for (value, inst) in body.insts() {
        let is_move = matches!(inst.op, Op::Shuffle(_) | Op::Alu(Alu::Neg | Alu::Relax));
        let moves_input = is_move && body.operands(value).iter().all(|&operand| is_input[operand]);
        is_input.push(moves_input || matches!(inst.op, Op::Load(_)));
    }
    let is_offset = |&value: &Value| {
        (body[value].op, body[value].ty.lanes) == (Op::Alu(Alu::Sub), 3)
            && body.operands(value).iter().all(|&side| is_input[side] && is_computed_float(body, side))
    };
    on_the_way_to(body, body.values().filter(is_offset).collect(), &|_| false)
}
