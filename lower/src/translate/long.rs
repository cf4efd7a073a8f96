//! Operators and conversions of 64-bit values, each of which is one `u32x2`.

use base::{Alu, Arithmetic, BinaryOp, LongKind, LongOp, Scalar, Type, Value, VectorType};
use nir::Op;

use super::Translator;

impl Translator<'_, '_, '_> {
    /// `ty` is the 64-bit type that decides the sign.
    pub(super) fn long_operation(&mut self, kind: LongKind, ty: Type, operands: &[Value]) -> Value {
        let op = LongOp { kind, is_signed: self.shader.types.long_sign(ty) == Some(true) };
        self.builder.instruction(Op::Long(op), op.signature().1, operands)
    }

    /// `min`, `max` or `abs`, which is the greater of a number and its negation.
    pub(super) fn long_builtin(&mut self, name: &str, ty: Type, operands: &[Value]) -> Value {
        let a = operands[0];
        let b = operands.get(1).copied().unwrap_or_else(|| {
            let zero = self.builder.number_like(a, 0.0);
            self.long_operation(LongKind::Binary(BinaryOp::Subtract), ty, &[zero, a])
        });
        let op = if name == "min" { BinaryOp::Less } else { BinaryOp::Greater };
        let is_first = self.long_operation(LongKind::Binary(op), ty, &[a, b]);
        self.builder.alu(Alu::Select, &[is_first, a, b])
    }

    /// A constructor in which `from` or `to` has 64 bits.
    pub(super) fn long_conversion(&mut self, value: Value, from: Type, to: Type) -> Value {
        match (self.builder.type_of(value), to.shape()) {
            (VectorType::LONG, None) => value,
            (ty, None) if ty.scalar.is_float() => {
                let value = self.builder.convert(value, Scalar::F32);
                self.long_operation(LongKind::FromFloat, to, &[value])
            }
            (ty, None) => {
                let low =
                    self.builder.convert(value, if ty.scalar.is_signed_int() { Scalar::I32 } else { Scalar::U32 });
                let high = match ty.scalar.is_signed_int() {
                    true => {
                        let last_bit = self.builder.number_like(low, 31.0);
                        self.builder.alu(Alu::ShiftRight, &[low, last_bit])
                    }
                    false => self.builder.number_like(low, 0.0),
                };
                let halves = self.builder.compose(&[low, high]);
                self.builder.convert(halves, Scalar::U32)
            }
            (_, Some(shape)) => {
                let scalar = match shape.scalar {
                    scalar if scalar.is_float() => self.long_operation(LongKind::ToFloat, from, &[value]),
                    Scalar::Bool => {
                        let halves = [0, 1].map(|lane| self.builder.lane(value, lane));
                        self.builder.alu(Alu::Or, &halves)
                    }
                    _ => self.builder.lane(value, 0),
                };
                self.builder.convert(scalar, shape.scalar)
            }
        }
    }
}
