//! Where trials come from: the values and ranges that a user gives, or the draws of a scene.

mod dice;
#[cfg(feature = "scenes")]
mod drift;
mod given;
#[cfg(feature = "scenes")]
mod recorded;
mod textures;

use std::collections::BTreeSet;

pub use self::given::GivenSamples;
#[cfg(feature = "scenes")]
pub use self::recorded::RecordedSamples;
pub use crate::trial::Trial;

/// The fragments of a trial.
pub(crate) const SITES: usize = 32;
/// The longer side of the largest screen.
const LARGEST_SCREEN: u32 = 4096;

/// An endless supply of trials. Any first few of them are a fair choice.
pub trait Samples<'m>: Sync {
    /// The same index always gives the same trial.
    fn trial(&self, index: usize) -> Trial<'m>;

    fn knowledge(&self) -> &Knowledge;
}

/// What the samples are evidence for.
pub struct Knowledge {
    /// The paths of the inputs that they describe, without indices; `None` for all.
    known: Option<BTreeSet<String>>,
    /// Whether they are moments of an application, and not ranges that hold for all of them.
    pub(crate) is_recorded: bool,
    /// By how many times a value may outgrow its largest sample.
    pub(crate) headroom: f32,
    /// The share of them that may be far off.
    pub(crate) most_far_off: f64,
}

impl Knowledge {
    pub(crate) fn covers(&self, path: &str) -> bool {
        self.known.as_ref().is_none_or(|known| known.contains(path))
    }
}
