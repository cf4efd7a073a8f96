//! Arithmetic and conversions.

use base::{Alu, Scalar, Value, VectorType};
use spirv::{GlslStd450Op as Std, Op as Spv};

use super::{Emitter, Id};

#[derive(Clone, Copy)]
enum Form {
    Core(Spv),
    Glsl(Std),
    /// More or less than one instruction.
    Composed,
}

/// The instruction for `alu` on operands of the type `ty`.
#[inline]
fn form(alu: Alu, ty: VectorType) -> Form {
    use Form::{Composed, Core, Glsl};
    let scalar = ty.scalar;
    let kind = if scalar.is_float() { 0 } else { 1 + usize::from(!scalar.is_signed_int()) };
    // Each picks from the forms for floats, signed and unsigned integers.
    let core = |forms: [Spv; 3]| Core(forms[kind]);
    let glsl = |forms: [Std; 3]| Glsl(forms[kind]);
    let is_bool = scalar == Scalar::Bool;
    match alu {
        Alu::Neg => core([Spv::FNegate, Spv::SNegate, Spv::SNegate]),
        Alu::Abs => glsl([Std::FAbs, Std::SAbs, Std::SAbs]),
        Alu::Sign => glsl([Std::FSign, Std::SSign, Std::SSign]),
        Alu::Add => core([Spv::FAdd, Spv::IAdd, Spv::IAdd]),
        Alu::Sub => core([Spv::FSub, Spv::ISub, Spv::ISub]),
        Alu::Mul => core([Spv::FMul, Spv::IMul, Spv::IMul]),
        Alu::Div => core([Spv::FDiv, Spv::SDiv, Spv::UDiv]),
        Alu::Rem => core([Spv::FRem, Spv::SRem, Spv::UMod]),
        Alu::Mod => Core(Spv::FMod),
        Alu::Fma => Glsl(Std::Fma),
        Alu::Min => glsl([Std::FMin, Std::SMin, Std::UMin]),
        Alu::Max => glsl([Std::FMax, Std::SMax, Std::UMax]),
        Alu::Clamp => glsl([Std::FClamp, Std::SClamp, Std::UClamp]),
        Alu::Floor => Glsl(Std::Floor),
        Alu::Ceil => Glsl(Std::Ceil),
        Alu::Trunc => Glsl(Std::Trunc),
        Alu::RoundEven => Glsl(Std::RoundEven),
        Alu::Fract => Glsl(Std::Fract),
        Alu::Mix => Glsl(Std::FMix),
        Alu::Step => Glsl(Std::Step),
        Alu::SmoothStep => Glsl(Std::SmoothStep),

        Alu::Sqrt => Glsl(Std::Sqrt),
        Alu::InverseSqrt => Glsl(Std::InverseSqrt),
        Alu::Exp => Glsl(Std::Exp),
        Alu::Exp2 => Glsl(Std::Exp2),
        Alu::Log => Glsl(Std::Log),
        Alu::Log2 => Glsl(Std::Log2),
        Alu::Pow => Glsl(Std::Pow),
        Alu::Sin => Glsl(Std::Sin),
        Alu::Cos => Glsl(Std::Cos),
        Alu::Tan => Glsl(Std::Tan),
        Alu::Asin => Glsl(Std::Asin),
        Alu::Acos => Glsl(Std::Acos),
        Alu::Atan => Glsl(Std::Atan),
        Alu::Atan2 => Glsl(Std::Atan2),
        Alu::Sinh => Glsl(Std::Sinh),
        Alu::Cosh => Glsl(Std::Cosh),
        Alu::Tanh => Glsl(Std::Tanh),
        Alu::Asinh => Glsl(Std::Asinh),
        Alu::Acosh => Glsl(Std::Acosh),
        Alu::Atanh => Glsl(Std::Atanh),
        Alu::Ldexp => Glsl(Std::Ldexp),

        Alu::Equal if is_bool => Core(Spv::LogicalEqual),
        Alu::Equal => core([Spv::FOrdEqual, Spv::IEqual, Spv::IEqual]),
        Alu::NotEqual | Alu::Xor if is_bool => Core(Spv::LogicalNotEqual),
        Alu::NotEqual => core([Spv::FUnordNotEqual, Spv::INotEqual, Spv::INotEqual]),
        Alu::Less => core([Spv::FOrdLessThan, Spv::SLessThan, Spv::ULessThan]),
        Alu::LessEqual => core([Spv::FOrdLessThanEqual, Spv::SLessThanEqual, Spv::ULessThanEqual]),
        Alu::IsNan => Core(Spv::IsNan),
        Alu::IsInf => Core(Spv::IsInf),
        Alu::Select => Core(Spv::Select),

        Alu::Not => Core(if is_bool { Spv::LogicalNot } else { Spv::Not }),
        Alu::And => Core(if is_bool { Spv::LogicalAnd } else { Spv::BitwiseAnd }),
        Alu::Or => Core(if is_bool { Spv::LogicalOr } else { Spv::BitwiseOr }),
        Alu::Xor => Core(Spv::BitwiseXor),
        Alu::ShiftLeft => Core(Spv::ShiftLeftLogical),
        Alu::ShiftRight if scalar.is_signed_int() => Core(Spv::ShiftRightArithmetic),
        Alu::ShiftRight => Core(Spv::ShiftRightLogical),
        Alu::BitReverse => Core(Spv::BitReverse),
        Alu::BitCount => Core(Spv::BitCount),
        Alu::FindLsb => Glsl(Std::FindILsb),
        Alu::FindMsb => Glsl(if scalar.is_signed_int() { Std::FindSMsb } else { Std::FindUMsb }),
        Alu::ExtractBits => Core(if scalar.is_signed_int() { Spv::BitFieldSExtract } else { Spv::BitFieldUExtract }),
        Alu::InsertBits => Core(Spv::BitFieldInsert),
        Alu::Bitcast => Core(Spv::Bitcast),

        Alu::Dot => Core(if ty.lanes == 1 { Spv::FMul } else { Spv::Dot }),
        Alu::Length => Glsl(Std::Length),
        Alu::Normalize => Glsl(Std::Normalize),
        Alu::Cross => Glsl(Std::Cross),
        Alu::Any | Alu::All if ty.lanes == 1 => Core(Spv::CopyObject),
        Alu::Any => Core(Spv::Any),
        Alu::All => Core(Spv::All),

        Alu::PackUnorm2x16 => Glsl(Std::PackUnorm2x16),
        Alu::PackSnorm2x16 => Glsl(Std::PackSnorm2x16),
        Alu::PackHalf2x16 => Glsl(Std::PackHalf2x16),
        Alu::PackUnorm4x8 => Glsl(Std::PackUnorm4x8),
        Alu::PackSnorm4x8 => Glsl(Std::PackSnorm4x8),
        Alu::UnpackUnorm2x16 => Glsl(Std::UnpackUnorm2x16),
        Alu::UnpackSnorm2x16 => Glsl(Std::UnpackSnorm2x16),
        Alu::UnpackHalf2x16 => Glsl(Std::UnpackHalf2x16),
        Alu::UnpackUnorm4x8 => Glsl(Std::UnpackUnorm4x8),
        Alu::UnpackSnorm4x8 => Glsl(Std::UnpackSnorm4x8),

        Alu::Saturate | Alu::FrexpFraction | Alu::FrexpExponent | Alu::MulHigh | Alu::LeadingZeros => Composed,
        Alu::TrailingZeros | Alu::Convert | Alu::Narrow | Alu::Widen | Alu::Relax => Composed,
    }
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn alu(&mut self, value: Value, ty: VectorType, alu: Alu, operands: &[Value]) -> Id {
        if let Some(factor) = self.values[value].factor.map(usize::from) {
            let ids = [self.id(operands[1 - factor]), self.values[operands[factor]].repeated, 0, 0];
            return self.out.compute_first(Spv::VectorTimesScalar, ty, ids, 2);
        }
        let mut id = |index: usize| operands.get(index).map_or(0, |&operand| self.id(operand));
        let (ids, count, from) = ([id(0), id(1), id(2), id(3)], operands.len(), self.body[operands[0]].ty);
        let id = match form(alu, from) {
            Form::Core(op) => self.out.compute_first(op, ty, ids, count),
            Form::Glsl(op) => self.out.compute_glsl(self.minding_nans(op), ty, &ids[..count]),
            Form::Composed => return self.composed(alu, ty, from, &ids[..count]),
        };
        self.out.computes_with(from.scalar);
        id
    }

    #[inline]
    fn minding_nans(&self, op: Std) -> Std {
        match op {
            _ if !self.options.nan_clamp => op,
            Std::FMin => Std::NMin,
            Std::FMax => Std::NMax,
            Std::FClamp => Std::NClamp,
            _ => op,
        }
    }

    fn composed(&mut self, alu: Alu, ty: VectorType, from: VectorType, ids: &[Id]) -> Id {
        let (clamp, out) = (self.minding_nans(Std::FClamp), &mut *self.out);
        match alu {
            Alu::Saturate => {
                let operands = [ids[0], out.splat(ty, 0.0), out.splat(ty, 1.0)];
                out.compute_glsl(clamp, ty, &operands)
            }
            Alu::FrexpFraction | Alu::FrexpExponent => {
                let members = [out.value_type(from), out.value_type(from.with_scalar(Scalar::I32))];
                let pair = out.unique_type(Spv::TypeStruct, &members);
                let both = out.emit_glsl(Std::FrexpStruct, pair, ids);
                out.compute(Spv::CompositeExtract, ty, &[both, (alu == Alu::FrexpExponent).into()])
            }
            Alu::MulHigh => {
                let half = out.value_type(ty);
                let pair = out.unique_type(Spv::TypeStruct, &[half, half]);
                let op = if ty.scalar.is_signed_int() { Spv::SMulExtended } else { Spv::UMulExtended };
                let both = out.emit(op, pair, ids);
                out.compute(Spv::CompositeExtract, ty, &[both, 1])
            }
            // Both searches give -1 for zero, which these turn into 32.
            Alu::LeadingZeros => {
                let operands = [out.splat(ty, 31.0), out.compute_glsl(Std::FindUMsb, ty, ids)];
                out.compute(Spv::ISub, ty, &operands)
            }
            Alu::TrailingZeros => {
                let operands = [out.compute_glsl(Std::FindILsb, ty, ids), out.splat(ty, 32.0)];
                out.compute_glsl(Std::UMin, ty, &operands)
            }
            _ => self.convert(ids[0], from, ty.scalar),
        }
    }

    /// The same number in another scalar type.
    pub(super) fn convert(&mut self, id: Id, from: VectorType, to: Scalar) -> Id {
        let (out, ty, source) = (&mut *self.out, from.with_scalar(to), from.scalar);
        if source == to {
            return id;
        }
        if source.wide() == to.wide() {
            let integer = if to.is_signed_int() { Spv::SConvert } else { Spv::UConvert };
            let ty = out.stored_type(ty);
            return out.emit(if to.is_float() { Spv::FConvert } else { integer }, ty, &[id]);
        }
        // A device that only stores bytes can do nothing with one but widen it.
        if source.bits() == 8 && !to.is_small() {
            let wide = self.convert(id, from, source.wide());
            return self.convert(wide, from.wide(), to);
        }
        out.computes_with(source);
        let op = match (source, to) {
            (Scalar::Bool, _) => {
                let operands = [id, out.splat(ty, 1.0), out.splat(ty, 0.0)];
                return out.compute(Spv::Select, ty, &operands);
            }
            (_, Scalar::Bool) => {
                let operands = [id, out.splat(from, 0.0)];
                return out.compute(
                    if source.is_float() { Spv::FUnordNotEqual } else { Spv::INotEqual },
                    ty,
                    &operands,
                );
            }
            _ if source.is_float() && to.is_signed_int() => Spv::ConvertFToS,
            _ if source.is_float() => Spv::ConvertFToU,
            _ if to.is_float() && source.is_signed_int() => Spv::ConvertSToF,
            _ if to.is_float() => Spv::ConvertUToF,
            _ => {
                // The source's signedness decides how it extends.
                let resized = Scalar::ALL.iter().find(|it| it.wide() == source.wide() && it.bits() == to.bits());
                let resized = self.convert(id, from, *resized.unwrap_or(&source));
                return self.out.compute(Spv::Bitcast, ty, &[resized]);
            }
        };
        out.compute(op, ty, &[id])
    }
}
