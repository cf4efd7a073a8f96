//! Chooses precisions from evidence: the cheapest that keep a program's results within a bound of its 32-bit ones.
//!
//! ```
//! use glsl_compile::tune::Setup;
//! use glsl_compile::{Compiler, Options, Source, Stage};
//!
//! let text = "precision highp float; uniform vec3 tint; uniform float time; varying vec3 light;
//!             void main() { gl_FragColor = vec4(tint * light * light, fract(time)); }";
//! let mut setup = Setup::default();
//! setup.samples = 1024;
//! setup.inputs.set_range("*", 0.0, 1.0);
//! setup.inputs.set_range("time", 0.0, 3600.0);
//!
//! let source = Source::new("a.frag", Stage::Fragment, text);
//! let tuned = Compiler::new().tune(&[source], &Options::default(), &setup)?;
//! let program = &tuned.programs[0];
//! assert!(program.work.tuned < 0.7);
//! assert!(program.kept.iter().any(|kept| kept.declaration.name == "time"));
//! assert!(String::from_utf8_lossy(&program.files[0].after).contains("mediump"));
//! # Ok::<(), glsl_compile::tune::Error>(())
//! ```
//!
//! With the `scenes` feature, `Compiler::tune_scenes` does the same for every program of a recorded application.

mod edits;
mod knobs;
mod program;
mod report;
#[cfg(feature = "scenes")]
mod rewriting;
#[cfg(feature = "scenes")]
mod scenes;
mod script;
mod subject;
pub(crate) mod tuning;

use std::fmt;
use std::num::NonZeroUsize;

use simulate::inputs::Feeder;
use simulate::{Difference, Drawing, Quad, Workers};
pub use tune::Figures;
use tune::samples::GivenSamples;
use tune::{Code, PHONES};

use self::program::Tunable;
pub use self::report::{Change, Kept, Reason, Tuned, TunedProgram, Work};
pub use self::tuning::Tuning;
use crate::compare::compiled::declared_ranges;
use crate::compare::threads::Threads;
use crate::compare::{self, Inputs, MOST_PIXELS, Picture, Progress};
use crate::{Compiler, Log, Options, Source, Stage};

/// The most declarations that a program may use. The time grows with their square.
pub const MOST_DECLARATIONS: usize = 2000;

/// The bound, the evidence, and what to make. Start from [`Setup::default`], and set fields.
#[derive(Clone)]
#[non_exhaustive]
pub struct Setup<'s> {
    /// How far a result may be from the 32-bit one; by default 2/255. Above 1, it is a share of the result.
    pub max_error: f32,
    /// The values of a shader's inputs, beside its declared ranges. A scene has its own.
    pub inputs: Inputs,
    /// The pixels of a shader's picture, or the invocations of a compute shader; by default 512 by 512.
    pub size: [u32; 2],
    /// About how many invocations of each program are run; by default 16,384, and at least 1,024. A long shader gets fewer.
    pub samples: usize,
    /// Whether to make [`Tuned::tuning`].
    pub makes_tuning: bool,
    /// For scenes: whether only [`Tuned::script`] is wanted, and no edits or tuning. Their fragment shaders are then
    /// written anew, with a width for each operation, which saves more.
    pub makes_script: bool,
    /// Whether to make [`Tuned::pictures`].
    pub makes_pictures: bool,
    /// By default only the calling thread works. No result depends on the number.
    pub threads: NonZeroUsize,
    /// By default nobody. The number of steps that it hears of is an estimate.
    pub progress: Option<Progress<'s>>,
}

/// Why nothing was tuned.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Error {
    /// A shader has errors.
    Compile(Log),
    /// The shaders cannot be run with this setup.
    Run(compare::Error),
}

impl Default for Setup<'_> {
    fn default() -> Self {
        Self {
            max_error: 2.0 / 255.0,
            inputs: Inputs::default(),
            size: [512; 2],
            samples: 16_384,
            makes_tuning: false,
            makes_script: false,
            makes_pictures: false,
            threads: NonZeroUsize::MIN,
            progress: None,
        }
    }
}

impl Setup<'_> {
    fn check(&self) -> Result<(), Error> {
        if !(self.max_error > 0.0 && self.max_error < 1.0) {
            return Err(Error::unsuitable("the bound must be above 0 and below 1, as 2/255 is"));
        }
        if !self.size.iter().all(|side| (1..=MOST_PIXELS).contains(side)) {
            return Err(Error::unsuitable(format!("each side of the picture must be from 1 to {MOST_PIXELS}")));
        }
        if self.makes_script && self.makes_tuning {
            return Err(Error::unsuitable("a script has its own widths, so a tuning needs a run of its own"));
        }
        Ok(())
    }

    fn workers(&self, declarations: usize) -> Threads<'_> {
        const STEPS_OF_A_DECLARATION: u64 = 10;
        Threads::new(self.threads, self.progress, STEPS_OF_A_DECLARATION * (declarations as u64 + 1))
    }
}

impl Compiler {
    /// Tunes a fragment shader, with its vertex shader if it has one, or a compute shader. It writes nothing.
    pub fn tune(&mut self, sources: &[Source<'_>], options: &Options, setup: &Setup<'_>) -> Result<Tuned, Error> {
        setup.check()?;
        let tunable = Tunable::new(self, sources, options)?;
        let workers = setup.workers(tunable.declarations());
        let ranges = declared_ranges(self, sources, options);
        let shaders = tunable.reference.shaders(PHONES[0]).map_err(|stopped| tunable.unfinished(stopped))?;
        let mut feeder = Feeder::new(&setup.inputs, &ranges, setup.size);
        let samples = GivenSamples::new(&shaders, &mut feeder, setup.size).map_err(|error| tunable.in_words(error))?;
        feeder.finish().map_err(|error| tunable.in_words(error))?;

        let outcome = tunable.tune(self, &samples, setup, 1.0, &workers)?;
        let draw = |code: &Code| {
            let quad =
                Quad::new(&code.pipeline(PHONES[0]).ok()??, &mut Feeder::new(&setup.inputs, &ranges, setup.size), None);
            quad.ok()?.draw(&workers as &dyn Workers).ok()
        };
        let is_drawn = setup.makes_pictures && sources.iter().any(|source| source.stage == Stage::Fragment);
        Ok(Tuned {
            pictures: is_drawn.then(|| Some(pictures(&draw(&tunable.reference)?, &draw(&outcome.code)?))).flatten(),
            tuning: outcome.tuning.map(|(shaders, _)| Tuning::of(shaders)),
            programs: vec![outcome.report],
            frames: None,
            notes: Vec::new(),
        })
    }
}

fn pictures(expected: &Drawing, actual: &Drawing) -> ([Picture; 3], compare::Figures) {
    let difference = Difference::between(expected, actual, None);
    ([expected.picture(), actual.picture(), difference.picture()], difference.figures)
}

impl Error {
    fn unsuitable(reason: impl Into<String>) -> Self {
        Self::Run(compare::Error::Unsuitable(reason.into()))
    }
}

impl From<Log> for Error {
    fn from(log: Log) -> Self {
        Self::Compile(log)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compile(log) => log.fmt(f),
            Self::Run(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl fmt::Debug for Setup<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Setup")
            .field("max_error", &self.max_error)
            .field("inputs", &self.inputs)
            .finish_non_exhaustive()
    }
}
