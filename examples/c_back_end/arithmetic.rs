//! One lane of a pure operation, as a C expression. Assigning it to its variable rounds or wraps it to its width.

use glsl_compile::ssa::{Arithmetic, Instruction, Number};

use crate::{c_type, lane, lanes};

pub fn constant(value: Instruction<'_>, bits: u32) -> String {
    match value.result().map(|ty| (ty.number, ty.bits)) {
        Some((Number::Float, 16)) => format!("BITS(uint16_t, _Float16, {bits:#x})"),
        Some((Number::Float, _)) => format!("BITS(uint32_t, float, {bits:#x})"),
        _ => format!("{bits:#x}"),
    }
}

/// The C for an operation that works lane by lane, with `A`, `B` and `C` for its operands.
fn template(op: Arithmetic, number: Number) -> Option<&'static str> {
    use Arithmetic::*;
    let is_float = number == Number::Float;
    Some(match op {
        // 64 bits hold every result of 32-bit integers, so nothing overflows before it is wrapped.
        Add if !is_float => "(int64_t)A + B",
        Sub if !is_float => "(int64_t)A - B",
        Mul if !is_float => "(uint64_t)A * (uint64_t)B",
        Neg if !is_float => "-(int64_t)A",
        Div if !is_float => "B ? (int64_t)A / B : -1",
        Rem if !is_float => "B ? (int64_t)A % B : -1",
        Abs if !is_float => "llabs(A)",
        Add => "A + B",
        Sub => "A - B",
        Mul => "A * B",
        Neg => "-A",
        Div => "A / B",
        Rem => "fmodf(A, B)",
        Abs => "fabsf(A)",
        Mod => "A - B * floorf((float)A / B)",
        Sign => "(A > 0) - (A < 0)",
        Fma => "fmaf(A, B, C)",
        Min => "B < A ? B : A",
        Max => "A < B ? B : A",
        Clamp => "A < B ? B : C < A ? C : A",
        Saturate => "saturate(A)",
        Fract => "A - floorf(A)",
        Mix => "A * (1.0f - C) + B * C",
        Step => "B >= A",
        SmoothStep => "smooth(saturate(((float)C - A) / ((float)B - A)))",
        RoundEven => "rintf(A)",
        InverseSqrt => "1.0f / sqrtf(A)",
        Floor => "floorf(A)",
        Ceil => "ceilf(A)",
        Trunc => "truncf(A)",
        Sqrt => "sqrtf(A)",
        Exp => "expf(A)",
        Exp2 => "exp2f(A)",
        Log => "logf(A)",
        Log2 => "log2f(A)",
        Pow => "powf(A, B)",
        Sin => "sinf(A)",
        Cos => "cosf(A)",
        Tan => "tanf(A)",
        Asin => "asinf(A)",
        Acos => "acosf(A)",
        Atan => "atanf(A)",
        Atan2 => "atan2f(A, B)",
        Sinh => "sinhf(A)",
        Cosh => "coshf(A)",
        Tanh => "tanhf(A)",
        Asinh => "asinhf(A)",
        Acosh => "acoshf(A)",
        Atanh => "atanhf(A)",
        Ldexp => "ldexpf(A, B)",
        Equal => "A == B",
        NotEqual => "A != B",
        Less => "A < B",
        LessEqual => "A <= B",
        IsNan => "isnan((float)A)",
        IsInf => "isinf((float)A)",
        Select => "A ? B : C",
        Not if number == Number::Bool => "!A",
        Not => "~A",
        And => "A & B",
        Or => "A | B",
        Xor => "A ^ B",
        ShiftLeft => "(uint32_t)A << (B & 31)",
        ShiftRight => "A >> (B & 31)",
        Convert | Narrow | Widen => "A",
        _ => return None,
    })
}

pub fn expression(op: Arithmetic, value: Instruction<'_>, at: u8) -> Result<String, String> {
    let operands: Vec<_> = value.operands().collect();
    let (first, last) = (operands[0], operands[operands.len() - 1]);
    let (Some(from), Some(to)) = (first.result(), value.result()) else {
        return Err(format!("{op:?} without numbers"));
    };
    let joined = |glue: &str, term: &dyn Fn(u8) -> String| lanes(first).map(term).collect::<Vec<_>>().join(glue);
    let dot = || joined(" + ", &|at| format!("(float){} * {}", lane(first, at), lane(last, at)));
    Ok(match op {
        Arithmetic::Dot => dot(),
        Arithmetic::Length => format!("sqrtf({})", dot()),
        Arithmetic::Normalize => format!("{} / sqrtf({})", lane(first, at), dot()),
        Arithmetic::Cross => {
            let (next, previous) = ((at + 1) % 3, (at + 2) % 3);
            format!(
                "{} * {} - {} * {}",
                lane(first, next),
                lane(last, previous),
                lane(first, previous),
                lane(last, next)
            )
        }
        Arithmetic::Any => joined(" || ", &|at| lane(first, at)),
        Arithmetic::All => joined(" && ", &|at| lane(first, at)),
        Arithmetic::Bitcast => format!("BITS({}, {}, {})", c_type(from), c_type(to), lane(first, at)),
        _ => {
            let template = template(op, from.number).ok_or_else(|| format!("`{}`", op.name()))?;
            let fill = |text: String, (letter, &operand)| text.replace(letter, &lane(operand, at));
            ['A', 'B', 'C'].into_iter().zip(&operands).fold(template.into(), fill)
        }
    })
}
