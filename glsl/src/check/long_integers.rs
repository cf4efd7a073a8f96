//! `int64_t` and `uint64_t`. No lane holds 64 bits, so each is a struct of its two halves, whose operators are here.

use base::{BinaryOp, Code, Direction, LongKind, LongOp, Scalar, Span, Type, UnaryOp, Vector, VectorType, feature};
use builtins::Rank;

use super::Checker;
use crate::tree::{Expr, ExprKind};

fn vector_of(expr: &Expr<'_>) -> Option<Vector> {
    Some(Vector::from_lanes(expr.ty.shape().map_or(Scalar::U32, |shape| shape.scalar), expr.constant?))
}

fn is_integer(ty: Type) -> bool {
    ty.as_vector().is_some_and(|ty| ty.lanes == 1 && ty.scalar.is_int())
}

impl<'a> Checker<'a, '_> {
    pub(super) fn long_type(&mut self, is_signed: bool) -> Type {
        let name = if is_signed { "int64_t" } else { "uint64_t" };
        let known = self.long_types[usize::from(is_signed)];
        let id = known.unwrap_or_else(|| self.add_64_bit_type(name, Span::NONE));
        self.long_types[usize::from(is_signed)] = Some(id);
        Type::Struct(id)
    }

    /// Whether a name that nothing declares is that of a 64-bit type.
    pub(super) fn names_long_type(&self, name: &str) -> bool {
        let is_vector = name.strip_prefix(['i', 'u']).is_some_and(|it| matches!(it, "64vec2" | "64vec3" | "64vec4"));
        (is_vector || matches!(name, "int64_t" | "uint64_t")) && self.has(feature::LONG_INTEGERS)
    }

    pub(super) fn named_long_type(&mut self, name: &str) -> Type {
        match *name.as_bytes() {
            [sign, .., lanes @ b'2'..=b'4'] => self.long_vector_type(sign == b'i', lanes - b'0'),
            _ => self.long_type(name == "int64_t"),
        }
    }

    pub(super) fn long_literal(&mut self, is_signed: bool, value: u64, span: Span) -> &'a Expr<'a> {
        let ty = self.long_type(is_signed);
        self.node(ExprKind::Literal, ty, span, Some(self.keep(Vector::from_long(value).as_slice())))
    }

    /// [`builtins::rank_argument`], which also knows the conversions to 64 bits.
    #[inline]
    pub(super) fn rank(&self, argument: Type, parameter: Type, direction: Direction) -> Option<Rank> {
        builtins::rank_argument(argument, parameter, direction, self.language).or_else(|| {
            if self.is_long_vector(parameter) {
                let ((from, given), (to, wanted)) = (self.lanes_of_type(argument)?, self.lanes_of_type(parameter)?);
                return self.rank(from, to, direction).filter(|_| given == wanted);
            }
            let is_signed = self.types.long_sign(parameter).filter(|_| direction == Direction::In)?;
            let keeps_sign = argument.shape().is_some_and(|shape| shape.scalar.is_signed_int() == is_signed);
            let fits = is_integer(argument) || self.types.long_sign(argument) == Some(true);
            fits.then_some(if keeps_sign { Rank::Promotion } else { Rank::Conversion })
        })
    }

    /// `value`, a scalar or any 64-bit value, as the 64-bit type `ty`.
    pub(super) fn long_from(&mut self, value: &'a Expr<'a>, ty: Type, span: Span) -> &'a Expr<'a> {
        let is_signed = self.types.long_sign(ty) == Some(true);
        let constant = vector_of(value).map(|value| match value.ty {
            VectorType::LONG => value,
            ty if ty.scalar.is_float() => LongOp { kind: LongKind::FromFloat, is_signed }.evaluate(&[value]),
            _ => Vector::from_long(value.int(0).cast_unsigned()),
        });
        let constant = constant.map(|it| self.keep(it.as_slice()));
        self.node(ExprKind::Construct(self.arena.alloc([value])), ty, span, constant)
    }

    /// `value` as a `scalar`, if it is a 64-bit integer.
    pub(super) fn scalar_from_long(&mut self, value: &'a Expr<'a>, scalar: Scalar) -> &'a Expr<'a> {
        let Some(is_signed) = self.types.long_sign(value.ty) else { return value };
        let constant = vector_of(value).map(|value| match scalar {
            _ if scalar.is_float() => {
                LongOp { kind: LongKind::ToFloat, is_signed }.evaluate(&[value]).convert(scalar).lanes[0]
            }
            _ => scalar.lane_from_int(value.long().cast_signed()),
        });
        let constant = constant.map(|lane| self.keep(&[lane]));
        self.node(ExprKind::Construct(self.arena.alloc([value])), Type::vector(scalar, 1), value.span, constant)
    }

    /// The `uvec2` inside a 64-bit value. It cannot be assigned.
    pub(super) fn halves_of(&mut self, value: &'a Expr<'a>, scalar: Scalar) -> Option<&'a Expr<'a>> {
        let halves = self.member_of(value, 0, value.span)?;
        Some(self.numeric_construction(halves.ty.shape()?.with_scalar(scalar), self.arena.alloc([halves]), value.span))
    }

    /// The constructor of a 64-bit integer or of a reference.
    pub(super) fn construct_64_bits(
        &mut self,
        ty: Type,
        arguments: &[&'a Expr<'a>],
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        let &[mut value] = arguments else {
            let owner = format!("the constructor of {}", self.show(ty));
            return self.wrong_count(Code::Constructor, span, &owner, [1, arguments.len()]);
        };
        let is_long = self.types.long_sign(ty).is_some();
        match value.ty.shape() {
            None if self.types.is_64_bit(value.ty) => {}
            Some(shape) if is_long => {
                let first = base::Shape { rows: 1, columns: 1, ..shape };
                value = self.numeric_construction(first, self.arena.alloc([value]), value.span);
            }
            Some(_) if value.ty == VectorType::LONG.into() => {
                self.require(feature::REFERENCES_AS_VECTORS, span, "a reference made from a `uvec2`")?;
            }
            _ if is_integer(value.ty) && self.has(feature::LONG_INTEGERS) => {}
            _ => {
                let message = format!("{} cannot be made from {}", self.show(ty), self.show(value.ty));
                return self.error(Code::Constructor, value.span, message).fail();
            }
        }
        Some(self.long_from(value, ty, span))
    }

    /// The type that both convert to, if either has 64 bits.
    pub(super) fn common_long_type(&self, left: Type, right: Type) -> Option<Type> {
        let is_common = |&ty: &Type| {
            (self.types.long_sign(ty).is_some() || self.is_long_vector(ty))
                && self.converts(left, ty)
                && self.converts(right, ty)
        };
        [left, right].into_iter().find(is_common)
    }

    /// `None` if the operator does not take these. A shift of a narrower value by a 64-bit count is not for this.
    pub(super) fn long_binary(
        &mut self,
        op: BinaryOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        let common = self.common_long_type(left.ty, right.ty).filter(|_| op != BinaryOp::LogicalXor)?;
        let ty = if matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight) { left.ty } else { common };
        let long = LongOp { kind: LongKind::Binary(op), is_signed: self.types.long_sign(ty)? };
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        let constant = vector_of(left).zip(vector_of(right)).map(|(a, b)| self.keep(long.evaluate(&[a, b]).as_slice()));
        let result = if long.signature().1 == VectorType::BOOL { Type::BOOL } else { ty };
        Some(self.node(ExprKind::Binary(op, left, right), result, span, constant))
    }

    pub(super) fn long_unary(&mut self, op: UnaryOp, operand: &'a Expr<'a>, span: Span) -> Option<&'a Expr<'a>> {
        let (op, left) = match op {
            UnaryOp::Plus => (BinaryOp::Add, 0),
            UnaryOp::Negate => (BinaryOp::Subtract, 0),
            UnaryOp::BitNot => (BinaryOp::BitXor, u64::MAX),
            UnaryOp::LogicalNot => return None,
        };
        let left = self.long_literal(self.types.long_sign(operand.ty)?, left, span);
        self.long_binary(op, left, operand, span)
    }

    /// A call of a builtin function that takes or gives a 64-bit integer, if this is one.
    pub(super) fn long_builtin(&mut self, name: &str, arguments: &[&'a Expr<'a>], span: Span) -> Option<&'a Expr<'a>> {
        let sign = |it: &Expr<'_>| {
            it.ty.as_vector().filter(|ty| ty.lanes == 2 && ty.scalar.is_int()).map(|ty| ty.scalar.is_signed_int())
        };
        match (name, arguments) {
            ("packInt2x32" | "packUint2x32" | "pack64", &[halves]) => {
                let (is_signed, halves) = (sign(halves)?, self.read(halves)?);
                let ty = self.long_type(if name == "pack64" { is_signed } else { name == "packInt2x32" });
                let halves =
                    self.numeric_construction(Type::from(VectorType::LONG).shape()?, self.arena.alloc([halves]), span);
                Some(self.long_from(halves, ty, span))
            }
            ("unpackInt2x32" | "unpackUint2x32" | "unpack32", &[value]) => {
                let (is_signed, value) = (self.types.long_sign(value.ty)?, self.read(value)?);
                let is_signed = if name == "unpack32" { is_signed } else { name == "unpackInt2x32" };
                self.halves_of(value, if is_signed { Scalar::I32 } else { Scalar::U32 })
            }
            ("min" | "max", &[a, b]) => {
                let ty = self.common_long_type(a.ty, b.ty)?;
                let (a, b) = (self.pass(a, ty, Direction::In)?, self.pass(b, ty, Direction::In)?);
                let is_less = self.long_binary(BinaryOp::Less, a, b, span)?.constant;
                let constant =
                    is_less.and_then(|it| if (it[0] != 0) == (name == "min") { a.constant } else { b.constant });
                let function = builtins::overloads(name).iter().find(|row| row.parameters.len() == 2)?;
                Some(self.node(ExprKind::Builtin(function, self.arena.alloc([a, b])), ty, span, constant))
            }
            ("clamp", &[x, least, most]) => {
                let raised = self.long_builtin("max", &[x, least], span)?;
                self.long_builtin("min", &[raised, most], span)
            }
            ("sign", &[x]) if self.types.long_sign(x.ty) == Some(true) => {
                let [least, most] = [u64::MAX, 1].map(|bound| self.long_literal(true, bound, span));
                self.long_builtin("clamp", &[x, least, most], span)
            }
            ("abs", &[x]) if self.types.long_sign(x.ty) == Some(true) => {
                let x = self.read(x)?;
                let magnitude = vector_of(x).map(|it| Vector::from_long(it.long().cast_signed().unsigned_abs()));
                let call = ExprKind::Builtin(builtins::overloads(name).first()?, self.arena.alloc([x]));
                Some(self.node(call, x.ty, span, magnitude.map(|it| self.keep(it.as_slice()))))
            }
            _ => None,
        }
    }
}
