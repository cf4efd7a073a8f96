//! The frames of a recorded application.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use simulate::scene::{self, Halt, Replay, Request};
use simulate::{Difference, Drawing, Pipeline};

use super::compiled::Compiled;
use super::lines::Verdict;
use super::threads::Threads;
use super::{BlamedProgram, Comparison, Error, FrameFigures, Setup};
use crate::{Compiler, Dialect, Log, Options, Source};

/// The draws of an application, as a `.scene` file holds them. A clone is cheap.
#[derive(Clone)]
pub struct Scene(pub(crate) Arc<scene::Scene>);

impl Scene {
    /// The limit on the bytes of a file.
    pub const MOST_BYTES: u64 = scene::MOST_BYTES;

    /// Reads the bytes of a `.scene` file, and checks all its references and sizes.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        scene::Scene::read(bytes).map(|scene| Self(Arc::new(scene))).map_err(Error::BadScene)
    }

    /// How many frames it has; at least one.
    pub fn frame_count(&self) -> usize {
        self.0.description().frames.len()
    }

    /// The vertex and fragment shader of each program, named by their paths in the archive.
    pub fn programs(&self) -> impl Iterator<Item = [Source<'_>; 2]> {
        let programs = 0..self.0.description().programs.len();
        programs.map(|program| self.0.sources(program).map(|(stage, name, bytes)| Source::new(name, stage, bytes)))
    }

    /// `options`, changed to accept what an OpenGL ES driver has already accepted.
    pub(crate) fn options(options: &Options) -> Options {
        Options { dialect: Dialect::Gles, permissive: true, ..options.clone() }
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene").field("frames", &self.frame_count()).finish_non_exhaustive()
    }
}

/// A scene, with each of its programs compiled at both widths.
///
/// ```
/// use glsl_compile::Compiler;
/// use glsl_compile::compare::{self, Scene, ScenePair, Setup};
///
/// let scene = Scene::read(&std::fs::read("tests/stored/version-1/stored.scene")?)?;
/// let pair = ScenePair::build(&mut Compiler::new(), &scene, &compare::phone())?;
/// let comparison = pair.compare(&Setup::default())?;
/// assert_eq!(comparison.programs[0].fragment, "ripple.frag");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct ScenePair {
    scene: Scene,
    programs: Vec<Compiled>,
    log: Log,
}

/// One frame at both widths.
struct Drawn {
    frame: usize,
    expected: Drawing,
    actual: Drawing,
    difference: Difference,
}

impl ScenePair {
    /// Compiles each program once at 32 bits, and once as `options` say.
    pub fn build(compiler: &mut Compiler, scene: &Scene, options: &Options) -> Result<Self, Log> {
        let options = Scene::options(options);
        let mut pair = Self { scene: scene.clone(), programs: Vec::new(), log: Log::default() };
        for sources in scene.programs() {
            let built = Compiled::build(compiler, &sources, &options);
            let log = built.as_ref().map_or_else(|errors| errors, |compiled| compiled.narrow.log());
            log.messages().iter().for_each(|message| pair.log.push(message.clone()));
            pair.programs.extend(built);
        }
        pair.log.stop_on_errors().map(|()| pair)
    }

    /// The warnings of all its programs.
    pub fn log(&self) -> &Log {
        &self.log
    }

    /// Draws the frames at both widths. The figures are of them all, the pictures of the last, and the blame of the
    /// worst. A scene has its own sizes, outputs and inputs, so those of `setup` are not used.
    pub fn compare(&self, setup: &Setup<'_>) -> Result<Comparison, Error> {
        let scene = &*self.scene.0;
        let wanted = self.wanted_frames(setup)?;
        let pipelines = self.pipelines()?;
        let [wide, narrow] = [0, 1].map(|width| pipelines.iter().map(|pair| &pair[width]).collect::<Vec<_>>());
        let steps: usize = scene.description().frames[..wanted.end].iter().map(|frame| frame.steps.len()).sum();
        let replays = 3 + wide.len().min(scene::MOST_SUSPECTS);
        let workers = Threads::new(setup.threads, setup.progress, (steps * replays) as u64);

        let request = Request { frames: wanted.clone(), ..Request::default() };
        let mut wide_replay = Replay::new(scene, &wide, request.clone(), &workers);
        let mut narrow_replay = Replay::new(scene, &narrow, request, &workers);
        let mut frames = Vec::new();
        let mut halt = None;
        let mut draw = |frame: usize| {
            let expected = wide_replay.next_frame(&mut drop).map_err(|halt| self.unfinished(halt))?;
            let actual = halt.map_or_else(|| narrow_replay.next_frame(&mut drop), Err);
            halt = actual.as_ref().err().copied();
            let actual = actual.unwrap_or_else(|_| Drawing::unfinished(expected.size));
            let difference = Difference::between(&expected, &actual, setup.max_error);
            let against_recording = scene.recorded(frame).map(|it| Difference::between(&it, &expected, None).figures);
            frames.push(FrameFigures { frame, figures: difference.figures, against_recording });
            Ok::<_, Error>(Drawn { frame, expected, actual, difference })
        };
        let mut worst = draw(wanted.start)?;
        let mut last = None;
        for frame in wanted.skip(1) {
            let drawn = draw(frame)?;
            last = None;
            match drawn.difference.figures.mean_error >= worst.difference.figures.mean_error {
                true => worst = drawn,
                false => last = Some(drawn),
            }
        }

        let evidence = (worst.frame, &worst.expected, &worst.difference);
        let faults = halt.map_or_else(|| scene::rank(scene, [&wide, &narrow], evidence, &workers), Err);
        let (programs, verdict) = self.judge(faults);
        let (lines, files) = verdict.finish(None);
        let Drawn { expected, actual, difference, .. } = last.unwrap_or(worst);
        let figures = frames.iter().map(|frame| frame.figures).reduce(|sum, later| sum.and(later));
        Ok(Comparison {
            figures: figures.unwrap_or(difference.figures),
            lines,
            files,
            inputs: Vec::new(),
            pictures: [expected.picture(), actual.picture(), difference.picture()],
            programs,
            frames,
            notes: self.notes(&wide),
        })
    }

    fn wanted_frames(&self, setup: &Setup<'_>) -> Result<Range<usize>, Error> {
        let count = self.scene.frame_count();
        match setup.frame {
            None => Ok(0..count),
            Some(frame) if frame < count => Ok(frame..frame + 1),
            Some(frame) => Err(Error::Unsuitable(format!("there is no frame {frame}; the last is {}", count - 1))),
        }
    }

    fn pipelines(&self) -> Result<Vec<[Pipeline<'_>; 2]>, Error> {
        let pipelines = self.programs.iter().map(Compiled::pipelines).collect::<Result<Vec<_>, _>>()?;
        for (index, [wide, _]) in pipelines.iter().enumerate() {
            if let Some(what) = scene::unsupported(wide) {
                return Err(Error::Unsuitable(format!("program {index} {what}, which a scene cannot replay")));
            }
        }
        Ok(pipelines)
    }

    fn unfinished(&self, halt: Halt) -> Error {
        Error::unfinished(halt.stopped, &self.programs[halt.program].wide)
    }

    fn judge(&self, faults: Result<Vec<scene::Fault>, Halt>) -> (Vec<BlamedProgram>, Verdict<'_>) {
        let blamed = |index: usize, share| {
            let [vertex, fragment] = self.scene.0.sources(index).map(|(_, name, _)| name.to_owned());
            BlamedProgram { index, vertex, fragment, share }
        };
        let mut verdict = Verdict::default();
        match faults {
            Ok(faults) => {
                faults.iter().for_each(|it| verdict.add(&self.programs[it.program].narrow, it.share, &it.culprits));
                (faults.iter().map(|fault| blamed(fault.program, fault.share)).collect(), verdict)
            }
            Err(Halt { program, stopped }) => {
                verdict.add_trap(&self.programs[program].narrow, stopped);
                (vec![blamed(program, 1.0)], verdict)
            }
        }
    }

    fn notes(&self, pipelines: &[&Pipeline<'_>]) -> Vec<String> {
        let left_out = self.scene.0.description().left_out.iter().map(|what| format!("the recorder left out {what}"));
        let unknown = self.scene.0.unknown_names(pipelines).into_iter();
        let unknown = unknown.map(|(program, name)| format!("a draw sets `{name}`, which program {program} lacks"));
        left_out.chain(unknown).collect()
    }
}
