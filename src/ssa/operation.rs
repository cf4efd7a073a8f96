//! Opcodes by the names of the text form, for printing and for tables that are keyed by name.

use super::{Instruction, Opcode, TextureAccess, TextureOperand, Variable};

/// An [`Opcode`], with the names of the text form in place of its enums. A release only adds to them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Operation<'m> {
    /// The bits of each lane, with a 16-bit number in the low half. A bool is 0 or 1, and unused lanes are 0.
    Constant([u32; 4]),
    /// Any value will do.
    Undefined,
    /// A pure operation such as `add`, `sqrt` or `convert`. The types of its operands say which form is meant.
    Arithmetic(&'static str),
    /// For each lane of the result, which operand and which lane of it.
    Shuffle([(u8, u8); 4]),
    /// Picks the operand for the edge that control came by.
    Phi,
    /// `ddx`, `ddy` or `fwidth`.
    Derivative(&'static str),
    /// Operands: a path.
    Load(Variable<'m>),
    /// Operands: the value, then a path.
    Store(Variable<'m>),
    /// Such as `add`. Operands: the data, the comparand of a `compare_exchange`, then a path. It gives the old value.
    Atomic(Variable<'m>, &'static str),
    /// Operands: a path to a runtime or specialised array.
    ArrayLength(Variable<'m>),
    /// At the `centroid`, a `sample` or an `offset`. Operands: the sample or offset if any, then a path.
    Interpolate(Variable<'m>, &'static str),
    /// Names a texture, image or sampler for a `Texture`. Operands: a path.
    Handle(Variable<'m>),
    /// `sample`, `sample_clamped`, `gather`, `fetch`, `size`, `load` or `store`; see [`Instruction::texture_operand`].
    Texture(&'static str),
    /// An atomic operation, such as `add`, on a texel; see [`Instruction::texture_operand`].
    TextureAtomic(&'static str),
    /// `execution` waits for the workgroup or patch; the others name the memory that they order.
    Barrier(&'static str),
    /// An operation across a subgroup, such as `ballot` or `add`, and who takes part, such as `whole`.
    Subgroup(&'static str, &'static str),
    /// As [`Opcode::Long`].
    Long(&'static str, bool),
    /// As [`Opcode::Print`].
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

impl<'m> Instruction<'m> {
    /// Its [`opcode`](Self::opcode), by name.
    pub fn operation(self) -> Operation<'m> {
        match self.opcode() {
            Opcode::Constant(lanes) => Operation::Constant(lanes),
            Opcode::Arithmetic(op) => Operation::Arithmetic(op.name()),
            Opcode::Shuffle(lanes) => Operation::Shuffle(lanes),
            Opcode::Derivative(derivative) => Operation::Derivative(derivative.name()),
            Opcode::Load(variable) => Operation::Load(variable),
            Opcode::Store(variable) => Operation::Store(variable),
            Opcode::Atomic(variable, op) => Operation::Atomic(variable, op.name()),
            Opcode::ArrayLength(variable) => Operation::ArrayLength(variable),
            Opcode::Interpolate(variable, at) => Operation::Interpolate(variable, at.name()),
            Opcode::Handle(variable) => Operation::Handle(variable),
            Opcode::Texture(TextureAccess::Sample) => Operation::Texture("sample"),
            Opcode::Texture(TextureAccess::SampleClampedToEdge) => Operation::Texture("sample_clamped"),
            Opcode::Texture(TextureAccess::Gather) => Operation::Texture("gather"),
            Opcode::Texture(TextureAccess::Fetch) => Operation::Texture("fetch"),
            Opcode::Texture(TextureAccess::Size) => Operation::Texture("size"),
            Opcode::Texture(TextureAccess::Levels) => Operation::Texture("levels"),
            Opcode::Texture(TextureAccess::Samples) => Operation::Texture("samples"),
            Opcode::Texture(TextureAccess::QueryLod) => Operation::Texture("query_lod"),
            Opcode::Texture(TextureAccess::Load) => Operation::Texture("load"),
            Opcode::Texture(TextureAccess::Store) => Operation::Texture("store"),
            Opcode::Texture(TextureAccess::Atomic(op)) => Operation::TextureAtomic(op.name()),
            Opcode::Barrier(barrier) => Operation::Barrier(barrier.name()),
            Opcode::Subgroup(kind, span) => Operation::Subgroup(kind.name(), span.name()),
            Opcode::Long(name, is_signed) => Operation::Long(name, is_signed),
            Opcode::Print => Operation::Print,
            Opcode::Demote => Operation::Demote,
            Opcode::IsHelper => Operation::IsHelper,
            Opcode::Undefined => Operation::Undefined,
            Opcode::Phi => Operation::Phi,
            Opcode::EmitVertex => Operation::EmitVertex,
            Opcode::EndPrimitive => Operation::EndPrimitive,
            Opcode::If => Operation::If,
            Opcode::Else => Operation::Else,
            Opcode::EndIf => Operation::EndIf,
            Opcode::Loop => Operation::Loop,
            Opcode::EndLoop => Operation::EndLoop,
            Opcode::Break => Operation::Break,
            Opcode::Continue => Operation::Continue,
            Opcode::Discard => Operation::Discard,
        }
    }

    /// Like [`operand_for`](Self::operand_for), by the name of the role, such as `coordinate`.
    pub fn texture_operand(self, role: &str) -> Option<Self> {
        self.operand_for(TextureOperand::of(base::TextureOperand::from_name(role)?))
    }
}
