//! The threads that the simulator is lent.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use simulate::Workers;

use super::Progress;

pub(crate) struct Threads<'p> {
    count: NonZeroUsize,
    progress: Option<Progress<'p>>,
    steps_done: AtomicU64,
    steps: u64,
}

impl<'p> Threads<'p> {
    /// For a job of at most so many `steps`.
    pub fn new(count: NonZeroUsize, progress: Option<Progress<'p>>, steps: u64) -> Self {
        Self { count, progress, steps_done: AtomicU64::new(0), steps }
    }
}

impl Workers for Threads<'_> {
    fn share(&self, most: usize, work: &(dyn Fn() + Sync)) {
        thread::scope(|scope| {
            // If a thread cannot start, the others do its part.
            for _ in 1..most.min(self.count.get()) {
                _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
    }

    fn advance(&self, steps: u64) {
        if let Some(progress) = self.progress {
            progress(self.steps_done.fetch_add(steps, Ordering::Relaxed) + steps, self.steps);
        }
    }
}
