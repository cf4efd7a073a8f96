//! Chains of highp products, which may be grouped in any way where nothing is `precise` or `invariant`.
//!
//! | Written | Computed | Why |
//! |---|---|---|
//! | `p * v * m * x` | `p * (v * (m * x))` | A product of two matrices costs as much as four of a matrix and a vector |
//! | `x * gain * scale`, of two uniforms | `x * (gain * scale)` | A driver computes what is uniform once for a whole draw |
//! | `colour * a * b`, of two scalars | `colour * (a * b)` | One product is then of scalars |
//!
//! A mediump chain stays as it is, since another grouping could leave the range of 16 bits.

use base::{Precision, Storage};
use glsl::tree::{BinaryOp, Expr, ExprKind};
use smallvec::{SmallVec, smallvec};

use super::{Leaves, Outcome, Translator};

type Factors<'e, 'a> = SmallVec<[&'e Expr<'a>; 4]>;

/// The two operands of a highp product of floats that is not a constant.
fn as_product<'e, 'a>(expr: &'e Expr<'a>) -> Option<[&'e Expr<'a>; 2]> {
    let ExprKind::Binary(BinaryOp::Multiply, left, right) = expr.kind else { return None };
    let is_wide = expr.ty.shape().is_some_and(|shape| shape.scalar == base::Scalar::F32)
        && expr.precision.get().precision == Some(Precision::High);
    (is_wide && expr.constant.is_none()).then_some([left, right])
}

fn is_matrix(expr: &Expr<'_>) -> bool {
    expr.ty.shape().is_some_and(|shape| shape.is_matrix())
}

fn lanes(expr: &Expr<'_>) -> u8 {
    expr.ty.as_vector().map_or(0, |ty| ty.lanes)
}

/// The factors of `expr` from left to right. Only a product whose two operands are both `is_wanted` is taken apart.
fn factors<'e, 'a>(expr: &'e Expr<'a>, is_wanted: fn(&Expr<'_>) -> bool) -> Factors<'e, 'a> {
    let (mut factors, mut pending) = (Factors::new(), Factors::from_slice(&[expr]));
    while let Some(expr) = pending.pop() {
        match as_product(expr).filter(|operands| operands.iter().all(|operand| is_wanted(operand))) {
            Some([left, right]) => pending.extend([right, left]),
            None => factors.push(expr),
        }
    }
    factors
}

impl<'a> Translator<'_, '_, 'a> {
    /// The value of a product, if it is better computed in another grouping than the source's.
    pub(super) fn regrouped_product(&mut self, expr: &Expr<'a>) -> Option<Outcome<Leaves>> {
        let [left, right] = as_product(expr).filter(|_| self.builder.allows_inexact_rules())?;
        match (is_matrix(left), is_matrix(right)) {
            (true, false) if lanes(right) > 1 => {
                let mut chain = factors(left, is_matrix);
                chain.push(right);
                (chain.len() > 2).then(|| self.multiply_from_the_right(expr, &chain))
            }
            (false, true) if lanes(left) > 1 => {
                let mut chain: Factors = smallvec![left];
                chain.extend(factors(right, is_matrix));
                (chain.len() > 2).then(|| self.multiply_from_the_left(expr, &chain))
            }
            (false, false) => self.group_cheap_factors(expr, left, right),
            _ => None,
        }
    }

    /// The factors are still evaluated from left to right.
    fn multiply_from_the_right(&mut self, expr: &Expr<'a>, chain: &[&Expr<'a>]) -> Outcome<Leaves> {
        let mut values = chain.iter().map(|factor| self.leaves(factor)).collect::<Outcome<Vec<Leaves>>>()?;
        let vector = values.pop().unwrap_or_default();
        values.iter().rev().try_fold(vector, |product, matrix| self.multiply(expr, matrix, &product))
    }

    fn multiply_from_the_left(&mut self, expr: &Expr<'a>, chain: &[&Expr<'a>]) -> Outcome<Leaves> {
        let first = self.leaves(chain[0])?;
        chain[1..].iter().try_fold(first, |product, factor| {
            let factor = self.leaves(factor)?;
            self.multiply(expr, &product, &factor)
        })
    }

    /// Takes the uniform and scalar factors off the end of a chain, unless their product would have more lanes than the
    /// rest.
    fn group_cheap_factors(
        &mut self,
        expr: &Expr<'a>,
        mut rest: &Expr<'a>,
        last: &Expr<'a>,
    ) -> Option<Outcome<Leaves>> {
        let can_join = |factor: &Expr<'a>, rest: &Expr<'a>| match (lanes(factor), lanes(rest)) {
            (1, 2..) => true,
            (own, other) => (1..=other).contains(&own) && self.is_uniform(factor) && !self.is_uniform(rest),
        };
        if !can_join(last, rest) {
            return None;
        }
        let mut cheap: Factors = smallvec![last];
        while let Some([earlier, factor]) = as_product(rest).filter(|[earlier, factor]| can_join(factor, earlier)) {
            cheap.push(factor);
            rest = earlier;
        }
        cheap.reverse();
        (cheap.len() > 1).then(|| {
            let first = self.leaves(rest)?;
            let others = self.multiply_from_the_left(expr, &cheap)?;
            self.multiply(expr, &first, &others)
        })
    }

    /// Whether it is a constant, a uniform, or a fixed part of one.
    fn is_uniform(&self, mut expr: &Expr<'a>) -> bool {
        loop {
            match expr.kind {
                _ if expr.constant.is_some() => return true,
                ExprKind::Variable(id) => {
                    let storage = self.shader.variables[id].storage;
                    return storage.is_read_only() && storage != Storage::Input;
                }
                ExprKind::Member(base, _) | ExprKind::Swizzle(base, _) => expr = base,
                ExprKind::Index(base, index) if index.constant.is_some() => expr = base,
                _ => return false,
            }
        }
    }

    fn multiply(&mut self, expr: &Expr<'a>, left: &Leaves, right: &Leaves) -> Outcome<Leaves> {
        self.at(expr);
        self.spend(1, expr.span)?;
        Ok(builtins::binary(self.builder, BinaryOp::Multiply, left, right))
    }
}
