//! Finds the pixels that a point, line or triangle covers, and where in it each lies.
//!
//! Pixel (0, 0) is at (-1, -1) in clip space, and depth runs from -1 to 1 there, as in OpenGL. Nothing is cut to the
//! view: edge functions in homogeneous coordinates hold even for a vertex behind the eye, and each pixel tests its depth.

use std::ops::Range;

use crate::interpreter::Vertex;

/// A GPU moves each vertex to a grid of this many steps to a pixel.
const SUBPIXELS: f64 = 256.0;
/// Within this many pixels of the origin, edge functions on that grid are exact.
const GRID_REACH: f64 = 131_072.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    Points,
    Lines,
    Triangles,
}

impl Topology {
    /// The vertices of one primitive.
    pub const fn corners(self) -> usize {
        match self {
            Self::Points => 1,
            Self::Lines => 2,
            Self::Triangles => 3,
        }
    }
}

/// The state between the vertex shader and the fragment shader.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// x, y, width and height, in pixels.
    pub viewport: [f64; 4],
    pub depth_range: [f64; 2],
    /// Whether what lies outside the near and far planes is left out.
    pub clips_depth: bool,
    /// Whether a flat varying comes from the last vertex, as in OpenGL, or from the first, as in Vulkan.
    pub flat_from_last: bool,
    pub front_is_clockwise: bool,
    pub culls_front: bool,
    pub culls_back: bool,
    pub line_width: f64,
    /// What is added to the depth of a triangle: this factor of its steepest slope, and this amount.
    pub depth_bias: [f64; 2],
}

impl View {
    /// Fills a picture, and leaves nothing out.
    pub fn whole([width, height]: [u32; 2]) -> Self {
        Self {
            viewport: [0, 0, width, height].map(f64::from),
            depth_range: [0.0, 1.0],
            clips_depth: false,
            flat_from_last: false,
            front_is_clockwise: false,
            culls_front: false,
            culls_back: false,
            line_width: 1.0,
            depth_bias: [0.0; 2],
        }
    }

    /// Homogeneous window coordinates: x and y in pixels, each still multiplied by w.
    pub(crate) fn to_window(self, [x, y, _, w]: [f64; 4]) -> [f64; 3] {
        let [left, bottom, width, height] = self.viewport;
        [(x + w) * width / 2.0 + left * w, (y + w) * height / 2.0 + bottom * w, w]
    }

    /// Where a position in front of the eye lands, on the grid.
    fn to_pixels(self, position: [f64; 4]) -> Option<[f64; 2]> {
        let [x, y, w] = self.to_window(position);
        (w > 0.0).then(|| [x, y].map(|it| (it / w * SUBPIXELS).round() / SUBPIXELS))
    }
}

/// Some pixels. Threads share a picture by taking a region each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

impl Region {
    pub fn whole([width, height]: [u32; 2]) -> Self {
        Self { columns: 0..width, rows: 0..height }
    }

    /// The part that lies in a rectangle: x, y, width and height.
    pub fn within(&self, [x, y, width, height]: [i32; 4]) -> Self {
        let cut = |range: &Range<u32>, start: i32, length: i32| {
            let clamp = |at: i64| at.clamp(range.start.into(), range.end.into()) as u32;
            clamp(start.into())..clamp(i64::from(start) + i64::from(length.max(0)))
        };
        Self { columns: cut(&self.columns, x, width), rows: cut(&self.rows, y, height) }
    }
}

/// Which primitive of a draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PrimitiveId {
    pub instance: u32,
    pub index: u32,
}

#[derive(Clone, Copy)]
enum Outline {
    /// It fills its bounds.
    Point,
    /// Its ends in pixels, and the shares of the two vertices in each end, divided by the end's w.
    Line { ends: [[f64; 2]; 2], shares: [[f64; 2]; 2], half_width: f64 },
    /// For each vertex, the function `a x + b y + c` that is zero on the opposite edge and positive inside, and the
    /// factor that makes it the vertex's weight.
    Triangle { edges: [[f64; 3]; 3], scales: [f64; 3] },
}

/// A primitive, set up for one view.
#[derive(Clone, Copy)]
pub struct Shape<'v> {
    pub id: PrimitiveId,
    pub is_front_facing: bool,
    /// A point or a line repeats its last.
    pub(crate) vertices: [&'v Vertex; 3],
    pub(crate) view: &'v View,
    /// The least and greatest x, then y, in pixels.
    pub(crate) bounds: [[f64; 2]; 2],
    outline: Outline,
    depth_bias: f64,
}

/// Where a pixel's centre is in a shape.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    pub is_covered: bool,
    pub depth: f32,
    /// The share of each vertex, with perspective.
    pub(crate) weights: [f64; 3],
    pub(crate) w: f64,
}

/// The pixels of a quad, from its lower left one.
const QUAD: [[u32; 2]; 4] = [[0, 0], [1, 0], [0, 1], [1, 1]];

/// Two by two pixels, which run together so that they have derivatives.
#[derive(Clone, Copy, Debug)]
pub struct PixelQuad {
    pub pixels: [[u32; 2]; 4],
    pub samples: [Sample; 4],
}

/// A value that is the same at all three corners comes out exactly.
#[inline]
pub(crate) fn mix(corners: [f32; 3], weights: [f64; 3]) -> f64 {
    let [a, b, c] = corners;
    if a == b && a == c {
        a.into()
    } else {
        f64::from(a) * weights[0] + f64::from(b) * weights[1] + f64::from(c) * weights[2]
    }
}

/// Positive in front of the near plane.
fn past_near([_, _, z, w]: [f64; 4]) -> f64 {
    z + w
}

/// How far along from `from` to `to` the near plane lies, and the position there.
fn cross_near(from: [f64; 4], to: [f64; 4]) -> (f64, [f64; 4]) {
    let along = past_near(from) / (past_near(from) - past_near(to));
    (along, std::array::from_fn(|lane| from[lane] + (to[lane] - from[lane]) * along))
}

fn bounds_of(places: impl Iterator<Item = Option<[f64; 2]>>, margin: f64) -> [[f64; 2]; 2] {
    let mut bounds = [[f64::INFINITY, f64::NEG_INFINITY]; 2];
    for place in places {
        let Some(place) = place else { return [[f64::NEG_INFINITY, f64::INFINITY]; 2] };
        for ([low, high], at) in bounds.iter_mut().zip(place) {
            (*low, *high) = (low.min(at - margin), high.max(at + margin));
        }
    }
    bounds
}

impl<'v> Shape<'v> {
    /// `None` if it is culled, or has no area or no place.
    pub fn new(id: PrimitiveId, topology: Topology, vertices: [&'v Vertex; 3], view: &'v View) -> Option<Self> {
        let positions = vertices.map(|vertex| vertex.position.map(f64::from));
        let is_culled_by = |plane: usize| {
            vertices.iter().all(|vertex| vertex.cull_distances.get(plane).is_some_and(|&distance| distance < 0.0))
        };
        if !positions.as_flattened().iter().all(|it| it.is_finite())
            || (0..vertices[0].cull_distances.len()).any(is_culled_by)
        {
            return None;
        }
        let bounds = [[0.0; 2]; 2];
        let blank =
            Self { id, is_front_facing: true, vertices, view, bounds, outline: Outline::Point, depth_bias: 0.0 };
        match topology {
            Topology::Points => {
                let radius = f64::from(vertices[0].point_size.max(1.0)) / 2.0;
                let centre = view.to_pixels(positions[0])?;
                Some(Self { bounds: bounds_of([Some(centre)].into_iter(), radius), ..blank })
            }
            Topology::Lines => blank.into_line([positions[0], positions[1]]),
            Topology::Triangles => blank.into_triangle(positions),
        }
    }

    fn into_line(self, [from, to]: [[f64; 4]; 2]) -> Option<Self> {
        let visible = |along: f64, end: [f64; 4]| match self.view.clips_depth && past_near(end) < 0.0 {
            true => cross_near(from, to),
            false => (along, end),
        };
        let [first, last] = [visible(0.0, from), visible(1.0, to)];
        let ends = [self.view.to_pixels(first.1)?, self.view.to_pixels(last.1)?];
        let shares = [first, last].map(|(along, [.., w])| [(1.0 - along) / w, along / w]);
        let half_width = self.view.line_width.round().max(1.0) / 2.0;
        let bounds = bounds_of(ends.into_iter().map(Some), half_width);
        (ends[0] != ends[1]).then_some(Self { bounds, outline: Outline::Line { ends, shares, half_width }, ..self })
    }

    fn into_triangle(mut self, positions: [[f64; 4]; 3]) -> Option<Self> {
        const SIDES: [(usize, usize); 3] = [(1, 2), (2, 0), (0, 1)];
        let view = self.view;
        // Each corner in homogeneous coordinates, and the factor by which those have been scaled.
        let corners = positions.map(|position| match view.to_pixels(position) {
            Some([x, y]) if x.abs().max(y.abs()) < GRID_REACH => ([x, y, 1.0], 1.0 / position[3]),
            _ => (view.to_window(position), 1.0),
        });
        let cross = |a: [f64; 3], b: [f64; 3]| SIDES.map(|(i, j)| a[i] * b[j] - a[j] * b[i]);
        let edges = SIDES.map(|(from, to)| cross(corners[from].0, corners[to].0));
        let area: f64 = edges[0].iter().zip(corners[0].0).map(|(a, b)| a * b).sum();
        self.is_front_facing = (area > 0.0) != view.front_is_clockwise;
        if !area.is_normal() || if self.is_front_facing { view.culls_front } else { view.culls_back } {
            return None;
        }
        let scales = corners.map(|(_, scale)| scale);
        self.outline = Outline::Triangle { edges: edges.map(|edge| edge.map(|it| it * area.signum())), scales };

        let is_visible = |position| !view.clips_depth || past_near(position) >= 0.0;
        let sides = SIDES.into_iter().map(|(from, to)| (positions[from], positions[to]));
        let crossings = sides.filter(|&(from, to)| is_visible(from) != is_visible(to));
        let visible = positions.into_iter().filter(|&position| is_visible(position));
        let outline = visible.chain(crossings.map(|(from, to)| cross_near(from, to).1));
        self.bounds = bounds_of(outline.map(|position| view.to_pixels(position)), 0.0);

        let slope = |axis: usize| (0..3).map(|at| edges[at][axis] * scales[at] * positions[at][2]).sum::<f64>() / area;
        let [near, far] = view.depth_range;
        let steepest = slope(0).abs().max(slope(1).abs()) * (far - near).abs() / 2.0;
        self.depth_bias = view.depth_bias[0] * steepest + view.depth_bias[1];
        Some(self)
    }

    /// The vertex that flat varyings come from.
    pub(crate) fn provoking_vertex(&self) -> &'v Vertex {
        self.vertices[if self.view.flat_from_last { 2 } else { 0 }]
    }

    /// Whether a place is inside, and a multiple of the weight of each vertex there.
    #[inline]
    fn locate(&self, [x, y]: [f64; 2]) -> (bool, [f64; 3]) {
        match &self.outline {
            Outline::Point => {
                (self.bounds.iter().zip([x, y]).all(|(&[low, high], at)| (low..high).contains(&at)), [1.0, 0.0, 0.0])
            }
            &Outline::Line { ends: [from, to], shares: [first, last], half_width } => {
                let (step, offset) = ([to[0] - from[0], to[1] - from[1]], [x - from[0], y - from[1]]);
                let major = usize::from(step[1].abs() > step[0].abs());
                let along = offset[major] / step[major];
                let aside = offset[1 - major] - along * step[1 - major];
                let is_inside = (0.0..1.0).contains(&along) && (-half_width..half_width).contains(&aside);
                let share = |vertex: usize| first[vertex] * (1.0 - along) + last[vertex] * along;
                (is_inside, [share(0), share(1), 0.0])
            }
            Outline::Triangle { edges, scales } => {
                let mut is_inside = true;
                let mut weights = [0.0; 3];
                for at in 0..3 {
                    let [a, b, c] = edges[at];
                    let distance = a * x + b * y + c;
                    // A centre on an edge goes to just one of the two triangles that share it.
                    is_inside &= distance > 0.0 || distance == 0.0 && (a, b) > (0.0, 0.0);
                    weights[at] = distance * scales[at];
                }
                (is_inside, weights)
            }
        }
    }

    #[inline]
    fn sample(&self, is_inside: bool, [a, b, c]: [f64; 3]) -> Sample {
        let scale = 1.0 / (a + b + c);
        let weights = [a * scale, b * scale, c * scale];
        let [first, second, third] = self.vertices;
        let position = |lane: usize| mix([first.position[lane], second.position[lane], third.position[lane]], weights);
        let (z, w) = (position(2), position(3));
        let is_clipped = self.view.clips_depth && z.abs() > w
            || (0..first.clip_distances.len()).any(|plane| self.clip_distance(plane, weights) < 0.0);
        let [near, far] = self.view.depth_range;
        let depth = near + (far - near) * (z / w + 1.0) / 2.0 + self.depth_bias;
        Sample { is_covered: is_inside && !is_clipped, depth: depth as f32, weights, w }
    }

    pub(crate) fn clip_distance(&self, plane: usize, weights: [f64; 3]) -> f64 {
        mix(self.vertices.map(|vertex| vertex.clip_distances.get(plane).copied().unwrap_or(0.0)), weights)
    }

    #[inline]
    pub fn may_touch(&self, region: &Region) -> bool {
        let overlaps = |[low, high]: [f64; 2], range: &Range<u32>| low < range.end.into() && high >= range.start.into();
        overlaps(self.bounds[1], &region.rows) && overlaps(self.bounds[0], &region.columns)
    }

    pub fn covers(&self, pixel: [u32; 2]) -> bool {
        let (is_inside, weights) = self.locate(pixel.map(|index| f64::from(index) + 0.5));
        self.sample(is_inside, weights).is_covered
    }

    /// The quad around a pixel, whether or not the shape covers any of it.
    pub(crate) fn quad_at(&self, [x, y]: [u32; 2]) -> PixelQuad {
        let mut quad = PixelQuad { pixels: [[0; 2]; 4], samples: [Sample::default(); 4] };
        for (at, [right, up]) in QUAD.into_iter().enumerate() {
            let [x, y] = [x & !1 | right, y & !1 | up];
            let (is_inside, weights) = self.locate([f64::from(x) + 0.5, f64::from(y) + 0.5]);
            (quad.pixels[at], quad.samples[at]) = ([x, y], self.sample(is_inside, weights));
        }
        quad
    }

    /// The least and greatest x that it may cover between two heights.
    fn reach(&self, heights: [f64; 2]) -> [f64; 2] {
        let [mut left, mut right] = self.bounds[0];
        let mut keep = |[a, b, c]: [f64; 3]| {
            let [low, high] = heights.map(|y| -(b * y + c) / a);
            if a > 0.0 {
                left = left.max(low.min(high) - 1.0);
            } else if a < 0.0 {
                right = right.min(low.max(high) + 1.0);
            }
        };
        match self.outline {
            Outline::Point => {}
            Outline::Line { ends: [from, to], half_width, .. } => {
                let [a, b] = [to[1] - from[1], from[0] - to[0]];
                let (c, margin) = (-a * from[0] - b * from[1], half_width * a.abs().max(b.abs()));
                keep([a, b, c + margin]);
                keep([-a, -b, margin - c]);
            }
            Outline::Triangle { edges, .. } => edges.into_iter().for_each(keep),
        }
        [left, right]
    }

    /// Visits each quad in which it covers a pixel of `region`, among those whose lower left pixel `is_wanted`.
    pub(crate) fn for_each_quad<E>(
        &self,
        region: &Region,
        is_wanted: impl Fn([u32; 2]) -> bool,
        mut visit: impl FnMut(PixelQuad) -> Result<(), E>,
    ) -> Result<(), E> {
        let starts = |[low, high]: [f64; 2], within: &Range<u32>| {
            ((low as u32).max(within.start) & !1..((high + 1.0) as u32).min(within.end)).step_by(2)
        };
        for y in starts(self.bounds[1], &region.rows) {
            let reach = self.reach([f64::from(y) + 0.5, f64::from(y) + 1.5]);
            for x in starts(reach, &region.columns).filter(|&x| is_wanted([x, y])) {
                let mut quad = self.quad_at([x, y]);
                for (sample, [x, y]) in quad.samples.iter_mut().zip(&quad.pixels) {
                    sample.is_covered &= region.columns.contains(x) && region.rows.contains(y);
                }
                if quad.samples.iter().any(|sample| sample.is_covered) {
                    visit(quad)?;
                }
            }
        }
        Ok(())
    }
}
