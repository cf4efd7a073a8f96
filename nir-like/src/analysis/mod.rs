//! Facts about a body that several passes and writers need. Each is found on demand, in time linear in the body, and
//! holds until the body is next rewritten.

mod counters;
mod cycles;
mod idioms;
mod loops;
#[cfg(test)]
mod tests;
mod uniformity;
mod uses;

pub use counters::{Counter, Limit, Step};
pub use cycles::{Cycle, CycleKind};
pub use idioms::{Idiom, IdiomSupport, Idioms, LanePick, Matrix, MatrixProduct, VectorPart, path_to_matrix};
pub use loops::{Loop, Loops};
pub use uniformity::Uniformity;
pub use uses::{Use, Uses};
