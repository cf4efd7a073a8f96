//! The uniforms of a scene, at moments that it did not record. No name is read: only how each number changes.

use std::convert::Infallible;

use base::{Order, Scalar};
use nir::interface::{Reflection, ResourceKind};
use simulate::inputs::{for_each_leaf, write_scalar};
use simulate::interpreter::{Resources, Slot};

use super::dice::Dice;

/// What changes steadily may go on for this many times the recording, and for at least an hour of seconds.
const LONGER: f64 = 1000.0;
const HOUR: f64 = 3600.0;
/// A clock may pause or start again in one of so many frames.
const STEPS_TO_AN_EXCEPTION: usize = 4;
/// How far a setting is varied, so that no choice rests on its rounding well.
const JITTER: f64 = 0.1;
/// In another view, a place or a direction may be so many times as far from its mean as the frames have it.
const FURTHER: f64 = 1.5;

/// One lane of a uniform.
struct Lane {
    slot: Slot,
    offset: usize,
    scalar: Scalar,
    /// Its number in each frame, if that changes and is no count or switch.
    history: Vec<f64>,
    /// Whether it is the first of its vector.
    is_first: bool,
}

pub struct Drift {
    /// Those of scalars and vectors.
    settings: Vec<Lane>,
    /// Those that change steadily. A matrix may have some, as one that scrolls a texture does.
    clocks: Vec<(Lane, Trend)>,
}

#[derive(Clone, Copy)]
enum Trend {
    /// It moves away from zero, by this much in the whole recording.
    Grows(f64),
    /// It nears zero, as the scale of a zoom does.
    Shrinks,
}

fn read(resources: &Resources, slot: Slot, offset: usize, scalar: Scalar) -> Option<f64> {
    let bytes = resources.buffers.get(&slot)?.get(offset..)?.first_chunk()?;
    Some(scalar.lane_to_float(u32::from_le_bytes(*bytes)))
}

impl Trend {
    /// What a number does in nearly every frame.
    fn of(history: &[f64]) -> Option<Self> {
        let [first, later @ ..] = history else { return None };
        let farthest = later.iter().max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
        let always = |holds: fn(f64, f64) -> bool| {
            let exceptions = history.array_windows().filter(|&&[before, now]| !holds(before, now)).count();
            exceptions <= (history.len() - 1) / STEPS_TO_AN_EXCEPTION
        };
        match () {
            _ if always(|before, now| now.abs() > before.abs()) => Some(Self::Grows(farthest - first)),
            _ if always(|before, now| (0.0..1.0).contains(&(now / before))) => Some(Self::Shrinks),
            _ => None,
        }
    }

    /// `share` says how far on, from 0 to 1.
    fn continued(self, number: f64, share: f64) -> f64 {
        match self {
            Self::Grows(growth) => number + growth * libm::pow(LONGER.max(HOUR / growth.abs()), share),
            Self::Shrinks => number / libm::pow(LONGER, share),
        }
    }
}

impl Drift {
    /// Each of `recordings` has the resources of one draw of the program in each frame of a scene.
    pub fn of<'r>(stages: impl Iterator<Item = &'r Reflection>, recordings: &[Vec<&Resources>]) -> Self {
        let (mut settings, mut clocks) = (Vec::new(), Vec::new());
        let blocks = stages.flat_map(|stage| &stage.resources).filter(|resource| {
            resource.is_used && matches!(resource.kind, ResourceKind::DefaultBlock | ResourceKind::UniformBlock)
        });
        for block in blocks {
            let slot = Slot::new(block.set, block.binding);
            for member in &block.members {
                let Ok(()) = for_each_leaf(member, "", 0, &mut |leaf| {
                    let scalar = leaf.shape.scalar;
                    if scalar.bits() == 32 && scalar != Scalar::Bool {
                        let offsets: Vec<usize> = leaf.offsets().collect();
                        let trends = trends(recordings, slot, &offsets, scalar);
                        for (lane, (&offset, trend)) in offsets.iter().zip(trends).enumerate() {
                            let with = |history| Lane { slot, offset, scalar, history, is_first: lane == 0 };
                            clocks.extend(trend.map(|trend| (with(Vec::new()), trend)));
                            if !leaf.shape.is_matrix() {
                                settings.push(with(history(recordings, slot, offset, scalar)));
                            }
                        }
                    }
                    Ok::<_, Infallible>(())
                });
            }
        }
        // Both stages may have a block.
        settings.order_by_key(|lane| (lane.slot, lane.offset));
        settings.dedup_by_key(|lane| (lane.slot, lane.offset));
        clocks.order_by_key(|(lane, _)| (lane.slot, lane.offset));
        clocks.dedup_by_key(|(lane, _)| (lane.slot, lane.offset));
        Self { settings, clocks }
    }

    pub fn has_clock(&self) -> bool {
        !self.clocks.is_empty()
    }

    /// Moves every clock forwards.
    pub fn age(&self, resources: &mut Resources, dice: &mut Dice) {
        let share = dice.rng.f64().sqrt();
        for (lane, trend) in &self.clocks {
            lane.change(resources, &mut |_, number| Some(trend.continued(number, share)));
        }
    }

    /// Puts each vector that changes from frame to frame somewhere between two of its values. A light then meets the
    /// surfaces in ways that no frame shows.
    pub fn wander(&self, resources: &mut Resources, dice: &mut Dice) {
        let mut shares = [0.0; 3];
        self.change(resources, &mut |lane, number| {
            if lane.is_first {
                shares = shares.map(|_| dice.rng.f64());
            }
            let [from, to, progress] = shares;
            let at = |share: f64| lane.history[(share * lane.history.len() as f64) as usize];
            // Any other number belongs to another object.
            lane.history.contains(&number).then(|| at(from) + (at(to) - at(from)) * progress)
        });
    }

    /// Moves each place or direction that changes from frame to frame to anywhere around its values.
    pub fn roam(&self, resources: &mut Resources, dice: &mut Dice) {
        for vector in self.settings.chunk_by(|_, next| !next.is_first) {
            let Some(lanes @ [first, ..]) = vector.first_chunk::<3>() else { continue };
            let now = lanes.each_ref().map(|it| read(resources, it.slot, it.offset, it.scalar).unwrap_or(0.0));
            if lanes.iter().zip(now).filter(|(lane, number)| lane.history.contains(number)).count() < 2 {
                continue;
            }
            let mut moved = now;
            for (number, lane) in moved.iter_mut().zip(lanes).filter(|(_, lane)| !lane.history.is_empty()) {
                let mean = lane.history.iter().sum::<f64>() / lane.history.len() as f64;
                let reach = lane.history.iter().fold(0.0, |most: f64, it| most.max((it - mean).abs()));
                *number = mean + FURTHER * reach * (2.0 * dice.rng.f64() - 1.0);
            }
            let length = |vector: [f64; 3]| vector.iter().map(|it| it * it).sum::<f64>().sqrt();
            let is_direction = (length(now) - 1.0).abs() < 1e-3;
            let scale = if is_direction { length(moved).recip() } else { 1.0 };
            let Some(bytes) = resources.buffers.get_mut(&first.slot) else { continue };
            lanes
                .iter()
                .zip(moved)
                .for_each(|(lane, number)| write_scalar(lane.scalar, number * scale, lane.offset, bytes));
        }
    }

    /// Whole numbers stay, since they are counts and switches.
    pub fn jitter(&self, resources: &mut Resources, dice: &mut Dice) {
        self.change(resources, &mut |_, number| {
            (number.fract() != 0.0).then(|| number * (1.0 + JITTER * (2.0 * dice.rng.f64() - 1.0)))
        });
    }

    fn change(&self, resources: &mut Resources, new: &mut dyn FnMut(&Lane, f64) -> Option<f64>) {
        self.settings.iter().for_each(|lane| lane.change(resources, new));
    }
}

impl Lane {
    fn change(&self, resources: &mut Resources, new: &mut dyn FnMut(&Self, f64) -> Option<f64>) {
        let number = read(resources, self.slot, self.offset, self.scalar).and_then(|number| new(self, number));
        if let Some((number, bytes)) = number.zip(resources.buffers.get_mut(&self.slot)) {
            write_scalar(self.scalar, number, self.offset, bytes);
        }
    }
}

fn history(recordings: &[Vec<&Resources>], slot: Slot, offset: usize, scalar: Scalar) -> Vec<f64> {
    let numbers: Vec<f64> = recordings.iter().flatten().filter_map(|it| read(it, slot, offset, scalar)).collect();
    let varies = numbers.iter().any(|&number| number != numbers[0]) && numbers.iter().any(|it| it.fract() != 0.0);
    if varies { numbers } else { Vec::new() }
}

/// For each lane of one vector or matrix. Where more than two change, it is a place, a direction or a turn, and no clock.
fn trends(recordings: &[Vec<&Resources>], slot: Slot, offsets: &[usize], scalar: Scalar) -> Vec<Option<Trend>> {
    let mut trends = vec![None; offsets.len()];
    for frames in recordings {
        let history = |&offset: &usize| frames.iter().filter_map(|it| read(it, slot, offset, scalar)).collect();
        let histories: Vec<Vec<f64>> = offsets.iter().map(history).collect();
        let changing = histories.iter().filter(|history| history.iter().any(|number| *number != history[0]));
        if changing.clone().count() <= 2 && changing.clone().all(|history| Trend::of(history).is_some()) {
            trends.iter_mut().zip(&histories).for_each(|(trend, history)| *trend = trend.or(Trend::of(history)));
        }
    }
    trends
}
