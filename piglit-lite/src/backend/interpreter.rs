//! The back end that runs the lowered SSA.

use base::Stage;
use simulate::interpreter::{Fragment, Fragments, Level, Memory, Program, Resources, Trap, VertexId};
use simulate::raster::{PrimitiveId, Region, Shape, Topology, View};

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
        let mut memory = Memory::Owned(std::mem::take(resources));
        let ids = VertexId::first(draw.vertex_count() as u32);
        let vertices = Program::new(vertex)?.shade_vertices(&ids, draw.attributes, &mut memory, None)?;
        *resources = memory.into_owned();
        let Some(fragment) = find(Stage::Fragment) else { return Ok(()) };

        let [width, height, _] = picture.size;
        let view = View::whole([width, height]);
        let topology = if draw.mode == Mode::Points { Topology::Points } else { Topology::Triangles };
        let shape = |(index, corners): (u32, &[u32])| {
            let corners = [0, 1, 2].map(|at| &vertices[corners[at % corners.len()] as usize]);
            Shape::new(PrimitiveId { instance: 0, index }, topology, corners, &view)
        };
        let shapes: Vec<_> = (0..).zip(draw.indices.chunks_exact(topology.corners())).filter_map(shape).collect();
        let mut paint = |fragment: Fragment<'_>| {
            if let Some(colour) = fragment.output(0) {
                let [x, y] = fragment.pixel;
                picture.texels[(y * width + x) as usize][..colour.ty.lanes.into()].copy_from_slice(colour.as_slice());
            }
        };
        let program = Program::new(fragment)?;
        let mut fragments = Fragments::new(&program, Memory::Borrowed(resources), (width * height) as usize)?;
        fragments.draw(&shapes, &Region::whole([width, height]), &mut paint)?;
        *resources = fragments.into_memory().into_owned();
        Ok(())
    }

    fn dispatch(&mut self, stage: &CompiledStage, workgroups: [u32; 3], resources: &mut Resources) -> Result<(), Stop> {
        let mut memory = Memory::Owned(std::mem::take(resources));
        Program::new(&stage.module)?.dispatch(workgroups, &mut memory)?;
        *resources = memory.into_owned();
        Ok(())
    }
}
