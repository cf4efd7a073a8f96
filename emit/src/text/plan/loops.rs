//! Finds the loops that can have a `while` or `for` header.

use base::{Alu, Scalar, Value};
use nir::{Body, Module, Op, Structure};
use rustc_hash::FxHashMap;

use super::{Profile, is_invariant};

/// A loop whose first branch does nothing but leave it.
pub(super) struct LoopShape {
    pub counter: Option<Counter>,
}

/// A phi that the test reads, and that every round changes by the same amount.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::text) struct Counter {
    pub phi: Value,
    pub step: Alu,
    pub amount: Value,
}

pub(super) fn find_shapes(module: &Module, structure: &Structure, profile: &Profile) -> FxHashMap<Value, LoopShape> {
    let body = &module.body;
    let shape = |top: Value| {
        let test = first_test(body, top, structure.partner(top))?;
        let is_tested = |phi: &Value| reads(body, body.operands(test)[0], *phi, 3);
        // A target without 16-bit integers must wrap each step, which a header cannot say.
        let can_step = |phi: &Value| match body[*phi].ty.scalar {
            Scalar::I16 | Scalar::U16 if !profile.has_16_bit_integers => false,
            _ => body[*phi].ty.lanes == 1,
        };
        let counter = body
            .phis_after(top)
            .filter(can_step)
            .filter(is_tested)
            .find_map(|phi| as_counter(module, top, phi, profile));
        Some((top, LoopShape { counter }))
    };
    body.values().filter(|&value| body[value].op == Op::Loop).filter_map(shape).collect()
}

fn first_test(body: &Body, top: Value, end: Value) -> Option<Value> {
    let mut ops = (top.0 + 1..end.0).map(Value).filter(|&value| !super::is_literal(body[value].op));
    let branch = ops.find(|&value| body[value].op.is_control())?;
    let arms = [ops.next()?, ops.next()?, ops.next()?].map(|value| body[value].op);
    let only_leaves = matches!(arms, [Op::Else, Op::Break, Op::EndIf] | [Op::Break, Op::Else, Op::EndIf]);
    (body[branch].op == Op::If && only_leaves).then_some(branch)
}

fn reads(body: &Body, value: Value, phi: Value, depth: u32) -> bool {
    let operands = if matches!(body[value].op, Op::Alu(_)) && depth > 0 { body.operands(value) } else { &[] };
    value == phi || operands.iter().any(|&operand| reads(body, operand, phi, depth - 1))
}

fn as_counter(module: &Module, top: Value, phi: Value, profile: &Profile) -> Option<Counter> {
    let body = &module.body;
    let step_of = |&next: &Value| {
        let (step, amount) = match (body[next].op, body.operands(next)) {
            (Op::Alu(step @ (Alu::Add | Alu::Sub)), &[counted, amount]) if counted == phi => (step, amount),
            (Op::Alu(Alu::Add), &[amount, counted]) if counted == phi => (Alu::Add, amount),
            _ => return None,
        };
        let is_in_reach = amount < top || is_invariant(module, amount);
        let keeps_precision = !profile.has_precision_qualifiers || body[next].precision <= body[phi].precision;
        (is_in_reach && keeps_precision).then_some(Counter { phi, step, amount })
    };
    let mut steps = body.operands(phi)[1..].iter().map(step_of);
    let counter = steps.next()??;
    steps.all(|step| step == Some(counter)).then_some(counter)
}
