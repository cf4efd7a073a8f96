//! Copies an instruction list through the builder, letting a pass replace what it likes on the way.
//!
//! Each old phi becomes a builder local, so a pass never has to mend one: when a condition turns out constant, the
//! dead arm and its edges simply are not built.

use base::{Alu, Arithmetic, IdVec, Value, VectorType};
use smallvec::SmallVec;

use crate::{Attributes, Body, Builder, Local, Module, Op, Operands, Rules, Structure, Workspace};

const UNMAPPED: Value = Value(u32::MAX);

/// How a pass departs from a plain copy. Every `Value` that it is given is an old one, unless it is called `new`.
pub(crate) trait Pass {
    /// The replacement for anything but a phi or control flow. The builder has the old instruction's attributes.
    fn instruction(&mut self, rewriter: &mut Rewriter<'_>, value: Value) -> Value;

    /// Whether to build an instruction at all. For an `If` or `Loop`, that is the whole construct.
    fn keeps(&self, _value: Value) -> bool {
        true
    }

    /// Whether to run both arms of an `If` and select between their results.
    fn flattens(&self, _branch: Value) -> bool {
        false
    }

    fn phi_type(&self, old: &Body, phi: Value) -> VectorType {
        old[phi].ty
    }

    /// What an edge gives to a phi, in the type from `phi_type`.
    fn phi_operand(&mut self, rewriter: &mut Rewriter<'_>, _phi: Value, operand: Value) -> Value {
        rewriter.mapped(operand)
    }

    /// The replacement for a phi, given the `new` one.
    fn phi_result(&mut self, _rewriter: &mut Rewriter<'_>, _phi: Value, new: Value) -> Value {
        new
    }

    /// Runs first, to make the pass's own locals.
    fn start(&mut self, _builder: &mut Builder) {}

    /// Lists those of the pass's own locals that a loop sets.
    fn locals_set_in(&self, _rewriter: &Rewriter<'_>, _loop: Value, _locals: &mut Vec<Local>) {}
}

pub struct Rewriter<'r> {
    pub old: &'r Body,
    pub builder: &'r mut Builder,
    pub structure: &'r Structure,
    map: &'r mut IdVec<Value, Value>,
    /// The local of each phi.
    locals: &'r mut IdVec<Value, Option<Local>>,
}

#[derive(Default)]
pub(crate) struct Scratch {
    structure: Structure,
    map: IdVec<Value, Value>,
    locals: IdVec<Value, Option<Local>>,
    branches: Vec<Branch>,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Kept,
    Flattened,
    /// The condition is constant, and this edge is the one taken.
    Taken(usize),
}

/// The pass of [`rewrite`] and [`prepend`]. Its closures are `dyn`, so that all their callers share one copy of the loop.
struct Edit<'f> {
    prologue: &'f mut dyn FnMut(&mut Builder),
    replace: &'f mut dyn FnMut(&mut Rewriter<'_>, Value) -> Option<Value>,
}

impl Edit<'_> {
    fn run(&mut self, module: &mut Module, workspace: &mut Workspace) {
        run_pass(module, workspace, Rules::Exact, self);
    }
}

impl Pass for Edit<'_> {
    fn start(&mut self, builder: &mut Builder) {
        (self.prologue)(builder);
    }

    fn instruction(&mut self, rewriter: &mut Rewriter<'_>, value: Value) -> Value {
        (self.replace)(rewriter, value).unwrap_or_else(|| rewriter.copy(value))
    }
}

/// Rebuilds the module's body with exact rules only. `replace` sees each instruction but phis and control flow, and
/// gives its replacement, of the same type, or `None` to have it copied. Dead code is removed afterwards.
///
/// `replace` cannot borrow the module: change the variables and types first, and give it a table of what to do.
pub fn rewrite(
    module: &mut Module,
    workspace: &mut Workspace,
    mut replace: impl FnMut(&mut Rewriter<'_>, Value) -> Option<Value>,
) {
    Edit { prologue: &mut |_| {}, replace: &mut replace }.run(module, workspace);
    crate::remove_dead_code(module, workspace);
}

/// Rebuilds the module's body, after what `prologue` builds.
pub(crate) fn prepend(module: &mut Module, workspace: &mut Workspace, mut prologue: impl FnMut(&mut Builder)) {
    Edit { prologue: &mut prologue, replace: &mut |_, _| None }.run(module, workspace);
}

pub(crate) fn run_pass(module: &mut Module, workspace: &mut Workspace, rules: Rules, pass: &mut impl Pass) {
    let Workspace { builder, rewrite: Scratch { structure, map, locals, branches }, .. } = workspace;
    let old = &module.body;
    structure.find(old);
    map.clear();
    map.resize(old.len(), UNMAPPED);
    locals.clear();
    locals.resize(old.len(), None);
    builder.start(rules, &module.variables, old.len() + old.len() / 4);
    pass.start(builder);
    Rewriter { old, builder, structure, map, locals }.run(pass, branches);
    builder.finish(&mut module.body);
}

impl Rewriter<'_> {
    /// The replacement of an earlier instruction.
    #[inline]
    pub fn mapped(&mut self, value: Value) -> Value {
        // Constants are built on use: the arm that held one may have been left out.
        if self.map[value] == UNMAPPED {
            self.map[value] = self.copy_leaf(value);
        }
        self.map[value]
    }

    fn copy_leaf(&mut self, value: Value) -> Value {
        debug_assert!(matches!(self.old[value].op, Op::Constant(_) | Op::Undefined));
        match self.old.as_constant(value) {
            Some(&constant) => self.builder.constant(constant),
            None => self.builder.undefined(self.old[value].ty),
        }
    }

    #[inline]
    pub fn mapped_operands(&mut self, value: Value) -> Operands {
        let old = self.old;
        let mut operands = Operands::new();
        old.operands(value).iter().for_each(|&operand| operands.push(self.mapped(operand)));
        operands
    }

    /// Builds the instruction again on the replacements of its operands.
    #[inline]
    pub fn copy(&mut self, value: Value) -> Value {
        let operands = self.mapped_operands(value);
        self.builder.instruction(self.old[value].op, self.old[value].ty, &operands)
    }

    fn run(&mut self, pass: &mut impl Pass, branches: &mut Vec<Branch>) {
        let (old, structure) = (self.old, self.structure);
        let mut next = 0;
        while next < old.len() as u32 {
            let value = Value(next);
            let op = old[value].op;
            next += 1;
            let closes = matches!(op, Op::Else | Op::EndIf | Op::EndLoop);
            if !closes && (!pass.keeps(value) || !self.builder.is_reachable()) {
                match op {
                    Op::If => next = structure.partner(structure.partner(value)).0 + 1,
                    Op::Loop => next = structure.partner(value).0 + 1,
                    _ => {}
                }
                continue;
            }
            self.builder.attributes = Attributes::of(old, value);
            match op {
                Op::Constant(_) | Op::Undefined | Op::Phi => {}
                Op::If => {
                    branches.push(self.begin_if(pass, value));
                    if branches.last() == Some(&Branch::Taken(1)) {
                        next = structure.partner(value).0 + 1;
                    }
                }
                Op::Else if branches.last() == Some(&Branch::Kept) => {
                    self.feed_phis(pass, structure.partner(value), 0);
                    self.builder.begin_else();
                }
                Op::Else if branches.last() == Some(&Branch::Taken(0)) => next = structure.partner(value).0,
                Op::Else => {}
                Op::EndIf => self.end_if(pass, value, branches.pop().expect("an open if")),
                Op::Loop => self.begin_loop(pass, value),
                Op::EndLoop => {
                    self.builder.end_loop();
                    self.read_phis(pass, value);
                }
                Op::Break | Op::Continue => {
                    let top = structure.partner(value);
                    self.feed_phis(
                        pass,
                        if op == Op::Break { structure.partner(top) } else { top },
                        structure.edge(value),
                    );
                    self.builder.jump(op);
                }
                Op::Discard => self.builder.jump(op),
                _ => self.map[value] = pass.instruction(self, value),
            }
        }
    }

    fn begin_if(&mut self, pass: &mut impl Pass, branch: Value) -> Branch {
        let condition = self.mapped(self.old.operands(branch)[0]);
        if let Some(truth) = self.builder.known_condition(condition) {
            return Branch::Taken(usize::from(!truth));
        }
        if pass.flattens(branch) {
            return Branch::Flattened;
        }
        self.make_locals(pass, self.structure.partner(self.structure.partner(branch)), &mut Vec::new());
        self.builder.attributes = Attributes::of(self.old, branch);
        self.builder.begin_if(condition);
        Branch::Kept
    }

    fn end_if(&mut self, pass: &mut impl Pass, end: Value, branch: Branch) {
        let old = self.old;
        if branch == Branch::Kept {
            self.feed_phis(pass, end, 1);
            self.builder.end_if();
            return self.read_phis(pass, end);
        }
        for phi in old.phis_after(end) {
            if !pass.keeps(phi) || !self.builder.is_reachable() {
                continue;
            }
            self.builder.attributes = Attributes::of(old, phi);
            let new = if let Branch::Taken(edge) = branch {
                pass.phi_operand(self, phi, old.operands(phi)[edge])
            } else {
                let condition = self.mapped(old.operands(self.structure.partner(end))[0]);
                let arms = [0, 1].map(|edge| pass.phi_operand(self, phi, old.operands(phi)[edge]));
                match arms.iter().position(|&arm| self.builder.body()[arm].op == Op::Undefined) {
                    Some(undefined) => arms[1 - undefined],
                    None => self.builder.alu(Alu::Select, &[condition, arms[0], arms[1]]),
                }
            };
            self.map[phi] = pass.phi_result(self, phi, new);
        }
    }

    fn begin_loop(&mut self, pass: &mut impl Pass, top: Value) {
        let old = self.old;
        let (mut carried, mut results) = (Vec::new(), Vec::new());
        let mut unchanging: SmallVec<[(Value, Value); 4]> = SmallVec::new();
        for phi in old.phis_after(top) {
            if pass.keeps(phi) {
                self.builder.attributes = Attributes::of(old, phi);
                let entry = pass.phi_operand(self, phi, old.operands(phi)[0]);
                if old.is_unchanging_phi(phi) {
                    unchanging.push((phi, entry));
                } else {
                    carried.push(*self.locals[phi].insert(self.builder.new_local(entry)));
                }
            }
        }
        for (phi, entry) in unchanging {
            self.map[phi] = pass.phi_result(self, phi, entry);
        }
        pass.locals_set_in(self, top, &mut carried);
        self.make_locals(pass, self.structure.partner(top), &mut results);
        self.builder.attributes = Attributes::of(old, top);
        self.builder.begin_loop(&carried, &results);
        self.read_phis(pass, top);
    }

    fn make_locals(&mut self, pass: &impl Pass, marker: Value, made: &mut Vec<Local>) {
        let old = self.old;
        for phi in old.phis_after(marker).filter(|&phi| pass.keeps(phi)) {
            self.builder.attributes = Attributes::of(old, phi);
            let unset = self.builder.undefined(pass.phi_type(old, phi));
            let local = *self.locals[phi].insert(self.builder.new_local(unset));
            if old[marker].op == Op::EndLoop {
                made.push(local);
            }
        }
    }

    fn feed_phis(&mut self, pass: &mut impl Pass, marker: Value, edge: usize) {
        let old = self.old;
        for phi in old.phis_after(marker) {
            if let Some(local) = self.locals[phi].filter(|_| self.builder.is_reachable()) {
                self.builder.attributes = Attributes::of(old, phi);
                let new = pass.phi_operand(self, phi, old.operands(phi)[edge]);
                self.builder.set(local, new);
            }
        }
    }

    fn read_phis(&mut self, pass: &mut impl Pass, marker: Value) {
        let old = self.old;
        for phi in old.phis_after(marker) {
            if let Some(local) = self.locals[phi].filter(|_| self.builder.is_reachable()) {
                self.builder.attributes = Attributes::of(old, phi);
                let new = self.builder.get(local);
                self.builder.body_mut()[new].flags |= old[phi].flags;
                self.map[phi] = pass.phi_result(self, phi, new);
            }
        }
    }
}
