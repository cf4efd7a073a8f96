//! A quick look that spares most shaders the full analysis, when only near-certain faults are wanted.
//!
//! It keeps two numbers for a value where the full analysis keeps eight, and errs towards suspicion. It has to be
//! suspicious of every shader in which the full analysis finds a near-certain fault without a declared range.

use base::{Alu, AluFlags, IdVec, Precision, Signature, SystemValue, Value};
use nir::{Body, Module, Op};

use super::fraction::FEW_BITS;
use super::size::{LEAST_HALF, must_not_be_zero};
use crate::guess::{Meaning, SCREEN_PIXELS, meaning_of};

/// Bounds on the evidence about a value.
#[derive(Clone, Copy)]
pub struct Sizes {
    /// On its magnitude; 0 if nothing is known.
    large: f32,
    /// On how close it is known to come to 0 without reaching it; 1 if nothing is known.
    small: f32,
    /// Whether it follows from the square of a highp vector.
    is_squared: bool,
}

const UNKNOWN: Sizes = Sizes { large: 0.0, small: 1.0, is_squared: false };

pub fn is_suspect(module: &Module, table: &mut IdVec<Value, Sizes>) -> bool {
    let body = &module.body;
    let (mut is_periodic, mut needs_a_look) = (false, false);
    table.clear();
    for (value, inst) in body.insts() {
        let operands = body.operands(value);
        let sizes = match inst.op {
            Op::Constant(_) => body.as_constant(value).map_or(UNKNOWN, of_constant),
            Op::Load(id) if module.variables[id].qualifiers.system == Some(SystemValue::FragCoord) => {
                Sizes { large: SCREEN_PIXELS, small: 0.5, ..UNKNOWN }
            }
            Op::Phi if operands.iter().any(|&operand| operand >= value) => {
                needs_a_look |= inst.ty.lanes == 1;
                UNKNOWN
            }
            Op::Shuffle(_) | Op::Phi => either(operands.iter().map(|&operand| table[operand])),
            Op::Alu(op) => {
                let [a, b] = [table[operands[0]], table[operands[operands.len().min(2) - 1]]];
                let periods = match op {
                    Alu::Fract | Alu::Sin | Alu::Cos | Alu::Tan | Alu::Floor | Alu::Trunc => Some(a.large),
                    Alu::Mod => Some(a.large / b.small),
                    _ => None,
                };
                is_periodic |= periods.is_some();
                needs_a_look |= periods.is_some_and(|periods| periods > FEW_BITS) || is_risky(op, a, b);
                of_arithmetic(body, value, op, [a, b], either(operands.iter().map(|&operand| table[operand])))
            }
            _ => UNKNOWN,
        };
        if inst.precision.is_relaxed() {
            let is_misfit = |sizes: Sizes| sizes.large > f32::from(i16::MAX) || sizes.is_squared;
            let reads_numbers = matches!(inst.op, Op::Alu(_));
            needs_a_look |= is_misfit(sizes) || reads_numbers && operands.iter().any(|&it| is_misfit(table[it]));
        }
        if needs_a_look {
            return true;
        }
        table.push(sizes);
    }
    let is_telling = |origin: &base::Origin| {
        origin.precision == Precision::Low
            && origin.kind.is_default()
            && meaning_of(&origin.name).is_some_and(Meaning::is_data)
    };
    let is_clock = |name: &str| meaning_of(name) == Some(Meaning::Clock);
    let mut uniforms = module.variables.iter().filter(|it| it.is_used && it.storage != base::Storage::Input);
    let mut members = module.types.structs().flat_map(|(_, definition)| &definition.members);
    module.origins.iter().any(is_telling)
        || is_periodic && (uniforms.any(|it| is_clock(&it.name)) || members.any(|it| is_clock(&it.name)))
}

#[inline]
fn of_constant(constant: &base::Vector) -> Sizes {
    either(constant.floats().map(|number| {
        let large = number.abs() as f32;
        // `1.0001 - x` comes as close to 0 as `0.0001 + x`.
        let small = if large > 0.5 { (large - 1.0).abs() } else { large };
        Sizes { large, small: if small > 0.0 { small } else { 1.0 }, ..UNKNOWN }
    }))
}

#[inline]
fn either(choices: impl Iterator<Item = Sizes>) -> Sizes {
    choices.fold(UNKNOWN, |all, one| Sizes {
        large: if one.large > all.large { one.large } else { all.large },
        small: if one.small < all.small { one.small } else { all.small },
        is_squared: all.is_squared | one.is_squared,
    })
}

#[inline]
fn is_risky(op: Alu, a: Sizes, b: Sizes) -> bool {
    match op {
        Alu::Length | Alu::Normalize => a.large > 100.0 || a.small * a.small < LEAST_HALF,
        Alu::ShiftLeft | Alu::ShiftRight | Alu::Bitcast => true,
        _ if must_not_be_zero(Op::Alu(op), 0) || must_not_be_zero(Op::Alu(op), 1) => b.small < 16.0 * LEAST_HALF,
        _ => op.is(AluFlags::WIDE_ONLY) && op.signature() != Signature::Count,
    }
}

#[inline]
fn of_arithmetic(body: &Body, value: Value, op: Alu, [a, b]: [Sizes; 2], any: Sizes) -> Sizes {
    use Alu::*;
    let growth = |large: f32| Sizes { large, small: any.small.min(1.0 / large), ..UNKNOWN };
    match op {
        Add | Sub | Or | Xor => Sizes { large: a.large + b.large, ..any },
        Mul if body[value].ty.scalar.is_int() => Sizes { large: any.large.max(a.large * b.large), ..any },
        Mul => Sizes { large: a.large * b.large, small: a.small * b.small, ..any },
        Fma => Sizes { large: a.large * b.large + any.large, small: any.small.min(a.small * b.small), ..any },
        Dot | Cross => {
            let operands = body.operands(value);
            let is_squared = operands[0] == operands[1] && !body[value].precision.is_relaxed();
            Sizes { large: 4.0 * a.large * b.large, small: a.small * b.small, is_squared }
        }
        Div => Sizes { large: a.large / b.small, small: a.small / b.large.max(1.0), ..UNKNOWN },
        Length => Sizes { large: 2.0 * a.large, ..any },
        Mix => Sizes { large: any.large * (1.0 + any.large.min(1.0)), ..any },
        Sqrt => Sizes { is_squared: false, ..any },
        InverseSqrt => growth(1.0 / a.small),
        Exp | Exp2 | Sinh | Cosh => growth(a.large.exp()),
        Pow => growth(a.large.max(1.0).powf(b.large)),
        Sin | Cos | Fract | Saturate | Normalize | Step | SmoothStep | Sign | Tanh => Sizes { large: 1.0, ..UNKNOWN },
        Asin | Acos | Atan | Atan2 => Sizes { large: std::f32::consts::PI, ..UNKNOWN },
        _ if op.signature() == Signature::Test => Sizes { large: 1.0, ..UNKNOWN },
        _ => any,
    }
}
