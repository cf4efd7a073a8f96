//! What the caller lends to a long job: threads, and someone to tell of progress.

/// No result depends on how many workers there are.
pub trait Workers: Sync {
    /// Calls `work` at least once, and on at most `most` threads at a time, and waits for every call to return.
    fn share(&self, most: usize, work: &(dyn Fn() + Sync));

    /// Hears that `steps` more steps are done.
    fn advance(&self, steps: u64);
}
