//! What a row of the function table says.

use std::ops::RangeInclusive;

use base::{
    Alu, Arithmetic, AtomicOp, Barrier, Derivative, Direction, Feature, InterpolateAt, Language, MemoryAccess,
    Precision, SubgroupOp, TextureKind, TextureOperand, Value,
};
use smallvec::SmallVec;

use crate::ResourceLimits;
use crate::pattern::Pattern;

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

/// What an argument must be, besides having the right type. An `out` argument must also be an l-value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    None,
    /// A constant expression within the limits on texel offsets.
    TexelOffset,
    /// The offset of a gather, which need not be constant from ES 3.20 or with `gpu_shader5`.
    GatherOffset,
    /// A constant array of gather offsets.
    GatherOffsets,
    /// A constant expression from 0 to 3.
    Component,
    /// A constant expression that is a power of two.
    ClusterSize,
    /// A writable l-value in a buffer block or a shared variable.
    Memory,
    /// A fragment input or an element of one, without a swizzle.
    Interpolant,
    /// An image that is not `writeonly`.
    ReadableImage,
    /// An image that is not `readonly`.
    WritableImage,
    /// An image that is neither, with the format `r32i`, `r32ui` or `r32f`.
    AtomicImage,
}

impl Demand {
    pub fn needs_constant(self, language: Language) -> bool {
        match self {
            Self::TexelOffset | Self::GatherOffsets | Self::Component | Self::ClusterSize => true,
            Self::GatherOffset => !base::feature::GPU_SHADER_5.holds(language),
            _ => false,
        }
    }

    /// Where every lane of a constant argument must lie. A gather offset out of range is undefined, but no error.
    pub fn range(self, limits: &ResourceLimits) -> Option<RangeInclusive<i32>> {
        match self {
            Self::TexelOffset => Some(limits.min_program_texel_offset..=limits.max_program_texel_offset),
            Self::Component => Some(0..=3),
            _ => None,
        }
    }

    /// The memory qualifiers that the argument must not have.
    pub fn forbidden_access(self) -> MemoryAccess {
        match self {
            Self::ReadableImage => MemoryAccess::WRITEONLY,
            Self::WritableImage => MemoryAccess::READONLY,
            Self::AtomicImage | Self::Memory => MemoryAccess::READONLY | MemoryAccess::WRITEONLY,
            _ => MemoryAccess::empty(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub direction: Direction,
    pub precision: ParameterPrecision,
    /// `Some` for each parameter of an [`Action::Texture`] row.
    pub role: Option<TextureRole>,
    pub demand: Demand,
    pub(crate) pattern: Pattern,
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
    Subgroup(SubgroupOp),
    /// It takes any number of arguments.
    Print,
    Demote,
    IsHelper,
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
    pub availability: Feature,
    pub(crate) result: Pattern,
}
