//! Seeing through shuffles: each lane is traced to the instruction that computes it.

use base::{Alu, Arithmetic, HALF_MIN_NORMAL, Lane, Precision, Value, Vector, VectorType};
use smallvec::SmallVec;

use super::{Builder, Operands};
use crate::{Op, Shuffle};

/// A mediump float can be relied on to hold magnitudes below this.
const MEDIUMP_LIMIT: f64 = 16384.0;

/// GLSL ES 1.00 promises a mediump integer only this range.
const MEDIUMP_INT_LIMIT: f64 = 1024.0;

/// Mediump need not hold a subnormal, an infinity or the top of binary16's range.
fn is_exact_in_mediump(constant: &Vector) -> bool {
    let limit = if constant.ty.scalar.is_float() { MEDIUMP_LIMIT } else { MEDIUMP_INT_LIMIT };
    let is_sure = |x: f64| x == 0.0 || (HALF_MIN_NORMAL..limit).contains(&x.abs());
    constant.convert(constant.ty.scalar.narrow()).lanes == constant.lanes && constant.floats().all(is_sure)
}

impl Builder {
    #[inline]
    fn constant_lane(&self, (value, lane): Lane) -> Option<u32> {
        self.body.as_constant(value).map(|constant| constant.lanes[usize::from(lane)])
    }

    /// A move needs no more precision than the values that it moves.
    #[inline]
    pub(super) fn precision_of_move(&self, sources: &[Value]) -> Precision {
        let needed = sources.iter().map(|&source| match self.body.as_constant(source) {
            Some(constant) if is_exact_in_mediump(constant) => Precision::Low,
            _ => self.body[source].precision,
        });
        needed.fold(Precision::Low, Precision::max).min(self.attributes.precision)
    }

    pub(super) fn gather_lanes(&mut self, picks: &[Lane]) -> Value {
        let first = picks[0].0;
        let ty = self.type_of(first).with_lanes(picks.len() as u8);
        let is_computed = !matches!(self.body[first].op, Op::Shuffle(_) | Op::Constant(_) | Op::Undefined);
        // Most shuffles are a swizzle or splat of one computed value.
        if is_computed && picks.iter().all(|&(value, _)| value == first) {
            let mut shuffle = Shuffle::default();
            picks.iter().enumerate().for_each(|(at, &(_, lane))| shuffle.set(at, 0, lane));
            if self.type_of(first) == ty && picks.iter().zip(0..).all(|(&(_, lane), at)| lane == at) {
                return first;
            }
            let precision = self.body[first].precision.min(self.attributes.precision);
            return self.numbered(Op::Shuffle(shuffle), ty, &[first], precision);
        }
        let is_whole = |builder: &Self, lanes: &[Lane]| {
            builder.type_of(lanes[0].0) == ty && lanes.iter().zip(0..).all(|(&lane, at)| lane == (lanes[0].0, at))
        };
        if is_whole(self, picks) {
            return first;
        }
        let mut traced = [picks[0]; 4];
        let traced = &mut traced[..picks.len()];
        let (mut constants, mut undefined) = (0, 0);
        for (lane, &pick) in traced.iter_mut().zip(picks) {
            *lane = self.body.trace(pick);
            constants += usize::from(matches!(self.body[lane.0].op, Op::Constant(_)));
            undefined += usize::from(self.body[lane.0].op == Op::Undefined);
        }
        if undefined == picks.len() {
            return self.undefined(ty);
        }
        if constants + undefined == picks.len() {
            return self.constant(Vector::from_fn(ty, |at| self.constant_lane(traced[at]).unwrap_or(0)));
        }
        if is_whole(self, traced) {
            return traced[0].0;
        }
        let (mut shuffle, mut operands) = (Shuffle::default(), Operands::new());
        for (at, &(mut value, mut lane)) in traced.iter().enumerate() {
            // Scalar constants give equal vectors one spelling, and keep unused lanes out of width selection.
            if self.type_of(value).lanes > 1
                && let Some(bits) = self.constant_lane((value, lane))
            {
                (value, lane) = (self.constant(Vector::from_lanes(ty.scalar, &[bits])), 0);
            }
            let operand = operands.iter().position(|&known| known == value).unwrap_or(operands.len());
            if operand == operands.len() {
                operands.push(value);
            }
            shuffle.set(at, operand, lane);
        }
        self.numbered(Op::Shuffle(shuffle), ty, &operands, self.precision_of_move(&operands))
    }

    /// `value` at 32 bits, for a device that can store 8- or 16-bit numbers but not pick their lanes.
    pub fn widen_before_shuffling(&mut self, value: Value) -> Value {
        let ty = self.type_of(value).wide();
        let widened = |lane| {
            let (source, lane) = self.body.trace((value, lane));
            (self.convert(source, ty.scalar), lane)
        };
        let picks: SmallVec<[Lane; 4]> = (0..ty.lanes).map(widened).collect();
        self.gather_lanes(&picks)
    }

    /// A lane-wise operation computes each distinct lane once, and no lane that is constant.
    #[inline(never)]
    pub(super) fn without_redundant_lanes(&mut self, op: Alu, ty: VectorType, operands: &[Value]) -> Option<Value> {
        let vectors = &operands[..op.vector_operands()];
        // Splitting it would move 16-bit lanes about, which a device that only stores them cannot do.
        let is_to_storage = op == Alu::Convert && ty.scalar.is_small();
        if vectors.len() != operands.len() || is_to_storage {
            return None;
        }
        let same = |a: Lane, b: Lane| a == b || self.constant_lane(a).is_some_and(|a| Some(a) == self.constant_lane(b));
        // Lanes to compute, lanes to fold, and for each lane of the result its group and place there.
        let mut groups: [SmallVec<[u8; 4]>; 2] = Default::default();
        let mut places = [(0, 0); 4];
        for lane in 0..ty.lanes {
            let group = usize::from(vectors.iter().all(|&v| self.constant_lane(self.body.trace((v, lane))).is_some()));
            let repeats =
                |&other: &u8| vectors.iter().all(|&v| same(self.body.trace((v, lane)), self.body.trace((v, other))));
            let place = groups[group].iter().position(repeats).unwrap_or(groups[group].len());
            if place == groups[group].len() {
                groups[group].push(lane);
            }
            places[usize::from(lane)] = (group, place as u8);
        }
        if groups[0].len() == usize::from(ty.lanes) {
            return None;
        }
        let results = groups.map(|lanes| {
            (!lanes.is_empty()).then(|| {
                let parts: Operands = vectors.iter().map(|&vector| self.swizzle(vector, &lanes)).collect();
                self.alu_typed(op, ty.with_lanes(lanes.len() as u8), &parts)
            })
        });
        let picks: SmallVec<[Lane; 4]> =
            places[..ty.lanes.into()].iter().filter_map(|&(group, place)| Some((results[group]?, place))).collect();
        Some(self.gather_lanes(&picks))
    }
}
