//! Loops and indices in the only forms that GLSL ES 1.00's Appendix A promises, and that WebGL 1 takes.
//!
//! A loop is `for (T i = A; i < B; i += C)` with constant A, B and C, and nothing else assigns `i`. An index is an
//! expression of constants and such counters: no other variable may stand for a part of it.

use std::borrow::Cow;

use base::{Alu, IdVec, Precision, Value};
use nir::analysis::{Counter, Loops, Step};
use nir::{Body, Module, Op, Structure};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// An index is spelled in full only up to this many operations, since shared parts can double it at every level.
const MOST_INDEX_SIZE: u32 = 512;

#[derive(Clone, Copy)]
pub struct CountedLoop {
    pub phi: Value,
    pub step: Step,
    /// The `If` that tests the counter first in each round.
    pub test: Value,
    /// The loop goes on while `counter RELATION bound`.
    pub relation: &'static str,
    pub bound: Value,
}

/// An expression of constants and counters.
#[derive(Clone, Copy)]
struct Term {
    size: u32,
    /// All its counters are in scope between these positions.
    from: Value,
    to: Value,
}

#[derive(Default)]
pub struct Counted {
    /// By their tops.
    loops: FxHashMap<Value, CountedLoop>,
    /// The tops of the loops, counted or not, that can have a second round.
    repeating: FxHashSet<Value>,
    /// The top of the loop that each counter and each test belongs to.
    tops: FxHashMap<Value, Value>,
    /// The condition that chooses between the operands of each phi that is a term.
    conditions: FxHashMap<Value, Value>,
    /// Empty if there are no loops.
    terms: IdVec<Value, Option<Term>>,
}

impl Counted {
    pub fn of(body: &Body) -> Self {
        let (loops, mut counted) = (Loops::of(body), Self::default());
        for top in loops.all().iter().map(|it| it.top) {
            if let Some(it) = loops.counters_of(body, top).find_map(|counter| as_counted(body, top, counter)) {
                counted.loops.insert(top, it);
                counted.tops.extend([(it.phi, top), (it.test, top)]);
            }
        }
        if !loops.all().is_empty() {
            let structure = Structure::of(body);
            let continues = body.values().filter(|&value| body[value].op == Op::Continue);
            counted.repeating = continues.map(|jump| structure.partner(jump)).collect();
            counted.find_terms(body, &structure);
        }
        counted
    }

    fn find_terms(&mut self, body: &Body, structure: &Structure) {
        let anywhere = Term { size: 1, from: Value(0), to: Value(u32::MAX) };
        let mut marker = Value(0);
        for (value, inst) in body.insts() {
            if inst.op.is_control() {
                marker = value;
            } else if inst.op == Op::Phi && body[marker].op == Op::EndIf {
                self.conditions.insert(value, body.operands(structure.partner(marker))[0]);
            }
            let term = match inst.op {
                Op::Constant(_) | Op::Undefined => Some(anywhere),
                Op::Phi if self.is_counter(value) => {
                    Some(Term { size: 1, from: self.loops[&marker].test, to: structure.partner(marker) })
                }
                Op::Phi if self.condition_of(value).is_none() => None,
                Op::Alu(_) | Op::Shuffle(_) | Op::Phi => {
                    // A constructor may name an operand for each of its lanes.
                    let mentions = if matches!(inst.op, Op::Shuffle(_)) { u32::from(inst.ty.lanes) } else { 1 };
                    self.parts(body, value).into_iter().try_fold(anywhere, |whole, part| {
                        let Term { size, from, to } = self.terms[part]?;
                        Some(Term {
                            size: whole.size + mentions * size,
                            from: whole.from.max(from),
                            to: whole.to.min(to),
                        })
                    })
                }
                _ => None,
            };
            self.terms.push(term.filter(|term| term.size <= MOST_INDEX_SIZE));
        }
    }

    /// Whether it is an expression of constants and counters.
    pub fn is_term(&self, value: Value) -> bool {
        self.terms.get(value.0 as usize).is_some_and(Option::is_some)
    }

    pub fn parts(&self, body: &Body, value: Value) -> SmallVec<[Value; 4]> {
        body.operands(value).iter().copied().chain(self.condition_of(value)).collect()
    }

    pub fn starting_at(&self, top: Value) -> Option<CountedLoop> {
        self.loops.get(&top).copied()
    }

    pub fn runs_once(&self, top: Value) -> bool {
        !self.repeating.contains(&top)
    }

    /// The loop whose test an `If` is.
    pub fn tested_by(&self, branch: Value) -> Option<CountedLoop> {
        self.starting_at(*self.tops.get(&branch)?).filter(|it| it.test == branch)
    }

    pub fn is_counter(&self, value: Value) -> bool {
        self.tops.get(&value).is_some_and(|top| self.loops[top].phi == value)
    }

    /// For a phi after an `If`, the condition under which it is its first operand.
    pub fn condition_of(&self, phi: Value) -> Option<Value> {
        self.conditions.get(&phi).copied()
    }

    /// Whether the access `user` spells this index in full, and so reads no variable but counters for it.
    pub fn is_spelled_in_full(&self, index: Value, user: Value) -> bool {
        let term = self.terms.get(index.0 as usize).copied().flatten();
        term.is_some_and(|term| term.from < user && user < term.to)
    }
}

fn as_counted(body: &Body, top: Value, counter: &Counter) -> Option<CountedLoop> {
    let is_constant = |value: Value| body.as_constant(value).is_some();
    let step = counter.steady_step().filter(|step| matches!(step.op, Alu::Add | Alu::Sub))?;
    let mut controls = (top.0 + 1..body.len() as u32).map(Value).filter(|&value| body[value].op.is_control());
    let test = controls.next().filter(|&test| body[test].op == Op::If)?;
    let leaves_unless_it_holds = controls.take(2).map(|marker| body[marker].op).eq([Op::Else, Op::Break]);
    let condition = body.operands(test)[0];
    let (Op::Alu(op), &[left, right]) = (body[condition].op, body.operands(condition)) else { return None };
    let (relation, mirrored) = match op {
        Alu::Less => ("<", ">"),
        Alu::LessEqual => ("<=", ">="),
        Alu::Equal => ("==", "=="),
        Alu::NotEqual => ("!=", "!="),
        _ => return None,
    };
    let (relation, tested, bound) = if is_constant(right) { (relation, left, right) } else { (mirrored, right, left) };
    let is_counted = leaves_unless_it_holds
        && body.unrelaxed(tested) == counter.phi
        && body[counter.phi].ty.lanes == 1
        && [counter.start, step.amount, bound].into_iter().all(is_constant);
    is_counted.then_some(CountedLoop { phi: counter.phi, step, test, relation, bound })
}

/// No temporary can raise the precision of a header or of an index, so each counter gets what they need of it.
pub fn raise_counters(module: &mut Cow<'_, Module>) {
    let body = &module.body;
    let counted = Counted::of(body);
    if counted.loops.is_empty() {
        return;
    }
    let mut needs = IdVec::<Value, Option<Precision>>::filled(None, body.len());
    for it in counted.loops.values() {
        let comparison = body.operands(it.test)[0];
        needs[it.phi] = Some(body[comparison].precision.max(body[it.step.advance].precision));
    }
    for value in body.values().rev().filter(|&value| !counted.is_counter(value)) {
        if let Some(need) = needs[value] {
            let own = if matches!(body[value].op, Op::Alu(_)) { need.max(body[value].precision) } else { need };
            counted.parts(body, value).into_iter().for_each(|part| needs[part] = needs[part].max(Some(own)));
        }
        for &index in body.path(value).iter().filter(|&&index| counted.is_spelled_in_full(index, value)) {
            needs[index] = needs[index].max(Some(Precision::Low));
        }
    }
    for phi in counted.loops.values().map(|it| it.phi) {
        if let Some(need) = needs[phi].filter(|&need| need > module.body[phi].precision) {
            module.to_mut().body[phi].precision = need;
        }
    }
}
