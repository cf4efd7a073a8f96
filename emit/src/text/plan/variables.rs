//! Gives held values their variables, and each variable the place of its declaration.
//!
//! A phi shares a variable with those of its operands whose lives do not overlap its own. That turns the copies of SSA
//! back into `sum = sum + x` and `if (c) x = y;`. A life is one stretch of positions, which covers the whole of any
//! loop that it enters from outside.

use base::{IdVec, Order, OriginId, Precision, Value, VectorType};
use nir::{Body, InstFlags, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Form, Plan, Profile};

#[derive(Clone, Copy)]
pub(in crate::text) struct Variable {
    pub ty: VectorType,
    pub precision: Precision,
    pub is_exact: bool,
    pub origin: Option<OriginId>,
    /// Whether it is assigned once, where it is declared.
    pub is_constant: bool,
    /// The instruction or construct that first assigns it.
    anchor: Value,
    start: u32,
    end: u32,
    /// The value that stands for all that share it.
    leader: Value,
}

/// An arm or a loop's body. It holds the positions after `open`, up to and with `close`.
#[derive(Clone, Copy)]
struct Scope {
    construct: Value,
    close: u32,
    parent: Option<u32>,
}

#[derive(Default)]
pub(in crate::text) struct Variables {
    all: IdVec<Value, Option<Variable>>,
    /// The variables that must be declared before an `If` or `Loop`.
    hoisted: FxHashMap<Value, Vec<Value>>,
}

impl Variables {
    pub(super) fn new(body: &Body, plan: &Plan, profile: &Profile, last_use: impl Fn(Value) -> u32) -> Self {
        let (scopes, scope_at) = find_scopes(body, plan);
        let outwards = |position: u32| {
            std::iter::successors(scope_at[position as usize], |&scope| scopes[scope as usize].parent)
                .map(|scope| scopes[scope as usize])
        };
        let mut variables = Self::default();
        let mut marker = Value(0);
        for (value, inst) in body.insts() {
            let (anchor, start) = match (inst.op, body[marker].op) {
                (Op::Phi, Op::Loop) => (marker, marker.0),
                (Op::Phi, ending) => {
                    let construct = plan.structure.partner(marker);
                    let is_preset = ending == Op::EndLoop && plan.is_preset(body, construct, value);
                    (construct, if is_preset { construct.0 } else { marker.0 })
                }
                _ => {
                    marker = value;
                    (value, value.0)
                }
            };
            variables.all.push((plan.forms[value] == Form::Held).then(|| {
                let last = last_use(value).max(value.0);
                let entered = outwards(last).take_while(|scope| scope.construct > value);
                let outermost_loop = entered.filter(|scope| body[scope.construct].op == Op::Loop).last();
                Variable {
                    ty: inst.ty,
                    // Nothing gains from a lowp temporary, and its range is too easily left.
                    precision: inst.precision.max(Precision::Medium),
                    is_exact: inst.flags.contains(InstFlags::EXACT),
                    origin: body.source(value).variable,
                    is_constant: inst.op != Op::Phi,
                    anchor,
                    start,
                    end: outermost_loop.map_or(last, |scope| scope.close),
                    leader: value,
                }
            }));
        }
        variables.share(body, plan, profile);

        for value in body.values() {
            let Some(variable) = variables.all[value].as_mut().filter(|variable| variable.leader == value) else {
                continue;
            };
            let outgrown = outwards(variable.anchor.0).take_while(|scope| scope.close < variable.end).last();
            let before = outgrown.map_or(variable.anchor, |scope| scope.construct);
            if body[before].op.is_control() {
                variable.is_constant = false;
                variables.hoisted.entry(before).or_default().push(value);
            }
        }
        variables
    }

    /// The value that stands for the variable of a held value.
    pub fn leader(&self, mut value: Value) -> Value {
        while let Some(variable) = self.all[value].filter(|variable| variable.leader != value) {
            value = variable.leader;
        }
        value
    }

    pub fn of(&self, value: Value) -> Variable {
        self.all[self.leader(value)].expect("the value is held")
    }

    pub fn hoisted_before(&self, construct: Value) -> Vec<Value> {
        self.hoisted.get(&construct).cloned().unwrap_or_default()
    }

    /// Whether nothing uses the variable of a held value outside the positions from `first` to `last`.
    pub fn lives_within(&self, value: Value, first: Value, last: Value) -> bool {
        let variable = self.of(value);
        variable.anchor >= first && variable.end <= last.0
    }

    fn share(&mut self, body: &Body, plan: &Plan, profile: &Profile) {
        for (marker, inst) in body.insts() {
            if inst.op == Op::EndLoop {
                for phi in body.phis_after(plan.structure.partner(marker)) {
                    for &next in &body.operands(phi)[1..] {
                        if self.may_share(phi, next, plan, profile) && self.of(phi).end <= self.of(next).start {
                            self.unite(phi, next);
                        }
                    }
                }
            }
            if !matches!(inst.op, Op::Loop | Op::EndIf | Op::EndLoop) {
                continue;
            }
            for phi in body.phis_after(marker) {
                let arriving = &body.operands(phi)[..if inst.op == Op::Loop { 1 } else { body.operands(phi).len() }];
                let ends_in_time = |value: &Value| {
                    self.may_share(phi, *value, plan, profile) && self.of(*value).end <= self.of(phi).start
                };
                let mut finished: SmallVec<[Value; 4]> = arriving.iter().copied().filter(ends_in_time).collect();
                finished.order_by_key(|&value| self.of(value).start);
                let mut free_from = 0;
                for value in finished {
                    let variable = self.of(value);
                    if variable.start >= free_from && self.leader(value) != self.leader(phi) {
                        free_from = variable.end;
                        self.unite(value, phi);
                    }
                }
            }
        }
        for value in body.values() {
            let leader = self.leader(value);
            self.all[value].iter_mut().for_each(|variable| variable.leader = leader);
        }
    }

    fn may_share(&self, phi: Value, value: Value, plan: &Plan, profile: &Profile) -> bool {
        self.all[value].is_some()
            && !plan.counted.is_counter(phi)
            && !plan.counted.is_counter(value)
            && self.leader(phi) != self.leader(value)
            && (!profile.has_precision_qualifiers || self.of(phi).precision == self.of(value).precision)
    }

    fn unite(&mut self, a: Value, b: Value) {
        let (a, b) = (self.of(a), self.of(b));
        // The earlier leader stays, so chains are no longer than constructs are deep.
        let (kept, joined) = if a.leader < b.leader { (a, b) } else { (b, a) };
        let newer_name = if kept.is_constant { joined.origin.or(kept.origin) } else { kept.origin.or(joined.origin) };
        self.all[joined.leader] = Some(Variable { leader: kept.leader, ..joined });
        self.all[kept.leader] = Some(Variable {
            is_exact: a.is_exact || b.is_exact,
            origin: newer_name,
            is_constant: false,
            anchor: a.anchor.min(b.anchor),
            start: a.start.min(b.start),
            end: a.end.max(b.end),
            ..kept
        });
    }
}

/// The scopes, and the innermost one at each position.
fn find_scopes(body: &Body, plan: &Plan) -> (Vec<Scope>, Vec<Option<u32>>) {
    let (mut scopes, mut scope_at) = (Vec::<Scope>::new(), Vec::with_capacity(body.len()));
    let mut current = None;
    for (value, inst) in body.insts() {
        scope_at.push(current);
        let mut construct = value;
        if let (Op::Else | Op::EndIf | Op::EndLoop, Some(closed)) = (inst.op, current) {
            Scope { construct, parent: current, .. } = scopes[closed as usize];
        }
        if matches!(inst.op, Op::If | Op::Else | Op::Loop) {
            scopes.push(Scope { construct, close: plan.structure.partner(value).0, parent: current });
            current = Some(scopes.len() as u32 - 1);
        }
    }
    (scopes, scope_at)
}
