//! Turns control markers into blocks, merges and phis.

use base::Value;
use nir::Op;
use smallvec::SmallVec;
use spirv::Op as Spv;

use super::{Emitter, Id};

/// The words of a loop header's phi, and which of them is the value from the back edge.
const HEADER_PHI_WORDS: usize = 7;
const BACK_EDGE_WORD: usize = 5;

struct Branch {
    header: Id,
    merge: Id,
    /// Where the targets of the conditional branch lie in the code.
    targets_at: usize,
    /// Where the code of the current arm begins, after its label.
    arm_at: usize,
    /// The block from which the first arm reaches the merge.
    first_end: Option<Id>,
}

struct Loop {
    marker: Value,
    header: Id,
    continuing: Id,
    merge: Id,
    phis_at: usize,
    /// How many of the breaks and continues on the stacks belong to outer loops.
    outer_breaks: usize,
    outer_continues: usize,
}

/// The open constructs, and the blocks from which the open loops' jumps leave. All are empty between modules.
#[derive(Default)]
pub(super) struct Stacks {
    branches: Vec<Branch>,
    loops: Vec<Loop>,
    breaks: Vec<Id>,
    continues: Vec<Id>,
}

impl Emitter<'_> {
    pub(super) fn control(&mut self, marker: Value, op: Op) {
        match op {
            Op::If => self.begin_if(marker),
            Op::Else => self.begin_else(),
            Op::EndIf => self.end_if(marker),
            Op::Loop => self.begin_loop(marker),
            Op::EndLoop => self.end_loop(marker),
            Op::Break | Op::Continue => {
                let innermost = self.control.loops.last().expect("a jump is inside a loop");
                let from = self.jump(if op == Op::Break { innermost.merge } else { innermost.continuing });
                if op == Op::Break { &mut self.control.breaks } else { &mut self.control.continues }.extend(from);
            }
            Op::Discard => {
                self.out
                    .code
                    .put(if self.options.version >= (1, 6) { Spv::TerminateInvocation } else { Spv::Kill }, []);
                self.block = None;
            }
            _ => unreachable!("{op:?} is not control flow"),
        }
    }

    pub(super) fn begin_block(&mut self, label: Id) {
        self.out.code.put(Spv::Label, [label]);
        self.block = Some(label);
        self.lines.forget_position();
    }

    /// Ends the current block, if there is one, and gives its label.
    fn jump(&mut self, target: Id) -> Option<Id> {
        self.block.take().inspect(|_| self.out.code.put(Spv::Branch, [target]))
    }

    fn begin_if(&mut self, marker: Value) {
        let header = self.block.expect("a branch is reachable");
        let (condition, first, merge) = (self.id(self.body.operands(marker)[0]), self.out.fresh(), self.out.fresh());
        self.out.code.put(Spv::SelectionMerge, [merge, 0]);
        self.out.code.put(Spv::BranchConditional, [condition, first, merge]);
        let targets_at = self.out.code.words.len() - 2;
        self.begin_block(first);
        let arm_at = self.out.code.words.len();
        self.control.branches.push(Branch { header, merge, targets_at, arm_at, first_end: None });
    }

    /// Gives the block from which an arm reaches the merge. An empty arm has no block, unless the other has none.
    fn end_arm(&mut self, branch: &Branch, arm: usize) -> Option<Id> {
        let code = &mut self.out.code.words;
        if code.len() == branch.arm_at && branch.first_end != Some(branch.header) {
            code.truncate(branch.arm_at - 2);
            code[branch.targets_at + arm] = branch.merge;
            return Some(branch.header);
        }
        self.jump(branch.merge)
    }

    fn begin_else(&mut self) {
        let mut branch = self.control.branches.pop().expect("markers nest");
        branch.first_end = self.end_arm(&branch, 0);
        let second = self.out.fresh();
        self.out.code.words[branch.targets_at + 1] = second;
        self.begin_block(second);
        self.control.branches.push(Branch { arm_at: self.out.code.words.len(), ..branch });
    }

    fn end_if(&mut self, marker: Value) {
        let branch = self.control.branches.pop().expect("markers nest");
        let edges: SmallVec<[Id; 2]> = branch.first_end.into_iter().chain(self.end_arm(&branch, 1)).collect();
        self.merge(marker, branch.merge, &edges);
    }

    fn merge(&mut self, marker: Value, label: Id, edges: &[Id]) {
        self.begin_block(label);
        if edges.is_empty() {
            self.out.code.put(Spv::Unreachable, []);
            self.block = None;
        }
        for phi in self.body.phis_after(marker) {
            self.values[phi].id = self.join(phi, self.body.operands(phi), edges);
        }
    }

    /// The value that arrives along each edge, with a phi if they differ.
    fn join(&mut self, phi: Value, incoming: &[Value], edges: &[Id]) -> Id {
        if incoming.iter().all(|&value| value == incoming[0]) {
            return self.id(incoming[0]);
        }
        let (ty, id) = (self.out.value_type(self.body[phi].ty), self.out.fresh());
        let start = self.out.code.begin(Spv::Phi, [ty, id]);
        for (&value, &edge) in incoming.iter().zip(edges) {
            let value = self.id(value);
            self.out.code.words.extend([value, edge]);
        }
        self.out.code.end(start);
        self.annotate(phi, &self.body[phi], id);
        id
    }

    fn begin_loop(&mut self, marker: Value) {
        let [header, first, continuing, merge] = std::array::from_fn(|_| self.out.fresh());
        let entry = self.jump(header).expect("a loop is reachable");
        self.begin_block(header);
        let phis_at = self.out.code.words.len();
        for phi in self.body.phis_after(marker) {
            let (ty, initial) = (self.out.value_type(self.body[phi].ty), self.id(self.body.operands(phi)[0]));
            let id = self.out.fresh();
            self.out.code.put(Spv::Phi, [ty, id, initial, entry, initial, continuing]);
            self.values[phi].id = id;
            self.annotate(phi, &self.body[phi], id);
        }
        self.out.code.put(Spv::LoopMerge, [merge, continuing, 0]);
        self.jump(first);
        self.begin_block(first);
        let (outer_breaks, outer_continues) = (self.control.breaks.len(), self.control.continues.len());
        self.control.loops.push(Loop { marker, header, continuing, merge, phis_at, outer_breaks, outer_continues });
    }

    fn end_loop(&mut self, marker: Value) {
        let ended = self.control.loops.pop().expect("markers nest");
        let continues: SmallVec<[Id; 8]> = self.control.continues.drain(ended.outer_continues..).collect();
        self.begin_block(ended.continuing);
        for (index, phi) in self.body.phis_after(ended.marker).enumerate().filter(|_| !continues.is_empty()) {
            let next = self.join(phi, &self.body.operands(phi)[1..], &continues);
            self.out.code.words[ended.phis_at + index * HEADER_PHI_WORDS + BACK_EDGE_WORD] = next;
        }
        self.jump(ended.header);
        let breaks: SmallVec<[Id; 8]> = self.control.breaks.drain(ended.outer_breaks..).collect();
        self.merge(marker, ended.merge, &breaks);
    }
}
