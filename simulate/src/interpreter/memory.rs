//! Loads, stores and atomics.

use base::{Alu, ArrayLength, AtomicOp, InterpolateAt, Scalar, Value, Vector, VectorType};

use super::address::{Address, Space};
use super::wave::Wave;
use super::{Lanes, Memory, Resources, Slot};

/// Where one invocation's access lands.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub element: u32,
    offset: u32,
}

/// What an atomic leaves in memory.
pub(super) fn atomic_result(op: AtomicOp, old: Vector, data: Vector, comparand: Option<u32>) -> u32 {
    let alu = match op {
        AtomicOp::Add => Alu::Add,
        AtomicOp::Min => Alu::Min,
        AtomicOp::Max => Alu::Max,
        AtomicOp::And => Alu::And,
        AtomicOp::Or => Alu::Or,
        AtomicOp::Xor => Alu::Xor,
        AtomicOp::CompareExchange if comparand != Some(old.lanes[0]) => return old.lanes[0],
        AtomicOp::Exchange | AtomicOp::CompareExchange => return data.lanes[0],
    };
    alu.evaluate(old.ty, &[old, data]).lanes[0]
}

fn buffer(space: Space, element: u32, resources: &Resources) -> &[u8] {
    match space {
        Space::Descriptor(slot) => resources.buffers.get(&Slot { element, ..slot }).map_or(&[], Vec::as_slice),
        _ => &resources.push_constants,
    }
}

/// The bytes that a scalar takes.
fn byte_range(offset: usize, scalar: Scalar) -> std::ops::Range<usize> {
    offset..offset + scalar.bits() as usize / 8
}

impl Wave<'_> {
    /// `None` when an index is out of bounds.
    #[inline]
    pub(super) fn target(&self, address: &Address, invocation: usize) -> Option<Target> {
        let mut target = Target { element: address.element, offset: address.offset };
        if let Some(reference) = address.reference {
            let [low, high, ..] = self.lanes(reference, invocation);
            target = Target { element: high, offset: target.offset.checked_add(low)? };
        }
        for index in &address.indices {
            let chosen = self.rows.get(self.program.rows[index.value][0], invocation);
            let sum = if index.picks_element { &mut target.element } else { &mut target.offset };
            *sum = sum.checked_add(chosen.checked_mul(index.stride).filter(|_| chosen < index.count)?)?;
        }
        Some(target)
    }

    fn read(&self, address: &Address, ty: VectorType, invocation: usize, resources: &Resources) -> Lanes {
        let Some(Target { element, offset }) = self.target(address, invocation) else { return [0; 4] };
        let place = |lane: usize| offset as usize + lane * address.lane_stride as usize;
        let word = |words: &[u32], index: usize| words.get(index).copied().unwrap_or(0);
        let vector = match address.space {
            Space::Rows(first) => Vector::from_fn(ty, |lane| self.rows.get(first + place(lane) as u32, invocation)),
            Space::Shared(first) => Vector::from_fn(ty, |lane| word(&self.shared, first as usize + place(lane))),
            Space::Table(id) => {
                let variable = &self.program.module.variables[id];
                let chosen = variable.qualifiers.layout.constant_id.and_then(|id| resources.specialization.get(&id));
                let table = chosen.map_or(variable.initializer.as_deref().unwrap_or(&[]), std::slice::from_ref);
                Vector::from_fn(ty, |lane| word(table, place(lane)))
            }
            Space::Descriptor(_) | Space::PushConstants => {
                let bytes = buffer(address.space, element, resources);
                Vector::from_fn(ty, |lane| match bytes.get(byte_range(place(lane), ty.scalar)) {
                    Some(&[a]) => ty.scalar.lane_from_memory(a.into()),
                    Some(&[a, b]) => ty.scalar.lane_from_memory(u16::from_le_bytes([a, b]).into()),
                    Some(&[a, b, c, d]) => ty.scalar.lane_from_memory(u32::from_le_bytes([a, b, c, d])),
                    _ => 0,
                })
            }
        };
        vector.lanes
    }

    fn write(&mut self, address: &Address, vector: Vector, invocation: usize, resources: &mut Memory<'_>) {
        let Some(Target { element, offset }) = self.target(address, invocation) else { return };
        for (lane, &word) in vector.as_slice().iter().enumerate() {
            let place = offset as usize + lane * address.lane_stride as usize;
            match address.space {
                Space::Rows(first) => self.rows.set(first + place as u32, invocation, word),
                Space::Shared(first) => self.shared[first as usize + place] = word,
                Space::Descriptor(slot) if !self.is_helper[invocation] => {
                    let (buffer, scalar) =
                        (resources.to_mut().buffers.get_mut(&Slot { element, ..slot }), vector.ty.scalar);
                    if let Some(bytes) = buffer.and_then(|buffer| buffer.get_mut(byte_range(place, scalar))) {
                        bytes.copy_from_slice(&scalar.lane_to_memory(word).to_le_bytes()[..bytes.len()]);
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn load(&mut self, address: &Address, ty: VectorType, resources: &Resources) {
        match address.space {
            _ if !address.indices.is_empty() || address.reference.is_some() => {
                self.for_each_running(|wave, invocation| {
                    wave.result.set_lanes(invocation, wave.read(address, ty, invocation, resources));
                })
            }
            Space::Rows(first) => self.gather([0, 1, 2, 3].map(|lane| first + address.offset + lane), ty.lanes.into()),
            _ => {
                let lanes = self.read(address, ty, 0, resources);
                (0..ty.lanes.into()).zip(lanes).for_each(|(row, lane)| self.result.row_mut(row).fill(lane));
            }
        }
    }

    pub(super) fn store(&mut self, address: &Address, store: Value, resources: &mut Memory<'_>) {
        let body = &self.program.module.body;
        let data = body.operands(store)[0];
        match address.space {
            Space::Rows(first) if address.indices.is_empty() => {
                let lanes = body[data].ty.lanes.into();
                self.gather(self.program.rows[data], lanes);
                self.commit(first + address.offset, lanes);
            }
            _ => self.for_each_running(|wave, invocation| {
                wave.write(address, wave.vector(data, invocation), invocation, resources);
            }),
        }
    }

    pub(super) fn atomic(&mut self, op: AtomicOp, address: &Address, atomic: Value, resources: &mut Memory<'_>) {
        let operands = self.program.module.body.operands(atomic);
        self.for_each_running(|wave, invocation| {
            let data = wave.vector(operands[0], invocation);
            let comparand = (op == AtomicOp::CompareExchange).then(|| wave.lanes(operands[1], invocation)[0]);
            let old = Vector { lanes: wave.read(address, data.ty, invocation, resources), ..data };
            let new = Vector::from_lanes(data.ty.scalar, &[atomic_result(op, old, data, comparand)]);
            wave.write(address, new, invocation, resources);
            wave.result.set_lanes(invocation, old.lanes);
        });
    }

    pub(super) fn array_length(&mut self, address: &Address, resources: &Resources) {
        let (length, stride) = address.array.unwrap_or((ArrayLength::Fixed(0), 0));
        self.for_each_running(|wave, invocation| {
            let fitting = |Target { element, offset }| {
                let room = buffer(address.space, element, resources).len().saturating_sub(offset as usize);
                room.checked_div(stride as usize).unwrap_or(0) as u32
            };
            let length = match length {
                ArrayLength::Specialized { constant_id, default } => {
                    resources.specialization.get(&constant_id).copied().unwrap_or(default)
                }
                ArrayLength::Computed { formula, .. } => {
                    wave.program.module.types[formula].value(|id| resources.specialization.get(&id).copied()) as u32
                }
                ArrayLength::Fixed(length) => length,
                ArrayLength::Runtime => wave.target(address, invocation).map_or(0, fitting),
            };
            wave.result.set(0, invocation, length);
        });
    }

    /// With one sample to a pixel, the centroid and the sample are the centre. An offset follows the quad's slope.
    pub(super) fn interpolate(&mut self, at: InterpolateAt, address: &Address, value: Value, resources: &Resources) {
        let body = &self.program.module.body;
        let ty = body[value].ty;
        self.load(address, ty, resources);
        let (InterpolateAt::Offset, Space::Rows(first)) = (at, address.space) else { return };
        self.for_each_running(|wave, invocation| {
            let Some(target) = wave.target(address, invocation) else { return };
            let offset = wave.vector(body.operands(value)[0], invocation);
            for lane in 0..ty.lanes.into() {
                let [x, y] = wave.differences(first + target.offset + lane, invocation);
                let centre = ty.scalar.lane_to_float(wave.result.get(lane, invocation));
                let moved = centre + x * offset.float(0) + y * offset.float(1);
                wave.result.set(lane, invocation, ty.scalar.lane_from_float(moved));
            }
        });
    }
}
