//! Spells a value: literals, constructors, swizzles and conversions. It also keeps the precisions of GLSL ES.

use base::{Derivative, Precision, Scalar, Value, Vector, VectorType, Version};
use nir::{Op, Shuffle};

use super::expr::{Expr, Level, highest_precision};
use super::plan::Form;
use super::{Dialect, Emitter};

impl Emitter<'_> {
    /// The value, as its users write it.
    pub(super) fn expr(&mut self, value: Value) -> Expr {
        if self.plan.forms[value] != Form::Held {
            return self.compute(value);
        }
        let (leader, variable) = (self.plan.variables.leader(value), self.plan.variables.of(value));
        let precision = (variable.ty.scalar != Scalar::Bool).then_some(variable.precision);
        Expr::atom(self.locals[&leader].as_str(), variable.ty).at(precision)
    }

    /// The operation that gives the value.
    pub(super) fn compute(&mut self, value: Value) -> Expr {
        let inst = self.body[value];
        let expr = match inst.op {
            Op::Constant(_) | Op::Undefined => {
                return self.constant(&self.body.as_constant(value).copied().unwrap_or(Vector::splat(inst.ty, 0.0)));
            }
            Op::Alu(op) => self.alu(value, op),
            Op::Shuffle(shuffle) => self.shuffle(value, shuffle),
            Op::Derivative(derivative) => self.derivative(value, derivative),
            Op::Load(variable) => self.load(value, variable),
            Op::Atomic(variable, op) => self.atomic(value, variable, op),
            Op::ArrayLength(variable) => self.array_length(value, variable),
            Op::Interpolate(variable, at) => self.interpolate(value, variable, at),
            Op::Texture(texture) => self.texture(value, texture),
            op => unreachable!("{op:?} is no expression"),
        };
        if inst.ty.scalar == Scalar::Bool { expr.typed(inst.ty).at(None) } else { expr.typed(inst.ty) }
    }

    pub(super) fn constant(&mut self, constant: &Vector) -> Expr {
        let lanes = if constant.as_splat().is_some() { &constant.lanes[..1] } else { constant.as_slice() };
        let parts: Vec<Expr> = lanes.iter().map(|&lane| self.literal(constant.ty.scalar, lane)).collect();
        self.construct(constant.ty, &parts)
    }

    pub(super) fn number(&mut self, ty: VectorType, number: f64) -> Expr {
        self.constant(&Vector::splat(ty, number))
    }

    fn literal(&mut self, scalar: Scalar, lane: u32) -> Expr {
        let (ty, int, float) = (VectorType::new(scalar, 1), scalar.lane_to_int(lane), f32::from_bits(lane));
        // Naming the type notes that the shader uses it.
        let name = self.scalar_name(scalar);
        let text = match self.computed_as(scalar) {
            Scalar::Bool => (lane != 0).to_string(),
            Scalar::F16 | Scalar::F32 if !float.is_finite() => {
                let wide = self.non_finite(float);
                return self.convert(wide, scalar);
            }
            // Its shortest digits are above the range, which WGSL refuses.
            Scalar::F32 if float.abs() == f32::MAX => format!("{:e}{}", f64::from(float), self.pick(["", "", "f", ""])),
            Scalar::F32 => format!("{float:?}{}", self.pick(["", "", "f", ""])),
            Scalar::F16 => format!("{:?}{}", shortest_half(float), self.pick(["hf", "h", "h", "h"])),
            // No dialect has a literal for its magnitude.
            Scalar::I32 if int == i32::MIN.into() => format!("({} - 1)", i32::MIN + 1),
            Scalar::I32 => int.to_string(),
            Scalar::U32 if int > 0xffff => format!("{int:#x}u"),
            Scalar::U32 => format!("{int}u"),
            Scalar::I16 | Scalar::U16 => format!("{name}({int})"),
        };
        let level = if text.starts_with('-') { Level::Unary } else { Level::Atom };
        Expr::new(text, ty, level)
    }

    fn non_finite(&mut self, float: f32) -> Expr {
        if self.is_es() && self.module.language.version == Version::Es100 {
            let dividend = if float.is_nan() { 0.0 } else { float.signum() };
            return Expr::atom(format!("({dividend:?} / 0.0)"), VectorType::F32);
        }
        let bits = [self.literal(Scalar::U32, float.to_bits())];
        if self.dialect == Dialect::Wgsl {
            // A constant expression must be finite, and a call is not one.
            return self
                .call_helper("from_bits", VectorType::F32, &bits, Precision::High, |_, _| "bitcast<f32>(a)".into());
        }
        Expr::call(self.pick(["uintBitsToFloat", "asfloat", "as_type<float>", ""]), &bits, VectorType::F32)
    }

    /// A vector of `parts`, or of one scalar in each lane.
    pub(super) fn construct(&mut self, ty: VectorType, parts: &[Expr]) -> Expr {
        match parts {
            [whole] if whole.ty.lanes == ty.lanes => whole.clone(),
            [scalar] if self.dialect == Dialect::Hlsl => scalar.prefix(format!("({})", self.type_name(ty))).typed(ty),
            _ => Expr::call(self.type_name(ty), parts, ty),
        }
    }

    pub(super) fn convert(&mut self, expr: Expr, to: Scalar) -> Expr {
        let ty = expr.ty.with_scalar(to);
        if self.computed_as(expr.ty.scalar) == self.computed_as(to) {
            return expr.typed(ty);
        }
        // glslang's HLSL reader converts `half` only to and from `float`, which holds every number that `half` can.
        let ends = [expr.ty.scalar, to];
        let goes_by_float =
            self.dialect == Dialect::Hlsl && ends.contains(&Scalar::F16) && !ends.contains(&Scalar::F32);
        let expr = if goes_by_float { self.convert(expr, Scalar::F32) } else { expr };
        Expr::call(self.type_name(ty), &[expr], ty)
    }

    /// The value in another scalar type. A constant stays a plain literal.
    pub(super) fn expr_as(&mut self, value: Value, to: Scalar) -> Expr {
        match self.body.as_constant(value) {
            Some(constant) => self.constant(&constant.convert(to)),
            None => {
                let expr = self.expr(value);
                self.convert(expr, to)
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
            (_, constant) => self.literal(self.body[value].ty.scalar, constant?.lanes[0]),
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
        let (inst, operands) = (self.body[value], self.body.operands(value));
        if operands.len() == 1 && self.body[operands[0]].ty.lanes == 1 {
            let scalar = self.expr(operands[0]);
            return self.construct(inst.ty, &[scalar]);
        }
        let picks: Vec<_> = (0..inst.ty.lanes.into()).map(|lane| shuffle.get(lane)).collect();
        let runs = picks.chunk_by(|a, b| a.0 == b.0 && self.body[operands[a.0]].ty.lanes > 1).collect::<Vec<_>>();
        let spell = |run: &[(usize, u8)]| {
            self.expr(operands[run[0].0]).swizzle(&run.iter().map(|&(_, lane)| lane).collect::<Vec<_>>())
        };
        let mut parts: Vec<Expr> = runs.into_iter().map(spell).collect();
        self.keep_precision_of_move(&mut parts, inst.precision);
        self.construct(inst.ty, &parts)
    }

    fn derivative(&mut self, value: Value, derivative: Derivative) -> Expr {
        let (inst, operand) = (self.body[value], self.body.operands(value)[0]);
        let name = self.pick(match derivative {
            Derivative::X => ["dFdx", "ddx", "dfdx", "dpdx"],
            Derivative::Y => ["dFdy", "ddy", "dfdy", "dpdy"],
            Derivative::Width => ["fwidth"; 4],
        });
        // Only Metal has them at 16 bits.
        let scalar = if self.dialect == Dialect::Msl { inst.ty.scalar } else { Scalar::F32 };
        let mut operands = [self.expr_as(operand, scalar)];
        self.keep_precision(&mut operands, inst.precision);
        let result = self.call_builtin(name, &operands, inst.ty.with_scalar(scalar), inst.precision);
        self.convert(result, inst.ty.scalar)
    }

    /// GLSL ES runs an operation at the highest precision of its operands. If that is less than `least`, this puts
    /// one of them in a variable that has enough.
    pub(super) fn keep_precision(&mut self, operands: &mut [Expr], least: Precision) {
        if !self.is_es() || highest_precision(operands) >= Some(least) {
            return;
        }
        let numbers = operands.iter_mut().filter(|operand| operand.ty.scalar != Scalar::Bool);
        let is_literal = |operand: &Expr| operand.precision.is_none() && operand.is_simple();
        if let Some(operand) = numbers.min_by_key(|operand| (operand.precision.is_none(), is_literal(operand))) {
            *operand = self.temporary(operand, least);
        }
    }

    /// A move or comparison rounds nothing but the operands that have no precision of their own, such as literals.
    pub(super) fn keep_precision_of_move(&mut self, operands: &mut [Expr], least: Precision) {
        let fits_lowp =
            |text: &str| matches!(text, "0.0" | "0.5" | "1.0") || text.trim_end_matches('u').parse::<i8>().is_ok();
        let may_round = |operand: &Expr| operand.precision.is_none() && !fits_lowp(&operand.text);
        if highest_precision(operands).is_some() && operands.iter().any(may_round) {
            self.keep_precision(operands, least.max(Precision::Medium));
        }
    }
}

/// The number with the fewest digits that is in range and becomes this 16-bit float, whether it is rounded or, as by
/// glslang, truncated.
fn shortest_half(half: f32) -> f32 {
    let rounded = (0..5).filter_map(|digits| format!("{half:.digits$e}").parse::<f32>().ok());
    let is_same = |short: &f32| base::round_to_half((*short).into()) == f64::from(half) && short.abs() >= half.abs();
    rounded.filter(|short| f64::from(short.abs()) <= base::HALF_MAX).find(is_same).unwrap_or(half)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_half_literal_is_short_but_never_below_its_value() {
        assert_eq!([0.099975586, 57.3125, -65504.0].map(super::shortest_half), [0.1, 57.3125, -65504.0]);
    }
}
