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

mod error;
mod lines;
mod threads;

use std::fmt;
use std::num::NonZeroUsize;

pub use error::Error;
pub use lines::{BlamedLine, SourceFile, SourceLine};
use simulate::inputs::Feeder;
pub use simulate::inputs::{Image, Inputs};
use simulate::{Difference, Quad, Stages};
pub use simulate::{Figures, Picture};
use threads::Threads;

use crate::{Capabilities, Compiler, Log, LowerPrecision, Module, Options, Program, Source, Stage};

/// The longest side of a picture.
pub const MOST_PIXELS: u32 = 4096;

/// The options of the least forgiving phone: it runs at 16 bits all that the specification allows.
pub fn phone() -> Options {
    let mut options = Options { lower_precision: LowerPrecision::All, ..Options::default() };
    options.target.capabilities =
        Capabilities { float: true, int: true, io: true, uniforms: true, textures: true, derivatives: true };
    options
}

/// What to draw, and how. Start from [`Setup::default`], and set fields.
#[derive(Clone)]
#[non_exhaustive]
pub struct Setup<'s> {
    /// The width and height of the picture, each from 1 to [`MOST_PIXELS`]; by default 512.
    pub size: [u32; 2],
    /// Which output to draw; by default the first.
    pub location: Option<u32>,
    /// Whatever is not given here is guessed from its name and type.
    pub inputs: Inputs,
    /// By default only the calling thread works. No result depends on the number.
    pub threads: NonZeroUsize,
    /// Hears, on any of the threads, how many steps are done and how many there are.
    pub progress: Option<&'s (dyn Fn(u64, u64) + Sync)>,
}

impl Default for Setup<'_> {
    fn default() -> Self {
        Self { size: [512; 2], location: None, inputs: Inputs::default(), threads: NonZeroUsize::MIN, progress: None }
    }
}

impl fmt::Debug for Setup<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Setup").field("size", &self.size).field("inputs", &self.inputs).finish_non_exhaustive()
    }
}

/// One program, compiled at both widths.
#[derive(Clone, Debug)]
pub struct Pair {
    wide: Program,
    narrow: Program,
}

/// What drawing a [`Pair`] showed.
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
}

impl Pair {
    /// Compiles a fragment shader, with its vertex shader if it needs one: once at 32 bits, and once as `options` say.
    /// [`phone`] shows the worst that 16 bits can do, and [`Options::default`] what this compiler's own code does.
    pub fn build(compiler: &mut Compiler, sources: &[Source<'_>], options: &Options) -> Result<Self, Log> {
        let wide = compiler.build(sources, &Options { lower_precision: LowerPrecision::None, ..options.clone() })?;
        Ok(Self { wide, narrow: compiler.build(sources, options)? })
    }

    /// The warnings of the compile.
    pub fn log(&self) -> &Log {
        self.wide.log()
    }

    /// Draws both on a quad that fills the picture.
    pub fn compare(&self, setup: &Setup<'_>) -> Result<Comparison, Error> {
        if !setup.size.iter().all(|side| (1..=MOST_PIXELS).contains(side)) {
            return Err(Error::Unsuitable(format!("each side of the picture must be from 1 to {MOST_PIXELS}")));
        }
        let in_words = |error| Error::of(error, &self.wide);
        let mut feeder = Feeder::new(&setup.inputs, setup.size);
        let wide = Quad::new(stages(&self.wide)?, &mut feeder, setup.location).map_err(in_words)?;
        let narrow = Quad::new(stages(&self.narrow)?, &mut feeder, setup.location).map_err(in_words)?;
        let inputs = feeder.finish().map_err(in_words)?;

        let workers = Threads::new(setup, 2 * u64::from(setup.size[1]));
        let expected = wide.draw(&workers);
        if let Some(trap) = expected.trap {
            return Err(Error::unfinished(trap, fragment(&self.wide)?));
        }
        let actual = narrow.draw(&workers);
        let difference = Difference::between(&expected, &actual);

        let module = fragment(&self.narrow)?;
        let lines = match actual.trap {
            Some(trap) => vec![BlamedLine::of_trap(module, trap)],
            None => lines::worst(module, &wide.blame(&narrow, &difference.worst_pixels())),
        };
        Ok(Comparison {
            figures: difference.figures,
            files: lines::listing(module, &lines),
            lines,
            inputs,
            pictures: [expected.picture(), actual.picture(), difference.picture()],
        })
    }
}

fn fragment(program: &Program) -> Result<&Module, Error> {
    program.module(Stage::Fragment).ok_or_else(|| Error::Unsuitable("there is no fragment shader".into()))
}

fn stages(program: &Program) -> Result<Stages<'_>, Error> {
    Ok(Stages { vertex: program.module(Stage::Vertex).map(|module| &module.code), fragment: &fragment(program)?.code })
}
