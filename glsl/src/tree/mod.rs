//! The tree IR: a checked shader, with every name resolved and every expression typed. Nodes live in an arena.

mod print;

use std::cell::Cell;

use base::{
    Dialect, Direction, IdVec, Language, Precision, Qualifiers, Reason, Span, StageLayout, Storage, Type, Types,
    define_id,
};
pub use builtins::{BinaryOp, UnaryOp};
pub use print::print;

use crate::declarations::Declarations;

define_id!(pub VariableId);
define_id!(pub FunctionId);

pub struct Shader<'a> {
    pub language: Language,
    /// Vulkan if the source uses something that only that dialect has, even if it was checked in the other.
    pub needed_dialect: Dialect,
    pub layout: StageLayout,
    pub types: Types,
    /// Every variable and parameter that is declared, and each builtin variable that is used.
    pub variables: IdVec<VariableId, Variable<'a>>,
    pub functions: IdVec<FunctionId, Function<'a>>,
    /// A [`Stmt::Declare`] for each initialised global without a constant value, in order. They run before `main`.
    pub initializers: &'a [Stmt<'a>],
    pub main: Option<FunctionId>,
    /// Whether `#pragma STDGL invariant(all)` is why the outputs are `invariant`.
    pub(crate) all_outputs_invariant: bool,
    /// Whether `gl_FragColor` goes to every attachment. `#extension all : warn` does not make it so.
    pub broadcasts_color: bool,
    pub declarations: Declarations<'a>,
    /// In the order of the source.
    pub(crate) redeclarations: Vec<Redeclaration<'a>>,
    /// The last token, for errors about the shader as a whole.
    pub end: Span,
}

/// A builtin variable, or a member of `gl_PerVertex`, that the source declares again.
pub(crate) struct Redeclaration<'a> {
    pub name: &'a str,
    pub storage: Storage,
    /// As written, so an array may lack its length.
    pub ty: Type,
    pub is_in_block: bool,
    pub span: Span,
}

/// An interface block is one variable of a block struct type, or of an array of one. If the block has no instance
/// name, its `name` is empty and the source's `member` is `Member(Variable(block), _)`.
pub struct Variable<'a> {
    pub name: &'a str,
    /// Every array length is known, but for the last member of a buffer block.
    pub ty: Type,
    pub storage: Storage,
    pub qualifiers: Qualifiers,
    /// The value of a `const` variable, or the default of a specialisation constant; see [`Expr::constant`].
    pub constant: Option<&'a [u32]>,
    /// The declared name; [`Span::NONE`] for a builtin.
    pub span: Span,
    /// Whether any expression names it.
    pub is_used: bool,
    /// Whether any expression indexes into it, at any level, by a value that is not constant.
    pub is_indexed_dynamically: bool,
}

impl Variable<'_> {
    /// See [`Qualifiers::reference_alignment`].
    pub fn is_referenced(&self) -> bool {
        self.qualifiers.reference_alignment(self.storage).is_some()
    }

    /// See [`Qualifiers::is_pixel_local`].
    pub fn is_pixel_local(&self) -> bool {
        self.qualifiers.is_pixel_local(self.storage)
    }

    /// Whether it is a buffer variable that the application does not bind.
    pub fn is_unbound_buffer(&self) -> bool {
        self.is_referenced() || self.is_pixel_local()
    }

    pub fn is_builtin(&self) -> bool {
        self.span.is_none()
    }
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub variable: VariableId,
    pub direction: Direction,
}

/// In a shader without errors none is recursive. After [`crate::check_stage`], each that is used has a body.
pub struct Function<'a> {
    pub name: &'a str,
    pub parameters: &'a [Parameter],
    pub result: Type,
    /// Only its precision and `precise` mean anything.
    pub result_qualifiers: Qualifiers,
    pub body: Option<&'a [Stmt<'a>]>,
    pub span: Span,
    /// A call through which `main` or a global initialiser reaches it, or for `main` its name. `None` if it never runs.
    pub(crate) first_use: Option<Span>,
}

#[derive(Clone, Copy)]
pub enum Stmt<'a> {
    Expr(&'a Expr<'a>),
    /// Starts the life of a variable. A `const` variable with a constant value has no statement.
    Declare(VariableId, Option<&'a Expr<'a>>),
    Block(&'a [Stmt<'a>]),
    If(&'a If<'a>),
    Loop(&'a Loop<'a>),
    Switch(&'a Switch<'a>),
    Break,
    Continue,
    Discard(Span),
    Return(Option<&'a Expr<'a>>),
}

pub struct If<'a> {
    pub condition: &'a Expr<'a>,
    pub then: &'a [Stmt<'a>],
    pub otherwise: &'a [Stmt<'a>],
}

/// Any of the three loops. A `for` initialiser is a statement before it. A condition that declares a variable is an
/// assignment to it, and its `Declare` stands before the loop too.
pub struct Loop<'a> {
    pub condition: Option<&'a Expr<'a>>,
    /// False for `do`-`while`.
    pub tests_first: bool,
    pub step: Option<&'a Expr<'a>>,
    pub body: &'a [Stmt<'a>],
    /// The keyword.
    pub span: Span,
}

pub struct Switch<'a> {
    pub selector: &'a Expr<'a>,
    pub cases: &'a [Case<'a>],
}

/// A run of labels and the statements up to the next label. Control falls through to the next case.
pub struct Case<'a> {
    /// As lanes of the selector's type.
    pub labels: &'a [u32],
    pub is_default: bool,
    pub body: &'a [Stmt<'a>],
}

pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub ty: Type,
    pub span: Span,
    /// The value, if it is known without running anything: the lanes (see [`base::Vector`]) of all its scalars, in
    /// order of member, element, column and row. `kind` stays as written, so folding loses no precision qualifier.
    pub constant: Option<&'a [u32]>,
    /// Filled in by precision inference.
    pub precision: Cell<Inferred>,
}

/// The operands of an operator have one scalar type, since each implicit conversion is a `Construct`. There are two
/// exceptions: a shift count, and an `out` argument, which is converted as it is copied out.
#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    /// A literal, `.length()` of something whose length is known, or a constant operand of an operation on vectors of
    /// 64-bit integers. Its value is in [`Expr::constant`].
    Literal,
    Variable(VariableId),
    Member(&'a Expr<'a>, u32),
    /// An element, column or lane.
    Index(&'a Expr<'a>, &'a Expr<'a>),
    /// The lanes picked; the type says how many count.
    Swizzle(&'a Expr<'a>, [u8; 4]),
    /// `.length()` of a runtime or specialised array.
    Length(&'a Expr<'a>),
    Unary(UnaryOp, &'a Expr<'a>),
    Binary(BinaryOp, &'a Expr<'a>, &'a Expr<'a>),
    And(&'a Expr<'a>, &'a Expr<'a>),
    Or(&'a Expr<'a>, &'a Expr<'a>),
    /// The condition, then the two arms.
    Conditional(&'a [&'a Expr<'a>; 3]),
    Sequence(&'a Expr<'a>, &'a Expr<'a>),
    /// `target = value`, or `target op= value`.
    Assign {
        op: Option<BinaryOp>,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },
    /// `++` with `op` as `Add`, `--` with `Subtract`.
    Step {
        op: BinaryOp,
        gives_old_value: bool,
        target: &'a Expr<'a>,
    },
    /// A constructor of any type, Vulkan's `sampler2D(texture, sampler)` included.
    Construct(&'a [&'a Expr<'a>]),
    Call(FunctionId, &'a [&'a Expr<'a>]),
    Builtin(&'static builtins::Function, &'a [&'a Expr<'a>]),
}

/// A minimum precision and its cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inferred {
    /// `None` before inference, and for what has no precision.
    pub precision: Option<Precision>,
    pub reason: Reason,
}

impl Inferred {
    pub const NONE: Self = Self { precision: None, reason: Reason::NONE };
}

impl<'a> Expr<'a> {
    /// Visits the direct subexpressions in the order of evaluation.
    #[inline]
    pub fn for_each_child(&self, mut visit: impl FnMut(&'a Expr<'a>)) {
        use ExprKind::*;
        match self.kind {
            Literal | Variable(_) => {}
            Member(a, _) | Swizzle(a, _) | Length(a) | Unary(_, a) | Step { target: a, .. } => visit(a),
            Index(a, b)
            | Binary(_, a, b)
            | And(a, b)
            | Or(a, b)
            | Sequence(a, b)
            | Assign { target: a, value: b, .. } => {
                visit(a);
                visit(b);
            }
            Conditional(parts) => parts.iter().copied().for_each(visit),
            Construct(arguments) | Call(_, arguments) | Builtin(_, arguments) => {
                arguments.iter().copied().for_each(visit)
            }
        }
    }

    /// The variable that this selects from, through members, indices and swizzles.
    pub fn root_variable(&self) -> Option<VariableId> {
        let mut expr = self;
        loop {
            match expr.kind {
                ExprKind::Variable(id) => return Some(id),
                ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => expr = base,
                _ => return None,
            }
        }
    }
}
