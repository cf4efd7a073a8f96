//! Spells arithmetic, and keeps GLSL's meaning where a dialect's own differs.

use base::{Alu, Precision, Scalar, Signature, Value, Vector, VectorType, Version};
use nir::Inst;

use super::alu_table::{row, scalar_operands_in_glsl};
use super::expr::{Expr, highest_precision};
use super::{Dialect, Emitter};

impl Emitter<'_> {
    pub(super) fn alu(&mut self, value: Value, op: Alu) -> Expr {
        let (inst, values) = (self.body[value], self.body.operands(value));
        self.point_at(self.body.source(value).span);
        let expr = match op {
            Alu::Relax => return self.expr(values[0]),
            Alu::Select => return self.select(inst, values),
            Alu::Convert | Alu::Narrow | Alu::Widen | Alu::Bitcast => self.conversion(inst, op, values[0]),
            _ => self.operation(inst, op, values),
        };
        let expr = expr.typed(inst.ty);
        let is_short = matches!(inst.ty.scalar, Scalar::I16 | Scalar::U16);
        match self.dialect {
            Dialect::Hlsl | Dialect::Wgsl if is_short => self.wrap_to_16_bits(expr),
            // C++ computes scalars as `int`.
            Dialect::Msl if is_short && inst.ty.lanes == 1 && op.signature() != Signature::Conversion => {
                Expr::call(self.type_name(inst.ty), &[expr], inst.ty)
            }
            _ => expr,
        }
    }

    pub(super) fn wrap_to_16_bits(&mut self, expr: Expr) -> Expr {
        if expr.ty.scalar == Scalar::U16 {
            return expr.infix("&", &self.number(expr.ty, 65535.0));
        }
        let count = self.number(expr.ty.with_scalar(Scalar::U32), 16.0);
        expr.infix("<<", &count).infix(">>", &count)
    }

    fn operation(&mut self, inst: Inst, op: Alu, values: &[Value]) -> Expr {
        let spelling = self.pick(row(op, self.body[values[0]].ty));
        let mut operands = self.operands(op, spelling, values);
        let deciding = if matches!(op, Alu::ShiftLeft | Alu::ShiftRight) { 1 } else { op.vector_operands() };
        match op.signature() {
            // These have highp parameters.
            Signature::Unpack(_) | Signature::Scale => {}
            Signature::Test if highest_precision(&operands).is_some() => {
                self.keep_precision_of_move(&mut operands, inst.precision);
            }
            _ => self.keep_precision(&mut operands[..deciding], inst.precision),
        }
        let precision = match op.signature() {
            Signature::Count if op != Alu::FrexpExponent => Some(Precision::Low),
            Signature::Unpack(_) => Some(Precision::Medium),
            _ => highest_precision(&operands[..deciding]),
        };
        let is_literal_first = self.body.as_constant(values[0]).is_some();
        let expr = match (spelling, &operands[..]) {
            ("", _) => self.with_output_arguments(op, inst.ty, &operands),
            ("<", [left, right]) if is_literal_first => right.infix(">", left),
            ("<=", [left, right]) if is_literal_first => right.infix(">=", left),
            _ => self.spell(op, spelling, inst, &operands),
        };
        expr.at(precision)
    }

    fn spell(&mut self, op: Alu, spelling: &'static str, inst: Inst, operands: &[Expr]) -> Expr {
        let ty = inst.ty;
        if let Some(formula) = spelling.strip_prefix('=').filter(|_| spelling != "==") {
            return self.call_helper(op.name(), ty, operands, inst.precision, |this, _| this.fill(formula, ty, &[]));
        }
        if let Some(operator) = spelling.strip_prefix('.') {
            return self
                .call_by_lane(op.name(), ty, operands, inst.precision, |lane| lane[0].infix(operator, &lane[1]));
        }
        if op == Alu::Saturate && self.dialect == Dialect::Glsl {
            let [zero, one] = [0.0, 1.0].map(|bound| self.number(ty.with_lanes(1), bound));
            return self.call_builtin("clamp", &[operands[0].clone(), zero, one], ty, inst.precision);
        }
        match operands {
            _ if spelling.contains('$') => Expr::atom(self.fill(spelling, ty, operands), ty),
            _ if spelling.starts_with(char::is_alphabetic) => {
                let call = self.call_builtin(spelling, operands, ty, inst.precision);
                // glslang's HLSL reader gives every intrinsic a 32-bit result.
                let needs_cast = self.dialect == Dialect::Hlsl && ty.scalar == Scalar::F16;
                if needs_cast { Expr::call(self.type_name(ty), &[call], ty) } else { call }
            }
            [left, right] => left.infix(spelling, right),
            _ => operands[0].prefix(spelling),
        }
    }

    /// Replaces the `$` words of a template.
    fn fill(&self, template: &str, ty: VectorType, operands: &[Expr]) -> String {
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap_or_default().to_string();
        for piece in pieces {
            match piece.as_bytes()[0] {
                b'T' => text += &self.type_name(ty),
                b'U' => text += &self.type_name(ty.with_scalar(Scalar::U32)),
                digit => text += &operands[usize::from(digit - b'0')].text,
            }
            text += &piece[1..];
        }
        text
    }

    fn operands(&mut self, op: Alu, spelling: &str, values: &[Value]) -> Vec<Expr> {
        let is_repeated = |index: &usize| self.is_repeated_scalar(values[*index]);
        let as_scalars: &[usize] = match (spelling, self.dialect) {
            ("+" | "-" | "*" | "/", _) if values.len() == 2 => {
                if is_repeated(&1) {
                    &[1]
                } else {
                    &[0]
                }
            }
            (_, Dialect::Glsl) => scalar_operands_in_glsl(op),
            _ => &[],
        };
        let as_scalars = if as_scalars.iter().all(is_repeated) { as_scalars } else { &[] };
        let operand = |(index, &value): (usize, &Value)| {
            if let Some(safe) = self.safe_constant(op, index, values) {
                return safe;
            }
            if self.dialect == Dialect::Wgsl && index == 1 && matches!(op, Alu::ShiftLeft | Alu::ShiftRight) {
                return self.expr_as(value, Scalar::U32);
            }
            let scalar = if as_scalars.contains(&index) { self.repeated_scalar(value) } else { None };
            scalar.unwrap_or_else(|| self.expr(value))
        };
        values.iter().enumerate().map(operand).collect()
    }

    /// Other compilers refuse some constants for which GLSL only leaves the result undefined, even in code that never
    /// runs. This gives a stand-in for such an operand.
    fn safe_constant(&mut self, op: Alu, index: usize, values: &[Value]) -> Option<Expr> {
        let known = |index: usize| {
            let (value, inst) = (*values.get(index)?, self.body[*values.get(index)?]);
            self.body
                .as_constant(value)
                .copied()
                .or((inst.op == nir::Op::Undefined).then(|| Vector::splat(inst.ty, 0.0)))
        };
        let constant = known(index)?;
        let (ty, is_wgsl) = (constant.ty, self.dialect == Dialect::Wgsl);
        let any_lane = |other: usize, holds: fn(f64, f64) -> bool| {
            known(other).is_some_and(|other| constant.floats().zip(other.floats()).any(|(a, b)| holds(a, b)))
        };
        let replaced = match (op, index) {
            (Alu::Div | Alu::Rem, 1) if ty.scalar.is_int() && constant.as_slice().contains(&0) => {
                Vector::from_fn(ty, |lane| constant.lanes[lane].max(1))
            }
            (Alu::ShiftLeft | Alu::ShiftRight, 1) => {
                let ty = if is_wgsl { ty.with_scalar(Scalar::U32) } else { ty };
                Vector::from_fn(ty, |lane| constant.lanes[lane] % constant.ty.scalar.bits())
            }
            _ => {
                let is_refused = match (op, index) {
                    (Alu::Clamp, 1) => any_lane(2, |low, high| low > high),
                    (Alu::SmoothStep, 0) => any_lane(1, |low, high| low >= high),
                    (Alu::Ldexp, 1) => constant.floats().any(|power| power > 128.0),
                    _ => false,
                };
                // WGSL checks only constant expressions, which a variable is not.
                return (is_wgsl && is_refused).then(|| {
                    let (variable, expr) = (self.blank_temporary(ty), self.constant(&constant));
                    self.line(format!("{variable} = {expr}"));
                    variable
                });
            }
        };
        Some(self.constant(&replaced))
    }

    /// The opcodes that are one result of a function with several.
    fn with_output_arguments(&mut self, op: Alu, ty: VectorType, operands: &[Expr]) -> Expr {
        let x = &operands[0];
        match (op, self.dialect) {
            (Alu::FrexpFraction | Alu::FrexpExponent, Dialect::Glsl | Dialect::Msl) => {
                let exponent = self.blank_temporary(x.ty.with_scalar(Scalar::I32));
                let fraction = Expr::call("frexp", &[x.clone(), exponent.clone()], x.ty);
                if op == Alu::FrexpFraction {
                    return fraction;
                }
                self.line(fraction.text);
                exponent
            }
            (Alu::MulHigh, Dialect::Glsl) => {
                let (high, low) = (self.blank_temporary(ty), self.blank_temporary(ty));
                let sign = if ty.scalar.is_unsigned() { 'u' } else { 'i' };
                self.line(format!("{sign}mulExtended({x}, {}, {high}, {low})", operands[1]));
                high
            }
            _ => {
                self.refuse(format_args!("the operation `{op}` without its polyfill"));
                x.clone()
            }
        }
    }

    fn select(&mut self, inst: Inst, values: &[Value]) -> Expr {
        let condition = self.repeated_scalar(values[0]).unwrap_or_else(|| self.expr(values[0]));
        let mut arms = [self.expr(values[2]), self.expr(values[1])];
        self.keep_precision_of_move(&mut arms, inst.precision);
        let [if_false, if_true] = arms;
        let least_version = if inst.ty.scalar.is_float() { Version::Es300 } else { Version::Es310 };
        let function = match self.dialect {
            Dialect::Wgsl => Some("select"),
            _ if condition.ty.lanes == 1 => return condition.choice(&if_true, &if_false),
            Dialect::Glsl => (!self.is_es() || self.module.language.version >= least_version).then_some("mix"),
            Dialect::Msl => (inst.ty.scalar != Scalar::Bool).then_some("select"),
            // `?:` takes vectors only before HLSL 2021, and `select` only since.
            Dialect::Hlsl => None,
        };
        let operands = [if_false, if_true, condition];
        match function {
            Some(function) => self.call_builtin(function, &operands, inst.ty, inst.precision),
            None => self.call_by_lane("select", inst.ty, &operands, inst.precision, |x| x[2].choice(&x[1], &x[0])),
        }
    }

    fn conversion(&mut self, inst: Inst, op: Alu, value: Value) -> Expr {
        let mut operand = [self.expr(value)];
        let (from, to) = (operand[0].ty.scalar, inst.ty.scalar);
        if op == Alu::Bitcast && (from.is_float() || to.is_float()) {
            let [operand] = operand;
            return self.bitcast(operand, to);
        }
        if to != Scalar::Bool {
            self.keep_precision(&mut operand, inst.precision);
        }
        let [operand] = operand;
        self.convert(operand, to)
    }

    /// Between a float type and an integer type.
    pub(super) fn bitcast(&mut self, expr: Expr, to: Scalar) -> Expr {
        let (from, ty) = (expr.ty.scalar, expr.ty.with_scalar(to));
        let name = self.type_name(ty);
        let function = match (self.dialect, from, to) {
            (Dialect::Glsl, ..) => {
                let word = |scalar| self.scalar_name(scalar).trim_end_matches("_t");
                let (initial, rest) = word(to).split_at(1);
                format!("{}BitsTo{}{rest}", word(from), initial.to_uppercase())
            }
            (Dialect::Msl, ..) => format!("as_type<{name}>"),
            (_, Scalar::F16, _) => {
                let wide = self.convert(expr, Scalar::F32);
                let formula = self.pick(["", "f32tof16($0)", "", "pack2x16float(vec2f($0, 0.0))"]);
                let bits = self.half_by_lane("half_bits", formula, wide, Scalar::U32);
                return self.convert(bits, to);
            }
            (_, _, Scalar::F16) => {
                let bits = self.convert(expr, Scalar::U32);
                let formula = self.pick(["", "f16tof32($0)", "", "unpack2x16float($0).x"]);
                let wide = self.half_by_lane("half_from_bits", formula, bits, Scalar::F32);
                return self.convert(wide, to);
            }
            (Dialect::Hlsl, ..) => format!("as{}", self.scalar_name(to)),
            (Dialect::Wgsl, ..) => format!("bitcast<{name}>"),
        };
        Expr::call(function, &[expr], ty).at(Some(Precision::High))
    }

    fn half_by_lane(&mut self, name: &str, formula: &str, operand: Expr, to: Scalar) -> Expr {
        let ty = operand.ty.with_scalar(to);
        let lane = |lane: &[Expr]| Expr::atom(formula.replace("$0", &lane[0].text), ty.with_lanes(1));
        self.call_by_lane(name, ty, &[operand], Precision::High, lane)
    }
}
