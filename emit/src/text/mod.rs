//! Writes a module as GLSL, HLSL, MSL or WGSL: one walker over the structured SSA, with a dialect for each language.
//!
//! [`adapt`] rewrites what a dialect can say only in another way, [`plan`] decides which values become variables, and
//! the rest of this folder spells them. Whatever a dialect lacks is refused through [`Emitter::refuse`], after which
//! the text is thrown away.

mod adapt;
mod alu;
mod alu_table;
mod atomic;
mod barrier;
mod body;
mod buffer;
mod byte_buffer;
mod expr;
mod helpers;
mod interface;
mod literal;
mod memory;
mod names;
mod plan;
mod precision;
mod size_formula;
mod statement;
mod texture;
mod types;
mod usage;
mod values;

use std::cell::Cell;
use std::fmt::Display;

use base::{Code, Diagnostic, IdVec, Name, Span, Stage, StructId, Value};
use indexmap::IndexSet;
use nir::{Body, Module, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

use memory::Access;
use names::Names;
use plan::Plan;
use statement::Statement;
use types::Home;
use usage::Usage;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    VulkanGlsl,
    /// GLSL ES in the source's version. Unlike the others, it takes a module that is neither laid out nor narrowed.
    GlslEs,
    Hlsl,
    Msl,
    Wgsl,
}

impl Target {
    fn name(self) -> &'static str {
        ["Vulkan GLSL", "OpenGL ES GLSL", "HLSL", "MSL", "WGSL"][self as usize]
    }

    fn dialect(self) -> Dialect {
        match self {
            Self::VulkanGlsl | Self::GlslEs => Dialect::Glsl,
            Self::Hlsl => Dialect::Hlsl,
            Self::Msl => Dialect::Msl,
            Self::Wgsl => Dialect::Wgsl,
        }
    }

    /// Without them, explicit 16-bit integers are computed at 32 bits and wrapped.
    pub fn has_16_bit_integers(self) -> bool {
        matches!(self, Self::VulkanGlsl | Self::Msl)
    }
}

/// In the order of the columns of every table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dialect {
    Glsl,
    Hlsl,
    Msl,
    Wgsl,
}

pub fn write(module: &Module, target: Target) -> Result<String, Diagnostic> {
    let module = &*adapt::adapt(module, target.dialect());
    let mut emitter = Emitter::new(module, target);
    let stage = module.language.stage;
    if emitter.dialect != Dialect::Glsl && !matches!(stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
        let mut spans = module.body.values().map(|value| module.body.source(value).span);
        emitter.span = spans.find(|span| !span.is_none()).unwrap_or(Span::NONE);
        emitter.refuse(format_args!("a {stage} shader"));
    }
    let text = if emitter.error.is_none() { emitter.shader() } else { String::new() };
    emitter.error.map_or(Ok(text), Err)
}

struct Emitter<'m> {
    module: &'m Module,
    body: &'m Body,
    target: Target,
    dialect: Dialect,
    stage: Stage,
    plan: Plan,
    usage: Usage,
    names: Names,

    accesses: IdVec<VariableId, Access>,
    /// The name of each variable of the plan that has been declared.
    locals: FxHashMap<Value, Name>,
    structs: FxHashMap<(StructId, Home), Name>,
    /// In GLSL ES, the structs of the interface, which other stages know by name.
    kept_structs: FxHashSet<StructId>,
    members: FxHashMap<StructId, Vec<Name>>,
    spec_constants: FxHashMap<u32, String>,
    /// Helper functions and padding structs, by the name that they asked for.
    generated: FxHashMap<String, Name>,

    /// GLSL's `#extension` names, WGSL's `enable` names, or what HLSL needs beyond shader model 6.2.
    extensions: IndexSet<&'static str>,
    has_16_bit_floats: Cell<bool>,
    has_16_bit_integers: Cell<bool>,
    has_non_finite: bool,
    helper_text: String,
    struct_text: String,
    global_text: String,
    /// The statements of the innermost open block.
    statements: Vec<Statement>,

    /// What is being written, for a refusal.
    span: Span,
    error: Option<Diagnostic>,
}

impl<'m> Emitter<'m> {
    fn new(module: &'m Module, target: Target) -> Self {
        Self {
            module,
            body: &module.body,
            target,
            dialect: target.dialect(),
            stage: module.language.stage,
            plan: Plan::new(module, target),
            usage: Usage::of(module),
            names: Names::new(target.dialect()),
            accesses: IdVec::filled(Access::default(), module.variables.len()),
            locals: FxHashMap::default(),
            structs: FxHashMap::default(),
            kept_structs: FxHashSet::default(),
            members: FxHashMap::default(),
            spec_constants: FxHashMap::default(),
            generated: FxHashMap::default(),
            extensions: IndexSet::new(),
            has_16_bit_floats: Cell::new(false),
            has_16_bit_integers: Cell::new(false),
            has_non_finite: false,
            helper_text: String::new(),
            struct_text: String::new(),
            global_text: String::new(),
            statements: Vec::new(),
            span: Span::NONE,
            error: None,
        }
    }

    /// This dialect's column of a row.
    fn pick<T: Copy>(&self, row: [T; 4]) -> T {
        row[self.dialect as usize]
    }

    fn is_es(&self) -> bool {
        self.target == Target::GlslEs
    }

    /// Reports the first construct that the target cannot express.
    #[cold]
    fn refuse(&mut self, construct: impl Display) {
        let message = format!("{} output cannot express {construct}", self.target.name());
        self.error.get_or_insert(Diagnostic::error(Code::UnsupportedInTarget, self.span, message));
    }

    fn point_at(&mut self, span: Span) {
        if !span.is_none() {
            self.span = span;
        }
    }
}
