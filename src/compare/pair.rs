//! One program, drawn on a quad.

use simulate::blame::Blame;
use simulate::inputs::{DeclaredRange, Feeder};
use simulate::{Difference, Drawing, Quad};

use super::compiled::{Compiled, declared_ranges};
use super::lines::Verdict;
use super::threads::Threads;
use super::{Comparison, Error, MOST_PIXELS, Setup};
use crate::{Compiler, Log, Options, Source};

/// One program, compiled at both widths.
#[derive(Clone, Debug)]
pub struct Pair {
    compiled: Compiled,
    ranges: Vec<DeclaredRange>,
}

impl Pair {
    /// Compiles a fragment shader, with its vertex shader if it needs one: once at 32 bits, and once as `options` say.
    /// [`phone`](super::phone) shows the worst that 16 bits can do, and [`Options::default`] what this compiler's own
    /// code does.
    pub fn build(compiler: &mut Compiler, sources: &[Source<'_>], options: &Options) -> Result<Self, Log> {
        let compiled = Compiled::build(compiler, sources, options)?;
        Ok(Self { compiled, ranges: declared_ranges(compiler, sources, options) })
    }

    /// The warnings of the compile.
    pub fn log(&self) -> &Log {
        self.compiled.narrow.log()
    }

    /// Draws both on a quad that fills the picture.
    pub fn compare(&self, setup: &Setup<'_>) -> Result<Comparison, Error> {
        if !setup.size.iter().all(|side| (1..=MOST_PIXELS).contains(side)) {
            return Err(Error::Unsuitable(format!("each side of the picture must be from 1 to {MOST_PIXELS}")));
        }
        let Compiled { wide: wide_program, narrow: narrow_program, .. } = &self.compiled;
        let pipelines = self.compiled.pipelines()?;
        let in_words = |error| Error::of(error, wide_program);
        let mut feeder = Feeder::new(&setup.inputs, &self.ranges, setup.size);
        let wide = Quad::new(&pipelines[0], &mut feeder, setup.location).map_err(in_words)?;
        let narrow = Quad::new(&pipelines[1], &mut feeder, setup.location).map_err(in_words)?;
        let inputs = feeder.finish().map_err(in_words)?;

        let workers = Threads::new(setup.threads, setup.progress, 2 * u64::from(setup.size[1]));
        let expected = wide.draw(&workers).map_err(|stopped| Error::unfinished(stopped, wide_program))?;
        let drawn = narrow.draw(&workers);
        let mut stopped = drawn.as_ref().err().copied();
        let actual = drawn.unwrap_or_else(|_| Drawing::unfinished(setup.size));
        let difference = Difference::between(&expected, &actual, setup.max_error);

        let mut blame = Blame::new(&pipelines[0], &pipelines[1]);
        if stopped.is_none() {
            let sites = wide.sites(&difference.worst_pixels());
            stopped =
                sites.and_then(|sites| blame.examine([&wide.call, &narrow.call], &sites, Some(wide.location))).err();
        }
        let mut verdict = Verdict::default();
        match stopped {
            Some(stopped) => verdict.add_trap(narrow_program, stopped),
            None => verdict.add(narrow_program, 1.0, &blame.culprits()),
        }
        let (lines, files) = verdict.finish(narrow_program.modules().last());
        Ok(Comparison {
            figures: difference.figures,
            lines,
            files,
            inputs,
            pictures: [expected.picture(), actual.picture(), difference.picture()],
            programs: Vec::new(),
            frames: Vec::new(),
            notes: Vec::new(),
        })
    }
}
