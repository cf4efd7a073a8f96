//! A structured, typed SSA form with 16- and 32-bit values, and the passes over it. It knows no GLSL syntax.
//!
//! Internal to glsl-compile: only `ArrayDimension` and `ResourceKind`, which that crate re-exports, are stable.

pub mod analysis;
mod body;
mod builder;
mod copy;
pub mod error;
pub mod interface;
mod lanes;
mod module;
mod op;
mod options;
mod passes;
mod polyfill;
mod print_format;
pub mod qualify;
pub mod ranges;
mod rewrite;
mod structure;
#[cfg(test)]
mod testing;
pub mod text;
mod validate;
pub mod varyings;
mod widths;

pub use base::Value;
pub use body::{Body, ConstantId, Inst, InstFlags, Source};
pub use builder::{Attributes, Builder, Local, Operands, Rules};
pub use lanes::{Regrouping, regroup_lanes};
pub use module::{DefaultBlock, Module, Variable, VariableId};
pub use op::{Op, Shuffle};
pub use options::{Capabilities, LowerPrecision, Options, Workspace};
pub use passes::{mark_exact, optimize};
pub use polyfill::{Level, Polyfill, PolyfillList, Polyfills, polyfill};
pub use rewrite::{Rewriter, rewrite};
pub use structure::Structure;
pub use validate::validate;
pub use widths::select_widths;

use passes::remove_dead_code;
use rewrite::{Pass, run_pass};
