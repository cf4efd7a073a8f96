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
mod validation;

use std::rc::Rc;

use ash::vk;
use base::{Opaque, OpaqueKind, Scalar, Stage};
use simulate::interpreter::{Lanes, Level, Resources, Texture};

use self::bindings::Bindings;
use self::device::{Gpu, Scope};
use self::formats::Format;
use self::pipeline::{Key, Pipeline};
use super::{Backend, Draw, Mode, colour_type};
use crate::case::Stop;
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
        mode: Option<Mode>,
        resources: &Resources,
    ) -> Result<Rc<Pipeline>, Stop> {
        let key = Key::new(stages, mode, resources);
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
        picture: &mut Level,
    ) -> Result<(), Stop> {
        validation::judge(self.run_draw(stages, draw, resources, picture))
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
        picture: &mut Level,
    ) -> Result<(), Stop> {
        let pipeline = self.pipeline(stages, Some(draw.mode), resources)?;
        let (device, mut scope) = (&self.gpu.device, Scope::new(&self.gpu));
        let commands = scope.begin()?;
        let bindings = Bindings::new(&mut scope, commands, &pipeline, stages, resources)?;
        let format = Format::full(colour_type(stages).map_or(Scalar::F32, |ty| ty.scalar));
        let contents = Texture::new(vec![picture.clone()]);
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT;
        let target = scope.image(commands, &contents, Opaque::of(OpaqueKind::Image), format, usage)?;
        let vertices = scope.buffer(&vertex_bytes(&pipeline, draw))?;
        let indices = scope.buffer(&draw.indices.iter().flat_map(|index| index.to_ne_bytes()).collect::<Vec<_>>())?;

        let [width, height, _] = picture.size;
        let views = [target.view];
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
            device.cmd_draw_indexed(commands, draw.indices.len() as u32, 1, 0, 0, 0);
            device.cmd_end_render_pass(commands);
        }
        scope.barrier(commands);
        scope.copy_out(commands, &target);
        bindings.finish(&mut scope, commands, resources)?;
        picture.texels = format.decode(&scope.read(&target.staging)?);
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
