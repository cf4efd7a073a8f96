//! Which markers belong together, and where each jump goes.

use base::{IdVec, Value};

use crate::{Body, Op};

#[derive(Clone, Copy, Debug)]
struct Link {
    partner: Value,
    edge: u32,
}

/// The control flow of a well-nested [`Body`].
#[derive(Clone, Debug, Default)]
pub struct Structure {
    links: IdVec<Value, Link>,
}

impl Structure {
    pub fn of(body: &Body) -> Self {
        let mut structure = Self::default();
        structure.find(body);
        structure
    }

    /// Describes `body`, reusing this one's memory.
    pub fn find(&mut self, body: &Body) {
        let links = &mut self.links;
        links.clear();
        links.resize(body.len(), Link { partner: Value(0), edge: 0 });
        // Each open `If` with its latest marker, and each open `Loop` with its counts of breaks and continues.
        let mut branches: Vec<(Value, Value)> = Vec::new();
        let mut loops: Vec<(Value, u32, u32)> = Vec::new();
        for (value, inst) in body.insts() {
            match (inst.op, branches.last_mut(), loops.last_mut()) {
                (Op::If, ..) => branches.push((value, value)),
                (Op::Else, Some((_, latest)), _) => {
                    links[*latest].partner = value;
                    *latest = value;
                }
                (Op::EndIf, Some(&mut (start, latest)), _) => {
                    links[latest].partner = value;
                    links[value].partner = start;
                    branches.pop();
                }
                (Op::Loop, ..) => loops.push((value, 0, 0)),
                (Op::Break, _, Some((start, breaks, _))) => {
                    links[value] = Link { partner: *start, edge: *breaks };
                    *breaks += 1;
                }
                (Op::Continue, _, Some((start, _, continues))) => {
                    *continues += 1;
                    links[value] = Link { partner: *start, edge: *continues };
                }
                (Op::EndLoop, _, Some(&mut (start, ..))) => {
                    links[start].partner = value;
                    links[value].partner = start;
                    loops.pop();
                }
                _ => {}
            }
        }
    }

    /// `If` gives its `Else`, `Else` its `EndIf`, and `EndIf` its `If`. `Loop` and `EndLoop` give each other.
    /// `Break` and `Continue` give their `Loop`.
    #[inline]
    pub fn partner(&self, marker: Value) -> Value {
        self.links[marker].partner
    }

    /// Which operand of its target's phis a `Break` or `Continue` supplies.
    #[inline]
    pub fn edge(&self, jump: Value) -> usize {
        self.links[jump].edge as usize
    }
}
