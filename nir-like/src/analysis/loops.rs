//! Each loop's extent and ways out, and what it carries from round to round.

use base::{Alu, Order, Value};
use smallvec::SmallVec;

use super::counters::{self, Counter};
use super::cycles::{Cycle, Cycles};
use crate::{Body, Op};

#[derive(Clone, Debug)]
pub struct Loop {
    /// Its `Loop` and `EndLoop`.
    pub top: Value,
    pub end: Value,
    /// How many `Break`s leave it.
    pub breaks: u32,
    /// Its first branch, if that does nothing but leave, as the test of a `while` does.
    pub leading_test: Option<Value>,
    /// The conditions that no round can skip, each with the truth that lets the loop go on.
    pub(super) tests: SmallVec<[(Value, bool); 2]>,
}

#[derive(Default)]
pub struct Loops {
    /// In order of their tops.
    loops: Vec<Loop>,
    /// In order: each `If` that holds a `Break` or `Continue` of the loop around it.
    steering: Vec<Value>,
    cycles: Cycles,
    /// In order of their phis.
    counters: Vec<Counter>,
}

/// A loop whose end has not come yet.
struct Open {
    index: usize,
    /// The open branches inside it, and how many of the outermost are known to hold a jump.
    branches: SmallVec<[Value; 4]>,
    steering: usize,
    has_continued: bool,
}

impl Loops {
    pub fn of(body: &Body) -> Self {
        if !body.insts().any(|(_, inst)| inst.op == Op::Loop) {
            return Self::default();
        }
        let mut loops = Self { cycles: Cycles::of(body), ..Self::default() };
        loops.follow_control(body);
        loops.counters = counters::find(body, &loops.loops, &loops.cycles);
        loops
    }

    fn follow_control(&mut self, body: &Body) {
        let controls: Vec<Value> = body.values().filter(|&value| body[value].op.is_control()).collect();
        let mut open = Vec::<Open>::new();
        for (at, &value) in controls.iter().enumerate() {
            let op = body[value].op;
            if op == Op::Loop {
                let leading_test = controls.get(at + 1).copied().filter(|&branch| only_leaves(body, branch));
                let index = self.loops.len();
                open.push(Open { index, branches: SmallVec::new(), steering: 0, has_continued: false });
                self.loops.push(Loop { top: value, end: value, breaks: 0, leading_test, tests: SmallVec::new() });
            }
            let Some(inner) = open.last_mut() else { continue };
            let current = &mut self.loops[inner.index];
            match op {
                Op::If => {
                    if inner.branches.is_empty() && !inner.has_continued {
                        current.add_tests(body, value, [1, 2].map(|ahead| body[controls[at + ahead]].op));
                    }
                    inner.branches.push(value);
                }
                Op::EndIf => {
                    inner.branches.pop();
                    inner.steering = inner.steering.min(inner.branches.len());
                }
                Op::Break | Op::Continue => {
                    current.breaks += u32::from(op == Op::Break);
                    inner.has_continued |= op == Op::Continue;
                    self.steering.extend(&inner.branches[inner.steering..]);
                    inner.steering = inner.branches.len();
                }
                Op::EndLoop => {
                    current.end = value;
                    open.pop();
                }
                _ => {}
            }
        }
        self.steering.order();
    }

    /// In order of their tops.
    pub fn all(&self) -> &[Loop] {
        &self.loops
    }

    /// The loop that a `Loop` marker starts, or that a phi after that marker belongs to.
    pub fn starting_at(&self, top_or_phi: Value) -> &Loop {
        &self.loops[self.loops.partition_point(|it| it.top <= top_or_phi) - 1]
    }

    /// Whether an `If` has a say in when a loop ends.
    pub fn is_steering(&self, branch: Value) -> bool {
        self.steering.binary_search(&branch).is_ok()
    }

    /// The cycle of a value that depends on its own result of an earlier round.
    #[inline]
    pub fn cycle_of(&self, value: Value) -> Option<&Cycle> {
        self.cycles.of_value(value)
    }

    pub fn cycles(&self) -> &[Cycle] {
        self.cycles.all()
    }

    /// The counter that a phi is, if it is one.
    pub fn counter(&self, phi: Value) -> Option<&Counter> {
        Some(&self.counters[self.counters.binary_search_by_key(&phi, |counter| counter.phi).ok()?])
    }

    /// The counters among the phis of a loop.
    pub fn counters_of(&self, body: &Body, top: Value) -> impl Iterator<Item = &Counter> {
        body.phis_after(top).filter_map(|phi| self.counter(phi))
    }
}

impl Loop {
    /// `arms` are the next two markers or jumps after `branch`.
    fn add_tests(&mut self, body: &Body, branch: Value, arms: [Op; 2]) {
        let mut goes_on_if = match arms {
            [Op::Break, _] => false,
            [Op::Else, Op::Break] => true,
            _ => return,
        };
        let mut test = body.operands(branch)[0];
        if body[test].op == Op::Alu(Alu::Not) {
            test = body.operands(test)[0];
            goes_on_if = !goes_on_if;
        }
        let needs_both = body[test].op == Op::Alu(if goes_on_if { Alu::And } else { Alu::Or });
        let parts = if needs_both { body.operands(test) } else { &[test][..] };
        self.tests.extend(parts.iter().map(|&part| (part, goes_on_if)));
    }
}

/// Whether `branch` is an `If` with a bare `Break` in one arm and nothing in the other.
fn only_leaves(body: &Body, branch: Value) -> bool {
    let later = (branch.0..body.len() as u32).map(|at| body[Value(at)].op);
    let ops: SmallVec<[Op; 4]> = later.filter(|op| !matches!(op, Op::Constant(_) | Op::Undefined)).take(4).collect();
    matches!(ops[..], [Op::If, Op::Else, Op::Break, Op::EndIf] | [Op::If, Op::Break, Op::Else, Op::EndIf])
}
