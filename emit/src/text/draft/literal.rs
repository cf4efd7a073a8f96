//! Constants, spelled so that every target reads back the same bits; and constructors and conversions.

use base::{Scalar, Vector, VectorType};

use super::Draft;
use crate::text::expr::Expr;

impl Draft<'_> {
    pub fn constant(&mut self, constant: &Vector) -> Expr {
        let lanes = if constant.as_splat().is_some() { &constant.lanes[..1] } else { constant.as_slice() };
        let parts: Vec<Expr> = lanes.iter().map(|&lane| self.literal(constant.ty.scalar, lane)).collect();
        self.construct(constant.ty, &parts)
    }

    pub fn number(&mut self, ty: VectorType, number: f64) -> Expr {
        self.constant(&Vector::splat(ty, number))
    }

    pub fn literal(&mut self, scalar: Scalar, lane: u32) -> Expr {
        let ty = VectorType::new(scalar, 1);
        let int = scalar.lane_to_int(lane);
        let float = f32::from_bits(lane);
        let largest = if scalar == Scalar::F16 { base::HALF_MAX as f32 } else { f32::MAX };
        self.spelled.extreme_floats |= scalar.is_float() && (float.is_nan() || float.abs() >= largest);
        // Naming the type notes that the shader uses it.
        let name = self.scalar_name(scalar);
        let text = match self.computed_as(scalar) {
            Scalar::I8 | Scalar::U8 => unreachable!("refused before any text is written"),
            Scalar::Bool => (lane != 0).to_string(),
            Scalar::F16 | Scalar::F32 if !float.is_finite() => {
                let wide = self.profile.syntax.non_finite(self, float);
                return self.convert(wide, scalar);
            }
            // Its shortest digits are above the range, which some compilers refuse.
            Scalar::F32 if float.abs() == f32::MAX => format!("{:e}{}", f64::from(float), self.profile.float_suffix),
            Scalar::F32 => format!("{float:?}{}", self.profile.float_suffix),
            Scalar::F16 => format!("{:?}{}", shortest_half(float), self.profile.half_suffix),
            // No target has a literal for its magnitude.
            Scalar::I32 if int == i32::MIN.into() => return Expr::atom(format!("({} - 1)", i32::MIN + 1), ty),
            Scalar::I32 => int.to_string(),
            Scalar::U32 if int > 0xffff => format!("{int:#x}u"),
            Scalar::U32 => format!("{int}u"),
            Scalar::I16 | Scalar::U16 => return Expr::atom(format!("{name}({int})"), ty),
        };
        Expr::literal(text, ty, if scalar.is_float() { float.into() } else { int as f64 })
    }

    /// The expression, with a cast if it is a literal that the target would leave without a width.
    pub fn with_width(&self, expr: Expr) -> Expr {
        let is_bare = expr.as_literal().is_some() && self.computed_as(expr.ty.scalar) == Scalar::I32;
        match is_bare && self.profile.has_64_bit_literals {
            true => Expr::call(self.type_name(expr.ty), std::slice::from_ref(&expr), expr.ty),
            false => expr,
        }
    }

    /// A float as the call of a function that takes its bits.
    pub fn float_from_bits(&mut self, function: &str, float: f32) -> Expr {
        Expr::call(function, &[self.literal(Scalar::U32, float.to_bits())], VectorType::F32)
    }

    /// A vector of `parts`, or of one scalar in each lane.
    pub fn construct(&self, ty: VectorType, parts: &[Expr]) -> Expr {
        match parts {
            [whole] if whole.ty.lanes == ty.lanes => whole.clone(),
            [scalar] if self.profile.splats_by_cast => scalar.prefix(format!("({})", self.type_name(ty))).typed(ty),
            _ => Expr::call(self.type_name(ty), parts, ty),
        }
    }

    pub fn convert(&self, expr: Expr, to: Scalar) -> Expr {
        let ty = expr.ty.with_scalar(to);
        if self.computed_as(expr.ty.scalar) == self.computed_as(to) {
            return expr.typed(ty);
        }
        let ends = [expr.ty.scalar, to];
        let joins_half_and_integer = ends.contains(&Scalar::F16) && !ends.contains(&Scalar::F32);
        let expr = match self.profile.converts_halves_through_floats && joins_half_and_integer {
            true => self.convert(expr, Scalar::F32),
            false => expr,
        };
        Expr::call(self.type_name(ty), &[expr], ty)
    }

    /// Brings a 16-bit integer that was computed at 32 bits back into its range.
    pub fn wrap_to_16_bits(&mut self, expr: Expr) -> Expr {
        if expr.ty.scalar == Scalar::U16 {
            return expr.infix("&", &self.number(expr.ty, 65535.0));
        }
        let count = self.number(expr.ty.with_scalar(Scalar::U32), 16.0);
        expr.infix("<<", &count).infix(">>", &count)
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
