//! The walk over an expression, names, and implicit conversions.

use std::cell::Cell;
use std::fmt;

use base::{Code, Direction, Span, Storage, Type, feature, with_stack};
use syntax::ast::{self, Identifier};

use super::Checker;
use super::scope::Entity;
use crate::tree::{Expr, ExprKind, Inferred, VariableId};

/// An expression this shallow fits in the stack that its statement or parent made sure of.
const SHALLOW: u32 = 6;

impl<'a> Checker<'a, '_> {
    #[inline]
    pub(super) fn node(&self, kind: ExprKind<'a>, ty: Type, span: Span, constant: Option<&'a [u32]>) -> &'a Expr<'a> {
        self.arena.alloc(Expr { kind, ty, span, constant, precision: Cell::new(Inferred::NONE) })
    }

    #[inline]
    pub(super) fn literal(&self, ty: Type, lane: u32, span: Span) -> &'a Expr<'a> {
        self.node(ExprKind::Literal, ty, span, Some(self.arena.alloc([lane])))
    }

    /// An expression that is read.
    #[inline]
    pub(super) fn value(&mut self, written: &'a ast::Expr<'a>) -> Option<&'a Expr<'a>> {
        let expr = self.place(written)?;
        self.read(expr)
    }

    #[inline]
    pub(super) fn read(&mut self, expr: &'a Expr<'a>) -> Option<&'a Expr<'a>> {
        if self.has_write_only || matches!(expr.ty, Type::Array(_) | Type::Struct(_)) {
            self.check_readable(expr)?;
        }
        Some(expr)
    }

    /// An expression that may be only written to or selected from.
    #[inline]
    pub(super) fn place(&mut self, written: &'a ast::Expr<'a>) -> Option<&'a Expr<'a>> {
        // Wording an error can take a pass over all members or overloads, and one expression can have very many.
        if self.has_given_up() {
            return None;
        }
        if written.depth > SHALLOW { self.deep_expression(written) } else { self.expression(written) }
    }

    #[inline(never)]
    fn deep_expression(&mut self, written: &'a ast::Expr<'a>) -> Option<&'a Expr<'a>> {
        with_stack(|| self.expression(written))
    }

    fn expression(&mut self, written: &'a ast::Expr<'a>) -> Option<&'a Expr<'a>> {
        use ast::ExprKind::*;
        let span = written.span;
        match written.kind {
            Literal(scalar, lane) => Some(self.literal(Type::vector(scalar, 1), lane, span)),
            Long(is_signed, value) => Some(self.long_literal(is_signed, value, span)),
            Text(_) => self.error(Code::Call, span, "a string can only be the format of `debugPrintfEXT`").fail(),
            Name(symbol) => self.named_value(Identifier { symbol, span }),
            Field(base, field) => self.place(base).and_then(|base| self.field(base, field, span)),
            Index(base, index) => self.index(base, index, span),
            Length(base) => self.length(base, span),
            Call(callee, arguments) => self.call(callee, arguments, span),
            List(_) => unreachable!("the grammar has lists only in initialisers"),
            NonUniform(operand) => self.non_uniform(operand, span),
            Unary(op, operand) => self.value(operand).and_then(|operand| self.unary(op, operand, span)),
            Binary(op, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                self.binary(op, left?, right?, span)
            }
            And(left, right) => self.short_circuit(false, left, right, span),
            Or(left, right) => self.short_circuit(true, left, right, span),
            Conditional(parts) => self.conditional(parts, span),
            Sequence(first, second) => self.sequence(first, second, span),
            Assign { op, target, value } => self.assignment(op, target, value, span),
            Step { op, gives_old_value, target } => self.step(op, gives_old_value, target, span),
        }
    }

    pub(super) fn named_value(&mut self, name: Identifier) -> Option<&'a Expr<'a>> {
        let entity = match self.scopes.get(name.symbol) {
            Some(binding) => binding.entity,
            None if let Some(standard) = self.yuv_standard(name) => return Some(standard),
            None => Entity::Variable(self.builtin_variable(name)?),
        };
        match entity {
            Entity::Variable(id) if self.facts[id].is_special => self.special_variable(id, name.span),
            Entity::Variable(id) => self.variable_value(id, name.span),
            Entity::BlockMember(id, index) => {
                let block = self.variable_value(id, name.span)?;
                self.member_of(block, index, name.span)
            }
            Entity::Broken => None,
            Entity::Struct(_) | Entity::Function(_) | Entity::Block(_) => self.not_a_variable(name, entity),
        }
    }

    #[cold]
    pub(super) fn not_a_variable<T>(&mut self, name: Identifier, entity: Entity) -> Option<T> {
        let message = format!("`{}` is {}, not a variable", self.name(name), entity.description());
        let help =
            matches!(entity, Entity::Block(_)).then_some("use the instance name that follows the block's braces");
        let declared = self.scopes.get(name.symbol)?.span;
        self.error(Code::TypeMismatch, name.span, message).label(declared, "declared here").help_if(help).fail()
    }

    #[inline]
    pub(super) fn variable_value(&mut self, id: VariableId, span: Span) -> Option<&'a Expr<'a>> {
        let variable = &mut self.variables[id];
        variable.is_used = true;
        self.non_uniform_uses += u32::from(self.facts[id].is_non_uniform);
        let (ty, constant) = (variable.ty, variable.constant.filter(|_| variable.storage != Storage::SpecConstant));
        Some(self.node(ExprKind::Variable(id), ty, span, constant))
    }

    pub(super) fn condition(&mut self, written: &'a ast::Expr<'a>, what: &str) -> Option<&'a Expr<'a>> {
        let expr = self.value(written)?;
        self.expect_bool(expr, what)
    }

    pub(super) fn expect_bool(&mut self, expr: &'a Expr<'a>, what: &str) -> Option<&'a Expr<'a>> {
        if expr.ty == Type::BOOL {
            return Some(expr);
        }
        let help = expr.ty.as_vector().and_then(|ty| match (ty.scalar, ty.lanes) {
            (base::Scalar::Bool, _) => Some("reduce it with `any(...)` or `all(...)`"),
            (_, 1) => Some("compare it with zero"),
            _ => None,
        });
        let message = format!("{what} must be a `bool`, not {}", self.show(expr.ty));
        self.error(Code::TypeMismatch, expr.span, message).help_if(help).fail()
    }

    /// Whether a value of type `from` can stand where `to` is wanted.
    #[inline]
    pub(super) fn converts(&self, from: Type, to: Type) -> bool {
        from == to || self.rank(from, to, Direction::In).is_some()
    }

    /// Makes an implicit conversion explicit.
    #[inline]
    pub(super) fn convert(&mut self, expr: &'a Expr<'a>, to: Type) -> &'a Expr<'a> {
        match to {
            Type::Numeric(shape) if to != expr.ty => {
                self.note_conversion(expr.ty, expr.span);
                let arguments = self.arena.alloc([expr]);
                self.numeric_construction(shape, arguments, expr.span)
            }
            Type::Struct(_) if to != expr.ty && self.is_long_vector(to) => {
                self.construct_by_lanes(to, &[expr], expr.span).unwrap_or(expr)
            }
            Type::Struct(_) if to != expr.ty => self.long_from(expr, to, expr.span),
            _ => expr,
        }
    }

    /// Warns if only an extension set to `warn` converts `from`. A 16-bit type had its warning where it was named.
    #[cold]
    pub(super) fn note_conversion(&mut self, from: Type, span: Span) {
        if from.shape().is_some_and(|shape| !shape.scalar.is_small()) {
            self.note_extension_use(feature::INTEGER_TO_FLOAT, span);
        }
    }

    /// `expr` as the value of `what`, whose type is `to`.
    #[inline]
    pub(super) fn coerce(&mut self, expr: &'a Expr<'a>, to: Type, what: fmt::Arguments<'_>) -> Option<&'a Expr<'a>> {
        if self.converts(expr.ty, to) { Some(self.convert(expr, to)) } else { self.wrong_type(expr, to, what) }
    }

    #[cold]
    pub(super) fn wrong_type<T>(&mut self, expr: &'a Expr<'a>, to: Type, what: fmt::Arguments<'_>) -> Option<T> {
        let (wanted, given) = (self.show(to), self.show(expr.ty));
        let help = match wanted == given {
            true => Some("these are two different types with the same spelling".to_owned()),
            false => self.conversion_help(expr, to),
        };
        self.error(Code::TypeMismatch, expr.span, format!("{what} must be {wanted}, not {given}")).help_if(help).fail()
    }

    /// How to write the conversion of `expr` to `to`, if a constructor can do it.
    #[cold]
    pub(super) fn conversion_help(&self, expr: &Expr<'a>, to: Type) -> Option<String> {
        let (from, to) = (expr.ty.shape()?, to.shape()?);
        let spelling = match (expr.kind, expr.constant) {
            (ExprKind::Literal, Some(&[lane])) if from.scalar.is_int() && Type::Numeric(to) == Type::FLOAT => {
                format!("{}.0", from.scalar.lane_to_int(lane))
            }
            (ExprKind::Literal, Some(&[lane])) if from.scalar.is_int() && Type::Numeric(to) == Type::UINT => {
                format!("{lane}u")
            }
            _ if from.is_scalar() || from.scalar_count() >= to.scalar_count() => format!("{to}(...)"),
            _ => return None,
        };
        Some(format!("this is not converted implicitly: write `{spelling}`"))
    }
}
