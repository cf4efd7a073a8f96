//! Looks for inputs that show a suspected fault, by running the instructions that lead to it.
//!
//! Interval arithmetic forgets that two operands move together, so `x - x * 0.5` seems three times as wide as it is.

use base::{Alu, AluFlags, Scalar, Value, Vector, round_to_half};
use fastrand::Rng;
use nir::Op;
use nir::ranges::Interval;
use smallvec::SmallVec;

use super::{Finder, is_relaxed};

const ROUNDS: u32 = 16;
/// Instructions further back than this many are drawn from their ranges.
const MOST_RUN: usize = 96;
/// Instructions to run for one shader.
const BUDGET: usize = 50_000;

#[derive(Default)]
pub struct Scratch {
    budget: usize,
    /// In order; with whether each is computed, and not drawn.
    slice: Vec<(Value, bool)>,
    results: Vec<Vector>,
}

impl Scratch {
    pub fn renew_budget(&mut self) {
        self.budget = BUDGET;
    }
}

/// A number in a range: the top in round 0, the bottom in round 1, and then either or any. An unknown end is avoided.
fn draw(range: Interval, round: u32, rng: &mut Rng) -> f32 {
    match (range.low.is_finite(), range.high.is_finite(), if round < 2 { round } else { rng.u32(..2 + round / 4) }) {
        (false, false, _) => 0.0,
        (false, true, _) | (true, true, 0) => range.high,
        (true, false, _) | (true, true, 1) => range.low,
        _ => range.low + (range.high - range.low) * rng.f32(),
    }
}

impl Finder<'_> {
    /// The largest magnitude that `value` is seen to take. Ranges that claimed more than `limit` in vain are narrowed.
    pub(super) fn largest_seen(&mut self, value: Value, limit: f32) -> f32 {
        let (claimed, mut seen) = (self.expected.ranges[value], [None::<Interval>; 4]);
        let (enough, mut largest) = (self.expected.reach(self.body, value) * 0.9, 0.0_f32);
        self.run(value, false, |result| {
            for (lane, number) in
                result.floats().enumerate().filter(|&(lane, x)| claimed[lane].is_finite() && !x.is_nan())
            {
                let point = Interval::point(number as f32).clamp(claimed[lane]);
                seen[lane] = Some(seen[lane].map_or(point, |range| range.hull(point)));
                largest = largest.max(point.magnitude());
            }
            largest > limit && largest >= enough
        });
        for (range, seen) in self.expected.ranges[value].iter_mut().zip(seen) {
            if largest <= limit && range.is_finite() && range.magnitude() > limit {
                *range = seen.unwrap_or(Interval::EVERYTHING);
            }
        }
        largest
    }

    /// Whether, with 16-bit rounding, a lane that should stay clear of zero is seen to come closer than `limit`.
    pub(super) fn is_seen_below(&mut self, value: Value, limit: f32) -> bool {
        let (claimed, mut is_seen) = (self.expected.ranges[value], false);
        self.run(value, true, |result| {
            is_seen =
                result.floats().zip(claimed).any(|(x, range)| x.abs() < limit.into() && range.least_magnitude() > 0.0);
            is_seen
        });
        is_seen
    }

    /// Shows `is_done` one result after another.
    fn run(&mut self, value: Value, rounds_to_half: bool, mut is_done: impl FnMut(&Vector) -> bool) {
        let Scratch { mut budget, mut slice, mut results } = std::mem::take(self.witness);
        let mut rng = Rng::with_seed(1);
        if budget > 0 {
            self.collect_slice(value, &mut slice);
        }
        for round in 0..ROUNDS {
            if budget == 0 {
                break;
            }
            budget = budget.saturating_sub(slice.len());
            results.clear();
            for &(value, is_computed) in &slice {
                let result_of = |operand| results[slice.partition_point(|&(earlier, _)| earlier < operand)];
                let operands = self.body.operands(value).iter().filter(|_| is_computed).map(|&it| result_of(it));
                let mut operands: SmallVec<[Vector; 4]> = operands.collect();
                let rounds = rounds_to_half && is_relaxed(self.body, value);
                operands.iter_mut().filter(|_| rounds).for_each(round_lanes);
                let mut result = self.sample(value, &operands, round, &mut rng);
                if rounds {
                    round_lanes(&mut result);
                }
                results.push(result);
            }
            if results.last().is_some_and(&mut is_done) {
                break;
            }
        }
        *self.witness = Scratch { budget, slice, results };
    }

    fn collect_slice(&self, last: Value, slice: &mut Vec<(Value, bool)>) {
        slice.clear();
        slice.push((last, false));
        // Backwards, so that the operands that each one adds lie ahead.
        let mut at = 0;
        while let Some(&(value, _)) = slice.get(at) {
            let operands = self.body.operands(value);
            slice[at].1 = at < MOST_RUN
                && match self.body[value].op {
                    Op::Shuffle(_) => true,
                    Op::Phi => operands.iter().all(|&operand| operand < value),
                    Op::Alu(_) => (0..self.body[value].ty.lanes.into()).any(|lane| self.follows_operands(value, lane)),
                    _ => false,
                };
            let is_computed = slice[at].1;
            for &operand in operands.iter().filter(|_| is_computed) {
                if let Err(place) = slice.binary_search_by(|(known, _)| operand.cmp(known)) {
                    slice.insert(place, (operand, false));
                }
            }
            at += 1;
        }
        slice.reverse();
    }

    /// Whether the operands say enough about a lane. `sin` of an unknown number is better drawn from -1..1.
    fn follows_operands(&self, value: Value, lane: usize) -> bool {
        let (body, ranges) = (self.body, &self.expected.ranges);
        let is_across = matches!(body[value].op, Op::Alu(op) if op.is(AluFlags::ACROSS_LANES));
        // The ends of a whole period have no fraction, so drawing them would show nothing.
        if body[value].op == Op::Alu(Alu::Fract) {
            let range = ranges[body.operands(value)[0]][lane];
            return range.high - range.low < 1.0;
        }
        let is_bounded = ranges[value][lane].is_finite();
        body.operands(value).iter().all(|&operand| {
            let range = if is_across { ranges.hull(body, operand) } else { ranges[operand][lane] };
            range.is_finite() || !is_bounded && (range.low.is_finite() || range.high.is_finite())
        })
    }

    /// One result of `value`; `operands` is empty if it is to be drawn.
    fn sample(&self, value: Value, operands: &[Vector], round: u32, rng: &mut Rng) -> Vector {
        let (inst, ranges) = (&self.body[value], &self.expected.ranges[value]);
        let computed = match inst.op {
            Op::Constant(_) => return self.body.as_constant(value).copied().unwrap_or(Vector::splat(inst.ty, 0.0)),
            _ if operands.is_empty() => None,
            Op::Shuffle(shuffle) => {
                return Vector::from_fn(inst.ty, |lane| {
                    operands[shuffle.get(lane).0].lanes[usize::from(shuffle.get(lane).1)]
                });
            }
            Op::Alu(op) => Some(op.evaluate(inst.ty, operands)),
            _ => Some(operands[round as usize % operands.len()]),
        };
        let result = Vector::from_fn(inst.ty, |lane| match (computed, inst.ty.scalar) {
            (Some(computed), _) if self.follows_operands(value, lane) => computed.lanes[lane],
            (_, Scalar::Bool) => draw(Interval::UNIT, round, rng).round() as u32,
            (_, scalar) => scalar.lane_from_float(draw(ranges[lane], round, rng).into()),
        });
        if inst.op == Op::Alu(Alu::Normalize) { Alu::Normalize.evaluate(inst.ty, &[result]) } else { result }
    }
}

fn round_lanes(vector: &mut Vector) {
    if vector.ty.scalar.is_float() {
        vector.lanes = vector.lanes.map(|lane| (round_to_half(f32::from_bits(lane).into()) as f32).to_bits());
    }
}
