//! Expressions. Operands are evaluated from left to right.

use base::{
    Alu, Arithmetic, ArrayLength, Code, LongKind, Qualifiers, Storage, Type, Value, Vector, VectorType, with_stack,
};
use glsl::tree::{BinaryOp, Expr, ExprKind, Inferred};
use nir::Op;
use smallvec::SmallVec;

use super::place::Root;
use super::{Leaves, Outcome, Translator, one, refuse};

/// An operand of `&&`, `||` or `?:` with no more operations than this is computed whether or not it is needed.
const MOST_SPECULATED_OPERATIONS: i32 = 4;

impl<'a> Translator<'_, '_, 'a> {
    /// The value of a scalar or vector expression.
    #[inline]
    pub(super) fn value(&mut self, expr: &Expr<'a>) -> Outcome<Value> {
        Ok(self.leaves(expr)?[0])
    }

    #[inline]
    pub(super) fn leaves(&mut self, expr: &Expr<'a>) -> Outcome<Leaves> {
        match (expr.ty.as_vector(), expr.constant, expr.kind) {
            (Some(ty), Some(lanes), _) => Ok(one(self.constant(expr, Vector::from_lanes(ty.scalar, lanes)))),
            (Some(_), _, ExprKind::Variable(id)) if let Some(value) = self.held_value(id) => Ok(one(value)),
            _ => with_stack(|| self.evaluate(expr)),
        }
    }

    /// A constant expression that has a mediump operand, such as a named constant, is rounded like any other.
    #[inline]
    fn constant(&mut self, expr: &Expr<'a>, constant: Vector) -> Value {
        let (value, Inferred { precision, reason }) = (self.builder.constant(constant), expr.precision.get());
        let is_relaxed = precision.is_some_and(|it| it.is_relaxed()) && !reason.is_through_consumer();
        if !is_relaxed || constant.fits_16_bits() && !self.builder.rounds_constants {
            return value;
        }
        let outer = self.builder.attributes;
        self.at(expr);
        let rounded = self.builder.alu_typed(Alu::Relax, constant.ty, &[value]);
        self.builder.attributes = outer;
        rounded
    }

    fn evaluate(&mut self, expr: &Expr<'a>) -> Outcome<Leaves> {
        self.spend(1, expr.span)?;
        match expr.kind {
            _ if expr.constant.is_some() => {
                let mut leaves = self.read(expr)?;
                if self.builder.rounds_constants {
                    self.adopt(&mut leaves, None, expr.precision.get(), expr.span);
                }
                Ok(leaves)
            }
            ExprKind::Literal => refuse(Code::Internal, expr.span, "a literal has no value".into()),
            ExprKind::Swizzle(base, picks) => {
                let vector = self.value(base)?;
                self.at(expr);
                Ok(one(self.builder.swizzle(vector, &picks[..expr.ty.shape().map_or(1, |s| s.rows.into())])))
            }
            ExprKind::Variable(_) | ExprKind::Member(..) | ExprKind::Index(..) => self.read(expr),
            ExprKind::Length(array) => self.length(expr, array),
            ExprKind::Unary(op, operand) => {
                let operand = self.leaves(operand)?;
                self.at(expr);
                Ok(builtins::unary(self.builder, op, &operand))
            }
            ExprKind::Binary(BinaryOp::Multiply, ..) if let Some(product) = self.regrouped_product(expr) => product,
            ExprKind::Binary(op, left_expr, right) => {
                let (left, right) = (self.leaves(left_expr)?, self.leaves(right)?);
                self.at(expr);
                self.spend(left.len() as u64 / 4, expr.span)?;
                Ok(self.binary(op, left_expr.ty, &left, &right))
            }
            ExprKind::And(left, right) => self.short_circuit(expr, Alu::And, left, right),
            ExprKind::Or(left, right) => self.short_circuit(expr, Alu::Or, left, right),
            ExprKind::Conditional(&[condition, then, otherwise]) => {
                self.conditional(expr, condition, [otherwise, then])
            }
            ExprKind::Sequence(first, last) => self.leaves(first).and_then(|_| self.leaves(last)),
            ExprKind::Assign { op, target, value } => self.assign(expr, op, target, Some(value), false),
            ExprKind::Step { op, gives_old_value, target } => {
                self.assign(expr, Some(op), target, None, gives_old_value)
            }
            ExprKind::Construct(arguments) => self.construct(expr, arguments),
            ExprKind::Call(function, arguments) => self.call(expr, function, arguments),
            ExprKind::Builtin(function, arguments) => self.builtin(expr, function, arguments),
        }
    }

    /// `ty` is the type of the left operand.
    #[inline]
    fn binary(&mut self, op: BinaryOp, ty: Type, left: &Leaves, right: &Leaves) -> Leaves {
        // Comparing the halves for equality needs no 64-bit arithmetic of the device.
        if self.shader.types.is_64_bit(ty) && !matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
            return one(self.long_operation(LongKind::Binary(op), ty, &[left[0], right[0]]));
        }
        builtins::binary(self.builder, op, left, right)
    }

    fn read(&mut self, expr: &Expr<'a>) -> Outcome<Leaves> {
        let place = self.place(expr)?;
        self.at(expr);
        self.load(&place)
    }

    fn length(&mut self, expr: &Expr<'a>, array: &Expr<'a>) -> Outcome<Leaves> {
        let Root::Memory(variable, path) = self.place(array)?.root else {
            return refuse(Code::Unsupported, expr.span, "this length is not known at compile time".into());
        };
        self.at(expr);
        Ok(one(self.builder.instruction(Op::ArrayLength(variable), VectorType::I32, &path)))
    }

    /// Without a `value`, the other operand is 1.
    fn assign(
        &mut self,
        expr: &Expr<'a>,
        op: Option<BinaryOp>,
        target: &Expr<'a>,
        value: Option<&Expr<'a>>,
        gives_old_value: bool,
    ) -> Outcome<Leaves> {
        let place = self.place(target)?;
        self.at(target);
        let old = if op.is_some() { self.load(&place)? } else { Leaves::new() };
        let mut new = match value {
            Some(value) => self.leaves(value)?,
            None if self.shader.types.is_64_bit(target.ty) => one(self.builder.constant(Vector::from_long(1))),
            None => one(self.builder.constant(Vector::splat(self.builder.type_of(old[0]).with_lanes(1), 1.0))),
        };
        if let Some(op) = op {
            self.at(expr);
            new = self.binary(op, target.ty, &old, &new);
        }
        self.write(&place, target, &mut new, expr)?;
        Ok(if gives_old_value { old } else { new })
    }

    /// Stores `leaves`, which come from `source`, in the place of `target`.
    pub(super) fn write(
        &mut self,
        place: &super::place::Place<'a>,
        target: &Expr<'a>,
        leaves: &mut [Value],
        source: &Expr<'a>,
    ) -> Outcome<()> {
        let variable = target.root_variable();
        // A buffer holds 32 bits whatever its members' precision.
        if variable.is_none_or(|id| self.shader.variables[id].storage != Storage::Buffer) {
            self.adopt(leaves, variable, target.precision.get(), source.span);
        }
        self.at_span(source.span, target.precision.get());
        self.store(place, leaves)
    }

    fn construct(&mut self, expr: &Expr<'a>, arguments: &[&Expr<'a>]) -> Outcome<Leaves> {
        if let [only] = *arguments
            && (self.shader.types.is_64_bit(expr.ty)
                || self.shader.types.is_64_bit(only.ty) && expr.ty.shape().is_some())
        {
            let value = self.value(only)?;
            self.at(expr);
            return Ok(one(self.long_conversion(value, only.ty, expr.ty)));
        }
        let mut parts = SmallVec::<[Leaves; 4]>::new();
        for (argument, position) in arguments.iter().zip(0..) {
            let mut leaves = self.leaves(argument)?;
            if expr.ty.shape().is_some_and(|shape| !shape.scalar.is_small())
                && let Some(ty) = argument.ty.as_vector()
                && !builtins::allows_arithmetic(ty.scalar, self.shader.language.extensions)
            {
                leaves[0] = self.builder.widen_before_shuffling(leaves[0]);
            }
            if let Type::Struct(owner) = expr.ty {
                let member = self.origins.member(owner, position);
                self.adopt(&mut leaves, None, member, argument.span);
            }
            parts.push(leaves);
        }
        self.at(expr);
        Ok(match expr.ty {
            Type::Numeric(shape) => builtins::construct(self.builder, shape, &parts),
            _ => parts.into_iter().flatten().collect(),
        })
    }

    fn short_circuit(&mut self, expr: &Expr<'a>, op: Alu, left: &Expr<'a>, right: &Expr<'a>) -> Outcome<Leaves> {
        let left = self.value(left)?;
        if self.is_cheap(right, &mut { MOST_SPECULATED_OPERATIONS }) {
            let right = self.value(right)?;
            self.at(expr);
            return Ok(one(self.builder.alu(op, &[left, right])));
        }
        self.at(expr);
        let settled = self.builder.boolean(op == Alu::Or);
        let result = self.builder.new_local(settled);
        self.branch(left, expr.span, |this, truth| {
            if truth == (op == Alu::And) {
                let right = this.value(right)?;
                this.builder.set(result, right);
            }
            Ok(())
        })?;
        Ok(one(self.builder.get(result)))
    }

    /// The arms are indexed by the condition.
    fn conditional(&mut self, expr: &Expr<'a>, condition: &Expr<'a>, arms: [&Expr<'a>; 2]) -> Outcome<Leaves> {
        let condition = self.value(condition)?;
        if let Some(truth) = self.builder.known_condition(condition) {
            return self.leaves(arms[usize::from(truth)]);
        }
        let mut budget = MOST_SPECULATED_OPERATIONS;
        if expr.ty.as_vector().is_some() && arms.iter().all(|arm| self.is_cheap(arm, &mut budget)) {
            let (then, otherwise) = (self.value(arms[1])?, self.value(arms[0])?);
            self.at(expr);
            return Ok(one(self.builder.alu(Alu::Select, &[condition, then, otherwise])));
        }
        self.at(expr);
        self.spend(self.shader.types.leaf_count(expr.ty), expr.span)?;
        let Inferred { precision, .. } = expr.precision.get();
        let first = self.blank_locals(expr.ty, &Qualifiers { precision, ..Qualifiers::default() }, false);
        self.branch(condition, expr.span, |this, truth| {
            let leaves = this.leaves(arms[usize::from(truth)])?;
            this.local_range(first, expr.ty).zip(leaves).for_each(|(local, leaf)| this.builder.set(local, leaf));
            Ok(())
        })?;
        Ok(self.local_range(first, expr.ty).map(|local| self.builder.get(local)).collect())
    }

    /// Whether it has no effect, cannot go out of bounds or divide an integer, and fits the budget.
    fn is_cheap(&self, expr: &Expr<'a>, budget: &mut i32) -> bool {
        let (is_safe, cost) = match expr.kind {
            _ if expr.constant.is_some() => return true,
            ExprKind::Variable(id) => {
                return !matches!(self.shader.variables[id].storage, Storage::Buffer | Storage::Shared);
            }
            ExprKind::Index(array, index) => {
                let is_fixed = !matches!(array.ty, Type::Array(id) if !matches!(self.shader.types[id].length, ArrayLength::Fixed(_)));
                (is_fixed && index.constant.is_some(), 1)
            }
            ExprKind::Binary(op, left, right) => {
                let divides = matches!(op, BinaryOp::Divide | BinaryOp::Remainder);
                let operands = left.ty.as_vector().zip(right.ty.as_vector());
                (operands.is_some_and(|(ty, _)| !(divides && ty.scalar.is_int())), 1)
            }
            ExprKind::Swizzle(base, _) | ExprKind::Member(base, _) if matches!(base.kind, ExprKind::Variable(_)) => {
                (true, 0)
            }
            ExprKind::Swizzle(..) | ExprKind::Member(..) | ExprKind::Unary(..) | ExprKind::Construct(_) => (true, 1),
            ExprKind::And(..) | ExprKind::Or(..) => (true, 1),
            _ => (false, 0),
        };
        *budget -= cost;
        let mut is_cheap = is_safe && *budget >= 0;
        expr.for_each_child(|child| is_cheap = is_cheap && self.is_cheap(child, budget));
        is_cheap
    }
}
