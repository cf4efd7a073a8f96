//! The uniforms, textures and inputs of a draw: as the caller gives them, or else as [`analysis::guess`] has them.

mod feeder;
mod leaves;
mod textures;

pub use feeder::{CORNERS, Feeder};
pub use textures::Image;

/// Values for a program's uniforms, inputs and samplers, by name.
///
/// A name may be a path, such as `lamps[1].colour`. It may leave out the start of the path, or its indices, which then
/// stands for every element. Where several names match, the one given last counts.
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
        names(&self.numbers).chain(names(&self.ranges)).chain(names(&self.images))
    }
}

/// Whether `name` stands for a path such as `Scene.lights[1].colour`.
fn stands_for(name: &str, path: &str) -> bool {
    let without_indices: String = path.split(['[', ']']).step_by(2).collect();
    let ends = |path: &str| path.strip_suffix(name).is_some_and(|start| start.is_empty() || start.ends_with('.'));
    ends(path) || ends(&without_indices)
}
