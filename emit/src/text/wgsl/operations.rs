//! Arithmetic, atomics and barriers in WGSL.

use base::{Alu, ArrayLength, AtomicOp, Barrier, Precision, Scalar, Value, VectorType};

use super::texture;
use super::uniformity::Agreement;
use crate::text::draft::Draft;
use crate::text::expr::Expr;
use crate::text::spelling::{self, Spelling};
use crate::text::statement::{Loop, Statement};
use crate::text::walker::{Call, Fence, Operations, atomic_word, declared_length};

pub(super) struct WgslOperations {
    pub agreement: Option<Agreement>,
}

impl Operations for WgslOperations {
    fn spelling(&self, op: Alu, ty: VectorType) -> Spelling {
        use Alu::*;
        use Spelling::*;
        let is_bool_vector = ty.scalar == Scalar::Bool && ty.lanes > 1;
        match op {
            Neg if ty.scalar.is_unsigned() => Formula("$T() - a"),
            InverseSqrt => Function("inverseSqrt"),
            FrexpFraction => Template("frexp($0).fract"),
            FrexpExponent => Template("frexp($0).exp"),
            IsNan | IsInf => Missing,
            And if is_bool_vector => Infix("&"),
            Or if is_bool_vector => Infix("|"),
            BitReverse => Function("reverseBits"),
            BitCount => Template("$T(countOneBits($0))"),
            FindLsb => Template("$T(firstTrailingBit($0))"),
            FindMsb => Template("$T(firstLeadingBit($0))"),
            LeadingZeros => Template("$T(countLeadingZeros($0))"),
            TrailingZeros => Template("$T(countTrailingZeros($0))"),
            ExtractBits => Formula("extractBits(a, u32(b), u32(c))"),
            InsertBits => Formula("insertBits(a, b, u32(c), u32(d))"),
            PackUnorm2x16 => Function("pack2x16unorm"),
            PackSnorm2x16 => Function("pack2x16snorm"),
            PackUnorm4x8 => Function("pack4x8unorm"),
            PackSnorm4x8 => Function("pack4x8snorm"),
            PackHalf2x16 => Function("pack2x16float"),
            UnpackUnorm2x16 => Function("unpack2x16unorm"),
            UnpackSnorm2x16 => Function("unpack2x16snorm"),
            UnpackUnorm4x8 => Function("unpack4x8unorm"),
            UnpackSnorm4x8 => Function("unpack4x8snorm"),
            UnpackHalf2x16 => Function("unpack2x16float"),
            _ => spelling::usual(op, ty),
        }
    }

    fn select_function(&self, _: &Draft, _: VectorType) -> Option<&'static str> {
        Some("select")
    }

    fn bitcast(&self, draft: &mut Draft, expr: Expr, to: Scalar) -> Expr {
        if [expr.ty.scalar, to].contains(&Scalar::F16) {
            return draft.bitcast_half_by_packing(expr, to, "pack2x16float(vec2f($0, 0.0))", "unpack2x16float($0).x");
        }
        let ty = expr.ty.with_scalar(to);
        Expr::call(format_args!("bitcast<{}>", draft.type_name(ty)), &[expr], ty)
    }

    fn texture(&mut self, draft: &mut Draft, call: Call) -> Expr {
        texture::spell(draft, call)
    }

    fn condition(&self, draft: &mut Draft, branch: Value, condition: Expr) -> Expr {
        match &self.agreement {
            Some(agreement) => agreement.condition(draft, branch, condition),
            None => condition,
        }
    }

    /// WGSL's barriers all wait. Without atomics, only a later `barrier()` can tell another invocation that a memory
    /// barrier has been passed, so each `barrier()` does the work of them all.
    fn barriers(&self, draft: &mut Draft, run: &[Barrier]) {
        let defers = !draft.usage.has_atomics;
        let fence = Fence::of(draft, run, if defers { &draft.usage.barriers } else { run });
        if fence.waits {
            fence
                .words("workgroupBarrier()", "storageBarrier()", "textureBarrier()")
                .into_iter()
                .for_each(|call| draft.line(call));
        } else if !defers {
            draft.refuse("a memory barrier that is not next to `barrier()`, in a shader with atomics");
        }
    }

    fn atomic(&self, draft: &mut Draft, place: &Expr, op: AtomicOp, arguments: &[Expr]) -> Expr {
        match arguments {
            [comparand, data] => exchange_until_decided(draft, place, comparand, data),
            _ => Expr::atom(format!("atomic{}(&{place}, {})", atomic_word(op), arguments[0]), place.ty),
        }
    }

    fn atomic_load(&self, place: &Expr) -> Expr {
        Expr::atom(format!("atomicLoad(&{place})"), place.ty)
    }

    fn atomic_store(&self, place: &Expr, value: &Expr) -> String {
        format!("atomicStore(&{place}, {value})")
    }

    fn array_length(&self, draft: &mut Draft, array: &Expr, length: ArrayLength) -> Expr {
        match length {
            ArrayLength::Runtime => {
                draft.convert(Expr::atom(format!("arrayLength(&{array})"), VectorType::U32), Scalar::I32)
            }
            _ => declared_length(draft, length),
        }
    }
}

/// An exchange may fail although the values are equal, and is then tried again.
fn exchange_until_decided(draft: &mut Draft, place: &Expr, comparand: &Expr, data: &Expr) -> Expr {
    let [data, comparand] = [data, comparand].map(|operand| draft.temporary(operand, Precision::High));
    let old = draft.blank_temporary(data.ty);
    let result = draft.names.claim("");
    let is_done = Expr::atom(format!("{result}.exchanged || {old} != {comparand}"), VectorType::BOOL);
    let body = vec![
        Statement::Line(format!("let {result} = atomicCompareExchangeWeak(&{place}, {comparand}, {data})")),
        Statement::Line(format!("{old} = {result}.old_value")),
        Statement::If(is_done, [vec![Statement::Break], Vec::new()]),
    ];
    draft.statements.push(Statement::Loop(Loop { counter: None, test: None, body }));
    old
}
