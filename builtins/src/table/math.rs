//! The functions that only compute, in the order of the specification.

use base::Alu::*;
use base::Extension::{Float16, Int8, Int16, IntegerMix};
use base::Scalar::{F16, F32, I16, I32, U16, U32};
use base::feature::{ES100, ES300, ES310, GPU_SHADER_5, YUV, with};

use super::words::*;
use crate::Action::{Alu, Expand, ExpandFragile};
use crate::expand::{common, geometric, integer, matrix, yuv};

macro_rules! bitcast {
    ($to:ident) => {
        Expand(|a, arguments| smallvec::smallvec![a.bitcast(arguments[0][0], $to)])
    };
}

macro_rules! on_shorts {
    ($op:ident) => {
        Expand(|a, arguments| integer::on_shorts(a, $op, arguments))
    };
}

super::functions! {
    radians(degrees: genFType) -> genFType, ES100 => Expand(common::radians);
    degrees(radians: genFType) -> genFType, ES100 => Expand(common::degrees);
    sin(angle: genFType) -> genFType, ES100 => Alu(Sin);
    cos(angle: genFType) -> genFType, ES100 => Alu(Cos);
    tan(angle: genFType) -> genFType, ES100 => Alu(Tan);
    asin(x: genFType) -> genFType, ES100 => Alu(Asin);
    acos(x: genFType) -> genFType, ES100 => Alu(Acos);
    atan(y: genFType, x: genFType) -> genFType, ES100 => Alu(Atan2);
    atan(y_over_x: genFType) -> genFType, ES100 => Alu(Atan);
    sinh(x: genFType) -> genFType, ES300 => Alu(Sinh);
    cosh(x: genFType) -> genFType, ES300 => Alu(Cosh);
    tanh(x: genFType) -> genFType, ES300 => Alu(Tanh);
    asinh(x: genFType) -> genFType, ES300 => Alu(Asinh);
    acosh(x: genFType) -> genFType, ES300 => Alu(Acosh);
    atanh(x: genFType) -> genFType, ES300 => Alu(Atanh);

    pow(x: genFType, y: genFType) -> genFType, ES100 => Alu(Pow);
    exp(x: genFType) -> genFType, ES100 => Alu(Exp);
    log(x: genFType) -> genFType, ES100 => Alu(Log);
    exp2(x: genFType) -> genFType, ES100 => Alu(Exp2);
    log2(x: genFType) -> genFType, ES100 => Alu(Log2);
    sqrt(x: genFType) -> genFType, ES100 => Alu(Sqrt);
    inversesqrt(x: genFType) -> genFType, ES100 => Alu(InverseSqrt);

    abs(x: genFType) -> genFType, ES100 => Alu(Abs);
    abs(x: genIType) -> genIType, ES300 => Alu(Abs);
    sign(x: genFType) -> genFType, ES100 => Alu(Sign);
    sign(x: genIType) -> genIType, ES300 => Alu(Sign);
    floor(x: genFType) -> genFType, ES100 => Alu(Floor);
    trunc(x: genFType) -> genFType, ES300 => Alu(Trunc);
    round(x: genFType) -> genFType, ES300 => Alu(RoundEven);
    roundEven(x: genFType) -> genFType, ES300 => Alu(RoundEven);
    ceil(x: genFType) -> genFType, ES100 => Alu(Ceil);
    fract(x: genFType) -> genFType, ES100 => Alu(Fract);
    mod(x: genFType, y: scalarF) -> genFType, ES100 => Alu(Mod);
    mod(x: genFType, y: genFType) -> genFType, ES100 => Alu(Mod);
    modf(x: genFType, i: out ignored genFType) -> genFType, ES300 => Expand(common::modf);
    min(x: genFType, y: genFType) -> genFType, ES100 => Alu(Min);
    min(x: genFType, y: scalarF) -> genFType, ES100 => Alu(Min);
    min(x: genIUType, y: genIUType) -> genIUType, ES300 => Alu(Min);
    min(x: genIUType, y: scalarIU) -> genIUType, ES300 => Alu(Min);
    max(x: genFType, y: genFType) -> genFType, ES100 => Alu(Max);
    max(x: genFType, y: scalarF) -> genFType, ES100 => Alu(Max);
    max(x: genIUType, y: genIUType) -> genIUType, ES300 => Alu(Max);
    max(x: genIUType, y: scalarIU) -> genIUType, ES300 => Alu(Max);
    clamp(x: genFType, minVal: scalarF, maxVal: scalarF) -> genFType, ES100 => Alu(Clamp);
    clamp(x: genFType, minVal: genFType, maxVal: genFType) -> genFType, ES100 => Alu(Clamp);
    clamp(x: genIUType, minVal: scalarIU, maxVal: scalarIU) -> genIUType, ES300 => Alu(Clamp);
    clamp(x: genIUType, minVal: genIUType, maxVal: genIUType) -> genIUType, ES300 => Alu(Clamp);
    mix(x: genFType, y: genFType, a: scalarF) -> genFType, ES100 => Alu(Mix);
    mix(x: genFType, y: genFType, a: genFType) -> genFType, ES100 => Alu(Mix);
    mix(x: genFType, y: genFType, a: genBType) -> genFType, ES300 => Expand(common::select);
    mix(x: genIUBType, y: genIUBType, a: genBType) -> genIUBType, ES310.or(IntegerMix) => Expand(common::select);
    step(edge: genFType, x: genFType) -> genFType, ES100 => Alu(Step);
    step(edge: scalarF, x: genFType) -> genFType, ES100 => Alu(Step);
    smoothstep(edge0: genFType, edge1: genFType, x: genFType) -> genFType, ES100 => Alu(SmoothStep);
    smoothstep(edge0: scalarF, edge1: scalarF, x: genFType) -> genFType, ES100 => Alu(SmoothStep);
    isnan(x: genFType) -> genBType, ES300 => Alu(IsNan);
    isinf(x: genFType) -> genBType, ES300 => Alu(IsInf);
    floatBitsToInt(value: highp genF32Type) -> genI32Type, ES300 => bitcast!(I32);
    floatBitsToUint(value: highp genF32Type) -> genU32Type, ES300 => bitcast!(U32);
    intBitsToFloat(value: highp genI32Type) -> genF32Type, ES300 => bitcast!(F32);
    uintBitsToFloat(value: highp genU32Type) -> genF32Type, ES300 => bitcast!(F32);
    fma(a: genFType, b: genFType, c: genFType) -> genFType, GPU_SHADER_5.or(Float16) => Alu(Fma);
    frexp(x: highp genF32Type, exp: out highp genI32Type) -> genF32Type, ES310 => Expand(common::frexp);
    frexp(x: genF16Type, exp: out highp genI32Type) -> genF16Type, with(Float16) => Expand(common::frexp);
    frexp(x: genF16Type, exp: out genI16Type) -> genF16Type, with(Float16) => Expand(common::frexp_short);
    ldexp(x: highp genF32Type, exp: highp genI32Type) -> genF32Type, ES310 => Alu(Ldexp);
    ldexp(x: genF16Type, exp: highp genI32Type) -> genF16Type, with(Float16) => Expand(common::ldexp_half);
    ldexp(x: genF16Type, exp: genI16Type) -> genF16Type, with(Float16) => Expand(common::ldexp_half);

    packUnorm2x16(v: highp vec2) -> highp uint, ES300 => Alu(PackUnorm2x16);
    packSnorm2x16(v: vec2) -> highp uint, ES300 => Alu(PackSnorm2x16);
    packUnorm4x8(v: vec4) -> highp uint, ES310 => Alu(PackUnorm4x8);
    packSnorm4x8(v: vec4) -> highp uint, ES310 => Alu(PackSnorm4x8);
    packHalf2x16(v: mediump vec2) -> highp uint, ES300 => Alu(PackHalf2x16);
    unpackUnorm2x16(p: highp uint) -> highp vec2, ES300 => Alu(UnpackUnorm2x16);
    unpackSnorm2x16(p: highp uint) -> highp vec2, ES300 => Alu(UnpackSnorm2x16);
    unpackUnorm4x8(p: highp uint) -> mediump vec4, ES310 => Alu(UnpackUnorm4x8);
    unpackSnorm4x8(p: highp uint) -> mediump vec4, ES310 => Alu(UnpackSnorm4x8);
    unpackHalf2x16(v: highp uint) -> mediump vec2, ES300 => Alu(UnpackHalf2x16);

    length(x: genFType) -> scalarF, ES100 => Expand(geometric::length);
    distance(p0: genFType, p1: genFType) -> scalarF, ES100 => Expand(geometric::distance);
    dot(x: genFType, y: genFType) -> scalarF, ES100 => Expand(geometric::dot);
    cross(x: vec3F, y: vec3F) -> vec3F, ES100 => Alu(Cross);
    normalize(x: genFType) -> genFType, ES100 => Expand(geometric::normalize);
    faceforward(N: genFType, I: genFType, Nref: genFType) -> genFType, ES100 => Expand(geometric::face_forward);
    reflect(I: genFType, N: genFType) -> genFType, ES100 => Expand(geometric::reflect);
    refract(I: genFType, N: genFType, eta: scalarF) -> genFType, ES100 => Expand(geometric::refract);

    matrixCompMult(x: matNxM, y: matNxM) -> matNxM, ES100 => Expand(matrix::component_product);
    outerProduct(c: vecM, r: vecN) -> matNxM, ES300 => Expand(matrix::outer_product);
    transpose(m: matNxM) -> matMxN, ES300 => Expand(matrix::transpose);
    determinant(m: matN) -> scalarF, ES300 => ExpandFragile(matrix::determinant);
    inverse(m: matN) -> matN, ES300 => ExpandFragile(matrix::inverse);

    lessThan(x: numberVec, y: numberVec) -> bvec, ES100 => Alu(Less);
    lessThanEqual(x: numberVec, y: numberVec) -> bvec, ES100 => Alu(LessEqual);
    greaterThan(x: numberVec, y: numberVec) -> bvec, ES100 => Expand(common::greater);
    greaterThanEqual(x: numberVec, y: numberVec) -> bvec, ES100 => Expand(common::greater_equal);
    equal(x: anyVec, y: anyVec) -> bvec, ES100 => Alu(Equal);
    notEqual(x: anyVec, y: anyVec) -> bvec, ES100 => Alu(NotEqual);
    any(x: bvec) -> boolean, ES100 => Alu(Any);
    all(x: bvec) -> boolean, ES100 => Alu(All);
    not(x: bvec) -> bvec, ES100 => Alu(Not);

    uaddCarry(x: highp genU32Type, y: highp genU32Type, carry: out lowp genU32Type) -> genU32Type,
        ES310 => Expand(integer::add_with_carry);
    usubBorrow(x: highp genU32Type, y: highp genU32Type, borrow: out lowp genU32Type) -> genU32Type,
        ES310 => Expand(integer::subtract_with_borrow);
    umulExtended(x: highp genU32Type, y: highp genU32Type, msb: out highp genU32Type, lsb: out highp genU32Type)
        -> void, ES310 => Expand(integer::multiply_extended);
    imulExtended(x: highp genI32Type, y: highp genI32Type, msb: out highp genI32Type, lsb: out highp genI32Type)
        -> void, ES310 => Expand(integer::multiply_extended);
    bitfieldExtract(value: genIU32Type, offset: ignored int, bits: ignored int) -> genIU32Type,
        ES310 => Alu(ExtractBits);
    bitfieldExtract(value: genIU16Type, offset: int16_t, bits: int16_t) -> genIU16Type,
        with(Int16) => on_shorts!(ExtractBits);
    bitfieldInsert(base: genIU32Type, insert: genIU32Type, offset: ignored int, bits: ignored int) -> genIU32Type,
        ES310 => Alu(InsertBits);
    bitfieldInsert(base: genIU16Type, insert: genIU16Type, offset: int16_t, bits: int16_t) -> genIU16Type,
        with(Int16) => on_shorts!(InsertBits);
    bitfieldReverse(value: highp genIU32Type) -> genIU32Type, ES310 => Alu(BitReverse);
    bitfieldReverse(value: genIU16Type) -> genIU16Type, with(Int16) => Expand(integer::reverse_short);
    bitCount(value: genIU32Type) -> lowp genI32Type, ES310 => Alu(BitCount);
    bitCount(value: genIU16Type) -> genI16Type, with(Int16) => Expand(integer::count_short);
    findLSB(value: highp genIU32Type) -> lowp genI32Type, ES310 => Alu(FindLsb);
    findLSB(value: genIU16Type) -> genI16Type, with(Int16) => on_shorts!(FindLsb);
    findMSB(value: highp genIU32Type) -> lowp genI32Type, ES310 => Alu(FindMsb);
    findMSB(value: genIU16Type) -> genI16Type, with(Int16) => on_shorts!(FindMsb);

    // The checker turns the `yuvCscStandardEXT` of a call into its number.
    rgb_2_yuv(color: vec3F, conv_standard: ignored int) -> vec3F, YUV => Expand(yuv::from_rgb);
    yuv_2_rgb(color: vec3F, conv_standard: ignored int) -> vec3F, YUV => Expand(yuv::to_rgb);

    float16BitsToInt16(value: genF16Type) -> genI16Type, with(Int16) => bitcast!(I16);
    float16BitsToUint16(value: genF16Type) -> genU16Type, with(Int16) => bitcast!(U16);
    int16BitsToFloat16(value: genI16Type) -> genF16Type, with(Int16) => bitcast!(F16);
    uint16BitsToFloat16(value: genU16Type) -> genF16Type, with(Int16) => bitcast!(F16);
    halfBitsToInt16(value: genF16Type) -> genI16Type, with(Int16) => bitcast!(I16);
    halfBitsToUint16(value: genF16Type) -> genU16Type, with(Int16) => bitcast!(U16);
    int16BitsToHalf(value: genI16Type) -> genF16Type, with(Int16) => bitcast!(F16);
    uint16BitsToHalf(value: genU16Type) -> genF16Type, with(Int16) => bitcast!(F16);
    packFloat2x16(v: f16vec2) -> highp uint, with(Float16) => Expand(common::pack_halves);
    unpackFloat2x16(v: highp uint) -> f16vec2, with(Float16) => Expand(common::unpack_halves);
    packInt2x16(v: i16vec2) -> highp int, with(Int16) => Expand(integer::pack_shorts);
    packUint2x16(v: u16vec2) -> highp uint, with(Int16) => Expand(integer::pack_shorts);
    pack16(v: i8vec2) -> int16_t, with(Int8) => Expand(integer::pack_bytes);
    pack16(v: u8vec2) -> uint16_t, with(Int8) => Expand(integer::pack_bytes);
    unpack8(v: int16_t) -> i8vec2, with(Int8) => Expand(integer::unpack_bytes);
    unpack8(v: uint16_t) -> u8vec2, with(Int8) => Expand(integer::unpack_bytes);
    unpack8(v: highp int) -> i8vec4, with(Int8) => Expand(integer::unpack_bytes);
    unpack8(v: highp uint) -> u8vec4, with(Int8) => Expand(integer::unpack_bytes);
    pack32(v: i8vec4) -> highp int, with(Int8) => Expand(integer::pack_bytes);
    pack32(v: u8vec4) -> highp uint, with(Int8) => Expand(integer::pack_bytes);
    pack32(v: i16vec2) -> highp int, with(Int16) => Expand(integer::pack_shorts);
    pack32(v: u16vec2) -> highp uint, with(Int16) => Expand(integer::pack_shorts);
    unpackInt2x16(v: highp int) -> i16vec2, with(Int16) => Expand(integer::unpack_shorts);
    unpackUint2x16(v: highp uint) -> u16vec2, with(Int16) => Expand(integer::unpack_shorts);
    unpack16(v: highp int) -> i16vec2, with(Int16) => Expand(integer::unpack_shorts);
    unpack16(v: highp uint) -> u16vec2, with(Int16) => Expand(integer::unpack_shorts);
}
