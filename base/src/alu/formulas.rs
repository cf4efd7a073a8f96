//! The formulas that are too long for a row of the opcode table.

use crate::real::Real;
use crate::{Scalar, Vector, VectorType};

pub fn any(_: Scalar) -> bool {
    true
}

pub fn boolean(scalar: Scalar) -> bool {
    scalar == Scalar::Bool
}

pub fn number(scalar: Scalar) -> bool {
    scalar != Scalar::Bool
}

pub fn float(scalar: Scalar) -> bool {
    scalar.is_float()
}

pub fn int(scalar: Scalar) -> bool {
    scalar.is_int()
}

pub fn signed(scalar: Scalar) -> bool {
    scalar.is_float() || scalar.is_signed_int()
}

pub fn logical(scalar: Scalar) -> bool {
    !scalar.is_float()
}

pub fn sign(x: f64) -> f64 {
    if x == 0.0 { x } else { x.signum() }
}

pub fn smoothstep([low, high, x]: [Real; 3]) -> Real {
    let t = ((x - low) / (high - low)).saturate();
    t * t * (t.with(3.0) - t.with(2.0) * t)
}

/// GLSL leaves a field that overruns the word undefined. This cuts it short, as the `clamp` polyfill does.
fn bit_field(offset: i64, count: i64) -> (u32, u32) {
    let offset = (offset as u32).min(32);
    (offset, (count as u32).min(32 - offset))
}

pub fn extract_bits(ty: VectorType, operands: &[Vector]) -> Vector {
    let (offset, count) = bit_field(operands[1].int(0), operands[2].int(0));
    Vector::from_fn(ty, |lane| {
        let at_top = operands[0].lanes[lane].unbounded_shl(32 - offset - count);
        match count {
            0 => 0,
            _ if ty.scalar.is_signed_int() => (at_top as i32 >> (32 - count)) as u32,
            _ => at_top >> (32 - count),
        }
    })
}

pub fn insert_bits([base, insert, offset, count]: [i64; 4], _: u32) -> i64 {
    let (offset, count) = bit_field(offset, count);
    let mask = ((1 << count) - 1) << offset;
    base & !mask | insert << offset & mask
}

pub fn bitcast(ty: VectorType, operands: &[Vector]) -> Vector {
    let from = &operands[0];
    Vector::from_fn(ty, |lane| ty.scalar.lane_from_memory(from.ty.scalar.lane_to_memory(from.lanes[lane])))
}

fn real(vector: &Vector, lane: usize) -> Real {
    Real { value: vector.float(lane), half: vector.ty.scalar == Scalar::F16 }
}

fn from_reals(ty: VectorType, lane: impl Fn(usize) -> Real) -> Vector {
    Vector::from_fn(ty, |index| (lane(index).value as f32).to_bits())
}

pub fn dot(a: &Vector, b: &Vector) -> Real {
    let product = |lane| real(a, lane) * real(b, lane);
    (1..a.ty.lanes.into()).fold(product(0), |sum, lane| sum + product(lane))
}

pub fn length(ty: VectorType, operands: &[Vector]) -> Vector {
    from_reals(ty, |_| dot(&operands[0], &operands[0]).map(f64::sqrt))
}

pub fn normalize(ty: VectorType, operands: &[Vector]) -> Vector {
    let length = dot(&operands[0], &operands[0]).map(f64::sqrt);
    from_reals(ty, |lane| real(&operands[0], lane) / length)
}

pub fn cross(ty: VectorType, operands: &[Vector]) -> Vector {
    let product = |a: usize, b: usize| real(&operands[0], a % 3) * real(&operands[1], b % 3);
    from_reals(ty, |lane| product(lane + 1, lane + 2) - product(lane + 2, lane + 1))
}

/// Encodes each lane in an equal share of a word, the first in the lowest bits.
pub fn pack(vector: &Vector, encode: fn(f64, u32) -> u32) -> Vector {
    let bits = 32 / u32::from(vector.ty.lanes);
    let fields = vector.floats().zip(0..).map(|(x, lane)| (encode(x, bits) & largest(bits)) << (bits * lane));
    Vector::from_lanes(Scalar::U32, &[fields.sum()])
}

pub fn unpack(ty: VectorType, word: &Vector, decode: fn(u32, u32) -> f32) -> Vector {
    let bits = 32 / u32::from(ty.lanes);
    Vector::from_fn(ty, |lane| decode(word.lanes[0] >> (bits * lane as u32) & largest(bits), bits).to_bits())
}

fn largest(bits: u32) -> u32 {
    (1 << bits) - 1
}

pub fn to_unorm(x: f64, bits: u32) -> u32 {
    libm::rint(x.clamp(0.0, 1.0) * f64::from(largest(bits))) as u32
}

pub fn to_snorm(x: f64, bits: u32) -> u32 {
    libm::rint(x.clamp(-1.0, 1.0) * f64::from(largest(bits - 1))) as i32 as u32
}

pub fn to_half(x: f64, _: u32) -> u32 {
    Scalar::F16.lane_to_memory((x as f32).to_bits())
}

pub fn from_unorm(field: u32, bits: u32) -> f32 {
    field as f32 / largest(bits) as f32
}

pub fn from_snorm(field: u32, bits: u32) -> f32 {
    let extended = (field << (32 - bits)) as i32 >> (32 - bits);
    (extended as f32 / largest(bits - 1) as f32).max(-1.0)
}

pub fn from_half(field: u32, _: u32) -> f32 {
    f32::from_bits(Scalar::F16.lane_from_memory(field))
}
