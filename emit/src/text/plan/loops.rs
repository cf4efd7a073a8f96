//! Chooses the loops that get a `while` or `for` header.

use base::{Alu, Scalar, Value};
use nir::analysis::{self, Loop, Loops};
use nir::{Body, Module, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Profile, is_invariant};
use crate::text::counted::Counted;

/// The header of a loop whose first branch does nothing but leave it.
pub(super) struct Header {
    /// With one, the loop is a `for`.
    pub counter: Option<Counter>,
}

/// The counter that a `for` starts and steps.
#[derive(Clone, Copy)]
pub(in crate::text) struct Counter {
    pub phi: Value,
    /// `Add` or `Sub`.
    pub step: Alu,
    pub amount: Value,
}

/// The headers, by the tops of their loops.
pub(super) fn find_headers(module: &Module, profile: &Profile) -> FxHashMap<Value, Header> {
    let body = &module.body;
    let loops = Loops::of(body);
    let header = |&Loop { top, leading_test, .. }: &Loop| {
        let tested = read_by_test(body, top, leading_test?);
        let mut candidates = loops.counters_of(body, top).filter(|counter| tested.contains(&counter.phi));
        Some((top, Header { counter: candidates.find_map(|counter| fit_to_header(module, top, counter, profile)) }))
    };
    loops.all().iter().filter_map(header).collect()
}

/// The same, where only the loops that Appendix A allows have a header.
pub(super) fn counted_headers(body: &Body, counted: &Counted) -> FxHashMap<Value, Header> {
    let header = |top| {
        let it = counted.starting_at(top)?;
        Some((top, Header { counter: Some(Counter { phi: it.phi, step: it.step.op, amount: it.step.amount }) }))
    };
    body.values().filter_map(header).collect()
}

/// The values from which the arithmetic between the top of a loop and its first branch computes that branch's condition.
fn read_by_test(body: &Body, top: Value, test: Value) -> FxHashSet<Value> {
    let mut read: FxHashSet<Value> = body.operands(test).iter().copied().collect();
    for value in (top.0..test.0).rev().map(Value) {
        if matches!(body[value].op, Op::Alu(_)) && read.contains(&value) {
            read.extend(body.operands(value));
        }
    }
    read
}

/// The counter as the last clause of a `for` steps it, if that clause can.
fn fit_to_header(module: &Module, top: Value, counter: &analysis::Counter, profile: &Profile) -> Option<Counter> {
    let body = &module.body;
    let phi = body[counter.phi];
    let analysis::Step { op, amount, .. } = counter.steady_step()?;
    // A target without 16-bit integers must wrap each step.
    let must_wrap = matches!(phi.ty.scalar, Scalar::I16 | Scalar::U16) && !profile.has_16_bit_integers;
    let is_plain_step = matches!(op, Alu::Add | Alu::Sub) && phi.ty.lanes == 1 && !must_wrap;
    let is_in_reach = amount < top || is_invariant(module, amount);
    let keeps_precision = !profile.has_precision_qualifiers
        || counter.steps.iter().all(|step| body[step.advance].precision <= phi.precision);
    (is_plain_step && is_in_reach && keeps_precision).then_some(Counter { phi: counter.phi, step: op, amount })
}
