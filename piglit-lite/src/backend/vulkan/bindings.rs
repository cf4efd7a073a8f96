//! Uploads the resources of one draw or dispatch, binds them, and reads back those that shaders can write.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ash::{Device, vk};
use base::{Dimension, Opaque};
use nir::interface::{Resource, ResourceKind};
use simulate::interpreter::{Filter, Level, Resources, Sampler, Slot, Texture, Wrap};

use super::formats::Format;
use super::memory::{Buffer, Image};
use super::pipeline::Pipeline;
use super::scope::Scope;
use crate::backend::descriptors;
use crate::case::{Stop, skip};
use crate::compile::CompiledStage;

/// `None` for push constants and for what needs no descriptor.
pub fn descriptor_type(resource: &Resource) -> Result<Option<vk::DescriptorType>, Stop> {
    use vk::DescriptorType as Type;
    let is_texel_buffer = resource.opaque.is_some_and(|ty| ty.dimension == Dimension::Buffer);
    Ok(Some(match resource.kind {
        _ if !resource.is_used => return Ok(None),
        _ if resource.opaque.is_some_and(|ty| ty.multisampled) => {
            return skip("the Vulkan back end cannot fill a multisampled texture");
        }
        ResourceKind::PushConstants => return Ok(None),
        ResourceKind::DefaultBlock | ResourceKind::UniformBlock => Type::UNIFORM_BUFFER,
        ResourceKind::StorageBlock | ResourceKind::AtomicCounters => Type::STORAGE_BUFFER,
        ResourceKind::Image if is_texel_buffer => Type::STORAGE_TEXEL_BUFFER,
        _ if is_texel_buffer => Type::UNIFORM_TEXEL_BUFFER,
        ResourceKind::CombinedSampler => Type::COMBINED_IMAGE_SAMPLER,
        ResourceKind::Texture => Type::SAMPLED_IMAGE,
        ResourceKind::Sampler => Type::SAMPLER,
        ResourceKind::Image => Type::STORAGE_IMAGE,
        ResourceKind::SubpassInput => Type::INPUT_ATTACHMENT,
        kind => return skip(format!("the Vulkan back end cannot bind a {kind}")),
    }))
}

/// What has to come back to the host.
#[derive(Default)]
pub struct Bindings {
    buffers: Vec<(Slot, Buffer)>,
    images: Vec<Image>,
    texels: Vec<(Slot, Buffer, Format)>,
    /// The framebuffer must have these too.
    pub subpass_inputs: BTreeMap<Slot, vk::ImageView>,
}

impl Bindings {
    /// Also binds the pipeline.
    pub fn new(
        scope: &mut Scope,
        commands: vk::CommandBuffer,
        pipeline: &Pipeline,
        stages: &[CompiledStage],
        resources: &Resources,
    ) -> Result<Self, Stop> {
        let gpu = scope.gpu.clone();
        let mut bindings = Self::default();
        unsafe { gpu.device.cmd_bind_pipeline(commands, pipeline.bind_point, pipeline.handle) };
        if !resources.push_constants.is_empty() {
            let mut bytes = resources.push_constants.clone();
            bytes.resize(bytes.len().next_multiple_of(4), 0);
            unsafe { gpu.device.cmd_push_constants(commands, pipeline.layout, vk::ShaderStageFlags::ALL, 0, &bytes) };
        }
        if pipeline.set_layouts.is_empty() {
            return Ok(bindings);
        }
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(pipeline.set_layouts.len() as u32);
        let pool = unsafe { gpu.device.create_descriptor_pool(&info.pool_sizes(&pipeline.pool_sizes), None) }?;
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(scope.own(pool, Device::destroy_descriptor_pool));
        let sets = unsafe { gpu.device.allocate_descriptor_sets(&info.set_layouts(&pipeline.set_layouts)) }?;
        let mut written = BTreeSet::new();
        for (resource, slot) in descriptors(stages) {
            let Some(ty) = descriptor_type(resource)?.filter(|_| written.insert(slot)) else { continue };
            let write = vk::WriteDescriptorSet::default().dst_set(sets[slot.set as usize]).dst_binding(slot.binding);
            let write = write.dst_array_element(slot.element).descriptor_type(ty);
            match resource.opaque {
                Some(opaque) => bindings.bind_opaque(scope, commands, write, (resource, opaque, slot), resources)?,
                None => {
                    let buffer = scope.buffer(resources.buffers.get(&slot).map_or(&[], Vec::as_slice))?;
                    let info = [vk::DescriptorBufferInfo::default().buffer(buffer.handle).range(vk::WHOLE_SIZE)];
                    unsafe { gpu.device.update_descriptor_sets(&[write.buffer_info(&info)], &[]) };
                    bindings.buffers.push((slot, buffer));
                }
            }
        }
        bindings.add_addressed(scope, resources)?;
        unsafe { gpu.device.cmd_bind_descriptor_sets(commands, pipeline.bind_point, pipeline.layout, 0, &sets, &[]) };
        Ok(bindings)
    }

    fn add_addressed(&mut self, scope: &mut Scope, resources: &Resources) -> Result<(), Stop> {
        let mut targets = Vec::new();
        for (&slot, bytes) in &resources.buffers {
            if slot.element >= crate::backend::FIRST_ADDRESSED && slot == Slot::addressed(slot.element) {
                let buffer = scope.buffer(bytes)?;
                targets.push((slot.element, buffer));
                self.buffers.push((slot, buffer));
            }
        }
        self.buffers.iter().filter(|_| !targets.is_empty()).try_for_each(|(_, buffer)| scope.relocate(buffer, &targets))
    }

    fn bind_opaque(
        &mut self,
        scope: &mut Scope,
        commands: vk::CommandBuffer,
        write: vk::WriteDescriptorSet<'_>,
        (resource, ty, slot): (&Resource, Opaque, Slot),
        resources: &Resources,
    ) -> Result<(), Stop> {
        let gpu = scope.gpu.clone();
        let faces = if ty.dimension == Dimension::Cube { 6 } else { 1 };
        let blank = Arc::new(Texture::new(vec![Level::from_fn([1, 1, faces], |_| [0; 4])]));
        let texture = resources.textures.get(&slot).unwrap_or(&blank);
        let format = resource.format.map_or(Format::of_texture(ty), Format::of_image);
        let is_image = resource.kind == ResourceKind::Image;
        if ty.dimension == Dimension::Buffer {
            let buffer = scope.buffer(&format.encode(&texture.levels[0].texels))?;
            let info =
                vk::BufferViewCreateInfo::default().buffer(buffer.handle).format(format.vulkan).range(vk::WHOLE_SIZE);
            let view = scope.own(unsafe { gpu.device.create_buffer_view(&info, None) }?, Device::destroy_buffer_view);
            unsafe { gpu.device.update_descriptor_sets(&[write.texel_buffer_view(&[view])], &[]) };
            self.texels.extend(is_image.then_some((slot, buffer, format)));
            return Ok(());
        }
        let mut info = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
        if matches!(resource.kind, ResourceKind::CombinedSampler | ResourceKind::Sampler) {
            let state = sampler_info(&resources.samplers.get(&slot).copied().unwrap_or_default(), ty);
            info.sampler = scope.own(unsafe { gpu.device.create_sampler(&state, None) }?, Device::destroy_sampler);
        }
        if resource.kind != ResourceKind::Sampler {
            let usage = match resource.kind {
                ResourceKind::Image => vk::ImageUsageFlags::STORAGE,
                ResourceKind::SubpassInput => vk::ImageUsageFlags::INPUT_ATTACHMENT,
                _ => vk::ImageUsageFlags::SAMPLED,
            };
            let image = scope.image(commands, texture, ty, format, usage)?;
            info.image_view = image.view;
            self.subpass_inputs.extend((resource.kind == ResourceKind::SubpassInput).then_some((slot, image.view)));
            if is_image {
                self.texels.push((slot, image.staging, format));
                self.images.push(image);
            }
        }
        unsafe { gpu.device.update_descriptor_sets(&[write.image_info(&[info])], &[]) };
        Ok(())
    }

    /// Runs the commands, and updates `resources` with what they wrote.
    pub fn finish(self, scope: &mut Scope, commands: vk::CommandBuffer, resources: &mut Resources) -> Result<(), Stop> {
        self.images.iter().for_each(|image| scope.copy_out(commands, image));
        scope.submit_and_wait(commands)?;
        for (slot, buffer) in self.buffers {
            resources.buffers.insert(slot, scope.read(&buffer)?);
        }
        for (slot, buffer, format) in self.texels {
            let Some(texture) = resources.textures.get_mut(&slot) else { continue };
            let texels = &mut Arc::make_mut(texture).levels[0].texels;
            let read = format.decode(&scope.read(&buffer)?);
            texels.iter_mut().zip(read).for_each(|(texel, read)| *texel = read);
        }
        Ok(())
    }
}

fn sampler_info(sampler: &Sampler, ty: Opaque) -> vk::SamplerCreateInfo<'static> {
    use vk::SamplerAddressMode as Mode;
    let is_linear = |filter| filter == Filter::Linear && ty.texel.is_float();
    let filter = |filter| if is_linear(filter) { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let [u, v, w] = sampler.wrap.map(|wrap| match wrap {
        Wrap::ClampToEdge => Mode::CLAMP_TO_EDGE,
        Wrap::Repeat => Mode::REPEAT,
        Wrap::MirroredRepeat => Mode::MIRRORED_REPEAT,
    });
    let blends_levels = sampler.mipmap.is_some_and(is_linear);
    // The comparisons are numbered with one bit each for less, equal and greater.
    let compare = sampler.compare.iter().rfold(0, |bits, &passes| bits << 1 | i32::from(passes));
    vk::SamplerCreateInfo::default()
        .mag_filter(filter(sampler.magnify))
        .min_filter(filter(sampler.minify))
        .mipmap_mode(if blends_levels { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST })
        // Vulkan cannot turn mipmaps off, but this limit keeps to the first level and still allows minifying.
        .max_lod(if sampler.mipmap.is_some() { vk::LOD_CLAMP_NONE } else { 0.25 })
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(w)
        .compare_enable(ty.shadow)
        .compare_op(vk::CompareOp::from_raw(compare))
}
