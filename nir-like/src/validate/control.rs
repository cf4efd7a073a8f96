//! Nesting, reachability, phi edges and dominance.

use base::{Id, IdVec, Value, define_id};

use super::{Fault, require};
use crate::{Body, Op};

define_id! {
    /// A run of instructions between two markers. Blocks are numbered in order, so a dominator comes first.
    Block
}

/// The marker or jump at which control leaves for a merge.
#[derive(Clone, Copy)]
struct Edge {
    from: Block,
    at: Value,
}

enum Open {
    /// `first_arm` is set at the `Else`, and holds that arm's edge if its end is reached.
    If {
        before: Block,
        first_arm: Option<Option<Edge>>,
    },
    Loop,
}

struct Loop {
    top: Value,
    entries: Vec<Edge>,
    breaks: Vec<Edge>,
}

#[derive(Default)]
struct Graph {
    /// The immediate dominator of each block; the first is its own.
    dominators: IdVec<Block, Block>,
    blocks: IdVec<Value, Block>,
    /// Each marker that phis may follow, with the edges that reach it.
    merges: Vec<(Value, Vec<Edge>)>,
    /// `None` where control cannot reach.
    current: Option<Block>,
    open: Vec<Open>,
    loops: Vec<Loop>,
}

pub(super) fn check(body: &Body) -> Result<(), Fault> {
    let mut graph = Graph::default();
    graph.enter(Block(0));
    for value in body.values() {
        graph.add(body, value).map_err(|message| (value, message))?;
    }
    if let Some(last) = body.values().next_back().filter(|_| !graph.open.is_empty()) {
        return Err((last, "the shader ends inside an if or loop".into()));
    }

    let dominance = Dominance::of(&graph.dominators);
    let reaches = |operand: Value, edge: Edge| {
        let is_global = matches!(body[operand].op, Op::Constant(_) | Op::Undefined);
        operand < edge.at && (is_global || dominance.holds(graph.blocks[operand], edge.from))
    };
    let require_reach = |user: Value, operand: Value, edge: Edge| match reaches(operand, edge) {
        true => Ok(()),
        false => Err((user, format!("%{} is not sure to have run", operand.0))),
    };
    for value in body.values().filter(|&value| body[value].op != Op::Phi) {
        let here = Edge { from: graph.blocks[value], at: value };
        body.operands(value).iter().try_for_each(|&operand| require_reach(value, operand, here))?;
    }
    for (marker, edges) in &graph.merges {
        for phi in body.phis_after(*marker) {
            if body[*marker].op == Op::EndIf && edges.len() != 2 {
                return Err((phi, "only one arm reaches it".into()));
            }
            if body.operands(phi).len() != edges.len() {
                return Err((phi, format!("it needs one operand for each of {} edges", edges.len())));
            }
            for (&operand, &edge) in body.operands(phi).iter().zip(edges) {
                // A constant has no place in the flow: it need only come before the phi or the edge.
                require_reach(phi, operand, Edge { at: edge.at.max(*marker), ..edge })?;
            }
        }
    }
    Ok(())
}

impl Graph {
    fn enter(&mut self, dominator: Block) {
        self.current = Some(self.dominators.add(dominator));
    }

    fn add(&mut self, body: &Body, value: Value) -> Result<(), String> {
        let op = body[value].op;
        let here = self.current.map(|from| Edge { from, at: value });
        self.blocks.push(self.current.unwrap_or(Block(0)));
        match (op, here) {
            (Op::Else, _) => {
                let Some(&mut Open::If { before, first_arm: ref mut first_arm @ None }) = self.open.last_mut() else {
                    return Err("no if is waiting for an else".into());
                };
                *first_arm = Some(here);
                self.enter(before);
            }
            (Op::EndIf, _) => {
                let Some(Open::If { first_arm: Some(first_arm), .. }) = self.open.pop() else {
                    return Err("no else is open".into());
                };
                self.merge(value, first_arm.into_iter().chain(here).collect());
            }
            (Op::EndLoop, _) => {
                let (Some(Open::Loop), Some(Loop { top, entries, breaks })) = (self.open.pop(), self.loops.pop())
                else {
                    return Err("no loop is open".into());
                };
                require!(here.is_none(), "a loop's body must end in a jump");
                self.merges.push((top, entries));
                self.merge(value, breaks);
            }
            (_, None) => return Err("control cannot reach it".into()),
            (Op::If, Some(here)) => {
                self.open.push(Open::If { before: here.from, first_arm: None });
                self.enter(here.from);
            }
            (Op::Loop, Some(here)) => {
                self.open.push(Open::Loop);
                self.loops.push(Loop { top: value, entries: vec![here], breaks: Vec::new() });
                self.enter(here.from);
            }
            (Op::Break | Op::Continue, Some(here)) => {
                let innermost = self.loops.last_mut().ok_or("it is outside every loop")?;
                (if op == Op::Break { &mut innermost.breaks } else { &mut innermost.entries }).push(here);
                self.current = None;
            }
            (Op::Discard, _) => self.current = None,
            (Op::Phi, _) => {
                let previous = value.0.checked_sub(1).map(|index| body[Value(index)].op);
                let follows_merge = matches!(previous, Some(Op::Phi | Op::EndIf | Op::Loop | Op::EndLoop));
                require!(follows_merge, "a phi must come right after the top of a loop or the end of a construct");
            }
            _ => {}
        }
        Ok(())
    }

    fn merge(&mut self, marker: Value, edges: Vec<Edge>) {
        self.current = None;
        // Neighbouring edges are close in the tree, so going by pairs keeps a loop with many breaks linear.
        let common = edges.windows(2).map(|pair| self.common_dominator(pair[0].from, pair[1].from)).min();
        if let Some(dominator) = common.or(edges.first().map(|edge| edge.from)) {
            self.enter(dominator);
        }
        self.merges.push((marker, edges));
    }

    fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            (a, b) = (a.min(b), self.dominators[a.max(b)]);
        }
        a
    }
}

/// Each block's subtree of the dominator tree, as a range of preorder numbers.
struct Dominance {
    starts: IdVec<Block, u32>,
    sizes: IdVec<Block, u32>,
}

impl Dominance {
    fn of(dominators: &IdVec<Block, Block>) -> Self {
        let children = || (1..dominators.len()).map(Block::new);
        let mut sizes = IdVec::filled(1, dominators.len());
        for block in children().rev() {
            sizes[dominators[block]] += sizes[block];
        }
        let (mut starts, mut used) = (IdVec::filled(0, sizes.len()), IdVec::filled(1, sizes.len()));
        for block in children() {
            let parent = dominators[block];
            starts[block] = starts[parent] + used[parent];
            used[parent] += sizes[block];
        }
        Self { starts, sizes }
    }

    fn holds(&self, dominator: Block, block: Block) -> bool {
        (self.starts[dominator]..self.starts[dominator] + self.sizes[dominator]).contains(&self.starts[block])
    }
}
