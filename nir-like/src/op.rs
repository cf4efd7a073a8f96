//! What an instruction does.
//!
//! Control flow is structured, and written as markers in the instruction list:
//!
//! ```text
//! if c … else … end_if  phi*        loop  phi* … end_loop  phi*
//! ```
//!
//! Every `If` has an `Else`. A jump (`Break`, `Continue`, `Discard`) ends its arm or loop body, as does a construct
//! that nothing leaves: the next instruction is `Else`, `EndIf`, `EndLoop` or the end of the shader.
//!
//! A phi has one operand for each edge that reaches its marker, in the order in which the edges appear:
//!
//! | After | Edges |
//! |---|---|
//! | `EndIf` | the end of the first arm, then of the second; there are phis only if both are reached |
//! | `Loop` | the entry, then each `Continue`; a body never runs into its `EndLoop` |
//! | `EndLoop` | each `Break` |
//!
//! A value may be used wherever its instruction is sure to have run, which can be after the construct that holds it.
//! `Constant` and `Undefined` may be used anywhere later in the list. Only the phi of a `Loop` refers forwards.

use std::hash::{Hash, Hasher};

use base::{Alu, AtomicOp, Barrier, Derivative, InterpolateAt, SubgroupOp, TextureKind, TextureOp};

use crate::{ConstantId, VariableId};

/// For each lane of the result, which operand and which lane of it. Unused entries are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shuffle([u8; 4]);

impl Shuffle {
    #[inline]
    pub fn set(&mut self, lane: usize, operand: usize, operand_lane: u8) {
        self.0[lane] = (operand as u8) << 2 | operand_lane;
    }

    #[inline]
    pub fn get(self, lane: usize) -> (usize, u8) {
        ((self.0[lane] >> 2).into(), self.0[lane] & 3)
    }
}

/// A `path` is a list of 32-bit integer scalars that pick a member (by a constant), an element, a matrix column or a
/// lane, from the variable's type down to a scalar or vector. A loaded or stored value has exactly that type.
/// The path into a variable that references point to starts with an address.
#[derive(Clone, Copy, Debug, Eq)]
pub enum Op {
    Constant(ConstantId),
    /// Any value will do. Writers and the interpreter take zero.
    Undefined,
    Alu(Alu),
    /// Builds, splits, repeats and reorders vectors. No operand is itself a shuffle.
    Shuffle(Shuffle),
    Phi,
    Derivative(Derivative),
    /// The operands that its signature lists.
    Long(base::LongOp),

    /// `path`.
    Load(VariableId),
    /// `value, path`.
    Store(VariableId),
    /// `data, path`, or `data, comparand, path`. The path may also end at an atomic counter, as may a `Load`'s.
    Atomic(VariableId, AtomicOp),
    /// `path` to a runtime or specialised array. It gives an `i32`.
    ArrayLength(VariableId),
    /// `path`, or `sample or offset, path`.
    Interpolate(VariableId, InterpolateAt),
    /// `path` to a texture, image or sampler. It has no type, and only texture operations use it.
    Handle(VariableId),
    /// The operands that the [`TextureOp`] lists. A shadow sample gives one lane, a size or atomic what GLSL does,
    /// a store nothing, and the rest four lanes.
    Texture(TextureOp),
    Barrier(Barrier),
    /// The operands that its kind takes. Its result depends on which invocations reach it, so it never moves.
    Subgroup(SubgroupOp),
    /// The fragment is dropped, but goes on running for the sake of its neighbours' derivatives.
    Demote,
    /// Whether the fragment runs only for its neighbours by now.
    IsHelper,
    /// `debugPrintfEXT`: `u32x4` constants with the bytes of the format, up to one that ends in NUL, and then the values.
    Print,
    EmitVertex,
    EndPrimitive,

    /// `condition`.
    If,
    Else,
    EndIf,
    Loop,
    EndLoop,
    /// Leaves the innermost loop.
    Break,
    /// Goes back to the top of the innermost loop.
    Continue,
    Discard,
}

/// The derived comparison is too large to inline, although most uses compare with one plain variant.
impl PartialEq for Op {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other) && self.payload() == other.payload()
    }
}

impl Hash for Op {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::mem::discriminant(self), self.payload()).hash(state);
    }
}

impl Op {
    /// Tells apart the operations of one variant.
    #[inline(always)]
    pub(crate) fn payload(self) -> u64 {
        let with = |variable: VariableId, more: u8| u64::from(variable.0) << 8 | u64::from(more);
        match self {
            Self::Constant(constant) => constant.0.into(),
            Self::Alu(op) => op as u64,
            Self::Shuffle(shuffle) => u32::from_le_bytes(shuffle.0).into(),
            Self::Derivative(derivative) => derivative as u64,
            Self::Load(variable) | Self::Store(variable) | Self::ArrayLength(variable) | Self::Handle(variable) => {
                with(variable, 0)
            }
            Self::Atomic(variable, op) => with(variable, op as u8),
            Self::Interpolate(variable, at) => with(variable, at as u8),
            Self::Texture(texture) => texture.bits().into(),
            Self::Long(base::LongOp { kind, is_signed }) => {
                let kind = match kind {
                    base::LongKind::FromFloat => 0,
                    base::LongKind::ToFloat => 1,
                    base::LongKind::Binary(op) => 2 + op as u64,
                };
                kind << 1 | u64::from(is_signed)
            }
            Self::Barrier(barrier) => barrier as u64,
            Self::Subgroup(op) => (op.kind as u64) << 8 | op.span as u64,
            _ => 0,
        }
    }

    /// The variable that this reaches into, and how many operands come before the path.
    #[inline]
    pub fn access(self) -> Option<(VariableId, usize)> {
        match self {
            Self::Load(variable)
            | Self::ArrayLength(variable)
            | Self::Handle(variable)
            | Self::Interpolate(variable, InterpolateAt::Centroid) => Some((variable, 0)),
            Self::Atomic(variable, AtomicOp::CompareExchange) => Some((variable, 2)),
            Self::Store(variable) | Self::Atomic(variable, _) | Self::Interpolate(variable, _) => Some((variable, 1)),
            _ => None,
        }
    }

    /// The same access, to another variable.
    pub fn with_variable(mut self, other: VariableId) -> Self {
        if let Self::Load(variable)
        | Self::Store(variable)
        | Self::Atomic(variable, _)
        | Self::ArrayLength(variable)
        | Self::Interpolate(variable, _)
        | Self::Handle(variable) = &mut self
        {
            *variable = other;
        }
        self
    }

    #[inline]
    pub(crate) fn is_jump(self) -> bool {
        matches!(self, Self::Break | Self::Continue | Self::Discard)
    }

    /// Whether it is a marker or a jump.
    #[inline]
    pub fn is_control(self) -> bool {
        self.is_jump() || matches!(self, Self::If | Self::Else | Self::EndIf | Self::Loop | Self::EndLoop)
    }

    /// Whether it changes anything besides giving a value and steering control.
    #[inline]
    pub fn has_effect(self) -> bool {
        match self {
            Self::Store(_) | Self::Atomic(..) | Self::Barrier(_) | Self::EmitVertex | Self::EndPrimitive => true,
            Self::Texture(texture) => matches!(texture.kind, TextureKind::Store | TextureKind::Atomic(_)),
            _ => matches!(self, Self::Discard | Self::Demote | Self::Print),
        }
    }
}
