//! Expressions as text, with only the parentheses that they need.
//!
//! The rules are WGSL's, which are the strictest: it gives bitwise operators no precedence, and does not let `&&` and
//! `||` mix. What is right there is right, and easier to read, in the other dialects.

use std::fmt;

use base::{Precision, VectorType};

/// How tightly an expression holds together; loosest first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Level {
    Choice,
    Logic,
    Bits,
    Comparison,
    Sum,
    Product,
    Unary,
    Atom,
}

#[derive(Clone, Debug)]
pub(super) struct Expr {
    pub text: String,
    pub ty: VectorType,
    /// The precision that GLSL ES gives the text; `None` if it takes that of its consumer.
    pub precision: Option<Precision>,
    level: Level,
    operator: &'static str,
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Expr {
    pub fn new(text: impl Into<String>, ty: VectorType, level: Level) -> Self {
        Self { text: text.into(), ty, precision: None, level, operator: "" }
    }

    pub fn atom(text: impl Into<String>, ty: VectorType) -> Self {
        Self::new(text, ty, Level::Atom)
    }

    pub fn at(self, precision: Option<Precision>) -> Self {
        Self { precision, ..self }
    }

    pub fn typed(self, ty: VectorType) -> Self {
        Self { ty, ..self }
    }

    /// Whether it is a name, a number or a member, which costs nothing to repeat.
    pub fn is_simple(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'))
    }

    /// The text, in parentheses unless it holds together at `level`.
    pub fn within(&self, level: Level) -> impl fmt::Display {
        fmt::from_fn(move |f| if self.level >= level { f.write_str(&self.text) } else { write!(f, "({self})") })
    }

    pub fn call(name: impl fmt::Display, arguments: &[Self], ty: VectorType) -> Self {
        Self::atom(format!("{name}({})", list(arguments)), ty).at(highest_precision(arguments))
    }

    pub fn prefix(&self, operator: impl fmt::Display) -> Self {
        Self::new(format!("{operator}{}", self.within(Level::Atom)), self.ty, Level::Unary).at(self.precision)
    }

    /// The result has the type of the left operand.
    pub fn infix(&self, operator: &'static str, right: &Self) -> Self {
        let (level, least_left, least_right) = match operator {
            "*" | "/" | "%" => (Level::Product, Level::Product, Level::Unary),
            "+" | "-" => (Level::Sum, Level::Sum, Level::Product),
            "&" | "|" | "^" | "<<" | ">>" => (Level::Bits, Level::Unary, Level::Unary),
            "&&" | "||" => (Level::Logic, Level::Comparison, Level::Comparison),
            _ => (Level::Comparison, Level::Sum, Level::Sum),
        };
        let is_chain = operator == self.operator && matches!(operator, "&" | "|" | "^" | "&&" | "||");
        let left = self.within(if is_chain { level } else { least_left });
        let text = format!("{left} {operator} {}", right.within(least_right));
        Self { text, ty: self.ty, precision: self.precision.max(right.precision), level, operator }
    }

    pub fn choice(&self, if_true: &Self, if_false: &Self) -> Self {
        let [condition, first, second] = [self, if_true, if_false].map(|part| part.within(Level::Logic));
        let text = format!("{condition} ? {first} : {second}");
        Self::new(text, if_true.ty, Level::Choice).at(if_true.precision.max(if_false.precision))
    }

    /// Of a scalar, only its one lane may be taken.
    pub fn swizzle(&self, lanes: &[u8]) -> Self {
        if lanes.iter().copied().eq(0..self.ty.lanes) {
            return self.clone();
        }
        let mut text = format!("{}.", self.within(Level::Atom));
        text.extend(lanes.iter().map(|&lane| char::from(b"xyzw"[usize::from(lane)])));
        Self::atom(text, self.ty.with_lanes(lanes.len() as u8)).at(self.precision)
    }

    pub fn lane(&self, lane: u8) -> Self {
        self.swizzle(&[lane])
    }

    pub fn first_lanes(&self, count: u8) -> Self {
        self.swizzle(&[0, 1, 2, 3][..count.into()])
    }
}

/// The arguments of a call.
pub(super) fn list(arguments: &[Expr]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        for (index, argument) in arguments.iter().enumerate() {
            // In WGSL, `f(a < b, c > d)` would open a template.
            let is_ambiguous = argument.operator == "<" && index + 1 < arguments.len();
            let level = if is_ambiguous { Level::Atom } else { Level::Choice };
            write!(f, "{}{}", if index > 0 { ", " } else { "" }, argument.within(level))?;
        }
        Ok(())
    })
}

pub(super) fn highest_precision(operands: &[Expr]) -> Option<Precision> {
    operands.iter().filter_map(|operand| operand.precision).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parentheses_keep_the_tree_and_suit_wgsl() {
        let [a, b, c] = ["a", "b", "c"].map(|name| Expr::atom(name, VectorType::I32));
        let left = |inner, outer| a.infix(inner, &b).infix(outer, &c).text;
        let right = |outer, inner| a.infix(outer, &b.infix(inner, &c)).text;
        assert_eq!(left("-", "+"), "a - b + c");
        assert_eq!(right("+", "+"), "a + (b + c)");
        assert_eq!(right("-", "*"), "a - b * c");
        assert_eq!(right("*", "/"), "a * (b / c)");
        assert_eq!(left("|", "|"), "a | b | c");
        assert_eq!(left("&", "|"), "(a & b) | c");
        assert_eq!(left("<<", "<<"), "(a << b) << c");
        assert_eq!(right("<", ">>"), "a < (b >> c)");
        assert_eq!(left("<", "&&"), "a < b && c");
        assert_eq!(left("&&", "||"), "(a && b) || c");
        assert_eq!(a.prefix("-").prefix("-").text, "-(-a)");
        assert_eq!(Expr::call("f", &[a.infix("<", &b), b.infix(">", &c)], a.ty).text, "f((a < b), b > c)");
    }
}
