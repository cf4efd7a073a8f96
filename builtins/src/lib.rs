//! Every builtin function and variable of GLSL ES, as declarative rows, and what the operators compute.
//!
//! Internal to glsl-compile: nothing here is a stable interface.

mod row;

pub use base::{BinaryOp, UnaryOp};
pub use row::{Action, Columns, Expansion, Function, Parameter, ParameterPrecision, ResultPrecision, TextureRole};
