//! What a loop counts, and where it stops.

use base::{Alu, IdVec, Value};
use smallvec::SmallVec;

use super::cycles::Cycles;
use super::loops::Loop;
use crate::{Body, Op, Operands};

/// A phi of a loop that each round changes by at most one [`Step`].
#[derive(Clone, Debug)]
pub struct Counter {
    pub phi: Value,
    pub start: Value,
    /// The steps that branches choose among.
    pub steps: SmallVec<[Step; 1]>,
    /// Whether a branch or a select stands between a step and the next round, so that a round may take none.
    is_conditional: bool,
    /// Its first test that no round can skip.
    pub limit: Option<Limit>,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The instruction that takes it.
    pub advance: Value,
    /// `Add`, `Sub`, `Mul`, `Div` or `ShiftLeft`.
    pub op: Alu,
    pub amount: Value,
}

/// A comparison that every round of a loop must pass to go on.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub test: Value,
    pub bound: Value,
    /// Whether the loop goes on while the counter is below the bound; `None` if it goes on while they differ.
    pub is_upper: Option<bool>,
    /// Whether it also goes on when they are equal.
    pub is_inclusive: bool,
}

impl Counter {
    /// The step, if every round takes the same.
    pub fn steady_step(&self) -> Option<Step> {
        let first = self.steps[0];
        let all_agree = self.steps.iter().all(|step| step.op == first.op && step.amount == first.amount);
        (all_agree && !self.is_conditional).then_some(first)
    }
}

/// For each value that a counter passes through, that counter's phi.
type Owners = IdVec<Value, Option<Value>>;

/// The counters of all the loops, in order of their phis.
pub(super) fn find(body: &Body, loops: &[Loop], cycles: &Cycles) -> Vec<Counter> {
    let mut owners = Owners::filled(None, body.len());
    let mut counters = Vec::new();
    for it in loops {
        let first = counters.len();
        counters.extend(body.phis_after(it.top).filter_map(|phi| as_counter(body, phi, cycles, &mut owners)));
        let own: &mut [Counter] = &mut counters[first..];
        for &(test, goes_on_if) in &it.tests {
            for (counted, limit) in limits_in(body, test, goes_on_if) {
                let counted = body.unrelaxed(counted);
                let phi = owners[counted].unwrap_or(counted);
                if let Ok(at) = own.binary_search_by_key(&phi, |counter| counter.phi) {
                    own[at].limit.get_or_insert(limit);
                }
            }
        }
    }
    counters
}

/// Walks back from the end of each round to the phi. No value is walked for two phis, which keeps the whole linear.
fn as_counter(body: &Body, phi: Value, cycles: &Cycles, owners: &mut Owners) -> Option<Counter> {
    let (&start, rounds) = body.operands(phi).split_first()?;
    let mut counter = Counter { phi, start, steps: SmallVec::new(), is_conditional: false, limit: None };
    let mut pending: Operands = rounds.iter().rev().copied().collect();
    while let Some(value) = pending.pop().map(|value| body.unrelaxed(value)) {
        if value == phi {
            counter.is_conditional = true;
            continue;
        } else if owners[value] == Some(phi) {
            continue;
        } else if owners[value].is_some() || body.is_loop_phi(value) || !cycles.are_together(phi, value) {
            return None;
        }
        match (body[value].op, body.operands(value)) {
            (Op::Alu(Alu::Select), [_, arms @ ..]) | (Op::Phi, arms) => {
                counter.is_conditional = true;
                pending.extend_from_slice(arms);
            }
            _ => counter.steps.push(as_step(body, phi, value)?),
        }
        owners[value] = Some(phi);
    }
    (!counter.steps.is_empty()).then_some(counter)
}

fn as_step(body: &Body, phi: Value, advance: Value) -> Option<Step> {
    let (Op::Alu(op), &[a, b]) = (body[advance].op, body.operands(advance)) else { return None };
    let amount = match op {
        Alu::Add | Alu::Sub | Alu::Mul | Alu::Div | Alu::ShiftLeft if body.unrelaxed(a) == phi => b,
        Alu::Add | Alu::Mul if body.unrelaxed(b) == phi => a,
        _ => return None,
    };
    Some(Step { advance, op, amount })
}

/// What a comparison says of each of its two sides.
fn limits_in(body: &Body, test: Value, goes_on_if: bool) -> SmallVec<[(Value, Limit); 2]> {
    let (Op::Alu(op), &[left, right]) = (body[test].op, body.operands(test)) else { return SmallVec::new() };
    let is_right_above = match (op, goes_on_if) {
        (Alu::Less | Alu::LessEqual, _) => Some(goes_on_if),
        (Alu::NotEqual, true) | (Alu::Equal, false) => None,
        _ => return SmallVec::new(),
    };
    let is_inclusive = is_right_above.is_some() && (op == Alu::LessEqual) == goes_on_if;
    let limit = |bound, is_upper| Limit { test, bound, is_upper, is_inclusive };
    [(left, limit(right, is_right_above)), (right, limit(left, is_right_above.map(|is_above| !is_above)))].into()
}
