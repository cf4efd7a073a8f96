//! The back end that runs the lowered SSA.

use base::Stage;
use simulate::interpreter::{Fragment, Level, Primitives, Program, Region, Resources, Topology, Trap};

use super::{Backend, Draw, Mode};
use crate::case::Stop;
use crate::compile::CompiledStage;

pub struct Interpreter;

impl From<Trap> for Stop {
    fn from(trap: Trap) -> Self {
        Self::Fail(trap.to_string())
    }
}

impl Backend for Interpreter {
    fn driver(&self) -> &str {
        "interpreter"
    }

    fn runs(&self, stage: Stage) -> bool {
        matches!(stage, Stage::Vertex | Stage::Fragment | Stage::Compute)
    }

    fn has_16_bit_io(&self) -> bool {
        true
    }

    fn draw(
        &mut self,
        stages: &[CompiledStage],
        draw: &Draw<'_>,
        resources: &mut Resources,
        picture: &mut Level,
    ) -> Result<(), Stop> {
        let find = |wanted| stages.iter().find(|stage| stage.reflection.stage == wanted).map(|stage| &stage.module);
        let Some(vertex) = find(Stage::Vertex) else { return Ok(()) };
        let vertices = Program::new(vertex)?.shade_vertices(draw.vertex_count(), draw.attributes, resources)?;
        let Some(fragment) = find(Stage::Fragment) else { return Ok(()) };
        let topology = if draw.mode == Mode::Points { Topology::Points } else { Topology::Triangles };
        let primitives = Primitives { topology, vertices: &vertices, indices: draw.indices };
        let [width, height, _] = picture.size;
        let paint = |fragment: Fragment<'_>| {
            if let Some(colour) = fragment.output(0) {
                let [x, y] = fragment.pixel;
                picture.texels[(y * width + x) as usize][..colour.ty.lanes.into()].copy_from_slice(colour.as_slice());
            }
        };
        Ok(Program::new(fragment)?.rasterize(primitives, &Region::whole([width, height]), resources, None, paint)?)
    }

    fn dispatch(&mut self, stage: &CompiledStage, workgroups: [u32; 3], resources: &mut Resources) -> Result<(), Stop> {
        Ok(Program::new(&stage.module)?.dispatch(workgroups, resources)?)
    }
}
