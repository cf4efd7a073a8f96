//! One way to write a formula, whether it is then folded to a constant or built as SSA.

use smallvec::SmallVec;

use crate::{Alu, Scalar, Vector, VectorType, define_id};

define_id! {
    /// A scalar or vector that an [`Arithmetic`] has made. In SSA, the index of the instruction that gives it.
    pub Value
}

/// One lane of a value.
pub type Lane = (Value, u8);

pub trait Arithmetic {
    fn type_of(&self, value: Value) -> VectorType;

    fn constant(&mut self, constant: Vector) -> Value;

    /// The operands and `ty` must fit the opcode's [`crate::Signature`].
    fn alu_typed(&mut self, op: Alu, ty: VectorType, operands: &[Value]) -> Value;

    /// The vector of one to four `lanes`, which share a scalar type.
    fn shuffle(&mut self, lanes: &[Lane]) -> Value;

    /// Applies any opcode but a conversion. Where the opcode wants a vector, a scalar operand is repeated.
    fn alu(&mut self, op: Alu, operands: &[Value]) -> Value {
        let (mut values, mut types) = ([Value(0); 4], [VectorType::NONE; 4]);
        let (mut least, mut most) = (u8::MAX, 0);
        for ((value, ty), &operand) in values.iter_mut().zip(&mut types).zip(operands) {
            (*value, *ty) = (operand, self.type_of(operand));
            (least, most) = (least.min(ty.lanes), most.max(ty.lanes));
        }
        for index in 0..if least == most { 0 } else { op.vector_operands() } {
            if types[index].lanes != most {
                values[index] = self.splat(values[index], most);
                types[index].lanes = most;
            }
        }
        self.alu_typed(op, op.result_type(&types), &values[..operands.len()])
    }

    /// The same number in another type.
    #[inline]
    fn convert(&mut self, value: Value, to: Scalar) -> Value {
        let ty = self.type_of(value);
        if ty.scalar == to { value } else { self.alu_typed(Alu::Convert, ty.with_scalar(to), &[value]) }
    }

    /// The same bits in another type of the same width.
    fn bitcast(&mut self, value: Value, to: Scalar) -> Value {
        let ty = self.type_of(value);
        if ty.scalar == to { value } else { self.alu_typed(Alu::Bitcast, ty.with_scalar(to), &[value]) }
    }

    /// `number` in every lane of the type of `like`.
    fn number_like(&mut self, like: Value, number: f64) -> Value {
        self.constant(Vector::splat(self.type_of(like), number))
    }

    #[inline]
    fn lane(&mut self, value: Value, lane: u8) -> Value {
        self.shuffle(&[(value, lane)])
    }

    fn swizzle(&mut self, value: Value, lanes: &[u8]) -> Value {
        let mut picks = [(value, 0); 4];
        picks.iter_mut().zip(lanes).for_each(|(pick, &lane)| pick.1 = lane);
        self.shuffle(&picks[..lanes.len()])
    }

    fn splat(&mut self, scalar: Value, lanes: u8) -> Value {
        self.shuffle(&[(scalar, 0); 4][..lanes.into()])
    }

    /// All lanes of `parts`, in order.
    fn compose(&mut self, parts: &[Value]) -> Value {
        let lanes_of = |&part: &Value| (0..self.type_of(part).lanes).map(move |lane| (part, lane));
        let picks: SmallVec<[Lane; 4]> = parts.iter().flat_map(lanes_of).collect();
        self.shuffle(&picks)
    }
}
