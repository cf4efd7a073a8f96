//! The float polyfills.

use base::{Alu, Arithmetic, Scalar, Value};

use super::{Expander, formula};

pub(super) const SIGN: u32 = 1 << 31;
/// The exponent field, which is also the bits of infinity.
pub(super) const EXPONENT: u32 = 0xff << 23;

/// `asinh = sign(x) log(|x| + sqrt(x^2 + 1))`, `acosh = log(x + sqrt((x + 1)(x - 1)))` and
/// `atanh = log((1 + x) / (1 - x)) / 2`. An explicit `float16_t` is computed at 32 bits, where its square fits.
pub(super) fn inverse_hyperbolic(e: &mut Expander, op: Alu, argument: Value) -> Value {
    let x = e.builder.convert(argument, Scalar::F32);
    let result = match op {
        Alu::Asinh => formula!(e, Mul (Sign x) (Log (Add (Abs x) (Sqrt (Add (Mul x x) 1))))),
        Alu::Acosh => formula!(e, Log (Add x (Sqrt (Mul (Add x 1) (Sub x 1))))),
        _ => formula!(e, Mul (Log (Div (Add 1 x) (Sub 1 x))) 0.5),
    };
    e.builder.convert(result, e.builder.type_of(argument).scalar)
}

/// Compares the bits of `|x|` with those of infinity: a target without these functions may assume that `x == x`.
pub(super) fn classify(e: &mut Expander, op: Alu, x: Value) -> Value {
    let x = e.builder.convert(x, Scalar::F32);
    let magnitude = formula!(e, And {e.unsigned(x)} {!SIGN});
    if op == Alu::IsNan { formula!(e, Less EXPONENT magnitude) } else { formula!(e, Equal magnitude EXPONENT) }
}

/// The exponent is the field less 126, and the fraction is `x` with 126 in the field. A subnormal counts as zero.
pub(super) fn frexp(e: &mut Expander, op: Alu, x: Value) -> Value {
    let bits = e.unsigned(x);
    let field = formula!(e, And bits EXPONENT);
    let is_zero = formula!(e, Equal field 0);
    match op {
        Alu::FrexpExponent => formula!(e, Select is_zero 0 (Sub (ShiftRight field 23) 126)),
        _ => formula!(e, Select is_zero (And bits SIGN) (Or (And bits {!EXPONENT}) {126 << 23})),
    }
}

/// `x * 2^(n / 2) * 2^(n - n / 2)`, with each power built from its bits, since `2^n` alone may not fit.
pub(super) fn ldexp(e: &mut Expander, x: Value, exponent: Value) -> Value {
    let exponent = formula!(e, Clamp exponent {-252} 254);
    let half = formula!(e, ShiftRight exponent 1);
    [half, formula!(e, Sub exponent half)].into_iter().fold(x, |x, part| {
        let power = formula!(e, ShiftLeft (Add part 127) 23);
        formula!(e, Mul x {e.builder.bitcast(power, Scalar::F32)})
    })
}
