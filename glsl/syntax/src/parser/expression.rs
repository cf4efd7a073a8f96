//! The grammar's actions for expressions, operator precedence included.

use base::{BinaryOp, Span, Type, UnaryOp, limits};
use smallvec::SmallVec;

use super::Terminal;
use super::builder::{Builder, Start};
use crate::ast::*;
use crate::keywords::Word;
use crate::lexer::Kind;

type Node<'a> = &'a Expr<'a>;

/// An operator that still lacks its right operand.
#[derive(Clone, Copy)]
pub struct Pending<'a> {
    left: Node<'a>,
    operator: Kind,
    /// What stands between `?` and `:`.
    middle: Option<Node<'a>>,
}

fn binary_op(kind: Kind) -> Option<BinaryOp> {
    Some(match kind {
        Kind::Plus | Kind::PlusAssign => BinaryOp::Add,
        Kind::Minus | Kind::MinusAssign => BinaryOp::Subtract,
        Kind::Star | Kind::StarAssign => BinaryOp::Multiply,
        Kind::Slash | Kind::SlashAssign => BinaryOp::Divide,
        Kind::Percent | Kind::PercentAssign => BinaryOp::Remainder,
        Kind::ShiftLeft | Kind::ShiftLeftAssign => BinaryOp::ShiftLeft,
        Kind::ShiftRight | Kind::ShiftRightAssign => BinaryOp::ShiftRight,
        Kind::Ampersand | Kind::AmpersandAssign => BinaryOp::BitAnd,
        Kind::Bar | Kind::BarAssign => BinaryOp::BitOr,
        Kind::Caret | Kind::CaretAssign => BinaryOp::BitXor,
        Kind::Xor => BinaryOp::LogicalXor,
        Kind::Less => BinaryOp::Less,
        Kind::Greater => BinaryOp::Greater,
        Kind::LessEqual => BinaryOp::LessEqual,
        Kind::GreaterEqual => BinaryOp::GreaterEqual,
        Kind::Equal => BinaryOp::Equal,
        Kind::NotEqual => BinaryOp::NotEqual,
        _ => return None,
    })
}

fn step<'a>(operator: Terminal, gives_old_value: bool, target: Node<'a>) -> ExprKind<'a> {
    let op = if operator.kind == Kind::Increment { BinaryOp::Add } else { BinaryOp::Subtract };
    ExprKind::Step { op, gives_old_value, target }
}

impl<'a> Builder<'a, '_> {
    /// `inner` is the depth of the deepest operand.
    #[inline]
    fn node(&mut self, kind: ExprKind<'a>, span: Span, inner: u32) -> Node<'a> {
        if inner >= limits::EXPRESSION_DEPTH {
            self.pass_limit(span, "this expression is", limits::EXPRESSION_DEPTH);
        }
        self.arena.alloc(Expr { kind, span, depth: inner + 1, parenthesized: false })
    }

    #[inline]
    pub fn name(&mut self, name: Terminal) -> Node<'a> {
        self.node(ExprKind::Name(Symbol(name.symbol)), name.span, 0)
    }

    #[inline]
    pub fn literal(&mut self, literal: Terminal) -> Node<'a> {
        let kind = match self.words[literal.index()] {
            Word::Literal(scalar, lane) => ExprKind::Literal(scalar, lane),
            Word::Long(is_signed, [low, high]) => ExprKind::Long(is_signed, u64::from(high) << 32 | u64::from(low)),
            _ => ExprKind::Text(Symbol(literal.symbol)),
        };
        self.node(kind, literal.span, 0)
    }

    pub fn parenthesize(&mut self, open: Terminal, inner: Node<'a>, close: Terminal) -> Node<'a> {
        self.arena.alloc(Expr { span: open.span.union(close.span), parenthesized: true, ..*inner })
    }

    pub fn index(&mut self, base: Node<'a>, index: Node<'a>, close: Terminal) -> Node<'a> {
        self.node(ExprKind::Index(base, index), base.span.union(close.span), base.depth.max(index.depth))
    }

    pub fn field(&mut self, base: Node<'a>, name: Terminal) -> Node<'a> {
        self.node(ExprKind::Field(base, name.identifier()), base.span.union(name.span), base.depth)
    }

    pub fn postfix_step(&mut self, target: Node<'a>, operator: Terminal) -> Node<'a> {
        self.node(step(operator, true, target), target.span.union(operator.span), target.depth)
    }

    pub fn prefix(&mut self, operator: Terminal, operand: Node<'a>) -> Node<'a> {
        let kind = match operator.kind {
            Kind::Plus => ExprKind::Unary(UnaryOp::Plus, operand),
            Kind::Minus => ExprKind::Unary(UnaryOp::Negate, operand),
            Kind::Bang => ExprKind::Unary(UnaryOp::LogicalNot, operand),
            Kind::Tilde => ExprKind::Unary(UnaryOp::BitNot, operand),
            _ => step(operator, false, operand),
        };
        self.node(kind, operator.span.union(operand.span), operand.depth)
    }

    pub fn sequence(&mut self, left: Node<'a>, right: Node<'a>) -> Node<'a> {
        self.node(ExprKind::Sequence(left, right), left.span.union(right.span), left.depth.max(right.depth))
    }

    pub fn call(&mut self, callee: Node<'a>, arguments: Option<Start>, close: Terminal) -> Node<'a> {
        if let (ExprKind::Field(base, method), false) = (callee.kind, callee.parenthesized) {
            if self.spellings[method.symbol.0 as usize] != "length" {
                self.error(method.span, "the only method is `length`");
            } else if let Some(first) = self.arguments.finish(arguments).first() {
                self.error(first.span, "`length` takes no arguments here");
            }
            return self.node(ExprKind::Length(base), base.span.union(close.span), base.depth);
        }
        let ty = self.as_type(callee, None, "only the name of a function or type can be called");
        self.construct(ty, arguments, close)
    }

    pub fn call_with_void(&mut self, callee: Node<'a>, void: Terminal, close: Terminal) -> Node<'a> {
        if self.words[void.index()] != Word::Type(Type::Void) {
            self.error(void.span, "expected an expression, found a type");
        }
        self.call(callee, None, close)
    }

    pub fn construct(&mut self, ty: &'a TypeSpecifier<'a>, arguments: Option<Start>, close: Terminal) -> Node<'a> {
        let arguments = self.arguments.finish(arguments);
        let sizes = ty.dimensions.iter().filter_map(|dimension| dimension.size);
        let inner = arguments.iter().copied().chain(sizes).map(|operand| operand.depth).max().unwrap_or(0);
        self.node(ExprKind::Call(ty, arguments), ty.span.union(close.span), inner)
    }

    pub fn non_uniform(&mut self, word: Terminal, operand: Node<'a>, close: Terminal) -> Node<'a> {
        if self.words[word.index()] != Word::Qualifier(QualifierWord::NonUniform) {
            self.error(word.span, format!("`{}` is a qualifier, and cannot be called", self.spellings[word.index()]));
        }
        self.node(ExprKind::NonUniform(operand), word.span.union(close.span), operand.depth)
    }

    pub fn list(&mut self, open: Terminal, items: Start, close: Terminal) -> Node<'a> {
        if !self.language.has(base::feature::INITIALIZER_LISTS) {
            self.error(open.span, "GLSL ES has no initialiser lists: write a constructor, such as `float[](1.0, 2.0)`");
        }
        let items = self.arguments.finish(items);
        let inner = items.iter().map(|item| item.depth).max().unwrap_or(0);
        self.node(ExprKind::List(items), open.span.union(close.span), inner)
    }

    pub fn expression_as_type(&mut self, expression: Node<'a>, more: Option<Start>) -> &'a TypeSpecifier<'a> {
        match more {
            Some(_) => self.as_type(expression, more, "expected an index between the `[]` after this"),
            None => self.as_type(expression, None, "expected `;` or an operator after this expression"),
        }
    }

    /// Reads `name[a][b]` as a type, with the dimensions at `more` after those.
    #[inline]
    fn as_type(&mut self, expression: Node<'a>, more: Option<Start>, complaint: &str) -> &'a TypeSpecifier<'a> {
        let mut dimensions = self.dimensions.finish(more);
        let mut reversed = SmallVec::<[Dimension<'a>; 2]>::new();
        let mut rest = expression;
        while let (ExprKind::Index(base, size), false) = (rest.kind, rest.parenthesized) {
            if matches!(size.kind, ExprKind::Sequence(..)) && !size.parenthesized {
                self.error(size.span, "an array size cannot hold a `,`");
            }
            let span = Span { start: base.span.end.min(size.span.start), end: rest.span.end };
            reversed.push(Dimension { size: Some(size), span });
            rest = base;
        }
        if !reversed.is_empty() {
            reversed.reverse();
            reversed.extend_from_slice(dimensions);
            dimensions = self.arena.alloc_slice_copy(&reversed);
        }
        let name = match rest.kind {
            ExprKind::Name(symbol) if !rest.parenthesized => TypeName::Named(Identifier { symbol, span: rest.span }),
            _ => {
                self.error(expression.span, complaint);
                TypeName::Builtin(Type::Error)
            }
        };
        self.type_specifier(name, rest.span, dimensions)
    }

    /// Adds an operand and the operator after it to the run at `first`.
    #[inline]
    pub fn operator(&mut self, first: Option<Start>, operand: Node<'a>, operator: Terminal) -> Start {
        self.push_operator(first, Pending { left: operand, operator: operator.kind, middle: None })
    }

    pub fn question(&mut self, first: Option<Start>, condition: Node<'a>, middle: Node<'a>) -> Start {
        self.push_operator(first, Pending { left: condition, operator: Kind::Question, middle: Some(middle) })
    }

    /// Assignments and `?:` have precedence 0, and group to the right.
    #[inline]
    fn push_operator(&mut self, first: Option<Start>, mut new: Pending<'a>) -> Start {
        let Some(first) = first else { return self.operators.add(new) };
        new.left = self.apply_operators(first, new.left, new.operator.precedence().max(1));
        self.operators.extend(first, new)
    }

    pub fn last_operand(&mut self, first: Start, operand: Node<'a>) -> Node<'a> {
        self.apply_operators(first, operand, 0)
    }

    fn apply_operators(&mut self, first: Start, mut right: Node<'a>, least_precedence: u8) -> Node<'a> {
        while let Some(Pending { left, operator, middle }) =
            self.operators.pop_if(first, |last| last.operator.precedence() >= least_precedence)
        {
            let kind = match (operator, binary_op(operator)) {
                (_, Some(op)) if operator.precedence() > 0 => ExprKind::Binary(op, left, right),
                (Kind::And, _) => ExprKind::And(left, right),
                (Kind::Or, _) => ExprKind::Or(left, right),
                (_, op) => match middle {
                    Some(middle) => ExprKind::Conditional(self.arena.alloc([left, middle, right])),
                    None => ExprKind::Assign { op, target: left, value: right },
                },
            };
            let inner = left.depth.max(right.depth).max(middle.map_or(0, |middle| middle.depth));
            right = self.node(kind, left.span.union(right.span), inner);
        }
        right
    }
}
