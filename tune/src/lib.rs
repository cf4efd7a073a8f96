//! Finds the cheapest precisions that keep a program's results within a bound.
//!
//! A *knob* is something that can be narrow or wide: a declaration, or an expression. A [`Choice`] sets every knob, and
//! the caller turns one into modules. The [`Search`] then asks two things of each choice:
//!
//! - Does the [`Evidence`] allow it? That takes no run. It bars narrowing what no sample says anything about.
//! - Does it pass on the [`Bench`]? That runs it on [`samples`], as two kinds of phone would, beside the 32-bit program.
//!
//! Where the code will be written anew, each operation is a knob, and there are too many for that search. So
//! [`tune_operations`] starts with all narrow, and widens those that it finds to blame for the samples that fail.
//!
//! The crate opens no file and starts no thread, and no result depends on how many workers it is lent.
//!
//! Internal to glsl-compile: only what that crate re-exports is stable.

mod bench;
mod code;
mod evidence;
mod expressions;
#[cfg(feature = "scenes")]
mod feedback;
#[cfg(feature = "scenes")]
mod frames;
mod operations;
mod reading;
pub mod samples;
mod search;
mod trial;

pub use bench::{Bench, Failure, Figures, TIMES_FAR_OFF};
pub use code::{Code, PHONES};
pub use evidence::{Doubt, Evidence};
pub use expressions::{Expressions, tune_expressions};
#[cfg(feature = "scenes")]
pub use frames::{Drawn, Frames};
pub use operations::{Operations, number_operations, tune_operations};
pub use search::{Choice, Compile, Obstacle, Search};
