//! Turning points and triangles into quads of fragments, and running a fragment shader on them.
//!
//! Pixel (0, 0) is at (-1, -1) in clip space, depth maps -1..1 to 0..1, and a counter-clockwise triangle faces the
//! front, all as in OpenGL. As in Vulkan, a flat varying comes from the first vertex. Depth is neither clipped nor
//! tested.

use std::ops::Range;

use base::{Interpolation, SystemValue, Value, Vector};

use super::program::{Place, Port};
use super::wave::{Watcher, Wave};
use super::{Lanes, Program, Resources, Trap, Vertex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    Points,
    Triangles,
}

/// What to draw.
#[derive(Clone, Copy, Debug)]
pub struct Primitives<'v> {
    pub topology: Topology,
    pub vertices: &'v [Vertex],
    /// One for each point, or three for each triangle.
    pub indices: &'v [u32],
}

/// The pixels to draw, out of a viewport. Threads can share a picture by taking a region each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub viewport: [u32; 2],
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

impl Region {
    pub fn whole(viewport: [u32; 2]) -> Self {
        Self { viewport, columns: 0..viewport[0], rows: 0..viewport[1] }
    }

    /// Homogeneous window coordinates: x and y in pixels, each still multiplied by w.
    fn to_window(&self, vertex: &Vertex) -> [f64; 3] {
        let ([x, y, _, w], [width, height]) = (vertex.position.map(f64::from), self.viewport.map(f64::from));
        [(x + w) * width / 2.0, (y + w) * height / 2.0, w]
    }
}

/// Sees a pixel, an instruction that has just run for it, and the instruction's value.
pub type Observer<'o> = &'o mut dyn FnMut([u32; 2], Value, Vector);

/// A fragment that was not discarded.
pub struct Fragment<'w> {
    pub pixel: [u32; 2],
    wave: &'w Wave<'w>,
    invocation: usize,
}

impl Fragment<'_> {
    /// `None` if the shader has no store to this location.
    pub fn output(&self, location: u32) -> Option<Vector> {
        let port = self.wave.program.outputs.iter().find(|port| port.place == Place::Location(location))?;
        Some(self.wave.output(port, self.invocation))
    }
}

/// A primitive, set up for one viewport.
struct Shape<'v> {
    index: u32,
    vertices: [&'v Vertex; 3],
    /// The least and greatest x and y, in pixels.
    bounds: [[f64; 2]; 2],
    /// For a triangle, the function `a x + b y + c` that is zero on the edge opposite each vertex and positive inside.
    edges: Option<[[f64; 3]; 3]>,
    is_front_facing: bool,
}

/// Where a pixel's centre is in a shape.
#[derive(Clone, Copy, Default)]
struct Sample {
    is_covered: bool,
    /// The share of each vertex, with perspective.
    weights: [f64; 3],
    w: f64,
}

impl<'v> Shape<'v> {
    fn point(index: u32, vertex: &'v Vertex, region: &Region) -> Option<Self> {
        let ([x, y, w], radius) = (region.to_window(vertex), f64::from(vertex.point_size.max(1.0)) / 2.0);
        let bounds = [x, y].map(|centre| [centre / w - radius, centre / w + radius]);
        (w > 0.0).then_some(Self { index, vertices: [vertex; 3], bounds, edges: None, is_front_facing: true })
    }

    /// Edge functions in homogeneous coordinates need no clipping, even for a vertex behind the eye.
    fn triangle(index: u32, vertices: [&'v Vertex; 3], region: &Region) -> Option<Self> {
        let corners = vertices.map(|vertex| region.to_window(vertex));
        let cross = |a: [f64; 3], b: [f64; 3]| [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]);
        let edges = [(1, 2), (2, 0), (0, 1)].map(|(from, to)| cross(corners[from], corners[to]));
        let area: f64 = edges[0].iter().zip(corners[0]).map(|(a, b)| a * b).sum();
        let bounds = [0, 1].map(|axis| match corners.iter().all(|corner| corner[2] > 0.0) {
            true => {
                let [a, b, c] = corners.map(|corner| corner[axis] / corner[2]);
                [a.min(b).min(c), a.max(b).max(c)]
            }
            false => [0.0, f64::INFINITY],
        });
        let edges = Some(edges.map(|edge| edge.map(|factor| factor * area.signum())));
        area.is_normal().then_some(Self { index, vertices, bounds, edges, is_front_facing: area > 0.0 })
    }

    fn sample(&self, pixel: [u32; 2]) -> Sample {
        let [x, y] = pixel.map(|index| f64::from(index) + 0.5);
        let (is_inside, distances) = match self.edges {
            None => {
                (self.bounds.iter().zip([x, y]).all(|(&[low, high], at)| (low..high).contains(&at)), [1.0, 0.0, 0.0])
            }
            Some(edges) => {
                let distances = edges.map(|[a, b, c]| a * x + b * y + c);
                // A centre on an edge goes to just one of the two triangles that share it.
                let is_inside =
                    edges.iter().zip(distances).all(|(&[a, b, _], distance)| (distance, a, b) > (0.0, 0.0, 0.0));
                (is_inside, distances)
            }
        };
        let scale = 1.0 / distances.iter().sum::<f64>();
        let weights = distances.map(|distance| distance * scale);
        let is_clipped =
            (0..self.vertices[0].clip_distances.len()).any(|plane| self.clip_distance(plane, weights) < 0.0);
        Sample {
            is_covered: is_inside && !is_clipped,
            weights,
            w: mix(self.vertices.map(|it| it.position[3]), weights),
        }
    }

    fn clip_distance(&self, plane: usize, weights: [f64; 3]) -> f64 {
        mix(self.vertices.map(|vertex| vertex.clip_distances.get(plane).copied().unwrap_or(0.0)), weights)
    }

    fn set_varying(&self, wave: &mut Wave<'_>, port: &Port, location: u32, samples: &[Sample]) {
        let corners = self.vertices.map(|vertex| vertex.varyings.get(location as usize).copied().unwrap_or_default());
        let is_flat = port.interpolation == Interpolation::Flat || !port.ty.scalar.is_float();
        for (invocation, sample) in samples.iter().enumerate() {
            let mut weights = sample.weights;
            if port.interpolation == Interpolation::NoPerspective {
                weights = [0, 1, 2].map(|at| weights[at] * f64::from(self.vertices[at].position[3]) / sample.w);
            }
            let mut lanes = corners[0];
            for lane in 0..if is_flat { 0 } else { port.ty.lanes.into() } {
                lanes[lane] = (mix(corners.map(|corner| f32::from_bits(corner[lane])), weights) as f32).to_bits();
            }
            wave.set_input(port, invocation, lanes);
        }
    }

    /// `element` counts through a system value that is an array.
    fn system_value(&self, system: SystemValue, element: usize, pixel: [u32; 2], sample: &Sample) -> Lanes {
        let floats = |numbers: [f64; 4]| numbers.map(|number| (number as f32).to_bits());
        let [x, y] = pixel.map(|index| f64::from(index) + 0.5);
        match system {
            SystemValue::FragCoord => {
                let z = mix(self.vertices.map(|vertex| vertex.position[2]), sample.weights);
                floats([x, y, (z / sample.w + 1.0) / 2.0, 1.0 / sample.w])
            }
            SystemValue::PointCoord => {
                let [[left, right], [first, last]] = self.bounds;
                floats([(x - left) / (right - left), (y - first) / (last - first), 0.0, 0.0])
            }
            SystemValue::ClipDistance => floats([self.clip_distance(element, sample.weights); 4]),
            SystemValue::SamplePosition => floats([0.5; 4]),
            SystemValue::FrontFacing => [self.is_front_facing.into(); 4],
            SystemValue::HelperInvocation => [(!sample.is_covered).into(); 4],
            SystemValue::SampleMask => [sample.is_covered.into(); 4],
            SystemValue::PrimitiveId => [self.index; 4],
            SystemValue::FragSize | SystemValue::FragInvocationCount => [1; 4],
            _ => [0; 4],
        }
    }
}

/// A value that is the same at all three corners comes out exactly.
#[inline]
fn mix(corners: [f32; 3], weights: [f64; 3]) -> f64 {
    let [a, b, c] = corners.map(f64::from);
    if a == b && a == c { a } else { a * weights[0] + b * weights[1] + c * weights[2] }
}

/// Quads of one shape that wait until they fill a wave.
struct Batch<'b, 'o> {
    wave: Wave<'b>,
    samples: Vec<Sample>,
    region: &'b Region,
    resources: &'b mut Resources,
    observer: Option<Observer<'o>>,
    sink: &'b mut dyn FnMut(Fragment<'_>),
}

impl Batch<'_, '_> {
    fn draw(&mut self, shape: &Shape<'_>) -> Result<(), Trap> {
        let quad_starts = |[low, high]: [f64; 2], within: &Range<u32>| {
            ((low as u32).max(within.start) & !1..(high.ceil() as u32).min(within.end)).step_by(2)
        };
        for y in quad_starts(shape.bounds[1], &self.region.rows) {
            for x in quad_starts(shape.bounds[0], &self.region.columns) {
                let pixels = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]];
                let samples = pixels.map(|pixel| shape.sample(pixel));
                if samples.iter().any(|sample| sample.is_covered) {
                    self.wave.pixels[self.samples.len()..][..4].copy_from_slice(&pixels);
                    self.samples.extend(samples);
                }
                if self.samples.len() == self.wave.width() {
                    self.shade(shape)?;
                }
            }
        }
        self.shade(shape)
    }

    fn shade(&mut self, shape: &Shape<'_>) -> Result<(), Trap> {
        let Self { wave, samples, region, .. } = self;
        wave.start(samples.len());
        for (invocation, sample) in samples.iter_mut().enumerate() {
            let [x, y] = wave.pixels[invocation];
            sample.is_covered &= region.columns.contains(&x) && region.rows.contains(&y);
            wave.is_helper[invocation] = !sample.is_covered;
        }
        let inputs = &wave.program.inputs;
        for (index, port) in inputs.iter().enumerate() {
            match port.place {
                Place::Location(location) => shape.set_varying(wave, port, location, samples),
                Place::System(system) => {
                    let element = inputs[..index].iter().filter(|earlier| earlier.place == port.place).count();
                    for (invocation, sample) in samples.iter().enumerate() {
                        wave.set_input(
                            port,
                            invocation,
                            shape.system_value(system, element, wave.pixels[invocation], sample),
                        );
                    }
                }
            }
        }
        let mut watcher = self.observer.as_mut().map(|observer| {
            move |wave: &Wave<'_>, value| {
                for invocation in (0..wave.width()).filter(|&it| wave.is_running(it) && !wave.is_helper[it]) {
                    observer(wave.pixels[invocation], value, wave.vector(value, invocation));
                }
            }
        });
        wave.run(self.resources, watcher.as_mut().map(|watcher| watcher as Watcher<'_>))?;
        for invocation in (0..samples.len()).filter(|&it| !wave.is_helper[it] && !wave.was_discarded(it)) {
            (self.sink)(Fragment { pixel: wave.pixels[invocation], wave, invocation });
        }
        samples.clear();
        Ok(())
    }
}

impl Program<'_> {
    /// Runs a fragment shader on every pixel of `region` that a primitive covers, and hands `sink` the fragments in
    /// the order of their primitives. To observe a single pixel, make it the region.
    pub fn rasterize(
        &self,
        primitives: Primitives<'_>,
        region: &Region,
        resources: &mut Resources,
        observer: Option<Observer<'_>>,
        mut sink: impl FnMut(Fragment<'_>),
    ) -> Result<(), Trap> {
        let wave = Wave::for_batches(self, region.columns.len().saturating_mul(region.rows.len()))?;
        let mut batch = Batch { wave, samples: Vec::new(), region, resources, observer, sink: &mut sink };
        let vertex = |index: u32| primitives.vertices.get(index as usize);
        let shape = |index: u32, corners: &[u32]| match *corners {
            [a, b, c] => Shape::triangle(index, [vertex(a)?, vertex(b)?, vertex(c)?], region),
            _ => Shape::point(index, vertex(corners[0])?, region),
        };
        let corners = primitives.indices.chunks_exact(if primitives.topology == Topology::Points { 1 } else { 3 });
        (0..).zip(corners).filter_map(|(index, corners)| shape(index, corners)).try_for_each(|shape| batch.draw(&shape))
    }
}
