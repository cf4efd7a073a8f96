//! Lets tree walkers recurse on a caller's thread of any stack size.

/// More than the walkers use between two checks, even in an unoptimised build.
const RED_ZONE: usize = 128 << 10;
const SEGMENT: usize = 2 << 20;

/// Runs one level of a recursive walk, moving to a fresh stack segment when this one is nearly full.
/// The depth limits in [`crate::limits`] bound how many segments a shader can claim.
#[inline]
pub fn with_stack<R>(walk: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(RED_ZONE, SEGMENT, walk)
}
