//! Finds the values that some instructions depend on.

use base::{IdVec, Value};
use nir::{Body, Op, Structure};

/// Marks the `roots`, their operands, and so on. A phi after a branch also depends on the branch's condition.
pub fn dependencies(body: &Body, roots: impl Iterator<Item = Value>) -> IdVec<Value, bool> {
    let structure = Structure::of(body);
    let mut branches = IdVec::<Value, Option<Value>>::filled(None, body.len());
    for end in body.values().filter(|&value| body[value].op == Op::EndIf) {
        body.phis_after(end).for_each(|phi| branches[phi] = Some(structure.partner(end)));
    }
    let mut is_needed = IdVec::filled(false, body.len());
    let mut pending: Vec<Value> = roots.collect();
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_needed[value], true) {
            pending.extend(body.operands(value).iter().copied().chain(branches[value]));
        }
    }
    is_needed
}
