//! How the tolerance of a result passes to its operands: one row for each opcode.
//!
//! The rows here are the mild ones, for products and choices. Sums are in `terms`, and the rest in `magnifiers`.

use base::{Alu, Scalar, Value};

use super::estimate::{Estimate, Traits};
use super::forward::Forward;
use super::tolerance::{Cause, Consumer, Doubt, Tolerance};
use crate::{Body, Op};

/// An arithmetic instruction, seen from its result.
pub(super) struct Site<'s> {
    pub body: &'s Body,
    pub forward: &'s Forward,
    pub value: Value,
    /// Of its first operands.
    pub estimates: [&'s Estimate; 3],
    pub result: Tolerance,
}

impl Site<'_> {
    #[inline]
    pub fn operand(&self, position: usize) -> &Estimate {
        self.estimates[position]
    }

    #[inline]
    pub fn own(&self) -> &Estimate {
        &self.forward.estimates[self.value]
    }

    #[inline]
    pub fn is_constant(&self, position: usize) -> bool {
        self.body.is_constant(self.body.operands(self.value)[position])
    }

    #[inline]
    pub fn here(&self, cause: Cause) -> Consumer {
        Consumer { cause, at: self.value }
    }

    /// The error that the result bears whatever its value.
    #[inline]
    pub fn slack(&self) -> f32 {
        match self.own().typical.least_magnitude() {
            0.0 => self.result.absolute,
            least => self.result.absolute.max(self.result.relative * least),
        }
    }

    /// What `op` asks of the operand at `position`.
    #[inline]
    pub fn demand(&self, op: Alu, position: usize) -> Tolerance {
        use Alu::*;
        let (result, other) = (self.result, position ^ 1);
        match op {
            Neg | Abs | Relax | Narrow | Widen | Length => result,
            Convert if self.body[self.value].ty.scalar.is_float() || !self.is_float(0) => result,
            Convert if self.body[self.value].ty.scalar == Scalar::Bool => self.of_zero_test(0),
            Select if position == 0 => Tolerance::ANYTHING,
            Select => result,
            Add => self.of_term(position, false),
            Sub if self.body.is_written_out_fract(self.value) => self.of_wrapped(1.0),
            Sub if let Some([_, modulus, _]) = self.body.as_written_out_mod(self.value) => {
                self.of_wrapped(self.forward.estimates[modulus].size())
            }
            Sub => self.of_term(position, true),
            Mul => self.of_factor(result, position),
            Dot if self.is_square() => self.of_factor(result, position),
            Dot | Cross => self.of_factor(self.of_any_term(), position),
            Fma if position == 2 => self.of_any_term(),
            Fma => self.of_factor(self.of_any_term(), position),
            Min | Max => self.of_limited(op, position, self.operand(other)),
            Saturate => result.with_ceiling(result.ceiling.min(1.0)),
            Clamp if position == 0 => {
                result.with_ceiling(result.ceiling.min(self.operand(1).extreme.size.max(self.operand(2).extreme.size)))
            }
            Clamp => result,
            Mix if position == 2 => {
                let span = (self.operand(1).typical - self.operand(0).typical).magnitude();
                result.with_errors(self.slack() / span, 0.0).with_ceiling(f32::INFINITY).without_scaling()
            }
            Mix => result.with_errors(self.slack(), result.relative).with_ceiling(f32::INFINITY),
            Atan | Tanh | Asinh => result.with_errors(self.slack(), result.relative),
            Sqrt => self.of_root(),
            Div if position == 0 => self.of_dividend(),
            Div => self.of_divisor(1, self.operand(0)),
            InverseSqrt => self.of_divisor(0, &Estimate::NONE),
            Log | Log2 => self.of_logarithm(),
            Exp | Exp2 | Sinh | Cosh => self.of_exponent(0),
            Pow if position == 0 => self.of_base(),
            Pow => self.of_exponent(1),
            Normalize | Atan2 => self.of_direction(position),
            Sin | Cos | Tan => self.of_angle(op),
            Asin | Acos | Acosh | Atanh => self.of_steep_function(),
            Floor | Ceil | Trunc | RoundEven | Convert => self.of_whole_part(),
            Fract => self.of_wrapped(1.0),
            Mod | Rem if self.is_float(0) => self.of_remainder(position),
            Step | Less | LessEqual | Equal | NotEqual => self.of_compared(op, position),
            Sign => self.of_zero_test(0),
            SmoothStep => self.of_ramp(position),
            Bitcast | UnpackUnorm2x16 | UnpackSnorm2x16 | UnpackHalf2x16 | UnpackUnorm4x8 | UnpackSnorm4x8 => {
                self.of_bits(op)
            }
            ShiftRight | ExtractBits if position == 0 => self.of_bits(op),
            PackUnorm4x8 | PackSnorm4x8 | PackHalf2x16 => super::sinks::colour(self.operand(0), self.value),
            PackUnorm2x16 | PackSnorm2x16 | FrexpFraction | FrexpExponent | Ldexp => {
                self.of_discrete().doubting(Doubt::Any, self.here(Cause::Bits))
            }
            IsNan | IsInf => Tolerance::ANYTHING.with_ceiling(f32::INFINITY),
            Rem | Not | And | Or | Xor | Any | All | ShiftLeft | ShiftRight | MulHigh | BitReverse | BitCount
            | FindLsb | FindMsb | LeadingZeros | TrailingZeros | ExtractBits | InsertBits | Mod => self.of_discrete(),
        }
    }

    fn is_float(&self, position: usize) -> bool {
        self.body[self.body.operands(self.value)[position]].ty.scalar.is_float()
    }

    fn is_square(&self) -> bool {
        let operands = self.body.operands(self.value);
        self.body.unrelaxed(operands[0]) == self.body.unrelaxed(operands[1])
    }

    /// Integers and truths do not round, so only the doubt passes on.
    pub fn of_discrete(&self) -> Tolerance {
        let Tolerance { doubt, doubter, .. } = self.result.without_scaling();
        Tolerance { doubt, doubter, ceiling: f32::INFINITY, ..Tolerance::ANYTHING }
    }

    fn of_factor(&self, product: Tolerance, position: usize) -> Tolerance {
        let other = self.operand(position ^ 1);
        // Both factors of a square have the same error, so repeated squaring is a high power.
        let is_square = self.is_square();
        let copies = if is_square && self.body[self.value].op == Op::Alu(Alu::Mul) { 2.0 } else { 1.0 };
        let mut factor = product.with_errors(product.absolute / other.size() / copies, product.relative / copies);
        // Infinity times zero is NaN.
        factor.ceiling = match is_square {
            true => product.ceiling.sqrt(),
            false => product.ceiling / other.proven.least_magnitude(),
        };
        let is_gain = other.traits & (Traits::TUNABLE | Traits::VARYING | Traits::SAMPLED) == Traits::TUNABLE;
        if is_gain {
            factor = factor.doubting(Doubt::Scaled, self.here(Cause::Difference));
        }
        factor.guessed_if(other.is_guessed())
    }

    /// Where an operand of `min` or `max` lies beyond the other, its value does not count.
    fn of_limited(&self, op: Alu, position: usize, other: &Estimate) -> Tolerance {
        let (result, own) = (self.result, self.operand(position).typical);
        let is_cut_off = if op == Alu::Min { own.low >= 0.0 } else { own.high <= 0.0 };
        let ceiling = if is_cut_off { result.ceiling.min(other.extreme.size) } else { result.ceiling };
        let demand = result.with_ceiling(ceiling);
        if op == Alu::Max { self.behind_guard(demand, position) } else { demand }
    }
}
