//! Arithmetic, atomics and barriers in MSL.

use base::{Alu, AtomicOp, Barrier, Precision, Scalar, VectorType};

use super::texture;
use crate::text::draft::Draft;
use crate::text::expr::Expr;
use crate::text::spelling::{self, Spelling};
use crate::text::walker::{Call, Fence, Operations};

pub(super) struct MslOperations {
    /// Whether any resource has been declared coherent across the device.
    pub has_coherent_memory: bool,
}

impl Operations for MslOperations {
    fn spelling(&self, op: Alu, ty: VectorType) -> Spelling {
        use Alu::*;
        use Spelling::*;
        // C++ leaves signed overflow undefined, and promotes `ushort` to `int`.
        let must_wrap = ty.scalar == Scalar::I32 || ty.scalar == Scalar::U16 && op == Mul;
        let is_half = ty.scalar == Scalar::F16;
        match op {
            Neg if must_wrap => Formula("$T(-$U(a))"),
            Add if must_wrap => Formula("$T($U(a) + $U(b))"),
            Sub if must_wrap => Formula("$T($U(a) - $U(b))"),
            Mul if must_wrap => Formula("$T($U(a) * $U(b))"),
            ShiftLeft if must_wrap => Formula("$T($U(a) << $U(b))"),
            Rem if ty.scalar.is_float() => Function("fmod"),
            Sign if ty.scalar.is_int() => Template("clamp($0, $T(-1), $T(1))"),
            RoundEven => Function("rint"),
            // Metal's own is undefined outside 0 to 1.
            Mix => Formula("a * ($T(1) - c) + b * c"),
            // The fast ones give NaN, for a large argument and on the axes. The precise ones have only 32 bits.
            Tanh if is_half => Template("$T(precise::tanh($F($0)))"),
            Tanh => Function("precise::tanh"),
            Atan2 if is_half => Template("$T(precise::atan2($F($0), $F($1)))"),
            Atan2 => Function("precise::atan2"),
            FrexpFraction => Custom(spelling::frexp_fraction),
            FrexpExponent => Custom(spelling::frexp_exponent),
            MulHigh => Function("mulhi"),
            BitReverse => Function("reverse_bits"),
            BitCount => Template("$T(popcount($0))"),
            LeadingZeros => Template("$T(clz($0))"),
            TrailingZeros => Template("$T(ctz($0))"),
            ExtractBits => Template("extract_bits($0, uint($1), uint($2))"),
            InsertBits => Template("insert_bits($0, $1, uint($2), uint($3))"),
            PackUnorm2x16 => Function("pack_float_to_unorm2x16"),
            PackSnorm2x16 => Function("pack_float_to_snorm2x16"),
            PackUnorm4x8 => Function("pack_float_to_unorm4x8"),
            PackSnorm4x8 => Function("pack_float_to_snorm4x8"),
            PackHalf2x16 => Template("as_type<uint>(half2($0))"),
            UnpackUnorm2x16 => Function("unpack_unorm2x16_to_float"),
            UnpackSnorm2x16 => Function("unpack_snorm2x16_to_float"),
            UnpackUnorm4x8 => Function("unpack_unorm4x8_to_float"),
            UnpackSnorm4x8 => Function("unpack_snorm4x8_to_float"),
            UnpackHalf2x16 => Template("float2(as_type<half2>($0))"),
            _ => spelling::usual(op, ty),
        }
    }

    fn select_function(&self, _: &Draft, ty: VectorType) -> Option<&'static str> {
        (ty.scalar != Scalar::Bool).then_some("select")
    }

    fn bitcast(&self, draft: &mut Draft, expr: Expr, to: Scalar) -> Expr {
        let ty = expr.ty.with_scalar(to);
        Expr::call(format_args!("as_type<{}>", draft.type_name(ty)), &[expr], ty)
    }

    fn texture(&mut self, draft: &mut Draft, call: Call) -> Expr {
        texture::spell(draft, call)
    }

    fn barriers(&self, draft: &mut Draft, run: &[Barrier]) {
        let fence = Fence::of(draft, run, run);
        let flags =
            fence.words("mem_flags::mem_threadgroup", "mem_flags::mem_device", "mem_flags::mem_texture").join(" | ");
        let reaches_other_groups =
            run.contains(&Barrier::Memory) || !run.contains(&Barrier::Group) && (fence.buffers || fence.images);
        // The barrier that waits orders memory only for its own threadgroup.
        if !fence.waits || reaches_other_groups && self.has_coherent_memory {
            let scope = if reaches_other_groups { "device" } else { "threadgroup" };
            draft.line(format!("atomic_thread_fence({flags}, memory_order_seq_cst, thread_scope_{scope})"));
            draft.requirements.add_feature(super::METAL_3_2);
        }
        if fence.waits {
            draft.line(format!("threadgroup_barrier({flags})"));
        }
    }

    fn atomic(&self, draft: &mut Draft, place: &Expr, op: AtomicOp, arguments: &[Expr]) -> Expr {
        let function = format!("atomic_{}_explicit", atomic_word(op));
        let [comparand, data] = arguments else {
            return Expr::atom(format!("{function}(&{place}, {}, memory_order_relaxed)", arguments[0]), place.ty);
        };
        let data = draft.temporary(data, Precision::High);
        let exchange =
            |old: &Expr| format!("{function}(&{place}, &{old}, {data}, memory_order_relaxed, memory_order_relaxed)");
        exchange_until_decided(draft, comparand, data.ty, exchange)
    }

    fn atomic_load(&self, place: &Expr) -> Expr {
        Expr::atom(format!("atomic_load_explicit(&{place}, memory_order_relaxed)"), place.ty)
    }

    fn atomic_store(&self, place: &Expr, value: &Expr) -> String {
        format!("atomic_store_explicit(&{place}, {value}, memory_order_relaxed)")
    }
}

pub(super) fn atomic_word(op: AtomicOp) -> &'static str {
    match op {
        AtomicOp::Add => "fetch_add",
        AtomicOp::Min => "fetch_min",
        AtomicOp::Max => "fetch_max",
        AtomicOp::And => "fetch_and",
        AtomicOp::Or => "fetch_or",
        AtomicOp::Xor => "fetch_xor",
        AtomicOp::Exchange => "exchange",
        AtomicOp::CompareExchange => "compare_exchange_weak",
    }
}

/// An exchange may fail although the values are equal, and is then tried again. `exchange` is given the variable of
/// type `ty` that holds what is expected, and afterwards what was found.
pub(super) fn exchange_until_decided(
    draft: &mut Draft,
    comparand: &Expr,
    ty: VectorType,
    exchange: impl FnOnce(&Expr) -> String,
) -> Expr {
    let comparand = draft.temporary(comparand, Precision::High);
    let old = draft.blank_temporary(ty);
    let expected = draft.construct(ty, std::slice::from_ref(&comparand));
    let exchange = exchange(&old);
    draft.line(format!("do {{ {old} = {expected}; }} while (!{exchange} && {} == {comparand})", old.lane(0)));
    old
}
