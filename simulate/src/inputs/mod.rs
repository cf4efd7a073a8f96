//! The uniforms, textures and inputs of a draw: as the caller gives them, or else as [`analysis::guess`] has them.

mod feeder;
mod leaves;
mod sweeps;
mod textures;

pub use feeder::{CORNERS, Feeder, Given};
pub use leaves::{Leaf, RUNTIME_ELEMENTS, for_each_leaf, write_scalar};
pub use sweeps::{Sweeps, SweptLocation, SweptScalar, SweptTexture};
pub use textures::Image;

/// The name for whatever has no other.
const ANY: &str = "*";

/// What a source says of the values of a uniform, an input or the texels of a sampler.
#[derive(Clone, Debug, PartialEq)]
pub struct DeclaredRange {
    /// It may name a member, or a whole struct or block.
    pub name: String,
    pub range: [f64; 2],
}

impl DeclaredRange {
    fn covers(&self, path: &str) -> bool {
        let mut ends = path.match_indices('.').map(|(at, _)| at).chain([path.len()]);
        ends.any(|end| stands_for(&self.name, &path[..end]))
    }
}

/// Values for a program's uniforms, inputs and samplers, by name.
///
/// A name may be a path, such as `lamps[1].colour`. It may leave out the start of the path, or its indices, which then
/// stands for every element. Where several names match, the one given last counts. The name `*` stands for whatever has
/// no other name and no declared range.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    numbers: Vec<(String, Vec<f64>)>,
    ranges: Vec<(String, [f64; 2])>,
    images: Vec<(String, Image)>,
}

impl Inputs {
    /// Sets a uniform or an input. One number fills a vector, or a matrix's diagonal. Matrices go column by column.
    pub fn set(&mut self, name: &str, numbers: &[f64]) {
        self.numbers.push((name.into(), numbers.into()));
    }

    /// Sweeps an input across the picture, scales the texels of a sampler, or sets a uniform to `high`.
    pub fn set_range(&mut self, name: &str, low: f64, high: f64) {
        self.ranges.push((name.into(), [low, high]));
    }

    /// Gives a sampler a picture, which repeats, is filtered linearly and has no mipmaps.
    pub fn set_texture(&mut self, name: &str, image: Image) {
        self.images.push((name.into(), image));
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        fn names<T>(entries: &[(String, T)]) -> impl Iterator<Item = &str> {
            entries.iter().map(|(name, _)| name.as_str())
        }
        names(&self.numbers).chain(names(&self.ranges)).chain(names(&self.images)).filter(|&name| name != ANY)
    }
}

/// Whether `name` stands for a path such as `Scene.lights[1].colour`.
fn stands_for(name: &str, path: &str) -> bool {
    let without_indices: String = path.split(['[', ']']).step_by(2).collect();
    let ends = |path: &str| path.strip_suffix(name).is_some_and(|start| start.is_empty() || start.ends_with('.'));
    ends(path) || ends(&without_indices)
}
