//! Running compute and vertex shaders.

use std::sync::Arc;

use base::{SystemValue, Value};

use super::program::Place;
use super::wave::{Watcher, Wave};
use super::{Lanes, Memory, Observer, Program, Resources, Trap};

/// The values of one vertex input location.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    pub location: u32,
    /// One for each row of vertex data or, with a divisor, for each group of so many instances.
    pub values: Arc<[Lanes]>,
    pub divisor: u32,
    /// The row or group that the first value is for.
    pub first: u32,
}

/// One run of a vertex shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VertexId {
    /// Which values of the attributes it reads.
    pub row: u32,
    /// Its `gl_VertexID`.
    pub number: u32,
    pub instance: u32,
    /// Its `gl_DrawID`.
    pub draw: u32,
}

impl VertexId {
    /// The first `count` vertices of a draw that has no instances.
    pub fn first(count: u32) -> Vec<Self> {
        (0..count).map(|row| Self { row, number: row, instance: 0, draw: 0 }).collect()
    }
}

impl Attribute {
    /// With one value for each row.
    pub fn new(location: u32, values: Arc<[Lanes]>) -> Self {
        Self { location, values, divisor: 0, first: 0 }
    }

    fn value(&self, vertex: VertexId) -> Option<Lanes> {
        let element = vertex.instance.checked_div(self.divisor).unwrap_or(vertex.row);
        self.values.get(element.checked_sub(self.first)? as usize).copied()
    }
}

/// What a vertex shader gives.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vertex {
    /// In clip space.
    pub position: [f32; 4],
    pub point_size: f32,
    pub clip_distances: Vec<f32>,
    pub cull_distances: Vec<f32>,
    /// By location.
    pub varyings: Vec<Lanes>,
}

impl Vertex {
    #[inline]
    pub(super) fn varying(&self, location: u32) -> Lanes {
        self.varyings.get(location as usize).copied().unwrap_or_default()
    }
}

/// No device has this many locations; the cap keeps a wild one from taking all memory.
pub(crate) const MOST_LOCATIONS: u32 = 4096;

/// The coordinates of the `index`th cell of a grid, with x varying fastest.
fn cell(index: u64, size: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = size.map(u64::from);
    [index % width, index / width % height, index / width / height].map(|coordinate| coordinate as u32)
}

fn volume(size: [u32; 3]) -> u64 {
    size.into_iter().fold(1, |volume, extent| volume.saturating_mul(extent.into()))
}

impl Wave<'_> {
    /// The observer numbers the invocations from `first`.
    fn run_observed(
        &mut self,
        first: usize,
        resources: &mut Memory<'_>,
        observer: &mut Option<Observer<'_>>,
    ) -> Result<(), Trap> {
        let mut watcher = observer.as_mut().map(|observer| {
            move |wave: &Wave<'_>, value: Value, seen: Value| {
                for invocation in (0..wave.width()).filter(|&it| wave.is_running(it)) {
                    observer(first + invocation, value, wave.vector(seen, invocation));
                }
            }
        });
        self.run(resources, watcher.as_mut().map(|watcher| watcher as Watcher<'_>))
    }
}

impl Program<'_> {
    pub fn workgroup_size(&self, resources: &Resources) -> [u32; 3] {
        let layout = &self.module.layout;
        std::array::from_fn(|axis| {
            let chosen = layout.workgroup_size_ids[axis].and_then(|id| resources.specialization.get(&id).copied());
            chosen.unwrap_or(layout.workgroup_size.map_or(1, |size| size[axis]))
        })
    }

    /// Runs a compute shader for a grid of workgroups, one after another.
    pub fn dispatch(&self, workgroups: [u32; 3], resources: &mut Memory<'_>) -> Result<(), Trap> {
        self.run_workgroups(
            &mut (0..volume(workgroups)).map(|index| cell(index, workgroups)),
            workgroups,
            resources,
            None,
        )
    }

    /// Runs the `chosen` ones of a grid of workgroups. The observer numbers each invocation within its workgroup.
    pub fn run_workgroups(
        &self,
        chosen: &mut dyn Iterator<Item = [u32; 3]>,
        workgroups: [u32; 3],
        resources: &mut Memory<'_>,
        mut observer: Option<Observer<'_>>,
    ) -> Result<(), Trap> {
        let size = self.workgroup_size(resources);
        let mut wave = Wave::new(self, volume(size).try_into().map_err(|_| Trap::TooLarge)?)?;
        for workgroup in chosen {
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
            wave.run_observed(0, resources, &mut observer)?;
        }
        Ok(())
    }

    /// Runs a vertex shader. A missing attribute is (0, 0, 0, 1). The observer numbers each run by its place in `ids`.
    pub fn shade_vertices(
        &self,
        ids: &[VertexId],
        attributes: &[Attribute],
        resources: &mut Memory<'_>,
        mut observer: Option<Observer<'_>>,
    ) -> Result<Vec<Vertex>, Trap> {
        let mut wave = Wave::for_batches(self, ids.len())?;
        let mut vertices = Vec::with_capacity(ids.len());
        for batch in ids.chunks(wave.width()) {
            wave.start(batch.len());
            for port in &self.inputs {
                let attribute = attributes.iter().find(|attribute| port.place == Place::Location(attribute.location));
                let missing = [0, 0, 0, port.ty.scalar.lane_from_int(1)];
                for (invocation, &id) in batch.iter().enumerate() {
                    let lanes = match port.place {
                        Place::System(SystemValue::VertexIndex) => [id.number; 4],
                        Place::System(SystemValue::InstanceId | SystemValue::InstanceIndex) => [id.instance; 4],
                        Place::System(SystemValue::DrawIndex) => [id.draw; 4],
                        Place::System(_) => [0; 4],
                        Place::Location(_) => attribute.and_then(|it| it.value(id)).unwrap_or(missing),
                    };
                    wave.set_input(port, invocation, lanes);
                }
            }
            wave.run_observed(vertices.len(), resources, &mut observer)?;
            vertices.extend((0..batch.len()).map(|invocation| self.vertex(&wave, invocation)));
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
                Place::System(SystemValue::CullDistance) => vertex.cull_distances.push(f32::from_bits(lanes[0])),
                Place::Location(location @ ..MOST_LOCATIONS) => {
                    vertex.varyings.resize(vertex.varyings.len().max(location as usize + 1), [0; 4]);
                    let (shared, count) = (&mut vertex.varyings[location as usize], usize::from(port.ty.lanes));
                    shared[port.component.into()..][..count].copy_from_slice(&lanes[..count]);
                }
                _ => {}
            }
        }
        vertex
    }
}
