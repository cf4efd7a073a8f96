//! Runs a choice on the samples, and says whether it meets the bound.

mod witnesses;

use std::convert::Infallible;
use std::sync::Arc;

use simulate::interpreter::Program;
use simulate::{Stopped, Workers, try_map};

pub(crate) use self::witnesses::Witnesses;
use crate::code::{Code, PHONES};
use crate::evidence::Survey;
use crate::reading::{Distance, Record};
use crate::samples::{SITES, Samples};
use crate::trial::Trial;

/// The share of the samples that may be over the bound, on each phone. Edges and thresholds flip at any width.
const MOST_OVER: f64 = 0.01;
/// At the default bound that is 8/255, which is easy to see.
pub const TIMES_FAR_OFF: f32 = 4.0;

/// The instructions that the final check may run, which sets how many trials there are.
const CHECK_STEPS: u64 = 24_000_000;
const FEWEST_TRIALS: usize = 32;
/// The search sees only one in so many.
const CHECK_FACTOR: usize = 8;
/// They have one of each kind for each phone.
const FIRST_TRIALS: usize = 8;
/// The most trials that run before a test looks whether it has failed.
const LARGEST_BATCH: usize = 64;

/// For each phone: the trials of the picture that a user has set up, and the others.
const GROUPS: usize = 2 * PHONES.len();

/// How hard a choice is tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Test {
    /// A few trials, which show only gross harm.
    Glance,
    /// The trials of the search, at half the bound. What costs next to no error goes first.
    Strict,
    Search,
    /// Every trial, of which the search has seen only a few.
    Check,
}

/// Why a choice does not meet the bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    /// This share of the samples that were run is over the bound.
    Error(f64),
    /// In this share, a coordinate leaves its texel.
    Texel(f64),
    NotFinite,
    Unfinished,
}

/// How far the samples are from those at 32 bits, on both phones together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    /// The invocations that were run.
    pub samples: usize,
    /// Those whose results are over the bound, or in which a coordinate leaves its texel.
    pub over_bound: usize,
    /// Those that are over four times the bound.
    pub far_off: usize,
    /// Those that have a NaN or an infinity where there was a number.
    pub not_finite: usize,
    /// Those that are over the bound only for a coordinate.
    pub(crate) off_texel: usize,
}

impl Figures {
    fn count(&mut self, distance: Distance, limit: f32) {
        self.samples += 1;
        self.over_bound += usize::from(distance.worst() > limit);
        self.far_off += usize::from(distance.worst() > limit * TIMES_FAR_OFF);
        self.not_finite += usize::from(distance.is_not_finite);
        self.off_texel += usize::from(distance.lookups > limit && distance.results <= limit);
    }

    #[doc(hidden)]
    pub fn add(&mut self, other: Self) {
        self.samples += other.samples;
        self.over_bound += other.over_bound;
        self.far_off += other.far_off;
        self.not_finite += other.not_finite;
        self.off_texel += other.off_texel;
    }

    /// What it has more of than `floor`.
    #[cfg(feature = "scenes")]
    pub(crate) fn beyond(self, floor: Self) -> Self {
        Self {
            over_bound: self.over_bound.saturating_sub(floor.over_bound),
            far_off: self.far_off.saturating_sub(floor.far_off),
            not_finite: self.not_finite.saturating_sub(floor.not_finite),
            ..self
        }
    }

    /// The share of the samples that are over the bound, from 0 to 1.
    pub fn share_over_bound(&self) -> f64 {
        self.over_bound as f64 / self.samples.max(1) as f64
    }

    /// What is sure to be wrong once `total` samples have been run.
    pub(crate) fn failure(&self, total: usize, most_far_off: f64) -> Option<Failure> {
        let exceeds = |count: usize, share: f64| count as f64 > share * total as f64;
        match self.share_over_bound() {
            _ if self.not_finite > 0 => Some(Failure::NotFinite),
            _ if !exceeds(self.over_bound, MOST_OVER) && !exceeds(self.far_off, most_far_off) => None,
            share if 2 * self.off_texel > self.over_bound => Some(Failure::Texel(share)),
            share => Some(Failure::Error(share)),
        }
    }
}

struct Entry<'m> {
    trial: Trial<'m>,
    phone: usize,
    /// Each group must meet the bound by itself.
    group: usize,
    expected: Vec<Record>,
    /// How far off each sample is with every knob wide. Some builtins are mediump whatever the source says.
    floors: Vec<f32>,
}

/// A test that has failed, as far as it ran.
struct Miss {
    failure: Failure,
    /// The distance that is over the bound.
    limit: f32,
    /// Of each sample of the first entries.
    distances: Vec<Vec<Distance>>,
    /// Of the group that failed, with the number of samples that it has in all.
    figures: Figures,
    total: usize,
}

pub struct Bench<'m> {
    entries: Vec<Entry<'m>>,
    /// How many of them the search uses.
    searched: usize,
    bound: f32,
    most_far_off: f64,
    tightness: f32,
    pub(crate) survey: Survey,
}

type Programs<'c> = [Vec<Arc<Program<'c>>>; PHONES.len()];

fn on_each_phone(code: &Code) -> Result<Programs<'_>, Stopped> {
    Ok([code.watched_programs(PHONES[0])?, code.watched_programs(PHONES[1])?])
}

/// Maps items in parallel.
pub(crate) fn map<T: Send, R: Send>(workers: &dyn Workers, items: Vec<T>, job: &(dyn Fn(T) -> R + Sync)) -> Vec<R> {
    let Ok(results) = try_map(workers, items, &|item| Ok::<_, Infallible>(job(item)));
    results
}

impl<'m> Bench<'m> {
    /// `reference` is the program at 32 bits, and `widest` has every knob wide. It fails if the reference does not get
    /// to its end in the first trials; a later one that does not is left out.
    pub fn new(
        [reference, widest]: [&Code; 2],
        samples: &dyn Samples<'m>,
        (bound, most_samples): (f32, usize),
        workers: &dyn Workers,
    ) -> Result<Self, Stopped> {
        let observed: Vec<_> = reference.programs(PHONES[0])?.into_iter().map(Arc::new).collect();
        let (watched, widest) = (reference.watched_programs(PHONES[0])?, on_each_phone(widest)?);
        let prepare = |index: usize| {
            let (trial, phone) = (samples.trial(index), index % PHONES.len());
            let (survey, expected) = (Survey::of(&trial, &observed)?, trial.records(&watched)?);
            let floor = |(expected, actual)| trial.scales.distance(expected, actual, bound).worst();
            let floors = expected.iter().zip(&trial.records(&widest[phone])?).map(floor).collect();
            Ok((survey, Entry { group: 2 * phone + usize::from(trial.is_as_given), trial, phone, expected, floors }))
        };
        let mut bench = Self {
            entries: Vec::new(),
            searched: 0,
            bound,
            most_far_off: samples.knowledge().most_far_off,
            tightness: 1.0,
            survey: Survey::default(),
        };
        let mut stop = None;
        let mut add = |bench: &mut Self, indices: std::ops::Range<usize>| {
            // A survey is as long as the program, so few wait at a time.
            for batch in indices.collect::<Vec<_>>().chunks(FEWEST_TRIALS) {
                for prepared in map(workers, batch.to_vec(), &prepare) {
                    match prepared {
                        Ok((_, entry)) if entry.is_absurd() && !bench.entries.is_empty() => {}
                        Ok((survey, entry)) => {
                            bench.survey.add(survey, entry.trial.is_guess);
                            bench.entries.push(entry);
                        }
                        Err(stopped) => stop = stop.or(Some(stopped)),
                    }
                }
            }
            stop.filter(|_| bench.entries.is_empty()).map_or(Ok(()), Err)
        };
        add(&mut bench, 0..FIRST_TRIALS)?;
        let steps_of_one = bench.survey.steps / bench.entries.len() as u64;
        let wanted = ((CHECK_STEPS / steps_of_one.max(1)) as usize).min(most_samples / SITES).max(FEWEST_TRIALS);
        add(&mut bench, FIRST_TRIALS..wanted)?;
        bench.searched = (wanted / CHECK_FACTOR).max(FIRST_TRIALS).min(bench.entries.len());
        Ok(bench)
    }

    /// A choice then passes only within a bound that is so many times as tight, and with so many times fewer samples far
    /// off: no bound alone stops a threshold from flipping. Figures are still of the bound itself.
    pub fn tighten(&mut self, times: f32) {
        self.tightness *= times;
        self.most_far_off /= f64::from(times);
    }

    /// Whether it has not been tightened without end.
    pub(crate) fn allows_error(&self) -> bool {
        self.tightness.is_finite()
    }

    /// The share of the samples that say something about a choice: they have finite results, which the widest one meets.
    pub(crate) fn telling_share(&self) -> f64 {
        let samples = self.entries.iter().flat_map(|entry| entry.expected.iter().zip(&entry.floors));
        let telling = samples.clone().filter(|&(record, &floor)| record.is_telling() && floor <= 1.0);
        telling.count() as f64 / samples.count().max(1) as f64
    }

    /// The share of the samples that no choice brings within the bound, if that is more than the bound allows.
    pub fn share_out_of_reach(&self) -> Option<f64> {
        let floors = self.entries.iter().flat_map(|entry| &entry.floors);
        let share = floors.clone().filter(|&&floor| floor > 1.0).count() as f64 / floors.count().max(1) as f64;
        (share > MOST_OVER).then_some(share)
    }

    /// `None` if the shader does not get to its end.
    pub fn measure(&self, code: &Code, workers: &dyn Workers) -> Option<Figures> {
        let programs = on_each_phone(code).ok()?;
        let each = try_map(workers, self.entries.iter().collect(), &|entry| entry.run(&programs, self.bound));
        let mut total = Figures::default();
        each.ok()?.into_iter().flatten().for_each(|distance| total.count(distance, 1.0));
        Some(total)
    }

    pub(crate) fn test(&self, code: &Code, test: Test, workers: &dyn Workers) -> Option<Failure> {
        self.miss(code, test, workers).map(|miss| miss.failure)
    }

    /// Most choices that fail do so at once, so the trials run in growing batches. Those are the same for any number of
    /// workers, and so is the answer.
    fn miss(&self, code: &Code, test: Test, workers: &dyn Workers) -> Option<Miss> {
        let (count, limit) = match test {
            Test::Glance => (FIRST_TRIALS.min(self.searched), 1.0),
            Test::Strict => (self.searched, 0.5),
            Test::Search => (self.searched, 1.0),
            Test::Check => (self.entries.len(), 1.0),
        };
        let mut miss = Miss {
            failure: Failure::Unfinished,
            limit: limit / self.tightness,
            distances: Vec::new(),
            figures: Figures::default(),
            total: 0,
        };
        let Ok(programs) = on_each_phone(code) else { return Some(miss) };
        let mut totals = [0; GROUPS];
        let judged = if test == Test::Glance { self.searched } else { count };
        self.entries[..judged].iter().for_each(|entry| totals[entry.group] += entry.expected.len());
        let mut figures = [Figures::default(); GROUPS];
        while miss.distances.len() < count {
            let done = miss.distances.len();
            let batch = &self.entries[done..count.min(done + (done + 4).min(LARGEST_BATCH))];
            let ran = try_map(workers, batch.iter().zip(done..).collect(), &|(entry, index)| {
                entry.run_with_excuses(&programs, self.bound, miss.limit).map_err(|_| index)
            });
            let ran = match ran {
                Ok(ran) => ran,
                Err(index) => {
                    miss.distances = vec![Vec::new(); index];
                    miss.distances.push(self.entries[index].unfinished());
                    return Some(miss);
                }
            };
            for (entry, distances) in batch.iter().zip(ran) {
                distances.iter().for_each(|&distance| figures[entry.group].count(distance, miss.limit));
                miss.distances.push(distances);
            }
            for (figures, total) in figures.into_iter().zip(totals) {
                if let Some(failure) = figures.failure(total, self.most_far_off) {
                    return Some(Miss { failure, figures, total, ..miss });
                }
            }
        }
        None
    }
}

impl Entry<'_> {
    /// Whether a guess has gone where the application never will, as when a fade from 0 to 1 is taken for a clock.
    fn is_absurd(&self) -> bool {
        let burnt_out = self.expected.iter().filter(|record| self.trial.scales.is_burnt_out(record));
        self.trial.is_guess && 2 * burnt_out.count() > self.expected.len()
    }

    /// How far off each sample is.
    fn run(&self, programs: &Programs<'_>, bound: f32) -> Result<Vec<Distance>, Stopped> {
        let actual = self.trial.records(&programs[self.phone])?;
        let distance = |(expected, actual)| self.trial.scales.distance(expected, actual, bound);
        Ok(self.expected.iter().zip(&actual).map(distance).collect())
    }

    /// A sample that no choice brings within the `limit` counts only if it gets much worse.
    fn run_with_excuses(&self, programs: &Programs<'_>, bound: f32, limit: f32) -> Result<Vec<Distance>, Stopped> {
        let mut distances = self.run(programs, bound)?;
        for (distance, &floor) in distances.iter_mut().zip(&self.floors) {
            if floor > limit && distance.worst() <= 2.0 * floor {
                *distance = Distance::default();
            }
        }
        Ok(distances)
    }

    /// What stands for the distances of a run that does not end.
    fn unfinished(&self) -> Vec<Distance> {
        vec![Distance { is_not_finite: true, ..Distance::default() }; self.expected.len()]
    }
}
