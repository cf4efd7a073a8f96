//! Mutable variables that become SSA values, with a log of what each open arm has changed.

use base::{Id, IdVec, Precision, Value, define_id};

use super::Builder;
use super::control::Scope;
use crate::Source;

define_id! {
    /// A mutable scalar or vector. It ends with the arm or loop body in which it is made.
    pub Local
}

#[derive(Clone, Copy)]
pub(super) struct LocalState {
    pub value: Value,
    /// For its phis.
    pub precision: Precision,
    pub source: Source,
    /// The scope that last logged it.
    logged_in: Scope,
}

#[derive(Clone, Copy)]
pub(super) struct Change {
    pub local: Local,
    pub before: Value,
    logged_in: Scope,
}

/// The state of the locals when an arm began.
#[derive(Clone, Copy, Default)]
pub(super) struct Checkpoint {
    locals: usize,
    changes: usize,
}

#[derive(Default)]
pub(super) struct Locals {
    pub states: IdVec<Local, LocalState>,
    changes: Vec<Change>,
}

impl Locals {
    pub fn clear(&mut self) {
        self.states.clear();
        self.changes.clear();
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { locals: self.states.len(), changes: self.changes.len() }
    }

    /// One entry for each older local that has been set.
    pub fn changes_since(&self, checkpoint: Checkpoint) -> &[Change] {
        &self.changes[checkpoint.changes..]
    }

    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        for change in self.changes.drain(checkpoint.changes..) {
            let state = &mut self.states[change.local];
            (state.value, state.logged_in) = (change.before, change.logged_in);
        }
        self.states.truncate(checkpoint.locals);
    }
}

impl Builder {
    /// A local that holds `value`. Its phis take the current attributes. Locals made in a row have consecutive ids.
    #[inline]
    pub fn new_local(&mut self, value: Value) -> Local {
        let (precision, source) = (self.attributes.precision, self.attributes.source);
        self.locals.states.add(LocalState { value, precision, source, logged_in: self.control.scope() })
    }

    /// The id that the next local will have.
    #[inline]
    pub fn next_local(&self) -> Local {
        Local::new(self.locals.states.len())
    }

    #[inline]
    pub fn get(&self, local: Local) -> Value {
        self.locals.states[local].value
    }

    #[inline]
    pub fn set(&mut self, local: Local, value: Value) {
        let (scope, state) = (self.control.scope(), &mut self.locals.states[local]);
        if state.logged_in != scope {
            self.locals.changes.push(Change { local, before: state.value, logged_in: state.logged_in });
        }
        (state.value, state.logged_in) = (value, scope);
    }
}
