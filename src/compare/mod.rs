//! Draws a shader at 32 and at 16 bits, with no GPU, and finds where the pictures differ and why.
//!
//! ```
//! use glsl_compile::compare::{self, Pair, Setup};
//! use glsl_compile::{Compiler, Source, Stage};
//!
//! let text = "precision mediump float; uniform float time; varying vec2 uv;
//!             void main() { gl_FragColor = vec4(fract(uv.x + time)); }";
//! let source = Source::new("wave.frag", Stage::Fragment, text);
//! let pair = Pair::build(&mut Compiler::new(), &[source], &compare::phone())?;
//!
//! let mut setup = Setup::default();
//! setup.size = [32, 32];
//! setup.inputs.set("time", &[0.0]);
//! assert!(pair.compare(&setup)?.figures.largest_error < 1.0 / 255.0);
//!
//! // After an hour, a 16-bit clock has no fraction left.
//! setup.inputs.set("time", &[3600.0]);
//! let late = pair.compare(&setup)?;
//! assert!(late.figures.largest_error > 0.9);
//! assert_eq!((late.lines[0].file.as_str(), late.lines[0].line), ("wave.frag", 2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! With the `scenes` feature, `ScenePair` does the same for the recorded frames of an application.

pub(crate) mod compiled;
mod error;
mod lines;
mod pair;
#[cfg(feature = "scenes")]
mod scene;
pub(crate) mod threads;

use std::fmt;
use std::num::NonZeroUsize;

pub use error::Error;
pub use lines::{BlamedLine, SourceFile, SourceLine};
pub use pair::Pair;
#[cfg(feature = "scenes")]
pub use scene::{Scene, ScenePair};
pub use simulate::inputs::{Image, Inputs};
pub use simulate::{Figures, Picture};

use crate::{Capabilities, LowerPrecision, Options};

/// The longest side of a picture.
pub const MOST_PIXELS: u32 = 4096;

/// The options of the least forgiving phone: it runs at 16 bits all that the specification allows.
pub fn phone() -> Options {
    let mut options = Options { lower_precision: LowerPrecision::All, ..Options::default() };
    options.target.capabilities =
        Capabilities { float: true, int: true, io: true, uniforms: true, textures: true, derivatives: true };
    options
}

/// Hears, on any of the threads, how many steps are done and how many there can be.
pub type Progress<'p> = &'p (dyn Fn(u64, u64) + Sync);

/// What to draw, and how. Start from [`Setup::default`], and set fields.
#[derive(Clone)]
#[non_exhaustive]
pub struct Setup<'s> {
    /// The width and height of the picture, each from 1 to [`MOST_PIXELS`]; by default 512.
    pub size: [u32; 2],
    /// Which output to draw; by default the first.
    pub location: Option<u32>,
    /// Whatever is not given here follows its declared range, or else is guessed from its name and type.
    pub inputs: Inputs,
    /// The one frame of a scene to draw, from 0; by default all.
    pub frame: Option<usize>,
    /// The error above which a pixel counts in [`Figures::over_bound`].
    pub max_error: Option<f32>,
    /// By default only the calling thread works. No result depends on the number.
    pub threads: NonZeroUsize,
    /// By default nobody.
    pub progress: Option<Progress<'s>>,
}

impl Default for Setup<'_> {
    fn default() -> Self {
        Self {
            size: [512; 2],
            location: None,
            inputs: Inputs::default(),
            frame: None,
            max_error: None,
            threads: NonZeroUsize::MIN,
            progress: None,
        }
    }
}

impl fmt::Debug for Setup<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Setup").field("size", &self.size).field("inputs", &self.inputs).finish_non_exhaustive()
    }
}

/// What drawing at both widths showed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// How far the pictures are apart.
    pub figures: Figures,
    /// Where the error arises, the worst first.
    pub lines: Vec<BlamedLine>,
    /// Each uniform, texture and input, with what it was given, in words.
    pub inputs: Vec<(String, String)>,
    /// The picture at 32 bits, that at 16, and their difference. Magenta is NaN or unfinished, and grey was not drawn.
    /// The difference goes from black through red and yellow to white at [`Figures::full_scale`].
    pub pictures: [Picture; 3],
    /// The source, with the blamed expressions marked.
    pub files: Vec<SourceFile>,
    /// The programs of a scene that spoil its picture, the worst first.
    pub programs: Vec<BlamedProgram>,
    /// Each frame of a scene that was drawn.
    pub frames: Vec<FrameFigures>,
    /// Where a scene may differ from its application, in words.
    pub notes: Vec<String>,
}

/// A program of a scene that spoils the picture even when no other has 16 bits.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BlamedProgram {
    /// Among the scene's programs, from 0.
    pub index: usize,
    /// The path of its vertex shader in the archive.
    pub vertex: String,
    /// That of its fragment shader.
    pub fragment: String,
    /// Its share of the blame, from 0 to 1.
    pub share: f64,
}

/// The figures of one frame of a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrameFigures {
    /// From 0.
    pub frame: usize,
    /// Of 16 bits against 32.
    pub figures: Figures,
    /// Of the 32-bit picture against the application's own, if the scene has that. It shows how far to trust the rest.
    pub against_recording: Option<Figures>,
}
