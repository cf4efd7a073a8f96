//! What a shader will do at 16 bits, and why.
//!
//! Internal to glsl-compile: nothing here is a stable interface.

pub mod explain;
pub mod guess;
pub mod hazards;
pub mod stats;
pub mod words;
