//! The frames of a scene: they supply the samples, and then judge all the tuned programs together.
//!
//! A program's own outputs cannot say how much they matter, since a later pass may magnify their error.

use std::collections::BTreeSet;
use std::ops::Range;

use base::Order;
use fastrand::Rng;
use rustc_hash::FxHashMap;
use simulate::scene::{Halt, Mask, Replay, Request, SampledDraw, Scene};
use simulate::{Difference, Drawing, Pipeline, Workers};

use crate::feedback::programs_with_state;
use crate::{Figures, PHONES, TIMES_FAR_OFF};

/// The share of the pixels that may be far off. Another view may well have twice as many.
pub(crate) const MOST_FAR_OFF: f64 = 0.0005;
/// The quads that are drawn in all frames together, and the fewest in each.
const QUADS: usize = 100_000;
const FEWEST_QUADS: usize = 2000;
/// The fragments that are kept of all draws together, and the most of one.
const SITES: usize = 1 << 21;
const MOST_SITES: usize = 8192;
/// Of each program. A draw keeps the textures of its moment alive.
const MOST_DRAWS: usize = 256;
/// Programs with less of the blame than this are left alone.
const LEAST_BLAME: f64 = 0.2;
/// If the frames have more fragments than this, only the harsher phone draws them all.
const MANY_FRAGMENTS: u64 = 4_000_000;
/// Two colours of eight bits differ by a little more or less than whole steps.
const SLACK: f32 = 1e-6;

pub struct Frames<'s> {
    scene: &'s Scene,
    mask: Mask,
    /// At 32 bits.
    expected: Vec<Drawing>,
    fragments: u64,
    /// For each program.
    pub draws: Vec<Vec<SampledDraw<'s>>>,
    /// The programs that build on what they drew in earlier frames.
    pub with_state: BTreeSet<usize>,
}

/// A frame as some programs draw it.
pub struct Drawn<'s> {
    pub figures: Figures,
    /// Of each pixel, as a multiple of the bound.
    errors: Vec<f32>,
    /// The draws that gave a NaN or an infinity.
    pub not_finite: Vec<SampledDraw<'s>>,
}

fn is_within_bound(figures: Figures) -> bool {
    figures.failure(figures.samples, MOST_FAR_OFF).is_none()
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
        let mut shaded = FxHashMap::<_, u64>::default();
        let mut keep = |sampled: SampledDraw<'s>| {
            *shaded.entry(std::ptr::from_ref(sampled.snapshot.draw)).or_default() += sampled.fragments;
            let program = sampled.snapshot.draw.program;
            counts[program] += 1;
            match draws[program].len() < MOST_DRAWS {
                true => draws[program].push(sampled),
                false => draws[program]
                    .get_mut(rng.u32(..counts[program]) as usize)
                    .into_iter()
                    .for_each(|it| *it = sampled.clone()),
            }
        };
        let expected = description.frames.iter().map(|_| replay.next_frame(&mut keep)).collect::<Result<_, _>>()?;
        draws.iter_mut().for_each(|draws| draws.order_by_key(|draw| draw.frame));
        let with_state =
            programs_with_state(description, &|draw| shaded.get(&std::ptr::from_ref(draw)).copied().unwrap_or(0));
        Ok(Self { scene, mask, expected, fragments: shaded.values().sum(), draws, with_state })
    }

    pub fn scene(&self) -> &'s Scene {
        self.scene
    }

    pub fn are_very_slow(&self) -> bool {
        self.fragments > 4 * MANY_FRAGMENTS
    }

    /// The frames that a phone is to draw.
    pub fn for_phone(&self, phone: usize) -> Range<usize> {
        if self.fragments > MANY_FRAGMENTS && !PHONES[phone].towards_zero { 0..1 } else { 0..self.expected.len() }
    }

    /// Draws each of the `frames` when it is asked for. None follows a [`Halt`].
    pub fn draw<'d>(
        &'d self,
        frames: Range<usize>,
        pipelines: &'d [&'d Pipeline<'d>],
        bound: f32,
        workers: &'d dyn Workers,
    ) -> impl Iterator<Item = Result<Drawn<'s>, Halt>> + 'd {
        let request = Request { frames: frames.clone(), mask: Some(&self.mask), samples_per_draw: 1, seed: 0 };
        let mut replay = Some(Replay::new(self.scene, pipelines, request, workers));
        frames.map_while(move |frame| {
            let mut not_finite = Vec::new();
            let mut see = |draw: SampledDraw<'s>| not_finite.extend((!draw.not_finite.is_empty()).then_some(draw));
            let actual = replay.as_mut()?.next_frame(&mut see).inspect_err(|_| replay = None);
            Some(actual.map(|actual| Drawn { not_finite, ..self.compare(frame, actual, bound) }))
        })
    }

    fn compare(&self, frame: usize, mut actual: Drawing, bound: f32) -> Drawn<'s> {
        let expected = &self.expected[frame];
        let is_drawn = |at: usize| self.mask.has([at as u32 % expected.size[0], at as u32 / expected.size[0]]);
        let pixels = actual.pixels.iter_mut().zip(&expected.pixels).enumerate();
        pixels.filter(|&(at, _)| !is_drawn(at)).for_each(|(_, (actual, expected))| *actual = *expected);
        let difference = Difference::between(expected, &actual, None);
        let errors: Vec<f32> = difference.errors().iter().map(|error| (error - SLACK).max(0.0) / bound).collect();
        let count_over = |limit: f32| errors.iter().filter(|&&error| error > limit).count();
        let figures = Figures {
            samples: (0..actual.pixels.len()).filter(|&at| is_drawn(at)).count(),
            over_bound: count_over(1.0),
            far_off: count_over(TIMES_FAR_OFF),
            not_finite: (actual.nan + actual.infinite).saturating_sub(expected.nan + expected.infinite),
            ..Figures::default()
        };
        Drawn { figures, errors, not_finite: Vec::new() }
    }
}

impl Drawn<'_> {
    /// `floor` gives the figures with every declaration highp, which no tuning is to blame for. It is asked only about a
    /// frame that is over the bound.
    pub fn passes(&self, floor: impl FnOnce() -> Figures) -> bool {
        is_within_bound(self.figures) || is_within_bound(self.figures.beyond(floor()))
    }

    /// How much of what makes this frame fail is in `other` too. It sums errors, since several programs may each
    /// bring a pixel only part of the way to the bound.
    fn part_played_by(&self, other: &Self) -> f64 {
        let limit = match self.figures {
            Figures { not_finite: 1.., .. } => return other.figures.not_finite as f64,
            Figures { far_off, samples, .. } if far_off as f64 > MOST_FAR_OFF * samples as f64 => TIMES_FAR_OFF,
            _ => 1.0,
        };
        let failing = self.errors.iter().zip(&other.errors).filter(|&(&own, _)| own > limit);
        failing.map(|(_, error)| f64::from(error.min(2.0 * limit))).sum()
    }

    /// Those of the `suspects` that make this frame fail. `with_only` draws it with just some programs tuned, which
    /// takes long, so they are halved and not tried one by one.
    /// The `likeliest` are tried first.
    pub fn culprits(
        &self,
        suspects: &[usize],
        likeliest: &[usize],
        with_only: &dyn Fn(&[usize]) -> Option<Self>,
    ) -> Vec<usize> {
        let whole = self.part_played_by(self);
        let harm_of = |programs: &[usize]| with_only(programs).map_or(whole, |drawn| self.part_played_by(&drawn));
        if (1..suspects.len()).contains(&likeliest.len()) && harm_of(likeliest) > whole / 2.0 {
            return likeliest.to_vec();
        }
        let (mut open, mut culprits) = (vec![(suspects, whole)], Vec::new());
        while let Some((programs, harm)) = open.pop() {
            if programs.len() < 2 {
                culprits.extend(programs);
                continue;
            }
            let (first, second) = programs.split_at(programs.len() / 2);
            let of_first = harm_of(first);
            let of_second =
                if harm - of_first < LEAST_BLAME * whole && of_first > harm / 2.0 { 0.0 } else { harm_of(second) };
            let before = open.len();
            open.extend([(first, of_first), (second, of_second)].into_iter().filter(|it| it.1 >= LEAST_BLAME * whole));
            // Where neither half does harm alone, they do it together.
            if open.len() == before {
                culprits.extend(programs);
            }
        }
        culprits
    }
}
