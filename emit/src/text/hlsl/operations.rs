//! Arithmetic, atomics and barriers in HLSL.

use base::{Alu, AtomicOp, Barrier, Scalar, TextureKind, TextureOperand, VectorType};

use super::texture;
use crate::text::draft::Draft;
use crate::text::expr::{Expr, list};
use crate::text::spelling::{self, Spelling};
use crate::text::walker::{Call, Fence, Operations, atomic_word};

#[derive(Default)]
pub(super) struct HlslOperations {
    /// That takes shader model 6.7.
    pub samples_integers: bool,
}

impl Operations for HlslOperations {
    fn spelling(&self, op: Alu, ty: VectorType) -> Spelling {
        use Alu::*;
        use Spelling::*;
        let is_float = ty.scalar.is_float();
        let is_half = ty.scalar == Scalar::F16;
        let is_bool_vector = ty.scalar == Scalar::Bool && ty.lanes > 1;
        match (op, ty.lanes) {
            (Rem, _) if is_float => Formula("$T(a - b * trunc(a / b))"),
            (Mod, _) => Formula("$T(a - b * floor(a / b))"),
            (Sign, _) | (Normalize, 1) if is_float => Template("$T(sign($0))"),
            (Fma, _) => Function("mad"),
            (Fract, _) => Function("frac"),
            // `lerp` adds a part of the difference, which at 16 bits can overflow or miss the far end.
            (Mix, _) if is_half => Formula("a * (1.0h - c) + b * c"),
            (Mix, _) => Function("lerp"),
            (Asinh | Acosh | Atanh | Ldexp, _) => Missing,
            (And, _) if is_bool_vector => ByLane("&&"),
            (Or, _) if is_bool_vector => ByLane("||"),
            // glslang's HLSL reader has intrinsics only at 32 bits, and operators at 16 too.
            (Dot, 2) if is_half => Formula("a.x * b.x + a.y * b.y"),
            (Dot, 3) if is_half => Formula("a.x * b.x + a.y * b.y + a.z * b.z"),
            (Dot, 4) if is_half => Formula("a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w"),
            (Length, 2) if is_half => Formula("half(sqrt(a.x * a.x + a.y * a.y))"),
            (Length, 3) if is_half => Formula("half(sqrt(a.x * a.x + a.y * a.y + a.z * a.z))"),
            (Length, 4) if is_half => Formula("half(sqrt(a.x * a.x + a.y * a.y + a.z * a.z + a.w * a.w))"),
            (BitReverse, _) => Template("$T(reversebits($U($0)))"),
            (BitCount, _) => Template("$T(countbits($U($0)))"),
            (FindLsb, _) => Template("$T(firstbitlow($0))"),
            (FindMsb, _) => Template("$T(firstbithigh($0))"),
            (PackHalf2x16, _) => Formula("f32tof16(a.x) | (f32tof16(a.y) << 16)"),
            (UnpackHalf2x16, _) => Formula("float2(f16tof32(a & 0xffffu), f16tof32(a >> 16))"),
            _ => spelling::usual(op, ty),
        }
    }

    /// `?:` takes vectors only before HLSL 2021, and `select` only since.
    fn select_function(&self, _: &Draft, _: VectorType) -> Option<&'static str> {
        None
    }

    fn bitcast(&self, draft: &mut Draft, expr: Expr, to: Scalar) -> Expr {
        bitcast(draft, expr, to)
    }

    fn texture(&mut self, draft: &mut Draft, call: Call) -> Expr {
        let is_filtered = call.kind == TextureKind::Sample && !call.has(TextureOperand::Reference);
        self.samples_integers |= is_filtered && call.opaque.texel.is_int();
        texture::spell(draft, call)
    }

    fn barriers(&self, draft: &mut Draft, run: &[Barrier]) {
        let fence = Fence::of(draft, run, run);
        let scope = match (fence.shared, fence.buffers || fence.images) {
            (true, true) => "All",
            (true, false) => "Group",
            (false, _) => "Device",
        };
        draft.line(format!("{scope}MemoryBarrier{}()", if fence.waits { "WithGroupSync" } else { "" }));
    }

    fn atomic(&self, draft: &mut Draft, place: &Expr, op: AtomicOp, arguments: &[Expr]) -> Expr {
        interlocked(draft, "", op, &format!("{place}, {}", list(arguments)), place.ty)
    }
}

pub(super) fn bitcast(draft: &mut Draft, expr: Expr, to: Scalar) -> Expr {
    if [expr.ty.scalar, to].contains(&Scalar::F16) {
        return draft.bitcast_half_by_packing(expr, to, "f32tof16($0)", "f16tof32($0)");
    }
    let ty = expr.ty.with_scalar(to);
    Expr::call(format_args!("as{}", draft.scalar_name(to)), &[expr], ty)
}

/// Writes an atomic operation, and gives the argument through which it returns the old value. `object` is what it is a
/// method of, with its dot, or nothing.
pub(super) fn interlocked(draft: &mut Draft, object: &str, op: AtomicOp, arguments: &str, ty: VectorType) -> Expr {
    let old = draft.blank_temporary(ty);
    draft.line(format!("{object}Interlocked{}({arguments}, {old})", atomic_word(op)));
    old
}
