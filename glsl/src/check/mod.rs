//! The checker: one walk over the syntax tree that applies every compile-time rule and builds the tree IR.
//!
//! A construct with an error gives `None`, and whatever holds it stays silent. The tree of a shader with errors is
//! therefore incomplete, and only good for being dropped.

mod access;
mod block_placement;
mod blocks;
mod builtin_calls;
mod builtin_variables;
mod call_graph;
mod calls;
mod constants;
mod constructors;
mod declarations;
mod expressions;
mod functions;
mod initializer_lists;
mod late_sizes;
mod layout;
mod long_integers;
mod long_vectors;
mod non_uniform;
mod operators;
mod permissions;
mod pixel_local;
mod precision;
mod printing;
mod qualifiers;
mod redeclarations;
mod references;
mod report;
mod scope;
mod specialized_sizes;
mod stage_layout;
mod statements;
mod types;
mod uniforms;
mod variables;
mod varyings;
mod yuv;

use base::{
    Code, Diagnostics, Dialect, Extension, IdVec, Language, Span, Stage, StageLayout, Storage, StructId, Types, feature,
};
use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::{Declaration, PragmaKind, Site, Symbol, TranslationUnit};

use self::blocks::BlockDefaults;
use self::call_graph::CallSite;
use self::functions::FunctionFacts;
use self::late_sizes::LateSizes;
pub(crate) use self::report::{counted, tolerate};
use self::scope::Scopes;
use self::statements::Context;
use self::types::Holds;
use self::variables::VariableFacts;
use crate::Options;
use crate::claims::{Claim, overlaps};
use crate::declarations::Declarations;
use crate::tally::Tally;
use crate::tree::{Expr, Function, FunctionId, Shader, Stmt, Variable, VariableId};

/// Checks a shader. The result means something only if no error was added to `diagnostics`.
pub fn check<'a>(
    arena: &'a Bump,
    unit: &TranslationUnit<'a>,
    options: &Options<'_>,
    diagnostics: &mut Diagnostics,
) -> Shader<'a> {
    let earlier_errors = diagnostics.error_count();
    let (shader, late_sizes) = Checker::new(arena, unit, options, diagnostics, None).run();
    if late_sizes.is_none() || diagnostics.error_count() > earlier_errors {
        return shader;
    }
    // A few arrays get their size only after their uses. A second walk gives those uses their final types.
    let mut repeated = Diagnostics::default();
    let (shader, _) = Checker::new(arena, unit, options, &mut repeated, late_sizes).run();
    let errors = repeated.into_vec().into_iter().filter(|it| it.severity == base::Severity::Error);
    errors.for_each(|error| diagnostics.push(error));
    shader
}

struct Checker<'a, 'c> {
    arena: &'a Bump,
    unit: &'c TranslationUnit<'a>,
    options: Options<'c>,
    diagnostics: &'c mut Diagnostics,
    language: Language,
    needed_dialect: Dialect,

    layout: StageLayout,
    types: Types,
    variables: IdVec<VariableId, Variable<'a>>,
    functions: IdVec<FunctionId, Function<'a>>,
    declarations: Declarations<'a>,
    main: Option<FunctionId>,
    /// The statements of every open block, with the global initialisers at the bottom.
    pending: Vec<Stmt<'a>>,

    scopes: Scopes,
    context: Context,
    facts: IdVec<VariableId, VariableFacts>,
    function_facts: IdVec<FunctionId, FunctionFacts>,
    struct_holds: IdVec<StructId, Holds>,
    /// The index of each member that the source declares.
    members: FxHashMap<(StructId, Symbol), u32>,
    /// `uint64_t`, `int64_t`, `u64vec2`, `i64vec2` and so on, once they are used.
    long_types: [Option<StructId>; 8],
    referents: FxHashMap<StructId, references::Referent>,
    /// `yuvCscStandardEXT`, once it is used.
    yuv_standard: Option<StructId>,
    pixel_local: pixel_local::Facts,
    call_sites: Vec<CallSite>,
    /// Whether the function being checked has had a `return`.
    has_returned: bool,
    /// Scalars in the aggregate constants made or compared so far.
    constant_scalars: u64,

    claims: Vec<Claim<Span>>,
    uniform_locations: Tally,
    /// The next offset in each atomic counter binding.
    counter_offsets: FxHashMap<u32, u32>,
    uniform_defaults: BlockDefaults,
    buffer_defaults: BlockDefaults,
    /// The first `layout` item that set each property of the stage.
    stage_items: layout::Items<'a>,
    push_constants: Option<Span>,
    depth_write: Option<Span>,
    /// The first use of `gl_FragColor` or `gl_FragData`.
    color_output: Option<(VariableId, Span)>,
    /// Where `out gl_PerVertex { ... };` chose which builtin outputs exist.
    per_vertex_outputs: Option<Span>,
    redeclarations: Vec<crate::tree::Redeclaration<'a>>,
    /// A variable for each lane of `gl_WorkGroupSize`, if any is specialised.
    workgroup_lanes: Option<[VariableId; 3]>,
    /// The initialiser of each `const` that is computed from specialisation constants.
    specialized_values: FxHashMap<VariableId, &'a Expr<'a>>,
    has_write_only: bool,
    /// How many values that are `nonuniformEXT` have been met. One is in an expression if this grows meanwhile.
    non_uniform_uses: u32,
    has_non_uniform_parameter: bool,
    /// On the second walk, what the first one found.
    known_sizes: Option<LateSizes>,
    found_sizes: LateSizes,
    /// The declarator of each variable whose size its indices are still deciding.
    implicitly_sized: FxHashMap<VariableId, Site>,
    /// The same for the members of blocks, by where they are declared.
    implicitly_sized_members: FxHashMap<Span, Site>,
    /// Whether an array was used before it had its size.
    has_late_use: bool,
}

impl<'a, 'c> Checker<'a, 'c> {
    fn new(
        arena: &'a Bump,
        unit: &'c TranslationUnit<'a>,
        options: &Options<'c>,
        diagnostics: &'c mut Diagnostics,
        known_sizes: Option<LateSizes>,
    ) -> Self {
        let [uniform_defaults, buffer_defaults] = BlockDefaults::initial(unit.language.dialect);
        // About one variable is declared for each distinct name.
        let (variables, functions) =
            (unit.names.len(), unit.declarations.iter().filter(|it| matches!(it, Declaration::Function(_))).count());
        Self {
            arena,
            unit,
            options: *options,
            diagnostics,
            language: unit.language,
            needed_dialect: unit.language.dialect,
            layout: StageLayout::default(),
            types: Types::default(),
            variables: IdVec::with_capacity(variables),
            functions: IdVec::with_capacity(functions),
            declarations: Declarations { table: IdVec::with_capacity(variables), prototypes: Vec::new() },
            main: None,
            pending: Vec::with_capacity(64),
            scopes: Scopes::new(unit.names.len()),
            context: Context::default(),
            facts: IdVec::with_capacity(variables),
            function_facts: IdVec::with_capacity(functions),
            struct_holds: IdVec::default(),
            members: FxHashMap::default(),
            long_types: [None; 8],
            referents: FxHashMap::default(),
            yuv_standard: None,
            pixel_local: pixel_local::Facts::default(),
            call_sites: Vec::new(),
            has_returned: false,
            constant_scalars: 0,
            claims: Vec::new(),
            uniform_locations: Tally::uniform_locations(),
            counter_offsets: FxHashMap::default(),
            uniform_defaults,
            buffer_defaults,
            stage_items: layout::Items::default(),
            push_constants: None,
            depth_write: None,
            color_output: None,
            per_vertex_outputs: None,
            redeclarations: Vec::new(),
            workgroup_lanes: None,
            specialized_values: FxHashMap::default(),
            has_write_only: false,
            non_uniform_uses: 0,
            has_non_uniform_parameter: false,
            known_sizes,
            found_sizes: LateSizes::default(),
            implicitly_sized: FxHashMap::default(),
            implicitly_sized_members: FxHashMap::default(),
            has_late_use: false,
        }
    }

    /// The shader, and the sizes to walk it again with if some array is still without one.
    fn run(mut self) -> (Shader<'a>, Option<LateSizes>) {
        self.check_stage_exists();
        self.predeclare_precisions();
        self.predeclare_depth_range();
        for &declaration in self.unit.declarations {
            if !self.has_given_up() {
                self.declaration(declaration);
            }
        }
        self.check_call_graph();
        self.finish_fragment_outputs();
        self.finish_yuv_output();
        self.finish_pixel_local();
        self.finish_non_uniform();
        self.check_claims();
        let all_outputs_invariant = self.apply_invariant_pragma();
        let late_sizes = self.late_sizes();
        let initializers = self.arena.alloc_slice_copy(&self.pending);
        let Self { language, layout, types, variables, functions, main, redeclarations, unit, .. } = self;
        let shader = Shader {
            language,
            needed_dialect: self.needed_dialect,
            layout,
            types,
            variables,
            functions,
            declarations: self.declarations,
            initializers,
            main,
            all_outputs_invariant,
            broadcasts_color: language.extensions.without(unit.warned_extensions).contains(Extension::DrawBuffers),
            redeclarations,
            end: unit.end,
        };
        (shader, late_sizes)
    }

    fn declaration(&mut self, declaration: Declaration<'a>) {
        match declaration {
            Declaration::Variables(variables) => self.variable_declaration(variables),
            Declaration::Function(function) => self.function(function),
            Declaration::Block(block) => self.block(block),
            Declaration::DefaultPrecision(statement) => self.default_precision(statement),
            Declaration::Requalify(statement) if statement.names.is_empty() => self.default_layout(statement),
            Declaration::Requalify(statement) => self.requalify(statement),
        };
    }

    fn check_stage_exists(&mut self) {
        let (feature, what) = match self.language.stage {
            Stage::Vertex | Stage::Fragment => return,
            Stage::Compute => (feature::COMPUTE_SHADERS, "compute shaders"),
            Stage::Geometry => (feature::GEOMETRY_SHADERS, "geometry shaders"),
            Stage::TessControl | Stage::TessEvaluation => (feature::TESSELLATION_SHADERS, "tessellation shaders"),
            other => unreachable!("no version has the {other} stage"),
        };
        self.require(feature, self.unit.end, what);
    }

    fn check_claims(&mut self) {
        let mut claims = std::mem::take(&mut self.claims);
        // Two vectors may overlap in several lanes.
        let mut reported = FxHashSet::default();
        for [first, second] in overlaps(&mut claims) {
            let (earlier, later) = (first.owner.min(second.owner), first.owner.max(second.owner));
            if !reported.insert((earlier, later)) {
                continue;
            }
            self.error(Code::Overlap, later, format!("{} is already taken", second.space.describe(second.range.start)))
                .label(earlier, "taken here");
        }
    }

    /// `#pragma STDGL invariant(all)`. Gives whether the shader has it.
    fn apply_invariant_pragma(&mut self) -> bool {
        let Some(pragma) = self.unit.pragmas.iter().find(|pragma| pragma.kind == PragmaKind::InvariantAll) else {
            return false;
        };
        if self.language.stage == Stage::Fragment && self.has(feature::NO_FRAGMENT_INVARIANT_ALL) {
            self.error(Code::Qualifier, pragma.span, "`invariant(all)` cannot be used in a fragment shader");
        }
        for variable in self.variables.iter_mut().filter(|variable| variable.storage == Storage::Output) {
            variable.qualifiers.invariant = true;
            if let base::Type::Struct(id) = self.types.innermost(variable.ty)
                && self.types[id].block.is_some()
            {
                self.types[id].members.iter_mut().for_each(|member| member.qualifiers.invariant = true);
            }
        }
        true
    }
}
