//! WGSL allows a barrier only where it can prove that the whole workgroup arrives. GLSL leaves that to the author.
//!
//! A condition that decides whether a barrier runs may come from writable memory, which WGSL never trusts. One
//! invocation then tells the others, through `workgroupUniformLoad`. One that comes from the invocation's own number
//! cannot be mended so, and is refused.

use std::collections::BTreeSet;

use base::{Barrier, IdVec, MemoryAccess, Qualifiers, Storage, SystemValue, TextureKind, Value, VectorType};
use nir::analysis::{Loops, Uses};
use nir::{Body, Module, Op, Structure, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::text::draft::Draft;
use crate::text::expr::Expr;
use crate::text::interface::Entry;
use crate::text::interface::resources::{Block, Class};
use crate::text::statement::Statement;

/// The branches whose conditions are shared, and the means to share them.
pub(super) struct Agreement {
    branches: FxHashSet<Value>,
    /// The index of the invocation in its workgroup.
    index: Expr,
    /// A bool in shared memory.
    flag: Expr,
}

impl Agreement {
    /// `None` if every barrier is provably in uniform control flow, or the shader is refused.
    pub fn declare(draft: &mut Draft, entry: &mut Entry) -> Option<Self> {
        if !draft.usage.barriers.contains(&Barrier::Execution) {
            return None;
        }
        let module = draft.module;
        let body = &module.body;
        let flow = Flow::of(module);
        let varies = flow.spread(|value| differs_by_invocation(draft, value));
        if let Some(&branch) = flow.guards.iter().find(|&&branch| varies[branch]) {
            [body.operands(branch)[0], branch].into_iter().for_each(|value| draft.point_at(body.source(value).span));
            draft.refuse("a `barrier()` whose branch or loop has a condition that depends on the invocation");
            return None;
        }
        let is_writable = |id| match module.variables[id].storage {
            Storage::Buffer => Block::of(draft, id, &[id]).class == Class::WriteBuffer,
            Storage::Uniform => {
                let Qualifiers { layout, memory, .. } = module.variables[id].qualifiers;
                layout.format.is_some() && !memory.contains(MemoryAccess::READONLY)
            }
            storage => storage == Storage::Shared,
        };
        let writable: IdVec<VariableId, bool> = module.variables.ids().map(is_writable).collect();
        let is_untrusted = flow.spread(|value| loaded_variable(body, value).is_some_and(|id| writable[id]));
        let branches: FxHashSet<Value> = flow.guards.into_iter().filter(|&branch| is_untrusted[branch]).collect();
        if branches.is_empty() {
            return None;
        }
        let flag = Expr::name(draft.names.claim("agreed"), VectorType::BOOL);
        draft.global(format!("var<workgroup> {flag}: bool"));
        Some(Self { branches, index: invocation_index(draft, entry), flag })
    }

    /// The condition of a branch, as the first invocation finds it if it must be shared.
    pub fn condition(&self, draft: &mut Draft, branch: Value, condition: Expr) -> Expr {
        if !self.branches.contains(&branch) {
            return condition;
        }
        let is_first = self.index.infix("==", &draft.number(VectorType::U32, 0.0));
        let tell = Statement::Line(format!("{} = {condition}", self.flag));
        draft.statements.push(Statement::If(is_first, [vec![tell], Vec::new()]));
        Expr::call("workgroupUniformLoad", &[self.flag.prefix("&")], VectorType::BOOL)
    }
}

fn invocation_index(draft: &mut Draft, entry: &mut Entry) -> Expr {
    let variables = &draft.module.variables;
    let declared =
        variables.ids().find(|&id| variables[id].qualifiers.system == Some(SystemValue::LocalInvocationIndex));
    if let Some(id) = declared.filter(|&id| draft.usage.is_accessed(id)) {
        return draft.accesses[id].root.clone();
    }
    let name = draft.names.claim("LocalInvocationIndex");
    entry.parameters.push(format!("@builtin(local_invocation_index) {name}: u32"));
    Expr::name(name, VectorType::U32)
}

fn differs_by_invocation(draft: &Draft, value: Value) -> bool {
    use SystemValue::*;
    match draft.module.body[value].op {
        Op::Load(id) => matches!(
            draft.module.variables[id].qualifiers.system,
            Some(LocalInvocationId | LocalInvocationIndex | GlobalInvocationId)
        ),
        op => matches!(op, Op::Atomic(..)),
    }
}

/// The variable or image that an instruction loads from.
fn loaded_variable(body: &Body, value: Value) -> Option<VariableId> {
    match body[value].op {
        Op::Load(variable) => Some(variable),
        Op::Texture(texture) if texture.kind == TextureKind::Load => Some(body[body.operands(value)[0]].op.access()?.0),
        _ => None,
    }
}

/// How one value can affect another, by being an operand, by steering a branch or loop, or through a private array.
struct Flow<'b> {
    body: &'b Body,
    uses: Uses,
    structure: Structure,
    /// For each `If` that holds a `Break` or `Continue`, the top of that loop.
    steered: FxHashMap<Value, Value>,
    /// Each `If` that holds a barrier, or steers a loop that does.
    guards: Vec<Value>,
    /// Each store to a private variable, with the first instruction that may run after it.
    stores: FxHashMap<Value, Value>,
    /// The loads from private variables. WGSL does not tell the elements of an array apart.
    loads: BTreeSet<(VariableId, Value)>,
}

impl<'b> Flow<'b> {
    fn of(module: &'b Module) -> Self {
        let body = &module.body;
        let (loops, structure) = (Loops::of(body), Structure::of(body));
        let barriers: Vec<Value> = body.values().filter(|&at| body[at].op == Op::Barrier(Barrier::Execution)).collect();
        let holds_barrier = |start: Value, end: Value| {
            barriers.get(barriers.partition_point(|&at| at < start)).is_some_and(|&first| first < end)
        };
        let (mut steered, mut guards, mut open) = (FxHashMap::default(), Vec::new(), Vec::new());
        let (mut stores, mut loads) = (FxHashMap::default(), BTreeSet::new());
        let is_private = |id: VariableId| module.variables[id].storage.is_private();
        for (value, inst) in body.insts() {
            match inst.op {
                Op::Loop => open.push(value),
                Op::EndLoop => _ = open.pop(),
                Op::Store(id) if is_private(id) => _ = stores.insert(value, open.first().copied().unwrap_or(value)),
                Op::Load(id) if is_private(id) => _ = loads.insert((id, value)),
                Op::If => {
                    let top = open.last().copied().filter(|_| loops.is_steering(value));
                    steered.extend(top.map(|top| (value, top)));
                    let is_guard = match top {
                        Some(top) => holds_barrier(top, structure.partner(top)),
                        None => holds_barrier(value, structure.partner(structure.partner(value))),
                    };
                    guards.extend(is_guard.then_some(value));
                }
                _ => {}
            }
        }
        Self { body, uses: Uses::of(body), structure, steered, guards, stores, loads }
    }

    /// Marks the sources, and all that they affect.
    fn spread(&self, is_source: impl Fn(Value) -> bool) -> IdVec<Value, bool> {
        let Self { body, structure, .. } = self;
        let mut is_affected = IdVec::filled(false, body.len());
        let mut pending: Vec<Value> = body.values().filter(|&value| is_source(value)).collect();
        // Each leaves its set when it is reached, so that none is visited once for every way to it.
        let mut stores: BTreeSet<Value> = self.stores.keys().copied().collect();
        let mut loads = self.loads.clone();
        while let Some(value) = pending.pop() {
            if std::mem::replace(&mut is_affected[value], true) {
                continue;
            }
            match body[value].op {
                Op::If => {
                    let end = structure.partner(structure.partner(value));
                    pending.extend(body.phis_after(end));
                    pending.extend(stores.extract_if(value..end, |_| true));
                    pending.extend(self.steered.get(&value));
                }
                Op::Loop => {
                    let end = structure.partner(value);
                    pending.extend(body.phis_after(value).chain(body.phis_after(end)));
                    pending.extend(stores.extract_if(value..end, |_| true));
                }
                Op::Store(id) if let Some(&first) = self.stores.get(&value) => {
                    let later = (id, first)..(id, Value(u32::MAX));
                    pending.extend(loads.extract_if(later, |_| true).map(|(_, load)| load));
                }
                _ => pending.extend(self.uses.of_value(value).iter().map(|it| it.user)),
            }
        }
        is_affected
    }
}
