//! Which thread runs which jobs, and the order of their steps.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::job::{Job, Report};
use super::plan::{Input, Plan};
use crate::{Compiler, Phase};

/// The most jobs that a thread claims at once, and the bytes of source after which it reads no more ahead.
const MOST_CLAIMED: usize = 64;
const MOST_HELD_BYTES: usize = 256 << 10;

/// Hands out jobs in runs that shrink towards the end, so that no thread idles while another has many left.
pub struct Queue {
    taken: AtomicUsize,
    jobs: usize,
    threads: usize,
}

impl Queue {
    pub fn new(jobs: usize, threads: usize) -> Self {
        Self { taken: AtomicUsize::new(0), jobs, threads }
    }

    pub fn claim(&self) -> Option<Range<usize>> {
        let end = |start: usize| start + ((self.jobs - start) / (2 * self.threads)).clamp(1, MOST_CLAIMED);
        let next = |start| (start < self.jobs).then(|| end(start));
        self.taken.fetch_update(Ordering::Relaxed, Ordering::Relaxed, next).ok().map(|start| start..end(start))
    }
}

/// Runs the next jobs, at least one. Reading all their files first and writing all last keeps the kernel's code and
/// the compiler's from pushing each other out of the caches, which saves a tenth of the time.
pub fn run_some<'p>(plan: &'p Plan, inputs: impl Iterator<Item = &'p [Input]>, compiler: &mut Compiler) -> Vec<Report> {
    if plan.args.time_passes {
        compiler.stopwatch().start();
    }
    let (mut jobs, mut held) = (Vec::new(), 0);
    for inputs in inputs {
        held += jobs.push_mut(Job::read(plan, inputs, compiler)).bytes();
        if held > MOST_HELD_BYTES {
            break;
        }
    }
    compiler.stopwatch().lap(Phase::Read);
    let (mut reports, mut compiled) = (Vec::with_capacity(jobs.len()), Vec::with_capacity(jobs.len()));
    let (mut jobs, mut held) = (jobs.into_iter(), 0);
    while let Some(mut job) = jobs.next() {
        job.compile(compiler);
        compiler.stopwatch().lap(Phase::Emit);
        held += compiled.push_mut(job).bytes();
        // A short source can give a long output.
        if held > 4 * MOST_HELD_BYTES || jobs.len() == 0 {
            reports.extend(compiled.drain(..).map(Job::write));
            compiler.stopwatch().lap(Phase::Write);
            held = 0;
        }
    }
    reports
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_job_is_claimed_once_and_the_last_ones_singly() {
        for (jobs, threads) in [(1, 1), (2, 2), (65, 1), (1000, 3)] {
            let queue = Queue::new(jobs, threads);
            let claims: Vec<_> = std::iter::from_fn(|| queue.claim()).collect();
            assert!(claims.iter().cloned().flatten().eq(0..jobs));
            assert!(claims.iter().rev().take(threads).all(|claim| claim.len() == 1));
        }
    }
}
