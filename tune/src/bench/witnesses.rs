//! A few samples that a choice spoils. They are quick to run again, which shows what is to blame and what cures them.

use simulate::Workers;

use super::{Bench, Entry, Failure, MOST_OVER, Miss, TIMES_FAR_OFF, Test, on_each_phone};
use crate::Code;
use crate::reading::Distance;

const MOST_WITNESSES: usize = 48;
/// A cure aims at this part of the share that may fail, so that it holds on other samples too.
const AIM: f64 = 0.7;
/// What spoils only the last few witnesses may be harmless and drawn by chance. A later test will tell.
const MOST_CURED: f64 = 0.85;
/// One wild result must not hide the errors that would fail without it.
const LARGEST_ERROR: f32 = 8.0;

pub(crate) struct Witnesses<'m> {
    entries: Vec<Entry<'m>>,
    bound: f32,
    limit: f32,
    /// The distance at which one fails. `None` if only a NaN or an infinity counts.
    threshold: Option<f32>,
    pub failure: Failure,
    /// How many may still fail once the choice is cured.
    pub tolerated: usize,
}

/// It is 1 at the threshold.
fn error(distance: Distance, threshold: Option<f32>) -> f32 {
    match threshold {
        Some(threshold) => (distance.worst() / threshold).min(LARGEST_ERROR),
        None if distance.is_not_finite => LARGEST_ERROR,
        None => 0.0,
    }
}

impl<'m> Bench<'m> {
    /// `None` if the code passes the final check.
    pub(crate) fn witnesses(&self, code: &Code, workers: &dyn Workers) -> Option<Witnesses<'m>> {
        let Miss { failure, limit, distances, figures, total } = self.miss(code, Test::Check, workers)?;
        let left = |failed: usize, most: f64| AIM * most * figures.samples as f64 / failed as f64;
        let (threshold, share_left) = match failure {
            Failure::NotFinite | Failure::Unfinished => (None, 0.0),
            _ if figures.far_off as f64 > self.most_far_off * total as f64 => {
                (Some(limit * TIMES_FAR_OFF), left(figures.far_off, self.most_far_off))
            }
            _ => (Some(limit), left(figures.over_bound, MOST_OVER)),
        };

        let mut failing = Vec::new();
        for (entry, distances) in distances.iter().enumerate() {
            let samples = (0..distances.len()).filter(|&sample| error(distances[sample], threshold) > 1.0);
            failing.extend(samples.map(|sample| (entry, sample)));
        }
        let count = failing.len().min(MOST_WITNESSES);
        let chosen: Vec<_> = (0..count).map(|index| failing[index * failing.len() / count]).collect();
        let part = |chosen: &[(usize, usize)]| {
            let samples: Vec<usize> = chosen.iter().map(|&(_, sample)| sample).collect();
            self.entries[chosen[0].0].part(&samples)
        };
        Some(Witnesses {
            entries: chosen.chunk_by(|a, b| a.0 == b.0).filter_map(part).collect(),
            bound: self.bound,
            limit,
            threshold,
            failure,
            tolerated: (share_left.max(1.0 - MOST_CURED) * count as f64) as usize,
        })
    }
}

impl Entry<'_> {
    fn part(&self, samples: &[usize]) -> Option<Self> {
        Some(Self {
            trial: self.trial.part(samples)?,
            expected: samples.iter().map(|&sample| self.expected[sample].clone()).collect(),
            floors: samples.iter().map(|&sample| self.floors[sample]).collect(),
            ..*self
        })
    }
}

impl Witnesses<'_> {
    /// One for each witness, which fails if that is above 1.
    pub fn errors(&self, code: Option<&Code>) -> Vec<f32> {
        let programs = code.and_then(|code| on_each_phone(code).ok());
        let run = |entry: &Entry<'_>| {
            let ran = programs.as_ref().and_then(|it| entry.run_with_excuses(it, self.bound, self.limit).ok());
            ran.unwrap_or_else(|| entry.unfinished())
        };
        self.entries.iter().flat_map(run).map(|distance| error(distance, self.threshold)).collect()
    }
}
