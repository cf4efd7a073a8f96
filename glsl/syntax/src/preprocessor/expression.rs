//! The integer expressions of `#if` and `#line`, computed in 64 bits as in C++.

use std::ops::Range;

use base::{Code, Diagnostic, Span, feature, limits, with_stack};
use smallvec::SmallVec;

use super::Preprocessor;
use crate::lexer::Kind;
use crate::literal;
use crate::token::Token;

#[derive(Clone, Copy)]
struct Integer {
    bits: i64,
    unsigned: bool,
}

impl Integer {
    fn signed(value: impl Into<i64>) -> Self {
        Self { bits: value.into(), unsigned: false }
    }
}

/// Every method returns `None` after it has reported an error.
struct Evaluator<'e, 'a, 'p> {
    preprocessor: &'e mut Preprocessor<'a, 'p>,
    /// What is left of the expression, on the scratch stack.
    rest: Range<usize>,
    /// The span of the last token taken.
    last: Span,
    /// The expression before its macros were replaced.
    written: Range<usize>,
}

impl Preprocessor<'_, '_> {
    /// Replaces the macros in `line` and computes the expressions there: at least one, and at most `most`.
    pub(super) fn evaluate(&mut self, line: Range<usize>, directive: Span, most: usize) -> Option<SmallVec<[i64; 2]>> {
        let errors_before = self.diagnostics.error_count();
        let rest = self.expand_run(line.clone());
        if self.diagnostics.error_count() > errors_before {
            return None;
        }
        let mut evaluator = Evaluator { preprocessor: self, rest, last: directive, written: line };
        let mut values = SmallVec::new();
        while values.is_empty() || (values.len() < most && !evaluator.rest.is_empty()) {
            values.push(evaluator.binary(1, true, 0)?.bits);
        }
        if evaluator.rest.is_empty() { Some(values) } else { evaluator.expected("an operator or the end of the line") }
    }
}

impl Evaluator<'_, '_, '_> {
    fn peek(&self) -> Option<Token> {
        self.preprocessor.scratch[self.rest.clone()].first().copied()
    }

    fn take_if(&mut self, wanted: impl FnOnce(Kind) -> bool) -> Option<Token> {
        let token = self.peek().filter(|token| wanted(token.kind))?;
        (self.rest.start, self.last) = (self.rest.start + 1, token.span);
        Some(token)
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Option<T> {
        self.preprocessor.error(span, message);
        None
    }

    fn expected<T>(&mut self, what: &str) -> Option<T> {
        let (span, message) = match self.peek() {
            Some(found) => (found.span, format!("expected {what}, found `{}`", self.preprocessor.text(found))),
            None => (self.last, format!("expected {what} before the end of the line")),
        };
        let empty = self.preprocessor.empty_option(self.written.clone());
        let help = empty.map(|name| format!("`-D{name}` defines it as nothing: pass `-D{name}=1`"));
        self.preprocessor.report(Diagnostic { help, ..Diagnostic::error(Code::Preprocessor, span, message) });
        None
    }

    /// An operand that `&&` or `||` passes over is not `live`: only its syntax counts.
    fn binary(&mut self, least_precedence: u8, live: bool, depth: u32) -> Option<Integer> {
        let mut left = with_stack(|| self.unary(live, depth + 1))?;
        while let Some(operator) = self.take_if(|kind| kind.precedence() >= least_precedence && kind != Kind::Xor) {
            let decided = matches!((operator.kind, left.bits != 0), (Kind::And, false) | (Kind::Or, true));
            let right = self.binary(operator.kind.precedence() + 1, live && !decided, depth)?;
            left = match apply(operator.kind, left, right) {
                Ok(value) => value,
                Err(message) if live => return self.fail(operator.span, message),
                Err(_) => left,
            };
        }
        Some(left)
    }

    fn unary(&mut self, live: bool, depth: u32) -> Option<Integer> {
        use Kind::*;
        if depth > limits::PREPROCESSOR_DEPTH {
            let limit = limits::PREPROCESSOR_DEPTH as usize;
            self.preprocessor.pass_limit(self.last, "this expression is nested too deeply", limit);
            return None;
        }
        let Some(token) = self.take_if(|kind| matches!(kind, Number | Name | OpenParen | Plus | Minus | Tilde | Bang))
        else {
            return self.expected("an integer expression");
        };
        let text = self.preprocessor.text(token);
        match token.kind {
            Number => match literal::integer(text) {
                Ok((value, suffix @ ("" | "u" | "U"))) => {
                    Some(Integer { bits: value as i64, unsigned: !suffix.is_empty() || value > i64::MAX as u64 })
                }
                _ => self.fail(token.span, format!("`{text}` is not an integer that the preprocessor can use")),
            },
            Name if live && !self.preprocessor.language.has(feature::UNDEFINED_IS_ZERO) => {
                let error = Diagnostic::error(Code::UndefinedMacro, token.span, format!("`{text}` is not defined"));
                let help = format!("GLSL ES does not read it as 0: define it, or test `defined({text})` first");
                self.preprocessor.tolerate(error.with_help(help));
                self.preprocessor.options.permissive.then_some(Integer::signed(0))
            }
            Name => Some(Integer::signed(0)),
            OpenParen => {
                let value = self.binary(1, live, depth)?;
                self.take_if(|kind| kind == CloseParen).map(|_| value).or_else(|| self.expected("`)`"))
            }
            operator => {
                let operand = with_stack(|| self.unary(live, depth + 1))?;
                Some(match operator {
                    Minus => Integer { bits: operand.bits.wrapping_neg(), ..operand },
                    Tilde => Integer { bits: !operand.bits, ..operand },
                    Bang => Integer::signed(operand.bits == 0),
                    _ => operand,
                })
            }
        }
    }
}

fn apply(operator: Kind, left: Integer, right: Integer) -> Result<Integer, &'static str> {
    let is_shift = matches!(operator, Kind::ShiftLeft | Kind::ShiftRight);
    let unsigned = left.unsigned || (right.unsigned && !is_shift);
    let widen = |value: Integer| if unsigned { i128::from(value.bits as u64) } else { value.bits.into() };
    let (a, b) = (widen(left), widen(right));
    let number = |value: i128| Integer { bits: value as i64, unsigned };
    Ok(match operator {
        Kind::Slash | Kind::Percent if b == 0 => return Err("division by zero"),
        _ if is_shift && !(0..64).contains(&b) => return Err("the shift count must be between 0 and 63"),
        Kind::Star => number(a.wrapping_mul(b)),
        Kind::Slash => number(a / b),
        Kind::Percent => number(a % b),
        Kind::Plus => number(a + b),
        Kind::Minus => number(a - b),
        Kind::ShiftLeft => number(a << b),
        Kind::ShiftRight => number(a >> b),
        Kind::Ampersand => number(a & b),
        Kind::Caret => number(a ^ b),
        Kind::Bar => number(a | b),
        Kind::Less => Integer::signed(a < b),
        Kind::Greater => Integer::signed(a > b),
        Kind::LessEqual => Integer::signed(a <= b),
        Kind::GreaterEqual => Integer::signed(a >= b),
        Kind::Equal => Integer::signed(a == b),
        Kind::NotEqual => Integer::signed(a != b),
        Kind::And => Integer::signed(a != 0 && b != 0),
        _ => Integer::signed(a != 0 || b != 0),
    })
}
