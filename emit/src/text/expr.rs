//! Expressions as text, with only the parentheses that they need.
//!
//! The rules are WGSL's, which are the strictest: it gives bitwise operators no precedence, and does not let `&&` and
//! `||` mix. What is right there is right, and easier to read, in the other targets.

use std::fmt;

use base::{Precision, VectorType};

/// How tightly an expression holds together; loosest first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Level {
    Choice,
    Logic,
    Bits,
    Comparison,
    Sum,
    Product,
    Unary,
    Atom,
}

/// What an expression is, as far as anything is decided by that.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// A name, or a member or swizzle of one.
    Name,
    /// A scalar literal, with its value.
    Literal(f64),
    Infix(&'static str),
    Other,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub text: String,
    pub ty: VectorType,
    /// The precision that qualifiers give the text; `None` if it takes that of its consumer.
    pub precision: Option<Precision>,
    level: Level,
    kind: Kind,
}

/// No text at all.
impl Default for Expr {
    fn default() -> Self {
        Self::untyped("")
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Expr {
    fn new(text: impl Into<String>, ty: VectorType, level: Level) -> Self {
        Self { text: text.into(), ty, precision: None, level, kind: Kind::Other }
    }

    /// Text that needs no parentheses, such as a call.
    pub fn atom(text: impl Into<String>, ty: VectorType) -> Self {
        Self::new(text, ty, Level::Atom)
    }

    pub fn name(name: impl Into<String>, ty: VectorType) -> Self {
        Self { kind: Kind::Name, ..Self::atom(name, ty) }
    }

    /// The name of something that need not be a scalar or vector.
    pub fn untyped(name: impl Into<String>) -> Self {
        Self::name(name, VectorType::NONE)
    }

    pub fn literal(text: impl Into<String>, ty: VectorType, value: f64) -> Self {
        let level = if value.is_sign_negative() { Level::Unary } else { Level::Atom };
        Self { kind: Kind::Literal(value), ..Self::new(text, ty, level) }
    }

    /// A literal that is fit to be an index.
    pub fn index(index: u32) -> Self {
        Self::literal(index.to_string(), VectorType::I32, index.into())
    }

    pub fn at(self, precision: Option<Precision>) -> Self {
        Self { precision, ..self }
    }

    pub fn typed(self, ty: VectorType) -> Self {
        Self { ty, ..self }
    }

    /// Whether it is a name, a member or a number without a sign, which costs nothing to repeat.
    pub fn is_simple(&self) -> bool {
        matches!(self.kind, Kind::Name | Kind::Literal(_)) && self.level == Level::Atom
    }

    pub fn as_literal(&self) -> Option<f64> {
        if let Kind::Literal(value) = self.kind { Some(value) } else { None }
    }

    /// A member of a block without an instance name is only its own name.
    pub fn member(mut self, name: &str) -> Self {
        self.text.extend([if self.text.is_empty() { "" } else { "." }, name]);
        self
    }

    pub fn member_through_pointer(self, name: &str) -> Self {
        Self::atom(self.text + "->" + name, self.ty)
    }

    pub fn element(self, index: &Self) -> Self {
        Self::atom(self.text + "[" + &index.text + "]", self.ty)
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
        let is_chain = self.kind == Kind::Infix(operator) && matches!(operator, "&" | "|" | "^" | "&&" | "||");
        let left = self.within(if is_chain { level } else { least_left });
        let text = format!("{left} {operator} {}", right.within(least_right));
        Self { text, ty: self.ty, precision: self.precision.max(right.precision), level, kind: Kind::Infix(operator) }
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
        let kind = if self.kind == Kind::Name { Kind::Name } else { Kind::Other };
        Self { text, ty: self.ty.with_lanes(lanes.len() as u8), precision: self.precision, level: Level::Atom, kind }
    }

    pub fn lane(&self, lane: u8) -> Self {
        self.swizzle(&[lane])
    }

    pub fn first_lanes(&self, count: u8) -> Self {
        self.swizzle(&[0, 1, 2, 3][..count.into()])
    }
}

/// The arguments of a call.
pub fn list(arguments: &[Expr]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        for (index, argument) in arguments.iter().enumerate() {
            // In WGSL, `f(a < b, c > d)` would open a template.
            let is_ambiguous = argument.kind == Kind::Infix("<") && index + 1 < arguments.len();
            let level = if is_ambiguous { Level::Atom } else { Level::Choice };
            write!(f, "{}{}", if index > 0 { ", " } else { "" }, argument.within(level))?;
        }
        Ok(())
    })
}

pub fn highest_precision(operands: &[Expr]) -> Option<Precision> {
    operands.iter().filter_map(|operand| operand.precision).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parentheses_keep_the_tree_and_suit_wgsl() {
        let [a, b, c] = ["a", "b", "c"].map(|name| Expr::name(name, VectorType::I32));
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
