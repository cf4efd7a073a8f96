//! The integer polyfills. None branches, and none shifts by 32 or more, which targets leave undefined.

use base::{Alu, Arithmetic, Scalar, Value};

use super::{Expander, Level, formula};
use crate::Operands;

/// `offset = min(offset, 32)` and `count = min(count, 32 - offset)`, unsigned; then the operation or its polyfill.
pub(super) fn field(e: &mut Expander, op: Alu, level: Level, operands: &[Value]) -> Value {
    let (values, range) = operands.split_at(op.vector_operands());
    let offset = formula!(e, Min {e.unsigned(range[0])} 32);
    let count = formula!(e, Min {e.unsigned(range[1])} (Sub 32 offset));
    match (level, values) {
        (Level::Full, &[base, inserted]) => insert(e, base, inserted, offset, count),
        (Level::Full, &[value]) => extract(e, value, offset, count),
        _ => {
            let range = [offset, count].map(|word| e.builder.bitcast(word, Scalar::I32));
            let operands: Operands = values.iter().copied().chain(range).collect();
            e.builder.alu(op, &operands)
        }
    }
}

/// `mask = count == 0 ? 0 : ~0u >> (32 - count) << offset`, then `base ^ (base ^ inserted << offset) & mask`.
fn insert(e: &mut Expander, base: Value, inserted: Value, offset: Value, count: Value) -> Value {
    let (base, inserted, offset) = (e.unsigned(base), e.unsigned(inserted), formula!(e, And offset 31));
    let ones = formula!(e, ShiftRight {u32::MAX} (And (Sub 32 count) 31));
    let mask = formula!(e, Select (Equal count 0) 0 (ShiftLeft ones offset));
    formula!(e, Xor base (And (Xor base (ShiftLeft inserted offset)) mask))
}

/// `count == 0 ? 0 : value << (32 - count - offset) >> (32 - count)`. The second shift extends a sign.
fn extract(e: &mut Expander, value: Value, offset: Value, count: Value) -> Value {
    let (scalar, spare) = (e.builder.type_of(value).scalar, formula!(e, Sub 32 count));
    let shifts = [formula!(e, And (Sub spare offset) 31), formula!(e, And spare 31)];
    let [left, right] = shifts.map(|shift| e.builder.bitcast(shift, scalar));
    formula!(e, Select (Equal count 0) 0 (ShiftRight (ShiftLeft value left) right))
}

/// For each `n` of 16, 8, 4, 2 and 1: if `skips(x, n)`, shifts `x` right by `n`. Gives the total and the rest.
fn binary_search(e: &mut Expander, mut x: Value, skips: fn(&mut Expander, Value, u32) -> Value) -> (Value, Value) {
    let mut total = e.builder.number_like(x, 0.0);
    for bits in [16, 8, 4, 2, 1] {
        let shift = formula!(e, Select {skips(e, x, bits)} bits 0);
        (total, x) = (formula!(e, Or total shift), formula!(e, ShiftRight x shift));
    }
    (total, x)
}

/// A negative number is inverted first. The search leaves 1, or 0 if no bit is set, so `total + rest - 1` is -1 there.
pub(super) fn find_msb(e: &mut Expander, x: Value) -> Value {
    let x = if e.builder.type_of(x).scalar.is_signed_int() { formula!(e, Xor x (ShiftRight x 31)) } else { x };
    let x = e.unsigned(x);
    let (total, rest) = binary_search(e, x, |e, x, bits| formula!(e, LessEqual {1_u32 << bits} x));
    formula!(e, Sub (Add total rest) 1)
}

pub(super) fn find_lsb(e: &mut Expander, x: Value) -> Value {
    let x = e.unsigned(x);
    let (total, _) = binary_search(e, x, |e, x, bits| formula!(e, Equal (And x {(1_u32 << bits) - 1}) 0));
    formula!(e, Select (Equal x 0) {u32::MAX} total)
}

/// `31 - findMSB(uint(x))`.
pub(super) fn leading_zeros(e: &mut Expander, x: Value) -> Value {
    formula!(e, Sub 31 (FindMsb {e.unsigned(x)}))
}

/// `min(uint(findLSB(x)), 32u)`.
pub(super) fn trailing_zeros(e: &mut Expander, x: Value) -> Value {
    let lowest = formula!(e, FindLsb x);
    formula!(e, Min {e.unsigned(lowest)} 32)
}

/// Sums the bits in pairs, nibbles and bytes; the multiplication then adds the bytes into the top one.
pub(super) fn count(e: &mut Expander, x: Value) -> Value {
    let x = e.unsigned(x);
    let pairs = formula!(e, Sub x (And (ShiftRight x 1) 0x5555_5555));
    let nibbles = formula!(e, Add (And pairs 0x3333_3333) (And (ShiftRight pairs 2) 0x3333_3333));
    let bytes = formula!(e, And (Add nibbles (ShiftRight nibbles 4)) 0x0f0f_0f0f);
    formula!(e, ShiftRight (Mul bytes 0x0101_0101) 24)
}

/// Swaps neighbouring bits, pairs, nibbles, bytes and halves.
pub(super) fn reverse(e: &mut Expander, x: Value) -> Value {
    let swaps = [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff)];
    let x = swaps.into_iter().fold(
        e.unsigned(x),
        |x, (bits, mask): (u32, u32)| formula!(e, Or (And (ShiftRight x bits) mask) (ShiftLeft (And x mask) bits)),
    );
    formula!(e, Or (ShiftRight x 16) (ShiftLeft x 16))
}

/// Long multiplication in 16-bit digits. A signed product is the unsigned one, less `b` if `a < 0` and `a` if `b < 0`.
pub(super) fn multiply_high(e: &mut Expander, a: Value, b: Value) -> Value {
    let [[a_low, a_high], [b_low, b_high]] = [a, b].map(|factor| {
        let word = e.unsigned(factor);
        [formula!(e, And word 0xffff), formula!(e, ShiftRight word 16)]
    });
    let first = formula!(e, Add (Mul a_high b_low) (ShiftRight (Mul a_low b_low) 16));
    let second = formula!(e, Add (Mul a_low b_high) (And first 0xffff));
    let high = formula!(e, Add (Add (Mul a_high b_high) (ShiftRight first 16)) (ShiftRight second 16));
    if e.builder.type_of(a).scalar.is_unsigned() {
        return high;
    }
    let excess = formula!(e, Add (And (ShiftRight a 31) b) (And (ShiftRight b 31) a));
    formula!(e, Sub high {e.unsigned(excess)})
}
