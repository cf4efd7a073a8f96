//! Draws one program on a quad that fills the picture.

use std::sync::Arc;

use base::Stage;
use nir::interface::Reflection;

use crate::inputs::{CORNERS, Feeder};
use crate::interpreter::{Attribute, Fragment, MOST_LOCATIONS, Resources, Vertex};
use crate::raster::{Region, Topology, View};
use crate::{Bound, Call, Drawing, Error, Mesh, Pipeline, Pixel, Site, Stopped, Vertices, Workers, try_map};

/// The rows that a worker takes at a time.
const BAND: u32 = 8;

/// A program with all that it needs.
pub struct Quad<'m> {
    pub call: Call<'m>,
    /// The output that is drawn.
    pub location: u32,
    size: [u32; 2],
}

impl<'m> Quad<'m> {
    /// It will draw the output at `location`, or else the first.
    pub fn new(pipeline: &Pipeline<'m>, feeder: &mut Feeder<'_>, location: Option<u32>) -> Result<Self, Error> {
        let call = Self::call(pipeline, feeder)?;
        let location = choose_output(&pipeline.fragment.interface, location).ok_or(Error::NoOutput(location))?;
        Ok(Self { call, location, size: feeder.size() })
    }

    /// The draw alone, which needs no output.
    pub fn call(pipeline: &Pipeline<'m>, feeder: &mut Feeder<'_>) -> Result<Call<'m>, Error> {
        let fragment = &pipeline.fragment;
        let mut resources = Resources::default();
        pipeline.shaders().try_for_each(|shader| feeder.bind(&shader.interface, &mut resources))?;
        let resources = Arc::new(resources);
        let vertices = match &pipeline.vertex {
            Some(shader) => {
                let attribute = |(location, values): (u32, [_; 4])| Attribute::new(location, values.into());
                let attributes = feeder.corners(&shader.interface)?.into_iter().map(attribute).collect();
                Vertices::Shaded(Bound { program: shader.program.clone(), resources: resources.clone() }, attributes)
            }
            None => Vertices::Given(plain_corners(&fragment.interface, feeder)?),
        };
        let mesh = Mesh {
            topology: Topology::Triangles,
            numbers: vec![0, 1, 2, 3],
            corners: vec![0, 1, 2, 2, 1, 3],
            draw_id: 0,
        };
        Ok(Call {
            placing: None,
            vertices,
            fragment: Bound { program: fragment.program.clone(), resources },
            mesh: Arc::new(mesh),
            instances: 0..1,
            view: View::whole(feeder.size()),
        })
    }

    /// Each row is a step of progress.
    pub fn draw(&self, workers: &dyn Workers) -> Result<Drawing, Stopped> {
        let [width, height] = self.size;
        let vertices = self.call.all_vertices()?;
        let shapes = self.call.shapes(&vertices);
        let mut pixels = vec![Pixel::Empty; width as usize * height as usize];
        let bands = pixels.chunks_mut((width * BAND) as usize).zip((0..).step_by(BAND as usize)).collect();
        try_map(workers, bands, &|(band, first): (&mut [Pixel], u32)| {
            let region = Region { columns: 0..width, rows: first..height.min(first + BAND) };
            let mut fragments = self.call.fragments(band.len())?;
            let mut put = |fragment: Fragment<'_>| {
                let [x, y] = fragment.pixel;
                band[((y - first) * width + x) as usize] =
                    fragment.output(self.location).map_or(Pixel::Empty, Pixel::of);
            };
            fragments.draw(&shapes, &region, &mut put).map_err(Stopped::in_stage(Stage::Fragment))?;
            workers.advance(region.rows.len() as u64);
            Ok(())
        })?;
        Ok(Drawing::new(self.size, pixels))
    }

    /// For each pixel, the triangle that covers it, or else the first.
    pub fn sites(&self, pixels: &[[u32; 2]]) -> Result<Vec<Site>, Stopped> {
        let vertices = self.call.all_vertices()?;
        let shapes = self.call.shapes(&vertices);
        let site = |&pixel: &[u32; 2]| {
            let covering = shapes.iter().rfind(|shape| shape.covers(pixel));
            Site { primitive: covering.map(|shape| shape.id).unwrap_or_default(), pixel }
        };
        Ok(pixels.iter().map(site).collect())
    }
}

/// The vertices for a fragment shader that has no vertex shader.
fn plain_corners(fragment: &Reflection, feeder: &mut Feeder<'_>) -> Result<Arc<[Vertex]>, Error> {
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
