//! One draw call, with all that it reads. It can be drawn whole, or run again at a few of its pixels.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use base::{Stage, Vector};

use crate::Stopped;
use crate::interpreter::{Attribute, Fragment, Fragments, Observer, Program, Resources, Vertex, VertexId};
use crate::raster::{PrimitiveId, Shape, Topology, View};

/// A shader with its uniforms and textures.
#[derive(Clone)]
pub struct Bound<'m> {
    pub program: Arc<Program<'m>>,
    pub resources: Arc<Resources>,
}

#[derive(Clone)]
pub enum Vertices<'m> {
    Shaded(Bound<'m>, Vec<Attribute>),
    /// One for each row, in place of a vertex shader.
    Given(Arc<[Vertex]>),
}

/// The primitives of one instance.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub topology: Topology,
    /// The `gl_VertexID` of each row of vertex data.
    pub numbers: Vec<u32>,
    /// The rows at the corners of each primitive in turn.
    pub corners: Vec<u32>,
    /// Its place in a multi-draw.
    pub draw_id: u32,
}

#[derive(Clone)]
pub struct Call<'m> {
    pub vertices: Vertices<'m>,
    pub fragment: Bound<'m>,
    pub mesh: Arc<Mesh>,
    pub instances: Range<u32>,
    pub view: View,
    /// With these, [`Call::shade`] runs the vertex shader a second time, for all but its varyings. So a caller can change the
    /// shader's own resources, and keep the primitives on their pixels.
    pub placing: Option<Arc<Resources>>,
}

/// One invocation of the fragment shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub primitive: PrimitiveId,
    pub pixel: [u32; 2],
}

/// What the shaders gave at a [`Site`].
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The primitive's corners in clip space. A point or a line repeats its last.
    pub positions: [[f32; 4]; 3],
    /// Each output, with its location. `None` if the fragment was discarded, or its primitive has collapsed.
    pub colours: Option<Vec<(u32, Vector)>>,
    pub depth: f32,
}

/// Who watches [`Call::shade`].
#[derive(Default)]
pub struct Observers<'o> {
    /// An invocation's number is three times the index of its site, plus its corner.
    pub vertex: Option<Observer<'o>>,
    /// An invocation's number is the index of its site.
    pub fragment: Option<Observer<'o>>,
}

impl Mesh {
    fn primitives(&self) -> Range<u32> {
        0..(self.corners.len() / self.topology.corners()) as u32
    }

    fn rows_of(&self, primitive: u32) -> [u32; 3] {
        let count = self.topology.corners();
        [0, 1, 2].map(|corner| self.corners[primitive as usize * count + corner.min(count - 1)])
    }

    fn vertex(&self, row: u32, instance: u32) -> VertexId {
        VertexId { row, number: self.numbers[row as usize], instance, draw: self.draw_id }
    }
}

impl<'m> Call<'m> {
    pub fn shader(&self, stage: Stage) -> Option<&Bound<'m>> {
        match (stage, &self.vertices) {
            (Stage::Vertex, Vertices::Shaded(shader, _)) => Some(shader),
            (Stage::Fragment, _) => Some(&self.fragment),
            _ => None,
        }
    }

    pub fn shader_mut(&mut self, stage: Stage) -> Option<&mut Bound<'m>> {
        match (stage, &mut self.vertices) {
            (Stage::Vertex, Vertices::Shaded(shader, _)) => Some(shader),
            (Stage::Fragment, _) => Some(&mut self.fragment),
            _ => None,
        }
    }

    fn run_vertices(&self, ids: &[VertexId], observer: Option<Observer<'_>>) -> Result<Vec<Vertex>, Stopped> {
        match &self.vertices {
            Vertices::Shaded(Bound { program, resources }, attributes) => program
                .shade_vertices(ids, attributes, &mut Cow::Borrowed(resources), observer)
                .map_err(Stopped::in_stage(Stage::Vertex)),
            Vertices::Given(vertices) => Ok(ids.iter().map(|id| vertices[id.row as usize].clone()).collect()),
        }
    }

    /// Every row of the first instance, then of the next.
    pub(crate) fn all_vertices(&self) -> Result<Vec<Vertex>, Stopped> {
        let rows = 0..self.mesh.numbers.len() as u32;
        let of_instance = |instance| rows.clone().map(move |row| self.mesh.vertex(row, instance));
        self.run_vertices(&self.instances.clone().flat_map(of_instance).collect::<Vec<_>>(), None)
    }

    /// The primitives that are not culled, in order, given [`Self::all_vertices`].
    pub(crate) fn shapes<'v>(&'v self, vertices: &'v [Vertex]) -> Vec<Shape<'v>> {
        let mut shapes = Vec::new();
        for (instance, vertices) in self.instances.clone().zip(vertices.chunks(self.mesh.numbers.len().max(1))) {
            shapes.extend(self.mesh.primitives().filter_map(|index| {
                let corners = self.mesh.rows_of(index).map(|row| &vertices[row as usize]);
                Shape::new(PrimitiveId { instance, index }, self.mesh.topology, corners, &self.view)
            }));
        }
        shapes
    }

    /// Its fragment shader, ready for about so many `pixels`.
    pub(crate) fn fragments(&self, pixels: usize) -> Result<Fragments<'_>, Stopped> {
        let Bound { program, resources } = &self.fragment;
        Fragments::new(program, Cow::Borrowed(resources), pixels).map_err(Stopped::in_stage(Stage::Fragment))
    }

    /// Runs both shaders at some sites, which may come from a call of the same draw with other shaders. If a primitive
    /// has since moved off its pixel, its varyings are extrapolated.
    pub fn shade(&self, sites: &[Site], observers: Observers<'_>) -> Result<Vec<Outcome>, Stopped> {
        let corners_of = |site: &Site| {
            self.mesh.rows_of(site.primitive.index).map(|row| self.mesh.vertex(row, site.primitive.instance))
        };
        let ids: Vec<_> = sites.iter().flat_map(corners_of).collect();
        let mut vertices = self.run_vertices(&ids, observers.vertex)?;
        if let (Some(placing), Vertices::Shaded(shader, attributes)) = (&self.placing, &self.vertices) {
            let placed = shader.program.shade_vertices(&ids, attributes, &mut Cow::Borrowed(placing), None);
            for (vertex, placed) in vertices.iter_mut().zip(placed.map_err(Stopped::in_stage(Stage::Vertex))?) {
                *vertex = Vertex { varyings: std::mem::take(&mut vertex.varyings), ..placed };
            }
        }
        let view = View { culls_front: false, culls_back: false, ..self.view };
        let mut outcomes = Vec::with_capacity(sites.len());
        let mut shapes = Vec::with_capacity(sites.len());
        for (index, (site, corners)) in sites.iter().zip(vertices.as_chunks::<3>().0).enumerate() {
            outcomes.push(Outcome { positions: corners.each_ref().map(|it| it.position), colours: None, depth: 0.0 });
            let shape = Shape::new(site.primitive, self.mesh.topology, corners.each_ref(), &view);
            shapes.extend(shape.map(|shape| (index, shape)));
        }

        let mut observer = observers.fragment.map(|observer| {
            let shapes = &shapes;
            move |quad: usize, value, result| observer(shapes[quad].0, value, result)
        });
        let mut keep = |fragment: Fragment<'_>| {
            let outcome = &mut outcomes[shapes[fragment.quad].0];
            outcome.colours = Some(fragment.outputs().collect());
            outcome.depth = fragment.depth;
        };
        let mut fragments = self.fragments(4 * shapes.len())?;
        for (count, (index, shape)) in (1..).zip(&shapes) {
            let pixel = sites[*index].pixel;
            let mut quad = shape.quad_at(pixel);
            quad.samples.iter_mut().zip(quad.pixels).for_each(|(sample, at)| sample.is_covered = at == pixel);
            if fragments.push(shape, quad) || count == shapes.len() {
                let observer = observer.as_mut().map(|observer| observer as Observer<'_>);
                fragments.run(observer, &mut keep).map_err(Stopped::in_stage(Stage::Fragment))?;
            }
        }
        Ok(outcomes)
    }
}
