//! Filtering: which texels a coordinate selects, and their weights, as Vulkan defines them.

use base::{Dimension, Opaque};

use super::arithmetic::floor;
use super::{Filter, Lanes, Level, Sampler, Wrap};

/// For each cube face, the axis and sign that give its s and its t. The face's own axis is its number halved.
const FACE_AXES: [[(usize, f32); 2]; 6] = [
    [(2, -1.0), (1, -1.0)],
    [(2, 1.0), (1, -1.0)],
    [(0, 1.0), (2, 1.0)],
    [(0, 1.0), (2, -1.0)],
    [(0, 1.0), (1, -1.0)],
    [(0, -1.0), (1, -1.0)],
];

/// The face that a direction points at, and the place on it from 0 to 1.
fn project_on_cube(direction: [f32; 3]) -> (usize, [f32; 2]) {
    let [x, y, z] = direction.map(f32::abs);
    let axis = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    let face = 2 * axis + usize::from(direction[axis] < 0.0);
    (face, FACE_AXES[face].map(|(along, sign)| 0.5 * sign * direction[along] / direction[axis].abs() + 0.5))
}

/// The texel of a neighbouring face that stands for one just outside `face`.
fn cross_cube_edge(face: usize, texel: [i32; 2], size: u32) -> (usize, [i32; 2]) {
    if (texel[0] as u32) < size && (texel[1] as u32) < size {
        return (face, texel);
    }
    let mut direction = [0.0; 3];
    direction[face / 2] = if face.is_multiple_of(2) { 1.0 } else { -1.0 };
    for ((along, sign), index) in FACE_AXES[face].into_iter().zip(texel) {
        direction[along] = sign * ((2.0 * index as f32 + 1.0) / size as f32 - 1.0);
    }
    let (face, place) = project_on_cube(direction);
    (face, place.map(|place| wrap(Wrap::ClampToEdge, (place * size as f32) as i32, size)))
}

#[inline]
fn wrap(mode: Wrap, index: i32, size: u32) -> i32 {
    if (index as u32) < size {
        return index;
    }
    let (index, size) = (i64::from(index), i64::from(size.max(1)));
    let wrapped = match mode {
        Wrap::ClampToEdge => index.clamp(0, size - 1),
        Wrap::Repeat => index.rem_euclid(size),
        Wrap::MirroredRepeat => index.rem_euclid(2 * size).min((-1 - index).rem_euclid(2 * size)),
    };
    wrapped as i32
}

#[inline(always)]
fn mix(from: [f32; 4], to: [f32; 4], weight: f32) -> [f32; 4] {
    if weight == 0.0 { from } else { std::array::from_fn(|lane| from[lane] * (1.0 - weight) + to[lane] * weight) }
}

/// One invocation's filtered read. Integer texels pass through as the bits of floats, and are never mixed.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'t> {
    /// Those that the sampler may read.
    pub levels: &'t [Level],
    pub sampler: &'t Sampler,
    pub ty: Opaque,
    pub coordinate: [f32; 4],
    pub offset: [i32; 3],
    pub reference: Option<f32>,
}

/// Reads one level of a 2D texture that has no layers. That is by far the commonest read, so it has this short way.
#[inline(always)]
pub(super) fn filter_flat(
    level: &Level,
    (sampler, filter): (&Sampler, Filter),
    place: [f32; 2],
    offset: [i32; 2],
    reference: Option<f32>,
) -> [f32; 4] {
    let along = |axis: usize| {
        let (mode, size) = (sampler.wrap[axis], level.size[axis]);
        let scaled = place[axis] * size as f32 - if filter == Filter::Linear { 0.5 } else { 0.0 };
        let below = floor(scaled);
        let first = (below as i32).wrapping_add(offset[axis]);
        let weight = if scaled.is_finite() { scaled - below } else { 0.0 };
        (wrap(mode, first, size) as usize, wrap(mode, first.wrapping_add(1), size) as usize, weight)
    };
    let ((left, right, across), (lower, upper, up)) = (along(0), along(1));
    let read = |x: usize, y: usize| {
        let texel = level.texels.get(y * level.size[0] as usize + x).copied().unwrap_or_default();
        compared(sampler, texel, reference)
    };
    match filter {
        Filter::Nearest => read(left, lower),
        Filter::Linear => mix(
            mix(read(left, lower), read(right, lower), across),
            mix(read(left, upper), read(right, upper), across),
            up,
        ),
    }
}

#[inline(always)]
fn compared(sampler: &Sampler, [r, g, b, a]: Lanes, reference: Option<f32>) -> [f32; 4] {
    match reference {
        Some(reference) => [u8::from(sampler.passes(reference, f32::from_bits(r))).into(); 4],
        None => [f32::from_bits(r), f32::from_bits(g), f32::from_bits(b), f32::from_bits(a)],
    }
}

/// The first of the texels around a coordinate, and how far towards the next ones the coordinate lies.
struct Footprint {
    corner: [i32; 3],
    weights: [f32; 3],
    face: usize,
}

impl Lookup<'_> {
    /// The level of detail at a coordinate that changes by `gradients` from pixel to pixel, how many samples cover it, and
    /// the gradient along which they lie.
    pub fn stretch(&self, gradients: [[f32; 3]; 2]) -> (f32, f32, [f32; 3]) {
        let [across, up] = self.texel_steps(gradients);
        let (longest, shortest) = (across.max(up), across.min(up));
        let can_stretch = self.ty.dimension != Dimension::Cube && self.ty.texel.is_float() && longest > 1.0;
        let count = if can_stretch { -floor(-(longest / shortest).min(self.sampler.anisotropy)) } else { 1.0 };
        (libm::log2f(longest / count), count, gradients[usize::from(up > across)])
    }

    pub fn sample_along(&self, gradients: [[f32; 3]; 2], bias: f32) -> Lanes {
        let (level_of_detail, count, along) = self.stretch(gradients);
        let level_of_detail = level_of_detail + bias;
        if count <= 1.0 {
            return self.sample(level_of_detail);
        }
        let mut mean = [0.0; 4];
        for index in 0..count as u32 {
            let mut moved = *self;
            let share = (index as f32 + 0.5) / count - 0.5;
            moved.coordinate.iter_mut().zip(along).for_each(|(place, change)| *place += change * share);
            mean.iter_mut().zip(moved.sample(level_of_detail)).for_each(|(sum, it)| *sum += f32::from_bits(it) / count);
        }
        mean.map(f32::to_bits)
    }

    /// How many texels each gradient spans.
    fn texel_steps(&self, gradients: [[f32; 3]; 2]) -> [f32; 2] {
        let [x, y, z, _] = self.coordinate;
        let size = self.levels.first().map_or([0; 3], |level| level.size);
        gradients.map(|mut gradient: [f32; 3]| {
            if self.ty.dimension == Dimension::Cube {
                let (direction, (face, _)) = ([x, y, z], project_on_cube([x, y, z]));
                let (major, change) = (direction[face / 2], gradient[face / 2]);
                let slope =
                    |along: usize| (gradient[along] * major - direction[along] * change) / (2.0 * major * major);
                gradient = [slope(FACE_AXES[face][0].0), slope(FACE_AXES[face][1].0), 0.0];
            }
            gradient.iter().zip(size).map(|(change, extent)| (change * extent as f32).powi(2)).sum::<f32>().sqrt()
        })
    }

    pub fn sample(&self, level_of_detail: f32) -> Lanes {
        let level_of_detail = level_of_detail.max(self.sampler.detail[0]).min(self.sampler.detail[1]);
        let allowed = |filter| if self.ty.texel.is_float() { filter } else { Filter::Nearest };
        let filter = allowed(if level_of_detail > 0.0 { self.sampler.minify } else { self.sampler.magnify });
        let last = self.levels.len().saturating_sub(1);
        let level = if level_of_detail > 0.0 { level_of_detail.min(last as f32) } else { 0.0 };
        let at = |index: f32| self.levels.get(index as usize).map_or([0.0; 4], |it| self.filter(it, filter));
        let colour = match self.sampler.mipmap.map(allowed) {
            Some(Filter::Nearest) if level > 0.0 => at((level + 0.5).ceil() - 1.0),
            Some(Filter::Linear) if level > 0.0 => mix(at(level), at(level.ceil()), level.fract()),
            _ => at(0.0),
        };
        colour.map(f32::to_bits)
    }

    /// One channel of the four texels that linear filtering would mix.
    pub fn gather(&self, channel: usize) -> Lanes {
        let Some(level) = self.levels.first() else { return [0; 4] };
        let footprint = self.footprint(level, Filter::Linear);
        [[0, 1, 0], [1, 1, 0], [1, 0, 0], [0, 0, 0]]
            .map(|step| self.texel(level, &footprint, step)[channel % 4].to_bits())
    }

    fn filter(&self, level: &Level, filter: Filter) -> [f32; 4] {
        if self.ty.dimension == Dimension::D2 && !self.ty.arrayed {
            let ([x, y, ..], [right, up, _]) = (self.coordinate, self.offset);
            return filter_flat(level, (self.sampler, filter), [x, y], [right, up], self.reference);
        }
        let footprint = self.footprint(level, filter);
        if filter == Filter::Nearest {
            return self.texel(level, &footprint, [0; 3]);
        }
        let [across, down, deep] = footprint.weights;
        let row =
            |y, z| mix(self.texel(level, &footprint, [0, y, z]), self.texel(level, &footprint, [1, y, z]), across);
        let slice = |z| mix(row(0, z), row(1, z), down);
        if deep == 0.0 { slice(0) } else { mix(slice(0), slice(1), deep) }
    }

    fn footprint(&self, level: &Level, filter: Filter) -> Footprint {
        let [x, y, z, w] = self.coordinate;
        let layer = |layer: f32, count: u32| match self.ty.arrayed {
            true => wrap(Wrap::ClampToEdge, layer.round_ties_even() as i32, count),
            false => 0,
        };
        let (place, axes, depth, face) = match self.ty.dimension {
            Dimension::D3 => ([x, y, z], 3, 0, 0),
            Dimension::Cube => {
                let (face, [s, t]) = project_on_cube([x, y, z]);
                ([s, t, 0.0], 2, 6 * layer(w, level.size[2] / 6), face)
            }
            _ => ([x, y, 0.0], 2, layer(z, level.size[2]), 0),
        };
        let mut footprint = Footprint { corner: [0, 0, depth], weights: [0.0; 3], face };
        for (axis, place) in place.into_iter().enumerate().take(axes) {
            let scaled = place * level.size[axis] as f32 - if filter == Filter::Linear { 0.5 } else { 0.0 };
            let below = floor(scaled);
            footprint.corner[axis] = (below as i32).wrapping_add(self.offset[axis]);
            footprint.weights[axis] = if scaled.is_finite() { scaled - below } else { 0.0 };
            if self.ty.dimension == Dimension::Cube && filter == Filter::Nearest {
                footprint.corner[axis] = wrap(Wrap::ClampToEdge, footprint.corner[axis], level.size[axis]);
            }
        }
        footprint
    }

    #[inline]
    fn texel(&self, level: &Level, footprint: &Footprint, step: [i32; 3]) -> [f32; 4] {
        let index = |axis: usize| footprint.corner[axis].wrapping_add(step[axis]);
        let wrapped = |axis: usize| wrap(self.sampler.wrap[axis], index(axis), level.size[axis]);
        let position = match self.ty.dimension {
            Dimension::D3 => [wrapped(0), wrapped(1), wrapped(2)],
            Dimension::Cube => return self.cube_texel(level, footprint.face, [index(0), index(1), index(2)]),
            _ => [wrapped(0), wrapped(1), index(2)],
        };
        self.read(level, position)
    }

    /// Only three faces meet at a corner, so the fourth texel there is the mean of theirs.
    fn cube_texel(&self, level: &Level, face: usize, [x, y, first_face]: [i32; 3]) -> [f32; 4] {
        let read = |texel| {
            let (face, [x, y]) = cross_cube_edge(face, texel, level.size[0]);
            self.read(level, [x, y, first_face + face as i32])
        };
        let [inner_x, inner_y] = [x, y].map(|index| wrap(Wrap::ClampToEdge, index, level.size[0]));
        if x == inner_x || y == inner_y {
            return read([x, y]);
        }
        mix(mix(read([x, inner_y]), read([inner_x, y]), 0.5), read([inner_x, inner_y]), 1.0 / 3.0)
    }

    #[inline]
    fn read(&self, level: &Level, position: [i32; 3]) -> [f32; 4] {
        compared(self.sampler, level.texel(position), self.reference)
    }
}
