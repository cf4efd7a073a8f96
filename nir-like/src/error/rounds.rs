//! How often a loop goes round, and how far that takes what it carries.

use base::{Alu, Value};

use super::typical::{HUGE, around_zero};
use crate::Body;
use crate::analysis::{Counter, CycleKind, Loops};
use crate::ranges::{Interval, RangeTable};

/// For a loop that has no counter.
const PRESUMED_ROUNDS: f32 = 4.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Rounds {
    pub typical: f32,
    /// It may be infinite.
    pub most: f32,
    /// Whether the loop may well end sooner or later than is typical.
    pub is_guess: bool,
}

impl Rounds {
    pub const ONCE: Self = Self { typical: 1.0, most: 1.0, is_guess: false };
    pub const UNKNOWN: Self = Self { typical: PRESUMED_ROUNDS, most: f32::INFINITY, is_guess: true };

    /// Both tables must reach the end of the loop that starts at `top`.
    pub fn of_loop(body: &Body, loops: &Loops, top: Value, proven: &RangeTable, typical: &RangeTable) -> Self {
        let is_guess = loops.starting_at(top).breaks > 1;
        let of_counter = |counter: &Counter| {
            let is_steady = counter.steady_step().is_some();
            let most = count(body, counter, proven).filter(|_| is_steady).unwrap_or(f32::INFINITY);
            Some(Self { typical: count(body, counter, typical)?.clamp(1.0, HUGE), most, is_guess })
        };
        let counted = loops.counters_of(body, top).filter_map(of_counter);
        counted.min_by(|a, b| a.most.total_cmp(&b.most).then(a.typical.total_cmp(&b.typical))).unwrap_or(Self::UNKNOWN)
    }

    /// For a loop inside this one.
    pub fn times(self, inner: Self) -> Self {
        Self {
            typical: (self.typical * inner.typical).min(HUGE),
            most: self.most * inner.most,
            is_guess: self.is_guess || inner.is_guess,
        }
    }
}

/// The most rounds that a counter takes to reach its limit, by its longest step.
fn count(body: &Body, counter: &Counter, table: &RangeTable) -> Option<f32> {
    let (limit, range) = (counter.limit?, |value| table.hull(body, value));
    let mut stride = 0.0_f32;
    for step in &counter.steps {
        if !matches!(step.op, Alu::Add | Alu::Sub) {
            return None;
        }
        stride = stride.max(range(step.amount).least_magnitude());
    }
    let distance = match (range(limit.bound) - range(counter.start), limit.is_upper) {
        (ahead, Some(true)) => ahead.high,
        (ahead, Some(false)) => -ahead.low,
        (ahead, None) => ahead.magnitude(),
    };
    let steps = distance.max(0.0) / stride;
    steps.is_finite().then(|| if limit.is_inclusive { steps.floor() + 1.0 } else { steps.ceil() })
}

/// What one round does to a phi, as seen at the end of its loop.
#[derive(Clone, Copy)]
pub(super) enum Growth {
    /// It adds something in this range.
    Adds(Interval),
    /// It multiplies the size by this.
    Scales(f32),
    /// It gives a value in this range.
    Gives(Interval),
}

impl Growth {
    pub fn between(kind: Option<CycleKind>, before: Interval, after: Interval) -> Self {
        match kind {
            Some(CycleKind::Sum) => {
                Self::Adds(Interval::new((after.low - before.low).min(0.0), (after.high - before.high).max(0.0)))
            }
            Some(CycleKind::Product) if after.magnitude() > before.magnitude() && before.magnitude() > 0.0 => {
                Self::Scales(after.magnitude() / before.magnitude())
            }
            _ => Self::Gives(after),
        }
    }

    /// The range over `rounds` rounds. The last one's result is that of the step, not of the phi.
    pub fn from(self, start: Interval, rounds: f32) -> Interval {
        let steps = (rounds - 1.0).max(1.0);
        let range = match self {
            Self::Adds(amount) => start + amount * Interval::point(steps),
            Self::Scales(factor) => start.hull(start * Interval::point(factor.powf(steps).min(HUGE))),
            Self::Gives(range) => start.hull(range),
        };
        range.clamp(around_zero(HUGE))
    }
}
