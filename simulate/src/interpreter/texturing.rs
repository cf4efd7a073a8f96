//! Texture and image instructions.

use std::sync::Arc;

use base::{
    Dimension, ImageFormat, Opaque, OpaqueKind, Stage, TextureKind, TextureOp, TextureOperand as Operand, Value,
    Vector, VectorType,
};

use super::address::Space;
use super::memory::atomic_result;
use super::sampling::{Lookup, filter_flat};
use super::wave::Wave;
use super::{Filter, Lanes, Level, Memory, Resources, Sampler, Slot, Texture};

/// One instruction, with what its texture's declaration says.
struct Access<'m> {
    op: TextureOp,
    operands: &'m [Value],
    ty: Opaque,
    format: Option<ImageFormat>,
}

impl Access<'_> {
    fn operand(&self, operand: Operand) -> Option<Value> {
        self.op.get(operand, self.operands)
    }
}

/// A texel as an image of `format` would give it back.
fn quantize(format: Option<ImageFormat>, texel: Lanes) -> Lanes {
    format.map_or(texel, |format| format.decode(format.encode(texel)))
}

impl Wave<'_> {
    pub(super) fn texture(&mut self, op: TextureOp, value: Value, resources: &mut Memory<'_>) {
        let module = self.program.module;
        let (result, operands) = (module.body[value].ty, module.body.operands(value));
        let variable = module.body[operands[0]].op.access().map(|(variable, _)| &module.variables[variable]);
        let ty = variable.and_then(|variable| module.types.innermost(variable.ty).opaque());
        let format = variable.and_then(|variable| variable.qualifiers.layout.format);
        let access = Access { op, operands, ty: ty.unwrap_or(Opaque::of(OpaqueKind::Combined)), format };
        if matches!(op.kind, TextureKind::Store | TextureKind::Atomic(_)) {
            self.for_each_running(|wave, invocation| {
                let slot = wave.slot(operands[0], invocation);
                let image = slot.and_then(|slot| resources.to_mut().textures.get_mut(&slot));
                let old = image.and_then(|image| wave.write_image(&access, Arc::make_mut(image), invocation));
                wave.set_texel(result, invocation, old);
            });
        } else {
            self.read_textures(&access, result, resources);
        }
    }

    fn read_textures(&mut self, access: &Access<'_>, result: VectorType, resources: &Resources) {
        let handles = [access.operands[0], access.operand(Operand::Sampler).unwrap_or(access.operands[0])];
        let default_sampler = Sampler::default();
        let find = |wave: &Self, invocation| {
            let sampler = wave.slot(handles[1], invocation).and_then(|slot| resources.samplers.get(&slot));
            Some((resources.textures.get(&wave.slot(handles[0], invocation)?)?, sampler.unwrap_or(&default_sampler)))
        };
        let is_fixed =
            |handle: &Value| self.program.addresses[*handle].as_ref().is_some_and(|it| it.indices.is_empty());
        let shared = handles.iter().all(is_fixed).then(|| find(self, 0));
        if let Some(Some((texture, sampler))) = shared
            && self.sample_one_level(access, result, sampler.levels_of(texture), sampler)
        {
            return;
        }
        self.for_each_running(|wave, invocation| {
            let found = shared.unwrap_or_else(|| find(wave, invocation));
            let texel = found.and_then(|(texture, sampler)| wave.read_texture(access, texture, sampler, invocation));
            wave.set_texel(result, invocation, texel);
        });
    }

    /// Samples a flat texture for the whole wave, if no level of detail matters. Filters and shadows do little else.
    fn sample_one_level(
        &mut self,
        access: &Access<'_>,
        result: VectorType,
        levels: &[Level],
        sampler: &Sampler,
    ) -> bool {
        let Access { op, ty, .. } = *access;
        let is_flat = ty.dimension == Dimension::D2 && !ty.arrayed && ty.texel.is_float();
        let is_plain = op.kind == TextureKind::Sample && !op.has(Operand::Offset);
        let rows = |operand| access.operand(operand).map(|value| self.program.rows[value]);
        let (Some(level), Some([x, y, ..]), reference) =
            (levels.first(), rows(Operand::Coordinate), rows(Operand::Reference))
        else {
            return false;
        };
        if !is_flat || !is_plain || sampler.needs_level_of_detail(levels) {
            return false;
        }
        self.for_each_running(|wave, invocation| {
            let float = |row| f32::from_bits(wave.rows.get(row, invocation));
            let reference = reference.map(|rows| float(rows[0]));
            let [r, g, b, a] = filter_flat(level, (sampler, sampler.magnify), [float(x), float(y)], [0; 2], reference);
            wave.result.set_lanes(invocation, [r.to_bits(), g.to_bits(), b.to_bits(), a.to_bits()]);
        });
        if result.scalar.is_16_bit() {
            self.round_result(result.wide());
        }
        true
    }

    #[inline]
    fn set_texel(&mut self, ty: VectorType, invocation: usize, texel: Option<Lanes>) {
        let wide = Vector { ty: ty.wide(), lanes: texel.unwrap_or_default() };
        let fitted = if ty.scalar.is_16_bit() { self.program.rounding.narrow(wide) } else { wide };
        self.result.set_lanes(invocation, fitted.lanes);
    }

    fn slot(&self, handle: Value, invocation: usize) -> Option<Slot> {
        let address = self.program.addresses[handle].as_deref()?;
        let Space::Descriptor(slot) = address.space else { return None };
        Some(Slot { element: self.target(address, invocation)?.element, ..slot })
    }

    /// Zero if the instruction has no such operand.
    #[inline]
    fn operand(&self, access: &Access<'_>, operand: Operand, invocation: usize) -> Lanes {
        let lanes = access.operand(operand).map_or([0; 4], |value| self.lanes(value, invocation));
        if access.ty.dimension != Dimension::D1 || operand != Operand::Coordinate {
            return lanes;
        }
        // A 1D texture is stored as a 2D one with a single row.
        let row = if access.op.kind == TextureKind::Sample { 0.5_f32.to_bits() } else { 0 };
        [lanes[0], row, lanes[1], 0]
    }

    /// The texel that an integer coordinate, offset and sample number name.
    fn position(&self, access: &Access<'_>, texture: &Texture, invocation: usize) -> [i32; 3] {
        let [x, y] = self.pixels[invocation];
        let is_subpass = access.ty.kind == OpaqueKind::SubpassInput;
        let coordinate = if is_subpass { [x, y, 0, 0] } else { self.operand(access, Operand::Coordinate, invocation) };
        let offset = self.operand(access, Operand::Offset, invocation);
        let [x, y, z] = [0, 1, 2].map(|axis| coordinate[axis].wrapping_add(offset[axis]));
        let sample = self.operand(access, Operand::Sample, invocation)[0];
        let depth =
            if sample < texture.samples { z.saturating_mul(texture.samples).saturating_add(sample) } else { !0 };
        [x as i32, y as i32, depth as i32]
    }

    fn read_texture(
        &self,
        access: &Access<'_>,
        texture: &Texture,
        sampler: &Sampler,
        invocation: usize,
    ) -> Option<Lanes> {
        let operand = |operand| self.operand(access, operand, invocation);
        let levels = sampler.levels_of(texture);
        let level = || levels.get(operand(Operand::Lod)[0] as usize);
        let lookup = || {
            let [x, y, z, _] = operand(Operand::Offset).map(|lane| lane as i32);
            let coordinate = operand(Operand::Coordinate).map(f32::from_bits);
            let reference = access.op.has(Operand::Reference).then(|| f32::from_bits(operand(Operand::Reference)[0]));
            let is_1d = access.ty.dimension == Dimension::D1;
            let ty = if is_1d { Opaque { dimension: Dimension::D2, ..access.ty } } else { access.ty };
            Lookup { levels, sampler, ty, coordinate, offset: [x, y, z], reference }
        };
        Some(match access.op.kind {
            TextureKind::Sample => self.sample(access, &lookup(), invocation),
            TextureKind::SampleClampedToEdge => {
                let mut lookup = lookup();
                for (place, extent) in lookup.coordinate.iter_mut().zip(level()?.size).take(2) {
                    *place = place.max(0.5 / extent as f32).min(1.0 - 0.5 / extent as f32);
                }
                lookup.sample(0.0)
            }
            TextureKind::Gather => lookup().gather(operand(Operand::Component)[0] as usize),
            TextureKind::Size => {
                let [width, height, depth] = level()?.size;
                let per_layer = if access.ty.dimension == Dimension::Cube { 6 } else { texture.samples };
                let layers = depth.checked_div(per_layer)?;
                [width, if access.ty.dimension == Dimension::D1 { layers } else { height }, layers, 0]
            }
            TextureKind::Levels => [levels.len() as u32, 0, 0, 0],
            TextureKind::Samples => [texture.samples, 0, 0, 0],
            TextureKind::QueryLod => {
                let detail = self.gradients(access, invocation).map_or(0.0, |it| lookup().stretch(it).0);
                let level = detail.max(0.0).min(levels.len().saturating_sub(1) as f32);
                let level = match sampler.mipmap {
                    Some(Filter::Linear) => level,
                    Some(Filter::Nearest) => (level + 0.5).ceil() - 1.0,
                    None => 0.0,
                };
                [level, detail, 0.0, 0.0].map(f32::to_bits)
            }
            _ => quantize(access.format, level()?.texel(self.position(access, texture, invocation))),
        })
    }

    fn sample(&self, access: &Access<'_>, lookup: &Lookup<'_>, invocation: usize) -> Lanes {
        if !lookup.sampler.needs_level_of_detail(lookup.levels) {
            return lookup.sample(0.0);
        }
        let float = |operand| f32::from_bits(self.operand(access, operand, invocation)[0]);
        match self.gradients(access, invocation) {
            Some(gradients) => lookup.sample_along(gradients, float(Operand::Bias)),
            None => lookup.sample(float(Operand::Lod)),
        }
    }

    /// How the coordinate changes from pixel to pixel, if that is what picks the level.
    fn gradients(&self, access: &Access<'_>, invocation: usize) -> Option<[[f32; 3]; 2]> {
        let floats = |operand| self.operand(access, operand, invocation).map(f32::from_bits);
        let mut gradients = [Operand::GradientX, Operand::GradientY].map(floats).map(|[x, y, z, _]| [x, y, z]);
        if access.op.uses_derivatives() && self.program.module.language.stage == Stage::Fragment {
            let rows = access.operand(Operand::Coordinate).map_or([0; 4], |value| self.program.rows[value]);
            for (axis, row) in rows.into_iter().enumerate().take(access.ty.spatial_lanes().into()) {
                [gradients[0][axis], gradients[1][axis]] =
                    self.differences(row, invocation).map(|change| change as f32);
            }
        } else if !access.op.has(Operand::GradientX) {
            return None;
        }
        Some(gradients)
    }

    /// Gives the old texel.
    fn write_image(&self, access: &Access<'_>, image: &mut Texture, invocation: usize) -> Option<Lanes> {
        let position = self.position(access, image, invocation);
        let level = image.levels.first_mut().filter(|_| !self.is_helper[invocation])?;
        let index = level.index(position)?;
        let (old, mut data) = (level.texels[index], self.vector(access.operand(Operand::Data)?, invocation));
        if let TextureKind::Atomic(op) = access.op.kind {
            let comparand = access.operand(Operand::Comparand).map(|value| self.lanes(value, invocation)[0]);
            data.lanes[0] = atomic_result(op, Vector::from_lanes(data.ty.scalar, &old[..1]), data, comparand);
        }
        level.texels[index] = quantize(access.format, data.lanes);
        Some(old)
    }
}
