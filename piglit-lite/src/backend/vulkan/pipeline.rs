//! Builds a pipeline and its layout from SPIR-V and reflection.

use std::collections::BTreeMap;
use std::rc::Rc;

use ash::{Device, vk};
use base::{Order, Scalar, Stage, VectorType};
use nir::interface::ResourceKind;
use simulate::interpreter::{Resources, Slot};

use super::bindings::descriptor_type;
use super::device::Gpu;
use super::formats::Format;
use super::scope::Scope;
use crate::backend::{DrawState, Mode, colour_scalar, colour_types, descriptors};
use crate::case::{Stop, fail, skip};
use crate::compile::CompiledStage;

/// The bytes of a vertex attribute, which always has four lanes.
const ATTRIBUTE_BYTES: u32 = 16;

/// All that a pipeline depends on.
#[derive(PartialEq)]
pub struct Key {
    code: Vec<Vec<u32>>,
    reflections: Vec<nir::interface::Reflection>,
    /// `None` for compute.
    draw: Option<(Mode, DrawState)>,
    specialization: BTreeMap<u32, u32>,
}

impl Key {
    pub fn new(stages: &[CompiledStage], draw: Option<(Mode, DrawState)>, resources: &Resources) -> Self {
        let (code, reflections) = stages.iter().map(|stage| (stage.spirv.clone(), stage.reflection.clone())).unzip();
        Self { code, reflections, draw, specialization: resources.specialization.clone().into_iter().collect() }
    }
}

pub struct Pipeline {
    pub key: Key,
    pub handle: vk::Pipeline,
    pub bind_point: vk::PipelineBindPoint,
    pub layout: vk::PipelineLayout,
    pub set_layouts: Vec<vk::DescriptorSetLayout>,
    pub pool_sizes: Vec<vk::DescriptorPoolSize>,
    pub render_pass: vk::RenderPass,
    /// The location and type of each attribute of a vertex, in order.
    pub inputs: Vec<(u32, Scalar)>,
    /// In the order in which they follow the colours in the render pass.
    pub subpass_inputs: Vec<Slot>,
    scope: Scope,
}

/// The capabilities come first in a module, after its header of five words.
fn capabilities(spirv: &[u32]) -> impl Iterator<Item = spirv::Capability> {
    let declarations = spirv.get(5..).unwrap_or(&[]).chunks_exact(2);
    let declarations = declarations.take_while(|words| words[0] == 2 << 16 | spirv::Op::Capability as u32);
    declarations.filter_map(|words| spirv::Capability::from_u32(words[1]))
}

fn attachment_state(ty: Option<VectorType>, state: DrawState) -> vk::PipelineColorBlendAttachmentState {
    let written = vk::ColorComponentFlags::from_raw((1 << ty.map_or(0, |ty| ty.lanes)) - 1);
    let blend = state.blend.filter(|_| colour_scalar(ty).is_float());
    let (source, destination, equation) = blend.unwrap_or_default().for_vulkan();
    vk::PipelineColorBlendAttachmentState {
        blend_enable: blend.is_some().into(),
        src_color_blend_factor: source,
        dst_color_blend_factor: destination,
        color_blend_op: equation,
        src_alpha_blend_factor: source,
        dst_alpha_blend_factor: destination,
        alpha_blend_op: equation,
        color_write_mask: written,
    }
}

impl Pipeline {
    pub fn new(gpu: &Rc<Gpu>, stages: &[CompiledStage], key: Key) -> Result<Self, Stop> {
        if let Some(missing) = stages.iter().flat_map(|stage| capabilities(&stage.spirv)).find(|&it| !gpu.has(it)) {
            return skip(format!("the device lacks the SPIR-V capability {missing:?}"));
        }
        let mut pipeline = Self {
            handle: vk::Pipeline::null(),
            bind_point: key.draw.map_or(vk::PipelineBindPoint::COMPUTE, |_| vk::PipelineBindPoint::GRAPHICS),
            key,
            layout: vk::PipelineLayout::null(),
            set_layouts: Vec::new(),
            pool_sizes: Vec::new(),
            render_pass: vk::RenderPass::null(),
            inputs: Vec::new(),
            subpass_inputs: Vec::new(),
            scope: Scope::new(gpu),
        };
        pipeline.lay_out(stages)?;

        let (mut entries, mut data) = (BTreeMap::new(), Vec::new());
        for constant in stages.iter().flat_map(|stage| &stage.reflection.spec_constants) {
            let Some(&lane) = pipeline.key.specialization.get(&constant.id) else { continue };
            let (offset, size) = (data.len() as u32, constant.scalar.bits() as usize / 8);
            entries.insert(constant.id, vk::SpecializationMapEntry { constant_id: constant.id, offset, size });
            data.extend(constant.scalar.lane_to_memory(lane).to_le_bytes());
        }
        let entries: Vec<_> = entries.into_values().collect();
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let mut shaders = Vec::new();
        for stage in stages {
            let module = unsafe {
                gpu.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&stage.spirv), None)
            }?;
            let shader = vk::PipelineShaderStageCreateInfo::default()
                // Vulkan's stage bits are in pipeline order too.
                .stage(vk::ShaderStageFlags::from_raw(1 << stage.reflection.stage as u32))
                .module(pipeline.scope.own(module, Device::destroy_shader_module));
            shaders.push(shader.name(c"main").specialization_info(&specialization));
        }
        let handle = match pipeline.key.draw {
            Some((mode, state)) => pipeline.graphics(stages, &shaders, mode, state)?,
            None => {
                let info = vk::ComputePipelineCreateInfo::default().stage(shaders[0]).layout(pipeline.layout);
                let made = unsafe { gpu.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
                made.map_err(|(_, error)| error)?[0]
            }
        };
        pipeline.handle = pipeline.scope.own(handle, Device::destroy_pipeline);
        Ok(pipeline)
    }

    fn lay_out(&mut self, stages: &[CompiledStage]) -> Result<(), Stop> {
        const MOST_SETS: u32 = 32;
        let gpu = self.scope.gpu.clone();
        let (mut bindings, mut pushed_bytes) = (BTreeMap::new(), 0);
        for resource in stages.iter().flat_map(|stage| &stage.reflection.resources) {
            if resource.kind == ResourceKind::PushConstants {
                pushed_bytes = resource.size.next_multiple_of(4).max(pushed_bytes);
            }
            let Some(ty) = descriptor_type(resource)? else { continue };
            let (set, binding, descriptor_count) = (resource.set, resource.binding, resource.count_to_bind());
            let (earlier_type, count) = bindings.entry((set, binding)).or_insert((ty, 0));
            *count = descriptor_count.max(*count);
            if *earlier_type != ty || set >= MOST_SETS {
                return fail(format!("{} cannot be bound at set {set}, binding {binding}", resource.name));
            }
            self.pool_sizes.push(vk::DescriptorPoolSize { ty, descriptor_count });
        }
        for set in 0..bindings.last_key_value().map_or(0, |(&(set, _), _)| set + 1) {
            let describe = |(&(_, binding), &(ty, count))| {
                let layout = vk::DescriptorSetLayoutBinding::default().binding(binding).descriptor_type(ty);
                let is_attachment = ty == vk::DescriptorType::INPUT_ATTACHMENT;
                let stages = if is_attachment { vk::ShaderStageFlags::FRAGMENT } else { vk::ShaderStageFlags::ALL };
                layout.descriptor_count(count).stage_flags(stages)
            };
            let bindings: Vec<_> = bindings.range((set, 0)..(set + 1, 0)).map(describe).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let layout = unsafe { gpu.device.create_descriptor_set_layout(&info, None) }?;
            self.set_layouts.push(self.scope.own(layout, Device::destroy_descriptor_set_layout));
        }
        let pushed = vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL).size(pushed_bytes);
        let pushed = (pushed_bytes > 0).then_some(pushed);
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&self.set_layouts)
            .push_constant_ranges(pushed.as_slice());
        self.layout =
            self.scope.own(unsafe { gpu.device.create_pipeline_layout(&info, None) }?, Device::destroy_pipeline_layout);
        Ok(())
    }

    /// Each subpass input is an attachment of its own, which holds the texture that the test has bound.
    fn add_render_pass(&mut self, stages: &[CompiledStage], colours: &[Option<VectorType>]) -> Result<(), Stop> {
        let layout = vk::ImageLayout::GENERAL;
        let describe = |format: Format| {
            let attachment = vk::AttachmentDescription::default().format(format.vulkan);
            attachment
                .samples(vk::SampleCountFlags::TYPE_1)
                .load_op(vk::AttachmentLoadOp::LOAD)
                .initial_layout(layout)
                .final_layout(layout)
        };
        let reference = |attachment| vk::AttachmentReference { attachment, layout };
        let mut attachments: Vec<_> = colours.iter().map(|&ty| describe(Format::full(colour_scalar(ty)))).collect();
        let outputs: Vec<_> = (0..colours.len() as u32).map(reference).collect();
        let mut inputs = Vec::new();
        for (resource, slot) in descriptors(stages) {
            let Some((first, ty)) = resource.input_attachment.zip(resource.opaque) else { continue };
            let index = (first + slot.element) as usize;
            inputs.resize(inputs.len().max(index + 1), reference(vk::ATTACHMENT_UNUSED));
            inputs[index] = reference(attachments.len() as u32);
            attachments.push(describe(Format::of_texture(ty)));
            self.subpass_inputs.push(slot);
        }
        let subpasses = [vk::SubpassDescription::default().color_attachments(&outputs).input_attachments(&inputs)];
        let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
        let pass = unsafe { self.scope.gpu.device.create_render_pass(&info, None) }?;
        self.render_pass = self.scope.own(pass, Device::destroy_render_pass);
        Ok(())
    }

    fn graphics(
        &mut self,
        stages: &[CompiledStage],
        shaders: &[vk::PipelineShaderStageCreateInfo<'_>],
        mode: Mode,
        state: DrawState,
    ) -> Result<vk::Pipeline, Stop> {
        let colours = colour_types(stages);
        self.add_render_pass(stages, &colours)?;
        let vertex_stages = stages.iter().filter(|stage| stage.reflection.stage == Stage::Vertex);
        for input in vertex_stages.flat_map(|stage| &stage.reflection.inputs).filter(|input| input.is_used) {
            let Some((first, shape)) = input.field.location.zip(input.field.shape) else { continue };
            self.inputs.extend((first..first + input.location_count).map(|location| (location, shape.scalar.wide())));
        }
        // Several inputs may share a location.
        self.inputs.order_by_key(|&(location, _)| location);
        self.inputs.dedup_by_key(|&mut (location, _)| location);
        let attribute = |(index, &(location, scalar)): (u32, _)| {
            let (format, offset) = (Format::full(scalar).vulkan, index * ATTRIBUTE_BYTES);
            vk::VertexInputAttributeDescription { location, binding: 0, format, offset }
        };
        let attributes: Vec<_> = (0..).zip(&self.inputs).map(attribute).collect();
        let buffers = [vk::VertexInputBindingDescription::default().stride(attributes.len() as u32 * ATTRIBUTE_BYTES)];
        let input = vk::PipelineVertexInputStateCreateInfo::default().vertex_binding_descriptions(&buffers);
        let input = input.vertex_attribute_descriptions(&attributes);
        let (topology, patch_vertices) = match mode {
            Mode::Points => (vk::PrimitiveTopology::POINT_LIST, 0),
            Mode::Triangles => (vk::PrimitiveTopology::TRIANGLE_LIST, 0),
            Mode::Patches(vertices) => (vk::PrimitiveTopology::PATCH_LIST, vertices),
        };
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let mut origin = vk::PipelineTessellationDomainOriginStateCreateInfo::default()
            .domain_origin(vk::TessellationDomainOrigin::LOWER_LEFT);
        let tessellation = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(patch_vertices);
        let tessellation = tessellation.push_next(&mut origin);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        // Vulkan's y points down, so OpenGL's counter-clockwise is its clockwise. Clamping turns depth clipping off.
        let front = if state.is_winding_reversed { vk::FrontFace::COUNTER_CLOCKWISE } else { vk::FrontFace::CLOCKWISE };
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().front_face(front);
        let rasterization = rasterization.depth_clamp_enable(true).line_width(1.0);
        let multisample =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let blending: Vec<_> = colours.iter().map(|&ty| attachment_state(ty, state)).collect();
        let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blending);
        let dynamic = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(shaders)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .tessellation_state(&tessellation)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .color_blend_state(&blending)
            .dynamic_state(&dynamic)
            .layout(self.layout)
            .render_pass(self.render_pass);
        let made = unsafe { self.scope.gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
        Ok(made.map_err(|(_, error)| error)?[0])
    }
}
