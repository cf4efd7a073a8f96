//! Textures for a sampler of which only the range is known.

use base::{Dimension, Opaque};
use simulate::interpreter::{Level, Texture};

use super::dice::Dice;

/// The random texels along each side. With so few, a coordinate that keeps its texel hardly changes the colour.
const KNOTS: u32 = 4;

/// It changes smoothly between random texels, whatever its `size`; by default it has only those.
pub fn random(opaque: Opaque, range: [f64; 2], size: Option<[u32; 2]>, dice: &mut Dice) -> Texture {
    let layers = if opaque.dimension == Dimension::Cube { 6 } else { 1 };
    let [width, height] = size.filter(|_| layers == 1).unwrap_or([KNOTS; 2]);
    // Real pictures have flat parts, where the tests for equal neighbours pass.
    let is_flat = size.is_none() && dice.rng.u8(..6) == 0;
    let mut knots: Vec<[f64; 4]> =
        (0..KNOTS * KNOTS * layers).map(|_| [(); 4].map(|()| dice.within(range, opaque.texel))).collect();
    if is_flat {
        knots = vec![knots[0]; knots.len()];
    }
    let between = |at: u32, side: u32| {
        let place = f64::from(at * KNOTS) / f64::from(side);
        [(place as u32, 1.0 - place.fract()), ((place as u32 + 1) % KNOTS, place.fract())]
    };
    let texel = |[x, y, layer]: [u32; 3]| {
        let mut sum = [0.0; 4];
        for (column, across) in between(x, width) {
            for (row, up) in between(y, height) {
                let knot = knots[((layer * KNOTS + row) * KNOTS + column) as usize];
                sum.iter_mut().zip(knot).for_each(|(sum, channel)| *sum += across * up * channel);
            }
        }
        sum.map(|channel| opaque.texel.wide().lane_from_float(channel))
    };
    Texture::new(vec![Level::from_fn([width, height, layers], texel)])
}
