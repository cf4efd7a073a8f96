//! Which lanes of which instructions can affect some chosen ones, and the removal of the rest.

use base::{AluFlags, IdVec, MemoryAccess, Storage, TextureKind, Type, Value};

use crate::{Body, Module, Op, VariableId, Workspace};

const NONE: Value = Value(u32::MAX);
/// The mask of an instruction that is needed, whatever its type.
const WHOLE: u8 = 0xf;
/// In a mask: something needed names it as an operand, but only for a lane that nothing reads.
const NAMED: u8 = 0x10;

#[derive(Clone, Copy)]
struct Node {
    /// The `If` or `Loop` that holds it, or that a marker or phi belongs to.
    construct: Value,
    /// Chains a `Loop` to its jumps, and the stores to one variable.
    next: Value,
}

#[derive(Default)]
pub(crate) struct Liveness {
    lanes: IdVec<Value, u8>,
    nodes: IdVec<Value, Node>,
    /// The stores to each variable that are not yet known to matter.
    stores: IdVec<VariableId, Value>,
    /// The backward sweep is here; whatever grows at or after this place waits in `revisit`.
    cursor: u32,
    revisit: Vec<Value>,
    constructs: Vec<Value>,
    loops: Vec<Value>,
    renumbering: Vec<Value>,
}

pub fn remove_dead_code(module: &mut Module, workspace: &mut Workspace) {
    workspace.liveness.find(module);
    workspace.liveness.sweep_away(&mut module.body);
}

/// The qualifiers that say that other invocations may write while this one runs.
const WRITTEN_BY_OTHERS: MemoryAccess = MemoryAccess::COHERENT.union(MemoryAccess::VOLATILE);

/// Whether `load` reads a coherent or volatile member of a storage block.
fn may_change(module: &Module, load: Value, mut ty: Type) -> bool {
    for &step in module.body.path(load) {
        match (ty, module.body.as_constant(step)) {
            (Type::Array(id), _) => ty = module.types[id].element,
            (Type::Struct(block), Some(index)) => {
                let member = &module.types[block].members[index.lanes[0] as usize];
                return member.qualifiers.memory.intersects(WRITTEN_BY_OTHERS);
            }
            _ => break,
        }
    }
    false
}

impl Liveness {
    /// A bit for each lane that is needed, and perhaps for lanes past the last. It is never 0 for a needed
    /// instruction without a value.
    #[inline]
    pub fn lanes(&self, value: Value) -> u8 {
        self.lanes[value] & WHOLE
    }

    /// Whether it would outlast [`Self::sweep_away`].
    #[inline]
    pub fn is_named(&self, value: Value) -> bool {
        self.lanes[value] != 0
    }

    /// Finds what the shader's effects need.
    pub fn find(&mut self, module: &Module) {
        self.find_from(module, true, |value| match module.body[value].op {
            Op::Store(variable) => !module.variables[variable].storage.is_private(),
            // A loop may be waiting for it to change.
            Op::Load(id) => {
                let variable = &module.variables[id];
                variable.storage == Storage::Buffer && may_change(module, value, variable.ty)
            }
            Op::Texture(texture) if texture.kind == TextureKind::Load => {
                let image = module.body[module.body.operands(value)[0]].op.access();
                image.is_some_and(|(id, _)| module.variables[id].qualifiers.memory.intersects(WRITTEN_BY_OTHERS))
            }
            op => op.has_effect(),
        });
    }

    /// Finds what the roots need, through operands, memory and the conditions that they run under.
    pub fn find_from(&mut self, module: &Module, keeps_endless_loops: bool, is_root: impl Fn(Value) -> bool) {
        let body = &module.body;
        self.link(module, keeps_endless_loops, is_root);
        self.cursor = body.len() as u32;
        while self.cursor > 0 {
            self.cursor -= 1;
            let mut next = Some(Value(self.cursor)).filter(|&value| self.lanes[value] != 0);
            while let Some(value) = next {
                self.visit(body, value);
                next = self.revisit.pop();
            }
        }
    }

    /// Drops the dead instructions in place. An operand of which no lane matters stays, with all that it needs.
    pub fn sweep_away(&mut self, body: &mut Body) {
        if self.lanes.contains(&0) {
            body.retain(|value| self.lanes[value] != 0, &mut self.renumbering);
        }
    }

    /// A quicker [`remove_dead_code`] for a pass that can have left only pure values unused: no phi, store or branch.
    pub fn drop_unused_values(&mut self, body: &mut Body) {
        self.lanes.clear();
        self.lanes.resize(body.len(), 0);
        for (phi, _) in body.insts().filter(|(_, inst)| inst.op == Op::Phi) {
            body.operands(phi).iter().for_each(|&operand| self.lanes[operand] = WHOLE);
        }
        for (value, inst) in body.insts().rev() {
            if self.lanes[value] != 0
                || !matches!(inst.op, Op::Constant(_) | Op::Undefined | Op::Alu(_) | Op::Shuffle(_))
            {
                self.lanes[value] = WHOLE;
                body.operands(value).iter().for_each(|&operand| self.lanes[operand] = WHOLE);
            }
        }
        self.sweep_away(body);
    }

    fn link(&mut self, module: &Module, keeps_endless_loops: bool, is_root: impl Fn(Value) -> bool) {
        self.lanes.clear();
        self.nodes.clear();
        self.stores.clear();
        self.stores.resize(module.variables.len(), NONE);
        let mut latest_marker = NONE;
        for (value, inst) in module.body.insts() {
            let mut node = Node { construct: self.constructs.last().copied().unwrap_or(NONE), next: NONE };
            match inst.op {
                Op::Constant(_) | Op::Undefined => node.construct = NONE,
                Op::Phi => node.construct = latest_marker,
                Op::Store(variable) => node.next = std::mem::replace(&mut self.stores[variable], value),
                Op::If => self.constructs.push(value),
                Op::Loop => {
                    self.constructs.push(value);
                    self.loops.push(value);
                    latest_marker = value;
                }
                Op::Else | Op::EndIf | Op::EndLoop | Op::Break | Op::Continue => {
                    let owner = if inst.op.is_jump() { self.loops[self.loops.len() - 1] } else { node.construct };
                    node.next = std::mem::replace(&mut self.nodes[owner].next, value);
                    if matches!(inst.op, Op::EndIf | Op::EndLoop) {
                        self.constructs.pop();
                        latest_marker = owner;
                    }
                    if inst.op == Op::EndLoop {
                        self.loops.pop();
                        // What follows a loop without an exit was never built, so that loop must stay.
                        if keeps_endless_loops && !self.chain(node.next).any(|jump| module.body[jump].op == Op::Break) {
                            self.lanes[owner] = WHOLE;
                        }
                    }
                }
                _ => {}
            }
            self.nodes.push(node);
            self.lanes.push(if is_root(value) { WHOLE } else { 0 });
        }
    }

    fn chain(&self, first: Value) -> impl Iterator<Item = Value> {
        let present = |value: Value| (value != NONE).then_some(value);
        std::iter::successors(present(first), move |&value| present(self.nodes[value].next))
    }

    #[inline(always)]
    fn need(&mut self, value: Value, lanes: u8) {
        let known = self.lanes[value];
        if lanes & !known != 0 {
            self.lanes[value] = known | lanes;
            if value.0 >= self.cursor {
                self.revisit.push(value);
            }
        }
    }

    fn need_chain(&mut self, mut value: Value) {
        while value != NONE {
            self.need(value, WHOLE);
            value = self.nodes[value].next;
        }
    }

    #[inline(always)]
    fn visit(&mut self, body: &Body, value: Value) {
        let (Node { construct, next }, lanes, operands) = (self.nodes[value], self.lanes[value], body.operands(value));
        let whole = if lanes & WHOLE == 0 { NAMED } else { WHOLE };
        if construct != NONE {
            self.need(construct, WHOLE);
        }
        let mut lane_wise = 0;
        match body[value].op {
            Op::Shuffle(shuffle) => {
                for lane in 0..body[value].ty.lanes.into() {
                    let (operand, source_lane) = shuffle.get(lane);
                    self.need(operands[operand], if lanes >> lane & 1 != 0 { 1 << source_lane } else { NAMED });
                }
                return;
            }
            Op::Alu(op) if !op.is(AluFlags::ACROSS_LANES) => lane_wise = op.vector_operands(),
            Op::Phi | Op::Derivative(_) => lane_wise = operands.len(),
            Op::If | Op::Loop => self.need_chain(next),
            Op::Load(variable) => {
                let stores = std::mem::replace(&mut self.stores[variable], NONE);
                self.need_chain(stores);
            }
            _ => {}
        }
        for (position, &operand) in operands.iter().enumerate() {
            self.need(operand, if position < lane_wise { lanes } else { whole });
        }
    }
}
