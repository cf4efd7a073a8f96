//! Assigns descriptor sets and bindings.

use base::{Code, Diagnostic, Diagnostics, Dialect, Order, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lay_out::{Options, in_pipeline_order};
use super::{DEFAULT_BLOCK_NAME, ResourceKind};
use crate::{Module, VariableId};

/// OpenGL numbers each of these separately. The index of each but the last is its set, when each has its own.
const KINDS: [&str; 5] = ["uniform block", "sampler", "image", "storage buffer", "atomic counter"];

const UNIFORM_BLOCKS: u32 = 0;
const SAMPLERS: u32 = 1;
const IMAGES: u32 = 2;
const STORAGE_BUFFERS: u32 = 3;

/// WebGPU and Vulkan promise only four sets, so counters then join the storage buffers, with their bindings raised.
const COUNTERS: u32 = 4;
const FIRST_COUNTER_BINDING: u32 = 16;

fn numbered_as(kind: ResourceKind) -> Option<u32> {
    match kind {
        ResourceKind::DefaultBlock | ResourceKind::UniformBlock => Some(UNIFORM_BLOCKS),
        ResourceKind::CombinedSampler | ResourceKind::Texture | ResourceKind::Sampler => Some(SAMPLERS),
        ResourceKind::Image | ResourceKind::SubpassInput => Some(IMAGES),
        ResourceKind::StorageBlock => Some(STORAGE_BUFFERS),
        ResourceKind::AtomicCounters => Some(COUNTERS),
        ResourceKind::PushConstants => None,
    }
}

/// A resource as one stage declares it.
#[derive(Clone, Copy)]
struct Declaration {
    module: usize,
    /// `None` for the default block.
    variable: Option<VariableId>,
    kind: u32,
    set: Option<u32>,
    binding: Option<u32>,
    /// The index of the first declaration of the same resource, which speaks for all of them.
    first: usize,
}

type Declarations = SmallVec<[Declaration; 16]>;

/// An explicit binding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    /// The set, and the binding in it.
    place: (u32, u32),
    kind: u32,
    declaration: usize,
}

/// In order.
type Claims = SmallVec<[Claim; 16]>;

pub(super) fn assign(modules: &mut [Module], options: &Options, diagnostics: &mut [Diagnostics]) {
    let set_per_kind = options.set_per_kind;
    let mut declarations = declarations(modules);
    if modules.len() > 1 {
        unite(&mut declarations, modules);
    }
    note_units(&declarations, modules);
    let base_of = |declaration: &Declaration, modules: &[Module]| binding_base(declaration, modules, options);
    for index in 0..declarations.len() {
        let base = base_of(&declarations[index], modules);
        declarations[index].binding = declarations[index].binding.map(|binding| binding.saturating_add(base));
    }
    part_shared_units(&mut declarations, modules, options, diagnostics);
    if set_per_kind {
        raise_counters(&mut declarations);
    }
    let mut claimed = claims(&declarations, set_per_kind);
    let first_collision = collision(&claimed);
    let per_kind = set_per_kind || first_collision.is_some();
    if let Some(pair) = first_collision {
        let as_written = declarations.clone();
        if !set_per_kind {
            raise_counters(&mut declarations);
        }
        claimed = claims(&declarations, true);
        let (pair, outcome) = match collision(&claimed) {
            None => (
                pair,
                "each kind of resource moves to its own set: 0 uniform blocks, 1 samplers, 2 images, 3 storage buffers and, from binding 16, atomic counters",
            ),
            Some(pair) => (pair, "a `set` is explicit, so both are kept; no pipeline can use the two together"),
        };
        let pair = pair.map(|index| as_written[index]);
        diagnostics[pair[1].module]
            .push(warning(modules, pair, "Vulkan numbers all kinds together").with_note(outcome));
    }

    // The next binding to try in each set, from each base.
    let mut cursors: SmallVec<[((u32, u32), u32); 8]> = SmallVec::new();
    for index in 0..declarations.len() {
        let Declaration { module, variable, first, .. } = declarations[index];
        let shared = &mut declarations[first];
        let (set, base) = (set_of(shared, per_kind), base_of(shared, modules));
        let binding = *shared.binding.get_or_insert_with(|| {
            let cursor = cursors.iter().position(|&(known, _)| known == (set, base)).unwrap_or_else(|| {
                cursors.push(((set, base), base));
                cursors.len() - 1
            });
            // All that another cursor has passed is taken.
            let is_passed =
                |binding| cursors.iter().any(|&((known, start), end)| known == set && (start..end).contains(&binding));
            let is_claimed = |binding| claimed.binary_search_by_key(&(set, binding), |claim| claim.place).is_ok();
            let free = (cursors[cursor].1..).find(|&binding| !is_claimed(binding) && !is_passed(binding)).unwrap_or(0);
            cursors[cursor].1 = free + 1;
            free
        });
        let module = &mut modules[module];
        if let Some(variable) = variable {
            let layout = &mut module.variables[variable].qualifiers.layout;
            (layout.set, layout.binding) = (Some(set), Some(binding));
        } else if let Some(block) = &mut module.default_block {
            (block.set, block.binding) = (set, binding);
        }
    }
}

fn binding_base(declaration: &Declaration, modules: &[Module], options: &Options) -> u32 {
    let module = &modules[declaration.module];
    let column = match declaration.variable.and_then(|id| module.resource_kind(&module.variables[id])) {
        None | Some(ResourceKind::DefaultBlock | ResourceKind::UniformBlock) => 0,
        Some(ResourceKind::StorageBlock | ResourceKind::AtomicCounters) => 1,
        Some(ResourceKind::Image) => 2,
        Some(ResourceKind::Texture | ResourceKind::SubpassInput) => 3,
        Some(ResourceKind::Sampler) => 4,
        Some(ResourceKind::CombinedSampler | ResourceKind::PushConstants) => return 0,
    };
    options.binding_bases[module.language.stage as usize][column]
}

/// To OpenGL ES, a binding is the unit or binding point that the resource starts on, wherever its descriptor goes.
fn note_units(declarations: &Declarations, modules: &mut [Module]) {
    for &Declaration { module, variable, first, .. } in declarations {
        if let Some(variable) = variable.filter(|_| modules[module].language.dialect == Dialect::Gles) {
            modules[module].variables[variable].qualifiers.layout.unit = declarations[first].binding;
        }
    }
}

/// Two samplers that start on one unit are still two: `glUniform1i` can move either. So each needs its own descriptor.
/// Stages that are only neighbours may mean one texture by two names, and are taken at their word.
fn part_shared_units(
    declarations: &mut Declarations,
    modules: &[Module],
    options: &Options,
    diagnostics: &mut [Diagnostics],
) {
    if declarations.iter().filter(|declaration| declaration.binding.is_some()).nth(1).is_none() {
        return;
    }
    let mut declarers = vec![0u32; declarations.len()];
    for declaration in &*declarations {
        declarers[declaration.first] |= if options.are_compiled_apart { 1 << declaration.module } else { 1 };
    }
    // For each kind and binding: its first owner, and the stages that have one.
    let mut owners = FxHashMap::<(u32, u32), (usize, u32)>::default();
    for index in 0..declarations.len() {
        let declaration @ Declaration { module, kind, first, .. } = declarations[index];
        let can_move = kind == SAMPLERS || kind == UNIFORM_BLOCKS && options.rebinds_blocks;
        let is_unit = first == index && can_move && modules[module].language.dialect == Dialect::Gles;
        let Some(binding) = declaration.binding.filter(|_| is_unit) else { continue };
        let (owner, stages) = owners.entry((kind, binding)).or_insert((index, 0));
        if *stages & declarers[index] == 0 {
            *stages |= declarers[index];
            continue;
        }
        declarations[index].binding = None;
        // A driver reads the reflection anyway.
        if !options.rebinds_blocks {
            let warning =
                warning(modules, [declarations[*owner], declaration], "OpenGL ES can move each to another unit");
            diagnostics[module]
                .push(warning.with_note("the second gets a free binding; with `--dialect vulkan` they share one"));
        }
    }
}

fn set_of(declaration: &Declaration, per_kind: bool) -> u32 {
    declaration.set.unwrap_or(if per_kind { declaration.kind.min(STORAGE_BUFFERS) } else { 0 })
}

/// The counters start higher still if a storage buffer is in their way.
fn raise_counters(declarations: &mut Declarations) {
    let bindings_of = |kind| declarations.iter().filter(move |it| it.kind == kind).filter_map(|it| it.binding);
    let last_buffer = bindings_of(STORAGE_BUFFERS).max();
    let first = last_buffer.map_or(0, |last| last.saturating_add(1)).max(FIRST_COUNTER_BINDING);
    for counters in declarations.iter_mut().filter(|it| it.kind == COUNTERS) {
        counters.binding = counters.binding.map(|binding| binding.saturating_add(first));
    }
}

/// The default blocks come first.
fn declarations(modules: &[Module]) -> Declarations {
    let (order, mut all) = (in_pipeline_order(modules), Declarations::new());
    for &module in order.iter().filter(|&&module| modules[module].default_block.is_some()) {
        all.push(Declaration {
            module,
            variable: None,
            kind: UNIFORM_BLOCKS,
            set: None,
            binding: None,
            first: all.len(),
        });
    }
    for module in order {
        for (id, variable) in modules[module].variables.entries() {
            if let Some(kind) = modules[module].resource_kind(variable).and_then(numbered_as) {
                let base::Layout { set, binding, .. } = variable.qualifiers.layout;
                all.push(Declaration { module, variable: Some(id), kind, set, binding, first: all.len() });
            }
        }
    }
    all
}

/// Finds the resources that several stages declare. What one stage says of a set or binding holds for the others.
fn unite(declarations: &mut Declarations, modules: &[Module]) {
    let mut firsts = FxHashMap::default();
    for index in 0..declarations.len() {
        let later = declarations[index];
        let module = &modules[later.module];
        let key = later.variable.map_or((UNIFORM_BLOCKS, DEFAULT_BLOCK_NAME, None, None), |id| {
            let variable = &module.variables[id];
            let count = module.types.child_count(variable.ty).filter(|_| matches!(variable.ty, Type::Array(_)));
            (later.kind, module.interface_name(variable), module.types.innermost(variable.ty).opaque(), count)
        });
        let at = *firsts.entry(key).or_insert(index);
        let first = &mut declarations[at];
        let agree = |a: Option<u32>, b: Option<u32>| a.zip(b).is_none_or(|(a, b)| a == b);
        if agree(first.set, later.set) && agree(first.binding, later.binding) {
            (first.set, first.binding) = (first.set.or(later.set), first.binding.or(later.binding));
            declarations[index].first = at;
        }
    }
}

fn claims(declarations: &Declarations, per_kind: bool) -> Claims {
    let firsts = declarations.iter().enumerate().filter(|&(index, declaration)| declaration.first == index);
    let mut claims: Claims = firsts
        .filter_map(|(declaration, it)| {
            Some(Claim { place: (set_of(it, per_kind), it.binding?), kind: it.kind, declaration })
        })
        .collect();
    claims.order();
    claims
}

/// Two declarations of different kinds with one set and binding. Those of one kind may share, as in OpenGL.
fn collision(claims: &Claims) -> Option<[usize; 2]> {
    let [a, b] = claims.array_windows().find(|[a, b]| a.place == b.place && a.kind != b.kind)?;
    Some([a.declaration.min(b.declaration), a.declaration.max(b.declaration)])
}

#[cold]
fn warning(modules: &[Module], pair: [Declaration; 2], why: &str) -> Diagnostic {
    let [(first, first_span), (second, second_span)] = pair.map(|declaration| {
        let module = &modules[declaration.module];
        let variable = &module.variables[declaration.variable.expect("the default block has no explicit binding")];
        let name = match module.block_of(variable) {
            Some(block) if module.resource_kind(variable) == Some(ResourceKind::AtomicCounters) => {
                &module.types[block].members[0].name
            }
            _ => module.interface_name(variable),
        };
        (format!("{} `{name}`", KINDS[declaration.kind as usize]), variable.span)
    });
    let binding = pair[1].binding.unwrap_or(0);
    let message = format!("{first} and {second} both have binding {binding}, but {why}");
    let warning = Diagnostic::warning(Code::BindingCollision, second_span, message);
    // A span means something only in its own stage's source.
    if pair[0].module == pair[1].module { warning.with_label(first_span, "the same binding") } else { warning }
}
