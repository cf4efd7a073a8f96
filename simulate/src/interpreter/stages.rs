//! Running compute and vertex shaders.

use base::SystemValue;

use super::program::Place;
use super::wave::Wave;
use super::{Lanes, Program, Resources, Trap};

/// The values of one vertex input location.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    pub location: u32,
    /// One for each vertex.
    pub values: Vec<Lanes>,
}

/// What a vertex shader gives.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vertex {
    /// In clip space.
    pub position: [f32; 4],
    pub point_size: f32,
    pub clip_distances: Vec<f32>,
    /// By location.
    pub varyings: Vec<Lanes>,
}

/// No device has this many locations; the cap keeps a wild one from taking all memory.
const MOST_LOCATIONS: u32 = 4096;

/// The coordinates of the `index`th cell of a grid, with x varying fastest.
fn cell(index: u64, size: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = size.map(u64::from);
    [index % width, index / width % height, index / width / height].map(|coordinate| coordinate as u32)
}

fn volume(size: [u32; 3]) -> u64 {
    size.into_iter().fold(1, |volume, extent| volume.saturating_mul(extent.into()))
}

impl Program<'_> {
    /// Runs a compute shader for a grid of workgroups, one after another.
    pub fn dispatch(&self, workgroups: [u32; 3], resources: &mut Resources) -> Result<(), Trap> {
        let layout = &self.module.layout;
        let size: [u32; 3] = std::array::from_fn(|axis| {
            let chosen = layout.workgroup_size_ids[axis].and_then(|id| resources.specialization.get(&id).copied());
            chosen.unwrap_or(layout.workgroup_size.map_or(1, |size| size[axis]))
        });
        let mut wave = Wave::new(self, volume(size).try_into().map_err(|_| Trap::TooLarge)?)?;
        for workgroup in (0..volume(workgroups)).map(|index| cell(index, workgroups)) {
            wave.start(wave.width());
            for invocation in 0..wave.width() {
                let local = cell(invocation as u64, size);
                let global = |axis: usize| workgroup[axis].wrapping_mul(size[axis]).wrapping_add(local[axis]);
                for port in &self.inputs {
                    let [x, y, z] = match port.place {
                        Place::System(SystemValue::NumWorkgroups) => workgroups,
                        Place::System(SystemValue::WorkgroupId) => workgroup,
                        Place::System(SystemValue::LocalInvocationId) => local,
                        Place::System(SystemValue::GlobalInvocationId) => [0, 1, 2].map(global),
                        Place::System(SystemValue::LocalInvocationIndex) => [invocation as u32; 3],
                        _ => [0; 3],
                    };
                    wave.set_input(port, invocation, [x, y, z, 0]);
                }
            }
            wave.run(resources, None)?;
        }
        Ok(())
    }

    /// Runs a vertex shader for the first `count` vertices of instance 0. A missing attribute is (0, 0, 0, 1).
    pub fn shade_vertices(
        &self,
        count: usize,
        attributes: &[Attribute],
        resources: &mut Resources,
    ) -> Result<Vec<Vertex>, Trap> {
        let mut wave = Wave::for_batches(self, count)?;
        let mut vertices = Vec::with_capacity(count);
        for first in (0..count).step_by(wave.width()) {
            let batch = wave.width().min(count - first);
            wave.start(batch);
            for port in &self.inputs {
                let attribute = attributes.iter().find(|attribute| port.place == Place::Location(attribute.location));
                let missing = [0, 0, 0, port.ty.scalar.lane_from_int(1)];
                for (invocation, index) in (first..first + batch).enumerate() {
                    let lanes = match port.place {
                        Place::System(SystemValue::VertexIndex) => [index as u32; 4],
                        Place::System(_) => [0; 4],
                        Place::Location(_) => *attribute.and_then(|it| it.values.get(index)).unwrap_or(&missing),
                    };
                    wave.set_input(port, invocation, lanes);
                }
            }
            wave.run(resources, None)?;
            vertices.extend((0..batch).map(|invocation| self.vertex(&wave, invocation)));
        }
        Ok(vertices)
    }

    fn vertex(&self, wave: &Wave<'_>, invocation: usize) -> Vertex {
        let mut vertex = Vertex::default();
        for port in &self.outputs {
            let lanes = wave.output(port, invocation).lanes;
            match port.place {
                Place::System(SystemValue::Position) => vertex.position = lanes.map(f32::from_bits),
                Place::System(SystemValue::PointSize) => vertex.point_size = f32::from_bits(lanes[0]),
                Place::System(SystemValue::ClipDistance) => vertex.clip_distances.push(f32::from_bits(lanes[0])),
                Place::Location(location @ ..MOST_LOCATIONS) => {
                    vertex.varyings.resize(vertex.varyings.len().max(location as usize + 1), [0; 4]);
                    vertex.varyings[location as usize] = lanes;
                }
                _ => {}
            }
        }
        vertex
    }
}
