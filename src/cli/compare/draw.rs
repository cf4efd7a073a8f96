//! Draws one program over the whole picture, on all cores.

use std::num::NonZeroUsize;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;

use analysis::blame::{Blame, Culprit};
use base::Vector;
use indicatif::ProgressBar;
use simulate::interpreter::{self, Attribute, Observer, Primitives, Region, Resources, Topology, Trap, Vertex};

use super::Args;
use super::inputs::{CORNERS, Inputs};
use super::picture::Picture;
use crate::{Module, Program, Stage};

/// The rows that a thread takes at a time.
const BAND: u32 = 8;
/// The instructions that a pixel may run.
const MOST_STEPS: u64 = 1_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Pixel {
    /// No triangle covers it, or it was discarded.
    Empty,
    /// The shader did not get to its end.
    Unfinished,
    Colour([f32; 4]),
}

pub struct Drawing {
    pub size: [u32; 2],
    /// With the bottom row first.
    pub pixels: Vec<Pixel>,
    pub trap: Option<Trap>,
}

/// A fragment shader with all that it needs.
pub struct Scene<'s> {
    pub module: &'s Module,
    program: interpreter::Program<'s>,
    vertices: Vec<Vertex>,
    resources: Resources,
    size: [u32; 2],
    location: u32,
}

impl Pixel {
    pub const NAN_COLOUR: [u8; 3] = [255, 0, 255];

    fn of(output: Vector) -> Self {
        let scale = if output.ty.scalar.is_float() { 1.0 } else { 255.0 };
        let mut colour = [0.0, 0.0, 0.0, 1.0];
        colour.iter_mut().zip(output.floats()).for_each(|(channel, number)| *channel = (number / scale) as f32);
        Self::Colour(colour)
    }

    pub fn has(self, test: fn(f32) -> bool) -> bool {
        matches!(self, Self::Colour(colour) if colour.into_iter().any(test))
    }
}

impl Drawing {
    pub fn picture(&self) -> Picture {
        Picture::from_bottom_up(self.size, &self.pixels, |&pixel| match pixel {
            Pixel::Empty => [64; 3],
            Pixel::Colour([red, green, blue, _]) if !pixel.has(f32::is_nan) => {
                [red, green, blue].map(|it| (it * 255.0).round() as u8)
            }
            _ => Pixel::NAN_COLOUR,
        })
    }
}

impl<'s> Scene<'s> {
    pub fn new(stages: &'s Program, inputs: &mut Inputs<'_>, args: &Args) -> Result<Self, String> {
        let module = stages.module(Stage::Fragment).ok_or("there is no fragment shader")?;
        let (interface, mut resources) = (module.reflect().0, Resources::default());
        let failure = |module: &Module, trap: Trap| format!("cannot run {}: {trap}", module.name);
        inputs.bind(&interface, &mut resources)?;
        let vertices = match stages.module(Stage::Vertex) {
            Some(shader) => {
                let interface = shader.reflect().0;
                inputs.bind(&interface, &mut resources)?;
                let corners = inputs.corners(&interface)?.into_iter();
                let attributes: Vec<_> =
                    corners.map(|(location, values)| Attribute { location, values: values.into() }).collect();
                let program = interpreter::Program::new(&shader.code);
                program
                    .and_then(|it| it.shade_vertices(4, &attributes, &mut resources))
                    .map_err(|trap| failure(shader, trap))?
            }
            None => {
                let locations = inputs.corners(&interface)?;
                let count = locations.keys().last().map_or(0, |last| last.min(&4096) + 1);
                let vertex = |(corner, [x, y]): (usize, [f64; 2])| Vertex {
                    position: [2.0 * x - 1.0, 2.0 * y - 1.0, 0.0, 1.0].map(|it| it as f32),
                    varyings: (0..count)
                        .map(|at| locations.get(&at).map_or([0; 4], |corners| corners[corner]))
                        .collect(),
                    ..Vertex::default()
                };
                CORNERS.into_iter().enumerate().map(vertex).collect()
            }
        };
        let outputs = interface
            .outputs
            .iter()
            .filter(|output| output.is_used)
            .filter_map(|it| Some((it.field.location?, it.location_count)));
        let mut written = outputs.flat_map(|(first, count)| first..first + count);
        let location = match args.location {
            Some(wanted) => {
                written.find(|&location| location == wanted).ok_or(format!("no output has location {wanted}"))?
            }
            None => written.min().ok_or(format!("{} writes no colour to compare", module.name))?,
        };
        let mut program = interpreter::Program::new(&module.code).map_err(|trap| failure(module, trap))?;
        program.step_budget = MOST_STEPS;
        Ok(Self { module, program, vertices, resources, size: args.size, location })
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

    /// After a trap, no pixel counts as finished: each further band could take as long to give up.
    pub fn draw(&self, threads: Option<NonZeroUsize>, progress: &ProgressBar) -> Drawing {
        let [width, height] = self.size;
        let (mut pixels, trap) = (vec![Pixel::Empty; width as usize * height as usize], OnceLock::new());
        let bands = Mutex::new(pixels.chunks_mut((width * BAND) as usize).zip((0..).step_by(BAND as usize)));
        let next_band = || bands.lock().unwrap_or_else(PoisonError::into_inner).next().filter(|_| trap.get().is_none());
        let work = || {
            while let Some((band, first)) = next_band() {
                let region = Region { viewport: self.size, columns: 0..width, rows: first..height.min(first + BAND) };
                let drawn =
                    self.draw_region(&region, None, |[x, y], pixel| band[((y - first) * width + x) as usize] = pixel);
                progress.inc(region.rows.len() as u64);
                _ = drawn.map_err(|found| trap.set(found));
            }
        };
        let threads = threads.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        thread::scope(|scope| {
            (1..threads.min(height.div_ceil(BAND) as usize))
                .for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, work));
            work();
        });
        if trap.get().is_some() {
            pixels.fill(Pixel::Unfinished);
        }
        Drawing { size: self.size, pixels, trap: trap.into_inner() }
    }

    /// Runs both shaders again on some pixels, and sees where `narrow` strays from this one.
    pub fn blame(&self, narrow: &Self, pixels: &[[u32; 2]]) -> Vec<Culprit> {
        let mut blame = Blame::new(&self.module.code.body, &narrow.module.code.body);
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
