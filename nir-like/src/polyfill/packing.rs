//! The packing polyfills. Each lane has an equal share of a word, the first in the lowest bits.

use base::{Arithmetic, Scalar, Value, Vector, VectorType};

use super::float::{EXPONENT, SIGN};
use super::{Expander, formula};

const HALF_SIGN: u32 = 0x8000;
const HALF_INFINITY: u32 = 0x7c00;
const HALF_NAN: u32 = 0x7e00;
const HALF_SMALLEST_NORMAL: u32 = 0x400;
/// What moves an exponent field from binary16's bias to binary32's.
const REBIAS: u32 = (127 - 15) << 23;
/// The number of subnormal binary16 steps in 1.
const STEPS: f64 = (1 << 24) as f64;

fn field_bits(lanes: u8) -> u32 {
    32 / u32::from(lanes)
}

/// The field that stands for 1.
fn scale(lanes: u8, field: Scalar) -> u32 {
    (1 << (field_bits(lanes) - u32::from(field.is_signed_int()))) - 1
}

/// Puts the low bits of each lane in its place in a word.
fn join(e: &mut Expander, fields: Value) -> Value {
    let (fields, lanes) = (e.unsigned(fields), e.builder.type_of(fields).lanes);
    let fields = formula!(e, And fields {scale(lanes, Scalar::U32)});
    (1..lanes).fold(e.builder.lane(fields, 0), |word, lane| {
        formula!(e, Or word (ShiftLeft {e.builder.lane(fields, lane)} {u32::from(lane) * field_bits(lanes)}))
    })
}

/// Moves each field to the top of a lane and back down, which extends the sign if `field` has one.
fn split(e: &mut Expander, word: Value, lanes: u8, field: Scalar) -> Value {
    let bits = field_bits(lanes);
    let to_top =
        e.builder.constant(Vector::from_fn(VectorType::new(field, lanes), |lane| 32 - bits * (lane as u32 + 1)));
    formula!(e, ShiftRight (ShiftLeft {e.builder.bitcast(word, field)} to_top) {32 - bits})
}

/// `round(clamp(v, 0 or -1, 1) * scale)`.
pub(super) fn pack_normalized(e: &mut Expander, vector: Value, field: Scalar) -> Value {
    let (lowest, lanes) = (-i32::from(field.is_signed_int()), e.builder.type_of(vector).lanes);
    let rounded = formula!(e, RoundEven (Mul (Clamp vector lowest 1) {scale(lanes, field)}));
    let fields = e.builder.convert(rounded, field);
    join(e, fields)
}

/// `max(field / scale, -1)`.
pub(super) fn unpack_normalized(e: &mut Expander, word: Value, lanes: u8, field: Scalar) -> Value {
    let fields = split(e, word, lanes, field);
    let ratios = formula!(e, Div {e.builder.convert(fields, Scalar::F32)} {scale(lanes, field)});
    if field.is_signed_int() { formula!(e, Max ratios {-1}) } else { ratios }
}

/// Rounds to nearest even. A normal result drops 13 bits, after adding just under half of them and the last kept bit;
/// a subnormal one counts its steps.
pub(super) fn pack_halves(e: &mut Expander, pair: Value) -> Value {
    const SMALLEST_NORMAL: u32 = REBIAS + (HALF_SMALLEST_NORMAL << 13);
    let bits = e.unsigned(pair);
    let magnitude = formula!(e, And bits {!SIGN});
    let nudged = formula!(e, Add (Sub magnitude {REBIAS - 0xfff}) (And (ShiftRight magnitude 13) 1));
    let normal = formula!(e, Min (ShiftRight nudged 13) HALF_INFINITY);
    let steps = formula!(e, RoundEven (Mul (Min (Abs pair) 1) STEPS));
    let number = formula!(e, Select (Less magnitude SMALLEST_NORMAL) {e.builder.convert(steps, Scalar::U32)} normal);
    let halves =
        formula!(e, Or (Select (Less EXPONENT magnitude) HALF_NAN number) (And (ShiftRight bits 16) HALF_SIGN));
    join(e, halves)
}

/// Infinities and NaNs are rebiased twice, which fills their exponent field.
pub(super) fn unpack_halves(e: &mut Expander, word: Value) -> Value {
    let halves = split(e, word, 2, Scalar::U32);
    let magnitude = formula!(e, And halves {HALF_SIGN - 1});
    let normal = formula!(e, Add (ShiftLeft magnitude 13) (Select (Less magnitude HALF_INFINITY) REBIAS {2 * REBIAS}));
    let subnormal = formula!(e, Mul {e.builder.convert(magnitude, Scalar::F32)} {1.0 / STEPS});
    let number = formula!(e, Select (Less magnitude HALF_SMALLEST_NORMAL) {e.unsigned(subnormal)} normal);
    formula!(e, Or number (ShiftLeft (And halves HALF_SIGN) 16))
}
