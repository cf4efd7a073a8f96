//! The textures that a script can make, and their sampling parameters.

use std::sync::Arc;

use base::Scalar;
use simulate::interpreter::{Filter, Level, Sampler, Texture, Wrap};

use super::words::Words;
use crate::case::{Stop, fail, skip};
use crate::session::Unit;

const RED_GREEN_BLUE_WHITE: [[f64; 4]; 4] =
    [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0], [1.0, 1.0, 1.0, 1.0]];

/// The texel at a position in a level.
type Paint = Box<dyn Fn([f64; 3], u32) -> [f64; 4]>;

/// A texture that is not yet made, so that reading a file stays cheap.
pub struct Recipe {
    size: [u32; 3],
    levels: u32,
    /// Whether the depth shrinks with the levels.
    is_volume: bool,
    scalar: Scalar,
    paint: Paint,
    sampler: Sampler,
}

impl Recipe {
    fn flat([width, height]: [u32; 2], paint: impl Fn([f64; 3], u32) -> [f64; 4] + 'static) -> Self {
        let (size, paint) = ([width, height, 1], Box::new(paint));
        Self { size, levels: 1, is_volume: false, scalar: Scalar::F32, paint, sampler: Sampler::default() }
    }

    pub fn make(&self) -> Unit {
        let level = |level: u32| {
            let mut size = self.size.map(|extent| (extent >> level).max(1));
            size[2] = if self.is_volume { size[2] } else { self.size[2] };
            Level::from_fn(size, |at| (self.paint)(at.map(f64::from), level).map(|it| self.scalar.lane_from_float(it)))
        };
        Unit { texture: Arc::new(Texture::new((0..self.levels).map(level).collect())), sampler: self.sampler }
    }
}

/// What follows `texture`: a kind, a unit and the kind's own arguments.
pub fn parse(words: &mut Words<'_>) -> Result<(u32, Recipe), Stop> {
    let read: fn(&mut Words<'_>) -> Result<Recipe, Stop> = match words.word()? {
        "rgbw" => quadrants,
        "checkerboard" => checkerboard,
        "miptree" => {
            |_| Ok(Recipe { levels: 4, ..Recipe::flat([8, 8], |_, level| RED_GREEN_BLUE_WHITE[level as usize]) })
        }
        "shadow2D" => depth_gradient,
        "integer" => integers,
        "ramp" => ramp,
        kind => return fail(format!("`{kind}` is no kind of texture")),
    };
    Ok((words.count()?, read(words)?))
}

fn quadrants(words: &mut Words<'_>) -> Result<Recipe, Stop> {
    let size: [u32; 2] = words.extents()?;
    // Any format holds these colours exactly.
    let _ = words.word();
    let is_past_half = move |at: [f64; 3], axis: usize| usize::from(at[axis] >= f64::from(size[axis] / 2));
    Ok(Recipe::flat(size, move |at, _| RED_GREEN_BLUE_WHITE[is_past_half(at, 0) + 2 * is_past_half(at, 1)]))
}

fn checkerboard(words: &mut Words<'_>) -> Result<Recipe, Stop> {
    if words.count()? != 0 {
        return skip("needs a checkerboard in a smaller mipmap level");
    }
    let size: [u32; 2] = words.extents()?;
    let colours: [[f64; 4]; 2] = [words.several(Words::float)?, words.several(Words::float)?];
    let square = move |at: [f64; 3], axis: usize| at[axis] as usize / (size[axis] as usize / 2).max(1);
    Ok(Recipe::flat(size, move |at, _| colours[(square(at, 0) + square(at, 1)) % 2]))
}

fn depth_gradient(words: &mut Words<'_>) -> Result<Recipe, Stop> {
    let size: [u32; 2] = words.extents()?;
    let sampler = Sampler { compare: [false, false, true], ..Sampler::default() };
    Ok(Recipe { sampler, ..Recipe::flat(size, move |[x, ..], _| [x / f64::from(size[0] - 1).max(1.0), 0.0, 0.0, 1.0]) })
}

/// piglit spreads x, y and two given numbers over as many channels as the format has.
fn integers(words: &mut Words<'_>) -> Result<Recipe, Stop> {
    let (size, [b, a]) = (words.extents()?, words.several(Words::float)?);
    let formats = ["GL_R32I", "GL_RG32I", "GL_RGB32I", "GL_RGBA32I"];
    let format = words.parsed("a 32-bit integer format", |word| formats.iter().position(|&known| known == word))?;
    let paint = move |[x, y, _]: [f64; 3], _| {
        [[x + y * b + a, 0.0, 0.0, 1.0], [x + b, y + a, 0.0, 1.0], [x, y, b + a, 1.0], [x, y, b, a]][format]
    };
    Ok(Recipe { scalar: Scalar::I32, ..Recipe::flat(size, paint) })
}

/// Not in piglit: `texture ramp UNIT float|int|uint (WIDTH, HEIGHT, DEPTH) LEVELS [volume]`. A texel holds its x, y, z
/// and level, and the shader's declaration says whether z is a slice, a layer or a face.
fn ramp(words: &mut Words<'_>) -> Result<Recipe, Stop> {
    let scalar = words.parsed("a scalar type", crate::formats::parse_shape)?.scalar;
    let (size, levels, is_volume) = (words.extents::<3>()?, words.count()?, words.eat("volume"));
    let most_levels = size[0].max(size[1]).max(if is_volume { size[2] } else { 1 }).ilog2() + 1;
    if !(1..=most_levels).contains(&levels) {
        return fail(format!("this size allows from 1 to {most_levels} levels"));
    }
    Ok(Recipe { size, levels, is_volume, scalar, ..Recipe::flat([1, 1], |[x, y, z], level| [x, y, z, level.into()]) })
}

/// Changes the sampler of the latest texture.
pub type Parameter = Box<dyn Fn(&mut Sampler)>;

/// What follows `texparameter`: a target, a parameter and its value.
pub fn parse_parameter(words: &mut Words<'_>) -> Result<Parameter, Stop> {
    let (_target, name) = (words.word()?, words.word()?);
    let filter =
        |word: &str| [("nearest", Filter::Nearest), ("linear", Filter::Linear)].into_iter().find(|it| it.0 == word);
    let filter = move |word: &str| filter(word).map(|(_, filter)| filter);
    Ok(match name {
        "mag" => {
            let magnify = words.parsed("a filter", filter)?;
            Box::new(move |sampler| sampler.magnify = magnify)
        }
        "min" => {
            let filters = words.parsed("a filter", |word| match word.split_once("_mipmap_") {
                Some((within, between)) => Some((filter(within)?, Some(filter(between)?))),
                None => Some((filter(word)?, None)),
            })?;
            Box::new(move |sampler| (sampler.minify, sampler.mipmap) = filters)
        }
        "wrap_s" | "wrap_t" | "wrap_r" => {
            let axis = ["wrap_s", "wrap_t"].iter().position(|&known| known == name).unwrap_or(2);
            let wrap = match words.word()? {
                "clamp_to_edge" => Wrap::ClampToEdge,
                "repeat" => Wrap::Repeat,
                "mirrored_repeat" => Wrap::MirroredRepeat,
                "clamp_to_border" => return skip("needs the wrap mode clamp_to_border"),
                other => return fail(format!("`{other}` is no wrap mode")),
            };
            Box::new(move |sampler| sampler.wrap[axis] = wrap)
        }
        "compare_func" => {
            // In this order, the bits of the position say whether less, equal and greater pass.
            let names = ["never", "less", "equal", "lequal", "greater", "notequal", "gequal", "always"];
            let bits = words.parsed("a comparison", |word| names.iter().position(|&known| known == word))?;
            Box::new(move |sampler| sampler.compare = [1, 2, 4].map(|bit| bits & bit != 0))
        }
        "base_level" | "border_color" | "depth_mode" | "lod_bias" | "max_level" | "swizzle_r" => {
            return skip(format!("needs the texture parameter {name}"));
        }
        _ => return fail(format!("`{name}` is no texture parameter")),
    })
}
