//! Building and splitting vectors.

use base::{Value, VectorType};
use nir::Shuffle;
use spirv::Op as Spv;

use super::{Emitter, Id};

/// A lane that has lately been taken out of a vector. Many shuffles need the same one.
#[derive(Clone, Copy, Default)]
pub(super) struct Extract {
    /// Four times the vector's id, plus the lane.
    number: u32,
    block: Id,
    id: Id,
}

/// Whether the shuffle makes a vector by repeating one lane.
#[inline]
pub(super) fn is_splat(shuffle: Shuffle, lanes: u8) -> bool {
    let repeats = |lane: u8| lane >= lanes || shuffle.get(lane.into()) == shuffle.get(0);
    lanes > 1 && repeats(1) && repeats(2) && repeats(3)
}

impl Emitter<'_> {
    /// Writes only the forms of the value that something uses.
    pub(super) fn shuffle(&mut self, value: Value, ty: VectorType, shuffle: Shuffle, operands: &[Value]) {
        if self.values[value].is_used_as_factor {
            self.values[value].repeated = self.run_of_lanes(shuffle, operands, 0, 1);
        }
        if self.values[value].is_used_whole {
            self.values[value].id = self.gather(ty, shuffle, operands);
        }
    }

    fn gather(&mut self, ty: VectorType, shuffle: Shuffle, operands: &[Value]) -> Id {
        let (body, lanes) = (self.body, usize::from(ty.lanes));
        let is_vector = |operand: Value| body[operand].ty.lanes > 1;
        if let [first, second] = *operands
            && lanes > 1
            && is_vector(first)
            && is_vector(second)
        {
            let pick = |lane| {
                let (operand, lane) = shuffle.get(lane);
                u32::from(operand as u8 * body[first].ty.lanes + lane)
            };
            let sources = [self.id(first), self.id(second)];
            return self.vector_shuffle(ty, sources, [pick(0), pick(1), pick(2), pick(3)]);
        }
        let (mut parts, mut count, mut start) = ([0; 4], 0, 0);
        while start < lanes {
            let (operand, mut end) = (shuffle.get(start).0, start + 1);
            while end < lanes && shuffle.get(end).0 == operand && is_vector(operands[operand]) {
                end += 1;
            }
            parts[count] = self.run_of_lanes(shuffle, operands, start, end - start);
            (count, start) = (count + 1, end);
        }
        if count == 1 { parts[0] } else { self.out.compute_first(Spv::CompositeConstruct, ty, parts, count) }
    }

    /// `count` lanes of the result from `start` on, which all come from one operand.
    #[inline(always)]
    fn run_of_lanes(&mut self, shuffle: Shuffle, operands: &[Value], start: usize, count: usize) -> Id {
        let source = operands[shuffle.get(start).0];
        let (id, ty) = (self.id(source), self.body[source].ty);
        let lanes = [0, 1, 2, 3].map(|lane| shuffle.get((start + lane) % 4).1);
        self.pick_lanes(id, ty, &lanes[..count])
    }

    /// Some lanes of the value `id`, whose type is `ty`.
    #[inline(always)]
    pub(super) fn pick_lanes(&mut self, id: Id, ty: VectorType, lanes: &[u8]) -> Id {
        let pick = |at: usize| lanes.get(at).map_or(0, |&lane| u32::from(lane));
        if lanes.iter().copied().eq(0..ty.lanes) {
            id
        } else if lanes.len() == 1 {
            self.extract(id, ty, pick(0))
        } else {
            self.vector_shuffle(ty.with_lanes(lanes.len() as u8), [id; 2], [pick(0), pick(1), pick(2), pick(3)])
        }
    }

    #[inline]
    fn extract(&mut self, vector: Id, ty: VectorType, lane: u32) -> Id {
        let (number, block) = (vector * 4 + lane, self.block.unwrap_or(0));
        let slot = number as usize % self.extracts.len();
        if (self.extracts[slot].number, self.extracts[slot].block) != (number, block) {
            let id = self.out.compute_first(Spv::CompositeExtract, ty.with_lanes(1), [vector, lane, 0, 0], 2);
            self.extracts[slot] = Extract { number, block, id };
        }
        self.extracts[slot].id
    }

    fn vector_shuffle(&mut self, ty: VectorType, [first, second]: [Id; 2], [x, y, z, w]: [u32; 4]) -> Id {
        let (result, id) = (self.out.value_type(ty), self.out.fresh());
        self.out.code.put_first(Spv::VectorShuffle, [result, id, first, second, x, y, z, w], 4 + usize::from(ty.lanes));
        id
    }
}
