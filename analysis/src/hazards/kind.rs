//! The warnings, and which fault gives which.

use base::{Alu, Code, OriginKind, Signature, Value, named_enum};
use nir::error::{Analysis, Cause, Fault, Risk};
use nir::{Module, Op};

named_enum! {
    /// Where several meet in one line, the first explains the others.
    pub enum Kind {
        LowpSampler = "lowp-sampler",
        LoopStep = "loop-step",
        BitCast = "bit-cast",
        IntRange = "int-range",
        Overflow = "half-overflow",
        Underflow = "half-underflow",
        FractionLoss = "fraction-loss",
    }
}

impl Kind {
    pub fn code(self) -> Code {
        match self {
            Self::Overflow => Code::HalfOverflow,
            Self::Underflow => Code::HalfUnderflow,
            Self::FractionLoss => Code::FractionLoss,
            Self::LoopStep => Code::LoopStep,
            Self::IntRange => Code::IntRange,
            Self::BitCast => Code::BitCast,
            Self::LowpSampler => Code::LowpSampler,
        }
    }

    pub fn of(module: &Module, analysis: &Analysis, value: Value, risk: &Risk) -> Self {
        let body = &module.body;
        let is_integer = body[risk.operand.unwrap_or(value)].ty.scalar.is_int();
        let reads_upper_half = matches!(body[risk.consumer.at].op, Op::Alu(Alu::ShiftRight | Alu::ExtractBits));
        match (risk.fault, risk.consumer.cause) {
            (Fault::LostBits, _) if reads_upper_half => Self::IntRange,
            (Fault::LostBits, _) => Self::BitCast,
            _ if is_integer && counts_rounds(module, analysis, value) => Self::LoopStep,
            _ if is_integer => Self::IntRange,
            (Fault::Overflow | Fault::Formula, _) => Self::Overflow,
            (Fault::Underflow, _) => Self::Underflow,
            _ if is_lowp_by_default(module, value) => Self::LowpSampler,
            (_, Cause::Sum | Cause::Feedback) => Self::LoopStep,
            (_, Cause::Divisor) => Self::Underflow,
            _ => Self::FractionLoss,
        }
    }
}

/// Whether it is a sample whose sampler nobody has given a precision.
pub fn is_lowp_by_default(module: &Module, value: Value) -> bool {
    let origin = module.body.source(value).reason.origin();
    matches!(module.body[value].op, Op::Texture(_))
        && origin.is_some_and(|origin| module.origins[origin].kind == OriginKind::Predeclared)
}

/// Whether it is part of a loop's counter, or the test of one.
fn counts_rounds(module: &Module, analysis: &Analysis, value: Value) -> bool {
    let (body, loops) = (&module.body, analysis.loops());
    let is_counter = |value| loops.cycle_of(value).is_some_and(|cycle| loops.counter(cycle.members[0]).is_some());
    let is_test = matches!(body[value].op, Op::Alu(op) if op.signature() == Signature::Test);
    is_counter(value) || is_test && body.operands(value).iter().any(|&operand| is_counter(body.unrelaxed(operand)))
}
