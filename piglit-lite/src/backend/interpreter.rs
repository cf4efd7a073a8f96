//! The back end that runs the lowered SSA.

use base::{Stage, SystemValue};
use simulate::interpreter::{Fragment, Fragments, Memory, Program, Resources, Trap, Vertex, VertexId};
use simulate::raster::{PrimitiveId, Region, Shape, Topology, View};

use super::{Backend, Draw, Mode, Targets, captured};
use crate::case::Stop;
use crate::compile::CompiledStage;

pub struct Interpreter;

impl From<Trap> for Stop {
    fn from(trap: Trap) -> Self {
        Self::Fail(trap.to_string())
    }
}

/// Writes a record for each vertex of each primitive.
fn capture<'v>(stages: &[CompiledStage], vertices: impl Iterator<Item = &'v Vertex>, buffers: &mut [Vec<u8>]) {
    for (vertex, record) in vertices.zip(0..) {
        for (output, place) in captured(stages) {
            let words: Vec<u32> = match (output.builtin, output.field.location.zip(output.field.shape)) {
                (Some(SystemValue::Position), _) => vertex.position.map(f32::to_bits).into(),
                (Some(SystemValue::PointSize), _) => vec![vertex.point_size.to_bits()],
                (Some(SystemValue::ClipDistance), _) => vertex.clip_distances.iter().map(|it| it.to_bits()).collect(),
                (_, Some((first, shape))) => {
                    let locations = vertex.varyings.iter().skip(first as usize).take(output.location_count as usize);
                    locations.flat_map(|lanes| &lanes[..shape.rows.into()]).copied().collect()
                }
                _ => Vec::new(),
            };
            let bytes = &mut buffers[place.buffer as usize][(record * place.stride + place.offset) as usize..];
            bytes.iter_mut().zip(words.into_iter().flat_map(u32::to_le_bytes)).for_each(|(byte, new)| *byte = new);
        }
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
        targets: &mut Targets,
    ) -> Result<(), Stop> {
        let find = |wanted| stages.iter().find(|stage| stage.reflection.stage == wanted).map(|stage| &stage.module);
        let Some(vertex) = find(Stage::Vertex) else { return Ok(()) };
        let mut memory = Memory::Owned(std::mem::take(resources));
        let ids = VertexId::first(draw.vertex_count() as u32);
        let vertices = Program::new(vertex)?.shade_vertices(&ids, draw.attributes, &mut memory, None)?;
        *resources = memory.into_owned();
        if draw.state.captures {
            capture(stages, draw.indices.iter().map(|&index| &vertices[index as usize]), &mut targets.feedback);
        }
        let Some(fragment) = find(Stage::Fragment) else { return Ok(()) };

        let [width, height, _] = targets.pictures[0].size;
        let view = View::whole([width, height]);
        let topology = if draw.mode == Mode::Points { Topology::Points } else { Topology::Triangles };
        let shape = |(index, corners): (u32, &[u32])| {
            let order = if draw.state.is_winding_reversed { [0, 2, 1] } else { [0, 1, 2] };
            let corners = order.map(|at| &vertices[corners[at % corners.len()] as usize]);
            Shape::new(PrimitiveId { instance: 0, index }, topology, corners, &view)
        };
        let shapes: Vec<_> = (0..).zip(draw.indices.chunks_exact(topology.corners())).filter_map(shape).collect();
        let mut paint = |fragment: Fragment<'_>| {
            let [x, y] = fragment.pixel;
            for (picture, location) in targets.pictures.iter_mut().zip(0..) {
                let (Some(mut colour), texel) =
                    (fragment.output(location), &mut picture.texels[(y * width + x) as usize])
                else {
                    continue;
                };
                if let Some(blend) = draw.state.blend.filter(|_| colour.ty.scalar.is_float()) {
                    colour.lanes =
                        blend.apply(colour.lanes.map(f32::from_bits), texel.map(f32::from_bits)).map(f32::to_bits);
                }
                texel[..colour.ty.lanes.into()].copy_from_slice(colour.as_slice());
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
