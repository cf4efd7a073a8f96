//! Replaces the operations that a target lacks with ones that it has. It runs before width selection.

mod bits;
mod config;
mod float;
mod packing;
#[cfg(test)]
mod tests;

use base::{
    Alu, AluFlags, Arithmetic, Precision, Scalar, TextureKind, TextureOp, TextureOperand, Value, Vector, VectorType,
};

use crate::{Body, Builder, InstFlags, Module, Op, Operands, Workspace, rewrite};
pub use config::{Level, Polyfill, PolyfillList, Polyfills};

pub fn polyfill(module: &mut Module, polyfills: &Polyfills, workspace: &mut Workspace) {
    let is_replaced = |body: &Body, value: Value| level(polyfills, body[value].op, body[value].ty) != Level::None;
    if !module.body.values().any(|value| is_replaced(&module.body, value)) {
        return;
    }
    rewrite(module, workspace, |rewriter, value| {
        let inst = is_replaced(rewriter.old, value).then(|| rewriter.old[value])?;
        let operands = rewriter.mapped_operands(value);
        let mut expander = Expander { builder: rewriter.builder, polyfills };
        match inst.op {
            Op::Alu(op) => Some(expander.expand(op, inst.ty, &operands)),
            Op::Texture(texture) => Some(expander.sample_clamped_to_edge(texture, inst.ty, &operands)),
            _ => None,
        }
    });
}

#[inline]
fn level(polyfills: &Polyfills, op: Op, ty: VectorType) -> Level {
    use Alu::*;
    polyfills.level(match op {
        Op::Alu(InsertBits) => Polyfill::InsertBits,
        Op::Alu(ExtractBits) => Polyfill::ExtractBits,
        Op::Alu(FindMsb) => Polyfill::FirstLeadingBit,
        Op::Alu(FindLsb) => Polyfill::FirstTrailingBit,
        Op::Alu(LeadingZeros) => Polyfill::CountLeadingZeros,
        Op::Alu(TrailingZeros) => Polyfill::CountTrailingZeros,
        Op::Alu(BitCount) => Polyfill::CountOneBits,
        Op::Alu(BitReverse) => Polyfill::ReverseBits,
        Op::Alu(MulHigh) => Polyfill::MulHigh,
        Op::Alu(Sign) if ty.scalar.is_int() => Polyfill::IntSign,
        Op::Alu(Saturate) => Polyfill::Saturate,
        Op::Alu(Mod) => Polyfill::FloatMod,
        Op::Alu(Rem) if ty.scalar.is_float() => Polyfill::FloatRem,
        Op::Alu(Asinh | Acosh | Atanh) => Polyfill::InverseHyperbolic,
        Op::Alu(IsNan | IsInf) => Polyfill::IsNanOrInf,
        Op::Alu(FrexpFraction | FrexpExponent) => Polyfill::Frexp,
        Op::Alu(Ldexp) => Polyfill::Ldexp,
        Op::Alu(PackUnorm2x16 | PackSnorm2x16 | PackUnorm4x8 | PackSnorm4x8) => Polyfill::PackNormalized,
        Op::Alu(UnpackUnorm2x16 | UnpackSnorm2x16 | UnpackUnorm4x8 | UnpackSnorm4x8) => Polyfill::PackNormalized,
        Op::Alu(PackHalf2x16 | UnpackHalf2x16) => Polyfill::PackHalf,
        Op::Texture(texture) if texture.kind == TextureKind::SampleClampedToEdge => Polyfill::SampleClampedToEdge,
        _ => return Level::None,
    })
}

/// Builds formulas. A step that the target lacks is expanded in its turn.
struct Expander<'e> {
    builder: &'e mut Builder,
    polyfills: &'e Polyfills,
}

/// An operand of a formula. A number takes the type of the values beside it.
#[derive(Clone, Copy)]
enum Term {
    Value(Value),
    Number(f64),
}

impl From<Value> for Term {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

macro_rules! number_terms {
    ($($ty:ty),*) => {$(
        impl From<$ty> for Term {
            fn from(number: $ty) -> Self {
                Self::Number(number.into())
            }
        }
    )*};
}

number_terms!(i32, u32, f64);

/// Builds nested opcodes, written as in the rule table: `formula!(e, Add (Mul x 2) {any Rust expression})`.
macro_rules! formula {
    ($expander:ident, $op:ident $($operand:tt)+) => {{
        let terms = [$($crate::polyfill::Term::from(formula!(@operand $expander, $operand))),+];
        $expander.apply(base::Alu::$op, &terms)
    }};
    (@operand $expander:ident, ($($nested:tt)+)) => { formula!($expander, $($nested)+) };
    (@operand $expander:ident, {$leaf:expr}) => { $leaf };
    (@operand $expander:ident, $leaf:tt) => { $leaf };
}
use formula;

impl Expander<'_> {
    /// A formula may give its result in any type of the right width; the bits are then cast to `ty`.
    fn expand(&mut self, op: Alu, ty: VectorType, operands: &[Value]) -> Value {
        use Alu::*;
        let level = level(self.polyfills, Op::Alu(op), ty);
        if level == Level::None {
            return self.builder.alu_typed(op, ty, operands);
        }
        let outer = self.builder.attributes;
        // Steps on the bits of a word need all 32, however few the result does.
        if op.is(AluFlags::WIDE_ONLY) || matches!(op, IsNan | IsInf) {
            self.builder.attributes.precision = Precision::High;
        }
        if op.is(AluFlags::FRAGILE) {
            self.builder.attributes.flags |= InstFlags::FRAGILE;
        }
        let (e, x) = (&mut *self, operands[0]);
        let result = match op {
            InsertBits | ExtractBits => bits::field(e, op, level, operands),
            FindMsb => bits::find_msb(e, x),
            FindLsb => bits::find_lsb(e, x),
            LeadingZeros => bits::leading_zeros(e, x),
            TrailingZeros => bits::trailing_zeros(e, x),
            BitCount => bits::count(e, x),
            BitReverse => bits::reverse(e, x),
            MulHigh => bits::multiply_high(e, x, operands[1]),
            Sign => formula!(e, Clamp x {-1} 1),
            Saturate => formula!(e, Clamp x 0 1),
            Mod => formula!(e, Sub x (Mul {operands[1]} (Floor (Div x {operands[1]})))),
            Rem => formula!(e, Sub x (Mul {operands[1]} (Trunc (Div x {operands[1]})))),
            Asinh | Acosh | Atanh => float::inverse_hyperbolic(e, op, x),
            IsNan | IsInf => float::classify(e, op, x),
            FrexpFraction | FrexpExponent => float::frexp(e, op, x),
            Ldexp => float::ldexp(e, x, operands[1]),
            PackHalf2x16 => packing::pack_halves(e, x),
            UnpackHalf2x16 => packing::unpack_halves(e, x),
            PackUnorm2x16 | PackUnorm4x8 => packing::pack_normalized(e, x, Scalar::U32),
            PackSnorm2x16 | PackSnorm4x8 => packing::pack_normalized(e, x, Scalar::I32),
            UnpackUnorm2x16 | UnpackUnorm4x8 => packing::unpack_normalized(e, x, ty.lanes, Scalar::U32),
            UnpackSnorm2x16 | UnpackSnorm4x8 => packing::unpack_normalized(e, x, ty.lanes, Scalar::I32),
            _ => unreachable!("{op} has no polyfill"),
        };
        let result = self.builder.bitcast(result, ty.scalar);
        self.builder.attributes = outer;
        result
    }

    fn apply(&mut self, op: Alu, terms: &[Term]) -> Value {
        let values = terms.iter().filter_map(|term| if let Term::Value(value) = *term { Some(value) } else { None });
        let types = values.map(|value| self.builder.type_of(value));
        let lanes = types.clone().map(|ty| ty.lanes).max().unwrap_or(1);
        // A select between two numbers gives unsigned words.
        let scalar = types.map(|ty| ty.scalar).find(|&scalar| scalar != Scalar::Bool).unwrap_or(Scalar::U32);
        let operand = |term: &Term| match *term {
            Term::Value(value) if self.builder.type_of(value).lanes < lanes => self.builder.splat(value, lanes),
            Term::Value(value) => value,
            Term::Number(number) => self.builder.constant(Vector::splat(VectorType::new(scalar, lanes), number)),
        };
        let operands: Operands = terms.iter().map(operand).collect();
        let types: smallvec::SmallVec<[VectorType; 3]> =
            operands.iter().map(|&value| self.builder.type_of(value)).collect();
        self.expand(op, op.result_type(&types), &operands)
    }

    /// The bits of a 32-bit value.
    fn unsigned(&mut self, value: Value) -> Value {
        self.builder.bitcast(value, Scalar::U32)
    }

    /// `textureLod(t, clamp(coordinate, half_texel, 1 - half_texel), 0)`, where `half_texel = 0.5 / textureSize(t, 0)`.
    fn sample_clamped_to_edge(&mut self, texture: TextureOp, ty: VectorType, operands: &[Value]) -> Value {
        let (handles, coordinate) = (&operands[..operands.len() - 1], operands[operands.len() - 1]);
        let with_handles = |kind| {
            let op = TextureOp::new(kind).with(TextureOperand::Lod);
            if texture.has(TextureOperand::Sampler) { op.with(TextureOperand::Sampler) } else { op }
        };
        let precision = std::mem::replace(&mut self.builder.attributes.precision, Precision::High);
        let level = self.builder.index(0);
        let size_type = VectorType::new(Scalar::I32, 2);
        let size = self.builder.instruction(
            Op::Texture(with_handles(TextureKind::Size)),
            size_type,
            &[handles, &[level]].concat(),
        );
        let [size, coordinate, level] = [size, coordinate, level].map(|value| self.builder.convert(value, Scalar::F32));
        let half_texel = formula!(self, Div 0.5 size);
        let inside = formula!(self, Clamp coordinate half_texel (Sub 1 half_texel));
        self.builder.attributes.precision = precision;
        let sample = with_handles(TextureKind::Sample).with(TextureOperand::Coordinate);
        self.builder.instruction(Op::Texture(sample), ty, &[handles, &[inside, level]].concat())
    }
}
