//! What each narrow operation does to some failing samples, when it alone has 16 bits.
//!
//! Most do next to nothing. So runs of neighbours are tried together, and only a run that matters is split.

use std::ops::Range;

use base::Value;
use simulate::Workers;

use crate::bench::map;

/// A run is split into so many.
const PARTS: usize = 4;
/// A run does not matter if it causes less than this share of the witnesses' harm, and brings none half way to failing.
const LEAST_SHARE: f32 = 0.03;
const HALF_WAY: f32 = 0.25;
/// If the parts of a run cause less than this share of its harm, they do it together. The blame then goes to the
/// operation with which it begins, which takes a search for each witness.
const LEAST_EXPLAINED: f32 = 0.125;
const MOST_SEARCHES: usize = 4;
/// A witness with less harm left than this fails for a reason that has not been found.
const LEAST_HARM: f32 = 0.05;

/// For each witness, the square of the error that something adds. It fails above 1.
pub type Harm = Vec<f32>;

pub struct Blame {
    /// For each of the operations.
    pub harms: Vec<Harm>,
    /// How many of the witnesses each spoils by itself.
    pub spoiled_alone: Vec<usize>,
}

fn parts(run: &Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
    let (length, end) = (run.len().div_ceil(PARTS).max(1), run.end);
    run.clone().step_by(length).map(move |start| start..end.min(start + length))
}

impl Blame {
    /// `errors_with` runs the witnesses with only the given operations narrow.
    pub fn find(
        operations: &[Value],
        errors_with: &(dyn Fn(&[Value]) -> Vec<f32> + Sync),
        workers: &dyn Workers,
    ) -> Self {
        let floors = errors_with(&[]);
        let harm_of = |run: Range<usize>| -> Harm {
            let errors = errors_with(&operations[run]).into_iter().zip(&floors);
            errors.map(|(error, floor)| (error - floor).max(0.0).powi(2)).collect()
        };
        let whole = harm_of(0..operations.len());
        let matters = |harm: &Harm| {
            let shares = harm.iter().zip(&whole).map(|(harm, whole)| (harm / whole.max(HALF_WAY)).min(1.0));
            shares.sum::<f32>() > LEAST_SHARE * whole.len() as f32 || harm.iter().any(|&harm| harm > HALF_WAY)
        };

        let mut blame =
            Self { harms: vec![vec![0.0; whole.len()]; operations.len()], spoiled_alone: vec![0; operations.len()] };
        let mut open = vec![(0..operations.len(), whole.clone())];
        while !open.is_empty() {
            let runs: Vec<_> = open.iter().flat_map(|(run, _)| parts(run)).collect();
            let mut measured = map(workers, runs, &harm_of).into_iter();
            for (run, harm) in std::mem::take(&mut open) {
                let parts: Vec<_> = parts(&run).zip(&mut measured).collect();
                let is_unexplained = |&witness: &usize| {
                    let explained: f32 = parts.iter().map(|(_, harm)| harm[witness]).sum();
                    harm[witness] > HALF_WAY && explained < LEAST_EXPLAINED * harm[witness]
                };
                let unexplained: Vec<usize> = (0..harm.len()).filter(is_unexplained).take(MOST_SEARCHES).collect();
                let search = |witness: usize| {
                    let harms = |end: usize| harm_of(run.start..end)[witness] > harm[witness] / 4.0;
                    let ends = Vec::from_iter(run.start + 1..run.end);
                    (witness, run.start + ends.partition_point(|&end| !harms(end)))
                };
                for (witness, last_straw) in map(workers, unexplained, &search) {
                    blame.harms[last_straw][witness] += harm[witness];
                }
                for (part, harm) in parts {
                    if part.len() == 1 {
                        blame.spoiled_alone[part.start] = harm.iter().filter(|&&harm| harm > 1.0).count();
                    }
                    if part.len() > 1 && matters(&harm) { open.push((part, harm)) } else { blame.share(part, &harm) }
                }
            }
        }
        blame
    }

    fn share(&mut self, run: Range<usize>, harm: &Harm) {
        let count = run.len() as f32;
        for own in &mut self.harms[run] {
            own.iter_mut().zip(harm).for_each(|(own, harm)| *own += harm / count);
        }
    }

    /// For each operation, its part in the witnesses that still fail. Those that are wide by now have none.
    pub fn scores(&self, is_narrow: &[bool], errors: &[f32]) -> Vec<f32> {
        let mut scores = vec![0.0; self.harms.len()];
        for witness in (0..errors.len()).filter(|&witness| errors[witness] > 1.0) {
            let harms = || self.harms.iter().zip(is_narrow).map(|(harm, &is)| if is { harm[witness] } else { 0.0 });
            let total: f32 = harms().sum();
            if total > LEAST_HARM {
                scores.iter_mut().zip(harms()).for_each(|(score, harm)| *score += harm / total);
            }
        }
        scores
    }
}
