//! Arithmetic, atomics and barriers in GLSL.

use base::{Alu, ArrayLength, AtomicOp, Barrier, OpaqueKind, Precision, Scalar, TextureOperand, VectorType};
use nir::Inst;

use super::texture::{self, SampleName};
use crate::text::draft::Draft;
use crate::text::expr::{Expr, list};
use crate::text::spelling::{self, Spelling};
use crate::text::walker::{self, Call, CounterUse, Operations};

/// All but the last field are where the versions of GLSL differ.
pub(super) struct GlslOperations {
    pub sample_name: SampleName,
    /// Whether `mix` takes a vector of bools to choose between vectors of this scalar.
    pub can_mix: fn(&Draft, Scalar) -> bool,
    /// Whether `clamp` takes integers.
    pub clamps_integers: bool,
    /// The function that orders atomic counters.
    pub counter_barrier: &'static str,
    /// Whether the body has used a separate texture without a sampler.
    pub has_samplerless_call: bool,
}

impl Operations for GlslOperations {
    fn spelling(&self, op: Alu, ty: VectorType) -> Spelling {
        use Alu::*;
        use Spelling::*;
        let is_vector = ty.lanes > 1;
        let is_bool_vector = is_vector && ty.scalar == Scalar::Bool;
        match op {
            Rem if ty.scalar.is_float() => Formula("a - b * trunc(a / b)"),
            Mod => Function("mod"),
            Clamp if ty.scalar.is_int() && !self.clamps_integers => Template("$T(clamp($F($0), $F($1), $F($2)))"),
            Saturate => Custom(saturate),
            RoundEven => Function("roundEven"),
            InverseSqrt => Function("inversesqrt"),
            Atan2 => Function("atan"),
            FrexpFraction => Custom(spelling::frexp_fraction),
            FrexpExponent => Custom(spelling::frexp_exponent),
            Equal if is_vector => Function("equal"),
            NotEqual if is_vector => Function("notEqual"),
            Less if is_vector => Function("lessThan"),
            LessEqual if is_vector => Function("lessThanEqual"),
            Xor if is_bool_vector => Function("notEqual"),
            Not if is_bool_vector => Function("not"),
            And if is_bool_vector => ByLane("&&"),
            Or if is_bool_vector => ByLane("||"),
            MulHigh => Custom(mul_high),
            BitReverse => Function("bitfieldReverse"),
            BitCount => Function("bitCount"),
            FindLsb => Function("findLSB"),
            FindMsb => Function("findMSB"),
            ExtractBits => Function("bitfieldExtract"),
            InsertBits => Function("bitfieldInsert"),
            PackUnorm2x16 => Function("packUnorm2x16"),
            PackSnorm2x16 => Function("packSnorm2x16"),
            PackUnorm4x8 => Function("packUnorm4x8"),
            PackSnorm4x8 => Function("packSnorm4x8"),
            PackHalf2x16 => Function("packHalf2x16"),
            UnpackUnorm2x16 => Function("unpackUnorm2x16"),
            UnpackSnorm2x16 => Function("unpackSnorm2x16"),
            UnpackUnorm4x8 => Function("unpackUnorm4x8"),
            UnpackSnorm4x8 => Function("unpackSnorm4x8"),
            UnpackHalf2x16 => Function("unpackHalf2x16"),
            _ => spelling::usual(op, ty),
        }
    }

    fn scalar_operands(&self, op: Alu) -> &'static [usize] {
        match op {
            Alu::Min | Alu::Max | Alu::Mod => &[1],
            Alu::Clamp => &[1, 2],
            Alu::Mix => &[2],
            Alu::Step => &[0],
            Alu::SmoothStep => &[0, 1],
            _ => &[],
        }
    }

    fn select_function(&self, draft: &Draft, ty: VectorType) -> Option<&'static str> {
        (self.can_mix)(draft, ty.scalar).then_some("mix")
    }

    /// Such as `floatBitsToInt` and `uint16BitsToFloat16`.
    fn bitcast(&self, draft: &mut Draft, expr: Expr, to: Scalar) -> Expr {
        let word = |scalar| draft.scalar_name(scalar).trim_end_matches("_t");
        let (initial, rest) = word(to).split_at(1);
        let ty = expr.ty.with_scalar(to);
        Expr::call(format!("{}BitsTo{}{rest}", word(expr.ty.scalar), initial.to_uppercase()), &[expr], ty)
    }

    fn texture(&mut self, draft: &mut Draft, call: Call) -> Expr {
        self.has_samplerless_call |= call.opaque.kind == OpaqueKind::Texture && !call.has(TextureOperand::Sampler);
        texture::spell(draft, call, self.sample_name)
    }

    fn barriers(&self, draft: &mut Draft, run: &[Barrier]) {
        for barrier in run {
            draft.line(match barrier {
                Barrier::Execution => "barrier()",
                Barrier::Memory => "memoryBarrier()",
                Barrier::AtomicCounter => self.counter_barrier,
                Barrier::Buffer => "memoryBarrierBuffer()",
                Barrier::Image => "memoryBarrierImage()",
                Barrier::Shared => "memoryBarrierShared()",
                Barrier::Group => "groupMemoryBarrier()",
                _ => unreachable!("refused before any text is written"),
            });
        }
    }

    fn atomic(&self, _: &mut Draft, place: &Expr, op: AtomicOp, arguments: &[Expr]) -> Expr {
        Expr::atom(format!("atomic{}({place}, {})", atomic_word(op), list(arguments)), place.ty)
    }

    fn atomic_counter(&self, _: &mut Draft, counter: Expr, usage: CounterUse) -> Expr {
        let function = match usage {
            CounterUse::Read => "atomicCounter",
            CounterUse::Increment => "atomicCounterIncrement",
            CounterUse::Decrement => "atomicCounterDecrement",
        };
        Expr::call(function, &[counter], VectorType::U32)
    }

    fn array_length(&self, draft: &mut Draft, array: &Expr, length: ArrayLength) -> Expr {
        let count = Expr::atom(format!("{array}.length()"), VectorType::I32);
        match length.is_specialized() {
            // glslang gives this the type of the size's expression.
            true => draft.convert(count.typed(VectorType::U32), Scalar::I32),
            false => count.at(Some(Precision::Low)),
        }
    }
}

pub(super) fn atomic_word(op: AtomicOp) -> &'static str {
    if op == AtomicOp::CompareExchange { "CompSwap" } else { walker::atomic_word(op) }
}

fn saturate(draft: &mut Draft, inst: Inst, operands: &[Expr]) -> Expr {
    let [zero, one] = [0.0, 1.0].map(|bound| draft.number(inst.ty.with_lanes(1), bound));
    draft.call_builtin("clamp", &[operands[0].clone(), zero, one], inst.ty, inst.precision)
}

fn mul_high(draft: &mut Draft, inst: Inst, operands: &[Expr]) -> Expr {
    let [high, low] = [(); 2].map(|()| draft.blank_temporary(inst.ty));
    let sign = if inst.ty.scalar.is_unsigned() { 'u' } else { 'i' };
    draft.line(format!("{sign}mulExtended({}, {}, {high}, {low})", operands[0], operands[1]));
    high
}
