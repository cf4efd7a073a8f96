//! What runs shaders. All state stays with the caller, in the interpreter's types, so a back end only draws and
//! dispatches.

pub mod blend;
mod interpreter;
mod vulkan;

use base::{Scalar, Stage, VectorType};
use nir::interface::{FeedbackPlace, Reflection, Resource, StageVariable};
use simulate::interpreter::{Attribute, Level, Resources, Slot};

use self::blend::Blend;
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

/// A buffer at this binding point or above is reached by references: the point is the high half of its addresses.
pub const FIRST_ADDRESSED: u32 = 1_000_000;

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
    pub state: DrawState,
}

/// What a draw does besides running its shaders. There is no depth test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DrawState {
    /// It applies to the attachments that hold floats.
    pub blend: Option<Blend>,
    /// Whether transform feedback is active.
    pub captures: bool,
    /// Whether the front is the side that OpenGL calls clockwise.
    pub is_winding_reversed: bool,
}

/// What a draw writes.
#[derive(Default)]
pub struct Targets {
    /// One for each of [`colour_types`], in lanes of that type.
    pub pictures: Vec<Level>,
    /// The buffers of transform feedback, each with room for the whole draw.
    pub feedback: Vec<Vec<u8>>,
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

    fn draw(
        &mut self,
        stages: &[CompiledStage],
        draw: &Draw<'_>,
        resources: &mut Resources,
        targets: &mut Targets,
    ) -> Result<(), Stop>;

    fn dispatch(&mut self, stage: &CompiledStage, workgroups: [u32; 3], resources: &mut Resources) -> Result<(), Stop>;
}

/// Where one element of a resource is bound.
pub fn slot_of(resource: &Resource, element: u32) -> Slot {
    Slot { set: resource.set, binding: resource.binding, element }
}

/// Every descriptor of one stage.
pub fn descriptors_of(reflection: &Reflection) -> impl Iterator<Item = (&Resource, Slot)> {
    reflection.resources.iter().flat_map(|it| (0..it.count_to_bind()).map(move |element| (it, slot_of(it, element))))
}

/// Every descriptor of every stage. One that stages share comes once for each.
pub fn descriptors(stages: &[CompiledStage]) -> impl Iterator<Item = (&Resource, Slot)> {
    stages.iter().flat_map(|stage| descriptors_of(&stage.reflection))
}

/// The type of the fragment output at each location, at 32 bits. There is an entry for location 0 even if nothing is there.
pub fn colour_types(stages: &[CompiledStage]) -> Vec<Option<VectorType>> {
    let mut types: Vec<Option<VectorType>> = vec![None];
    let outputs =
        stages.iter().filter(|stage| stage.reflection.stage == Stage::Fragment).flat_map(|it| &it.reflection.outputs);
    for output in outputs.filter(|output| output.index == 0 && output.is_used) {
        let Some((first, shape)) = output.field.location.zip(output.field.shape) else { continue };
        let locations = first as usize..(first + output.location_count) as usize;
        types.resize(types.len().max(locations.end), None);
        // Several outputs may share a location.
        let lanes = output.field.component.unwrap_or(0) as u8 + shape.rows;
        for ty in &mut types[locations] {
            *ty = Some(VectorType::new(shape.scalar.wide(), ty.map_or(lanes, |it| it.lanes.max(lanes))));
        }
    }
    types
}

/// What a picture holds where no output gives it a type.
pub fn colour_scalar(ty: Option<VectorType>) -> Scalar {
    ty.map_or(Scalar::F32, |ty| ty.scalar)
}

/// The outputs that transform feedback captures.
pub fn captured(stages: &[CompiledStage]) -> impl Iterator<Item = (&StageVariable, FeedbackPlace)> {
    stages.iter().flat_map(|stage| &stage.reflection.outputs).filter_map(|output| Some((output, output.feedback?)))
}
