//! Why a program cannot be drawn.

use base::{Shape, Stage};

use crate::interpreter::Trap;

#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    /// An input was given for a name that the program does not read. `known` has those that it does.
    UnknownName { name: String, known: Vec<String> },
    /// An input was given numbers that do not fill its type.
    WrongCount { name: String, shape: Shape, given: usize },
    /// The fragment shader writes nothing to this location, or nothing at all.
    NoOutput(Option<u32>),
}

/// A shader did not run to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped {
    pub stage: Stage,
    pub trap: Trap,
}

impl Stopped {
    pub(crate) fn in_stage(stage: Stage) -> impl Fn(Trap) -> Self {
        move |trap| Self { stage, trap }
    }
}
