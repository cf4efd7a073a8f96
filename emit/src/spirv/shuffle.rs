//! Building and splitting vectors.

use base::{Alu, Value, VectorType};
use nir::{Inst, Op, Shuffle};
use smallvec::SmallVec;
use spirv::Op as Spv;

use super::{Emitter, Id};

impl Emitter<'_> {
    /// The vector and the repeated scalar of a product that `OpVectorTimesScalar` can compute.
    #[inline]
    pub(super) fn as_scaling(&self, value: Value, inst: &Inst) -> Option<(Value, Value)> {
        if inst.op != Op::Alu(Alu::Mul) || inst.ty.lanes == 1 || !inst.ty.scalar.is_float() {
            return None;
        }
        let repeats = |value: Value| match self.body[value].op {
            Op::Shuffle(shuffle) => (1..inst.ty.lanes.into()).all(|lane| shuffle.get(lane) == shuffle.get(0)),
            _ => false,
        };
        match *self.body.operands(value) {
            [vector, factor] if repeats(factor) => Some((vector, factor)),
            [factor, vector] if repeats(factor) => Some((vector, factor)),
            _ => None,
        }
    }

    /// Writes only the forms of the value that something uses.
    pub(super) fn shuffle(&mut self, value: Value, ty: VectorType, shuffle: Shuffle) {
        let operands = self.body.operands(value);
        if self.values[value].is_used_as_factor {
            let (operand, lane) = shuffle.get(0);
            self.values[value].repeated = self.lanes_of(operands[operand], &[lane.into()]);
        }
        if self.values[value].is_used_whole {
            self.values[value].id = self.gather(ty, shuffle, operands);
        }
    }

    fn gather(&mut self, ty: VectorType, shuffle: Shuffle, operands: &[Value]) -> Id {
        let picks: [(usize, u8); 4] = std::array::from_fn(|lane| shuffle.get(lane));
        let picks = &picks[..ty.lanes.into()];
        let lanes = |operand: Value| self.body[operand].ty.lanes;
        if let [first, second] = *operands
            && ty.lanes > 1
            && lanes(first) > 1
            && lanes(second) > 1
        {
            let skipped = lanes(first);
            let mut words: SmallVec<[u32; 6]> = [self.id(first), self.id(second)].into_iter().collect();
            words.extend(picks.iter().map(|&(operand, lane)| u32::from(operand as u8 * skipped + lane)));
            return self.out.compute(Spv::VectorShuffle, ty, &words);
        }
        let mut parts = SmallVec::<[Id; 4]>::new();
        for run in picks.chunk_by(|a, b| a.0 == b.0 && self.body[operands[a.0]].ty.lanes > 1) {
            let lanes: SmallVec<[u32; 4]> = run.iter().map(|&(_, lane)| lane.into()).collect();
            parts.push(self.lanes_of(operands[run[0].0], &lanes));
        }
        if let [whole] = parts[..] { whole } else { self.out.compute(Spv::CompositeConstruct, ty, &parts) }
    }

    /// Some lanes of one value.
    fn lanes_of(&mut self, source: Value, lanes: &[u32]) -> Id {
        let (id, ty) = (self.id(source), self.body[source].ty);
        let result = ty.with_lanes(lanes.len() as u8);
        match *lanes {
            _ if lanes.iter().copied().eq(0..ty.lanes.into()) => id,
            [lane] => self.out.compute(Spv::CompositeExtract, result, &[id, lane]),
            _ => {
                let (result, shuffled) = (self.out.value_type(result), self.out.fresh());
                self.out.code.put_list(Spv::VectorShuffle, [result, shuffled, id, id], lanes);
                shuffled
            }
        }
    }
}
