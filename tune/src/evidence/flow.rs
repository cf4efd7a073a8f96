//! What each value depends on: through operands, memory and varyings, and through the branches that choose it.

use base::{Id, Value};
use nir::interface::connections;
use nir::{Module, Op, Structure, VariableId};

/// A graph with a node for each value and each variable of a program's stages.
pub struct Flow {
    /// For each stage, the node of its first value and of its first variable.
    firsts: Vec<[usize; 2]>,
    node_count: usize,
    /// From what is used to its user.
    edges: Vec<(u32, u32)>,
}

impl Flow {
    pub fn of(modules: &[Module]) -> Self {
        let mut flow = Self { firsts: Vec::new(), node_count: 0, edges: Vec::new() };
        for module in modules {
            flow.firsts.push([flow.node_count, flow.node_count + module.body.len()]);
            flow.node_count += module.body.len() + module.variables.len();
        }
        modules.iter().enumerate().for_each(|(stage, module)| flow.add_stage(stage, module));
        for (stage, [producer, consumer]) in modules.array_windows().enumerate() {
            for (output, input) in connections(producer, consumer) {
                flow.connect(flow.variable(stage, output), flow.variable(stage + 1, input));
            }
        }
        flow
    }

    pub fn node(&self, stage: usize, value: Value) -> usize {
        self.firsts[stage][0] + value.index()
    }

    fn variable(&self, stage: usize, id: VariableId) -> usize {
        self.firsts[stage][1] + id.index()
    }

    fn connect(&mut self, used: usize, user: usize) {
        self.edges.push((used as u32, user as u32));
    }

    fn add_stage(&mut self, stage: usize, module: &Module) {
        let (body, structure) = (&module.body, Structure::of(&module.body));
        let mut open = Vec::new();
        for (value, inst) in body.insts() {
            let node = self.node(stage, value);
            body.operands(value).iter().for_each(|&operand| self.connect(self.node(stage, operand), node));
            match inst.op {
                Op::If | Op::Loop => open.push(value),
                Op::EndIf | Op::EndLoop => _ = open.pop(),
                // The branches around a jump decide how often its loop goes round.
                Op::Break | Op::Continue => {
                    let start = structure.partner(value);
                    for &branch in open.iter().rev().take_while(|&&marker| marker != start) {
                        self.connect(self.node(stage, branch), self.node(stage, start));
                    }
                }
                Op::Store(id) | Op::Atomic(id, _) => self.connect(node, self.variable(stage, id)),
                Op::Load(id) | Op::Interpolate(id, _) => self.connect(self.variable(stage, id), node),
                _ => {}
            }
            if matches!(inst.op, Op::Loop | Op::EndIf | Op::EndLoop) {
                let chooser = if inst.op == Op::Loop { value } else { structure.partner(value) };
                body.phis_after(value).for_each(|phi| self.connect(self.node(stage, chooser), self.node(stage, phi)));
            }
        }
    }

    /// For each node, the mark of the first seed that it depends on.
    pub fn forwards<T: Copy>(&self, seeds: Vec<(usize, T)>) -> Vec<Option<T>> {
        self.spread(seeds, |&edge| edge)
    }

    /// For each node, the mark of the first seed that depends on it.
    pub fn backwards<T: Copy>(&self, seeds: Vec<(usize, T)>) -> Vec<Option<T>> {
        self.spread(seeds, |&(used, user)| (user, used))
    }

    fn spread<T: Copy>(&self, mut pending: Vec<(usize, T)>, turn: fn(&(u32, u32)) -> (u32, u32)) -> Vec<Option<T>> {
        let mut marks = vec![None; self.node_count];
        if pending.is_empty() {
            return marks;
        }
        let mut edges: Vec<_> = self.edges.iter().map(turn).collect();
        edges.sort_unstable();
        pending.reverse();
        while let Some((node, mark)) = pending.pop() {
            if marks[node].is_none() {
                marks[node] = Some(mark);
                let onward = &edges[edges.partition_point(|edge| (edge.0 as usize) < node)..];
                pending
                    .extend(onward.iter().take_while(|edge| edge.0 as usize == node).map(|it| (it.1 as usize, mark)));
            }
        }
        marks
    }
}
