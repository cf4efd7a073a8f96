//! The regression runner of glsl-compile.
//!
//! A reader in `formats` turns a file into cases. A case builds a program and runs it through a `Session`, which feeds
//! either back end from reflection alone. Cases run in worker processes, so a crash or a hang fails only one.
//!
//! Internal to piglit-lite: nothing here is a stable interface. The command line is.

#![doc(hidden)]

mod against;
mod backend;
mod baseline;
mod case;
mod cli;
mod compile;
mod discover;
mod disputed;
mod formats;
mod orientation;
mod output;
mod report;
mod round_trip;
mod session;
mod workers;

pub use cli::main;
pub use formats::count_cases;
