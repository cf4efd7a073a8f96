//! What each value of the 32-bit program did in the samples.

use std::sync::Arc;

use base::{IdVec, Value};
use simulate::Stopped;
use simulate::interpreter::Program;

use crate::trial::Trial;

#[derive(Clone, Copy, Debug, Default)]
pub struct Seen {
    /// The invocations in which it ran, and those in which some lane was zero and some lane was not.
    pub runs: u32,
    pub zeros: u32,
    pub others: u32,
    /// Those in which some lane was not one.
    pub not_ones: u32,
    /// The magnitude of its largest finite lane.
    pub largest: f32,
}

#[derive(Default)]
pub struct Survey {
    /// By stage.
    pub seen: Vec<IdVec<Value, Seen>>,
    /// For each stage, how many of its invocations there were.
    pub invocations: Vec<u32>,
    /// The instructions that were run.
    pub steps: u64,
}

impl Survey {
    pub fn of(trial: &Trial<'_>, programs: &[Arc<Program<'_>>]) -> Result<Self, Stopped> {
        let lengths = || programs.iter().map(|program| program.module().body.len());
        let seen = lengths().map(|length| IdVec::filled(Seen::default(), length)).collect();
        let mut survey = Self { seen, invocations: vec![0; programs.len()], steps: 0 };
        trial.watch(programs, &mut |stage, invocation, value, result| {
            let seen: &mut Seen = &mut survey.seen[stage][value];
            seen.runs += 1;
            seen.zeros += u32::from(result.as_slice().contains(&0));
            seen.others += u32::from(result.floats().any(|lane| lane != 0.0));
            seen.not_ones += u32::from(result.floats().any(|lane| lane != 1.0));
            let magnitudes = result.floats().filter(|it| it.is_finite()).map(|it| it.abs() as f32);
            seen.largest = magnitudes.fold(seen.largest, f32::max);
            survey.invocations[stage] = survey.invocations[stage].max(invocation as u32 + 1);
            survey.steps += 1;
        })?;
        Ok(survey)
    }

    /// A guess may show that a value gets large, but not that code is covered.
    pub fn add(&mut self, other: Self, is_guess: bool) {
        if self.seen.is_empty() {
            self.seen = other.seen.iter().map(|seen| IdVec::filled(Seen::default(), seen.len())).collect();
            self.invocations = vec![0; other.invocations.len()];
        }
        let weight = u32::from(!is_guess);
        let all = self.seen.iter_mut().flat_map(|seen| seen.iter_mut());
        for (total, seen) in all.zip(other.seen.iter().flat_map(|seen| seen.iter())) {
            total.runs = total.runs.saturating_add(weight * seen.runs);
            total.zeros = total.zeros.saturating_add(weight * seen.zeros);
            total.others = total.others.saturating_add(weight * seen.others);
            total.not_ones = total.not_ones.saturating_add(weight * seen.not_ones);
            total.largest = total.largest.max(seen.largest);
        }
        self.invocations.iter_mut().zip(other.invocations).for_each(|(total, count)| *total += weight * count);
        self.steps += other.steps;
    }
}
