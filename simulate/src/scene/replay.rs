//! Runs the steps of a scene, frame by frame.

use std::ops::Range;
use std::sync::Arc;

use super::description::{Command, Pass, Step};
use super::pass::{self, DrawJob, Job};
use super::plan::{Need, Plan, plan};
use super::{Format, Scene, Snapshot, transfer};
use crate::interpreter::Texture;
use crate::{Drawing, Pipeline, Pixel, Site, Stopped, Workers};

/// About how many vertices, and how many commands, are in memory at a time.
const BATCH_VERTICES: u32 = 1 << 19;
const BATCH_COMMANDS: usize = 256;

/// A shader of one of the scene's programs did not run to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Halt {
    pub program: usize,
    pub stopped: Stopped,
}

impl Halt {
    pub(super) fn in_program(program: usize) -> impl Fn(Stopped) -> Self {
        move |stopped| Self { program, stopped }
    }
}

/// Some of the quads of a picture.
#[derive(Clone, Debug)]
pub struct Mask {
    quads_across: u32,
    quads: Vec<bool>,
}

impl Mask {
    /// The quads that have one of `pixels`, in a picture of `size`.
    pub fn new(size: [u32; 2], pixels: impl Iterator<Item = [u32; 2]>) -> Self {
        let [quads_across, quads_up] = size.map(|side| side.div_ceil(2));
        let mut quads = vec![false; (quads_across * quads_up) as usize];
        pixels.for_each(|[x, y]| quads[(y / 2 * quads_across + x / 2) as usize] = true);
        Self { quads_across, quads }
    }

    #[inline]
    pub fn has(&self, [x, y]: [u32; 2]) -> bool {
        x / 2 < self.quads_across && self.quads.get((y / 2 * self.quads_across + x / 2) as usize) == Some(&true)
    }
}

/// What to draw. Whatever none of it depends on is skipped.
#[derive(Clone, Debug, Default)]
pub struct Request<'r> {
    pub frames: Range<usize>,
    /// With one, only its pixels of a picture are right. A pass that is read later is still drawn whole.
    pub mask: Option<&'r Mask>,
    pub samples_per_draw: usize,
    /// Another gives other samples.
    pub seed: u64,
}

/// A draw that had fragments, or a run of instances of a large one.
#[derive(Clone)]
pub struct SampledDraw<'s> {
    pub frame: usize,
    pub snapshot: Snapshot<'s>,
    /// Those that passed any tests before the shader. Later draws may hide them.
    pub fragments: u64,
    /// A fair choice of them.
    pub sites: Vec<Site>,
    /// Some at which it gave a NaN or an infinity.
    pub not_finite: Vec<Site>,
    /// The format that each output is stored in, by location.
    pub formats: Vec<Option<Format>>,
    /// Whether a later shader may read what it draws, and so magnify its error.
    pub is_read_later: bool,
}

pub struct Replay<'r, 's> {
    scene: &'s Scene,
    pipelines: &'r [&'r Pipeline<'r>],
    request: Request<'r>,
    workers: &'r dyn Workers,
    plan: Plan,
    textures: Vec<Arc<Texture>>,
    frame: usize,
    draws_done: u64,
    has_drawn: bool,
    /// The fragments with a NaN, and with an infinity, since the last picture.
    nan: usize,
    infinite: usize,
}

/// The commands of a pass that wait to be drawn together.
#[derive(Default)]
struct Batch<'r, 's> {
    jobs: Vec<Job<'r>>,
    /// For each job that draws.
    snapshots: Vec<Option<(Snapshot<'s>, Need)>>,
    vertices: u32,
}

impl<'r, 's: 'r> Replay<'r, 's> {
    /// `pipelines` has one for each program. Each step of the scene up to the last wanted frame is a step of progress.
    pub fn new(
        scene: &'s Scene,
        pipelines: &'r [&'r Pipeline<'r>],
        request: Request<'r>,
        workers: &'r dyn Workers,
    ) -> Self {
        let plan = plan(&scene.description, &request.frames);
        let textures = scene.textures.clone();
        Self {
            scene,
            pipelines,
            request,
            workers,
            plan,
            textures,
            frame: 0,
            draws_done: 0,
            has_drawn: false,
            nan: 0,
            infinite: 0,
        }
    }

    /// Draws the next wanted frame, of which there must be one. If samples were asked for, `see` gets each draw on the way.
    /// If no shader has yet had a fragment, the whole picture counts as not drawn.
    pub fn next_frame(&mut self, see: &mut dyn FnMut(SampledDraw<'s>)) -> Result<Drawing, Halt> {
        let description = &self.scene.description;
        loop {
            let frame = &description.frames[self.frame];
            (self.nan, self.infinite) = (0, 0);
            for (step, needs) in frame.steps.iter().zip(std::mem::take(&mut self.plan[self.frame])) {
                self.step(step, &needs, see)?;
                self.workers.advance(1);
            }
            self.frame += 1;
            if self.frame > self.request.frames.start {
                let mut shown =
                    transfer::show(&self.textures[frame.picture].levels[0], description.textures[frame.picture].format);
                if !self.has_drawn && self.request.mask.is_none() {
                    shown.pixels.fill(Pixel::Empty);
                }
                return Ok(Drawing { nan: self.nan, infinite: self.infinite, ..shown });
            }
        }
    }

    fn step(&mut self, step: &'s Step, needs: &[Need], see: &mut dyn FnMut(SampledDraw<'s>)) -> Result<(), Halt> {
        let format = |texture: usize| self.scene.description.textures[texture].format;
        match step {
            _ if needs.iter().all(|&need| need == Need::Nothing) => {}
            Step::Pass(pass) => return self.pass(pass, needs, see),
            Step::Upload(upload) => {
                let texture = Arc::make_mut(&mut self.textures[upload.texture]);
                transfer::upload(upload, texture, format(upload.texture), &self.scene.files);
            }
            Step::Copy(blit) => {
                let from = self.textures[blit.from.texture].clone();
                let to = &mut Arc::make_mut(&mut self.textures[blit.to.texture]).levels[blit.to.level];
                transfer::copy(blit, &from.levels[blit.from.level], to, format(blit.to.texture));
            }
            &Step::Mipmaps(texture) => {
                transfer::make_mipmaps(Arc::make_mut(&mut self.textures[texture]), format(texture))
            }
        }
        Ok(())
    }

    fn pass(&mut self, pass: &'s Pass, needs: &[Need], see: &mut dyn FnMut(SampledDraw<'s>)) -> Result<(), Halt> {
        let mut batch = Batch::default();
        for (command, &need) in pass.commands.iter().zip(needs).filter(|&(_, &need)| need != Need::Nothing) {
            if batch.jobs.len() >= BATCH_COMMANDS {
                self.flush(pass, std::mem::take(&mut batch), see)?;
            }
            let draw = match command {
                Command::Draw(draw) if draw.count == 0 => continue,
                Command::Draw(draw) => draw,
                Command::Clear(clear) => {
                    batch.jobs.push(Job::Clear(clear));
                    batch.snapshots.push(None);
                    continue;
                }
            };
            let pipeline = self.pipelines[draw.program];
            let at_a_time = (BATCH_VERTICES / draw.count).max(1);
            for first in (0..draw.instances).step_by(at_a_time as usize) {
                let instances = first..draw.instances.min(first + at_a_time);
                batch.vertices += draw.count * instances.len() as u32;
                let snapshot = Snapshot::new(self.scene, (pass, draw), instances, &self.textures, pipeline);
                self.draws_done += 1;
                batch.jobs.push(Job::Draw(DrawJob {
                    draw,
                    call: snapshot.call(pipeline),
                    mask: self.request.mask.filter(|_| need == Need::Shown),
                    samples: self.request.samples_per_draw,
                    seed: self.request.seed.rotate_left(32) ^ self.draws_done,
                }));
                batch.snapshots.push(Some((snapshot, need)));
                if batch.vertices >= BATCH_VERTICES {
                    self.flush(pass, std::mem::take(&mut batch), see)?;
                }
            }
        }
        self.flush(pass, batch, see)
    }

    fn flush(&mut self, pass: &Pass, batch: Batch<'r, 's>, see: &mut dyn FnMut(SampledDraw<'s>)) -> Result<(), Halt> {
        let descriptions = &self.scene.description.textures;
        let tallies = pass::run(pass, &batch.jobs, (descriptions, &mut self.textures), self.workers)?;
        for (tally, snapshot) in tallies.into_iter().zip(batch.snapshots) {
            self.has_drawn |= tally.fragments > 0;
            self.nan += tally.nan;
            self.infinite += tally.infinite;
            if let Some((snapshot, need)) = snapshot.filter(|_| !tally.picks.is_empty()) {
                see(SampledDraw {
                    frame: self.frame,
                    snapshot,
                    fragments: tally.fragments,
                    sites: tally.picks.into_iter().map(|(_, site)| site).collect(),
                    not_finite: tally.not_finite,
                    formats: pass.colors.iter().map(|it| it.map(|it| descriptions[it.texture].format)).collect(),
                    is_read_later: need == Need::Read,
                });
            }
        }
        Ok(())
    }
}
