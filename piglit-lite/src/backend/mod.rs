//! What runs shaders. All state stays with the caller, in the interpreter's types, so a back end only draws and
//! dispatches.

mod interpreter;
mod vulkan;

use base::{Stage, VectorType};
use nir::interface::Resource;
use simulate::interpreter::{Attribute, Level, Resources, Slot};

use crate::case::Stop;
use crate::compile::CompiledStage;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BackendKind {
    /// Needs nothing installed. It only links programs with geometry or tessellation
    #[default]
    Interpreter,
    /// The first Vulkan 1.2 device
    Vulkan,
}

impl BackendKind {
    /// With `validates`, Vulkan runs under its validation layer.
    pub fn open(self, validates: bool) -> Result<Box<dyn Backend>, String> {
        Ok(match self {
            Self::Interpreter => Box::new(interpreter::Interpreter),
            Self::Vulkan => {
                Box::new(vulkan::Vulkan::open(validates).map_err(|why| format!("Vulkan is not usable: {why}"))?)
            }
        })
    }
}

/// What each run of indices makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Points,
    Triangles,
    /// Of this many vertices.
    Patches(u32),
}

pub struct Draw<'d> {
    pub mode: Mode,
    pub indices: &'d [u32],
    pub attributes: &'d [Attribute],
}

impl Draw<'_> {
    fn vertex_count(&self) -> usize {
        self.indices.iter().max().map_or(0, |&last| last as usize + 1)
    }
}

pub trait Backend {
    /// The driver's name and version.
    fn driver(&self) -> &str;

    fn runs(&self, stage: Stage) -> bool;

    /// Whether inputs and outputs may be declared with 16-bit types.
    fn has_16_bit_io(&self) -> bool;

    /// Draws fragment output 0 over `picture`, with no blending or depth test.
    fn draw(
        &mut self,
        stages: &[CompiledStage],
        draw: &Draw<'_>,
        resources: &mut Resources,
        picture: &mut Level,
    ) -> Result<(), Stop>;

    fn dispatch(&mut self, stage: &CompiledStage, workgroups: [u32; 3], resources: &mut Resources) -> Result<(), Stop>;
}

/// Every descriptor of every stage. One that stages share comes once for each.
pub fn descriptors(stages: &[CompiledStage]) -> impl Iterator<Item = (&Resource, Slot)> {
    stages.iter().flat_map(|stage| &stage.reflection.resources).flat_map(|resource| {
        (0..resource.count)
            .map(move |element| (resource, Slot { set: resource.set, binding: resource.binding, element }))
    })
}

/// The type of fragment output 0, at 32 bits.
pub fn colour_type(stages: &[CompiledStage]) -> Option<VectorType> {
    let outputs = &stages.iter().find(|stage| stage.reflection.stage == Stage::Fragment)?.reflection.outputs;
    let first =
        outputs.iter().find(|output| output.field.location == Some(0) && output.index == 0 && output.is_used)?;
    Some(first.field.shape?.column().wide())
}
