//! Draws one program on a quad that fills the picture.

use std::sync::{Mutex, OnceLock, PoisonError};

use base::Stage;
use nir::Module;
use nir::interface::{Reflection, reflect};

use crate::blame::{Blame, Culprit};
use crate::inputs::{CORNERS, Feeder};
use crate::interpreter::{Attribute, Observer, Primitives, Program, Region, Resources, Topology, Trap, Vertex};
use crate::{Drawing, Error, Pixel, Workers};

/// The rows that a worker takes at a time.
const BAND: u32 = 8;
/// The instructions that a pixel may run.
const MOST_STEPS: u64 = 1_000_000;
const MOST_LOCATIONS: u32 = 4096;

/// A fragment shader, and the vertex shader that it was linked with, if any.
#[derive(Clone, Copy)]
pub struct Stages<'m> {
    pub vertex: Option<&'m Module>,
    pub fragment: &'m Module,
}

/// A fragment shader with all that it needs.
pub struct Quad<'m> {
    program: Program<'m>,
    vertices: Vec<Vertex>,
    resources: Resources,
    size: [u32; 2],
    location: u32,
}

impl<'m> Quad<'m> {
    /// It will draw the output at `location`, or else the first.
    pub fn new(stages: Stages<'m>, feeder: &mut Feeder<'_>, location: Option<u32>) -> Result<Self, Error> {
        let interface = reflect(stages.fragment);
        let mut resources = Resources::default();
        feeder.bind(&interface, &mut resources)?;
        let vertices = match stages.vertex {
            Some(shader) => shade_corners(shader, feeder, &mut resources)?,
            None => plain_corners(&interface, feeder)?,
        };
        let location = choose_output(&interface, location).ok_or(Error::NoOutput(location))?;
        let mut program = Program::new(stages.fragment).map_err(|trap| Error::Trap(Stage::Fragment, trap))?;
        program.step_budget = MOST_STEPS;
        Ok(Self { program, vertices, resources, size: feeder.size(), location })
    }

    fn draw_region(
        &self,
        region: &Region,
        observer: Option<Observer<'_>>,
        mut put: impl FnMut([u32; 2], Pixel),
    ) -> Result<(), Trap> {
        let quad = Primitives { topology: Topology::Triangles, vertices: &self.vertices, indices: &[0, 1, 2, 2, 1, 3] };
        // Each region gets its own copy, so that what a shader writes to buffers never depends on the threads.
        self.program.rasterize(quad, region, &mut self.resources.clone(), observer, |fragment| {
            put(fragment.pixel, fragment.output(self.location).map_or(Pixel::Empty, Pixel::of));
        })
    }

    /// Each row is a step of progress. After a trap, no pixel counts as finished: each further band could take as long
    /// to give up.
    pub fn draw(&self, workers: &dyn Workers) -> Drawing {
        let [width, height] = self.size;
        let mut pixels = vec![Pixel::Empty; width as usize * height as usize];
        let trap = OnceLock::new();
        let bands = Mutex::new(pixels.chunks_mut((width * BAND) as usize).zip((0..).step_by(BAND as usize)));
        let next_band = || bands.lock().unwrap_or_else(PoisonError::into_inner).next().filter(|_| trap.get().is_none());
        workers.share(height.div_ceil(BAND) as usize, &|| {
            while let Some((band, first)) = next_band() {
                let region = Region { viewport: self.size, columns: 0..width, rows: first..height.min(first + BAND) };
                let put = |[x, y]: [u32; 2], pixel| band[((y - first) * width + x) as usize] = pixel;
                if let Err(found) = self.draw_region(&region, None, put) {
                    _ = trap.set(found);
                }
                workers.advance(region.rows.len() as u64);
            }
        });
        if trap.get().is_some() {
            pixels.fill(Pixel::Unfinished);
        }
        Drawing { size: self.size, pixels, trap: trap.into_inner() }
    }

    /// Runs both shaders again on some pixels, and sees where `narrow` strays from this one.
    pub fn blame(&self, narrow: &Self, pixels: &[[u32; 2]]) -> Vec<Culprit> {
        let mut blame = Blame::new(&self.program.module().body, &narrow.program.module().body);
        for &[x, y] in pixels {
            let region = Region { viewport: self.size, columns: x..x + 1, rows: y..y + 1 };
            blame.start_runs();
            // Both have drawn these pixels to the end before.
            _ = self.draw_region(&region, Some(&mut |_, value, result| blame.see_wide(value, result)), |_, _| {});
            _ = narrow.draw_region(&region, Some(&mut |_, value, result| blame.see_narrow(value, result)), |_, _| {});
        }
        blame.culprits()
    }
}

fn shade_corners(shader: &Module, feeder: &mut Feeder<'_>, resources: &mut Resources) -> Result<Vec<Vertex>, Error> {
    let interface = reflect(shader);
    feeder.bind(&interface, resources)?;
    let corners = feeder.corners(&interface)?.into_iter();
    let attributes: Vec<_> = corners.map(|(location, values)| Attribute { location, values: values.into() }).collect();
    let shaded = Program::new(shader).and_then(|program| program.shade_vertices(CORNERS.len(), &attributes, resources));
    shaded.map_err(|trap| Error::Trap(Stage::Vertex, trap))
}

/// The vertices for a fragment shader that has no vertex shader.
fn plain_corners(fragment: &Reflection, feeder: &mut Feeder<'_>) -> Result<Vec<Vertex>, Error> {
    let locations = feeder.corners(fragment)?;
    let count = locations.keys().last().map_or(0, |last| last.min(&MOST_LOCATIONS) + 1);
    let vertex = |(corner, [x, y]): (usize, [f64; 2])| Vertex {
        position: [2.0 * x - 1.0, 2.0 * y - 1.0, 0.0, 1.0].map(|coordinate| coordinate as f32),
        varyings: (0..count).map(|at| locations.get(&at).map_or([0; 4], |corners| corners[corner])).collect(),
        ..Vertex::default()
    };
    Ok(CORNERS.into_iter().enumerate().map(vertex).collect())
}

fn choose_output(fragment: &Reflection, wanted: Option<u32>) -> Option<u32> {
    let outputs = fragment.outputs.iter().filter(|output| output.is_used);
    let placed = outputs.filter_map(|output| Some((output.field.location?, output.location_count)));
    let written = placed.flat_map(|(first, count)| first..first + count);
    written.filter(|&location| wanted.is_none_or(|wanted| wanted == location)).min()
}
