//! Precision qualifiers, and the record of why an operation has one.

use crate::{Name, Span, define_id, named_enum};

named_enum! {
    /// A precision qualifier.
    pub enum Precision {
        Low = "lowp",
        Medium = "mediump",
        High = "highp",
    }
}

impl Precision {
    /// Whether 16 bits are enough.
    #[inline]
    pub fn is_relaxed(self) -> bool {
        self != Self::High
    }
}

define_id!(pub OriginId);

define_id! {
    /// Numbers the declarations of one shader that have a precision, from 0 in the order of the source.
    pub DeclarationId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OriginKind {
    /// A declaration with a precision qualifier.
    Qualified,
    /// A declaration that took the default of a `precision` statement.
    Defaulted,
    /// A declaration that took the language's own default, such as `mediump` for an `int` in a fragment shader.
    Predeclared,
    /// A builtin variable or function, whose precision the specification fixes.
    Builtin,
}

impl OriginKind {
    /// Whether the declaration has no qualifier of its own.
    pub fn is_default(self) -> bool {
        matches!(self, Self::Defaulted | Self::Predeclared)
    }
}

/// A declaration that gives operations their precision: a variable, a member, or a function's return type.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    pub name: Name,
    /// The declared name; [`Span::NONE`] for a builtin.
    pub span: Span,
    pub precision: Precision,
    pub kind: OriginKind,
    /// `None` for a builtin, and in a module that was read from text.
    pub declaration: Option<DeclarationId>,
}

/// Why an operation has its minimum precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reason(u32);

impl Reason {
    /// Nothing qualified is in reach, so the operation is highp.
    pub const NONE: Self = Self(u32::MAX);
    const CONSUMER: u32 = 1 << 31;

    /// An operand leads back to `origin`.
    pub fn operand(origin: OriginId) -> Self {
        Self(origin.0)
    }

    /// The same origin, reached through the consumer because no operand has a precision.
    pub fn through_consumer(self) -> Self {
        Self(self.0 | Self::CONSUMER)
    }

    pub fn origin(self) -> Option<OriginId> {
        (self != Self::NONE).then_some(OriginId(self.0 & !Self::CONSUMER))
    }

    pub fn is_through_consumer(self) -> bool {
        self != Self::NONE && self.0 & Self::CONSUMER != 0
    }
}
