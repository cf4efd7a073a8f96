//! Runs vertex, fragment and compute shaders on the CPU, with exact binary16.
//!
//! A [`Program`] is prepared once from a valid module whose interface is laid out, and threads may share it. It reads
//! [`Resources`] as Vulkan would bind them. [`Program::dispatch`] runs a compute shader; [`Program::shade_vertices`]
//! and then [`Fragments`] draw.
//!
//! Invocations run in lockstep, many to an instruction, so decoding is paid once for all of them. A whole workgroup
//! runs together, which satisfies every barrier. A read that is out of bounds or unbound gives zero, and such a write
//! is dropped.

mod address;
mod arithmetic;
mod fragments;
mod memory;
mod program;
mod resources;
mod rounding;
mod sampling;
mod stages;
mod subgroup;
#[cfg(test)]
mod tests;
mod texturing;
mod wave;

use std::borrow::Cow;
use std::fmt;

use base::{Span, Value, Vector};

pub use fragments::{Fragment, Fragments};
pub use program::Program;
pub use resources::{Filter, Level, Resources, Sampler, Slot, Texture, Wrap};
pub use rounding::Rounding;
pub(crate) use stages::MOST_LOCATIONS;
pub use stages::{Attribute, Vertex, VertexId};

/// Four lanes in the form that [`base::Vector`] holds them: a texel, an attribute or a varying.
pub type Lanes = [u32; 4];

/// The resources of a run. Threads can borrow the same ones, since each gets a copy with its first write.
pub type Memory<'r> = Cow<'r, Resources>;

/// Sees the number of an invocation, an instruction that has just run for it, and the instruction's value. Constants,
/// shuffles and widenings are among the instructions.
pub type Observer<'o> = &'o mut dyn FnMut(usize, Value, Vector);

/// Why a shader did not run to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    /// The loop at `span` was still running after `budget` instructions.
    OutOfSteps { budget: u64, span: Span },
    /// The values and variables of the invocations that must run together would take too much memory.
    TooLarge,
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfSteps { budget, .. } => {
                write!(f, "a loop is still running after {budget} instructions, and may never end")
            }
            Self::TooLarge => f.write_str("the shader needs more memory than the interpreter allows"),
        }
    }
}

impl std::error::Error for Trap {}
