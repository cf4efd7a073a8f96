//! `i64vec2` and the like. Each is a struct of 64-bit integers, and an operation on one is written out lane by lane.

use base::{BinaryOp, Code, Member, Qualifiers, Span, Storage, StructType, Type, UnaryOp};
use smallvec::SmallVec;

use super::Checker;
use super::variables::VariableFacts;
use crate::tree::{Expr, ExprKind};

type Exprs<'a> = SmallVec<[&'a Expr<'a>; 4]>;

/// The functions that compare vectors, and what each does to a lane.
const COMPARISONS: [(&str, BinaryOp); 6] = [
    ("lessThan", BinaryOp::Less),
    ("lessThanEqual", BinaryOp::LessEqual),
    ("greaterThan", BinaryOp::Greater),
    ("greaterThanEqual", BinaryOp::GreaterEqual),
    ("equal", BinaryOp::Equal),
    ("notEqual", BinaryOp::NotEqual),
];

fn has_effect(expr: &Expr<'_>) -> bool {
    let mut has = matches!(
        expr.kind,
        ExprKind::Assign { .. } | ExprKind::Step { .. } | ExprKind::Call(..) | ExprKind::Builtin(..)
    );
    base::with_stack(|| expr.for_each_child(|child| has = has || has_effect(child)));
    has
}

impl<'a> Checker<'a, '_> {
    pub(super) fn long_vector_type(&mut self, is_signed: bool, lanes: u8) -> Type {
        let slot = usize::from(lanes - 1) * 2 + usize::from(is_signed);
        let id = self.long_types[slot].unwrap_or_else(|| {
            let ty = self.long_type(is_signed);
            let member =
                |name: &&str| Member { name: (*name).into(), ty, qualifiers: Qualifiers::default(), span: Span::NONE };
            let members = ["x", "y", "z", "w"][..lanes.into()].iter().map(member).collect();
            let name = format!("{}64vec{lanes}", if is_signed { 'i' } else { 'u' }).into();
            self.add_struct(StructType { name, members, block: None, span: Span::NONE })
        });
        Type::Struct(*self.long_types[slot].insert(id))
    }

    #[inline]
    pub(super) fn is_long_vector(&self, ty: Type) -> bool {
        self.types.long_lanes(ty).is_some()
    }

    /// The type of a lane and their number, for any scalar or vector.
    pub(super) fn lanes_of_type(&self, ty: Type) -> Option<(Type, u8)> {
        match ty.as_vector() {
            Some(vector) => Some((Type::vector(vector.scalar, 1), vector.lanes)),
            None if self.types.long_sign(ty).is_some() => Some((ty, 1)),
            None => self.types.child(ty, 0).zip(self.types.long_lanes(ty)),
        }
    }

    /// An expression for each lane of `value`. It is evaluated only once, by an assignment that goes into `first`.
    fn lanes(&mut self, mut value: &'a Expr<'a>, first: &mut Exprs<'a>) -> Option<Exprs<'a>> {
        let (ty, span) = (value.ty, value.span);
        let Some((lane_type, count)) = self.lanes_of_type(ty) else {
            let message = format!("{} cannot be combined with a vector of 64-bit integers", self.show(ty));
            return self.error(Code::TypeMismatch, span, message).fail();
        };
        if self.read(value)?.constant.is_some() {
            // Every lane refers to it, so keeping its operands would multiply the walks of the tree at each level.
            value = self.node(ExprKind::Literal, ty, span, value.constant);
        } else {
            let precision = super::scope::precision_slot(ty).map(|_| base::Precision::High);
            let qualifiers = Qualifiers { precision, ..Qualifiers::default() };
            let kept = self.add_variable("", ty, Storage::Private, qualifiers, span, VariableFacts::default());
            let target = self.variable_value(kept, span)?;
            first.push(self.node(ExprKind::Assign { op: None, target, value }, ty, span, None));
            value = target;
        }
        let lane = |lane: u8| match ty {
            _ if count == 1 => Some(value),
            Type::Struct(_) => self.member_of(value, lane.into(), span),
            _ => {
                let constant = value.constant.map(|all| &all[lane.into()..][..1]);
                Some(self.node(ExprKind::Swizzle(value, [lane, 0, 0, 0]), lane_type, span, constant))
            }
        };
        (0..count).map(lane).collect()
    }

    /// The vector of `lanes`, which have one type, after the assignments in `first`.
    fn gather_lanes(&mut self, first: &[&'a Expr<'a>], lanes: &[&'a Expr<'a>], span: Span) -> Option<&'a Expr<'a>> {
        let ty = match self.types.long_sign(lanes[0].ty) {
            Some(is_signed) => self.long_vector_type(is_signed, lanes.len() as u8),
            None => Type::vector(lanes[0].ty.shape()?.scalar, lanes.len() as u8),
        };
        let lanes = self.arena.alloc_slice_copy(lanes);
        let whole = match (ty, &*lanes) {
            (_, &[only]) => only,
            (Type::Numeric(shape), _) => self.numeric_construction(shape, lanes, span),
            _ => self.aggregate_construction(ty, lanes, span)?,
        };
        Some(first.iter().rfold(whole, |rest, step| self.node(ExprKind::Sequence(step, rest), ty, span, None)))
    }

    /// Applies `operation` to each lane of the operands. A scalar stands for every lane.
    fn lane_by_lane(
        &mut self,
        operands: &[&'a Expr<'a>],
        span: Span,
        operation: impl Fn(&mut Self, &[&'a Expr<'a>]) -> Option<&'a Expr<'a>>,
    ) -> Option<&'a Expr<'a>> {
        let mut first = Exprs::new();
        let operands: Vec<Exprs<'a>> = operands.iter().map(|it| self.lanes(it, &mut first)).collect::<Option<_>>()?;
        let count = operands.iter().map(|lanes| lanes.len()).max()?;
        if operands.iter().any(|lanes| lanes.len() != 1 && lanes.len() != count) {
            return self.error(Code::TypeMismatch, span, "these vectors differ in length").fail();
        }
        let result =
            |lane: usize| operation(self, &operands.iter().map(|it| it[lane % it.len()]).collect::<Exprs<'a>>());
        let results: Exprs<'a> = (0..count).map(result).collect::<Option<_>>()?;
        self.gather_lanes(&first, &results, span)
    }

    /// A constructor of a scalar or vector, where it or an argument is a vector of 64-bit integers.
    pub(super) fn construct_by_lanes(
        &mut self,
        ty: Type,
        arguments: &[&'a Expr<'a>],
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        let ((lane_type, count), mut first, mut given) = (self.lanes_of_type(ty)?, Exprs::new(), Exprs::new());
        for argument in arguments {
            if given.len() >= count.into() {
                let message = format!("{} is complete without this argument", self.show(ty));
                return self.error(Code::Constructor, argument.span, message).fail();
            }
            given.extend(self.lanes(argument, &mut first)?);
        }
        if given.len() != 1 && given.len() < count.into() {
            let message = format!("{} needs {count} components, but the arguments have {}", self.show(ty), given.len());
            return self.error(Code::Constructor, span, message).fail();
        }
        let converted = |lane: usize| self.construct(lane_type, self.arena.alloc([given[lane % given.len()]]), span);
        let lanes: Exprs<'a> = (0..count.into()).map(converted).collect::<Option<_>>()?;
        self.gather_lanes(&first, &lanes, span)
    }

    /// Only a single lane can be assigned.
    pub(super) fn long_swizzle(&mut self, vector: &'a Expr<'a>, picks: &[u8], span: Span) -> Option<&'a Expr<'a>> {
        if let &[lane] = picks {
            return self.member_of(vector, lane.into(), span);
        }
        let mut first = Exprs::new();
        let lanes = self.lanes(vector, &mut first)?;
        self.gather_lanes(&first, &picks.iter().map(|&pick| lanes[usize::from(pick)]).collect::<Exprs<'a>>(), span)
    }

    pub(super) fn long_index(&mut self, vector: &'a Expr<'a>, index: &'a Expr<'a>, span: Span) -> Option<&'a Expr<'a>> {
        let at = self.constant_integer(index, format_args!("the index into a vector of 64-bit integers"))?;
        self.check_bounds(vector, at, index.span)?;
        self.member_of(vector, at as u32, span)
    }

    pub(super) fn long_vector_unary(&mut self, op: UnaryOp, operand: &'a Expr<'a>, span: Span) -> Option<&'a Expr<'a>> {
        self.lane_by_lane(&[operand], span, |this, lanes| this.unary(op, lanes[0], span))
    }

    pub(super) fn long_vector_binary(
        &mut self,
        op: BinaryOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        use BinaryOp::*;
        match (op, self.common_long_type(left.ty, right.ty)) {
            (Equal | NotEqual, Some(ty)) => {
                let (left, right) = (self.convert(left, ty), self.convert(right, ty));
                self.aggregate_comparison(op, left, right, span)
            }
            (Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual, _) => {
                self.wrong_operands(op, (left, right), span)
            }
            _ => self.lane_by_lane(&[left, right], span, |this, lanes| this.binary(op, lanes[0], lanes[1], span)),
        }
    }

    /// What `target op= value` stores. It reads `target` a second time.
    pub(super) fn long_vector_update(
        &mut self,
        op: BinaryOp,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        if has_effect(target) {
            let message =
                format!("`{op}=` on a vector of 64-bit integers needs a target without calls and assignments");
            return self.error(Code::Unsupported, target.span, message).fail();
        }
        let result = self.long_vector_binary(op, target, value, span)?;
        self.coerce(result, target.ty, format_args!("the result of `{op}=`"))
    }

    pub(super) fn long_vector_builtin(
        &mut self,
        name: &str,
        arguments: &[&'a Expr<'a>],
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        let comparison = COMPARISONS.iter().find(|it| it.0 == name);
        self.lane_by_lane(arguments, span, |this, lanes| match (comparison, lanes) {
            (Some(&(_, op)), &[left, right]) => this.binary(op, left, right, span),
            _ => {
                this.long_builtin(name, lanes, span).filter(|it| this.types.long_sign(it.ty).is_some()).or_else(|| {
                    let given = this.type_list(arguments.iter().map(|argument| argument.ty));
                    this.error(Code::Call, span, format!("no overload of `{name}` takes `({given})`")).fail()
                })
            }
        })
    }
}
