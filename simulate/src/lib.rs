//! Runs shaders on the CPU, and measures what 16 bits do to their pictures.
//!
//! The [`interpreter`] runs a [`Pipeline`] of shaders on the pixels that [`raster`] finds. A [`Call`] is one draw. A
//! [`Quad`] makes one from [`inputs`] that are given or guessed, and a `scene` holds those of a real application. A
//! [`Difference`] measures two drawings, and [`blame`] finds where it arises. The crate opens no file and starts no
//! thread: its caller lends it [`Workers`].
//!
//! Internal to glsl-compile: only what that crate re-exports is stable.

pub mod blame;
mod call;
mod difference;
mod drawing;
mod error;
pub mod inputs;
pub mod interpreter;
mod picture;
mod pipeline;
mod quad;
pub mod raster;
#[cfg(feature = "scenes")]
pub mod scene;
mod workers;

pub use call::{Bound, Call, Mesh, Observers, Outcome, Site, Vertices};
pub use difference::{Difference, Figures};
pub use drawing::{Drawing, Pixel};
pub use error::{Error, Stopped};
pub use picture::Picture;
pub use pipeline::{Device, Pipeline, Shader, Stages};
pub use quad::Quad;
pub use workers::{Workers, try_map};
