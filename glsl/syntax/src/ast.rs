//! The syntax tree. Nodes live in an arena, and nothing in them is resolved or checked.
//!
//! The parser enforces which keywords and literal forms the language has. Every other rule that depends on version,
//! stage or context is the checker's: reserved operators, the order of qualifiers, where arrays may be written.

use base::{BinaryOp, ExtensionSet, Language, Precision, Scalar, Span, Type, UnaryOp, define_id, named_enum};

define_id! {
    /// An interned identifier. Ids are dense within one [`TranslationUnit`].
    pub Symbol
}

define_id! {
    /// Numbers each place where something is declared, in the order parsed. Spans cannot tell them apart, since all that
    /// one macro declares may have the span of its use.
    pub Site
}

#[derive(Debug)]
pub struct TranslationUnit<'a> {
    pub language: Language,
    /// Those of `language.extensions` whose behaviour is `warn`: each use deserves a warning.
    pub warned_extensions: ExtensionSet,
    /// The spelling of each [`Symbol`].
    pub names: &'a [&'a str],
    pub declarations: &'a [Declaration<'a>],
    pub pragmas: &'a [Pragma<'a>],
    /// The last token, for errors about the shader as a whole.
    pub end: Span,
}

impl<'a> TranslationUnit<'a> {
    #[inline]
    pub fn name(&self, symbol: Symbol) -> &'a str {
        self.names[symbol.0 as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pragma<'a> {
    pub kind: PragmaKind<'a>,
    /// The whole directive or comment. For a `nowarn` comment after code, the empty span at the start of its line.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PragmaKind<'a> {
    /// `#pragma STDGL invariant(all)`, in any stage.
    InvariantAll,
    /// `#pragma range(NAME, LO, HI)`, with `low <= high`. The name may select a member, as in `light.distance`.
    Range { name: &'a str, low: f64, high: f64 },
    /// The text after `#pragma`, without comments.
    Other(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identifier {
    pub symbol: Symbol,
    pub span: Span,
}

/// Any kind may stand at global scope or in a function, but only a global function has a body.
#[derive(Clone, Copy, Debug)]
pub enum Declaration<'a> {
    Variables(&'a Variables<'a>),
    Function(&'a Function<'a>),
    Block(&'a Block<'a>),
    /// `precision mediump float;`
    DefaultPrecision(&'a DefaultPrecision<'a>),
    /// `invariant a, b;` and `precise a;`, or with no names `layout(std140) uniform;`.
    Requalify(&'a Requalify<'a>),
}

/// `uniform float a, b[2];`, or with no declarators `struct S { .. };` and `float;`.
#[derive(Clone, Copy, Debug)]
pub struct Variables<'a> {
    /// In source order, like every list of qualifiers.
    pub qualifiers: &'a [Qualifier<'a>],
    pub ty: &'a TypeSpecifier<'a>,
    pub declarators: &'a [Declarator<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Declarator<'a> {
    pub site: Site,
    pub name: Identifier,
    /// Those after the name, outermost first.
    pub dimensions: &'a [Dimension<'a>],
    /// Always `None` for a member or a block instance.
    pub initializer: Option<&'a Expr<'a>>,
}

/// `[size]` or `[]`.
#[derive(Clone, Copy, Debug)]
pub struct Dimension<'a> {
    pub size: Option<&'a Expr<'a>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct TypeSpecifier<'a> {
    pub name: TypeName<'a>,
    /// Outermost first.
    pub dimensions: &'a [Dimension<'a>],
    pub span: Span,
    /// Spelt like `float32_t`. The parser adds `highp` to a declaration of such a type that has no precision.
    pub(crate) says_32_bits: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeName<'a> {
    /// A keyword: `Void`, `Numeric` or `Opaque`.
    Builtin(Type),
    Named(Identifier),
    Struct(&'a Struct<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Struct<'a> {
    pub name: Option<Identifier>,
    /// At least one, each with at least one declarator.
    pub members: &'a [Variables<'a>],
}

/// An interface block.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    pub qualifiers: &'a [Qualifier<'a>],
    pub name: Identifier,
    /// At least one, each with at least one declarator.
    pub members: &'a [Variables<'a>],
    pub instance: Option<Declarator<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct DefaultPrecision<'a> {
    pub site: Site,
    pub precision: Precision,
    pub ty: &'a TypeSpecifier<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Requalify<'a> {
    /// At least one.
    pub qualifiers: &'a [Qualifier<'a>],
    pub names: &'a [Identifier],
}

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub site: Site,
    /// Those of the result.
    pub qualifiers: &'a [Qualifier<'a>],
    pub result: &'a TypeSpecifier<'a>,
    pub name: Identifier,
    /// Empty for `(void)`.
    pub parameters: &'a [Parameter<'a>],
    pub body: Option<&'a [Stmt<'a>]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    pub site: Site,
    pub qualifiers: &'a [Qualifier<'a>],
    pub ty: &'a TypeSpecifier<'a>,
    pub name: Option<Identifier>,
    /// Those after the name.
    pub dimensions: &'a [Dimension<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Qualifier<'a> {
    pub kind: QualifierKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum QualifierKind<'a> {
    Word(QualifierWord),
    Precision(Precision),
    Layout(&'a [LayoutItem<'a>]),
}

named_enum! {
    pub enum QualifierWord {
        Const = "const",
        In = "in",
        Out = "out",
        InOut = "inout",
        Attribute = "attribute",
        Varying = "varying",
        Uniform = "uniform",
        Buffer = "buffer",
        Shared = "shared",
        Centroid = "centroid",
        Sample = "sample",
        Patch = "patch",
        Smooth = "smooth",
        Flat = "flat",
        NoPerspective = "noperspective",
        Invariant = "invariant",
        Precise = "precise",
        Coherent = "coherent",
        Volatile = "volatile",
        Restrict = "restrict",
        ReadOnly = "readonly",
        WriteOnly = "writeonly",
        NonUniform = "nonuniformEXT",
        PixelLocal = "__pixel_localEXT",
        PixelLocalIn = "__pixel_local_inEXT",
        PixelLocalOut = "__pixel_local_outEXT",
    }
}

/// `name` or `name = value`. The keyword `shared` is an ordinary name here.
#[derive(Clone, Copy, Debug)]
pub struct LayoutItem<'a> {
    pub name: Identifier,
    pub value: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    /// The first token.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind<'a> {
    Empty,
    Expr(&'a Expr<'a>),
    Declaration(Declaration<'a>),
    Block(&'a [Stmt<'a>]),
    If(&'a If<'a>),
    /// `for` and `while`.
    Loop(&'a Loop<'a>),
    DoWhile(&'a Stmt<'a>, &'a Expr<'a>),
    Switch(&'a Switch<'a>),
    /// A label. The parser accepts one wherever a statement may stand.
    Case(&'a Expr<'a>),
    Default,
    Break,
    Continue,
    Discard,
    Demote,
    Return(Option<&'a Expr<'a>>),
}

#[derive(Clone, Copy, Debug)]
pub struct If<'a> {
    pub condition: &'a Expr<'a>,
    pub then: &'a Stmt<'a>,
    pub otherwise: Option<&'a Stmt<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Loop<'a> {
    /// `None` for `while`; for `for`, an empty, expression or declaration statement.
    pub initializer: Option<&'a Stmt<'a>>,
    pub condition: Option<Condition<'a>>,
    pub step: Option<&'a Expr<'a>>,
    pub body: &'a Stmt<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Condition<'a> {
    Expr(&'a Expr<'a>),
    /// One declarator, which has an initialiser.
    Declaration(&'a Variables<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Switch<'a> {
    pub selector: &'a Expr<'a>,
    pub body: &'a [Stmt<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    /// Includes any parentheses around it.
    pub span: Span,
    /// The levels in this tree, at most [`base::limits::EXPRESSION_DEPTH`].
    pub depth: u32,
    pub parenthesized: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    /// One lane, as [`base::Vector`] holds it.
    Literal(Scalar, u32),
    /// A 64-bit literal, and whether it is signed.
    Long(bool, u64),
    /// A string, spelled with its quotes.
    Text(Symbol),
    Name(Symbol),
    /// A member or a swizzle.
    Field(&'a Expr<'a>, Identifier),
    Index(&'a Expr<'a>, &'a Expr<'a>),
    /// `.length()`
    Length(&'a Expr<'a>),
    /// A constructor or, if the callee is a name with no dimensions, perhaps a function. `f(void)` has no arguments.
    Call(&'a TypeSpecifier<'a>, &'a [&'a Expr<'a>]),
    /// `{a, b}`, which only an initialiser or another list holds. It is never empty.
    List(&'a [&'a Expr<'a>]),
    /// `nonuniformEXT(operand)`
    NonUniform(&'a Expr<'a>),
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
}
