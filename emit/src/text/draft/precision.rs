//! Precision qualifiers, for a target that has them, and the temporaries that keep an operation from running at less.

use base::{Precision, Scalar, Stage, Type, VectorType};

use super::Draft;
use crate::text::expr::{Expr, highest_precision};

impl Draft<'_> {
    /// The default precision that the output sets for floats and integers.
    pub fn default_precision(&self) -> Precision {
        let is_mostly_mediump = self.module.language.stage == Stage::Fragment && !self.es_rules.emulates_mediump;
        if is_mostly_mediump { Precision::Medium } else { Precision::High }
    }

    /// The qualifier that a declaration needs, with a space after it.
    pub fn precision_word(&self, ty: Type, precision: Option<Precision>) -> &'static str {
        let is_implied = match self.module.types.innermost(ty) {
            Type::Numeric(shape) => shape.scalar == Scalar::Bool || precision == Some(self.default_precision()),
            ty => ty.opaque().is_none(),
        };
        match precision.filter(|_| self.profile.has_precision_qualifiers && !is_implied) {
            Some(Precision::Low) => "lowp ",
            Some(Precision::Medium) => "mediump ",
            Some(Precision::High) => {
                self.spelled.highp.set(true);
                "highp "
            }
            None => "",
        }
    }

    pub fn qualified_type_name(&self, ty: VectorType, precision: Precision) -> String {
        format!("{}{}", self.precision_word(ty.into(), Some(precision)), self.type_name(ty))
    }

    /// What a `Relax` makes of its operand. Usually that is left to the declaration of the variable that takes it.
    pub fn relax(&self, operand: Expr) -> Expr {
        match self.rounding_function.as_ref().filter(|_| !self.is_spelling_in_full) {
            Some(name) => Expr::call(name, std::slice::from_ref(&operand), operand.ty).at(Some(Precision::High)),
            None => operand,
        }
    }

    pub fn has_precise(&self) -> bool {
        (self.profile.has_precise)(self.module.language)
    }

    /// An operation runs at the highest precision of its operands. If that is less than `least`, this puts one of them
    /// in a variable that has enough.
    pub fn keep_precision(&mut self, operands: &mut [Expr], least: Precision) {
        let may_add_temporary = self.profile.has_precision_qualifiers && !self.is_spelling_in_full;
        if !may_add_temporary || highest_precision(operands) >= Some(least) {
            return;
        }
        let numbers = operands.iter_mut().filter(|operand| operand.ty.scalar != Scalar::Bool);
        let is_literal = |operand: &Expr| operand.precision.is_none() && operand.is_simple();
        if let Some(operand) = numbers.min_by_key(|operand| (operand.precision.is_none(), is_literal(operand))) {
            *operand = self.temporary(operand, least);
        }
    }

    /// A move or comparison rounds nothing but the operands that have no precision of their own, such as literals.
    pub fn keep_precision_of_move(&mut self, operands: &mut [Expr], least: Precision) {
        let may_round = |operand: &Expr| operand.precision.is_none() && !is_exact_at_lowp(operand);
        if highest_precision(operands).is_some() && operands.iter().any(may_round) {
            self.keep_precision(operands, least.max(Precision::Medium));
        }
    }
}

/// Whether it is one of the common literals that every precision holds.
fn is_exact_at_lowp(expr: &Expr) -> bool {
    expr.as_literal().is_some_and(|number| match expr.ty.scalar.is_float() {
        true => number.is_sign_positive() && [0.0, 0.5, 1.0].contains(&number),
        false => (-128.0..=127.0).contains(&number),
    })
}
