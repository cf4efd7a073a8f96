//! How large a value gets when one input is large.
//!
//! A mediump input is the author's word that it fits 16 bits, which says nothing of its products. But if all inputs
//! could be large at once, every `colour * tint` would overflow. So one input at a time is large, and the others are
//! typical. Sums then stay in range, and what overflows is a square, a high gain or an exponential.

use base::{Alu, Value};

use super::estimate::{Estimate, Traits};
use crate::ranges::Interval;

/// Where 16 bits stop holding every whole number. Screens, scenes and bright lights all get this far.
pub(super) const LARGE_INPUT: f32 = 2048.0;
/// A higher power is taken of a cosine or another factor of at most 1.
pub(super) const HIGHEST_GROWING_POWER: f32 = 4.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Extreme {
    pub size: f32,
    /// The input that has the most effect, and which of its lanes. A constant has no lanes.
    input: Value,
    lanes: u8,
}

const ALL_LANES: u8 = 0b1111;

impl Extreme {
    pub const fn constant(size: f32) -> Self {
        Self { size, input: Value(0), lanes: 0 }
    }

    pub fn input(input: Value, size: f32) -> Self {
        Self { size, input, lanes: ALL_LANES }
    }

    #[inline]
    pub fn with_size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    /// The first shuffle after an input tells its lanes apart, so that `colour.rgb * colour.a` is no square.
    pub fn of_lanes(self, lanes: u8) -> Self {
        if self.lanes == ALL_LANES { Self { lanes, ..self } } else { self }
    }

    /// Whether the two grow together.
    #[inline]
    pub fn shares_input(self, other: Self) -> bool {
        self.input == other.input && self.lanes & other.lanes != 0
    }

    #[inline]
    pub fn larger(self, other: Self) -> Self {
        let leader = if self.lanes == 0 || other.lanes != 0 && other.size > self.size { other } else { self };
        leader.with_size(self.size.max(other.size))
    }

    #[inline]
    fn product(a: &Estimate, b: &Estimate) -> Self {
        match a.extreme.shares_input(b.extreme) {
            true => a.extreme.with_size(a.extreme.size * b.extreme.size),
            false => {
                let by_a = a.extreme.with_size(a.extreme.size * b.size());
                by_a.larger(b.extreme.with_size(b.extreme.size * a.size()))
            }
        }
    }

    /// The extreme of a result. The caller keeps it between the typical and the proven size.
    #[inline]
    pub fn after(op: Alu, value: Value, [a, b, c]: [&Estimate; 3]) -> Self {
        let (size, is_presumed_falling) = (a.extreme.size, a.typical.high <= 0.0);
        match op {
            // What a uniform vector meets a unit one for is its direction.
            Alu::Dot if is_unit_and_uniform(a, b) || is_unit_and_uniform(b, a) => {
                a.extreme.larger(b.extreme).with_size(1.0)
            }
            Alu::Mul | Alu::Dot | Alu::Cross => Self::product(a, b),
            Alu::Fma => Self::product(a, b).larger(c.extreme),
            Alu::ShiftLeft => a.extreme.with_size(size * b.extreme.size.min(32.0).exp2()),
            Alu::Div => match b.typical.least_magnitude() {
                0.0 => a.extreme.larger(Self::input(value, LARGE_INPUT)),
                // As in `x / (1.0 + x)`.
                _ if a.extreme.shares_input(b.extreme) => a.extreme.with_size(size / b.extreme.size),
                least => a.extreme.with_size((size / least).min(size.max(a.size() / least))),
            },
            Alu::InverseSqrt | Alu::Tan => Self::input(value, LARGE_INPUT.sqrt()),
            Alu::Sqrt => a.extreme.with_size(size.sqrt()),
            Alu::Log | Alu::Log2 | Alu::Asinh | Alu::Acosh => a.extreme.with_size(16.0),
            Alu::Exp | Alu::Exp2 if is_presumed_falling => a.extreme.with_size(1.0),
            Alu::Exp | Alu::Exp2 | Alu::Sinh | Alu::Cosh => a.extreme.with_size(size.min(64.0).exp2()),
            Alu::Pow if b.proven.is_point() && (0.0..=HIGHEST_GROWING_POWER).contains(&b.proven.low) => {
                a.extreme.with_size(size.powf(b.proven.low))
            }
            Alu::Mod | Alu::Rem => a.extreme.with_size(b.extreme.size),
            Alu::Select => b.extreme.larger(c.extreme),
            Alu::Mix => a.extreme.larger(b.extreme),
            Alu::SmoothStep => c.extreme,
            Alu::Min if a.typical.low >= 0.0 && b.typical.low >= 0.0 => {
                a.extreme.larger(b.extreme).with_size(size.min(b.extreme.size))
            }
            Alu::Pow | Alu::Clamp | Alu::ShiftRight => a.extreme,
            _ => a.extreme.larger(b.extreme),
        }
    }
}

fn is_unit_and_uniform(unit: &Estimate, uniform: &Estimate) -> bool {
    unit.proven == Interval::SIGNED_UNIT && !uniform.traits.intersects(Traits::VARYING | Traits::SAMPLED)
}
