//! Runs shaders on the CPU, and measures what 16 bits do to their pictures.
//!
//! [`inputs`] chooses what to feed a program, a [`Quad`] draws it with the [`interpreter`], a [`Difference`] measures two
//! drawings, and [`blame`] finds where their difference arises. The crate opens no file and starts no thread: its
//! caller lends it [`Workers`].
//!
//! Internal to glsl-compile: only what that crate re-exports is stable.

pub mod blame;
mod difference;
mod drawing;
mod error;
pub mod inputs;
pub mod interpreter;
mod picture;
mod quad;
mod workers;

pub use difference::{Difference, Figures};
pub use drawing::{Drawing, Pixel};
pub use error::Error;
pub use picture::Picture;
pub use quad::{Quad, Stages};
pub use workers::Workers;
