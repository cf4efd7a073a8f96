//! Runs shaders on the CPU.
//!
//! Internal to glsl-compile: nothing here is a stable interface.

pub mod interpreter;
