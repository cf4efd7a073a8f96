//! Splits each operation that has more lanes than the target computes at once.

use base::{Alu, AluFlags, Arithmetic, Value, VectorType};

use super::Regrouping;
use crate::{Builder, Module, Op, Operands, Workspace, rewrite};

pub(super) fn split(module: &mut Module, regrouping: Regrouping, workspace: &mut Workspace) {
    rewrite(module, workspace, |rewriter, value| {
        let inst = Some(rewriter.old[value]).filter(|inst| matches!(inst.op, Op::Alu(_) | Op::Derivative(_)))?;
        let operands = rewriter.mapped_operands(value);
        Some(Splitter { builder: rewriter.builder, regrouping }.build(inst.op, inst.ty, &operands))
    });
}

struct Splitter<'s> {
    builder: &'s mut Builder,
    regrouping: Regrouping,
}

impl Splitter<'_> {
    fn build(&mut self, op: Op, ty: VectorType, operands: &[Value]) -> Value {
        let last = self.builder.type_of(operands[operands.len() - 1]);
        let is_16_bit = ty.scalar.is_16_bit() || last.scalar.is_16_bit();
        let most = match self.regrouping {
            Regrouping { pack_pairs: true, .. } if is_16_bit => 2,
            Regrouping { scalarize: true, .. } => 1,
            _ => return self.builder.instruction(op, ty, operands),
        };
        if let Op::Alu(op) = op
            && op.is(AluFlags::ACROSS_LANES)
        {
            return self.across_lanes(op, ty, operands);
        }
        let parts = [0, 1, 2, 3][..ty.lanes.into()].chunks(most).map(|lanes| {
            // The offset and count of a bit field are scalars, which serve every part.
            let part = |&operand: &Value| match self.builder.type_of(operand).lanes {
                1 => operand,
                _ => self.builder.swizzle(operand, lanes),
            };
            let operands: Operands = operands.iter().map(part).collect();
            self.builder.instruction(op, ty.with_lanes(lanes.len() as u8), &operands)
        });
        let parts: Operands = parts.collect();
        self.builder.compose(&parts)
    }

    /// The steps are those of the opcode table, in its order.
    fn across_lanes(&mut self, op: Alu, ty: VectorType, operands: &[Value]) -> Value {
        let x = operands[0];
        match op {
            Alu::Any => self.reduce(Alu::Or, x),
            Alu::All => self.reduce(Alu::And, x),
            Alu::Dot => {
                let products = self.lanewise(Alu::Mul, operands);
                self.reduce(Alu::Add, products)
            }
            Alu::Length => {
                let square = self.across_lanes(Alu::Dot, ty, &[x, x]);
                self.lanewise(Alu::Sqrt, &[square])
            }
            Alu::Normalize => {
                let length = self.across_lanes(Alu::Length, ty.with_lanes(1), operands);
                let lengths = self.builder.splat(length, ty.lanes);
                self.lanewise(Alu::Div, &[x, lengths])
            }
            Alu::Cross => {
                let products = [([1, 2, 0], [2, 0, 1]), ([2, 0, 1], [1, 2, 0])].map(|(left, right)| {
                    let factors = [self.builder.swizzle(x, &left), self.builder.swizzle(operands[1], &right)];
                    self.lanewise(Alu::Mul, &factors)
                });
                self.lanewise(Alu::Sub, &products)
            }
            _ => self.builder.alu_typed(op, ty, operands),
        }
    }

    fn lanewise(&mut self, op: Alu, operands: &[Value]) -> Value {
        self.build(Op::Alu(op), self.builder.type_of(operands[0]), operands)
    }

    fn reduce(&mut self, op: Alu, vector: Value) -> Value {
        (1..self.builder.type_of(vector).lanes).fold(self.builder.lane(vector, 0), |so_far, lane| {
            let next = self.builder.lane(vector, lane);
            self.builder.alu(op, &[so_far, next])
        })
    }
}
