//! Running a fragment shader on quads of pixels.

use base::{Interpolation, SystemValue, Value, Vector};

use super::program::{Place, Port};
use super::wave::{Watcher, Wave};
use super::{Lanes, Memory, Observer, Program, Trap};
use crate::raster::{PixelQuad, PrimitiveId, Region, Sample, Shape, mix};

/// A covered pixel whose shader has run, and did not discard it.
pub struct Fragment<'w> {
    pub primitive: PrimitiveId,
    pub pixel: [u32; 2],
    /// How many quads were pushed before its own.
    pub quad: usize,
    pub is_front_facing: bool,
    /// What the shader wrote, or else what was interpolated.
    pub depth: f32,
    wave: &'w Wave<'w>,
    invocation: usize,
}

impl Fragment<'_> {
    /// Each output that the shader has a store to, with its location.
    pub fn outputs(&self) -> impl Iterator<Item = (u32, Vector)> {
        let ports = &self.wave.program.outputs;
        let has_components = ports.iter().any(|port| port.component > 0);
        ports.iter().filter_map(move |port| match port.place {
            Place::Location(location) if has_components => Some((location, self.whole_location(port))),
            Place::Location(location) => Some((location, self.wave.output(port, self.invocation))),
            Place::System(_) => None,
        })
    }

    /// The lanes of all the outputs that share the location of `port`.
    fn whole_location(&self, port: &Port) -> Vector {
        let mut whole = Vector { ty: port.ty, lanes: [0; 4] };
        for part in self.wave.program.outputs.iter().filter(|it| it.place == port.place) {
            let end = part.component + part.ty.lanes;
            whole.lanes[part.component.into()..end.into()]
                .copy_from_slice(self.wave.output(part, self.invocation).as_slice());
            whole.ty.lanes = whole.ty.lanes.max(end);
        }
        whole
    }

    pub fn output(&self, location: u32) -> Option<Vector> {
        self.outputs().find_map(|(at, output)| (at == location).then_some(output))
    }
}

/// Quads that wait until they fill a wave. They may be of many shapes, so small triangles cost little more than large.
pub struct Fragments<'f> {
    wave: Wave<'f>,
    waiting: Vec<(&'f Shape<'f>, PixelQuad)>,
    quads_done: usize,
    memory: Memory<'f>,
}

impl<'f> Fragments<'f> {
    /// For about so many `pixels`.
    pub fn new(program: &'f Program<'f>, memory: Memory<'f>, pixels: usize) -> Result<Self, Trap> {
        Ok(Self { wave: Wave::for_batches(program, pixels)?, waiting: Vec::new(), quads_done: 0, memory })
    }

    /// Says whether [`Self::run`] must come before the next.
    #[must_use]
    pub fn push(&mut self, shape: &'f Shape<'f>, quad: PixelQuad) -> bool {
        self.waiting.push((shape, quad));
        4 * self.waiting.len() == self.wave.width()
    }

    /// Shades the waiting quads, and hands `sink` their fragments in order. The observer numbers each by its quad.
    pub fn run(&mut self, observer: Option<Observer<'_>>, sink: &mut dyn FnMut(Fragment<'_>)) -> Result<(), Trap> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        self.start();
        let Self { wave, waiting, quads_done, memory } = self;
        let first_quad = *quads_done;
        let mut watcher = observer.map(|observer| {
            move |wave: &Wave<'_>, value: Value, seen: Value| {
                for invocation in (0..wave.width()).filter(|&it| wave.is_running(it) && !wave.is_helper[it]) {
                    observer(first_quad + invocation / 4, value, wave.vector(seen, invocation));
                }
            }
        });
        wave.run(memory, watcher.as_mut().map(|watcher| watcher as Watcher<'_>))?;
        let depth_port = wave.program.depth_output();
        for invocation in (0..4 * waiting.len()).filter(|&it| !wave.is_helper[it] && !wave.was_discarded(it)) {
            let (shape, quad) = &waiting[invocation / 4];
            let written = depth_port.map(|port| wave.output(port, invocation).float(0) as f32);
            sink(Fragment {
                primitive: shape.id,
                pixel: wave.pixels[invocation],
                quad: first_quad + invocation / 4,
                is_front_facing: shape.is_front_facing,
                depth: written.unwrap_or(quad.samples[invocation % 4].depth),
                wave,
                invocation,
            });
        }
        *quads_done += waiting.len();
        waiting.clear();
        Ok(())
    }

    /// Shades every pixel of `region` that the shapes cover, in their order.
    pub fn draw(
        &mut self,
        shapes: &'f [Shape<'f>],
        region: &Region,
        sink: &mut dyn FnMut(Fragment<'_>),
    ) -> Result<(), Trap> {
        for shape in shapes {
            shape.for_each_quad(
                region,
                |_| true,
                |quad| if self.push(shape, quad) { self.run(None, sink) } else { Ok(()) },
            )?;
        }
        self.run(None, sink)
    }

    /// The resources, with whatever the shader wrote.
    pub fn into_memory(self) -> Memory<'f> {
        self.memory
    }

    fn start(&mut self) {
        let Self { wave, waiting, .. } = self;
        wave.start(4 * waiting.len());
        for (first, (_, quad)) in (0..).step_by(4).zip(&*waiting) {
            wave.pixels[first..][..4].copy_from_slice(&quad.pixels);
            wave.is_helper[first..][..4].copy_from_slice(&quad.samples.map(|sample| !sample.is_covered));
        }
        let inputs = &wave.program.inputs;
        for (index, port) in inputs.iter().enumerate() {
            let element = inputs[..index].iter().rev().take_while(|earlier| earlier.place == port.place).count();
            for (first, (shape, quad)) in (0..).step_by(4).zip(&*waiting) {
                let values = match port.place {
                    Place::Location(location) => varying(shape, port, location, &quad.samples),
                    Place::System(system) => {
                        [0, 1, 2, 3].map(|at| system_value(shape, system, element, quad.pixels[at], &quad.samples[at]))
                    }
                };
                for (invocation, lanes) in (first..).zip(values) {
                    wave.set_input(port, invocation, lanes);
                }
            }
        }
    }
}

fn varying(shape: &Shape<'_>, port: &Port, location: u32, samples: &[Sample; 4]) -> [Lanes; 4] {
    if port.interpolation == Interpolation::Flat || !port.ty.scalar.is_float() {
        return [shape.provoking_vertex().varying(location); 4];
    }
    let [a, b, c] = shape.vertices.map(|vertex| vertex.varying(location).map(f32::from_bits));
    let mut values = [[0; 4]; 4];
    for (lanes, sample) in values.iter_mut().zip(samples) {
        let mut weights = sample.weights;
        if port.interpolation == Interpolation::NoPerspective {
            weights = [0, 1, 2].map(|at| weights[at] * f64::from(shape.vertices[at].position[3]) / sample.w);
        }
        for lane in usize::from(port.component)..usize::from(port.component + port.ty.lanes) {
            lanes[lane] = (mix([a[lane], b[lane], c[lane]], weights) as f32).to_bits();
        }
    }
    values
}

/// `element` counts through a system value that is an array.
fn system_value(shape: &Shape<'_>, system: SystemValue, element: usize, pixel: [u32; 2], sample: &Sample) -> Lanes {
    let floats = |numbers: [f64; 4]| numbers.map(|number| (number as f32).to_bits());
    let [x, y] = pixel.map(|index| f64::from(index) + 0.5);
    match system {
        SystemValue::FragCoord => floats([x, y, sample.depth.into(), 1.0 / sample.w]),
        // As in Vulkan, it grows with the pixel's coordinates.
        SystemValue::PointCoord => {
            let [[left, right], [first, last]] = shape.bounds;
            floats([(x - left) / (right - left), (y - first) / (last - first), 0.0, 0.0])
        }
        SystemValue::ClipDistance => floats([shape.clip_distance(element, sample.weights); 4]),
        SystemValue::SamplePosition => floats([0.5; 4]),
        SystemValue::FrontFacing => [shape.is_front_facing.into(); 4],
        SystemValue::HelperInvocation => [(!sample.is_covered).into(); 4],
        SystemValue::SampleMask => [sample.is_covered.into(); 4],
        SystemValue::PrimitiveId => [shape.id.index; 4],
        SystemValue::FragSize | SystemValue::FragInvocationCount => [1; 4],
        _ => [0; 4],
    }
}
