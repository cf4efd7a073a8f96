//! What tuning found.

use std::fmt;

use tune::{Doubt, Evidence, Failure, Figures, Obstacle};

use super::Tuning;
use super::script::Swap;
use crate::Stage;
use crate::compare::{self, Picture};
use crate::edit::{Declaration, Precision, Rewrite};

/// The result of [`Compiler::tune`](crate::Compiler::tune).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuned {
    /// The one that was given, or each that the scenes draw with.
    pub programs: Vec<TunedProgram>,
    /// For the sources as they were given, if it was asked for.
    pub tuning: Option<Tuning>,
    /// If they were asked for: the picture at 32 bits, that of the edited source on a phone, and their difference, with
    /// its figures. Of a scene, they show the last frame. A compute shader has none.
    pub pictures: Option<([Picture; 3], compare::Figures)>,
    /// For scenes: how far the pixels of their frames are off, with all programs tuned.
    pub frames: Option<Figures>,
    /// What else a user should know, in words.
    pub notes: Vec<String>,
}

/// One program, with its edits and the reasons for them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TunedProgram {
    /// Those of its sources, in pipeline order.
    pub names: Vec<String>,
    /// The files that change, includes too.
    pub files: Vec<Rewrite>,
    /// Whether the fragment shader was written anew, as it is for [`Setup::makes_script`](super::Setup::makes_script).
    /// Then [`Self::kept`] has the variables for whose value some operation must be highp.
    pub is_rewritten: bool,
    /// What it costs.
    pub work: Work,
    /// The samples as the source was written. `None` if at 16 bits it does not get to its end.
    pub source_figures: Option<Figures>,
    /// The samples after the edits.
    pub figures: Figures,
    /// The share of the samples that are over the bound even with every declaration highp, if that is too many.
    pub share_out_of_reach: Option<f64>,
    /// In the order of the sources.
    pub changes: Vec<Change>,
    /// Each declaration that is highp after the edits.
    pub kept: Vec<Kept>,
    /// What the program reads and nothing describes. Nothing that depends on these was narrowed.
    pub inputs_without_evidence: Vec<String>,
    pub(super) swaps: Vec<Swap>,
}

/// Float arithmetic on the least forgiving phone, where a 16-bit operation or a conversion costs half a 32-bit one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Work {
    /// The operations for each pixel. The other figures are shares of this.
    pub at_32_bits: f64,
    /// As the source was written.
    pub source: f64,
    /// After the edits.
    pub tuned: f64,
    /// With the [`Tuning`] in their place.
    pub with_tuning: Option<f64>,
}

/// A declaration that gets another precision.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The shader that has it.
    pub stage: Stage,
    /// As it was.
    pub declaration: Declaration,
    /// What it becomes.
    pub precision: Precision,
}

/// A declaration that stays or becomes highp.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Kept {
    /// The shader that has it.
    pub stage: Stage,
    /// As it was.
    pub declaration: Declaration,
    /// What speaks against making it mediump, with all others as they are.
    pub reason: Reason,
}

/// Why a declaration is highp. It displays as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reason {
    /// This share of the samples that were tried would be over the bound.
    Error(f64),
    /// In this share, a coordinate would leave its texel.
    Texel(f64),
    /// There would be a new NaN or infinity.
    NotFinite,
    /// A loop would not end.
    Unfinished,
    /// It feeds a position or a depth.
    Place,
    /// It would narrow what depends on this input, which nothing describes.
    NoEvidence(String),
    /// Code without evidence may magnify its rounding.
    Magnified,
    /// It would narrow code that the samples hardly reach.
    Unreached,
    /// It feeds a result that the fragment shader does not show.
    Unseen,
    /// Its numbers come close to overflowing.
    Large,
    /// It feeds an `invariant` or `precise` result.
    Invariant,
    /// Hardly any sample has a result to judge by.
    NoResults,
    /// It is tested for equality with another computed float.
    Equality,
    /// It is likely to break an effect whose weight is zero in the samples.
    Faded,
    /// It feeds a function that wraps or steps, and may be larger at a moment that was not recorded.
    Phase,
    /// It is one of two places whose difference is taken, or that difference.
    Offset,
    /// The program spoils the frames of a scene however tight its own bound is, or builds on its earlier frames.
    Frames,
    /// Mediump would save too little.
    NoSaving,
    /// No edit can change it alone.
    NoEdit,
    /// The shader does not use it.
    NotUsed,
}

impl Reason {
    pub(super) fn of(obstacle: Obstacle, evidence: &Evidence) -> Self {
        match obstacle {
            Obstacle::Failure(Failure::Error(share)) => Self::Error(share),
            Obstacle::Failure(Failure::Texel(share)) => Self::Texel(share),
            Obstacle::Failure(Failure::NotFinite) => Self::NotFinite,
            Obstacle::Failure(Failure::Unfinished) => Self::Unfinished,
            Obstacle::Doubt(Doubt::Place) => Self::Place,
            Obstacle::Doubt(Doubt::Unknown(input)) => Self::NoEvidence(evidence.unknown[input].clone()),
            Obstacle::Doubt(Doubt::Magnified) => Self::Magnified,
            Obstacle::Doubt(Doubt::Unreached) => Self::Unreached,
            Obstacle::Doubt(Doubt::Unseen) => Self::Unseen,
            Obstacle::Doubt(Doubt::Large) => Self::Large,
            Obstacle::Doubt(Doubt::Invariant) => Self::Invariant,
            Obstacle::Doubt(Doubt::NoResults) => Self::NoResults,
            Obstacle::Doubt(Doubt::Equality) => Self::Equality,
            Obstacle::Doubt(Doubt::Faded) => Self::Faded,
            Obstacle::Doubt(Doubt::Phase) => Self::Phase,
            Obstacle::Doubt(Doubt::Offset) => Self::Offset,
            Obstacle::Doubt(Doubt::Frames) => Self::Frames,
            Obstacle::NoSaving => Self::NoSaving,
        }
    }

    /// Its name in JSON.
    pub fn name(&self) -> &'static str {
        self.name_and_words().0
    }

    fn name_and_words(&self) -> (&'static str, &'static str) {
        match self {
            Self::Error(_) => ("error", "mediump is over the bound"),
            Self::Texel(_) => ("texel", "mediump loses the texel"),
            Self::NotFinite => ("not-finite", "mediump gives a NaN or an infinity"),
            Self::Unfinished => ("unfinished", "at mediump a loop does not end"),
            Self::Place => ("position", "it feeds a position or a depth"),
            Self::NoEvidence(_) => ("no-evidence", "there is no evidence for"),
            Self::Magnified => ("magnified", "code without evidence may magnify its rounding"),
            Self::Unreached => ("unreached", "the samples hardly reach some code that uses it"),
            Self::Unseen => ("unseen", "it feeds a result that the fragment shader does not show"),
            Self::Large => ("large", "it comes close to overflowing"),
            Self::Invariant => ("invariant", "it feeds an invariant or precise result"),
            Self::NoResults => ("no-results", "hardly any sample has a result to judge by"),
            Self::Equality => ("equality", "it is tested for equality with another computed float"),
            Self::Faded => ("faded", "it may break an effect that is faded out in the samples"),
            Self::Phase => ("phase", "it feeds a function that wraps or steps"),
            Self::Offset => ("offset", "a difference of two places needs all their bits"),
            Self::Frames => ("frames", "any error would spoil a frame, or add up over many"),
            Self::NoSaving => ("no-saving", "mediump would save too little"),
            Self::NoEdit => ("no-edit", "no edit can change it alone"),
            Self::NotUsed => ("not-used", "the shader does not use it"),
        }
    }
}

/// The alternate form, `{:#}`, leaves out the share, so that like reasons read alike.
impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name_and_words().1)?;
        match self {
            Self::Error(share) | Self::Texel(share) if !f.alternate() => {
                write!(f, " in {:.1}% of samples", 100.0 * share)
            }
            Self::NoEvidence(input) => write!(f, " `{input}`"),
            _ => Ok(()),
        }
    }
}
