//! A read-only view of a module's code, for a back end of your own.
//!
//! The code is one list of instructions: `main`, with every call inlined. Matrices are split into columns, so a value is
//! a scalar or a vector. Control flow is structured, and written as markers in the list:
//!
//! ```text
//! If … Else … EndIf  Phi*        Loop  Phi* … EndLoop  Phi*
//! ```
//!
//! Every `If` has an `Else`, and a loop's body ends in a jump. A phi has one operand for each edge that reaches its
//! marker, in the order of the list: after `EndIf`, the two arms; after `Loop`, the entry and then each `Continue`; after
//! `EndLoop`, each `Break`. Only the phis of a `Loop` refer forwards.
//!
//! ```
//! use glsl_compile::{Compiler, LowerPrecision, Options, Source, Stage, ssa::Operation};
//!
//! let text = "varying mediump vec4 a, b; void main() { gl_FragColor = a * b; }";
//! let mut options = Options::default();
//! options.lower_precision = LowerPrecision::All;
//! let program = Compiler::new().build(&[Source::new("a.frag", Stage::Fragment, text)], &options)?;
//!
//! let mut instructions = program.modules()[0].ssa().instructions();
//! let product = instructions.find(|it| matches!(it.operation(), Operation::Arithmetic("mul"))).unwrap();
//! assert_eq!(product.result().map(|ty| (ty.bits, ty.lanes)), Some((16, 4)));
//! assert_eq!(product.operands().len(), 2);
//! # Ok::<(), glsl_compile::Log>(())
//! ```

mod variable;

use std::fmt;

use base::{TextureKind, Value};
use nir::{InstFlags, Op};
pub use variable::{Number, Type, TypeKind, ValueType, Variable};

/// The code of one [`Module`](crate::Module). It displays as the text of `--emit nir`.
#[derive(Clone, Copy)]
pub struct Ssa<'m>(&'m nir::Module);

/// An instruction, and the value that it gives.
#[derive(Clone, Copy)]
pub struct Instruction<'m> {
    module: &'m nir::Module,
    value: Value,
}

/// What an instruction does. Names are those of the text form, and a release only adds to them.
///
/// A *path* is a run of integer operands that pick a member, element, column or lane, from the variable's type down to
/// a scalar or vector.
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
    /// An operation across a subgroup, such as `ballot` or `add`, and who takes part: `whole`, `inclusive`, `exclusive` or
    /// `clustered`. Its operands are those of the GLSL function.
    Subgroup(&'static str, &'static str),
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

impl<'m> Ssa<'m> {
    pub(crate) fn new(module: &'m nir::Module) -> Self {
        Self(module)
    }

    /// In program order.
    pub fn instructions(self) -> impl ExactSizeIterator<Item = Instruction<'m>> {
        self.0.body.values().map(move |value| Instruction { module: self.0, value })
    }

    /// Everything that lives in memory, including the parts of the interface that are never used.
    pub fn variables(self) -> impl ExactSizeIterator<Item = Variable<'m>> {
        self.0.variables.ids().map(move |id| Variable::new(self.0, id))
    }
}

impl<'m> Instruction<'m> {
    /// Its position in [`Ssa::instructions`], for tables of your own.
    pub fn index(self) -> usize {
        self.value.0 as usize
    }

    /// What it does.
    pub fn operation(self) -> Operation<'m> {
        let variable = |id| Variable::new(self.module, id);
        match self.module.body[self.value].op {
            Op::Constant(_) => {
                let constant = self.module.body.as_constant(self.value);
                Operation::Constant(
                    constant.map_or([0; 4], |it| it.lanes.map(|lane| it.ty.scalar.lane_to_memory(lane))),
                )
            }
            Op::Undefined => Operation::Undefined,
            Op::Alu(alu) => Operation::Arithmetic(alu.name()),
            Op::Shuffle(shuffle) => {
                Operation::Shuffle([0, 1, 2, 3].map(|lane| (shuffle.get(lane).0 as u8, shuffle.get(lane).1)))
            }
            Op::Phi => Operation::Phi,
            Op::Derivative(derivative) => Operation::Derivative(derivative.name()),
            Op::Load(id) => Operation::Load(variable(id)),
            Op::Store(id) => Operation::Store(variable(id)),
            Op::Atomic(id, op) => Operation::Atomic(variable(id), op.name()),
            Op::ArrayLength(id) => Operation::ArrayLength(variable(id)),
            Op::Interpolate(id, at) => Operation::Interpolate(variable(id), at.name()),
            Op::Handle(id) => Operation::Handle(variable(id)),
            Op::Texture(texture) => match texture.kind {
                TextureKind::Sample => Operation::Texture("sample"),
                TextureKind::SampleClampedToEdge => Operation::Texture("sample_clamped"),
                TextureKind::Gather => Operation::Texture("gather"),
                TextureKind::Fetch => Operation::Texture("fetch"),
                TextureKind::Size => Operation::Texture("size"),
                TextureKind::Levels => Operation::Texture("levels"),
                TextureKind::Samples => Operation::Texture("samples"),
                TextureKind::QueryLod => Operation::Texture("query_lod"),
                TextureKind::Load => Operation::Texture("load"),
                TextureKind::Store => Operation::Texture("store"),
                TextureKind::Atomic(op) => Operation::TextureAtomic(op.name()),
            },
            Op::Barrier(barrier) => Operation::Barrier(barrier.name()),
            Op::Subgroup(op) => Operation::Subgroup(op.kind.name(), op.span.name()),
            Op::Demote => Operation::Demote,
            Op::IsHelper => Operation::IsHelper,
            Op::EmitVertex => Operation::EmitVertex,
            Op::EndPrimitive => Operation::EndPrimitive,
            Op::If => Operation::If,
            Op::Else => Operation::Else,
            Op::EndIf => Operation::EndIf,
            Op::Loop => Operation::Loop,
            Op::EndLoop => Operation::EndLoop,
            Op::Break => Operation::Break,
            Op::Continue => Operation::Continue,
            Op::Discard => Operation::Discard,
        }
    }

    /// The instructions whose values it takes.
    pub fn operands(self) -> impl ExactSizeIterator<Item = Self> {
        self.module.body.operands(self.value).iter().map(move |&value| Self { value, ..self })
    }

    /// The operand of a texture operation that has a role: `texture`, `sampler`, `coordinate`, `reference`, `bias`,
    /// `lod`, `gradient_x`, `gradient_y`, `offset`, `sample`, `component`, `comparand` or `data`.
    pub fn texture_operand(self, role: &str) -> Option<Self> {
        let Op::Texture(texture) = self.module.body[self.value].op else { return None };
        let value = texture.get(base::TextureOperand::from_name(role)?, self.module.body.operands(self.value))?;
        Some(Self { value, ..self })
    }

    /// The type of its value; `None` for stores, handles and control flow.
    pub fn result(self) -> Option<ValueType> {
        let ty = self.module.body[self.value].ty;
        (ty.lanes > 0).then(|| ValueType::new(ty))
    }

    /// Whether the source allows it to run at 16 bits, whatever width it has.
    pub fn is_relaxed(self) -> bool {
        self.module.body[self.value].precision.is_relaxed()
    }

    /// Whether it feeds a `precise` or `invariant` result, and so must not be fused or reassociated.
    pub fn is_exact(self) -> bool {
        self.module.body[self.value].flags.contains(InstFlags::EXACT)
    }
}

impl fmt::Display for Ssa<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&nir::text::print(self.0))
    }
}

impl fmt::Debug for Ssa<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.instructions()).finish()
    }
}

impl fmt::Debug for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operands: Vec<usize> = self.operands().map(Self::index).collect();
        write!(f, "%{} = {:?} {operands:?}", self.index(), self.operation())
    }
}
