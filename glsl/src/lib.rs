//! The GLSL ES front end: from a syntax tree to a checked, typed tree, and the linker.
//!
//! Internal to glsl-compile: nothing here is a stable interface.

pub mod tree;
