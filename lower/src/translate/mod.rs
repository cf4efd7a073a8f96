//! Tree IR to SSA. Calls are inlined, small loops unrolled and variables turned into values on the way, so the
//! builder sees constants wherever there are any.

mod builtin;
mod call;
mod else_if;
mod expression;
mod long;
mod loops;
mod memory;
mod opaque;
mod place;
mod products;
mod robust;
mod statement;
mod switch;
mod texture;
mod uncalled;
mod variables;

use base::{Code, Diagnostic, IdVec, Precision, Span, Value, limits};
use builtins::Columns;
use glsl::tree::{Expr, FunctionId, Inferred, Shader, VariableId};
use indexmap::IndexSet;
use nir::{Attributes, Builder, InstFlags, Module, Operands, Options, Rules, Source, Workspace};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::infer::infer;
use crate::origins::Origins;
use crate::usage::Usages;
use statement::Exits;
use variables::Binding;

/// The scalars, vectors, matrix columns and handles of a value, in order.
type Leaves = Columns;
type Outcome<T> = Result<T, Box<Diagnostic>>;

/// A guess that saves most shaders from growing the instruction list more than once.
const INSTRUCTIONS_PER_VARIABLE: usize = 8;

struct Translator<'t, 's, 'a> {
    shader: &'s Shader<'a>,
    builder: &'t mut Builder,
    origins: Origins<'s, 'a>,
    usages: Usages<'s, 'a>,
    variables: IdVec<nir::VariableId, nir::Variable>,
    bindings: IdVec<VariableId, Binding>,
    /// The constant arrays that have been put in memory, by their address in the tree.
    tables: FxHashMap<(*const [u32], base::Type), nir::VariableId>,
    /// For each copy of a struct that holds samplers, the part of a uniform that has them.
    copied_from: FxHashMap<nir::VariableId, (nir::VariableId, Operands)>,
    /// The builtin outputs that no expression has named yet.
    unnamed_outputs: SmallVec<[(VariableId, nir::VariableId); 2]>,
    is_inferred: IdVec<FunctionId, bool>,
    /// Of the function being inlined.
    exits: Exits<'a>,
    /// Variables that were declared early, so that they outlive a guard.
    hoisted: IndexSet<VariableId, FxBuildHasher>,
    unrolls: bool,
    is_robust: bool,
    nodes: u64,
}

pub struct Translation {
    pub module: Module,
    /// Whether a mediump constant that does not fit 16 bits was folded away, where only [`translate_roundings`] shows it.
    pub hides_overflow: bool,
}

/// Translates a shader that has no errors. Everything is 32 bits wide, but for the explicit 16-bit types.
pub fn translate(shader: &Shader<'_>, options: &Options, workspace: &mut Workspace) -> Result<Translation, Diagnostic> {
    if shader.main.is_none() {
        return Err(Diagnostic::error(Code::NoMain, Span::NONE, "the shader has no `main`"));
    }
    translate_body(shader, options, workspace)
}

/// An optimised module for warnings, and not for code: each place where the source lets a phone round is still there.
/// Without a `main`, it runs each function that nothing calls.
pub fn translate_roundings(shader: &Shader<'_>, workspace: &mut Workspace) -> Option<Module> {
    let options = Options::default();
    workspace.builder.keeps_roundings = true;
    let mut module = translate_body(shader, &options, workspace).ok().map(|translation| translation.module);
    module.iter_mut().for_each(|module| nir::optimize(module, &options, workspace));
    workspace.builder.keeps_roundings = false;
    module
}

fn translate_body(
    shader: &Shader<'_>,
    options: &Options,
    workspace: &mut Workspace,
) -> Result<Translation, Diagnostic> {
    let has_exact_results = variables::has_results(shader, variables::is_exact);
    // Which operations must stay exact is known only once the whole body exists.
    workspace.builder.keeps_nans = options.keeps_nans;
    let rules = match (options.optimize, has_exact_results) {
        (false, _) => Rules::None,
        (true, true) => Rules::Exact,
        (true, false) => Rules::Inexact,
    };
    workspace.builder.start(rules, &[], INSTRUCTIONS_PER_VARIABLE * shader.variables.len().min(512));
    let mut translator = Translator {
        shader,
        builder: &mut workspace.builder,
        origins: Origins::new(shader),
        usages: Usages::new(shader),
        variables: IdVec::with_capacity(shader.variables.iter().filter(|it| !it.storage.is_private()).count()),
        bindings: IdVec::filled(Binding::Unbound, shader.variables.len()),
        tables: FxHashMap::default(),
        copied_from: FxHashMap::default(),
        unnamed_outputs: SmallVec::new(),
        is_inferred: IdVec::filled(false, shader.functions.len()),
        exits: Exits::default(),
        hoisted: IndexSet::default(),
        unrolls: options.optimize,
        is_robust: options.robust,
        nodes: 0,
    };
    translator.entry_point().map_err(|refusal| *refusal)?;
    let Translator { variables, origins, copied_from, .. } = translator;
    let mut module = new_module(shader, variables, origins.table, workspace.spare_body());
    workspace.builder.finish(&mut module.body);
    let hides_overflow = workspace.builder.has_folded_out_of_range;
    if !copied_from.is_empty() {
        opaque::retype_copies(&mut module);
    }
    if has_exact_results {
        module.has_precise = variables::has_results(shader, |qualifiers| qualifiers.precise);
        nir::mark_exact(&mut module, workspace);
    }
    Ok(Translation { module, hides_overflow })
}

/// The interface of a shader that has no errors, in a module with no code.
pub fn translate_interface(shader: &Shader<'_>) -> Module {
    let interface = shader.variables.iter().filter(|variable| !variable.storage.is_private());
    let variables = interface.map(|variable| variables::in_memory(variable, variable.constant.map(Box::from)));
    new_module(shader, variables.collect(), IdVec::default(), nir::Body::default())
}

fn new_module(
    shader: &Shader<'_>,
    variables: IdVec<nir::VariableId, nir::Variable>,
    origins: IdVec<base::OriginId, base::Origin>,
    body: nir::Body,
) -> Module {
    Module {
        language: shader.language,
        layout: shader.layout,
        has_precise: false,
        types: shader.types.clone(),
        variables,
        default_block: None,
        flattened: Vec::new(),
        origins,
        holds: Vec::new(),
        body,
    }
}

/// The leaves of a scalar or vector.
#[inline]
fn one(value: Value) -> Leaves {
    Leaves::from_buf_and_len([value; 4], 1)
}

#[cold]
fn refuse<T>(code: Code, span: Span, message: String) -> Outcome<T> {
    Err(Box::new(Diagnostic::error(code, span, message)))
}

impl<'a> Translator<'_, '_, 'a> {
    fn entry_point(&mut self) -> Outcome<()> {
        let held_outputs = self.bind_globals()?;
        if self.is_robust {
            self.clear_interface(&Vec::from_iter(held_outputs.iter().map(|&(_, in_memory)| in_memory)))?;
        }
        infer(self.shader, &mut self.origins, self.shader.initializers, None);
        self.initialize_globals()?;
        match self.shader.main {
            Some(main) => _ = self.inline(main, self.shader.functions[main].span)?,
            None => self.run_uncalled_functions()?,
        }
        self.store_outputs(&held_outputs)
    }

    /// What follows is the work of `expr` itself.
    #[inline]
    fn at(&mut self, expr: &Expr<'a>) {
        self.at_span(expr.span, expr.precision.get());
    }

    #[inline]
    fn at_span(&mut self, span: Span, inferred: Inferred) {
        self.builder.attributes = Attributes {
            precision: inferred.precision.unwrap_or(Precision::High),
            flags: InstFlags::empty(),
            source: Source { span, reason: inferred.reason, variable: None },
        };
    }

    fn span(&self) -> Span {
        self.builder.attributes.source.span
    }

    /// Counts work against the limits on size.
    #[inline]
    fn spend(&mut self, nodes: u64, span: Span) -> Outcome<()> {
        self.nodes += nodes;
        let (limit, unit) = if self.nodes > limits::INLINED_NODES {
            (limits::INLINED_NODES, "nodes")
        } else if self.builder.body().len() > limits::INSTRUCTIONS {
            (limits::INSTRUCTIONS as u64, "instructions")
        } else if self.builder.phi_operands() > limits::PHI_OPERANDS {
            (limits::PHI_OPERANDS as u64, "values carried out of branches and loops")
        } else {
            return Ok(());
        };
        refuse(Code::Limit, span, format!("with its calls inlined, the shader passes the limit of {limit} {unit}"))
    }

    /// Counts the scans for what is assigned, whose results are complete only if this succeeds.
    fn spend_on_usages(&mut self, span: Span) -> Outcome<()> {
        let nodes = self.usages.take_cost();
        self.spend(nodes, span)
    }

    /// Makes sure that one more level of control flow is allowed.
    fn deepen(&self, span: Span) -> Outcome<()> {
        let limit = limits::CONTROL_FLOW_DEPTH;
        if self.builder.depth() + 1 < limit {
            return Ok(());
        }
        refuse(Code::Limit, span, format!("branches and loops nest deeper than the limit of {limit} levels"))
    }

    /// Builds `arm(true)` where the condition holds and `arm(false)` where it does not.
    fn branch(
        &mut self,
        condition: Value,
        span: Span,
        mut arm: impl FnMut(&mut Self, bool) -> Outcome<()>,
    ) -> Outcome<()> {
        if let Some(truth) = self.builder.known_condition(condition) {
            return arm(self, truth);
        }
        self.begin_if(condition, span)?;
        arm(self, true)?;
        self.builder.begin_else();
        arm(self, false)?;
        self.end_if(span)
    }

    /// Each level of a deep nest merges all that changed inside it, with no statement in between to count that.
    fn end_if(&mut self, span: Span) -> Outcome<()> {
        self.builder.end_if();
        self.spend(0, span)
    }

    fn begin_if(&mut self, condition: Value, span: Span) -> Outcome<()> {
        self.deepen(span)?;
        self.at_span(span, Inferred::NONE);
        self.builder.begin_if(condition);
        Ok(())
    }
}
