//! The rows of the opcode table.

use super::formulas::{self as f, any, boolean, float, int, logical, number, signed};
use super::{AluFlags, Formula, Row, Signature};
use crate::{Vector, named_enum};

macro_rules! formula {
    (float $float:expr) => {
        Formula::Lanes { float: Some($float), int: None }
    };
    (math $function:expr) => {
        formula!(float | [a, ..] | a.map($function))
    };
    (int $int:expr) => {
        Formula::Lanes { float: None, int: Some($int) }
    };
    (both $float:expr, $int:expr) => {
        Formula::Lanes { float: Some($float), int: Some($int) }
    };
    (test $test:expr) => {
        Formula::Test($test)
    };
    (whole $whole:expr) => {
        Formula::Whole($whole)
    };
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $op:ident $name:literal ($arity:literal $accepts:ident) $signature:ident $(($lanes:literal))?
       [$($flag:ident)*] $cost:literal = $kind:ident $($formula:expr),+;)*) => {
        named_enum! {
            pub enum Alu { $($(#[$doc])* $op = $name,)* }
        }

        static ROWS: [Row; Alu::ALL.len()] = [$(Row {
            arity: $arity,
            signature: Signature::$signature $(($lanes))?,
            accepts: $accepts,
            flags: AluFlags::empty()$(.union(AluFlags::$flag))*,
            cost: $cost,
            formula: formula!($kind $($formula),+),
        },)*];

        impl Alu {
            #[inline]
            pub(super) fn row(self) -> &'static Row {
                &ROWS[self as usize]
            }
        }
    };
}

// Variant, name, (operand count, scalars), signature, [flags], cost = value.
opcodes! {
    Neg "neg" (1 number) Same [] 0 = both |[a, ..]| -a, |[a, ..], _| -a;
    Abs "abs" (1 signed) Same [] 0 = both |[a, ..]| a.map(f64::abs), |[a, ..], _| a.abs();
    Sign "sign" (1 signed) Same [] 1 = both |[a, ..]| a.map(f::sign), |[a, ..], _| a.signum();
    Add "add" (2 number) Same [COMMUTATIVE] 1 = both |[a, b, _]| a + b, |[a, b, ..], _| a + b;
    Sub "sub" (2 number) Same [] 1 = both |[a, b, _]| a - b, |[a, b, ..], _| a - b;
    Mul "mul" (2 number) Same [COMMUTATIVE] 1 = both |[a, b, _]| a * b, |[a, b, ..], _| a.wrapping_mul(b);
    Div "div" (2 number) Same [] 1 = both |[a, b, _]| a / b, |[a, b, ..], _| a.checked_div(b).unwrap_or(-1);
    /// The remainder with the sign of the dividend: `%` on integers, `frem` on floats.
    Rem "rem" (2 number) Same [FRAGILE] 4 =
        both |[a, b, _]| a - b * (a / b).map(libm::trunc), |[a, b, ..], _| a.checked_rem(b).unwrap_or(-1);
    /// The remainder with the sign of the divisor.
    Mod "mod" (2 float) Same [FRAGILE] 4 = float |[a, b, _]| a - b * (a / b).map(libm::floor);
    Fma "fma" (3 float) Same [COMMUTATIVE] 2 = float |[a, b, c]| a.fused(b, c);
    Min "min" (2 number) Same [COMMUTATIVE] 1 = both |[a, b, _]| a.map(|a| a.min(b.value)), |[a, b, ..], _| a.min(b);
    Max "max" (2 number) Same [COMMUTATIVE] 1 = both |[a, b, _]| a.map(|a| a.max(b.value)), |[a, b, ..], _| a.max(b);
    Clamp "clamp" (3 number) Same [] 2 =
        both |[x, low, high]| x.map(|x| x.max(low.value).min(high.value)), |[x, low, high, _], _| x.max(low).min(high);
    Saturate "saturate" (1 float) Same [] 2 = float |[x, ..]| x.saturate();
    Floor "floor" (1 float) Same [] 1 = math libm::floor;
    Ceil "ceil" (1 float) Same [] 1 = math libm::ceil;
    Trunc "trunc" (1 float) Same [] 1 = math libm::trunc;
    RoundEven "round_even" (1 float) Same [] 1 = math libm::rint;
    Fract "fract" (1 float) Same [] 1 = float |[x, ..]| x - x.map(libm::floor);
    Mix "mix" (3 float) Same [FRAGILE] 3 = float |[x, y, t]| x * (t.with(1.0) - t) + y * t;
    /// `step(edge, x)`.
    Step "step" (2 float) Same [] 2 = float |[edge, x, _]| x.with(if x.value < edge.value { 0.0 } else { 1.0 });
    /// `smoothstep(low, high, x)`.
    SmoothStep "smoothstep" (3 float) Same [] 8 = float f::smoothstep;

    Sqrt "sqrt" (1 float) Same [] 1 = math f64::sqrt;
    InverseSqrt "inverse_sqrt" (1 float) Same [] 1 = math |x| 1.0 / x.sqrt();
    Exp "exp" (1 float) Same [] 2 = math libm::exp;
    Exp2 "exp2" (1 float) Same [] 1 = math libm::exp2;
    Log "log" (1 float) Same [] 2 = math libm::log;
    Log2 "log2" (1 float) Same [] 1 = math libm::log2;
    Pow "pow" (2 float) Same [] 1 = float |[x, y, _]| x.map(|x| libm::pow(x, y.value));
    Sin "sin" (1 float) Same [] 1 = math libm::sin;
    Cos "cos" (1 float) Same [] 1 = math libm::cos;
    Tan "tan" (1 float) Same [] 3 = math libm::tan;
    Asin "asin" (1 float) Same [] 1 = math libm::asin;
    /// GPUs subtract `asin` from a right angle, which cancels near 1.
    Acos "acos" (1 float) Same [FRAGILE] 1 = math libm::acos;
    Atan "atan" (1 float) Same [] 1 = math libm::atan;
    /// `atan(y, x)`.
    Atan2 "atan2" (2 float) Same [] 1 = float |[y, x, _]| y.map(|y| libm::atan2(y, x.value));
    Sinh "sinh" (1 float) Same [FRAGILE] 1 = math libm::sinh;
    Cosh "cosh" (1 float) Same [FRAGILE] 1 = math libm::cosh;
    Tanh "tanh" (1 float) Same [FRAGILE] 1 = math libm::tanh;
    Asinh "asinh" (1 float) Same [FRAGILE] 1 = math libm::asinh;
    Acosh "acosh" (1 float) Same [FRAGILE] 1 = math libm::acosh;
    Atanh "atanh" (1 float) Same [FRAGILE] 1 = math libm::atanh;
    Ldexp "ldexp" (2 float) Scale [WIDE_ONLY] 1 = float |[x, power, _]| x.map(|x| libm::ldexp(x, power.value as i32));
    FrexpFraction "frexp_fraction" (1 float) Same [WIDE_ONLY] 1 = math |x| libm::frexp(x).0;
    FrexpExponent "frexp_exponent" (1 float) Count [WIDE_ONLY] 1 = math |x| libm::frexp(x).1.into();

    Equal "equal" (2 any) Test [COMMUTATIVE] 1 = test |a, b| a == b;
    /// True when either operand is a NaN.
    NotEqual "not_equal" (2 any) Test [COMMUTATIVE] 1 = test |a, b| a != b;
    Less "less" (2 number) Test [] 1 = test |a, b| a < b;
    LessEqual "less_equal" (2 number) Test [] 1 = test |a, b| a <= b;
    IsNan "is_nan" (1 float) Test [] 1 = test |a, _| a.is_nan();
    IsInf "is_inf" (1 float) Test [] 1 = test |a, _| a.is_infinite();
    /// `select(condition, if_true, if_false)`.
    Select "select" (3 any) Select [] 0 =
        whole |ty, v| Vector::from_fn(ty, |lane| v[if v[0].lanes[lane] != 0 { 1 } else { 2 }].lanes[lane]);

    Not "not" (1 logical) Same [] 1 = int |[a, ..], bits| if bits == 1 { a ^ 1 } else { !a };
    And "and" (2 logical) Same [COMMUTATIVE] 1 = int |[a, b, ..], _| a & b;
    Or "or" (2 logical) Same [COMMUTATIVE] 1 = int |[a, b, ..], _| a | b;
    Xor "xor" (2 logical) Same [COMMUTATIVE] 1 = int |[a, b, ..], _| a ^ b;
    ShiftLeft "shift_left" (2 int) Same [] 1 = int |[a, count, ..], bits| a << (count as u32 % bits);
    /// Arithmetic for a signed type, logical for an unsigned one.
    ShiftRight "shift_right" (2 int) Same [] 1 = int |[a, count, ..], bits| a >> (count as u32 % bits);
    /// The high half of the full product.
    MulHigh "mul_high" (2 int) Same [COMMUTATIVE WIDE_ONLY] 1 = int |[a, b, ..], _| a.wrapping_mul(b) >> 32;
    BitReverse "bit_reverse" (1 int) Same [WIDE_ONLY] 1 = int |[a, ..], _| (a as u32).reverse_bits().into();
    BitCount "bit_count" (1 int) Count [WIDE_ONLY] 1 = int |[a, ..], _| (a as u32).count_ones().into();
    FindLsb "find_lsb" (1 int) Count [WIDE_ONLY] 1 = int |[a, ..], _| if a == 0 { -1 } else { a.trailing_zeros().into() };
    FindMsb "find_msb" (1 int) Count [WIDE_ONLY] 1 = int |[a, ..], _| 63 - i64::from(a.max(!a).leading_zeros());
    LeadingZeros "leading_zeros" (1 int) Count [WIDE_ONLY] 1 = int |[a, ..], _| (a as u32).leading_zeros().into();
    TrailingZeros "trailing_zeros" (1 int) Count [WIDE_ONLY] 1 = int |[a, ..], _| (a as u32).trailing_zeros().into();
    /// `extract_bits(value, offset, count)`; it extends the sign of a signed type.
    ExtractBits "extract_bits" (3 int) BitField [WIDE_ONLY] 1 = whole f::extract_bits;
    /// `insert_bits(base, insert, offset, count)`.
    InsertBits "insert_bits" (4 int) BitField [WIDE_ONLY] 1 = int f::insert_bits;

    /// The same number in another type, as the source asks. Its rounding is part of the program's meaning.
    Convert "convert" (1 any) Conversion [] 1 = whole |ty, v| v[0].convert(ty.scalar);
    Bitcast "bitcast" (1 number) Conversion [] 0 = whole f::bitcast;
    /// A mediump value goes to 16 bits. Unlike `Convert`, a later `Widen` may cancel it.
    Narrow "narrow" (1 number) Conversion [] 1 = whole |ty, v| v[0].convert(ty.scalar);
    Widen "widen" (1 number) Conversion [] 1 = whole |ty, v| Vector { ty, ..v[0] };
    /// A highp value is stored in something mediump, which may round it. Width selection removes these.
    Relax "relax" (1 number) Same [] 0 = whole |_, v| v[0];

    Dot "dot" (2 float) Reduce [COMMUTATIVE ACROSS_LANES] 2 = whole |ty, v| Vector::splat(ty, f::dot(&v[0], &v[1]).value);
    Length "length" (1 float) Reduce [ACROSS_LANES FRAGILE] 2 = whole f::length;
    Normalize "normalize" (1 float) Same [ACROSS_LANES FRAGILE] 3 = whole f::normalize;
    Cross "cross" (2 float) Same [ACROSS_LANES] 3 = whole f::cross;
    Any "any" (1 boolean) Reduce [ACROSS_LANES] 1 = whole |ty, v| Vector::from_fn(ty, |_| v[0].as_slice().contains(&1).into());
    All "all" (1 boolean) Reduce [ACROSS_LANES] 1 =
        whole |ty, v| Vector::from_fn(ty, |_| (!v[0].as_slice().contains(&0)).into());

    PackUnorm2x16 "pack_unorm_2x16" (1 float) Pack(2) [ACROSS_LANES WIDE_ONLY] 1 = whole |_, v| f::pack(&v[0], f::to_unorm);
    PackSnorm2x16 "pack_snorm_2x16" (1 float) Pack(2) [ACROSS_LANES WIDE_ONLY] 1 = whole |_, v| f::pack(&v[0], f::to_snorm);
    PackHalf2x16 "pack_half_2x16" (1 float) Pack(2) [ACROSS_LANES WIDE_ONLY] 1 = whole |_, v| f::pack(&v[0], f::to_half);
    PackUnorm4x8 "pack_unorm_4x8" (1 float) Pack(4) [ACROSS_LANES WIDE_ONLY] 1 = whole |_, v| f::pack(&v[0], f::to_unorm);
    PackSnorm4x8 "pack_snorm_4x8" (1 float) Pack(4) [ACROSS_LANES WIDE_ONLY] 1 = whole |_, v| f::pack(&v[0], f::to_snorm);
    UnpackUnorm2x16 "unpack_unorm_2x16" (1 int) Unpack(2) [ACROSS_LANES WIDE_ONLY] 1 =
        whole |ty, v| f::unpack(ty, &v[0], f::from_unorm);
    UnpackSnorm2x16 "unpack_snorm_2x16" (1 int) Unpack(2) [ACROSS_LANES WIDE_ONLY] 1 =
        whole |ty, v| f::unpack(ty, &v[0], f::from_snorm);
    UnpackHalf2x16 "unpack_half_2x16" (1 int) Unpack(2) [ACROSS_LANES WIDE_ONLY] 1 =
        whole |ty, v| f::unpack(ty, &v[0], f::from_half);
    UnpackUnorm4x8 "unpack_unorm_4x8" (1 int) Unpack(4) [ACROSS_LANES WIDE_ONLY] 1 =
        whole |ty, v| f::unpack(ty, &v[0], f::from_unorm);
    UnpackSnorm4x8 "unpack_snorm_4x8" (1 int) Unpack(4) [ACROSS_LANES WIDE_ONLY] 1 =
        whole |ty, v| f::unpack(ty, &v[0], f::from_snorm);
}
