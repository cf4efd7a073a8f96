//! Formulas over [`base::Arithmetic`], each written once for both constant folding and SSA.

pub(crate) mod common;
mod constructor;
pub(crate) mod geometric;
pub(crate) mod integer;
pub(crate) mod matrix;
mod operators;
pub(crate) mod yuv;

pub use constructor::construct;
pub use operators::{binary, unary};

use base::Value;

use crate::Columns;

/// The arguments of a function that takes no matrix.
fn vectors<const N: usize>(arguments: &[Columns]) -> [Value; N] {
    std::array::from_fn(|index| arguments[index][0])
}
