//! What a shader reads and writes besides its inputs and outputs.

use std::cmp::Ordering;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Lanes;

/// One descriptor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
    /// The place in an array of resources, counted through all its dimensions.
    pub element: u32,
}

impl Slot {
    /// The buffer that references reach by the addresses whose high half is `high`. The low half is an offset into it.
    pub const fn addressed(high: u32) -> Self {
        Self { set: u32::MAX, binding: 0, element: high }
    }

    pub const fn new(set: u32, binding: u32) -> Self {
        Self { set, binding, element: 0 }
    }
}

/// A clone shares its texels until it writes them, so each thread of a draw can cheaply have its own.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    /// Uniform blocks, the default block, storage buffers and atomic counters, as little-endian bytes.
    pub buffers: FxHashMap<Slot, Vec<u8>>,
    /// Textures, images and subpass inputs.
    pub textures: FxHashMap<Slot, Arc<Texture>>,
    /// A combined sampler has the slot of its texture. A missing one is the default.
    pub samplers: FxHashMap<Slot, Sampler>,
    pub push_constants: Vec<u8>,
    /// The lanes of specialisation constants, by `constant_id`.
    pub specialization: FxHashMap<u32, u32>,
}

/// A box of texels, with x varying fastest. Its depth counts slices, layers, cube faces or samples; where there are
/// two of those, the layer varies slowest.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Level {
    pub size: [u32; 3],
    pub texels: Vec<Lanes>,
}

impl Level {
    pub fn from_fn(size: [u32; 3], texel: impl FnMut([u32; 3]) -> Lanes) -> Self {
        let [width, height, depth] = size;
        let positions = (0..depth).flat_map(|z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])));
        Self { size, texels: positions.map(texel).collect() }
    }

    /// Where a texel is in `texels`, if it is inside.
    #[inline]
    pub fn index(&self, position: [i32; 3]) -> Option<usize> {
        let [x, y, z] = position.map(|coordinate| coordinate as u32 as usize);
        let [width, height, depth] = self.size.map(|extent| extent as usize);
        let inside = x < width && y < height && z < depth;
        inside.then(|| (z * height + y) * width + x).filter(|&index| index < self.texels.len())
    }

    #[inline]
    pub fn texel(&self, position: [i32; 3]) -> Lanes {
        self.index(position).map_or([0; 4], |index| self.texels[index])
    }
}

/// A texture or image. The type that the shader declares says how to read it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    /// Mipmap levels, the largest first.
    pub levels: Vec<Level>,
    pub samples: u32,
}

impl Texture {
    pub fn new(levels: Vec<Level>) -> Self {
        Self { levels, samples: 1 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    #[default]
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    #[default]
    ClampToEdge,
    Repeat,
    MirroredRepeat,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    pub magnify: Filter,
    pub minify: Filter,
    /// How to choose between levels. `None` reads only the first.
    pub mipmap: Option<Filter>,
    pub wrap: [Wrap; 3],
    /// Whether a shadow comparison passes when the reference is below, equal to and above the texel.
    pub compare: [bool; 3],
    /// Whether the reference is first clamped to 0..1, as it is for a fixed-point depth texture.
    pub clamps_reference: bool,
    /// The first and last levels that may be read. The shader sees the first as level 0.
    pub levels: [u32; 2],
    /// The least and greatest level of detail.
    pub detail: [f32; 2],
    /// The most samples that are taken along a stretched footprint.
    pub anisotropy: f32,
}

impl Sampler {
    pub(super) fn levels_of<'t>(&self, texture: &'t Texture) -> &'t [Level] {
        let end = texture.levels.len().min((self.levels[1] as usize).saturating_add(1));
        texture.levels.get(self.levels[0] as usize..end).unwrap_or_default()
    }

    /// Whether the level of detail changes what it reads of these levels.
    pub(super) fn needs_level_of_detail(&self, levels: &[Level]) -> bool {
        self.magnify != self.minify || self.mipmap.is_some() && levels.len() > 1
    }

    #[inline]
    pub(super) fn passes(&self, reference: f32, depth: f32) -> bool {
        let reference = if self.clamps_reference { reference.clamp(0.0, 1.0) } else { reference };
        match reference.partial_cmp(&depth) {
            Some(Ordering::Less) => self.compare[0],
            Some(Ordering::Equal) => self.compare[1],
            Some(Ordering::Greater) => self.compare[2],
            None => false,
        }
    }
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            magnify: Filter::Nearest,
            minify: Filter::Nearest,
            mipmap: Some(Filter::Nearest),
            wrap: [Wrap::ClampToEdge; 3],
            compare: [true, true, false],
            clamps_reference: false,
            levels: [0, u32::MAX],
            detail: [f32::NEG_INFINITY, f32::INFINITY],
            anisotropy: 1.0,
        }
    }
}
