//! A structured, typed SSA form with 16- and 32-bit values, and the passes over it. It knows no GLSL syntax.
//!
//! Internal to glsl-compile: nothing here is a stable interface.

mod body;
pub mod interface;
pub mod interpreter;
mod module;
mod op;
mod structure;

pub use base::Value;
pub use body::{Body, ConstantId, Inst, InstFlags, Source};
pub use module::{DefaultBlock, Module, Variable, VariableId};
pub use op::{Op, Shuffle};
pub use structure::Structure;
