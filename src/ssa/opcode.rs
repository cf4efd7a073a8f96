//! What an instruction does.

use base::TextureKind;
use nir::Op;

use super::{
    Arithmetic, AtomicOp, Barrier, Derivative, Instruction, InterpolateAt, SubgroupKind, SubgroupSpan, Variable,
};

/// What an instruction does.
///
/// A *path* is a run of integer operands that pick a member, element, column or lane, from the variable's type down to
/// a scalar or vector.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Opcode<'m> {
    /// The bits of each lane, with a 16-bit number in the low half. A bool is 0 or 1, and unused lanes are 0.
    Constant([u32; 4]),
    /// Any value will do.
    Undefined,
    /// A pure operation.
    Arithmetic(Arithmetic),
    /// For each lane of the result, which operand and which lane of it.
    Shuffle([(u8, u8); 4]),
    /// Picks the operand for the edge that control came by.
    Phi,
    /// A difference between neighbouring fragments.
    Derivative(Derivative),
    /// Operands: a path.
    Load(Variable<'m>),
    /// Operands: the value, then a path.
    Store(Variable<'m>),
    /// Operands: the data, the comparand of a `CompareExchange`, then a path. It gives the old value.
    Atomic(Variable<'m>, AtomicOp),
    /// Operands: a path to a runtime or specialised array.
    ArrayLength(Variable<'m>),
    /// Operands: the sample or offset if any, then a path.
    Interpolate(Variable<'m>, InterpolateAt),
    /// Names a texture, image or sampler for a `Texture`. Operands: a path.
    Handle(Variable<'m>),
    /// See [`Instruction::operand_for`].
    Texture(TextureAccess),
    /// Orders the work of several invocations.
    Barrier(Barrier),
    /// Its result depends on which invocations reach it.
    Subgroup(SubgroupKind, SubgroupSpan),
    /// On 64-bit integers, each a pair of `u32` with the low half first: an operator as GLSL spells it, `from_float` or
    /// `to_float`, and whether it is signed.
    Long(&'static str, bool),
    /// `debugPrintfEXT`. Its first operands are constants that hold the bytes of the format, up to a NUL.
    Print,
    /// Drops the fragment, which goes on running as a helper.
    Demote,
    /// Whether the fragment is a helper by now.
    IsHelper,
    /// In a geometry shader.
    EmitVertex,
    /// In a geometry shader.
    EndPrimitive,
    /// Operand: the condition.
    If,
    /// Starts the second arm.
    Else,
    /// Ends the second arm.
    EndIf,
    /// Starts a loop's body.
    Loop,
    /// Ends a loop's body.
    EndLoop,
    /// Leaves the innermost loop.
    Break,
    /// Goes back to the top of the innermost loop.
    Continue,
    /// Ends the invocation and drops its fragment.
    Discard,
}

/// What is done to a texture or image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureAccess {
    /// Filters texels. Without a level or gradients, the level comes from derivatives.
    Sample,
    /// Samples level 0, with the coordinate clamped half a texel inside the edge.
    SampleClampedToEdge,
    /// One channel of four texels.
    Gather,
    /// One texel of a texture, by integer coordinate.
    Fetch,
    /// The size of a texture or image.
    Size,
    /// How many levels a texture has.
    Levels,
    /// How many samples a texel has.
    Samples,
    /// The level that a sample would read, and its level of detail.
    QueryLod,
    /// One texel of an image, or of a subpass input, which takes no coordinate.
    Load,
    /// Writes one texel of an image.
    Store,
    /// Changes one texel of an image, and gives its old value.
    Atomic(AtomicOp),
}

impl TextureAccess {
    fn of(kind: TextureKind) -> Self {
        match kind {
            TextureKind::Sample => Self::Sample,
            TextureKind::SampleClampedToEdge => Self::SampleClampedToEdge,
            TextureKind::Gather => Self::Gather,
            TextureKind::Fetch => Self::Fetch,
            TextureKind::Size => Self::Size,
            TextureKind::Levels => Self::Levels,
            TextureKind::Samples => Self::Samples,
            TextureKind::QueryLod => Self::QueryLod,
            TextureKind::Load => Self::Load,
            TextureKind::Store => Self::Store,
            TextureKind::Atomic(op) => Self::Atomic(AtomicOp::of(op)),
        }
    }
}

impl<'m> Instruction<'m> {
    /// What it does.
    pub fn opcode(self) -> Opcode<'m> {
        let variable = |id| Variable::new(self.code(), id);
        match self.code().body[self.value].op {
            Op::Constant(_) => {
                let constant = self.code().body.as_constant(self.value);
                Opcode::Constant(constant.map_or([0; 4], |it| it.lanes.map(|lane| it.ty.scalar.lane_to_memory(lane))))
            }
            Op::Undefined => Opcode::Undefined,
            Op::Alu(alu) => Opcode::Arithmetic(Arithmetic::of(alu)),
            Op::Shuffle(shuffle) => {
                Opcode::Shuffle([0, 1, 2, 3].map(|lane| (shuffle.get(lane).0 as u8, shuffle.get(lane).1)))
            }
            Op::Phi => Opcode::Phi,
            Op::Derivative(derivative) => Opcode::Derivative(Derivative::of(derivative)),
            Op::Load(id) => Opcode::Load(variable(id)),
            Op::Store(id) => Opcode::Store(variable(id)),
            Op::Atomic(id, op) => Opcode::Atomic(variable(id), AtomicOp::of(op)),
            Op::ArrayLength(id) => Opcode::ArrayLength(variable(id)),
            Op::Interpolate(id, at) => Opcode::Interpolate(variable(id), InterpolateAt::of(at)),
            Op::Handle(id) => Opcode::Handle(variable(id)),
            Op::Texture(texture) => Opcode::Texture(TextureAccess::of(texture.kind)),
            Op::Barrier(barrier) => Opcode::Barrier(Barrier::of(barrier)),
            Op::Subgroup(op) => Opcode::Subgroup(SubgroupKind::of(op.kind), SubgroupSpan::of(op.span)),
            Op::Long(base::LongOp { kind, is_signed }) => {
                let name = match kind {
                    base::LongKind::Binary(op) => op.name(),
                    base::LongKind::FromFloat => "from_float",
                    base::LongKind::ToFloat => "to_float",
                };
                Opcode::Long(name, is_signed)
            }
            Op::Print => Opcode::Print,
            Op::Demote => Opcode::Demote,
            Op::IsHelper => Opcode::IsHelper,
            Op::EmitVertex => Opcode::EmitVertex,
            Op::EndPrimitive => Opcode::EndPrimitive,
            Op::If => Opcode::If,
            Op::Else => Opcode::Else,
            Op::EndIf => Opcode::EndIf,
            Op::Loop => Opcode::Loop,
            Op::EndLoop => Opcode::EndLoop,
            Op::Break => Opcode::Break,
            Op::Continue => Opcode::Continue,
            Op::Discard => Opcode::Discard,
        }
    }
}
