//! Tunes each program of some scenes on its own draws, and then holds them all to the frames.

use std::collections::{BTreeSet, HashMap};

use simulate::scene::{self, Halt, Replay, Request, SampledDraw};
use simulate::{Pipeline, Workers};
use tune::samples::RecordedSamples;
use tune::{Code, Drawn, Figures, Frames, PHONES};

use super::program::{Outcome, Tunable};
use super::{Error, Setup, Tuned, Tuning, pictures};
use crate::compare::Scene;
use crate::{Compiler, Options};

/// A program that spoils the frames is tuned again, to a bound so many times as tight. The last leaves it all highp.
const TIGHTENINGS: [f32; 5] = [2.0, 4.0, 10.0, 50.0, f32::INFINITY];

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
    /// For each program.
    objections: Vec<Objections<'s>>,
    last_culprits: Vec<usize>,
    /// By scene, phone and frame: the figures with every declaration highp.
    floors: HashMap<[usize; 3], Figures>,
}

/// What the frames have had against a program.
#[derive(Clone, Default)]
struct Objections<'s> {
    /// How many of the tightenings it has been through. One that carries state over the frames starts at the last.
    tightenings: usize,
    /// The draws in which it has given a NaN or an infinity.
    not_finite: Vec<SampledDraw<'s>>,
    /// Whether those alone have been tried as a cure.
    has_seen_them: bool,
}

enum Verdict {
    /// These programs must be tuned again.
    Blamed(Vec<usize>),
    /// No more can be done. The figures are those of the edited sources.
    Final { figures: Figures, is_within_bound: bool },
}

impl<'s> Session<'s> {
    /// `None` if no draw of the program shows in any frame.
    fn tune(&self, compiler: &mut Compiler, program: usize) -> Result<Option<Outcome>, Error> {
        let mut draws = Vec::new();
        for (frames, indices) in self.frames.iter().zip(&self.programs.indices) {
            let own = frames.draws.iter().zip(indices).filter(|&(_, &index)| index == program);
            draws.extend(own.map(|(draws, _)| (frames.scene(), draws.as_slice())));
        }
        let Some(mut samples) = RecordedSamples::new(&self.reference[program], &draws) else { return Ok(None) };
        let (tunable, objections) = (&self.programs.list[program], &self.objections[program]);
        samples.suspect(&self.reference[program], &objections.not_finite);
        let tightness = objections.tightenings.checked_sub(1).map_or(1.0, |last| TIGHTENINGS[last]);
        let rewrite = || tunable.rewrite(compiler, &samples, self.setup, tightness, self.workers);
        // In the end it keeps its own text too, which leaves nothing that could spoil a frame.
        match (self.setup.makes_script && tightness.is_finite()).then(rewrite).flatten() {
            Some(outcome) => Ok(Some(outcome)),
            None => tunable.tune(compiler, &samples, self.setup, tightness, self.workers).map(Some),
        }
    }

    /// The frames take long to draw, so it goes on tightening until some program has changed.
    fn tune_again(
        &mut self,
        compiler: &mut Compiler,
        mut culprits: Vec<usize>,
        outcomes: &mut [Option<Outcome>],
    ) -> Result<(), Error> {
        let codes =
            |outcome: &Option<Outcome>| [EDITED, WITH_TUNING].map(|pick| Some(pick(outcome.as_ref()?)?.fingerprint()));
        while !culprits.is_empty() {
            let mut has_changed = false;
            for &program in &culprits {
                let outcome = self.tune(compiler, program)?;
                has_changed |= codes(&outcome) != codes(&outcomes[program]);
                outcomes[program] = outcome;
            }
            culprits = if has_changed { Vec::new() } else { self.tighten(culprits) };
        }
        Ok(())
    }

    /// Draws the frames with the edited sources and with any tuning, up to the first for which programs are to blame.
    fn judge(&mut self, outcomes: &[Option<Outcome>]) -> Result<Verdict, Error> {
        let Self { programs, frames: scenes, setup, workers, .. } = *self;
        let (mut figures, mut is_within_bound) = (Figures::default(), true);
        for (is_edited, pick) in [(true, EDITED), (false, WITH_TUNING)] {
            // The last phone is the likelier to fail.
            for phone in (0..PHONES.len()).rev().filter(|_| is_edited || setup.makes_tuning) {
                let all = programs.tuned(outcomes, pick, phone)?;
                for (scene, frames) in scenes.iter().enumerate() {
                    let (wanted, tuned) = (frames.for_phone(phone), programs.in_scene(scene, &all));
                    for (frame, drawn) in wanted.clone().zip(frames.draw(wanted, &tuned, setup.max_error, workers)) {
                        let culprits = match drawn {
                            Ok(drawn) => {
                                figures.add(if is_edited { drawn.figures } else { Figures::default() });
                                if drawn.passes(|| self.floor(outcomes, [scene, phone, frame])) {
                                    continue;
                                }
                                self.blame(outcomes, &all, [scene, frame], drawn)
                            }
                            Err(halt) => self.tighten(vec![programs.indices[scene][halt.program]]),
                        };
                        if !culprits.is_empty() {
                            return Ok(Verdict::Blamed(culprits));
                        }
                        is_within_bound = false;
                    }
                }
            }
        }
        Ok(Verdict::Final { figures, is_within_bound })
    }

    /// `None` if a shader does not get to its end.
    fn draw(&self, [scene, frame]: [usize; 2], pipelines: &[&Pipeline<'_>]) -> Option<Drawn<'s>> {
        self.frames[scene].draw(frame..frame + 1, pipelines, self.setup.max_error, self.workers).next()?.ok()
    }

    fn floor(&mut self, outcomes: &[Option<Outcome>], key @ [scene, phone, frame]: [usize; 3]) -> Figures {
        let measure = || {
            let widest = self.programs.tuned(outcomes, WIDEST, phone).ok()?;
            Some(self.draw([scene, frame], &self.programs.in_scene(scene, &widest))?.figures)
        };
        let floor = self.floors.get(&key).copied().or_else(measure).unwrap_or_default();
        self.floors.insert(key, floor);
        floor
    }

    /// Notes what a failing frame has against the programs, and gives those that can be tuned again.
    fn blame(
        &mut self,
        outcomes: &[Option<Outcome>],
        tuned: &[Pipeline<'_>],
        [scene, frame]: [usize; 2],
        drawn: Drawn<'s>,
    ) -> Vec<usize> {
        let indices = &self.programs.indices[scene];
        let can_change = |&program: &usize| {
            let has_room = self.objections[program].tightenings < TIGHTENINGS.len();
            has_room && outcomes[program].is_some() && tuned[program].is_narrow()
        };
        let suspects = Vec::from_iter(BTreeSet::from_iter(indices.iter().copied().filter(can_change)));
        let mut likeliest: Vec<usize> = self.last_culprits.iter().copied().filter(|it| suspects.contains(it)).collect();
        if likeliest.is_empty() {
            let nearness = |&program: &usize| outcomes[program].as_ref().map_or(0, |it| it.report.figures.over_bound);
            likeliest.extend(suspects.iter().copied().filter(|it| nearness(it) > 0).max_by_key(nearness));
        }
        let with_only = |chosen: &[usize]| {
            let pipeline = |&it: &usize| if chosen.contains(&it) { &tuned[it] } else { &self.reference[it] };
            self.draw([scene, frame], &indices.iter().map(pipeline).collect::<Vec<_>>())
        };
        let culprits = drawn.culprits(&suspects, &likeliest, &with_only);
        self.last_culprits.clone_from(&culprits);

        // A rare NaN needs no tighter bound, but only to be among the samples.
        let mut informed = Vec::new();
        for draw in drawn.not_finite.into_iter().filter(|_| drawn.figures.not_finite > 0) {
            let program = indices[draw.snapshot.draw.program];
            if culprits.contains(&program) {
                let objections = &mut self.objections[program];
                objections.not_finite.push(draw);
                informed.extend((!std::mem::replace(&mut objections.has_seen_them, true)).then_some(program));
            }
        }
        if informed.is_empty() { self.tighten(culprits) } else { informed }
    }

    /// Gives those that could be tightened. Where each try takes long, it makes fewer.
    fn tighten(&mut self, mut programs: Vec<usize>) -> Vec<usize> {
        programs.retain(|&program| self.objections[program].tightenings < TIGHTENINGS.len());
        let step = if self.frames.iter().any(Frames::are_very_slow) { 2 } else { 1 };
        for &program in &programs {
            let tightenings = &mut self.objections[program].tightenings;
            *tightenings = TIGHTENINGS.len().min(*tightenings + step);
        }
        programs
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
        let mut objections = vec![Objections::default(); reference.len()];
        for (frames, indices) in frames.iter().zip(&programs.indices) {
            frames.with_state.iter().for_each(|&it| objections[indices[it]].tightenings = TIGHTENINGS.len());
        }
        let mut session = Session {
            programs: &programs,
            reference: &reference,
            frames: &frames,
            setup,
            workers,
            objections,
            last_culprits: Vec::new(),
            floors: HashMap::new(),
        };

        let all = 0..programs.list.len();
        let mut outcomes: Vec<_> = all.map(|program| session.tune(self, program)).collect::<Result<_, _>>()?;
        let (figures, is_within_bound) = loop {
            match session.judge(&outcomes)? {
                Verdict::Final { figures, is_within_bound } => break (figures, is_within_bound),
                Verdict::Blamed(culprits) => session.tune_again(self, culprits, &mut outcomes)?,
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
