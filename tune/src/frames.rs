//! The frames of a scene: they supply the samples, and then judge all the tuned programs together.
//!
//! A program's own outputs cannot say how much they matter, since a later pass may magnify their error.

use fastrand::Rng;
use simulate::scene::{Halt, Mask, Replay, Request, SampledDraw, Scene, rank};
use simulate::{Difference, Drawing, Pipeline, Workers};

use crate::{Figures, TIMES_FAR_OFF};

/// The share of the pixels that may be far off.
pub(crate) const MOST_FAR_OFF: f64 = 0.001;
/// The quads that are drawn in all frames together, and the fewest in each.
const QUADS: usize = 100_000;
const FEWEST_QUADS: usize = 2000;
/// The fragments that are kept of all draws together, and the most of one.
const SITES: usize = 1 << 21;
const MOST_SITES: usize = 8192;
/// Of each program. A draw keeps the textures of its moment alive.
const MOST_DRAWS: usize = 256;
/// A program with less of the blame than this is left alone, unless it is the worst.
const LEAST_BLAME: f64 = 0.15;
/// Two colours of eight bits differ by a little more or less than whole steps.
const SLACK: f32 = 1e-6;

pub struct Frames<'s> {
    scene: &'s Scene,
    mask: Mask,
    /// At 32 bits.
    expected: Vec<Drawing>,
    /// For each program.
    pub draws: Vec<Vec<SampledDraw<'s>>>,
}

/// What drawing the frames with tuned programs showed.
pub struct Verdict {
    pub figures: Figures,
    /// The programs to blame, if the frames are not within the bound.
    pub culprits: Vec<usize>,
}

impl<'s> Frames<'s> {
    /// `reference` has each program at 32 bits.
    pub fn record(scene: &'s Scene, reference: &[&Pipeline<'_>], workers: &dyn Workers) -> Result<Self, Halt> {
        let description = scene.description();
        let sizes = || description.frames.iter().map(|frame| description.textures[frame.picture].size);
        let [width, height] = [0, 1].map(|axis| sizes().map(|size| size[axis]).max().unwrap_or(1));
        let share =
            (QUADS / description.frames.len()).max(FEWEST_QUADS) as f64 / (f64::from(width) * f64::from(height) / 4.0);
        let mut rng = Rng::with_seed(0);
        let quads = (0..height).step_by(2).flat_map(|y| (0..width).step_by(2).map(move |x| [x, y]));
        let mask = Mask::new([width, height], quads.filter(|_| rng.f64() < share));

        let samples_per_draw = (SITES / scene.draws().count().max(1)).clamp(32, MOST_SITES);
        let request = Request { frames: 0..description.frames.len(), mask: Some(&mask), samples_per_draw, seed: 0 };
        let mut replay = Replay::new(scene, reference, request, workers);
        let mut draws = vec![Vec::new(); reference.len()];
        let mut counts = vec![0; reference.len()];
        let mut keep = |sampled: SampledDraw<'s>| {
            let program = sampled.snapshot.draw.program;
            counts[program] += 1;
            match draws[program].len() < MOST_DRAWS {
                true => draws[program].push(sampled),
                false => draws[program]
                    .get_mut(rng.usize(..counts[program]))
                    .into_iter()
                    .for_each(|it| *it = sampled.clone()),
            }
        };
        let expected = description.frames.iter().map(|_| replay.next_frame(&mut keep)).collect::<Result<_, _>>()?;
        draws.iter_mut().for_each(|draws| draws.sort_by_key(|draw| draw.frame));
        Ok(Self { scene, mask, expected, draws })
    }

    pub fn scene(&self) -> &'s Scene {
        self.scene
    }

    /// Hands `see` each frame with its figures, as these programs draw it.
    fn draw(
        &self,
        pipelines: &[&Pipeline<'_>],
        bound: f32,
        workers: &dyn Workers,
        see: &mut dyn FnMut(usize, Figures, Difference),
    ) -> Result<(), Halt> {
        let request = Request { frames: 0..self.expected.len(), mask: Some(&self.mask), ..Request::default() };
        let mut replay = Replay::new(self.scene, pipelines, request, workers);
        for (frame, expected) in self.expected.iter().enumerate() {
            let mut actual = replay.next_frame(&mut drop)?;
            let is_drawn = |at: usize| self.mask.has([at as u32 % expected.size[0], at as u32 / expected.size[0]]);
            let pixels = actual.pixels.iter_mut().zip(&expected.pixels).enumerate();
            pixels.filter(|&(at, _)| !is_drawn(at)).for_each(|(_, (actual, expected))| *actual = *expected);
            let difference = Difference::between(expected, &actual, None);
            let count_over = |bound: f32| difference.errors().iter().filter(|&&error| error > bound + SLACK).count();
            let figures = Figures {
                samples: (0..actual.pixels.len()).filter(|&at| is_drawn(at)).count(),
                over_bound: count_over(bound),
                far_off: count_over(bound * TIMES_FAR_OFF),
                not_finite: (actual.nan + actual.infinite).saturating_sub(expected.nan + expected.infinite),
                ..Figures::default()
            };
            see(frame, figures, difference);
        }
        Ok(())
    }

    /// The figures of each frame, up to any in which a shader does not get to its end.
    pub fn measure(&self, pipelines: &[&Pipeline<'_>], bound: f32, workers: &dyn Workers) -> Vec<Figures> {
        let mut each = Vec::new();
        _ = self.draw(pipelines, bound, workers, &mut |_, figures, _| each.push(figures));
        each
    }

    /// `floor` gives the figures of a frame with every declaration highp, which no tuning is to blame for. It is asked
    /// only about a frame that is over the bound.
    pub fn judge(
        &self,
        [reference, tuned]: [&[&Pipeline<'_>]; 2],
        floor: &dyn Fn(usize) -> Figures,
        bound: f32,
        workers: &dyn Workers,
    ) -> Verdict {
        let mut total = Figures::default();
        let mut worst: Option<(usize, Difference, usize)> = None;
        let drawn = self.draw(tuned, bound, workers, &mut |frame, figures, difference| {
            total.add(figures);
            let fails = |figures: Figures| figures.failure(figures.samples, MOST_FAR_OFF).is_some();
            let badness = figures.over_bound + 4 * figures.far_off + figures.not_finite;
            let is_worst = worst.as_ref().is_none_or(|&(.., most)| badness > most);
            if is_worst && fails(figures) && fails(figures.beyond(floor(frame))) {
                worst = Some((frame, difference, badness));
            }
        });
        let culprits = drawn.and_then(|()| {
            let Some((frame, difference, _)) = worst else { return Ok(Vec::new()) };
            let faults = rank(self.scene, [reference, tuned], (frame, &self.expected[frame], &difference), workers)?;
            let blamed = faults.iter().enumerate().filter(|(rank, fault)| *rank == 0 || fault.share >= LEAST_BLAME);
            // Where none does harm alone, they do it together.
            Ok(if faults.is_empty() {
                (0..self.draws.len()).collect()
            } else {
                blamed.map(|(_, it)| it.program).collect()
            })
        });
        Verdict { figures: total, culprits: culprits.unwrap_or_else(|halt| vec![halt.program]) }
    }
}
