//! Tree IR to SSA. Calls are inlined, small loops unrolled and variables turned into values on the way, so the
//! builder sees constants wherever there are any.

mod builtin;
mod call;
mod chain;
mod expression;
mod loops;
mod memory;
mod opaque;
mod place;
mod statement;
mod switch;
mod texture;
mod variables;

use base::{Code, Diagnostic, IdVec, Precision, Span, Value, limits};
use builtins::Columns;
use glsl::tree::{Expr, FunctionId, Inferred, Shader, VariableId};
use indexmap::IndexSet;
use nir::{Attributes, Builder, InstFlags, Module, Operands, Options, Rules, Source, Trail, Workspace};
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
    nodes: u64,
}

/// Translates a shader that has no errors. Everything is 32 bits wide, but for the explicit 16-bit types. The trail
/// records what was folded away, for hazard warnings.
pub fn translate(
    shader: &Shader<'_>,
    options: &Options,
    workspace: &mut Workspace,
) -> Result<(Module, Trail), Diagnostic> {
    let main = shader.main.ok_or_else(|| Diagnostic::error(Code::NoMain, Span::NONE, "the shader has no `main`"))?;
    let has_exact_results = variables::has_exact_results(shader);
    // Which operations must stay exact is known only once the whole body exists.
    let rules = match (options.optimize, has_exact_results) {
        (false, _) => Rules::None,
        (true, true) => Rules::Exact,
        (true, false) => Rules::Inexact,
    };
    workspace.builder.start(rules, &[], INSTRUCTIONS_PER_VARIABLE * shader.variables.len().min(512));
    workspace.builder.trail = Some(Trail::default());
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
        nodes: 0,
    };
    translator.entry_point(main).map_err(|refusal| *refusal)?;
    let Translator { variables, origins, copied_from, .. } = translator;
    let mut module = new_module(shader, variables, origins.table, workspace.spare_body());
    workspace.builder.finish(&mut module.body);
    if !copied_from.is_empty() {
        opaque::retype_copies(&mut module);
    }
    if has_exact_results {
        nir::mark_exact(&mut module, workspace);
    }
    Ok((module, workspace.builder.trail.take().unwrap_or_default()))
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
        types: shader.types.clone(),
        variables,
        default_block: None,
        flattened: Vec::new(),
        origins,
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
    fn entry_point(&mut self, main: FunctionId) -> Outcome<()> {
        let held_outputs = self.bind_globals()?;
        infer(self.shader, &mut self.origins, self.shader.initializers, None);
        self.initialize_globals()?;
        self.inline(main, self.shader.functions[main].span)?;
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
