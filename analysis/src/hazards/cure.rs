//! The fewest declarations to make highp.
//!
//! A phone rounds at each mediump variable, parameter and result, and in each operation that has no highp operand. So
//! the cure is every such declaration that holds a harmed value, and one more wherever harm starts in an operation.

use std::collections::BTreeSet;

use base::{Alu, IdVec, Order, Origin, OriginId, OriginKind, Value};
use nir::analysis::Uses;
use nir::error::{Analysis, Cause, Fault, Risk};
use nir::{Body, Module, Op};
use rustc_hash::FxHashSet;

use super::findings::{Finding, spreads_forwards};

#[derive(Default)]
pub struct Cure {
    pub raised: FxHashSet<OriginId>,
    /// The operations that are mediump through a builtin input alone, which nobody can redeclare.
    pub on_builtins: BTreeSet<Value>,
}

impl Cure {
    pub fn of(module: &Module, analysis: &Analysis, uses: &Uses, finding: &Finding) -> Self {
        let body = &module.body;
        let harmed = harmed_values(body, analysis, uses, finding);
        let declared = |value: Value| {
            let origin = body.source(value).reason.origin().filter(|_| body.may_narrow(value));
            origin.filter(|&id| is_declared(&module.origins[id]))
        };
        let mut raised: FxHashSet<_> =
            harmed.iter().filter(|&&value| is_holder(body[value].op)).filter_map(|&value| declared(value)).collect();

        // The operations that the cure so far makes highp.
        let (mut cured, mut on_builtins) = (FxHashSet::default(), BTreeSet::new());
        for &value in harmed.iter().filter(|&&value| !is_holder(body[value].op) && body.may_narrow(value)) {
            let inputs = operands_behind_shuffles(body, value);
            let is_highp = |&input: &Value| {
                cured.contains(&input)
                    || is_holder(body[input].op) && declared(input).is_some_and(|id| raised.contains(&id))
            };
            let only_moves = matches!(body[value].op, Op::Shuffle(_) | Op::Phi)
                && analysis.risks()[value].is_none_or(|risk| risk.operand.is_none());
            if !inputs.iter().any(is_highp) {
                match declared(value).or_else(|| inputs.iter().find_map(|&input| declared(input))) {
                    _ if only_moves => continue,
                    Some(origin) => _ = raised.insert(origin),
                    None => _ = on_builtins.insert(value),
                }
            }
            cured.insert(value);
        }
        Self { raised, on_builtins }
    }

    pub fn includes(&self, other: &Self) -> bool {
        other.raised.is_subset(&self.raised) && other.on_builtins.is_subset(&self.on_builtins)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        !other.raised.is_disjoint(&self.raised) || !self.on_builtins.is_empty() && !other.on_builtins.is_empty()
    }

    pub fn add(&mut self, other: Self) {
        self.raised.extend(other.raised);
        self.on_builtins.extend(other.on_builtins);
    }
}

fn is_declared(origin: &Origin) -> bool {
    origin.kind != OriginKind::Builtin && origin.precision.is_relaxed()
}

/// Whether the instruction has the precision of a declaration, whatever its operands are.
fn is_holder(op: Op) -> bool {
    matches!(op, Op::Alu(Alu::Relax) | Op::Load(_) | Op::Interpolate(..) | Op::Texture(_))
}

/// The numbers that an operation takes its precision from.
fn operands_behind_shuffles(body: &Body, value: Value) -> Vec<Value> {
    let behind = |&operand: &Value| match body[operand].op {
        Op::Shuffle(_) => [&[operand], body.operands(operand)].concat(),
        _ => vec![operand],
    };
    let is_number = |operand: &&Value| body[**operand].ty.scalar != base::Scalar::Bool;
    body.operands(value).iter().filter(is_number).flat_map(behind).collect()
}

/// The values that need 32 bits for the sake of one finding, in program order.
fn harmed_values(body: &Body, analysis: &Analysis, uses: &Uses, finding: &Finding) -> Vec<Value> {
    let Risk { fault, consumer, is_measured, .. } = finding.risk;
    // Once there is evidence, what is merely doubted can stay. But a difference needs all of both its
    // sides, and a loop all that it magnifies.
    let takes_doubts = !is_measured || matches!(consumer.cause, Cause::Difference | Cause::Feedback);
    let is_harmed = |risk: &Risk| match risk.fault {
        Fault::Operand | Fault::Unvouched => false,
        _ if fault == Fault::LostBits => risk.fault == fault,
        _ => risk.is_measured || takes_doubts || risk.confidence >= finding.risk.confidence,
    };
    let shares_fault = |risk: &Risk| match spreads_forwards(fault) {
        true => risk.fault == fault && risk.operand.is_none(),
        false => body.source(risk.consumer.at).span == body.source(consumer.at).span || takes_doubts && is_measured,
    };
    let risks: &IdVec<Value, Option<Risk>> = analysis.risks();
    let mut harmed: FxHashSet<Value> = finding.values.iter().copied().collect();
    // The use may take several values that are not computed from each other.
    let has_same_use = |risk: &Risk| {
        let is_alike = !spreads_forwards(fault) || fault == Fault::Underflow && spreads_forwards(risk.fault);
        is_alike && is_harmed(risk) && body.source(risk.consumer.at).span == body.source(consumer.at).span
    };
    if takes_doubts {
        harmed.extend(body.values().filter(|&value| risks[value].as_ref().is_some_and(has_same_use)));
    }
    let mut spread = |neighbours: &dyn Fn(Value) -> Vec<Value>, accepts: &dyn Fn(&Risk) -> bool| {
        let mut pending: Vec<Value> = harmed.iter().copied().collect();
        while let Some(value) = pending.pop() {
            let accepted = neighbours(value).into_iter().filter(|&next| risks[next].as_ref().is_some_and(accepts));
            pending.extend(accepted.filter(|&next| harmed.insert(next)));
        }
    };
    let users = |value| {
        let is_before_use =
            |&user: &Value| spreads_forwards(fault) || user != consumer.at || consumer.cause == Cause::Sum;
        let takes_value = |&user: &Value| !matches!(body[user].op, Op::Texture(_) | Op::Load(_));
        uses.of_value(value).iter().map(|used| used.user).filter(is_before_use).filter(takes_value).collect()
    };
    spread(&users, &|risk| is_harmed(risk) && shares_fault(risk));
    if !spreads_forwards(fault) {
        // What a sample or a load is looked up by has uses, and findings, of its own.
        let operands = |value| match body[value].op {
            Op::Texture(_) | Op::Load(_) | Op::Interpolate(..) => Vec::new(),
            _ => body.operands(value).to_vec(),
        };
        spread(&operands, &is_harmed);
    }
    let mut harmed: Vec<_> = harmed.into_iter().collect();
    harmed.order();
    harmed
}
