//! Counters that never reach their bound, and sums that stop growing or overflow.

use base::{Alu, Scalar, Value};
use nir::Op;
use nir::analysis::{Limit, Step};
use nir::ranges::{Interval, Lanes, range_of_constant, range_of_type};

use super::expect::{Marks, reach};
use super::fraction::half_step;
use super::report::number;
use super::size::{LEAST_HALF, excess_of, is_huge, limits_of};
use super::{Finder, Kind, is_relaxed};

/// A counter whose start, step and bound are all known.
struct Counter {
    start: Value,
    recurrence: Step,
    limit: Limit,
    /// Its values inside the loop.
    range: Interval,
    /// The magnitude that it must reach for the loop to end.
    goal: f32,
    step: f32,
    marks: Marks,
}

/// The size at which adding `step` no longer changes a 16-bit float. A tie rounds to even, and so stays too.
fn stall_point(step: f32) -> f32 {
    if step < LEAST_HALF { 0.0 } else { (step * 2048.0).log2().ceil().exp2() }
}

impl Finder<'_> {
    /// The range of a scalar, which may lie ahead in the loop if it is a constant or a load.
    fn range_ahead(&mut self, value: Value, phi: Value) -> Option<(Interval, Marks)> {
        let (lanes, marks) = match self.body[value].op {
            _ if value < phi => (self.expected.ranges[value], self.expected.marks(self.body, value)),
            Op::Load(variable) => self.expect_load(value, variable),
            Op::Alu(Alu::Convert | Alu::Relax)
                if self.body.operands(value)[0].0 + 1 == value.0 || self.body.operands(value)[0] < phi =>
            {
                let operand = self.body.operands(value)[0];
                return self
                    .range_ahead(operand, phi)
                    .filter(|_| !matches!(self.body[operand].op, Op::Alu(_)) || operand < phi);
            }
            _ => (range_of_constant(self.body.as_constant(value)?), Marks::empty()),
        };
        lanes[0].is_finite().then_some((lanes[0], marks))
    }

    fn counter(&mut self, phi: Value) -> Option<Counter> {
        self.counter_by(phi, self.loops.counter(phi)?.steady_step()?)
    }

    /// Where branches choose among steps towards one bound, the longest step is the last to stall.
    fn fastest_counter(&mut self, phi: Value) -> Option<Counter> {
        let choices = self.loops.counter(phi)?.steps.clone();
        let counters: Option<Vec<_>> = choices.into_iter().map(|choice| self.counter_by(phi, choice)).collect();
        counters?.into_iter().max_by(|a, b| a.step.total_cmp(&b.step))
    }

    fn counter_by(&mut self, phi: Value, recurrence: Step) -> Option<Counter> {
        if self.body[phi].ty.lanes > 1 || !matches!(recurrence.op, Alu::Add | Alu::Sub) || recurrence.advance < phi {
            return None;
        }
        let &nir::analysis::Counter { start: first, limit, .. } = self.loops.counter(phi)?;
        let (start, start_marks) = self.range_ahead(first, phi).unwrap_or((Interval::point(0.0), Marks::GUESSED));
        let (step, step_marks) = self.range_ahead(recurrence.amount, phi)?;
        let limit = limit?;
        let (bound, bound_marks) = self.range_ahead(limit.bound, phi)?;
        let (rises, step) = ((step.low > 0.0) == (recurrence.op == Alu::Add), step.least_magnitude());
        let (start, bound) = if rises { (start, bound) } else { (-start, -bound) };
        if step == 0.0 || limit.is_upper == Some(!rises) || bound.high < start.low {
            return None;
        }
        let last = if limit.is_inclusive { bound.high } else { (bound.high - step).max(start.low) };
        let range = Interval::new(start.low, last);
        let goal = start.low.abs().max((last + step).abs());
        let marks = start_marks | step_marks | bound_marks;
        Some(Counter { start: first, recurrence, limit, range: if rises { range } else { -range }, goal, step, marks })
    }

    pub(super) fn expect_counter(&mut self, phi: Value) -> (Lanes, Marks) {
        let start = self.expected.marks(self.body, self.body.operands(phi)[0]);
        match self.counter(phi) {
            Some(counter) => ([counter.range; 4], counter.marks),
            None => (
                [range_of_type(self.body[phi].ty.scalar); 4],
                start & (Marks::CLOCK | Marks::GUESSED | Marks::REPORTED),
            ),
        }
    }

    pub(super) fn check_counter(&mut self, phi: Value) {
        let scalar = self.body[phi].ty.scalar;
        if !is_relaxed(self.body, phi) || scalar == Scalar::Bool || self.body.operands(phi).iter().all(|&it| it < phi) {
            return;
        }
        let counter = self.counter(phi).or_else(|| self.fastest_counter(phi));
        let Some(Counter { start, recurrence, limit, goal, step, marks, .. }) = counter else { return };
        let most = limits_of(scalar).high;
        let stop = if scalar.is_float() { stall_point(step).min(most) } else { most };
        let is_certain = !marks.contains(Marks::GUESSED);
        if goal <= stop || marks.contains(Marks::REPORTED) || !self.wants(Kind::LoopStep, is_certain) {
            return;
        }
        let mut names = Vec::new();
        for (user, constant) in [(limit.test, limit.bound), (recurrence.advance, recurrence.amount), (phi, start)] {
            names.extend(
                self.body.as_constant(constant).into_iter().flat_map(|it| self.cover_names(user, it.lanes[0], scalar)),
            );
        }
        self.expected.mark(phi, Marks::REPORTED);
        let message = |this: &Self| {
            let (name, goal) = (this.quote(phi), number(goal));
            match stop == most {
                true => format!("the loop may never end: {name} must reach {goal}, and {}", excess_of(scalar).1),
                false => format!(
                    "the loop may never end: {name} must reach {goal}, but at 16 bits adding {} changes nothing from {} on",
                    number(step),
                    number(stop)
                ),
            }
        };
        let is_bound_lost = self.body.as_constant(limit.bound).is_none() && goal > most;
        if let Some(finding) = self.flag_span(Kind::LoopStep, self.body.source(limit.test).span, message) {
            finding.culprits.extend([phi, recurrence.advance].into_iter().chain(is_bound_lost.then_some(limit.bound)));
            finding.declarations.extend(names);
        }
    }

    /// At the end of a loop whose rounds are known, gives its sums and products the ranges that they end with.
    pub(super) fn check_accumulators(&mut self, start: Value) {
        let body = self.body;
        let Some((counting, counter)) = body.phis_after(start).find_map(|phi| Some((phi, self.counter(phi)?))) else {
            return;
        };
        let rounds = ((counter.range.high - counter.range.low) / counter.step).floor() + 1.0;
        // Another way out may end the loop long before its bound.
        let may_leave = self.loops.starting_at(start).breaks > 1;
        if may_leave
            || counter.marks.contains(Marks::REPORTED)
            || self.expected.marks(body, counting).contains(Marks::REPORTED)
        {
            return;
        }
        for phi in body.phis_after(start).filter(|&phi| phi != counting) {
            if let Some(recurrence) = self.loops.counter(phi).and_then(|it| it.steady_step()) {
                self.check_accumulator(phi, recurrence, rounds, counter.marks);
            }
        }
    }

    fn check_accumulator(&mut self, phi: Value, recurrence: Step, rounds: f32, of_rounds: Marks) {
        let (body, scalar) = (self.body, self.body[phi].ty.scalar);
        let [start, step] =
            [body.operands(phi)[0], recurrence.amount].map(|value| self.expected.ranges.hull(body, value));
        let end = match recurrence.op {
            Alu::Add => start + step * Interval::point(rounds),
            Alu::Sub => start - step * Interval::point(rounds),
            Alu::Mul if step.is_point() => start * Interval::point(step.magnitude().powf(rounds).min(1e30)),
            Alu::ShiftLeft if step.is_point() => start * Interval::point((step.high * rounds).exp2().min(1e30)),
            _ => return,
        };
        // Of addends that vary, the sum is known only if they all pull one way.
        if !end.is_finite() || step.low < 0.0 && step.high > 0.0 {
            return;
        }
        let is_suspect = !step.is_point() && is_huge(end, scalar);
        let enough = step.magnitude() * limits_of(scalar).high / end.magnitude();
        if is_suspect
            && (!self.wants(excess_of(scalar).0, false) || self.largest_seen(recurrence.amount, enough) <= enough)
        {
            return;
        }
        let guessed = if step.is_point() { Marks::empty() } else { Marks::GUESSED };
        let marks = guessed
            | of_rounds
            | self.expected.marks(body, body.operands(phi)[0])
            | self.expected.marks(body, recurrence.amount);
        self.expected.ranges[phi] = [start.hull(end); 4];
        self.expected.mark(phi, marks);
        if !is_relaxed(body, phi) || marks.contains(Marks::REPORTED) {
            return;
        }
        let (size, addend) = (reach(end), step.magnitude());
        let is_absorbed =
            scalar.is_float() && recurrence.op != Alu::Mul && addend >= LEAST_HALF && half_step(size) > addend * 1.99;
        let (kind, outcome) = match is_huge(end, scalar) {
            true => excess_of(scalar),
            false if is_absorbed => {
                (Kind::LoopStep, "at 16 bits it stops growing before that, once its step rounds away")
            }
            false => return,
        };
        let message = |this: &Self| {
            format!("in {} rounds {} reaches {}, and {outcome}", number(rounds), this.quote(phi), number(size))
        };
        if let Some(finding) = self.flag(kind, !marks.contains(Marks::GUESSED), recurrence.advance, message) {
            finding.culprits.push(phi);
            self.expected.mark(phi, Marks::REPORTED);
        }
    }
}
