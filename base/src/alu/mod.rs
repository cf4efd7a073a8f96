//! The opcode table: the one definition of each arithmetic operation's types, properties and value.
//!
//! An opcode serves every scalar type that its row has a formula for; its operands say which is meant.

mod formulas;
mod table;
#[cfg(test)]
mod tests;

use crate::real::Real;
use crate::{Scalar, Vector, VectorType};
pub use table::Alu;

/// How the types of an opcode's operands and result relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signature {
    /// One type throughout.
    Same,
    /// Operands of one type; a bool for each lane.
    Test,
    /// A bool for each lane, then two operands of the result's type.
    Select,
    /// The instruction names the result's scalar type; the lane count stays.
    Conversion,
    /// Operands of one type; one lane of it.
    Reduce,
    /// An `i32` for each lane.
    Count,
    /// A float, and an `i32` for each lane.
    Scale,
    /// Operands of the result's type, then two `i32` scalars: an offset and a count.
    BitField,
    /// This many `f32` lanes to one `u32`.
    Pack(u8),
    /// One `u32` to this many `f32` lanes.
    Unpack(u8),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct AluFlags: u8 {
        /// The first two operands may be swapped.
        const COMMUTATIVE = 1;
        /// A lane of the result depends on other lanes of the operands.
        const ACROSS_LANES = 2;
        /// It exists only at 32 bits.
        const WIDE_ONLY = 4;
        /// At 16 bits its formula overflows or cancels for results that would fit.
        const FRAGILE = 8;
    }
}

type IntFormula = fn([i64; 4], u32) -> i64;

enum Formula {
    /// Lane by lane. The integer form gets exact numbers and the width in bits, and serves bools too.
    Lanes {
        float: Option<fn([Real; 3]) -> Real>,
        int: Option<IntFormula>,
    },
    /// Lane by lane, on exact numbers of any type.
    Test(fn(f64, f64) -> bool),
    Whole(fn(VectorType, &[Vector]) -> Vector),
}

struct Row {
    arity: u8,
    signature: Signature,
    accepts: fn(Scalar) -> bool,
    flags: AluFlags,
    cost: u8,
    formula: Formula,
}

impl Alu {
    #[inline]
    pub fn arity(self) -> usize {
        self.row().arity.into()
    }

    #[inline]
    pub fn signature(self) -> Signature {
        self.row().signature
    }

    #[inline]
    pub fn is(self, flag: AluFlags) -> bool {
        self.row().flags.contains(flag)
    }

    /// Roughly how many scalar machine operations each lane of the widest operand takes.
    #[inline]
    pub fn cost(self) -> u32 {
        self.row().cost.into()
    }

    /// How many leading operands share one lane count.
    #[inline]
    pub fn vector_operands(self) -> usize {
        self.arity() - if self.signature() == Signature::BitField { 2 } else { 0 }
    }

    /// The result type that the operands imply. A conversion's is only a starting point: its scalar is free.
    #[inline]
    pub fn result_type(self, operands: &[VectorType]) -> VectorType {
        match self.signature() {
            Signature::Same | Signature::Scale | Signature::BitField | Signature::Conversion => operands[0],
            Signature::Test => operands[0].with_scalar(Scalar::Bool),
            Signature::Select => operands[1],
            Signature::Reduce => operands[0].with_lanes(1),
            Signature::Count => operands[0].with_scalar(Scalar::I32),
            Signature::Pack(_) => VectorType::U32,
            Signature::Unpack(lanes) => VectorType::new(Scalar::F32, lanes),
        }
    }

    /// Whether an instruction with these types is well formed.
    pub fn accepts(self, result: VectorType, operands: &[VectorType]) -> bool {
        if operands.len() != self.arity() || operands.iter().any(|ty| !(1..=4).contains(&ty.lanes)) {
            return false;
        }
        let main = operands[usize::from(self.signature() == Signature::Select)];
        let all_main = |types: &[VectorType]| types.iter().all(|&ty| ty == main);
        let operands_fit = match self.signature() {
            Signature::Select => operands[0] == main.with_scalar(Scalar::Bool) && all_main(&operands[1..]),
            Signature::Scale => operands[1] == main.with_scalar(Scalar::I32),
            Signature::BitField => {
                let (values, range) = operands.split_at(self.vector_operands());
                all_main(values) && range == [VectorType::I32; 2]
            }
            Signature::Pack(lanes) => main.lanes == lanes,
            Signature::Unpack(_) => main == VectorType::U32,
            _ => all_main(operands) && (self != Self::Cross || main.lanes == 3),
        };
        let result_fits = match self {
            Self::Convert => result.lanes == main.lanes && result != main,
            Self::Bitcast => {
                let same_size = result.lanes == main.lanes && result.scalar.bits() == main.scalar.bits();
                same_size && result != main && result.scalar != Scalar::Bool
            }
            Self::Narrow => result == main.narrow() && result != main,
            Self::Widen => result == main.wide() && result != main,
            _ => result == self.result_type(operands),
        };
        let width_fits = !(self.is(AluFlags::WIDE_ONLY) && main.scalar.is_small());
        (self.row().accepts)(main.scalar) && operands_fit && result_fits && width_fits
    }

    /// The value of an instruction that [`Alu::accepts`]. Where GLSL leaves it undefined, this gives some value.
    pub fn evaluate(self, ty: VectorType, operands: &[Vector]) -> Vector {
        let scalar = operands[0].ty.scalar;
        // A missing operand repeats the last one, and a scalar operand serves every lane.
        let operand = |index: usize| &operands[index.min(operands.len() - 1)];
        let at = |index: usize, lane: usize| operand(index).lanes[if operand(index).ty.lanes == 1 { 0 } else { lane }];
        match self.row().formula {
            Formula::Lanes { float: Some(formula), .. } if scalar.is_float() => Vector::from_fn(ty, |lane| {
                let half = scalar == Scalar::F16;
                let real = |index| Real { value: operand(index).ty.scalar.lane_to_float(at(index, lane)), half };
                let result = formula([real(0), real(1), real(2)]).value;
                if ty.scalar.is_float() { (result as f32).to_bits() } else { ty.scalar.lane_from_float(result) }
            }),
            Formula::Lanes { int: Some(formula), .. } => Vector::from_fn(ty, |lane| {
                let int = |index| operand(index).ty.scalar.lane_to_int(at(index, lane));
                let bits = if scalar == Scalar::Bool { 1 } else { scalar.bits() };
                ty.scalar.lane_from_int(formula([int(0), int(1), int(2), int(3)], bits))
            }),
            Formula::Lanes { .. } => unreachable!("{self} has no formula for {scalar}"),
            Formula::Test(test) => {
                Vector::from_fn(ty, |lane| test(operand(0).float(lane), operand(1).float(lane)).into())
            }
            Formula::Whole(formula) => formula(ty, operands),
        }
    }
}
