//! How an opcode is written. Each target has a table of where it departs from [`usual`].

use base::{Alu, Scalar, VectorType};
use nir::Inst;

use super::draft::Draft;
use super::expr::Expr;

/// In a template or formula, `$T` is the result's type, `$U` as many lanes of `uint`, and `$F` as many of `float`.
#[derive(Clone, Copy)]
pub enum Spelling {
    Prefix(&'static str),
    Infix(&'static str),
    Function(&'static str),
    /// Such as `$T(sign($0))`, where `$0` is the first operand.
    Template(&'static str),
    /// The result of a helper function whose parameters are `a` to `d`, such as `a - b * floor(a / b)`.
    Formula(&'static str),
    /// An operator for scalars, which a helper function applies to each lane.
    ByLane(&'static str),
    /// Written by code, since it takes statements or further operands.
    Custom(fn(&mut Draft, Inst, &[Expr]) -> Expr),
    /// Left to a polyfill.
    Missing,
}

/// `ty` is the type of the first operand. Conversions and `Select` have no spelling.
pub fn usual(op: Alu, ty: VectorType) -> Spelling {
    use Alu::*;
    use Spelling::*;
    let is_bool = ty.scalar == Scalar::Bool;
    let is_vector = ty.lanes > 1;
    match op {
        Neg => Prefix("-"),
        Add => Infix("+"),
        Sub => Infix("-"),
        Mul => Infix("*"),
        Div => Infix("/"),
        Rem => Infix("%"),
        Mod => Formula("a - b * floor(a / b)"),
        Abs => Function("abs"),
        Sign => Function("sign"),
        Fma => Function("fma"),
        Min => Function("min"),
        Max => Function("max"),
        Clamp => Function("clamp"),
        Saturate => Function("saturate"),
        RoundEven => Function("round"),
        Fract => Function("fract"),
        Mix => Function("mix"),
        Step => Function("step"),
        // Some languages leave falling edges undefined, as GLSL does; all compute the same formula.
        SmoothStep => Function("smoothstep"),
        InverseSqrt => Function("rsqrt"),
        Atan2 => Function("atan2"),
        Ldexp => Function("ldexp"),
        Floor | Ceil | Trunc | Sqrt | Exp | Exp2 | Log | Log2 | Pow | Sin | Cos | Tan | Asin | Acos | Atan | Sinh
        | Cosh | Tanh | Asinh | Acosh | Atanh => Function(op.name()),

        Equal => Infix("=="),
        NotEqual => Infix("!="),
        Less => Infix("<"),
        LessEqual => Infix("<="),
        IsNan => Function("isnan"),
        IsInf => Function("isinf"),
        Not if is_bool => Prefix("!"),
        And if is_bool => Infix("&&"),
        Or if is_bool => Infix("||"),
        Xor if is_bool => Infix("!="),
        Any | All | Dot | Length | Normalize | Cross if is_vector => Function(op.name()),
        Any | All => Template("$T($0)"),
        Dot => Infix("*"),
        Length => Function("abs"),
        Normalize => Function("sign"),

        Not => Prefix("~"),
        And => Infix("&"),
        Or => Infix("|"),
        Xor => Infix("^"),
        ShiftLeft => Infix("<<"),
        ShiftRight => Infix(">>"),

        FrexpFraction | FrexpExponent | MulHigh | BitReverse | BitCount | FindLsb | FindMsb | LeadingZeros
        | TrailingZeros | ExtractBits | InsertBits => Missing,
        PackUnorm2x16 | PackSnorm2x16 | PackUnorm4x8 | PackSnorm4x8 | PackHalf2x16 => Missing,
        UnpackUnorm2x16 | UnpackSnorm2x16 | UnpackUnorm4x8 | UnpackSnorm4x8 | UnpackHalf2x16 => Missing,
        Cross | Select | Convert | Bitcast | Narrow | Widen | Relax => Missing,
    }
}

/// `frexp` with an output argument, for its fraction.
pub fn frexp_fraction(draft: &mut Draft, _: Inst, operands: &[Expr]) -> Expr {
    call_frexp(draft, &operands[0]).0
}

/// `frexp` with an output argument, for its exponent.
pub fn frexp_exponent(draft: &mut Draft, _: Inst, operands: &[Expr]) -> Expr {
    let (call, exponent) = call_frexp(draft, &operands[0]);
    draft.line(call.text);
    exponent
}

fn call_frexp(draft: &mut Draft, x: &Expr) -> (Expr, Expr) {
    let exponent = draft.blank_temporary(x.ty.with_scalar(Scalar::I32));
    (Expr::call("frexp", &[x.clone(), exponent.clone()], x.ty), exponent)
}
