//! Why a comparison could not be made.

use std::fmt;

use analysis::words::printable;
use simulate::Stopped;
use simulate::interpreter::Trap;

use super::lines::trap_line;
use crate::{Program, Stage};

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
    /// The bytes are not a scene that this release can read, for this reason.
    BadScene(String),
}

impl Error {
    pub(crate) fn of(error: simulate::Error, program: &Program) -> Self {
        let name_of = |stage| program.module(stage).map_or("", |module| &module.name);
        Self::Unsuitable(match error {
            simulate::Error::UnknownName { name, known } => return Self::UnknownName { name, known },
            simulate::Error::WrongCount { name, shape, given } => {
                format!("`{name}` is a {shape}, which takes {} numbers or one, and not {given}", shape.scalar_count())
            }
            simulate::Error::NoOutput(Some(location)) => format!("no output has location {location}"),
            simulate::Error::NoOutput(None) => format!("{} writes no colour to compare", name_of(Stage::Fragment)),
        })
    }

    pub(crate) fn unfinished(stopped: Stopped, program: &Program) -> Self {
        let place = trap_line(program, stopped).map(|(_, line)| line.place()).unwrap_or_default();
        match stopped.trap {
            Trap::OutOfSteps { .. } => Self::Unfinished(format!("{} ({})", stopped.trap, printable(&place))),
            Trap::TooLarge => Self::Unsuitable(format!("cannot run {}: {}", printable(&place), stopped.trap)),
        }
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
            Self::BadScene(reason) => printable(reason).fmt(f),
            Self::Unsuitable(reason) => f.write_str(reason),
            Self::Unfinished(reason) => write!(f, "even at 32 bits, {reason}"),
        }
    }
}

impl std::error::Error for Error {}
