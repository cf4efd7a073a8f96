//! The integer functions that are not one opcode.

use base::{Alu, Arithmetic, Scalar, Value, Vector, VectorType};
use smallvec::smallvec;

use super::vectors;
use crate::Columns;

pub fn add_with_carry(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [x, y] = vectors(arguments);
    let sum = a.alu(Alu::Add, &[x, y]);
    let wrapped = a.alu(Alu::Less, &[sum, x]);
    smallvec![sum, a.convert(wrapped, Scalar::U32)]
}

pub fn subtract_with_borrow(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [x, y] = vectors(arguments);
    let wrapped = a.alu(Alu::Less, &[x, y]);
    smallvec![a.alu(Alu::Sub, &[x, y]), a.convert(wrapped, Scalar::U32)]
}

pub fn multiply_extended(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let factors = vectors::<2>(arguments);
    smallvec![a.alu(Alu::MulHigh, &factors), a.alu(Alu::Mul, &factors)]
}

/// An opcode that exists only at 32 bits, on 16-bit arguments whose extension does not change its answer.
pub fn on_shorts(a: &mut dyn Arithmetic, op: Alu, arguments: &[Columns]) -> Columns {
    let wide: Columns =
        arguments.iter().map(|argument| a.convert(argument[0], a.type_of(argument[0]).scalar.wide())).collect();
    let result = a.alu(op, &wide);
    smallvec![a.convert(result, a.type_of(result).scalar.narrow())]
}

pub fn count_short(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let unsigned = a.bitcast(arguments[0][0], Scalar::U16);
    on_shorts(a, Alu::BitCount, &[smallvec![unsigned]])
}

pub fn reverse_short(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [x] = vectors(arguments);
    let word = a.convert(x, Scalar::U32);
    let operands = [a.alu(Alu::BitReverse, &[word]), a.number_like(word, 16.0)];
    let reversed = a.alu(Alu::ShiftRight, &operands);
    smallvec![a.convert(reversed, a.type_of(x).scalar)]
}

/// `v.x & 0xffff | v.y << 16`.
pub fn pack_shorts(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [pair] = vectors(arguments);
    let pair = a.convert(pair, a.type_of(pair).scalar.wide());
    let (low, high) = (a.lane(pair, 0), a.lane(pair, 1));
    let (mask, sixteen) = (a.number_like(low, 65535.0), a.number_like(low, 16.0));
    let fields = [a.alu(Alu::And, &[low, mask]), a.alu(Alu::ShiftLeft, &[high, sixteen])];
    smallvec![a.alu(Alu::Or, &fields)]
}

/// Two bytes give 16 bits, and four give 32.
pub fn pack_bytes(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [bytes] = vectors(arguments);
    let ty = a.type_of(bytes);
    let wide = a.convert(bytes, ty.scalar.wide());
    let operands = [wide, a.number_like(wide, 255.0)];
    let operands = [a.alu(Alu::And, &operands), byte_places(a, ty.wide())];
    let fields = a.alu(Alu::ShiftLeft, &operands);
    let mut word = a.lane(fields, 0);
    for lane in 1..ty.lanes {
        let operands = [word, a.lane(fields, lane)];
        word = a.alu(Alu::Or, &operands);
    }
    smallvec![if ty.lanes == 2 { a.convert(word, ty.scalar.wide().narrow()) } else { word }]
}

pub fn unpack_bytes(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [word] = vectors(arguments);
    let scalar = a.type_of(word).scalar;
    let (wide, lanes) = (a.convert(word, scalar.wide()), scalar.bits() as u8 / 8);
    let operands = [a.splat(wide, lanes), byte_places(a, VectorType::new(scalar.wide(), lanes))];
    let fields = a.alu(Alu::ShiftRight, &operands);
    smallvec![a.convert(fields, if scalar.is_signed_int() { Scalar::I8 } else { Scalar::U8 })]
}

fn byte_places(a: &mut dyn Arithmetic, ty: VectorType) -> Value {
    a.constant(Vector::from_fn(ty, |lane| lane as u32 * 8))
}

pub fn unpack_shorts(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [word] = vectors(arguments);
    let sixteen = a.number_like(word, 16.0);
    let high = a.alu(Alu::ShiftRight, &[word, sixteen]);
    let pair = a.compose(&[word, high]);
    smallvec![a.convert(pair, a.type_of(word).scalar.narrow())]
}
