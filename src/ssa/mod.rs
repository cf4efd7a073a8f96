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
//! use glsl_compile::{Compiler, LowerPrecision, Options, Source, Stage, ssa::{Arithmetic, Opcode}};
//!
//! let text = "varying mediump vec4 a, b; void main() { gl_FragColor = a * b; }";
//! let mut options = Options::default();
//! options.lower_precision = LowerPrecision::All;
//! let program = Compiler::new().build(&[Source::new("a.frag", Stage::Fragment, text)], &options)?;
//!
//! let mut instructions = program.modules()[0].ssa().instructions();
//! let product = instructions.find(|it| matches!(it.opcode(), Opcode::Arithmetic(Arithmetic::Mul))).unwrap();
//! assert_eq!(product.result().map(|ty| (ty.bits, ty.lanes)), Some((16, 4)));
//! assert_eq!(product.operands().len(), 2);
//! assert_eq!(product.place().map(|place| place.column), Some(57));
//! # Ok::<(), glsl_compile::Log>(())
//! ```
//!
//! `examples/c_back_end` is a whole back end, which turns fragment shaders into C.

mod opcode;
mod operation;
mod qualifiers;
mod types;
mod variable;
mod words;

use std::fmt;

use base::Value;
use nir::{InstFlags, Op};
pub use opcode::{Opcode, TextureAccess};
pub use operation::Operation;
pub use qualifiers::{Memory, Qualifiers};
pub use types::{Member, Number, Opaque, Type, TypeKind, ValueType};
pub use variable::Variable;
pub use words::*;

use crate::{Module, Place};

/// The code of one [`Module`]. It displays as the text of `--emit nir`.
#[derive(Clone, Copy)]
pub struct Ssa<'m>(&'m Module);

/// An instruction, and the value that it gives.
#[derive(Clone, Copy)]
pub struct Instruction<'m> {
    module: &'m Module,
    value: Value,
}

impl<'m> Ssa<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        Self(module)
    }

    /// In program order.
    pub fn instructions(self) -> impl ExactSizeIterator<Item = Instruction<'m>> {
        self.0.code.body.values().map(move |value| Instruction { module: self.0, value })
    }

    /// Everything that lives in memory, including the parts of the interface that are never used.
    pub fn variables(self) -> impl ExactSizeIterator<Item = Variable<'m>> {
        self.0.code.variables.ids().map(move |id| Variable::new(&self.0.code, id))
    }
}

impl<'m> Instruction<'m> {
    /// Its position in [`Ssa::instructions`], for tables of your own.
    pub fn index(self) -> usize {
        self.value.0 as usize
    }

    fn code(self) -> &'m nir::Module {
        &self.module.code
    }

    /// The instructions whose values it takes.
    pub fn operands(self) -> impl ExactSizeIterator<Item = Self> {
        self.code().body.operands(self.value).iter().map(move |&value| Self { value, ..self })
    }

    /// The last operands of a memory access, which lead into its variable. Any other instruction has none.
    pub fn path(self) -> impl ExactSizeIterator<Item = Self> {
        self.code().body.path(self.value).iter().map(move |&value| Self { value, ..self })
    }

    /// The operand of a texture operation that has this role, if it has one.
    pub fn operand_for(self, role: TextureOperand) -> Option<Self> {
        let Op::Texture(texture) = self.code().body[self.value].op else { return None };
        let value = texture.get(role.inner(), self.code().body.operands(self.value))?;
        Some(Self { value, ..self })
    }

    /// The expression that it comes from; `None` for what the compiler has added.
    pub fn place(self) -> Option<Place> {
        Place::of(&self.module.sources, self.code().body.source(self.value).span)
    }

    /// Whether its value follows from constants, uniforms and textures alone, so that a driver may compute it once for each
    /// draw. Its operands are then uniform too, and so is the condition of a phi's branch.
    pub fn is_uniform(self) -> bool {
        self.module.uniformity.get_or_init(|| nir::analysis::Uniformity::of(self.code()).into()).is_uniform(self.value)
    }

    /// The type of its value; `None` for stores, handles and control flow.
    pub fn result(self) -> Option<ValueType> {
        let ty = self.code().body[self.value].ty;
        (ty.lanes > 0).then(|| ValueType::new(ty))
    }

    /// Whether the source allows it to run at 16 bits, whatever width it has.
    pub fn is_relaxed(self) -> bool {
        self.code().body[self.value].precision.is_relaxed()
    }

    /// Whether it feeds a `precise` or `invariant` result, and so must not be fused or reassociated.
    pub fn is_exact(self) -> bool {
        self.code().body[self.value].flags.contains(InstFlags::EXACT)
    }
}

impl fmt::Display for Ssa<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&nir::text::print(&self.0.code))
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
        write!(f, "%{} = {:?} {operands:?}", self.index(), self.opcode())
    }
}
