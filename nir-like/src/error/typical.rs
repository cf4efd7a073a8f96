//! Typical ranges: interval arithmetic, but for the places where that says much more than a shader means.

use base::{Alu, Value};

use super::extreme::HIGHEST_GROWING_POWER;
use crate::ranges::{Interval, Lanes, RangeTable};
use crate::{Body, Op};

/// How many pixels a value is taken to need to cross its range.
const PIXELS_ACROSS: f32 = 256.0;
/// A divisor that comes this much nearer to zero than its size does so only in a few places.
const DIVISOR_SPREAD: f32 = 16.0;
/// It stands for any overflow, and keeps later arithmetic finite.
pub(super) const HUGE: f32 = 1e12;
const ALL_BITS: Interval = Interval::new(0.0, u32::MAX as f32);

/// What a typical range rests on, besides the operands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Basis {
    Operands,
    /// The opcode or its constants, whatever the operands are.
    Opcode,
    Guess,
}

/// The typical range of a shuffle, a derivative or arithmetic.
#[inline]
pub(super) fn transfer(table: &RangeTable, body: &Body, value: Value) -> (Lanes, Basis) {
    use Alu::*;
    let operands = body.operands(value);
    let hull = |position: usize| table.hull(body, operands[position]);
    let op = match body[value].op {
        Op::Alu(op) => op,
        Op::Derivative(_) => return ([around_zero(hull(0).magnitude() / PIXELS_ACROSS); 4], Basis::Guess),
        _ => return (table.transfer(body, value), Basis::Operands),
    };
    let is_float = body[value].ty.scalar.is_float();
    let (range, basis) = match op {
        Div if hull(1).least_magnitude() * DIVISOR_SPREAD < hull(1).magnitude() && !body.is_constant(operands[1]) => {
            (ordinary_quotient(hull(0), hull(1)), Basis::Guess)
        }
        Mod => wrapped(body, operands[1], hull(1)),
        Sub if let Some([_, modulus, _]) = body.as_written_out_mod(value) => {
            wrapped(body, modulus, table.hull(body, modulus))
        }
        Sub if body.is_written_out_fract(value) => (Interval::UNIT, Basis::Opcode),
        Pow if hull(0).magnitude() > 1.0 && hull(1).high > HIGHEST_GROWING_POWER => (Interval::UNIT, Basis::Guess),
        Bitcast if is_float => (Interval::UNIT, Basis::Guess),
        Bitcast if body[operands[0]].ty.scalar.is_float() => (ALL_BITS, Basis::Opcode),
        Bitcast => (hull(0), Basis::Operands),
        PackUnorm2x16 | PackSnorm2x16 | PackHalf2x16 | PackUnorm4x8 | PackSnorm4x8 => (ALL_BITS, Basis::Opcode),
        Sin | Cos | Fract | Normalize => return (table.transfer(body, value), Basis::Opcode),
        Floor | Ceil | Trunc | RoundEven => return (table.transfer(body, value).map(over_a_step), Basis::Operands),
        Exp | Exp2 => return (table.transfer(body, value).map(|lane| lane.clamp(around_zero(HUGE))), Basis::Operands),
        _ => {
            let lanes = table.transfer(body, value);
            return match lanes[..body[value].ty.lanes.into()].iter().all(|lane| lane.is_finite()) {
                true => (lanes, Basis::Operands),
                false => (lanes.map(away_from_poles), Basis::Guess),
            };
        }
    };
    ([range; 4], basis)
}

pub(super) fn around_zero(size: f32) -> Interval {
    Interval::new(-size, size)
}

/// One divides by something unknown to bring a value down to size, as in `gl_FragCoord.xy / resolution`.
fn ordinary_quotient(dividend: Interval, divisor: Interval) -> Interval {
    let size = (dividend.magnitude() / divisor.magnitude()).min(1.0);
    if (dividend * divisor).low >= 0.0 { Interval::new(0.0, size) } else { around_zero(size) }
}

/// Nobody wraps a value that stays below the modulus.
fn wrapped(body: &Body, modulus: Value, range: Interval) -> (Interval, Basis) {
    (range.hull(Interval::point(0.0)), if body.is_constant(modulus) { Basis::Opcode } else { Basis::Guess })
}

/// Nobody takes the whole part of a value that stays between two whole numbers.
fn over_a_step(range: Interval) -> Interval {
    if range.is_point() { Interval::new(range.low, range.low + 1.0) } else { range }
}

/// A finite range for `log(x)`, `1.0 / x` or `tan(x)`, and for bit operations of which nothing is known.
fn away_from_poles(range: Interval) -> Interval {
    match (range.low.is_finite(), range.high.is_finite()) {
        (true, true) => range,
        (true, false) => Interval::new(range.low, range.low + 1.0),
        (false, true) => Interval::new(range.high - 1.0, range.high),
        (false, false) => Interval::UNIT,
    }
}

/// The power of two that a result is a multiple of, given those of the operands.
#[inline]
pub(super) fn grain(body: &Body, value: Value, op: Alu, [a, b, c]: [f32; 3]) -> f32 {
    use Alu::*;
    if !body[value].ty.scalar.is_float() {
        return 1.0;
    }
    match op {
        Floor | Ceil | Trunc | RoundEven | Step | Sign => 1.0,
        Neg | Abs | Relax | Convert | Fract | Add | Sub | Min | Max | Mod | Rem => a.min(b),
        Saturate => a.min(1.0),
        Clamp => a.min(b).min(c),
        Select => b.min(c),
        Mul | Dot => a * b,
        Fma => (a * b).min(c),
        Div if body.as_constant(body.operands(value)[1]).and_then(|it| it.as_splat()) == Some(b.into()) => a / b,
        _ => 0.0,
    }
}

/// The lowest bit of a number. Every power of two divides 0.
pub(super) fn grain_of_number(number: f32) -> f32 {
    const FRACTION: u32 = (1 << 23) - 1;
    let bits = number.abs().to_bits();
    match bits {
        0 => HUGE,
        _ if bits & FRACTION == 0 => number.abs(),
        _ => number.abs() - f32::from_bits(bits & (bits - 1)),
    }
}
