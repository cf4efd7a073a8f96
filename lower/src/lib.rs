//! From the tree IR to SSA: infers each operation's minimum precision, then translates.
//!
//! Internal to glsl-compile: nothing here is a stable interface.

mod infer;
mod origins;
mod translate;
mod usage;

pub use infer::infer_all;
pub use translate::{Translation, translate, translate_interface, translate_roundings};
