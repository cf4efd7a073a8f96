//! The threads that the simulator is lent.

use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use simulate::Workers;

use super::Setup;

pub struct Threads<'s> {
    setup: &'s Setup<'s>,
    steps_done: AtomicU64,
    steps: u64,
}

impl<'s> Threads<'s> {
    /// For a job of so many `steps`.
    pub fn new(setup: &'s Setup<'s>, steps: u64) -> Self {
        Self { setup, steps_done: AtomicU64::new(0), steps }
    }
}

impl Workers for Threads<'_> {
    fn share(&self, most: usize, work: &(dyn Fn() + Sync)) {
        thread::scope(|scope| {
            // If a thread cannot start, the others do its part.
            for _ in 1..most.min(self.setup.threads.get()) {
                _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
    }

    fn advance(&self, steps: u64) {
        if let Some(progress) = self.setup.progress {
            progress(self.steps_done.fetch_add(steps, Ordering::Relaxed) + steps, self.steps);
        }
    }
}
