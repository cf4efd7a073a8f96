//! Spells arithmetic, and keeps GLSL's meaning where a target's own differs.

use base::{Alu, Precision, Scalar, Signature, Value};
use nir::Inst;

use super::Walker;
use crate::text::expr::{Expr, highest_precision};
use crate::text::legalise::written_constant;
use crate::text::spelling::Spelling;

impl Walker<'_, '_> {
    pub(super) fn alu(&mut self, value: Value, op: Alu) -> Expr {
        let inst = self.body[value];
        let values = self.body.operands(value);
        self.draft.point_at(self.body.source(value).span);
        let expr = match op {
            Alu::Relax => {
                let operand = self.expr(values[0]);
                return self.draft.relax(operand);
            }
            Alu::Select => return self.select(inst, values),
            Alu::Convert | Alu::Narrow | Alu::Widen | Alu::Bitcast => self.conversion(inst, op, values[0]),
            _ => self.operation(inst, op, values),
        };
        let expr = expr.typed(inst.ty);
        if !matches!(inst.ty.scalar, Scalar::I16 | Scalar::U16) {
            return expr;
        }
        let is_scalar_arithmetic = inst.ty.lanes == 1 && op.signature() != Signature::Conversion;
        if !self.profile.has_16_bit_integers {
            self.draft.wrap_to_16_bits(expr)
        } else if self.profile.promotes_16_bit_integers && is_scalar_arithmetic {
            Expr::call(self.draft.type_name(inst.ty), &[expr], inst.ty)
        } else {
            expr
        }
    }

    fn operation(&mut self, inst: Inst, op: Alu, values: &[Value]) -> Expr {
        let spelling = self.target.spelling(op, self.body[values[0]].ty);
        let mut operands = self.operands(op, spelling, values);
        if is_shift(op) {
            operands[0] = self.draft.with_width(std::mem::take(&mut operands[0]));
        }
        // These many operands decide the precision of the operation.
        let deciding = if is_shift(op) { 1 } else { op.vector_operands() };
        match op.signature() {
            // These have highp parameters.
            Signature::Unpack(_) | Signature::Scale => {}
            Signature::Test if highest_precision(&operands).is_some() => {
                self.draft.keep_precision_of_move(&mut operands, inst.precision);
            }
            _ => self.draft.keep_precision(&mut operands[..deciding], inst.precision),
        }
        let precision = match op.signature() {
            Signature::Count if op != Alu::FrexpExponent => Some(Precision::Low),
            Signature::Unpack(_) => Some(Precision::Medium),
            _ => highest_precision(&operands[..deciding]),
        };
        let is_literal_first = self.body.as_constant(values[0]).is_some();
        let expr = match spelling {
            Spelling::Infix("<") if is_literal_first => operands[1].infix(">", &operands[0]),
            Spelling::Infix("<=") if is_literal_first => operands[1].infix(">=", &operands[0]),
            Spelling::Infix("!=") if self.misses_nan(&operands[0]) => differs(&operands[0], &operands[1]),
            _ => self.spell(op, spelling, inst, &operands),
        };
        expr.at(precision)
    }

    /// Whether the target's own test of inequality may be false for this operand when it is a NaN.
    fn misses_nan(&self, operand: &Expr) -> bool {
        operand.ty.scalar.is_float() && !self.profile.has_unordered_inequality
    }

    fn spell(&mut self, op: Alu, spelling: Spelling, inst: Inst, operands: &[Expr]) -> Expr {
        let Inst { ty, precision, .. } = inst;
        let draft = &mut *self.draft;
        match spelling {
            Spelling::Prefix(operator) => operands[0].prefix(operator),
            Spelling::Infix(operator) => operands[0].infix(operator, &operands[1]),
            Spelling::Function(name) => {
                let call = draft.call_builtin(name, operands, ty, precision);
                let needs_cast = self.profile.casts_half_results && ty.scalar == Scalar::F16;
                if needs_cast { Expr::call(draft.type_name(ty), &[call], ty) } else { call }
            }
            Spelling::Template(template) => Expr::atom(draft.fill(template, ty, operands), ty),
            Spelling::Formula(formula) => {
                draft.call_helper(op.name(), ty, operands, precision, &|draft, _| draft.fill(formula, ty, &[]))
            }
            Spelling::ByLane(operator) => {
                draft.call_by_lane(op.name(), ty, operands, precision, &|lane| lane[0].infix(operator, &lane[1]))
            }
            Spelling::Custom(write) => write(draft, inst, operands),
            Spelling::Missing => {
                draft.refuse(format_args!("the operation `{op}` without its polyfill"));
                operands[0].clone()
            }
        }
    }

    fn operands(&mut self, op: Alu, spelling: Spelling, values: &[Value]) -> Vec<Expr> {
        let is_repeated = |index: &usize| self.is_repeated_scalar(values[*index]);
        let as_scalars: &[usize] = match spelling {
            Spelling::Infix("+" | "-" | "*" | "/") if is_repeated(&1) => &[1],
            Spelling::Infix("+" | "-" | "*" | "/") => &[0],
            _ => self.target.scalar_operands(op),
        };
        let as_scalars = if as_scalars.iter().all(is_repeated) { as_scalars } else { &[] };
        let refused = if self.profile.checks_constant_arguments { self.outside_domain(op, values) } else { None };
        let operand = |(index, &value): (usize, &Value)| {
            if refused == Some(index) {
                // Only constant expressions are checked, which a variable is not.
                let variable = self.draft.blank_temporary(self.body[value].ty);
                let constant = self.expr(value);
                self.draft.line(format!("{variable} = {constant}"));
                return variable;
            }
            if self.profile.shifts_only_by_unsigned && index == 1 && is_shift(op) {
                return self.expr_as(value, Scalar::U32);
            }
            let scalar = if as_scalars.contains(&index) { self.repeated_scalar(value) } else { None };
            scalar.unwrap_or_else(|| self.expr(value))
        };
        values.iter().enumerate().map(operand).collect()
    }

    /// Which operand, if any, is a constant for which the function is undefined.
    fn outside_domain(&self, op: Alu, values: &[Value]) -> Option<usize> {
        let known = |index: usize| written_constant(self.body, values[index]);
        let any_lane = |low: usize, holds: fn(f64, f64) -> bool| {
            known(low)?.floats().zip(known(low + 1)?.floats()).any(|(low, high)| holds(low, high)).then_some(low)
        };
        match op {
            Alu::Clamp => any_lane(1, |low, high| low > high),
            Alu::SmoothStep => any_lane(0, |low, high| low >= high),
            Alu::Ldexp => known(1)?.floats().any(|power| power > 128.0).then_some(1),
            _ => None,
        }
    }

    fn select(&mut self, inst: Inst, values: &[Value]) -> Expr {
        let condition = self.repeated_scalar(values[0]).unwrap_or_else(|| self.expr(values[0]));
        let mut arms = [self.expr(values[2]), self.expr(values[1])];
        self.draft.keep_precision_of_move(&mut arms, inst.precision);
        let [if_false, mut if_true] = arms;
        if if_false.as_literal().is_some() {
            if_true = self.draft.with_width(if_true);
        }
        if self.profile.has_choice_operator && condition.ty.lanes == 1 {
            return condition.choice(&if_true, &if_false);
        }
        let operands = [if_false, if_true, condition];
        match self.target.select_function(self.draft, inst.ty) {
            Some(function) => self.draft.call_builtin(function, &operands, inst.ty, inst.precision),
            None => {
                self.draft.call_by_lane("select", inst.ty, &operands, inst.precision, &|x| x[2].choice(&x[1], &x[0]))
            }
        }
    }

    fn conversion(&mut self, inst: Inst, op: Alu, value: Value) -> Expr {
        let mut operand = self.expr(value);
        let to = inst.ty.scalar;
        if op == Alu::Bitcast && (operand.ty.scalar.is_float() || to.is_float()) {
            return self.target.bitcast(self.draft, operand, to).at(Some(Precision::High));
        }
        if to == Scalar::Bool && self.misses_nan(&operand) {
            return differs(&operand, &self.draft.number(operand.ty, 0.0));
        }
        if to != Scalar::Bool {
            self.draft.keep_precision(std::slice::from_mut(&mut operand), inst.precision);
        }
        self.draft.convert(operand, to)
    }
}

fn differs(a: &Expr, b: &Expr) -> Expr {
    a.infix("==", b).prefix("!")
}

fn is_shift(op: Alu) -> bool {
    matches!(op, Alu::ShiftLeft | Alu::ShiftRight)
}
