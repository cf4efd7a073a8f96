//! Rounds every mediump result as a phone does, in arithmetic that any GPU runs at 32 bits.

use base::{Alu, AluFlags, Arithmetic, IdVec, Lane, Precision, Scalar, Value, Vector, VectorType, Version};

use crate::analysis::Loops;
use crate::{Builder, Module, Op, Workspace, rewrite};

/// Makes every instruction highp, with a `Relax` wherever a float must be rounded. Integers are wrapped in place.
pub(super) fn round_mediump(module: &mut Module, workspace: &mut Workspace) {
    let body = &mut module.body;
    let is_relaxed: IdVec<Value, bool> = body.values().map(|value| body.may_narrow(value)).collect();
    // A wrapped counter could keep a loop from ever ending.
    let mut may_wrap = IdVec::filled(module.language.version > Version::Es100, body.len());
    let loops = Loops::of(body);
    for counter in loops.all().iter().flat_map(|it| loops.counters_of(body, it.top)) {
        counter.steps.iter().filter(|_| counter.limit.is_some()).for_each(|step| may_wrap[step.advance] = false);
    }
    body.values().for_each(|value| body[value].precision = Precision::High);

    rewrite(module, workspace, |rewriter, value| {
        let (old, inst) = (rewriter.old, rewriter.old[value]);
        if !is_relaxed[value] || inst.op.has_effect() {
            return None;
        }
        let mut operands = rewriter.mapped_operands(value);
        let mut phone = Phone { builder: rewriter.builder, wraps: may_wrap[value] };
        let is_arithmetic = match inst.op {
            Op::Alu(op) => !op.is(AluFlags::WIDE_ONLY) && op != Alu::Bitcast,
            op => matches!(op, Op::Shuffle(_) | Op::Derivative(_)),
        };
        for (new, &operand) in operands.iter_mut().zip(old.operands(value)) {
            if is_arithmetic && !is_relaxed[operand] {
                *new = phone.round(*new);
            }
        }
        Some(match inst.op {
            Op::Alu(Alu::Relax) => operands[0],
            Op::Alu(op) => phone.step_by_step(op, inst.ty, &operands),
            Op::Shuffle(_) => phone.builder.instruction(inst.op, inst.ty, &operands),
            _ => {
                let exact = phone.builder.instruction(inst.op, inst.ty, &operands);
                phone.round(exact)
            }
        })
    });
}

/// Arithmetic that rounds each result.
struct Phone<'b> {
    builder: &'b mut Builder,
    wraps: bool,
}

impl Phone<'_> {
    fn round(&mut self, value: Value) -> Value {
        let (ty, builder) = (self.type_of(value), &mut *self.builder);
        match ty.scalar {
            Scalar::F32 => match builder.body().as_constant(value) {
                Some(constant) => builder.constant(constant.convert(Scalar::F16).convert(Scalar::F32)),
                None => builder.alu(Alu::Relax, &[value]),
            },
            Scalar::I32 | Scalar::U32 if self.wraps => {
                let spare_bits = builder.number_like(value, 16.0);
                let at_top = builder.alu(Alu::ShiftLeft, &[value, spare_bits]);
                builder.alu(Alu::ShiftRight, &[at_top, spare_bits])
            }
            _ => value,
        }
    }

    /// The builtins whose steps overflow or cancel before their results do are taken apart.
    fn step_by_step(&mut self, op: Alu, ty: VectorType, operands: &[Value]) -> Value {
        use Alu::*;
        match (op, operands) {
            (Dot, &[a, b]) => {
                let products = self.alu(Mul, &[a, b]);
                let ones = self.number_like(products, 1.0);
                self.alu(Dot, &[products, ones])
            }
            (Length, &[vector]) => {
                let square = self.step_by_step(Dot, ty, &[vector, vector]);
                self.alu(Sqrt, &[square])
            }
            (Normalize, &[vector]) => {
                let length = self.step_by_step(Length, ty.with_lanes(1), &[vector]);
                self.alu(Div, &[vector, length])
            }
            (Cross, &[a, b]) => {
                let products = [(a, b), (b, a)].map(|(first, second)| {
                    let turned = [self.swizzle(first, &[1, 2, 0]), self.swizzle(second, &[2, 0, 1])];
                    self.alu(Mul, &turned)
                });
                self.alu(Sub, &products)
            }
            (Mod, &[x, divisor]) => {
                let quotient = self.alu(Div, &[x, divisor]);
                let whole = self.alu(Floor, &[quotient]);
                let multiple = self.alu(Mul, &[divisor, whole]);
                self.alu(Sub, &[x, multiple])
            }
            (SmoothStep, &[low, high, x]) => {
                let distances = [self.alu(Sub, &[x, low]), self.alu(Sub, &[high, low])];
                let share = self.alu(Div, &distances);
                let [zero, one] = [0.0, 1.0].map(|end| self.number_like(share, end));
                self.alu(SmoothStep, &[zero, one, share])
            }
            _ => self.alu_typed(op, ty, operands),
        }
    }
}

impl Arithmetic for Phone<'_> {
    fn type_of(&self, value: Value) -> VectorType {
        self.builder.type_of(value)
    }

    fn constant(&mut self, constant: Vector) -> Value {
        self.builder.constant(constant)
    }

    fn alu_typed(&mut self, op: Alu, ty: VectorType, operands: &[Value]) -> Value {
        use Alu::*;
        let result = self.builder.alu_typed(op, ty, operands);
        let is_exact = matches!(
            op,
            Neg | Abs | Sign | Min | Max | Clamp | Saturate | Floor | Ceil | Trunc | RoundEven | Step | Select
        ) || matches!(op, And | Or | Xor | ShiftRight);
        if is_exact { result } else { self.round(result) }
    }

    fn shuffle(&mut self, lanes: &[Lane]) -> Value {
        self.builder.shuffle(lanes)
    }
}
