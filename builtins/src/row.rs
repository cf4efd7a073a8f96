//! What a row of the function table says.

use base::{
    Alu, Arithmetic, AtomicOp, Barrier, Derivative, Direction, InterpolateAt, Precision, TextureKind, TextureOperand,
    Value,
};
use smallvec::SmallVec;

/// A scalar or vector as one value, or a matrix as one for each column.
pub type Columns = SmallVec<[Value; 4]>;

/// A formula over the `in` arguments. It gives the values of the result, followed by one for each `out` parameter.
pub type Expansion = fn(&mut dyn Arithmetic, &[Columns]) -> Columns;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterPrecision {
    /// The argument's precision counts towards the operation's.
    Counts,
    /// The argument is an expression of its own.
    Ignored,
    /// The argument is converted to this precision, which then counts.
    Fixed(Precision),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultPrecision {
    OfOperation,
    Fixed(Precision),
}

/// What an argument of a texture or image function supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureRole {
    Operand(TextureOperand),
    /// The coordinate and, in the lane after it or lane 2 if that is later, the depth reference.
    ShadowCoordinate,
    /// The coordinate, any depth reference in lane 2, and in the last lane what divides them.
    ProjectiveCoordinate,
    /// An array of four offsets, one for each texel of a gather.
    Offsets,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub direction: Direction,
    pub precision: ParameterPrecision,
    /// `Some` for each parameter of an [`Action::Texture`] row.
    pub role: Option<TextureRole>,
}

/// What a call does.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// One opcode over the arguments, through [`Arithmetic::alu`].
    Alu(Alu),
    Expand(Expansion),
    /// An expansion whose steps may leave the 16-bit range although the result would fit.
    ExpandFragile(Expansion),
    Texture(TextureKind),
    /// On the buffer or shared variable that is the first argument. The others are `data`, or `compare, data`.
    Atomic(AtomicOp),
    /// Adds `step` to an atomic counter. It gives the old value, or the new one if `step` is negative.
    Counter {
        step: i8,
    },
    Derivative(Derivative),
    /// Of the input that is the first argument.
    Interpolate(InterpolateAt),
    Barrier(Barrier),
    EmitVertex,
    EndPrimitive,
}

/// One generic signature of a builtin function.
#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub result_precision: ResultPrecision,
    pub action: Action,
}
