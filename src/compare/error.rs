//! Why a comparison could not be made.

use std::fmt;

use analysis::words::printable;
use simulate::interpreter::Trap;

use super::BlamedLine;
use crate::{Module, Program, Stage};

/// Why a comparison could not be made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// An input was given for a name that the program does not read.
    UnknownName {
        /// As it was given.
        name: String,
        /// What the program does read.
        known: Vec<String>,
    },
    /// The setup does not suit the program, for this reason.
    Unsuitable(String),
    /// Even at 32 bits the shader does not get to its end, for this reason.
    Unfinished(String),
}

impl Error {
    pub(super) fn of(error: simulate::Error, program: &Program) -> Self {
        let name_of = |stage| program.module(stage).map_or("", |module| &module.name);
        Self::Unsuitable(match error {
            simulate::Error::UnknownName { name, known } => return Self::UnknownName { name, known },
            simulate::Error::WrongCount { name, shape, given } => {
                format!("`{name}` is a {shape}, which takes {} numbers or one, and not {given}", shape.scalar_count())
            }
            simulate::Error::NoOutput(Some(location)) => format!("no output has location {location}"),
            simulate::Error::NoOutput(None) => format!("{} writes no colour to compare", name_of(Stage::Fragment)),
            simulate::Error::Trap(stage, trap) => format!("cannot run {}: {trap}", name_of(stage)),
        })
    }

    pub(super) fn unfinished(trap: Trap, module: &Module) -> Self {
        Self::Unfinished(match trap {
            Trap::OutOfSteps { .. } => format!("{trap} ({})", printable(&BlamedLine::of_trap(module, trap).place())),
            Trap::TooLarge => trap.to_string(),
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownName { name, known } => {
                write!(
                    f,
                    "the shader has nothing called `{name}` that this flag can set; it reads: {}",
                    known.join(", ")
                )
            }
            Self::Unsuitable(reason) => f.write_str(reason),
            Self::Unfinished(reason) => write!(f, "even at 32 bits, {reason}"),
        }
    }
}

impl std::error::Error for Error {}
