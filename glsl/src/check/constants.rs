//! Constant expressions: demanding one, and keeping large ones within bounds.

use std::fmt;

use base::{Code, Span, Storage, feature, limits};
use builtins::Constant;
use smallvec::{SmallVec, smallvec};

use super::Checker;
use crate::tree::{Expr, ExprKind};

/// The value of a constant scalar, vector or matrix.
#[inline]
pub(super) fn numeric_constant<'a>(expr: &Expr<'a>) -> Option<Constant<'a>> {
    Some(Constant { lanes: expr.constant?, shape: expr.ty.shape()? })
}

#[inline]
pub(super) fn all_constant(exprs: &[&Expr<'_>]) -> bool {
    exprs.iter().all(|expr| expr.constant.is_some())
}

impl<'a> Checker<'a, '_> {
    #[inline]
    pub(super) fn keep(&self, lanes: &[u32]) -> &'a [u32] {
        self.arena.alloc_slice_copy(lanes)
    }

    /// Accounts for work on an aggregate constant. Without a bound, each line of a shader could double it.
    pub(super) fn spend_on_constant(&mut self, scalars: u64, span: Span) -> Option<()> {
        let was_within = self.constant_scalars <= limits::CONSTANT_SCALARS;
        self.constant_scalars += scalars;
        if self.constant_scalars <= limits::CONSTANT_SCALARS {
            return Some(());
        }
        if was_within {
            let limit = limits::CONSTANT_SCALARS;
            self.error(
                Code::Limit,
                span,
                format!("constant arrays and structs pass the limit of {limit} scalars in all"),
            );
        }
        None
    }

    pub(super) fn constant_integer(&mut self, expr: &'a Expr<'a>, what: fmt::Arguments<'_>) -> Option<i64> {
        let Some(shape) = expr.ty.shape().filter(|shape| shape.is_scalar() && shape.scalar.is_int()) else {
            let message = format!("{what} must be an integer, not {}", self.show(expr.ty));
            return self.error(Code::TypeMismatch, expr.span, message).fail();
        };
        Some(shape.scalar.lane_to_int(self.require_constant(expr, what)?[0]))
    }

    #[inline]
    pub(super) fn require_constant(&mut self, expr: &'a Expr<'a>, what: fmt::Arguments<'_>) -> Option<&'a [u32]> {
        expr.constant.or_else(|| self.not_constant(expr, what).fail())
    }

    #[cold]
    pub(super) fn not_constant(&mut self, expr: &'a Expr<'a>, what: fmt::Arguments<'_>) -> super::report::Report<'_> {
        let (cause, only_specialized) = match self.obstacle(expr, false) {
            Some(cause) => (cause, false),
            None => (self.obstacle(expr, true).unwrap_or(expr), true),
        };
        let reason = match cause.kind {
            _ if only_specialized => {
                "this depends on a specialisation constant, whose value is not known yet".to_owned()
            }
            ExprKind::Variable(id) if self.facts[id].is_const => {
                format!("`{}` is only read-only: its value is not constant", self.variables[id].name)
            }
            ExprKind::Variable(id) if self.variables[id].name.is_empty() => "this is in a block".to_owned(),
            ExprKind::Variable(id) => format!("`{}` is not `const`", self.variables[id].name),
            ExprKind::Call(..) => "a call of a user's function is never constant".to_owned(),
            ExprKind::Builtin(function, _) => format!("this call of `{}` is not constant", function.name),
            ExprKind::Sequence(..) => "the `,` operator is never constant".to_owned(),
            _ => "this is not constant".to_owned(),
        };
        let message = match only_specialized {
            true => format!("{what} cannot be computed from a specialisation constant"),
            false => format!("{what} must be a constant expression"),
        };
        self.error(Code::NotConstant, expr.span, message).label(cause.span, reason)
    }

    /// Whether `expr` is constant once specialisation constants have their values.
    pub(super) fn is_specialization_constant(&self, expr: &'a Expr<'a>) -> bool {
        self.is_vulkan() && self.obstacle(expr, false).is_none()
    }

    /// The first part of `expr` that keeps it from being constant.
    fn obstacle(&self, expr: &'a Expr<'a>, specialization_counts: bool) -> Option<&'a Expr<'a>> {
        let mut unvisited: SmallVec<[&'a Expr<'a>; 8]> = smallvec![expr];
        // A builtin is to blame only if its arguments are not.
        let mut builtin = None;
        while let Some(expr) = unvisited.pop() {
            let is_specialized = match expr.kind {
                _ if expr.constant.is_some() => continue,
                ExprKind::Variable(id) => self.facts[id].is_specialized,
                ExprKind::Length(array) => {
                    self.storage_of(array) != Some(Storage::Buffer) || self.types.child_count(array.ty).is_some()
                }
                ExprKind::Sequence(..) if !self.has(feature::CONSTANT_SEQUENCES) => false,
                ExprKind::Assign { .. } | ExprKind::Step { .. } | ExprKind::Call(..) => false,
                _ => {
                    if let ExprKind::Builtin(..) = expr.kind {
                        builtin = Some(expr);
                    }
                    let start = unvisited.len();
                    expr.for_each_child(|child| unvisited.push(child));
                    unvisited[start..].reverse();
                    continue;
                }
            };
            if specialization_counts || !is_specialized {
                return Some(expr);
            }
        }
        builtin
    }
}
