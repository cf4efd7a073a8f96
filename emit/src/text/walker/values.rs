//! Spells a value: a variable or an operation, with its constructors, swizzles and conversions.

use base::{Derivative, Scalar, Value, Vector};
use nir::analysis::Idiom;
use nir::{Op, Shuffle};

use super::Walker;
use crate::text::expr::Expr;
use crate::text::plan::Form;

impl Walker<'_, '_> {
    /// The value, as its users write it.
    pub(super) fn expr(&mut self, value: Value) -> Expr {
        if self.draft.is_spelling_in_full && !self.plan.counted.is_counter(value) {
            return self.part_in_full(value);
        }
        if self.plan.forms[value] != Form::Held {
            return self.compute(value);
        }
        let leader = self.plan.variables.leader(value);
        let variable = self.plan.variables.of(value);
        let precision = (variable.ty.scalar != Scalar::Bool).then_some(variable.precision);
        Expr::name(self.locals[&leader].as_str(), variable.ty).at(precision)
    }

    /// The operation that gives the value.
    pub(super) fn compute(&mut self, value: Value) -> Expr {
        let inst = self.body[value];
        let idiom = self.plan.idioms.at(value).filter(|_| !self.draft.is_spelling_in_full).cloned();
        let expr = match inst.op {
            _ if let Some(Idiom::MatrixProduct(product)) = &idiom => self.matrix_product(value, product),
            Op::Constant(_) | Op::Undefined => {
                return self
                    .draft
                    .constant(&self.body.as_constant(value).copied().unwrap_or(Vector::splat(inst.ty, 0.0)));
            }
            Op::Alu(op) => self.alu(value, op),
            Op::Shuffle(shuffle) => self.shuffle(value, shuffle),
            Op::Derivative(derivative) => self.derivative(value, derivative),
            _ if let Some((callee, index)) = self.draft.result_read_by(value) => self.result(callee, index),
            Op::Load(variable) => self.load(value, variable),
            Op::Atomic(variable, op) => self.atomic(value, variable, op),
            Op::ArrayLength(variable) => self.array_length(value, variable),
            Op::Interpolate(variable, at) => self.interpolate(value, variable, at),
            Op::Texture(texture) => self.texture(value, texture),
            op => unreachable!("{op:?} is no expression"),
        };
        if inst.ty.scalar == Scalar::Bool { expr.typed(inst.ty).at(None) } else { expr.typed(inst.ty) }
    }

    /// The value in another scalar type. A constant stays a plain literal.
    pub(super) fn expr_as(&mut self, value: Value, to: Scalar) -> Expr {
        match self.body.as_constant(value) {
            Some(constant) => self.draft.constant(&constant.convert(to)),
            None => {
                let expr = self.expr(value);
                self.draft.convert(expr, to)
            }
        }
    }

    /// If every lane of a value is the same scalar, that scalar.
    pub(super) fn repeated_scalar(&mut self, value: Value) -> Option<Expr> {
        if !self.is_repeated_scalar(value) {
            return None;
        }
        Some(match (self.body[value].op, self.body.as_constant(value)) {
            (Op::Shuffle(shuffle), _) => self.expr(self.body.operands(value)[0]).lane(shuffle.get(0).1),
            (_, constant) => self.draft.literal(self.body[value].ty.scalar, constant?.lanes[0]),
        })
    }

    pub(super) fn is_repeated_scalar(&self, value: Value) -> bool {
        let inst = &self.body[value];
        match inst.op {
            Op::Shuffle(shuffle) => (0..inst.ty.lanes.into()).all(|lane| shuffle.get(lane) == shuffle.get(0)),
            _ => self.body.as_constant(value).is_some_and(|constant| constant.as_splat().is_some()),
        }
    }

    fn shuffle(&mut self, value: Value, shuffle: Shuffle) -> Expr {
        let inst = self.body[value];
        let operands = self.body.operands(value);
        if operands.len() == 1 && self.body[operands[0]].ty.lanes == 1 {
            let scalar = self.expr(operands[0]);
            return self.draft.construct(inst.ty, &[scalar]);
        }
        let picks: Vec<_> = (0..inst.ty.lanes.into()).map(|lane| shuffle.get(lane)).collect();
        let runs = picks.chunk_by(|a, b| a.0 == b.0 && self.body[operands[a.0]].ty.lanes > 1).collect::<Vec<_>>();
        let spell = |run: &[(usize, u8)]| {
            self.expr(operands[run[0].0]).swizzle(&run.iter().map(|&(_, lane)| lane).collect::<Vec<_>>())
        };
        let mut parts: Vec<Expr> = runs.into_iter().map(spell).collect();
        self.draft.keep_precision_of_move(&mut parts, inst.precision);
        self.draft.construct(inst.ty, &parts)
    }

    fn derivative(&mut self, value: Value, derivative: Derivative) -> Expr {
        let inst = self.body[value];
        let operand = self.body.operands(value)[0];
        let stem = match derivative.plain() {
            Derivative::X => self.profile.derivative_x,
            Derivative::Y => self.profile.derivative_y,
            _ => "fwidth",
        };
        let name = &match derivative {
            _ if derivative == derivative.plain() => stem.to_owned(),
            _ => [stem, if derivative.is_coarse() { "Coarse" } else { "Fine" }].concat(),
        };
        let scalar = if self.profile.has_16_bit_derivatives { inst.ty.scalar } else { Scalar::F32 };
        let mut operands = [self.expr_as(operand, scalar)];
        self.draft.keep_precision(&mut operands, inst.precision);
        let result = self.draft.call_builtin(name, &operands, inst.ty.with_scalar(scalar), inst.precision);
        self.draft.convert(result, inst.ty.scalar)
    }
}
