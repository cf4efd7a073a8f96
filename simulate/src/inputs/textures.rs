//! The textures of a draw that has no real ones.

use base::{Dimension, Opaque};

use crate::interpreter::{Level, Texture};

/// The side of a test card.
const CARD: u32 = 256;

/// A picture for a sampler.
#[derive(Clone, Debug)]
pub struct Image {
    name: String,
    size: [u32; 2],
    texels: Vec<[f32; 4]>,
}

impl Image {
    /// `texels` are red, green, blue and alpha, with the bottom row first; reports call the picture `name`. It is `None`
    /// unless there is one texel for each place in `size`, and at least one.
    pub fn new(name: impl Into<String>, size: [u32; 2], texels: Vec<[f32; 4]>) -> Option<Self> {
        let is_whole = !texels.is_empty() && texels.len() as u64 == u64::from(size[0]) * u64::from(size[1]);
        is_whole.then(|| Self { name: name.into(), size, texels })
    }

    /// It has both gradients and edges. Neighbouring ordinals give other colours, so that a choice between two
    /// textures shows.
    pub(super) fn test_card(ordinal: usize) -> Self {
        Self::card("a test card", |x, y| {
            let blue = if (x / 32 + y / 32).is_multiple_of(2) { 0.2 } else { 0.8 };
            let mut colour = [x as f32 / 255.0, y as f32 / 255.0, blue, 1.0];
            colour[..3].rotate_left(ordinal % 3);
            colour
        })
    }

    /// Depths crowd towards 1, as they do under perspective.
    pub(super) fn depth_ramp() -> Self {
        Self::card("a ramp of depths", |x, y| {
            let depth = 1.0 - 0.1 * (1.0 - y as f32 / 255.0).powi(2) - 0.002 * (x as f32 / 255.0);
            [depth, depth, depth, 1.0]
        })
    }

    fn card(name: &str, texel: impl Fn(u32, u32) -> [f32; 4]) -> Self {
        let texels = (0..CARD * CARD).map(|at| texel(at % CARD, at / CARD)).collect();
        Self { name: name.into(), size: [CARD; 2], texels }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// A texture for a sampler of type `opaque`, in which 0 becomes `low` and 1 becomes `high`.
    pub(super) fn texture(&self, opaque: Opaque, [low, high]: [f64; 2]) -> Texture {
        let [width, height] = self.size;
        let layers = if opaque.dimension == Dimension::Cube { 6 } else { 1 };
        let lane = |channel: f32| opaque.texel.wide().lane_from_float(low + (high - low) * f64::from(channel));
        let texel = |[x, y, _]: [u32; 3]| self.texels[(y * width + x) as usize].map(lane);
        Texture::new(vec![Level::from_fn([width, height, layers], texel)])
    }
}
