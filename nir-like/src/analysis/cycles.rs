//! The values that feed themselves through a loop: the strongly connected components of the operand graph.

use base::{Alu, IdVec, Order, Value};
use smallvec::SmallVec;

use crate::{Body, Op};

/// What happens to a value on its way round. A mix of two kinds is an `Iteration`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CycleKind {
    /// It is only moved or chosen, as a running maximum is.
    Choice,
    /// Other values are added to it or taken from it.
    Sum,
    /// It is multiplied or divided by other values.
    Product,
    Iteration,
}

#[derive(Clone, Debug)]
pub struct Cycle {
    pub kind: CycleKind,
    /// In program order, so the first is a phi of the outermost loop.
    pub members: SmallVec<[Value; 4]>,
}

#[derive(Default)]
pub(super) struct Cycles {
    all: Vec<Cycle>,
    /// Indices into `all`. It is empty for a body without loops.
    of_values: IdVec<Value, Option<u32>>,
}

/// The state of a value in Tarjan's search.
#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    /// With its place in the stack of values that have no component yet.
    Open(u32),
    Closed,
}

struct Frame {
    value: Value,
    next_operand: usize,
    /// The lowest place in the stack that it leads back to.
    lowest: u32,
}

impl Cycles {
    pub fn of(body: &Body) -> Self {
        let mut cycles = Self { all: Vec::new(), of_values: IdVec::filled(None, body.len()) };
        let mut visits = IdVec::<Value, Visit>::filled(Visit::NotYet, body.len());
        let (mut unplaced, mut path) = (Vec::new(), Vec::<Frame>::new());
        for root in body.values().filter(|&value| body.is_loop_phi(value)) {
            let mut next = Some(root);
            loop {
                match (next.map(|value| (value, visits[value])), path.last_mut()) {
                    (Some((value, Visit::NotYet)), _) => {
                        let place = unplaced.len() as u32;
                        visits[value] = Visit::Open(place);
                        unplaced.push(value);
                        path.push(Frame { value, next_operand: 0, lowest: place });
                    }
                    (Some((_, Visit::Open(place))), Some(user)) => user.lowest = user.lowest.min(place),
                    _ => {}
                }
                let Some(frame) = path.last_mut() else { break };
                next = body.operands(frame.value).get(frame.next_operand).copied();
                frame.next_operand += 1;
                if next.is_some() {
                    continue;
                }
                let Frame { value, lowest, .. } = path.pop().expect("the frame above");
                if visits[value] == Visit::Open(lowest) {
                    let component = &unplaced[lowest as usize..];
                    component.iter().for_each(|&member| visits[member] = Visit::Closed);
                    if component.len() > 1 {
                        cycles.add(body, component);
                    }
                    unplaced.truncate(lowest as usize);
                } else if let Some(user) = path.last_mut() {
                    user.lowest = user.lowest.min(lowest);
                }
            }
        }
        cycles
    }

    fn add(&mut self, body: &Body, component: &[Value]) {
        let index = Some(self.all.len() as u32);
        let mut members = SmallVec::from_slice(component);
        members.order();
        component.iter().for_each(|&member| self.of_values[member] = index);
        let kind_of = |&member: &Value| {
            let is_carried = |position: usize| self.of_values[body.operands(member)[position]] == index;
            match body[member].op {
                Op::Alu(Alu::Add | Alu::Sub) if is_carried(0) != is_carried(1) => CycleKind::Sum,
                Op::Alu(Alu::Mul) if is_carried(0) != is_carried(1) => CycleKind::Product,
                Op::Alu(Alu::Div | Alu::ShiftLeft) if !is_carried(1) => CycleKind::Product,
                Op::Phi | Op::Shuffle(_) | Op::Alu(Alu::Relax | Alu::Select | Alu::Min | Alu::Max) => CycleKind::Choice,
                // A comparison only steers a choice.
                _ if body[member].ty.scalar == base::Scalar::Bool => CycleKind::Choice,
                _ => CycleKind::Iteration,
            }
        };
        let changes = component.iter().map(kind_of).filter(|&kind| kind != CycleKind::Choice);
        let kind = changes.reduce(|a, b| if a == b { a } else { CycleKind::Iteration }).unwrap_or(CycleKind::Choice);
        self.all.push(Cycle { kind, members });
    }

    pub fn all(&self) -> &[Cycle] {
        &self.all
    }

    #[inline]
    pub fn of_value(&self, value: Value) -> Option<&Cycle> {
        Some(&self.all[(*self.of_values.get(value.0 as usize)?)? as usize])
    }

    pub fn are_together(&self, a: Value, b: Value) -> bool {
        self.of_values[a].is_some() && self.of_values[a] == self.of_values[b]
    }
}
