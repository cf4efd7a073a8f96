//! Every builtin function and variable of GLSL, as declarative rows, and what the operators compute.
//!
//! Internal to glsl-compile: only `ResourceLimits`, which that crate re-exports, is stable.

mod expand;
mod fold;
mod overload;
mod pattern;
mod resource_limits;
mod row;
mod table;
#[cfg(test)]
mod tests;
mod variables;

pub use base::{BinaryOp, UnaryOp};
pub use expand::yuv::YUV_STANDARDS;
pub use expand::{binary, construct, unary};
pub use fold::{Constant, Lanes, fold_binary, fold_call, fold_construct, fold_equal, fold_unary};
pub use overload::{Call, Mismatch, Rank, Ranks, allows_arithmetic, best_overload, rank_argument, resolve};
pub use resource_limits::ResourceLimits;
pub use row::{
    Action, Columns, Demand, Expansion, Function, Parameter, ParameterPrecision, ResultPrecision, TextureRole,
};
pub use table::{all_functions, is_function, overloads};
pub use variables::{Declaration, Missing, variable, variable_names, vertex_count};
