//! Arithmetic on 64-bit integers. A value of one is a `u32x2` with its low half first.

use crate::{BinaryOp, Scalar, Vector, VectorType};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LongKind {
    /// Both operands have 64 bits, a shift count too.
    Binary(BinaryOp),
    FromFloat,
    ToFloat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LongOp {
    pub kind: LongKind,
    pub is_signed: bool,
}

impl VectorType {
    /// A 64-bit integer or address.
    pub const LONG: Self = Self::new(Scalar::U32, 2);
}

impl Vector {
    pub fn from_long(value: u64) -> Self {
        Self::from_lanes(Scalar::U32, &[value as u32, (value >> 32) as u32])
    }

    pub fn long(&self) -> u64 {
        u64::from(self.lanes[1]) << 32 | u64::from(self.lanes[0])
    }
}

impl LongOp {
    pub fn all() -> impl Iterator<Item = Self> {
        let binary = BinaryOp::ALL.iter().filter(|&&op| op != BinaryOp::LogicalXor).map(|&op| LongKind::Binary(op));
        let kinds = binary.chain([LongKind::FromFloat, LongKind::ToFloat]);
        kinds.flat_map(|kind| [false, true].map(|is_signed| Self { kind, is_signed }))
    }

    /// Such as `u64.shiftleft`.
    pub fn name(self) -> String {
        let kind = match self.kind {
            LongKind::Binary(op) => format!("{op:?}"),
            conversion => format!("{conversion:?}"),
        };
        format!("{}64.{}", if self.is_signed { 'i' } else { 'u' }, kind.to_lowercase())
    }

    /// The types of its operands, and of its result.
    pub fn signature(self) -> (&'static [VectorType], VectorType) {
        use BinaryOp::*;
        match self.kind {
            LongKind::Binary(Less | Greater | LessEqual | GreaterEqual | Equal | NotEqual) => {
                (&[VectorType::LONG; 2], VectorType::BOOL)
            }
            LongKind::Binary(_) => (&[VectorType::LONG; 2], VectorType::LONG),
            LongKind::FromFloat => (&[VectorType::F32], VectorType::LONG),
            LongKind::ToFloat => (&[VectorType::LONG], VectorType::F32),
        }
    }

    /// A division by zero has no defined result, and gives 0.
    pub fn evaluate(self, operands: &[Vector]) -> Vector {
        use BinaryOp::*;
        let number = |index: usize| match operands[index].long() {
            bits if self.is_signed => i128::from(bits.cast_signed()),
            bits => i128::from(bits),
        };
        let result = match self.kind {
            LongKind::ToFloat => return Vector::from_lanes(Scalar::F32, &[(number(0) as f32).to_bits()]),
            LongKind::FromFloat => operands[0].float(0) as i128,
            LongKind::Binary(op) => {
                let (a, b) = (number(0), number(1));
                match op {
                    Add => a + b,
                    Subtract => a - b,
                    Multiply => a.wrapping_mul(b),
                    Divide => a.checked_div(b).unwrap_or(0),
                    Remainder => a.checked_rem(b).unwrap_or(0),
                    ShiftLeft => a << (b & 63),
                    ShiftRight => a >> (b & 63),
                    BitAnd => a & b,
                    BitOr => a | b,
                    BitXor | LogicalXor => a ^ b,
                    Less => (a < b).into(),
                    Greater => (a > b).into(),
                    LessEqual => (a <= b).into(),
                    GreaterEqual => (a >= b).into(),
                    Equal => (a == b).into(),
                    NotEqual => (a != b).into(),
                }
            }
        };
        Vector::from_fn(self.signature().1, |lane| (result >> (32 * lane)) as u32)
    }
}
