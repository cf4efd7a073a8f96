//! Precision inference, by the rules of the GLSL ES specification, section 4.7.3.
//!
//! An operation takes the highest precision among its operands, which a walk upwards finds. One whose operands have
//! none takes its consumer's, which a walk downwards finds. What is still without one after that runs at highp.

use base::{Direction, Precision, Scalar, Type, feature, with_stack};
use builtins::{Function, ParameterPrecision, ResultPrecision};
use glsl::tree::{Expr, ExprKind, FunctionId, Inferred, Shader, Stmt};

use crate::origins::Origins;

/// Fills in [`Expr::precision`] throughout a shader. Translation does the same, but only for what it reaches.
pub fn infer_all(shader: &Shader<'_>) {
    let mut origins = Origins::new(shader);
    infer(shader, &mut origins, shader.initializers, None);
    for (id, function) in shader.functions.entries() {
        infer(shader, &mut origins, function.body.unwrap_or_default(), Some(id));
    }
}

pub fn infer<'s, 'a>(
    shader: &'s Shader<'a>,
    origins: &mut Origins<'s, 'a>,
    body: &[Stmt<'a>],
    owner: Option<FunctionId>,
) {
    Inference { shader, origins, owner, has_unqualified: false }.statements(body);
}

struct Inference<'i, 's, 'a> {
    shader: &'s Shader<'a>,
    origins: &'i mut Origins<'s, 'a>,
    owner: Option<FunctionId>,
    /// Whether the upward walk left anything for the downward one.
    has_unqualified: bool,
}

/// On a tie the earlier operand is the reason.
#[inline]
fn higher(a: Inferred, b: Inferred) -> Inferred {
    if b.precision > a.precision { b } else { a }
}

#[inline]
fn is_bool(ty: Type) -> bool {
    ty.shape().is_some_and(|shape| shape.scalar == Scalar::Bool)
}

impl<'a> Inference<'_, '_, 'a> {
    fn statements(&mut self, statements: &[Stmt<'a>]) {
        with_stack(|| statements.iter().for_each(|statement| self.statement(statement)));
    }

    fn statement(&mut self, statement: &Stmt<'a>) {
        match *statement {
            Stmt::Expr(expr) => self.root(expr, Inferred::NONE),
            Stmt::Declare(variable, Some(value)) => {
                let consumer = self.origins.variable(variable);
                self.root(value, consumer);
            }
            Stmt::Return(Some(value)) => {
                let consumer = self.owner.map_or(Inferred::NONE, |owner| self.origins.result(owner));
                self.root(value, consumer);
            }
            Stmt::Block(body) => self.statements(body),
            Stmt::If(branch) => {
                self.root(branch.condition, Inferred::NONE);
                self.statements(branch.then);
                self.statements(branch.otherwise);
            }
            Stmt::Loop(repeat) => {
                repeat.condition.into_iter().chain(repeat.step).for_each(|expr| self.root(expr, Inferred::NONE));
                self.statements(repeat.body);
            }
            Stmt::Switch(switch) => {
                self.root(switch.selector, Inferred::NONE);
                switch.cases.iter().for_each(|case| self.statements(case.body));
            }
            Stmt::Declare(_, None) | Stmt::Return(None) | Stmt::Break | Stmt::Continue | Stmt::Discard(_) => {}
        }
    }

    fn root(&mut self, expr: &Expr<'a>, consumer: Inferred) {
        self.has_unqualified = false;
        self.upwards(expr);
        if self.has_unqualified {
            self.downwards(expr, consumer);
        }
    }

    /// Records the precision of the operation, and gives that of its result.
    #[inline]
    fn upwards(&mut self, expr: &Expr<'a>) -> Inferred {
        let (operation, result) = match expr.kind {
            ExprKind::Literal => return Inferred::NONE,
            ExprKind::Variable(variable) => (self.origins.variable(variable), None),
            _ => with_stack(|| self.operation(expr)),
        };
        let (operation, result) = match expr.ty {
            Type::Struct(id) if self.shader.types.is_64_bit(expr.ty) => (self.origins.member(id, 0), None),
            _ => (operation, result),
        };
        expr.precision.set(operation);
        if is_bool(expr.ty) {
            return Inferred::NONE;
        }
        self.has_unqualified |= operation.precision.is_none() && expr.constant.is_none() && expr.ty.shape().is_some();
        result.unwrap_or(operation)
    }

    /// The precision of the operation, and of its result if that differs.
    fn operation(&mut self, expr: &Expr<'a>) -> (Inferred, Option<Inferred>) {
        let operation = match expr.kind {
            ExprKind::Member(base, index) => {
                self.upwards(base);
                if let Type::Struct(owner) = base.ty { self.origins.member(owner, index) } else { Inferred::NONE }
            }
            ExprKind::Index(base, index) => {
                let element = self.upwards(base);
                self.upwards(index);
                element
            }
            ExprKind::Sequence(first, last) => {
                self.upwards(first);
                self.upwards(last)
            }
            ExprKind::Assign { op, target, value } => {
                let (target, value) = (self.upwards(target), self.upwards(value));
                return (if op.is_some() { higher(target, value) } else { target }, Some(target));
            }
            ExprKind::Call(function, _) => {
                self.highest_child(expr);
                self.origins.result(function)
            }
            ExprKind::Builtin(function, arguments) => return self.builtin(function, arguments),
            ExprKind::Construct(arguments) if expr.ty.opaque().is_some() => {
                self.highest_child(expr);
                arguments[0].precision.get()
            }
            ExprKind::Construct(_) if matches!(expr.ty, Type::Struct(_)) => {
                self.highest_child(expr);
                Inferred::NONE
            }
            ExprKind::Length(_) => {
                self.highest_child(expr);
                Inferred::NONE
            }
            _ => self.highest_child(expr),
        };
        (operation, None)
    }

    #[inline]
    fn highest_child(&mut self, expr: &Expr<'a>) -> Inferred {
        let mut highest = Inferred::NONE;
        expr.for_each_child(|child| highest = higher(highest, self.upwards(child)));
        highest
    }

    /// A precision that GLSL ES gives to a builtin function's parameter or result.
    fn fixed(&mut self, function: &'static Function, precision: Precision) -> Inferred {
        let is_highp = self.shader.language.has(feature::HIGHP_BY_DEFAULT);
        self.origins.builtin(function.name, if is_highp { Precision::High } else { precision })
    }

    fn builtin(&mut self, function: &'static Function, arguments: &[&Expr<'a>]) -> (Inferred, Option<Inferred>) {
        if let builtins::Action::Print = function.action {
            arguments.iter().for_each(|argument| _ = self.upwards(argument));
            return (Inferred::NONE, None);
        }
        let mut operation = Inferred::NONE;
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            let actual = self.upwards(argument);
            operation = match parameter.precision {
                _ if parameter.direction == Direction::Out => operation,
                ParameterPrecision::Counts => higher(operation, actual),
                ParameterPrecision::Fixed(formal) => higher(operation, self.fixed(function, formal)),
                ParameterPrecision::Ignored => operation,
            };
        }
        match function.result_precision {
            ResultPrecision::OfOperation => (operation, None),
            ResultPrecision::Fixed(precision) => {
                let result = self.fixed(function, precision);
                // An operation on unqualified arguments is not bounded by its lowp result.
                let is_unbounded = operation.precision.is_none() && precision.is_relaxed();
                let highp = Precision::High;
                (
                    if is_unbounded { self.origins.builtin(function.name, highp) } else { higher(operation, result) },
                    Some(result),
                )
            }
        }
    }

    fn downwards(&mut self, expr: &Expr<'a>, consumer: Inferred) {
        if expr.constant.is_some() {
            return;
        }
        if expr.precision.get().precision.is_none() && !is_bool(expr.ty) {
            expr.precision.set(Inferred { reason: consumer.reason.through_consumer(), ..consumer });
        }
        let own = expr.precision.get();
        let mut position = 0;
        with_stack(|| {
            expr.for_each_child(|child| {
                let consumer = self.consumer_of_child(expr, position).unwrap_or(own);
                self.downwards(child, consumer);
                position += 1;
            });
        });
    }

    /// What consumes a child, where that is not the operation itself.
    fn consumer_of_child(&mut self, parent: &Expr<'a>, position: usize) -> Option<Inferred> {
        match (parent.kind, parent.ty, position) {
            (ExprKind::Index(..), _, 1) | (ExprKind::Sequence(..), _, 0) => Some(Inferred::NONE),
            (ExprKind::Member(..) | ExprKind::Length(_), ..) => Some(Inferred::NONE),
            (ExprKind::Construct(_), Type::Struct(owner), _) => Some(self.origins.member(owner, position as u32)),
            (ExprKind::Call(function, _), ..) => {
                Some(self.origins.variable(self.shader.functions[function].parameters[position].variable))
            }
            (ExprKind::Builtin(Function { action: builtins::Action::Print, .. }, _), ..) => Some(Inferred::NONE),
            (ExprKind::Builtin(function, _), ..) => match function.parameters[position].precision {
                ParameterPrecision::Counts => None,
                ParameterPrecision::Ignored => Some(Inferred::NONE),
                ParameterPrecision::Fixed(formal) => Some(self.fixed(function, formal)),
            },
            _ => None,
        }
    }
}
