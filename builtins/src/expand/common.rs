//! The lane-by-lane float functions that are not one opcode.

use std::f64::consts::PI;

use base::{Alu, Arithmetic, Scalar, Value};
use smallvec::smallvec;

use super::vectors;
use crate::Columns;

fn scale(a: &mut dyn Arithmetic, x: Value, factor: f64) -> Columns {
    let factor = a.number_like(x, factor);
    smallvec![a.alu(Alu::Mul, &[x, factor])]
}

pub fn radians(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    scale(a, arguments[0][0], PI / 180.0)
}

pub fn degrees(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    scale(a, arguments[0][0], 180.0 / PI)
}

pub fn modf(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [x] = vectors(arguments);
    let whole = a.alu(Alu::Trunc, &[x]);
    smallvec![a.alu(Alu::Sub, &[x, whole]), whole]
}

/// `mix` with a bool selector.
pub fn select(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [if_false, if_true, condition] = vectors(arguments);
    smallvec![a.alu(Alu::Select, &[condition, if_true, if_false])]
}

pub fn greater(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [x, y] = vectors(arguments);
    smallvec![a.alu(Alu::Less, &[y, x])]
}

pub fn greater_equal(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [x, y] = vectors(arguments);
    smallvec![a.alu(Alu::LessEqual, &[y, x])]
}

/// The opcodes exist only at 32 bits, where the answer for a `float16_t` is exact.
pub fn frexp(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [x] = vectors(arguments);
    let wide = a.convert(x, Scalar::F32);
    let fraction = a.alu(Alu::FrexpFraction, &[wide]);
    smallvec![a.convert(fraction, a.type_of(x).scalar), a.alu(Alu::FrexpExponent, &[wide])]
}

/// `frexp` with an `int16_t` exponent.
pub fn frexp_short(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let parts = frexp(a, arguments);
    smallvec![parts[0], a.convert(parts[1], Scalar::I16)]
}

pub fn ldexp_half(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [x, exponent] = vectors(arguments);
    let wide = [a.convert(x, Scalar::F32), a.convert(exponent, Scalar::I32)];
    let scaled = a.alu(Alu::Ldexp, &wide);
    smallvec![a.convert(scaled, Scalar::F16)]
}

/// Going through `float` is exact, and asks the target for no 16-bit integers.
pub fn pack_halves(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let wide = a.convert(arguments[0][0], Scalar::F32);
    smallvec![a.alu(Alu::PackHalf2x16, &[wide])]
}

pub fn unpack_halves(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let wide = a.alu(Alu::UnpackHalf2x16, &arguments[0]);
    smallvec![a.convert(wide, Scalar::F16)]
}
