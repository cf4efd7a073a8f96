//! Which programs of a scene spoil its picture at 16 bits, and which of their expressions.
//!
//! A program's own outputs cannot say how much it matters, since a later pass may hide its error or magnify it. So the
//! pixels that are off are drawn again for each suspect, with only that program at 16 bits.

use base::Order;

use super::{Halt, Mask, Replay, Request, SampledDraw, Scene};
use crate::blame::{Blame, Culprit, distance};
use crate::difference::{ONE_STEP, worst};
use crate::{Difference, Drawing, Observers, Pipeline, Stopped, Workers};

/// The pixels that are drawn again.
const MOST_PIXELS: usize = 4096;
/// In all draws.
const SAMPLES: usize = 16384;
/// The programs that are tried alone: those whose own outputs are furthest off.
pub const MOST_SUSPECTS: usize = 24;
/// Of each program, the draws that are kept to trace.
const MOST_DRAWS: usize = 8;

/// A program that spoils the picture.
pub struct Fault {
    pub program: usize,
    /// From 0 to 1.
    pub share: f64,
    /// Their shares are of this program's.
    pub culprits: Vec<Culprit>,
}

/// A draw, with how far off each site is, scaled for the number of fragments that it stands for.
struct Evidence<'s> {
    sampled: SampledDraw<'s>,
    errors: Vec<f64>,
}

impl<'s> Evidence<'s> {
    fn new(sampled: SampledDraw<'s>, pipelines: [&Pipeline<'_>; 2]) -> Result<Self, Stopped> {
        let [wide, narrow] = pipelines.map(|pipeline| sampled.snapshot.call(pipeline));
        let expected = wide.shade(&sampled.sites, Observers::default())?;
        let actual = narrow.shade(&sampled.sites, Observers::default())?;
        let scale = (sampled.fragments as f64 / sampled.sites.len() as f64).sqrt();
        let errors = expected.iter().zip(&actual).map(|(a, b)| scale * distance(&wide, a, b, None)).collect();
        Ok(Self { sampled, errors })
    }

    fn weight(&self) -> f64 {
        self.errors.iter().map(|error| error * error).sum()
    }
}

/// The worst first. `expected` is the `frame` at 32 bits, and `difference` is from that at 16.
pub fn rank(
    scene: &Scene,
    [wide, narrow]: [&[&Pipeline<'_>]; 2],
    (frame, expected, difference): (usize, &Drawing, &Difference),
    workers: &dyn Workers,
) -> Result<Vec<Fault>, Halt> {
    let width = expected.size[0];
    let off: Vec<u32> = (0..).zip(difference.errors()).filter(|&(_, &error)| error > ONE_STEP).map(|it| it.0).collect();
    if off.is_empty() {
        return Ok(Vec::new());
    }
    let chosen: Vec<u32> = off.iter().copied().step_by(off.len().div_ceil(MOST_PIXELS)).collect();
    let mask = Mask::new(expected.size, chosen.iter().map(|at| [at % width, at / width]));
    let request = Request { frames: frame..frame + 1, mask: Some(&mask), ..Request::default() };

    let evidence = gather(scene, [wide, narrow], request.clone(), workers)?;
    let weight = |program: &usize| evidence[*program].iter().map(Evidence::weight).sum::<f64>();
    let mut suspects: Vec<usize> = (0..wide.len()).filter(|program| weight(program) > 0.0).collect();
    suspects.order_by(|a, b| weight(b).total_cmp(&weight(a)));
    suspects.truncate(MOST_SUSPECTS);

    let mut faults = Vec::new();
    for &program in &suspects {
        let mut share = 1.0;
        if suspects.len() > 1 {
            let mut mixed = wide.to_vec();
            mixed[program] = narrow[program];
            let alone = Replay::new(scene, &mixed, request.clone(), workers).next_frame(&mut drop)?;
            let caused = Difference::between(expected, &alone, None);
            share = chosen.iter().map(|&at| f64::from(caused.errors()[at as usize]).powi(2)).sum();
        }
        if share > 0.0 {
            let culprits = trace(&evidence[program], [wide[program], narrow[program]]);
            faults.push(Fault { program, share, culprits: culprits.map_err(Halt::in_program(program))? });
        }
    }
    let total: f64 = faults.iter().map(|fault| fault.share).sum();
    faults.iter_mut().for_each(|fault| fault.share /= total);
    faults.order_by(|a, b| b.share.total_cmp(&a.share));
    Ok(faults)
}

/// For each program, the draws in which its own outputs are furthest off.
fn gather<'s>(
    scene: &'s Scene,
    [wide, narrow]: [&[&Pipeline<'_>]; 2],
    request: Request<'_>,
    workers: &dyn Workers,
) -> Result<Vec<Vec<Evidence<'s>>>, Halt> {
    let draws_in_frame = scene.draws().count() / scene.description.frames.len();
    let request = Request { samples_per_draw: (SAMPLES / draws_in_frame.max(1)).clamp(4, 1024), ..request };
    let is_narrow: Vec<bool> = narrow.iter().map(|pipeline| pipeline.is_narrow()).collect();
    let mut evidence: Vec<Vec<Evidence<'s>>> = wide.iter().map(|_| Vec::new()).collect();
    let mut halt = None;
    Replay::new(scene, wide, request, workers).next_frame(&mut |sampled| {
        let program = sampled.snapshot.draw.program;
        if !is_narrow[program] || halt.is_some() {
            return;
        }
        let kept = &mut evidence[program];
        match Evidence::new(sampled, [wide[program], narrow[program]]) {
            Ok(found) => kept.push(found),
            Err(stopped) => halt = Some(Halt { program, stopped }),
        }
        kept.order_by(|a, b| b.weight().total_cmp(&a.weight()));
        kept.truncate(MOST_DRAWS);
    })?;
    halt.map_or(Ok(evidence), Err)
}

fn trace<'m>(evidence: &[Evidence<'_>], pipelines: [&Pipeline<'m>; 2]) -> Result<Vec<Culprit>, Stopped> {
    let mut blame = Blame::new(pipelines[0], pipelines[1]);
    let chosen = worst(evidence.iter().flat_map(|draw| draw.errors.iter().copied()));
    let mut first = 0;
    for Evidence { sampled, .. } in evidence {
        let sites: Vec<_> = chosen.iter().filter_map(|at| sampled.sites.get(at.checked_sub(first)?).copied()).collect();
        first += sampled.sites.len();
        blame.examine(pipelines.map(|pipeline| sampled.snapshot.call(pipeline)).each_ref(), &sites, None)?;
    }
    Ok(blame.culprits())
}
