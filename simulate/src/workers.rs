//! What the caller lends to a long job: threads, and someone to tell of progress.

use std::sync::{Mutex, PoisonError};

/// No result depends on how many workers there are.
pub trait Workers: Sync {
    /// Calls `work` at least once, and on at most `most` threads at a time, and waits for every call to return.
    fn share(&self, most: usize, work: &(dyn Fn() + Sync));

    /// Hears that `steps` more steps are done.
    fn advance(&self, steps: u64);
}

/// Maps `items` in parallel, and keeps their order. No item starts after an error, since each could take as long to
/// fail. Items start in order, so the error is always that of the first to have one.
pub fn try_map<T: Send, R: Send, E: Send>(
    workers: &dyn Workers,
    items: Vec<T>,
    map: &(dyn Fn(T) -> Result<R, E> + Sync),
) -> Result<Vec<R>, E> {
    let count = items.len();
    let mut results: Vec<Option<Result<R, E>>> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(Some(items.into_iter().zip(&mut results)));
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let next = || lock().as_mut()?.next();
    workers.share(count, &|| {
        while let Some((item, result)) = next() {
            if result.insert(map(item)).is_err() {
                *lock() = None;
            }
        }
    });
    drop(queue);
    results.into_iter().flatten().collect()
}
