//! WGSL allows a barrier only where it can prove that the whole workgroup arrives. GLSL leaves that to the author.
//!
//! A condition that decides whether a barrier runs may come from writable memory, which WGSL never trusts. One
//! invocation then tells the others, through `workgroupUniformLoad`. One that comes from the invocation's own number
//! cannot be mended so, and is refused.

use base::{Barrier, IdVec, MemoryAccess, Qualifiers, Storage, SystemValue, TextureKind, Value, VectorType};
use nir::analysis::{Loops, Uses};
use nir::{Body, Op, Structure, VariableId};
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
        let flow = Flow::of(body);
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

/// How one value can affect another, by being an operand or by steering a branch or loop.
struct Flow<'b> {
    body: &'b Body,
    uses: Uses,
    structure: Structure,
    /// For each `If` that holds a `Break` or `Continue`, the top of that loop.
    steered: FxHashMap<Value, Value>,
    /// Each `If` that holds a barrier, or steers a loop that does.
    guards: Vec<Value>,
}

impl<'b> Flow<'b> {
    fn of(body: &'b Body) -> Self {
        let (loops, structure) = (Loops::of(body), Structure::of(body));
        let barriers: Vec<Value> = body.values().filter(|&at| body[at].op == Op::Barrier(Barrier::Execution)).collect();
        let holds_barrier = |start: Value, end: Value| {
            barriers.get(barriers.partition_point(|&at| at < start)).is_some_and(|&first| first < end)
        };
        let (mut steered, mut guards, mut open) = (FxHashMap::default(), Vec::new(), Vec::new());
        for (value, inst) in body.insts() {
            match inst.op {
                Op::Loop => open.push(value),
                Op::EndLoop => _ = open.pop(),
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
        Self { body, uses: Uses::of(body), structure, steered, guards }
    }

    /// Marks the sources, and all that they affect.
    fn spread(&self, is_source: impl Fn(Value) -> bool) -> IdVec<Value, bool> {
        let Self { body, structure, .. } = self;
        let mut is_affected = IdVec::filled(false, body.len());
        let mut pending: Vec<Value> = body.values().filter(|&value| is_source(value)).collect();
        while let Some(value) = pending.pop() {
            if std::mem::replace(&mut is_affected[value], true) {
                continue;
            }
            match body[value].op {
                Op::If => {
                    pending.extend(body.phis_after(structure.partner(structure.partner(value))));
                    pending.extend(self.steered.get(&value));
                }
                Op::Loop => pending.extend(body.phis_after(value).chain(body.phis_after(structure.partner(value)))),
                _ => pending.extend(self.uses.of_value(value).iter().map(|it| it.user)),
            }
        }
        is_affected
    }
}
