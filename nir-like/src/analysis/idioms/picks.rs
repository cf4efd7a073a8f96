//! Finds the lane of a vector that an index picks at run time, which translation has written as a select for each lane.

use base::{Alu, Lane, Value};

use super::Steps;
use crate::{Body, Op};

/// `vector[index]`, or the first lane if the index is out of range.
#[derive(Clone, Copy, Debug)]
pub struct LanePick {
    pub vector: Value,
    pub index: Value,
}

/// The chain is `index == 3 ? vector.w : index == 2 ? vector.z : index == 1 ? vector.y : vector.x`. For two lanes it is one
/// select, which nothing would shorten.
pub(super) fn find(body: &Body, result: Value, steps: &mut Steps) -> Option<LanePick> {
    let (index, (vector, last), mut rest) = step(body, result)?;
    if last < 2 || last + 1 != body[vector].ty.lanes {
        return None;
    }
    for lane in (1..last).rev() {
        steps.push(rest);
        (_, _, rest) = step(body, rest).filter(|step| (step.0, step.1) == (index, (vector, lane)))?;
    }
    (as_lane(body, rest)? == (vector, 0)).then_some(LanePick { vector, index })
}

/// The parts of `index == N ? vector[N] : rest`.
fn step(body: &Body, select: Value) -> Option<(Value, Lane, Value)> {
    let (Op::Alu(Alu::Select), &[test, hit, rest]) = (body[select].op, body.operands(select)) else { return None };
    let (Op::Alu(Alu::Equal), &[index, number]) = (body[test].op, body.operands(test)) else { return None };
    let lane = as_lane(body, hit)?;
    let is_own_number = body[index].ty.scalar.is_int() && body.as_constant(number)?.int(0) == lane.1.into();
    is_own_number.then_some((index, lane, rest))
}

fn as_lane(body: &Body, value: Value) -> Option<Lane> {
    (matches!(body[value].op, Op::Shuffle(_)) && body[value].ty.lanes == 1).then(|| body.trace((value, 0)))
}
