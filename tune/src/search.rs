//! The search for a cheap choice that passes.
//!
//! An operation is wide if any of its operands is, so narrowing one knob alone seldom saves anything, and most knobs
//! are harmless. The search therefore narrows many at once, and halves a group only when it fails.

use std::cell::Cell;

use base::Order;
use nir::{LowerPrecision, Module};
use rustc_hash::{FxHashMap, FxHashSet};
use simulate::Workers;

use crate::bench::{Test, map};
use crate::evidence::{self, Claim, Rounding};
use crate::{Bench, Code, Doubt, Evidence, Failure};

/// Whether each knob is narrow.
pub type Choice = Vec<bool>;

/// Gives the optimised modules of a choice, in pipeline order, before their widths are chosen.
pub type Compile<'c> = &'c (dyn Fn(&[bool]) -> Option<Vec<Module>> + Sync);

/// A saving below this share of the work is not worth changing a source for.
const LEAST_SAVING: f64 = 0.01;
/// Each round may free error for the next, but the later ones seldom find anything.
const MOST_ROUNDS: usize = 3;

/// Why a knob is wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    Doubt(Doubt),
    Failure(Failure),
    NoSaving,
}

/// It remembers every answer, so asking again is free.
pub struct Search<'s> {
    compile: Compile<'s>,
    knobs: usize,
    bench: &'s Bench<'s>,
    evidence: &'s Evidence,
    workers: &'s dyn Workers,
    /// The roundings that there are even with every knob wide, and those that the source has.
    unavoidable: FxHashSet<Rounding>,
    vouched: FxHashSet<Rounding>,
    works: FxHashMap<Choice, u64>,
    /// Each with whether it may change with `vouched`.
    doubts: FxHashMap<Choice, (Option<Doubt>, bool)>,
    fingerprints: FxHashMap<Choice, u64>,
    /// By the fingerprint of the code.
    failures: FxHashMap<(u64, Test), Option<Failure>>,
}

fn flipped(choice: &[bool], knobs: &[usize]) -> Choice {
    let mut choice = choice.to_vec();
    knobs.iter().for_each(|&knob| choice[knob] = !choice[knob]);
    choice
}

fn knobs_where(choice: &[bool], is_narrow: bool, order: &[usize]) -> Vec<usize> {
    order.iter().copied().filter(|&knob| choice[knob] == is_narrow).collect()
}

impl<'s> Search<'s> {
    pub fn new(
        (compile, knobs): (Compile<'s>, usize),
        bench: &'s Bench<'s>,
        evidence: &'s Evidence,
        workers: &'s dyn Workers,
    ) -> Self {
        Self {
            compile,
            knobs,
            bench,
            evidence,
            workers,
            unavoidable: evidence::roundings(&compile(&vec![false; knobs]).unwrap_or_default()),
            vouched: FxHashSet::default(),
            works: FxHashMap::default(),
            doubts: FxHashMap::default(),
            fingerprints: FxHashMap::default(),
            failures: FxHashMap::default(),
        }
    }

    pub fn code(&self, choice: &[bool]) -> Option<Code> {
        Code::new((self.compile)(choice)?, LowerPrecision::All)
    }

    /// Allows these roundings even where there is no evidence.
    pub(crate) fn trust(&mut self, vouched: FxHashSet<Rounding>) {
        if vouched != self.vouched {
            self.doubts.retain(|_, &mut (_, rests_on_source)| !rests_on_source);
            self.vouched = vouched;
        }
    }

    /// Takes the author's word for the declarations that are narrow in `source`, where there is no evidence.
    pub fn trust_source(&mut self, source: &[bool]) {
        let modules = (self.compile)(source).unwrap_or_default();
        self.trust(evidence::roundings(&modules).into_iter().chain(evidence::relaxed_declarations(&modules)).collect());
    }

    /// A choice of declarations that is better than `current`: it passes where that fails, or saves enough. The answer
    /// depends on nothing but `current`, so a source for which it is `None` stays as it is whenever it is tuned again.
    pub fn improve(&mut self, current: &[bool]) -> Option<Choice> {
        self.trust_source(current);
        let found = self.cheapest();
        let work = self.work(current);
        let least_saving = ((work as f64 * LEAST_SAVING) as u64).max(Code::ONE_OPERATION);
        let saves = self.work(&found).saturating_add(least_saving) <= work;
        (saves || !self.is_sound(current)).then_some(found)
    }

    /// As many of the narrow knobs of `source` as stay well within the bound, and no others.
    pub fn keep_harmless(&mut self, source: &[bool]) -> Choice {
        self.trust_source(source);
        let order: Vec<usize> = (0..self.knobs).filter(|&knob| source[knob]).collect();
        let mut choice = vec![false; self.knobs];
        self.narrow(&mut choice, &order, Test::Strict);
        self.confirm(&mut choice, &order);
        choice
    }

    /// Whether it meets the bound on every sample, and narrows nothing that it may not.
    pub fn is_sound(&mut self, choice: &[bool]) -> bool {
        self.passes(choice, Test::Check)
    }

    /// Moves knobs to their `preferred` setting, where that costs no work and still passes.
    pub fn settle(&mut self, mut choice: Choice, preferred: &[bool]) -> Choice {
        let different: Vec<usize> = (0..self.knobs).filter(|&knob| choice[knob] != preferred[knob]).collect();
        let (start, most) = (choice.clone(), self.work(&choice));
        for test in [Test::Search, Test::Check] {
            let moves = if test == Test::Search {
                different.clone()
            } else {
                (0..self.knobs).filter(|&it| choice[it] != start[it]).collect()
            };
            choice = start.clone();
            self.flip_where(&mut choice, &moves, &|search, choice| {
                search.work(choice) <= most && search.passes(choice, test)
            });
        }
        choice
    }

    /// Why a wide knob is not narrow. With `is_certain`, a knob that saves nothing is checked in full too.
    pub fn obstacle(&mut self, choice: &[bool], knob: usize, is_certain: bool) -> Obstacle {
        let narrowed = flipped(choice, &[knob]);
        let saves = self.work(&narrowed) < self.work(choice);
        let tests: &[Test] = if saves || is_certain { &[Test::Search, Test::Check] } else { &[Test::Glance] };
        tests.iter().find_map(|&test| self.objection(&narrowed, test)).unwrap_or(Obstacle::NoSaving)
    }

    pub fn work(&mut self, choice: &[bool]) -> u64 {
        self.works_of(vec![choice.to_vec()])[0]
    }

    fn works_of(&mut self, choices: Vec<Choice>) -> Vec<u64> {
        let new: Vec<&Choice> = choices.iter().filter(|&choice| !self.works.contains_key(choice)).collect();
        let compile = self.compile;
        let work = |choice: &Choice| Code::new(compile(choice)?, LowerPrecision::All).as_ref().map(Code::work);
        let found = map(self.workers, new.clone(), &|choice| work(choice).unwrap_or(u64::MAX / 2));
        self.workers.advance(new.len() as u64);
        self.works.extend(new.into_iter().cloned().zip(found));
        choices.iter().map(|choice| self.works[choice]).collect()
    }

    /// Each of `knobs` with what flipping it alone adds to the work.
    fn prices(&mut self, choice: &[bool], knobs: &[usize]) -> Vec<(i64, usize)> {
        let works = self.works_of(knobs.iter().map(|&knob| flipped(choice, &[knob])).collect());
        let base = self.work(choice) as i64;
        works.into_iter().map(|work| work as i64 - base).zip(knobs.iter().copied()).collect()
    }

    fn objection(&mut self, choice: &[bool], test: Test) -> Option<Obstacle> {
        let mut modules = None;
        if !self.doubts.contains_key(choice) {
            modules = (self.compile)(choice);
            let doubt = self.first_doubt(modules.as_deref().unwrap_or_default());
            self.doubts.insert(choice.to_vec(), doubt);
        }
        if let (Some(doubt), _) = self.doubts[choice] {
            return Some(Obstacle::Doubt(doubt));
        }
        if let Some(known) = self.fingerprints.get(choice).and_then(|&it| self.failures.get(&(it, test))) {
            return known.map(Obstacle::Failure);
        }
        self.workers.advance(1);
        let code =
            modules.or_else(|| (self.compile)(choice)).and_then(|modules| Code::new(modules, LowerPrecision::All));
        let Some(code) = code else { return Some(Obstacle::Failure(Failure::Unfinished)) };
        let fingerprint = code.fingerprint();
        self.works.insert(choice.to_vec(), code.work());
        self.fingerprints.insert(choice.to_vec(), fingerprint);
        let failure =
            self.failures.entry((fingerprint, test)).or_insert_with(|| self.bench.test(&code, test, self.workers));
        failure.map(Obstacle::Failure)
    }

    fn first_doubt(&self, modules: &[Module]) -> (Option<Doubt>, bool) {
        let mut claims = self.evidence.claims(modules);
        claims.retain(|claim| !self.unavoidable.contains(&claim.rounding));
        if let Some(claim) = claims.iter().find(|claim| claim.doubt.overrules_source()) {
            return (Some(claim.doubt), false);
        }
        let is_vouched =
            |claim: &&Claim| [Some(claim.rounding), claim.holder].iter().flatten().any(|it| self.vouched.contains(it));
        (claims.iter().find(|claim| !is_vouched(claim)).map(|claim| claim.doubt), !claims.is_empty())
    }

    pub(crate) fn passes(&mut self, choice: &[bool], test: Test) -> bool {
        self.objection(choice, test).is_none()
    }

    /// Flips as many of the `knobs` as `accepts` allows, and prefers the earlier ones.
    fn flip_where(&mut self, choice: &mut Choice, knobs: &[usize], accepts: &dyn Fn(&mut Self, &[bool]) -> bool) {
        let all = flipped(choice, knobs);
        if knobs.is_empty() || accepts(self, &all) {
            *choice = all;
        } else if knobs.len() > 1 {
            let (first, second) = knobs.split_at(knobs.len() / 2);
            self.flip_where(choice, first, accepts);
            self.flip_where(choice, second, accepts);
        }
    }

    /// Narrows whichever of the knobs in `order` can be.
    pub(crate) fn narrow(&mut self, choice: &mut Choice, order: &[usize], test: Test) {
        let wide = knobs_where(choice, false, order);
        self.flip_where(choice, &wide, &|search, choice| search.passes(choice, test));
    }

    /// Widens what fails on the samples that the search has not seen.
    pub(crate) fn confirm(&mut self, choice: &mut Choice, order: &[usize]) {
        let narrow = knobs_where(choice, true, order);
        choice.fill(false);
        self.narrow(choice, &narrow, Test::Check);
    }

    fn cheapest(&mut self) -> Choice {
        // Where either of two knobs must be wide, let it be the one that takes less with it. So the other goes first.
        let mut reaches = self.prices(&vec![true; self.knobs], &(0..self.knobs).collect::<Vec<_>>());
        reaches.retain(|&(reach, _)| reach > 0);
        reaches.order_by_key(|&(reach, knob)| (-reach, knob));
        let order: Vec<usize> = reaches.into_iter().map(|(_, knob)| knob).collect();

        let mut choice = vec![false; self.knobs];
        self.narrow(&mut choice, &order, Test::Strict);
        self.narrow(&mut choice, &order, Test::Search);
        for _ in 0..MOST_ROUNDS {
            if !self.exchange(&mut choice, &order) {
                break;
            }
        }
        self.confirm(&mut choice, &order);
        self.prune(&mut choice, &order);
        choice
    }

    /// Narrows costly knobs at the price of widening cheaper ones. Says whether that saved anything.
    fn exchange(&mut self, choice: &mut Choice, order: &[usize]) -> bool {
        let mut savings = self.prices(choice, &knobs_where(choice, false, order));
        savings.order();
        let mut prices = self.prices(choice, &knobs_where(choice, true, order));
        prices.order_by(|a, b| b.cmp(a));
        let before = self.work(choice);
        for (change, knob) in savings.into_iter().take_while(|&(change, _)| -change >= Code::ONE_OPERATION as i64) {
            let cheaper = prices.iter().filter(|&&(price, other)| price < -change && choice[other]);
            let cheaper: Vec<usize> = cheaper.map(|&(_, other)| other).collect();
            let mut traded = flipped(choice, &cheaper);
            traded[knob] = true;
            if self.passes(&traded, Test::Search) {
                self.narrow(&mut traded, &cheaper, Test::Search);
                if self.work(&traded) < self.work(choice) {
                    *choice = traded;
                }
            }
        }
        self.work(choice) < before
    }

    /// Widens what does not pay for its conversions.
    fn prune(&mut self, choice: &mut Choice, order: &[usize]) {
        let start = choice.clone();
        // Neighbours in the source often form an island, which costs more than it saves although no part of it does.
        let least = Cell::new(self.work(choice));
        let narrow: Vec<usize> = (0..self.knobs).filter(|&knob| start[knob]).collect();
        self.flip_where(choice, &narrow, &|search, choice| {
            let work = search.work(choice);
            work <= least.replace(least.get().min(work))
        });
        for _ in 1..MOST_ROUNDS {
            let mut prices = self.prices(choice, &knobs_where(choice, true, order));
            prices.retain(|&(price, _)| price <= 0);
            prices.order();
            for (_, knob) in prices {
                let widened = flipped(choice, &[knob]);
                if self.work(&widened) <= self.work(choice) {
                    *choice = widened;
                }
            }
        }
        // Widening nearly always lessens the error, but two roundings may have cancelled.
        let widened: Vec<usize> = order.iter().copied().filter(|&knob| choice[knob] != start[knob]).collect();
        *choice = start;
        self.flip_where(choice, &widened, &|search, choice| search.passes(choice, Test::Check));
    }
}
