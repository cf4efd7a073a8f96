//! Storage buffers by byte offset, since HLSL's structured buffers cannot follow std140 or std430.

use base::{AtomicOp, Precision, Scalar, VectorType};

use super::operations::{bitcast, interlocked};
use crate::text::draft::{Address, ByteBuffer, Draft};
use crate::text::expr::{Expr, list};

pub(super) struct ByteAddressBuffer;

impl ByteBuffer for ByteAddressBuffer {
    fn load(&self, draft: &mut Draft, address: &Address, ty: VectorType) -> Expr {
        let words = ty.with_scalar(Scalar::U32);
        let load = |offset: Expr, lanes| {
            Expr::call(format!("{}.Load{}", address.buffer, count_suffix(lanes)), &[offset], words.with_lanes(lanes))
        };
        let parts: Vec<Expr> = if address.holds_adjacent_words(ty) {
            vec![load(address.of_lane(0), ty.lanes)]
        } else if ty.scalar.is_16_bit() {
            let mask = draft.number(VectorType::U32, 65535.0);
            let halves = (0..ty.lanes).map(|lane| half_word(draft, address, lane));
            halves.map(|(word, shift)| load(word, 1).infix(">>", &shift).infix("&", &mask)).collect()
        } else {
            (0..ty.lanes).map(|lane| load(address.of_lane(lane), 1)).collect()
        };
        let bits = draft.construct(words, &parts);
        if ty.scalar.is_float() {
            return bitcast(draft, bits, ty.scalar);
        }
        let converted = draft.convert(bits, ty.scalar);
        if ty.scalar == Scalar::I16 { draft.wrap_to_16_bits(converted) } else { converted }
    }

    fn store(&self, draft: &mut Draft, address: &Address, value: Expr) {
        let ty = value.ty;
        let bits =
            if ty.scalar.is_float() { bitcast(draft, value, Scalar::U32) } else { draft.convert(value, Scalar::U32) };
        let buffer = &address.buffer;
        if address.holds_adjacent_words(ty) {
            return draft.line(format!("{buffer}.Store{}({}, {bits})", count_suffix(ty.lanes), address.of_lane(0)));
        }
        let bits = draft.repeatable(bits);
        for lane in 0..ty.lanes {
            if !ty.scalar.is_16_bit() {
                draft.line(format!("{buffer}.Store({}, {})", address.of_lane(lane), bits.lane(lane)));
                continue;
            }
            // Another invocation may be writing the other half of the word.
            let (word, shift) = half_word(draft, address, lane);
            let mask = draft.number(VectorType::U32, 65535.0);
            let kept = mask.infix("<<", &shift).prefix("~");
            let added = bits.lane(lane).infix("&", &mask).infix("<<", &shift);
            interlocked(draft, &format!("{buffer}."), AtomicOp::And, &format!("{word}, {kept}"), VectorType::U32);
            interlocked(draft, &format!("{buffer}."), AtomicOp::Or, &format!("{word}, {added}"), VectorType::U32);
        }
    }

    fn atomic(&self, draft: &mut Draft, address: &Address, op: AtomicOp, arguments: &[Expr]) -> Expr {
        let object = format!("{}.", address.buffer);
        let offset = address.of_lane(0);
        if !arguments[0].ty.scalar.is_signed_int() || !matches!(op, AtomicOp::Min | AtomicOp::Max) {
            let words: Vec<Expr> =
                arguments.iter().map(|argument| draft.convert(argument.clone(), Scalar::U32)).collect();
            return interlocked(draft, &object, op, &format!("{offset}, {}", list(&words)), VectorType::U32);
        }
        // Not every compiler has a signed minimum and maximum on these words, so exchanges are tried until one holds.
        let [offset, data] = [&offset, &arguments[0]].map(|operand| draft.temporary(operand, Precision::High));
        let [expected, old] = [(); 2].map(|()| draft.blank_temporary(VectorType::U32));
        draft.line(format!("{old} = {object}Load({offset})"));
        let exchange =
            format!("InterlockedCompareExchange({offset}, {expected}, uint({op}(int({expected}), {data})), {old})");
        draft.line(format!("do {{ {expected} = {old}; {object}{exchange}; }} while ({old} != {expected})"));
        old
    }

    fn size(&self, draft: &mut Draft, buffer: &Expr) -> Expr {
        let size = draft.blank_temporary(VectorType::U32);
        draft.line(format!("{buffer}.GetDimensions({size})"));
        size
    }
}

/// The aligned word that holds a 16-bit lane, and the bits below the lane.
fn half_word(draft: &mut Draft, address: &Address, lane: u8) -> (Expr, Expr) {
    let offset = address.of_lane(lane);
    let [two, three, eight] = [2.0, 3.0, 8.0].map(|number| draft.number(VectorType::U32, number));
    (offset.infix("&", &three.prefix("~")), offset.infix("&", &two).infix("*", &eight))
}

fn count_suffix(lanes: u8) -> String {
    if lanes == 1 { String::new() } else { lanes.to_string() }
}
