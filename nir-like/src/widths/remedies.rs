//! Longer forms of some operations, which stay accurate at 16 bits where the plain form may not.

use base::{Alu, Arithmetic, HALF_MIN_NORMAL, Value};

use crate::Builder;

/// How many more scalar operations the long form takes, for an operand of this many lanes.
pub(super) fn extra_cost(op: Alu, lanes: u32) -> u32 {
    match op {
        Alu::Length => 2 * lanes + 1,
        Alu::Normalize => 2 * lanes - 1,
        _ => lanes,
    }
}

pub(crate) fn long_form(builder: &mut Builder, op: Alu, operands: &[Value]) -> Value {
    match (op, operands) {
        // x * (1 - t) + y * t, since x + (y - x) * t loses a small y beside a large x.
        (Alu::Mix, &[x, y, t]) => {
            let one = builder.number_like(t, 1.0);
            let rest = builder.alu(Alu::Sub, &[one, t]);
            let ends = [builder.alu(Alu::Mul, &[x, rest]), builder.alu(Alu::Mul, &[y, t])];
            builder.alu(Alu::Add, &ends)
        }
        // normalize(v / largest), whose squares can neither overflow nor all vanish.
        (Alu::Normalize, &[vector]) => {
            let largest = largest_magnitude(builder, vector);
            let scaled = builder.alu(Alu::Div, &[vector, largest]);
            builder.alu(Alu::Normalize, &[scaled])
        }
        // length(v / scale) * scale, where the scale is never zero.
        (Alu::Length, &[vector]) => {
            let largest = largest_magnitude(builder, vector);
            let least = builder.number_like(largest, HALF_MIN_NORMAL);
            let scale = builder.alu(Alu::Max, &[largest, least]);
            let scaled = builder.alu(Alu::Div, &[vector, scale]);
            let length = builder.alu(Alu::Length, &[scaled]);
            builder.alu(Alu::Mul, &[length, scale])
        }
        _ => builder.alu(op, operands),
    }
}

fn largest_magnitude(builder: &mut Builder, vector: Value) -> Value {
    let magnitudes = builder.alu(Alu::Abs, &[vector]);
    let first = builder.lane(magnitudes, 0);
    (1..builder.type_of(vector).lanes).fold(first, |largest, lane| {
        let next = builder.lane(magnitudes, lane);
        builder.alu(Alu::Max, &[largest, next])
    })
}
