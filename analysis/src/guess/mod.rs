//! What to suppose about an input that nobody has described, from its name and type.
//!
//! The hazard warnings take their first evidence from here, and `compare` its default inputs. So both read a name in
//! the same way.

mod names;

use base::{Precision, Scalar, Shape};
pub use names::{Meaning, meaning_of};

/// A clock after twenty minutes.
const SECONDS: f64 = 1234.4;
const FRAMES: f64 = 4321.0;
/// How far a scene reaches from its origin.
const WORLD_RADIUS: f64 = 300.0;

/// The lanes of a uniform, when the picture has `size` pixels. A matrix has the first on its diagonal.
pub fn uniform(name: &str, shape: Shape, size: [u32; 2]) -> [f64; 4] {
    let [width, height] = size.map(f64::from);
    let mentions = |parts: &[&str]| names::mentions(name, parts);
    let is_size = shape.is_vector() && mentions(&["size", "resolution", "dimensions"]);
    let is_texel_size = mentions(&["texel"]) || is_size && mentions(&["inv", "rcp"]);
    match meaning_of(name) {
        _ if shape.is_matrix() => [1.0; 4],
        Some(Meaning::Clock) => [if shape.scalar.is_float() { SECONDS } else { FRAMES }; 4],
        _ if shape.scalar == Scalar::Bool => [0.0; 4],
        _ if is_texel_size => [1.0 / width, 1.0 / height, width, height],
        meaning if is_size || meaning == Some(Meaning::Resolution) => [width, height, 1.0 / width, 1.0 / height],
        _ if !shape.scalar.is_float() => [1.0; 4],
        Some(Meaning::Colour) => [1.0, 0.9, 0.8, 1.0],
        _ if mentions(&["near"]) => [0.1; 4],
        _ if mentions(&["far"]) => [100.0; 4],
        _ => [0.4, 0.5, 0.75, 1.0],
    }
}

/// The lanes of an attribute or varying at a place in the picture, which goes from 0 to 1 across and up.
pub fn stage_input(name: &str, shape: Shape, precision: Option<Precision>, [x, y]: [f64; 2]) -> [f64; 4] {
    let [across, up] = [x, y].map(|share| 2.0 * share - 1.0);
    let is_in_world = precision == Some(Precision::High) && names::mentions(name, &["world"]);
    match meaning_of(name) {
        _ if shape.is_matrix() || !shape.scalar.is_float() => [1.0; 4],
        Some(Meaning::Colour) => [1.0, 1.0 - 0.3 * x, 1.0 - 0.3 * y, 1.0],
        Some(Meaning::Direction) => [0.7 * across, 0.7 * up, 0.7, 1.0],
        Some(Meaning::Position) if is_in_world => [WORLD_RADIUS * across, WORLD_RADIUS * up, 0.0, 1.0],
        _ => [x, y, 0.5, 1.0],
    }
}
