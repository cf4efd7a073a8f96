//! The operators: which types each takes and gives, and their values on constants.

use base::{BinaryOp, Code, Scalar, Shape, Span, Type, UnaryOp, feature};
use syntax::ast;

use super::Checker;
use super::constants::numeric_constant;
use super::types::Holds;
use crate::tree::{Expr, ExprKind};

const BOOL: Shape = Shape { scalar: Scalar::Bool, rows: 1, columns: 1 };

/// The operators that only integers have, which 1.00 reserves.
fn is_for_integers(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Remainder | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor)
}

fn is_shift(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
}

/// The result of `left op right`, if the operator takes these.
fn result_shape(op: BinaryOp, left: Shape, right: Shape) -> Option<Shape> {
    use BinaryOp::*;
    if is_shift(op) {
        let fits = left.scalar.is_int() && right.scalar.is_int() && (right.is_scalar() || right.rows == left.rows);
        return fits.then_some(left);
    }
    if left.scalar != right.scalar {
        return None;
    }
    let is_number = left.scalar != Scalar::Bool;
    match op {
        Equal | NotEqual => (left == right).then_some(BOOL),
        LogicalXor => (left == BOOL && right == BOOL).then_some(BOOL),
        Less | Greater | LessEqual | GreaterEqual => {
            (is_number && left.is_scalar() && right.is_scalar()).then_some(BOOL)
        }
        _ if !is_number || is_for_integers(op) && !left.scalar.is_int() => None,
        _ if left.is_scalar() => Some(right),
        _ if right.is_scalar() => Some(left),
        Multiply if left.is_matrix() => {
            (left.columns == right.rows).then_some(Shape { columns: right.columns, ..left })
        }
        Multiply if right.is_matrix() => (left.rows == right.rows).then_some(Shape { rows: right.columns, ..left }),
        _ => (left == right).then_some(left),
    }
}

/// The builtin function that does for other operands what `op` cannot.
fn builtin_alternative(op: BinaryOp, left: Shape) -> Option<&'static str> {
    match op {
        BinaryOp::Remainder if left.scalar.is_float() => Some("mod"),
        BinaryOp::Less if left.is_vector() => Some("lessThan"),
        BinaryOp::Greater if left.is_vector() => Some("greaterThan"),
        BinaryOp::LessEqual if left.is_vector() => Some("lessThanEqual"),
        BinaryOp::GreaterEqual if left.is_vector() => Some("greaterThanEqual"),
        _ => None,
    }
}

type Pair<'a> = (&'a Expr<'a>, &'a Expr<'a>);

impl<'a> Checker<'a, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &'a Expr<'a>, span: Span) -> Option<&'a Expr<'a>> {
        if op == UnaryOp::BitNot {
            self.require(feature::INTEGER_OPERATORS, span, "the operator `~`")?;
        }
        let fits = operand.ty.shape().is_some_and(|shape| match op {
            UnaryOp::Plus | UnaryOp::Negate => shape.scalar != Scalar::Bool,
            UnaryOp::LogicalNot => shape == BOOL,
            UnaryOp::BitNot => shape.scalar.is_int(),
        });
        if !fits {
            if self.is_long_vector(operand.ty) {
                return self.long_vector_unary(op, operand, span);
            }
            if let Some(result) = self.long_unary(op, operand, span) {
                return Some(result);
            }
            let is_bool_vector = operand.ty.shape().is_some_and(|shape| shape.scalar == Scalar::Bool);
            return self
                .error(Code::Operator, span, format!("`{op}` cannot be applied to {}", self.show(operand.ty)))
                .help_if((op == UnaryOp::LogicalNot && is_bool_vector).then_some("use the function `not`"))
                .fail();
        }
        self.require_16_bit_arithmetic(operand.ty, span, "arithmetic on")?;
        let constant = numeric_constant(operand).map(|operand| self.keep(&builtins::fold_unary(op, operand)));
        Some(self.node(ExprKind::Unary(op, operand), operand.ty, span, constant))
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        if matches!((left.ty, right.ty), (Type::Struct(_), _) | (_, Type::Struct(_))) {
            let is_vector = |it: &Expr<'a>| self.lanes_of_type(it.ty).is_some_and(|(_, lanes)| lanes > 1);
            let has_long_lanes = |it: &Expr<'a>| it.ty.shape().is_none() && self.lanes_of_type(it.ty).is_some();
            if (is_vector(left) || is_vector(right)) && (has_long_lanes(left) || has_long_lanes(right)) {
                return self.long_vector_binary(op, left, right, span);
            }
            if let Some(result) = self.long_binary(op, left, right, span) {
                return Some(result);
            }
            if matches!(op, BinaryOp::Add | BinaryOp::Subtract)
                && [left, right].iter().any(|it| self.is_reference(it.ty))
            {
                return self.reference_arithmetic(op, left, right, span);
            }
        }
        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) && left.ty == right.ty && left.ty.shape().is_none() {
            return self.aggregate_comparison(op, left, right, span);
        }
        let (shape, (left, right)) = self.binary_operands(op, (left, right), span)?;
        let constant = match (numeric_constant(left), numeric_constant(right)) {
            (Some(left), Some(right)) => Some(self.keep(&builtins::fold_binary(op, left, right))),
            _ => None,
        };
        Some(self.node(ExprKind::Binary(op, left, right), Type::Numeric(shape), span, constant))
    }

    /// The result of an operator on numbers or bools, and its operands after implicit conversion.
    #[inline]
    fn binary_operands(&mut self, op: BinaryOp, written: Pair<'a>, span: Span) -> Option<(Shape, Pair<'a>)> {
        if is_for_integers(op) && !self.has(feature::INTEGER_OPERATORS) {
            return self.lacks(feature::INTEGER_OPERATORS, span, &format!("the operator `{op}`")).fail();
        }
        let (left, right) = match is_shift(op) {
            true => (written.0, self.scalar_from_long(written.1, Scalar::U32)),
            false => self.with_common_scalar(written),
        };
        let Some(shape) = left.ty.shape().zip(right.ty.shape()).and_then(|(left, right)| result_shape(op, left, right))
        else {
            return self.wrong_operands(op, written, span);
        };
        self.require_16_bit_arithmetic(left.ty, span, "arithmetic on")?;
        Some((shape, (left, right)))
    }

    /// Converts one operand, or both, to a scalar type that they can share.
    #[inline]
    fn with_common_scalar(&mut self, operands: Pair<'a>) -> Pair<'a> {
        match (operands.0.ty, operands.1.ty) {
            (Type::Numeric(left), Type::Numeric(right)) if left.scalar != right.scalar => {
                let typed = |scalar| [left, right].map(|shape| Type::Numeric(shape.with_scalar(scalar)));
                let common = [left.scalar, right.scalar, Scalar::F32]
                    .map(typed)
                    .into_iter()
                    .find(|&[left, right]| self.converts(operands.0.ty, left) && self.converts(operands.1.ty, right));
                common
                    .map_or(operands, |[left, right]| (self.convert(operands.0, left), self.convert(operands.1, right)))
            }
            (left @ Type::Struct(_), right) | (left, right @ Type::Struct(_))
                if let Some(ty) = self.common_long_type(left, right) =>
            {
                (self.convert(operands.0, ty), self.convert(operands.1, ty))
            }
            _ => operands,
        }
    }

    #[cold]
    pub(super) fn wrong_operands<T>(&mut self, op: BinaryOp, (left, right): Pair<'a>, span: Span) -> Option<T> {
        let help = left.ty.shape().zip(right.ty.shape()).and_then(|(left_shape, right_shape)| {
            let (operand, shape, scalar) = match left_shape.scalar < right_shape.scalar {
                true => (left, left_shape, right_shape.scalar),
                false => (right, right_shape, left_shape.scalar),
            };
            match result_shape(op, left_shape.with_scalar(scalar), right_shape.with_scalar(scalar)) {
                Some(_) => self.conversion_help(operand, Type::Numeric(shape.with_scalar(scalar))),
                None => builtin_alternative(op, left_shape).map(|name| format!("use the function `{name}`")),
            }
        });
        let message = format!("`{op}` cannot be applied to {} and {}", self.show(left.ty), self.show(right.ty));
        self.error(Code::Operator, span, message).help_if(help).fail()
    }

    pub(super) fn aggregate_comparison(
        &mut self,
        op: BinaryOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        self.check_copyable(left.ty, span, "compared")?;
        let mut constant = None;
        if let (Some(left_lanes), Some(right_lanes)) = (left.constant, right.constant) {
            self.spend_on_constant(left_lanes.len() as u64, span)?;
            let is_equal = builtins::fold_equal(&self.types, left.ty, left_lanes, right_lanes);
            constant = Some(self.keep(&[u32::from(is_equal == (op == BinaryOp::Equal))]));
        }
        Some(self.node(ExprKind::Binary(op, left, right), Type::BOOL, span, constant))
    }

    /// Reports a type whose values cannot be handled as a whole. `done` is a word such as "assigned".
    #[inline]
    pub(super) fn check_copyable(&mut self, ty: Type, span: Span, done: &str) -> Option<()> {
        if ty.shape().is_some() { Some(()) } else { self.check_aggregate_copyable(ty, span, done) }
    }

    fn check_aggregate_copyable(&mut self, ty: Type, span: Span, done: &str) -> Option<()> {
        let holds = self.holds(ty);
        let reason = match ty {
            Type::Void => "it has no value",
            _ if holds.contains(Holds::OPAQUE) => "it is or holds an opaque type",
            _ if holds.contains(Holds::SPECIALIZED_ARRAY) => "a specialisation constant sets its size",
            _ if holds.contains(Holds::ARRAY) && !self.has(feature::ARRAY_VALUES) => {
                let what = format!("{} to be {done}, as it is or holds an array", self.show(ty));
                return self.lacks(feature::ARRAY_VALUES, span, &what).fail();
            }
            _ => return Some(()),
        };
        self.error(Code::Operator, span, format!("{} cannot be {done}: {reason}", self.show(ty))).fail()
    }

    pub(super) fn short_circuit(
        &mut self,
        is_or: bool,
        left: &'a ast::Expr<'a>,
        right: &'a ast::Expr<'a>,
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        let what = if is_or { "an operand of `||`" } else { "an operand of `&&`" };
        let (left, right) = (self.condition(left, what), self.conditionally(|checker| checker.condition(right, what)));
        let (left, right) = (left?, right?);
        let constant =
            left.constant.zip(right.constant).map(|(left, right)| if (left[0] != 0) == is_or { left } else { right });
        let kind = if is_or { ExprKind::Or(left, right) } else { ExprKind::And(left, right) };
        Some(self.node(kind, Type::BOOL, span, constant))
    }

    fn conditionally<R>(&mut self, check: impl FnOnce(&mut Self) -> R) -> R {
        self.within(self.context, check)
    }

    pub(super) fn conditional(&mut self, parts: &[&'a ast::Expr<'a>; 3], span: Span) -> Option<&'a Expr<'a>> {
        let condition = self.condition(parts[0], "the condition of `?:`");
        let (then, otherwise) = self.conditionally(|checker| (checker.value(parts[1]), checker.value(parts[2])));
        let (condition, written) = (condition?, (then?, otherwise?));
        let (then, otherwise) = self.with_common_scalar(written);
        if then.ty != otherwise.ty {
            let (then, otherwise) = (self.show(written.0.ty), self.show(written.1.ty));
            let help = self.conversion_help(written.1, written.0.ty);
            let message = format!("the results of `?:` must have one type, but are {then} and {otherwise}");
            return self.error(Code::TypeMismatch, span, message).help_if(help).fail();
        }
        if then.ty != Type::Void {
            self.check_copyable(then.ty, span, "chosen by `?:`")?;
        }
        let constant = match (condition.constant, then.constant, otherwise.constant) {
            (Some(condition), Some(then), Some(otherwise)) => Some(if condition[0] != 0 { then } else { otherwise }),
            _ => None,
        };
        Some(self.node(ExprKind::Conditional(self.arena.alloc([condition, then, otherwise])), then.ty, span, constant))
    }

    pub(super) fn sequence(
        &mut self,
        first: &'a ast::Expr<'a>,
        second: &'a ast::Expr<'a>,
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        let (first, second) = (self.value(first), self.value(second));
        let (first, second) = (first?, second?);
        if let Some(opaque) = [first, second].into_iter().find(|operand| self.types.contains_opaque(operand.ty)) {
            return self
                .error(Code::Operator, opaque.span, format!("`,` cannot be applied to {}", self.show(opaque.ty)))
                .fail();
        }
        let constant = first.constant.and(second.constant).filter(|_| self.has(feature::CONSTANT_SEQUENCES));
        Some(self.node(ExprKind::Sequence(first, second), second.ty, span, constant))
    }

    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: &'a ast::Expr<'a>,
        value: &'a ast::Expr<'a>,
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        let target = self.place(target).filter(|target| self.check_writable(target, "assign to").is_some());
        let (value, target) = (self.value(value), target?);
        let value = match op {
            None => {
                self.check_whole(target)?;
                self.check_copyable(target.ty, span, "assigned")?;
                self.coerce(value?, target.ty, format_args!("the assigned value"))?
            }
            Some(BinaryOp::Add | BinaryOp::Subtract) if self.is_reference(target.ty) => {
                self.read(target).and_then(|target| self.reference_step(target, value?, span))?
            }
            Some(op) if self.is_long_vector(target.ty) => {
                let value = self.long_vector_update(op, target, value?, span)?;
                return Some(self.node(ExprKind::Assign { op: None, target, value }, target.ty, span, None));
            }
            Some(op) if self.types.long_sign(target.ty).is_some() => {
                let (target, value) = (self.read(target)?, value?);
                match self.long_binary(op, target, value, span) {
                    Some(&Expr { kind: ExprKind::Binary(_, _, value), ty, .. }) if ty == target.ty => value,
                    _ => return self.wrong_operands(op, (target, value), span),
                }
            }
            Some(op) => {
                self.read_to_update(target)?;
                let (shape, (_, value)) = self.binary_operands(op, (target, value?), span)?;
                if Type::Numeric(shape) != target.ty {
                    let message =
                        format!("`{op}=` gives `{shape}`, which cannot be stored in {}", self.show(target.ty));
                    return self.error(Code::TypeMismatch, span, message).fail();
                }
                value
            }
        };
        Some(self.node(ExprKind::Assign { op, target, value }, target.ty, span, None))
    }

    pub(super) fn step(
        &mut self,
        op: BinaryOp,
        gives_old_value: bool,
        target: &'a ast::Expr<'a>,
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        let target = self.place(target).and_then(|target| self.read_to_update(target))?;
        if target.ty.shape().is_none_or(|shape| shape.scalar == Scalar::Bool)
            && self.types.long_sign(target.ty).is_none()
        {
            return self
                .error(Code::Operator, span, format!("`{op}{op}` cannot be applied to {}", self.show(target.ty)))
                .fail();
        }
        self.check_writable(target, if op == BinaryOp::Add { "increment" } else { "decrement" })?;
        self.require_16_bit_arithmetic(target.ty, span, "arithmetic on")?;
        Some(self.node(ExprKind::Step { op, gives_old_value, target }, target.ty, span, None))
    }
}
