//! The range of each opcode's result, from the ranges of its operands.

use std::f32::consts::{FRAC_PI_2, PI};

use base::{Alu, Scalar, Value, Vector};

use super::{Interval, Lanes, RangeTable, hull_of, padded_to_three};
use crate::{Body, Op};

/// Above this an `f32` no longer holds every integer.
const EXACT_INTEGERS: f32 = (1 << 24) as f32;

/// What the type alone says.
#[inline]
pub fn range_of_type(scalar: Scalar) -> Interval {
    match scalar {
        Scalar::Bool => Interval::UNIT,
        Scalar::U8 | Scalar::U16 | Scalar::U32 => Interval::NOT_NEGATIVE,
        _ => Interval::EVERYTHING,
    }
}

#[inline]
pub fn range_of_constant(constant: &Vector) -> Lanes {
    constant.lanes.map(|lane| match constant.ty.scalar.lane_to_float(lane) {
        number if f64::from(number as f32) == number => Interval::point(number as f32),
        number => Interval::point(number as f32).padded(),
    })
}

impl RangeTable {
    /// The range of a constant, a shuffle or arithmetic, whose operands are in the table. An integer result is that
    /// of unbounded arithmetic: the caller decides what wrapping means. Anything else gets the range of its type.
    #[inline]
    pub fn transfer(&self, body: &Body, value: Value) -> Lanes {
        let (inst, operands) = (&body[value], body.operands(value));
        let mut result = [range_of_type(inst.ty.scalar); 4];
        let lanes = result[..inst.ty.lanes.into()].iter_mut().enumerate();
        match inst.op {
            Op::Constant(_) => return body.as_constant(value).map_or(result, range_of_constant),
            Op::Shuffle(shuffle) => lanes.for_each(|(lane, range)| {
                let (operand, lane) = shuffle.get(lane);
                *range = self[operands[operand]][usize::from(lane)];
            }),
            Op::Alu(_) if inst.ty.scalar == Scalar::Bool => {}
            Op::Alu(Alu::Dot) => result[0] = self.dot(body, operands[0], operands[1]),
            Op::Alu(Alu::Length) => result[0] = self.length(body, operands[0]),
            Op::Alu(Alu::Cross) => {
                let most = 2.0 * self.hull(body, operands[0]).magnitude() * self.hull(body, operands[1]).magnitude();
                result = [Interval::new(-most, most).padded(); 4];
            }
            Op::Alu(Alu::Mul) if operands[0] == operands[1] => {
                let round = |square| if inst.ty.scalar.is_float() { square } else { around_integers(square) };
                lanes.for_each(|(lane, range)| *range = round(self[operands[0]][lane].square()));
            }
            Op::Alu(op) => {
                let [a, b, c] = padded_to_three(operands, &self.0);
                // The lanes of most vectors have one range.
                let count = usize::from(inst.ty.lanes);
                let is_splat = |lanes: &Lanes| (1..4).all(|lane| lane >= count || lanes[lane] == lanes[0]);
                match op {
                    _ if !inst.ty.scalar.is_float() => {
                        lanes.for_each(|(at, range)| *range = of_integers(op, a[at], b[at], c[at]));
                    }
                    // These are so cheap that all four lanes cost less than a look at them.
                    Alu::Relax => result = *a,
                    Alu::Add => result = [a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]],
                    Alu::Sub => result = [a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]],
                    Alu::Mul if count == 1 => result[0] = a[0] * b[0],
                    _ if count == 1 || is_splat(a) && is_splat(b) && is_splat(c) => {
                        result = [of_floats(op, a[0], b[0], c[0]); 4];
                    }
                    _ => lanes.for_each(|(at, range)| *range = of_floats(op, a[at], b[at], c[at])),
                }
            }
            _ => {}
        }
        result
    }

    /// The range of all the lanes together.
    #[inline]
    pub fn hull(&self, body: &Body, value: Value) -> Interval {
        hull_of(&self[value], body[value].ty.lanes)
    }

    /// The range of a vector's length.
    pub fn length(&self, body: &Body, vector: Value) -> Interval {
        match is_unit(body, vector) {
            true => Interval::point(1.0).padded(),
            false => self.sum_of_squares(body, vector).rising(f32::sqrt).padded(),
        }
    }

    fn sum_of_squares(&self, body: &Body, vector: Value) -> Interval {
        self[vector][..body[vector].ty.lanes.into()].iter().fold(Interval::point(0.0), |sum, lane| sum + lane.square())
    }

    fn dot(&self, body: &Body, a: Value, b: Value) -> Interval {
        let products = (0..body[a].ty.lanes.into()).map(|lane: usize| self[a][lane] * self[b][lane]);
        let sum = if a == b { self.sum_of_squares(body, a) } else { products.fold(Interval::point(0.0), |x, y| x + y) };
        if !sum.is_finite() || !is_unit(body, a) && !is_unit(body, b) {
            return sum;
        }
        let most = (self.length(body, a) * self.length(body, b)).high;
        sum.clamp(Interval::new(-most, most))
    }
}

fn is_unit(body: &Body, mut vector: Value) -> bool {
    // Rules and precisions leave no longer chain of these than a few.
    for _ in 0..4 {
        match body[vector].op {
            Op::Alu(Alu::Neg | Alu::Relax | Alu::Abs) => vector = body.operands(vector)[0],
            op => return op == Op::Alu(Alu::Normalize),
        }
    }
    false
}

/// The opcodes that mean the same for floats and integers.
#[inline]
fn of_numbers(op: Alu, a: Interval, b: Interval, c: Interval) -> Interval {
    match op {
        Alu::Add => a + b,
        Alu::Sub => a - b,
        Alu::Mul => a * b,
        Alu::Div => a / b,
        Alu::Neg => -a,
        Alu::Abs => a.abs(),
        Alu::Sign => Interval::SIGNED_UNIT,
        Alu::Min => a.min(b),
        Alu::Max => a.max(b),
        Alu::Clamp => a.max(b).min(c),
        Alu::Select => b.hull(c),
        Alu::Relax | Alu::Convert | Alu::Widen => a,
        _ => Interval::EVERYTHING,
    }
}

#[inline]
fn of_floats(op: Alu, a: Interval, b: Interval, c: Interval) -> Interval {
    let not_negative = || a.clamp(Interval::NOT_NEGATIVE);
    match op {
        Alu::Fma => (a * b).padded() + c,
        Alu::Saturate => a.clamp(Interval::UNIT),
        Alu::Floor => a.rising(f32::floor),
        Alu::Ceil => a.rising(f32::ceil),
        Alu::Trunc => a.rising(f32::trunc),
        Alu::RoundEven => a.rising(f32::round_ties_even),
        Alu::Fract | Alu::Step | Alu::SmoothStep | Alu::UnpackUnorm2x16 | Alu::UnpackUnorm4x8 => Interval::UNIT,
        Alu::Sin | Alu::Cos | Alu::Tanh | Alu::Normalize | Alu::FrexpFraction => Interval::SIGNED_UNIT,
        Alu::UnpackSnorm2x16 | Alu::UnpackSnorm4x8 => Interval::SIGNED_UNIT,
        Alu::Mix if c.is_within(Interval::UNIT) => a.hull(b).padded(),
        Alu::Mix => a * (Interval::point(1.0) - c) + b * c,
        Alu::Sqrt => not_negative().rising(f32::sqrt),
        Alu::InverseSqrt => {
            (Interval::point(1.0) / not_negative().rising(f32::sqrt)).padded().max(Interval::point(0.0))
        }
        Alu::Exp => a.rising(f32::exp).padded(),
        Alu::Exp2 => a.rising(f32::exp2).padded(),
        Alu::Log => not_negative().rising(f32::ln).padded(),
        Alu::Log2 => not_negative().rising(f32::log2).padded(),
        Alu::Sinh => a.rising(f32::sinh).padded(),
        Alu::Cosh => a.abs().rising(f32::cosh).padded(),
        Alu::Pow => power(a, b),
        Alu::Asin | Alu::Atan => Interval::new(-FRAC_PI_2, FRAC_PI_2),
        Alu::Acos => Interval::new(0.0, PI),
        Alu::Atan2 => Interval::new(-PI, PI),
        _ => of_numbers(op, a, b, c),
    }
}

/// A negative base has no defined power, but GPUs give one: that of its absolute value, with either sign.
fn power(base: Interval, exponent: Interval) -> Interval {
    let size = base.abs();
    let result = if size.high <= 1.0 && size.low == 0.0 && exponent.low >= 0.0 {
        Interval::UNIT
    } else if size == Interval::NOT_NEGATIVE || exponent == Interval::EVERYTHING {
        Interval::NOT_NEGATIVE
    } else {
        let along =
            |exponent: f32| Interval::point(size.low.powf(exponent)).hull(Interval::point(size.high.powf(exponent)));
        if exponent.is_point() { along(exponent.low) } else { along(exponent.low).hull(along(exponent.high)) }.padded()
    };
    if base.low < 0.0 { result.hull(-result) } else { result }
}

#[inline]
fn of_integers(op: Alu, a: Interval, b: Interval, c: Interval) -> Interval {
    let is_count = b.is_within(Interval::new(0.0, 31.0));
    let result = match op {
        Alu::Convert => a.rising(f32::trunc),
        Alu::Div => (a / b).padded().rising(f32::trunc),
        Alu::Rem if b.least_magnitude() > 0.0 => a.hull(Interval::point(0.0)).clamp({
            let most = b.magnitude() - 1.0;
            Interval::new(-most, most)
        }),
        Alu::And if a.low >= 0.0 || b.low >= 0.0 => {
            let limit = |side: Interval| if side.low >= 0.0 { side.high } else { f32::INFINITY };
            Interval::new(0.0, limit(a).min(limit(b)))
        }
        Alu::Or | Alu::Xor if a.low >= 0.0 && b.low >= 0.0 && a.is_finite() && b.is_finite() => {
            let all_ones = (a.high.max(b.high) as u64).saturating_add(1).checked_next_power_of_two();
            Interval::new(0.0, all_ones.map_or(f32::INFINITY, |power| (power - 1) as f32).min(a.high + b.high))
        }
        Alu::ShiftLeft if is_count => a * b.rising(f32::exp2),
        Alu::ShiftRight if is_count => (a / b.rising(f32::exp2)).rising(f32::floor),
        Alu::BitCount | Alu::LeadingZeros | Alu::TrailingZeros => Interval::new(0.0, 32.0),
        Alu::FindLsb | Alu::FindMsb => Interval::new(-1.0, 31.0),
        _ => of_numbers(op, a, b, c),
    };
    around_integers(result)
}

/// Allows for ends that were rounded on their way to an `f32`.
#[inline]
fn around_integers(range: Interval) -> Interval {
    if range.magnitude() < EXACT_INTEGERS { range } else { range.padded() }
}
