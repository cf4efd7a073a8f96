//! The expected range of each value, and what else is known of it.
//!
//! An expected range is evidence and no proof. Where it is finite, the value is thought to reach both ends.

use base::{Alu, AluFlags, IdVec, Scalar, Value};
use nir::ranges::{Interval, Lanes, RangeTable, range_of_type};
use nir::{Body, Module, Op, VariableId};

use super::Finder;
use super::fraction::Periodic;
use super::size::is_tiny;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u8 {
        /// The range or the clock rests on a guess, so a fault is only likely.
        const GUESSED = 1;
        /// It grows with the time that the program has run.
        const CLOCK = 2;
        /// It comes from a value that already has a warning.
        const REPORTED = 4;
        /// It follows a highp input of unknown range.
        const WIDE = 8;
        /// It is also a position, or a difference or length of such inputs.
        const DISTANCE = 16;
        /// It is the square of such a value.
        const SQUARED = 32;
    }
}

/// Beside a number of this size, an addend of unknown range is taken to be small.
const DOMINANT: f32 = 256.0;
const ALL_32_BITS: Interval = Interval::new(0.0, u32::MAX as f32);

#[derive(Default)]
pub struct Expectations {
    pub ranges: RangeTable,
    marks: IdVec<Value, [Marks; 4]>,
    /// What each private array has been given so far.
    stored: IdVec<VariableId, Option<(Interval, Marks)>>,
}

impl Expectations {
    pub fn clear(&mut self, module: &Module) {
        self.ranges.clear();
        self.marks.clear();
        self.stored.clear();
        self.stored.resize(module.variables.len(), None);
    }

    #[inline]
    pub fn mark(&mut self, value: Value, marks: Marks) {
        self.marks[value] = self.marks[value].map(|known| known | marks);
    }

    #[inline]
    pub fn lanes(&self, body: &Body, value: Value) -> impl Iterator<Item = (Interval, Marks)> + use<> {
        self.ranges[value].into_iter().zip(self.marks[value]).take(body[value].ty.lanes.into())
    }

    /// The marks of any lane.
    #[inline]
    pub fn marks(&self, body: &Body, value: Value) -> Marks {
        self.marks[value][..body[value].ty.lanes.into()].iter().copied().collect()
    }

    /// The largest magnitude among the lanes that have a finite range; 0 if none has.
    #[inline]
    pub fn reach(&self, body: &Body, value: Value) -> f32 {
        self.lanes(body, value).map(|(range, _)| reach(range)).fold(0.0, f32::max)
    }
}

#[inline]
pub fn reach(range: Interval) -> f32 {
    if range.is_finite() { range.magnitude() } else { 0.0 }
}

/// Which marks of its operands an opcode passes on.
#[inline]
fn kept_by(op: Alu) -> Marks {
    use Alu::*;
    match op {
        Add | Sub | Mul | Div | Fma | Neg | Abs | Max | Mix | Select | Relax | Convert | Dot | Length => Marks::all(),
        Floor | Ceil | Trunc | RoundEven => Marks::all(),
        Sin | Cos | Fract | Saturate | Normalize | Step | SmoothStep | Sign | Tanh | Mod => Marks::empty(),
        Asin | Acos | Atan | Atan2 => Marks::empty(),
        _ => Marks::GUESSED | Marks::REPORTED,
    }
}

impl Finder<'_> {
    /// Adds the next value.
    #[inline]
    pub(super) fn expect(&mut self, value: Value) {
        let (body, inst) = (self.body, &self.body[value]);
        let whole = |(lanes, marks)| (lanes, [marks; 4]);
        let (lanes, marks) = match inst.op {
            Op::Store(variable) => {
                self.note_store(variable, body.operands(value)[0]);
                whole(([Interval::UNIT; 4], Marks::empty()))
            }
            _ if inst.ty.scalar == Scalar::Bool => whole(([Interval::UNIT; 4], Marks::empty())),
            Op::Alu(op) => self.expect_arithmetic(value, op),
            Op::Shuffle(shuffle) => {
                let marks = [0, 1, 2, 3].map(|lane| {
                    let (operand, lane) = shuffle.get(lane);
                    self.expected.marks[body.operands(value)[operand]][usize::from(lane)]
                });
                (self.expected.ranges.transfer(body, value), marks)
            }
            Op::Phi if body.operands(value).iter().all(|&operand| operand < value) => {
                self.expect_choice(body.operands(value))
            }
            Op::Phi => whole(self.expect_counter(value)),
            Op::Load(variable) | Op::Interpolate(variable, _) => whole(self.expect_load(value, variable)),
            Op::Texture(texture) => whole(self.expect_sample(value, texture)),
            _ => whole((self.expected.ranges.transfer(body, value), Marks::empty())),
        };
        self.expected.ranges.push(lanes);
        self.expected.marks.push(marks);
    }

    fn note_store(&mut self, variable: VariableId, stored: Value) {
        if self.module.variables[variable].storage.is_private() {
            let (range, marks) = (self.expected.ranges.hull(self.body, stored), self.expected.marks(self.body, stored));
            let (known, known_marks) = self.expected.stored[variable].unwrap_or((range, marks));
            self.expected.stored[variable] = Some((known.hull(range), known_marks | marks | Marks::GUESSED));
        }
    }

    pub(super) fn expect_load(&mut self, value: Value, id: VariableId) -> (Lanes, Marks) {
        let (variable, scalar) = (&self.module.variables[id], self.body[value].ty.scalar);
        if !variable.storage.is_private() {
            return self.expect_input(value, variable.storage);
        }
        let is_plain = self.module.types.innermost(variable.ty).shape().is_some();
        if let (Some(table), None) = (&variable.initializer, self.expected.stored[id]) {
            let entries = table.iter().map(|&lane| Interval::point(scalar.lane_to_float(lane) as f32));
            self.expected.stored[id] = entries.reduce(Interval::hull).map(|range| (range, Marks::GUESSED));
        }
        let (range, marks) =
            self.expected.stored[id].filter(|_| is_plain).unwrap_or((range_of_type(scalar), Marks::empty()));
        ([range; 4], marks)
    }

    /// Any one of `values`. Where some are unknown, a large one is still evidence.
    fn expect_choice(&self, values: &[Value]) -> (Lanes, [Marks; 4]) {
        let (mut lanes, mut marks) = (self.expected.ranges.join(values), [Marks::empty(); 4]);
        for (lane, (range, marks)) in lanes.iter_mut().zip(&mut marks).enumerate() {
            let is_known = range.is_finite();
            for &value in values {
                let choice = self.expected.ranges[value][lane];
                *marks |= self.expected.marks[value][lane];
                if !is_known && !choice.is_point() && reach(choice) > reach(*range).max(DOMINANT) {
                    *range = choice;
                }
            }
        }
        (lanes, marks)
    }

    fn expect_arithmetic(&self, value: Value, op: Alu) -> (Lanes, [Marks; 4]) {
        let (body, expected) = (self.body, &*self.expected);
        let (ty, operands) = (body[value].ty, body.operands(value));
        if op == Alu::Select {
            return self.expect_choice(&operands[1..]);
        }
        let (mut lanes, mut marks) = (expected.ranges.transfer(body, value), [Marks::empty(); 4]);
        let (is_across, kept) = (op.is(AluFlags::ACROSS_LANES), kept_by(op));
        let pair = [operands[0], operands[operands.len().min(2) - 1]];
        for (lane, (range, marks)) in lanes.iter_mut().zip(&mut marks).enumerate().take(ty.lanes.into()) {
            let marks_of =
                |&operand| if is_across { expected.marks(body, operand) } else { expected.marks[operand][lane] };
            *marks = operands.iter().map(marks_of).collect::<Marks>() & kept;
            let [a, b] = pair.map(|operand| expected.ranges[operand][lane]);
            self.weigh(value, op, [a, b], range, marks);
            if !ty.scalar.is_float() {
                *range = integer_evidence(op, ty.scalar, [a, b], *range, marks);
            }
            if range.is_finite() {
                *marks &= Marks::GUESSED | Marks::REPORTED;
            } else if marks.intersects(Marks::CLOCK | Marks::WIDE) {
                *marks = self.follow(op, pair, [a, b], pair.each_ref().map(marks_of), *marks);
            }
        }
        (lanes, marks)
    }

    /// Where evidence differs from proof: some bounds are unlikely to be reached, and some values show through.
    #[inline]
    fn weigh(&self, value: Value, op: Alu, [a, b]: [Interval; 2], range: &mut Interval, marks: &mut Marks) {
        match op {
            Alu::Sub if let Some(Periodic { period, .. }) = self.periodic(value, op) => {
                *range = if period > 0.0 { Interval::new(0.0, period) } else { Interval::EVERYTHING };
                *marks = if period == 1.0 { Marks::empty() } else { Marks::GUESSED };
            }
            Alu::Add | Alu::Sub
                if !range.is_finite() && reach(a).max(reach(b)) >= DOMINANT && !marks.contains(Marks::CLOCK) =>
            {
                *range = [if op == Alu::Sub { -b } else { b }, a][usize::from(a.is_finite())];
                marks.set(Marks::GUESSED, range.is_point() || marks.contains(Marks::GUESSED));
            }
            Alu::Dot if !range.is_finite() => {
                let [left, right] = [0, 1].map(|at| self.expected.lanes(self.body, self.body.operands(value)[at]));
                let known = left.zip(right).map(|((a, _), (b, _))| a * b).filter(|product| product.is_finite());
                *range = known.reduce(|a, b| a + b).filter(|&sum| reach(sum) >= DOMINANT).unwrap_or(*range);
            }
            Alu::Mod if b.is_finite() && b.low > 0.0 => {
                *range = Interval::new(0.0, if a.low >= 0.0 { a.high.min(b.high) } else { b.high });
                *marks = Marks::GUESSED;
            }
            // A dividend tends to shrink with its divisor, as in `colour / max(alpha, 0.001)`.
            Alu::Div if !a.is_point() && !b.is_point() && b.least_magnitude() < 0.1 => *range = Interval::EVERYTHING,
            Alu::Div | Alu::InverseSqrt if !b.is_finite() => *marks |= Marks::GUESSED,
            // A high power is meant for a cosine, whatever a guess says of the vectors.
            Alu::Pow if marks.contains(Marks::GUESSED) && b.high > 4.0 && a.high < 4.0 && range.high > 1.0 => {
                *range = Interval::NOT_NEGATIVE;
            }
            Alu::BitCount | Alu::FindLsb | Alu::FindMsb => *range = Interval::EVERYTHING,
            Alu::Max if marks.contains(Marks::SQUARED) || a.is_point() && is_tiny(a) || b.is_point() && is_tiny(b) => {}
            Alu::Min | Alu::Max | Alu::Clamp | Alu::Exp | Alu::Exp2 | Alu::And | Alu::Rem
                if !a.is_finite() || !b.is_finite() =>
            {
                *marks |= Marks::GUESSED;
            }
            _ => {}
        }
    }

    /// The marks of an unbounded result whose operands follow a clock or a highp input.
    fn follow(&self, op: Alu, operands: [Value; 2], ranges: [Interval; 2], of: [Marks; 2], mut marks: Marks) -> Marks {
        let (spatial, both) = (Marks::WIDE | Marks::DISTANCE | Marks::SQUARED, of[0] & of[1]);
        let known = ranges.into_iter().find(|range| range.is_finite());
        let is_vector = self.body[operands[0]].ty.lanes > 1;
        let worth_squaring = if op == Alu::Dot { Marks::WIDE } else { Marks::DISTANCE };
        match op {
            Alu::Dot | Alu::Mul if operands[0] == operands[1] && marks.contains(worth_squaring) => {
                marks.set(Marks::GUESSED, !marks.contains(Marks::DISTANCE) || op == Alu::Mul);
                marks |= Marks::SQUARED;
            }
            Alu::Sub if both.contains(Marks::CLOCK) => marks -= Marks::CLOCK,
            Alu::Div if of[1].contains(Marks::CLOCK) => marks -= Marks::CLOCK | spatial,
            // It is on the scale of a texture coordinate or a colour.
            Alu::Add | Alu::Sub if known.is_some_and(|range| !range.is_point()) => marks -= spatial,
            Alu::Sub if known.is_none() && marks.contains(Marks::CLOCK) => marks |= Marks::GUESSED,
            Alu::Sub if known.is_none() && is_vector => marks |= Marks::DISTANCE,
            Alu::Length if marks.contains(Marks::WIDE) => marks |= Marks::DISTANCE,
            Alu::Mul if marks.contains(Marks::GUESSED) && known.is_some_and(is_turn) => marks -= Marks::CLOCK | spatial,
            Alu::Mul if known.is_some_and(|factor| factor.least_magnitude() >= 1.0) => {}
            Alu::Mul | Alu::Div | Alu::Dot | Alu::Mix => marks -= spatial,
            _ => {}
        }
        marks
    }
}

/// Whether a factor turns a phase from 0 to 1 into an angle.
fn is_turn(factor: Interval) -> bool {
    [0.5, 1.0, 2.0].iter().any(|turns| (factor.magnitude() / std::f32::consts::PI - turns).abs() < 0.01)
}

fn integer_evidence(op: Alu, scalar: Scalar, [a, b]: [Interval; 2], range: Interval, marks: &mut Marks) -> Interval {
    use Alu::*;
    let is_wide = reach(a).max(reach(b)) > f32::from(u16::MAX);
    match op {
        Bitcast | BitReverse | PackUnorm2x16 | PackSnorm2x16 | PackHalf2x16 | PackUnorm4x8 | PackSnorm4x8 => {
            ALL_32_BITS
        }
        // A constant like `~3u` says nothing of the other operand.
        And | Or | Xor | Add | Sub if a.low.max(b.low) > 4.29e9 && !(a.is_finite() && b.is_finite()) => {
            range_of_type(scalar)
        }
        // As in a hash.
        Mul | Xor | Or if is_wide && !range.is_finite() => ALL_32_BITS,
        ShiftLeft if b.low >= 16.0 && !range.is_finite() => ALL_32_BITS,
        _ if reach(range) > ALL_32_BITS.high => ALL_32_BITS,
        // Going below zero on purpose is common, and works at any width.
        _ if scalar.is_unsigned() && range.low < 0.0 => {
            *marks |= Marks::GUESSED;
            range.clamp(Interval::NOT_NEGATIVE)
        }
        _ => range,
    }
}
