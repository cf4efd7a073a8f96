//! Finds the runs of instructions that occur several times, and chooses those that a function would shorten most.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use base::{IdVec, Order};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::FunctionId;
use super::extract::{Run, Signature};
use super::listing::{Listing, Place, Token};

/// In instructions. What is shorter reads better in place.
const SHORTEST_RUN: usize = 6;
const LEAST_SAVING: isize = 24;

pub type Listings<'b> = IdVec<FunctionId, Listing<'b>>;

/// The tokens of a run, each followed by where in the run its operands are. Equal patterns compute the same function.
type Pattern = Vec<u32>;

/// At most `most` repeats, none of whose runs overlap.
pub fn choose(listings: &Listings<'_>, most: usize) -> Vec<Signature> {
    let mut by_pattern = IndexMap::<Pattern, Vec<Run>, FxBuildHasher>::default();
    for run in matching_runs(listings) {
        let runs = by_pattern.entry(pattern(&listings[run.function], run)).or_default();
        if runs.last().is_none_or(|last| last.function != run.function || last.items().end <= run.start) {
            runs.push(run);
        }
    }
    let worthwhile = |runs| Signature::of(listings, runs).filter(|it| it.saving() >= LEAST_SAVING);
    let mut candidates: Vec<_> = by_pattern.into_values().filter_map(worthwhile).collect();
    candidates.order_by_key(|candidate| Reverse(candidate.saving()));

    let mut is_taken: IdVec<FunctionId, _> = listings.iter().map(|it| vec![false; it.items.len()]).collect();
    let take = |Signature { mut runs, .. }| {
        runs.retain(|run| !is_taken[run.function][run.items()].contains(&true));
        let chosen = worthwhile(runs)?;
        chosen.runs.iter().for_each(|run| is_taken[run.function][run.items()].fill(true));
        Some(chosen)
    };
    candidates.into_iter().filter_map(take).take(most).collect()
}

/// Compares what follows each token with what followed it last time. No item is the later of two matches, so the work is
/// linear.
fn matching_runs(listings: &Listings<'_>) -> BTreeSet<Run> {
    let mut runs = BTreeSet::new();
    let mut last_seen = FxHashMap::<Token, (FunctionId, usize)>::default();
    for (function, listing) in listings.entries() {
        let mut matched_until = 0;
        for (start, item) in listing.items.iter().enumerate() {
            let earlier = last_seen.insert(item.token, (function, start));
            let Some((other, other_start)) = earlier.filter(|_| start >= matched_until) else { continue };
            let other_end = if other == function { start } else { listings[other].items.len() };
            let pairs = listings[other].items[other_start..other_end].iter().zip(&listing.items[start..]);
            let length = pairs.take_while(|(a, b)| a.token == b.token).count();
            matched_until = start + length;
            let pair = [Run { function: other, start: other_start, length }, Run { function, start, length }];
            add_movable_parts(listings, pair, &mut runs);
        }
    }
    runs
}

/// Cuts two matching runs alike, at whatever cannot move from either.
fn add_movable_parts(listings: &Listings<'_>, pair: [Run; 2], runs: &mut BTreeSet<Run>) {
    let unit_end = |offset: usize| {
        let end_in = |run: Run| Some(listings[run.function].items[run.start + offset].unit_end? - run.start);
        let end = (offset < pair[0].length).then(|| end_in(pair[0]))??;
        (end <= pair[0].length && end_in(pair[1]) == Some(end)).then_some(end)
    };
    let mut from = 0;
    while from < pair[0].length {
        let to = std::iter::successors(Some(from), |&offset| unit_end(offset)).last().unwrap_or(from);
        if to - from >= SHORTEST_RUN {
            runs.extend(pair.map(|run| Run { start: run.start + from, length: to - from, ..run }));
        }
        from = to + 1;
    }
}

fn pattern(listing: &Listing<'_>, run: Run) -> Pattern {
    let mut pattern = Pattern::new();
    for item in &listing.items[run.items()] {
        pattern.push(item.token);
        pattern.extend(listing.body.operands(item.value).iter().flat_map(|&operand| {
            let ty = listing.body[operand].ty;
            match listing.places[operand] {
                Place::Item(index) if run.items().contains(&index) => [0, (index - run.start) as u32],
                _ => [1 + ty.scalar as u32, ty.lanes.into()],
            }
        }));
    }
    pattern
}
