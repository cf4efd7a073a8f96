//! Tunes each program of some scenes on its own draws, and then holds them all to the frames.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use simulate::scene::{self, Halt, Replay, Request};
use simulate::{Pipeline, Workers};
use tune::samples::RecordedSamples;
use tune::{Code, Figures, Frames, PHONES};

use super::program::{Outcome, Tunable};
use super::{Error, Setup, Tuned, Tuning, pictures};
use crate::compare::Scene;
use crate::{Compiler, Options};

/// A program that spoils the frames is tuned again, to a bound so many times as tight. The last keeps it all but exact.
const TIGHTENINGS: [f32; 3] = [4.0, 32.0, 4096.0];

/// The programs of all scenes. One that several have is there once.
struct Programs<'s> {
    list: Vec<Tunable<'s>>,
    /// For each scene, the index in `list` of each of its programs.
    indices: Vec<Vec<usize>>,
}

impl<'s> Programs<'s> {
    fn new(compiler: &mut Compiler, scenes: &'s [Scene], options: &Options) -> Result<Self, Error> {
        let mut programs = Self { list: Vec::new(), indices: Vec::new() };
        let mut known = HashMap::new();
        for scene in scenes {
            let mut indices = Vec::new();
            for sources in scene.programs() {
                let index = *known.entry(sources.map(|source| source.bytes)).or_insert(programs.list.len());
                if index == programs.list.len() {
                    programs.list.push(Tunable::new(compiler, &sources, &Scene::options(options))?);
                }
                indices.push(index);
            }
            programs.indices.push(indices);
        }
        Ok(programs)
    }

    /// `codes` has one for each program.
    fn pipelines<'c>(&self, codes: impl Iterator<Item = &'c Code>, phone: usize) -> Result<Vec<Pipeline<'c>>, Error> {
        let pipeline = |(code, tunable): (&'c Code, &Tunable<'_>)| {
            let pipeline = code.pipeline(PHONES[phone]).map_err(|stopped| tunable.unfinished(stopped))?;
            pipeline.ok_or_else(|| Error::unsuitable("there is no fragment shader"))
        };
        codes.zip(&self.list).map(pipeline).collect()
    }

    /// Each program with what `pick` takes from its outcome. One that has none stays at 32 bits.
    fn tuned<'c>(
        &'c self,
        outcomes: &'c [Option<Outcome>],
        pick: Pick,
        phone: usize,
    ) -> Result<Vec<Pipeline<'c>>, Error> {
        let codes = outcomes
            .iter()
            .zip(&self.list)
            .map(|(outcome, it)| outcome.as_ref().and_then(pick).unwrap_or(&it.reference));
        self.pipelines(codes, phone)
    }

    fn in_scene<'p, 'c>(&self, scene: usize, pipelines: &'p [Pipeline<'c>]) -> Vec<&'p Pipeline<'c>> {
        self.indices[scene].iter().map(|&index| &pipelines[index]).collect()
    }

    fn unfinished(&self, scene: usize, halt: Halt) -> Error {
        self.list[self.indices[scene][halt.program]].unfinished(halt.stopped)
    }
}

type Pick = fn(&Outcome) -> Option<&Code>;
const EDITED: Pick = |outcome| Some(&outcome.code);
const WIDEST: Pick = |outcome| Some(&outcome.widest);
const WITH_TUNING: Pick = |outcome| Some(&outcome.tuning.as_ref()?.1);

struct Session<'s> {
    programs: &'s Programs<'s>,
    reference: &'s [Pipeline<'s>],
    frames: &'s [Frames<'s>],
    setup: &'s Setup<'s>,
    workers: &'s dyn Workers,
    /// For each scene and phone, the figures of each frame with every declaration highp.
    floors: Vec<[OnceCell<Vec<Figures>>; PHONES.len()]>,
}

impl Session<'_> {
    /// `None` if no draw of the program shows in any frame.
    fn tune(&self, compiler: &mut Compiler, program: usize, tightness: f32) -> Result<Option<Outcome>, Error> {
        let mut draws = Vec::new();
        for (frames, indices) in self.frames.iter().zip(&self.programs.indices) {
            let own = frames.draws.iter().zip(indices).filter(|&(_, &index)| index == program);
            draws.extend(own.map(|(draws, _)| (frames.scene(), draws.as_slice())));
        }
        let samples = RecordedSamples::new(&self.reference[program], &draws);
        let tunable = &self.programs.list[program];
        let tune = |samples: RecordedSamples<'_>| {
            let rewrite = || tunable.rewrite(compiler, &samples, self.setup, tightness, self.workers);
            match self.setup.makes_script.then(rewrite).flatten() {
                Some(outcome) => Ok(outcome),
                None => tunable.tune(compiler, &samples, self.setup, tightness, self.workers),
            }
        };
        samples.map(tune).transpose()
    }

    /// The figures of the edited sources, and the programs to blame if those or the tuning miss the bound.
    fn judge(&self, outcomes: &[Option<Outcome>]) -> Result<(Figures, BTreeSet<usize>), Error> {
        let (mut figures, mut culprits) = (Figures::default(), BTreeSet::new());
        for (is_edited, pick) in
            [(true, EDITED), (false, WITH_TUNING)].into_iter().filter(|it| it.0 || self.setup.makes_tuning)
        {
            for phone in 0..PHONES.len() {
                let tuned = self.programs.tuned(outcomes, pick, phone)?;
                for (scene, frames) in self.frames.iter().enumerate() {
                    let [reference, tuned] = [self.reference, &tuned].map(|it| self.programs.in_scene(scene, it));
                    let measure_widest = || {
                        let Ok(widest) = self.programs.tuned(outcomes, WIDEST, phone) else { return Vec::new() };
                        frames.measure(&self.programs.in_scene(scene, &widest), self.setup.max_error, self.workers)
                    };
                    let floor = |frame| {
                        self.floors[scene][phone].get_or_init(measure_widest).get(frame).copied().unwrap_or_default()
                    };
                    let verdict = frames.judge([&reference, &tuned], &floor, self.setup.max_error, self.workers);
                    figures.add(if is_edited { verdict.figures } else { Figures::default() });
                    culprits.extend(verdict.culprits.iter().map(|&program| self.programs.indices[scene][program]));
                }
            }
        }
        Ok((figures, culprits))
    }

    fn last_frame(&self, pipelines: &[Pipeline<'_>]) -> Option<simulate::Drawing> {
        let (index, frames) = self.frames.iter().enumerate().next_back()?;
        let count = frames.scene().description().frames.len();
        let request = Request { frames: count - 1..count, ..Request::default() };
        Replay::new(frames.scene(), &self.programs.in_scene(index, pipelines), request, self.workers)
            .next_frame(&mut drop)
            .ok()
    }
}

impl Compiler {
    /// Tunes every program that shows in the frames of these scenes. A program that several have must suit them all.
    pub fn tune_scenes(&mut self, scenes: &[Scene], options: &Options, setup: &Setup<'_>) -> Result<Tuned, Error> {
        setup.check()?;
        // New text keeps the source's arithmetic and loops, so that a driver makes the same of both.
        let options = Options { optimize: options.optimize && !setup.makes_script, ..options.clone() };
        let programs = Programs::new(self, scenes, &options)?;
        let workers = &setup.workers(programs.list.iter().map(Tunable::declarations).sum());
        let reference = programs.pipelines(programs.list.iter().map(|it| &it.reference), 0)?;
        if let Some(what) = reference.iter().find_map(scene::unsupported) {
            return Err(Error::unsuitable(format!("a program {what}, which a scene cannot replay")));
        }
        let record = |(index, scene)| {
            let Scene(scene): &Scene = scene;
            Frames::record(scene, &programs.in_scene(index, &reference), workers)
                .map_err(|halt| programs.unfinished(index, halt))
        };
        let frames: Vec<_> = scenes.iter().enumerate().map(record).collect::<Result<_, _>>()?;
        let floors = vec![Default::default(); scenes.len()];
        let session = Session { floors, programs: &programs, reference: &reference, frames: &frames, setup, workers };

        let all = 0..programs.list.len();
        let mut outcomes: Vec<_> = all.map(|program| session.tune(self, program, 1.0)).collect::<Result<_, _>>()?;
        let mut tightenings = vec![TIGHTENINGS.iter(); outcomes.len()];
        let (figures, is_within_bound) = loop {
            let (figures, culprits) = session.judge(&outcomes)?;
            let tighter: Vec<_> = culprits.iter().filter_map(|&it| Some((it, *tightenings[it].next()?))).collect();
            if tighter.is_empty() {
                break (figures, culprits.is_empty());
            }
            for (program, tightness) in tighter {
                outcomes[program] = session.tune(self, program, tightness)?;
            }
        };

        let draw = || {
            Some(pictures(
                &session.last_frame(&reference)?,
                &session.last_frame(&programs.tuned(&outcomes, EDITED, 0).ok()?)?,
            ))
        };
        let pictures = setup.makes_pictures.then(draw).flatten();
        let left_out = scenes.iter().flat_map(|scene| &scene.0.description().left_out);
        let mut notes: Vec<String> = left_out.map(|what| format!("the recorder left out {what}")).collect();
        let unseen = outcomes.iter().filter(|outcome| outcome.is_none()).count();
        notes.extend(
            (unseen > 0).then(|| format!("{unseen} of the programs show in no frame, and are left as they are")),
        );
        notes.extend((!is_within_bound).then(|| "no choice of precisions brings the frames within the bound".into()));
        let (reports, tunings): (_, Vec<_>) = outcomes.into_iter().flatten().map(|it| (it.report, it.tuning)).unzip();
        let tuning =
            setup.makes_tuning.then(|| Tuning::of(tunings.into_iter().flatten().flat_map(|it| it.0).collect()));
        Ok(Tuned { programs: reports, tuning, pictures, frames: Some(figures), notes })
    }
}
