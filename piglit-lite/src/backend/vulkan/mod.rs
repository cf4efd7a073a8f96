//! The back end that runs SPIR-V on a Vulkan driver. It knows a program only by its SPIR-V and reflection.
//!
//! Each draw or dispatch uploads everything, runs, waits and reads back. Only the pipeline is kept for the next one.
//!
//! The `unsafe` blocks are all calls into Vulkan. They rely on two things: an object belongs to a [`Scope`], which
//! outlives the commands that use it, and every submission is waited for.
#![allow(unsafe_code)]

mod bindings;
mod device;
mod formats;
mod memory;
mod pipeline;
mod scope;
mod validation;

use std::ptr::null;
use std::rc::Rc;
use std::sync::Arc;

use ash::vk;
use base::{Opaque, OpaqueKind, Scalar, Stage};
use simulate::interpreter::{Lanes, Level, Resources, Texture};

use self::bindings::Bindings;
use self::device::Gpu;
use self::formats::Format;
use self::pipeline::{Key, Pipeline};
use self::scope::Scope;
use super::{Backend, Draw, DrawState, Mode, Targets, colour_scalar, colour_types};
use crate::case::{Stop, skip};
use crate::compile::CompiledStage;

impl From<vk::Result> for Stop {
    fn from(error: vk::Result) -> Self {
        Self::Fail(format!("Vulkan gave {error:?}"))
    }
}

pub struct Vulkan {
    gpu: Rc<Gpu>,
    latest: Option<Rc<Pipeline>>,
}

impl Vulkan {
    pub fn open(validates: bool) -> Result<Self, String> {
        Ok(Self { gpu: Rc::new(Gpu::open(validates)?), latest: None })
    }

    fn pipeline(
        &mut self,
        stages: &[CompiledStage],
        draw: Option<(Mode, DrawState)>,
        resources: &Resources,
    ) -> Result<Rc<Pipeline>, Stop> {
        let key = Key::new(stages, draw, resources);
        let pipeline = match self.latest.take().filter(|pipeline| pipeline.key == key) {
            Some(pipeline) => pipeline,
            None => Rc::new(Pipeline::new(&self.gpu, stages, key)?),
        };
        Ok(self.latest.insert(pipeline).clone())
    }
}

/// For each vertex, four lanes for each of the pipeline's inputs.
fn vertex_bytes(pipeline: &Pipeline, draw: &Draw<'_>) -> Vec<u8> {
    let lanes = |vertex: usize, (location, scalar): (u32, Scalar)| -> Lanes {
        let attribute = draw.attributes.iter().find(|attribute| attribute.location == location);
        attribute.and_then(|attribute| attribute.values.get(vertex).copied()).unwrap_or([
            0,
            0,
            0,
            scalar.lane_from_int(1),
        ])
    };
    let vertex = |vertex| pipeline.inputs.iter().flat_map(move |&input| lanes(vertex, input));
    (0..draw.vertex_count()).flat_map(vertex).flat_map(u32::to_ne_bytes).collect()
}

impl Backend for Vulkan {
    fn driver(&self) -> &str {
        &self.gpu.driver
    }

    fn runs(&self, _: Stage) -> bool {
        true
    }

    fn has_16_bit_io(&self) -> bool {
        self.gpu.has(spirv::Capability::StorageInputOutput16)
    }

    fn draw(
        &mut self,
        stages: &[CompiledStage],
        draw: &Draw<'_>,
        resources: &mut Resources,
        targets: &mut Targets,
    ) -> Result<(), Stop> {
        validation::judge(self.run_draw(stages, draw, resources, targets))
    }

    fn dispatch(&mut self, stage: &CompiledStage, workgroups: [u32; 3], resources: &mut Resources) -> Result<(), Stop> {
        validation::judge(self.run_dispatch(stage, workgroups, resources))
    }
}

impl Vulkan {
    fn run_draw(
        &mut self,
        stages: &[CompiledStage],
        draw: &Draw<'_>,
        resources: &mut Resources,
        targets: &mut Targets,
    ) -> Result<(), Stop> {
        let pipeline = self.pipeline(stages, Some((draw.mode, draw.state)), resources)?;
        let (device, mut scope) = (&self.gpu.device, Scope::new(&self.gpu));
        let commands = scope.begin()?;
        let size @ [width, height, _] = targets.pictures[0].size;
        for &slot in &pipeline.subpass_inputs {
            let blank = || Arc::new(Texture::new(vec![Level::from_fn(size, |_| [0; 4])]));
            let texture = resources.textures.entry(slot).or_insert_with(blank);
            if !matches!(&texture.levels[..], [only] if only.size == size) {
                return skip("on Vulkan, a subpass input must have one level, of the size of the picture");
            }
        }
        let bindings = Bindings::new(&mut scope, commands, &pipeline, stages, resources)?;
        let mut attachments = Vec::new();
        for (picture, ty) in targets.pictures.iter().zip(colour_types(stages)) {
            let (format, contents) = (Format::full(colour_scalar(ty)), Texture::new(vec![picture.clone()]));
            let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT;
            attachments.push((scope.image(commands, &contents, Opaque::of(OpaqueKind::Image), format, usage)?, format));
        }
        let feedback = self.gpu.feedback.as_ref().filter(|_| draw.state.captures);
        let records = targets.feedback.iter().filter(|_| feedback.is_some()).map(|bytes| scope.buffer(bytes));
        let records: Vec<_> = records.collect::<Result<_, _>>()?;
        let vertices = scope.buffer(&vertex_bytes(&pipeline, draw))?;
        let indices = scope.buffer(&draw.indices.iter().flat_map(|index| index.to_ne_bytes()).collect::<Vec<_>>())?;

        let inputs = pipeline.subpass_inputs.iter().map(|slot| bindings.subpass_inputs[slot]);
        let views: Vec<_> = attachments.iter().map(|(image, _)| image.view).chain(inputs).collect();
        let info = vk::FramebufferCreateInfo::default().render_pass(pipeline.render_pass).attachments(&views);
        let info = info.width(width).height(height).layers(1);
        let framebuffer =
            scope.own(unsafe { device.create_framebuffer(&info, None) }?, ash::Device::destroy_framebuffer);
        let area = vk::Rect2D::from(vk::Extent2D { width, height });
        // With this depth range, gl_FragCoord.z is what OpenGL gives.
        let viewport = vk::Viewport::default().width(width as f32).height(height as f32).min_depth(0.5).max_depth(1.0);
        let pass = vk::RenderPassBeginInfo::default().render_pass(pipeline.render_pass).framebuffer(framebuffer);
        scope.barrier(commands);
        unsafe {
            device.cmd_begin_render_pass(commands, &pass.render_area(area), vk::SubpassContents::INLINE);
            device.cmd_set_viewport(commands, 0, &[viewport]);
            device.cmd_set_scissor(commands, 0, &[area]);
            device.cmd_bind_vertex_buffers(commands, 0, &[vertices.handle], &[0]);
            device.cmd_bind_index_buffer(commands, indices.handle, 0, vk::IndexType::UINT32);
            if let Some(extension) = feedback.map(|it| it.fp()) {
                for (buffer, index) in records.iter().zip(0..) {
                    (extension.cmd_bind_transform_feedback_buffers_ext)(
                        commands,
                        index,
                        1,
                        &buffer.handle,
                        &0,
                        &vk::WHOLE_SIZE,
                    );
                }
                (extension.cmd_begin_transform_feedback_ext)(commands, 0, 0, null(), null());
            }
            device.cmd_draw_indexed(commands, draw.indices.len() as u32, 1, 0, 0, 0);
            if let Some(extension) = feedback.map(|it| it.fp()) {
                (extension.cmd_end_transform_feedback_ext)(commands, 0, 0, null(), null());
            }
            device.cmd_end_render_pass(commands);
        }
        scope.barrier(commands);
        attachments.iter().for_each(|(image, _)| scope.copy_out(commands, image));
        bindings.finish(&mut scope, commands, resources)?;
        for (picture, (image, format)) in targets.pictures.iter_mut().zip(&attachments) {
            picture.texels = format.decode(&scope.read(&image.staging)?);
        }
        for (bytes, buffer) in targets.feedback.iter_mut().zip(&records) {
            *bytes = scope.read(buffer)?;
        }
        Ok(())
    }

    fn run_dispatch(
        &mut self,
        stage: &CompiledStage,
        [x, y, z]: [u32; 3],
        resources: &mut Resources,
    ) -> Result<(), Stop> {
        let stages = std::slice::from_ref(stage);
        let pipeline = self.pipeline(stages, None, resources)?;
        let mut scope = Scope::new(&self.gpu);
        let commands = scope.begin()?;
        let bindings = Bindings::new(&mut scope, commands, &pipeline, stages, resources)?;
        scope.barrier(commands);
        unsafe { self.gpu.device.cmd_dispatch(commands, x, y, z) };
        scope.barrier(commands);
        bindings.finish(&mut scope, commands, resources)
    }
}
