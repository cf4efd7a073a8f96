//! The commands of a `[test]` section.

use base::Scalar;
use nir::interface::ResourceKind::{self, AtomicCounters, StorageBlock};

use super::textures::{self, Parameter, Recipe};
use super::words::{Comparison, Words};
use crate::backend::blend::{EQUATIONS, Equation, WEIGHTS, Weight};
use crate::case::{Stop, fail, skip};
use crate::formats::parse_shape;

/// piglit's other commands, each up to its first argument, so that a misspelt one matches none. A test that uses one is
/// skipped, and is not malformed.
const UNSUPPORTED: &[&str] = &[
    "active uniform",
    "blend barrier",
    "blit color",
    "blit depth",
    "blit stencil",
    "block array index",
    "block binding",
    "block matrix stride",
    "block offset",
    "block row major",
    "clear depth",
    "clip plane",
    "color",
    "compute group size",
    "depthfunc",
    "disable",
    "draw arrays instanced",
    "draw elements",
    "draw instanced rect",
    "enable",
    "fb draw",
    "fb ms",
    "fb read",
    "fb tex",
    "fb winsys",
    "fbfetch barrier",
    "frustum",
    "hint",
    "light",
    "multidraw arrays",
    "ortho",
    "parameter",
    "patch parameter default level",
    "polygon mode",
    "probe atomic counter buffer",
    "probe depth",
    "probe warn all",
    "program binary save restore",
    "provoking vertex",
    "resident image texture",
    "resident texture",
    "shade model",
    "subuniform",
    "texcoord",
    "texture junk",
    "texture quads",
    "texture rgbw 1D",
    "texture rgbw 1DArray",
    "texture rgbw 2DArray",
    "texture rgbw 3D",
    "texture shadow1D",
    "texture shadow1DArray",
    "texture shadow2DArray",
    "texture shadowRect",
    "texture storage",
    "ubo array index",
    "verify program_interface_query",
    "verify program_query",
    "verify query_object",
    "vertex attrib",
    "viewport indexed",
    "viewport swizzle",
];

/// Parts of the names of OpenGL's other blend factors and equations.
const UNSUPPORTED_BLENDING: &[&str] = &["_CONSTANT_", "_SRC1_", "_SATURATE", "_KHR"];

const UNSUPPORTED_PRIMITIVES: &[&str] = &[
    "GL_LINES",
    "GL_LINES_ADJACENCY",
    "GL_LINE_LOOP",
    "GL_LINE_STRIP",
    "GL_LINE_STRIP_ADJACENCY",
    "GL_POLYGON",
    "GL_QUADS",
    "GL_QUAD_STRIP",
    "GL_TRIANGLES_ADJACENCY",
    "GL_TRIANGLE_STRIP_ADJACENCY",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Assembly {
    Points,
    Triangles,
    Strip,
    Fan,
    Patches,
}

/// Which pixels a probe reads.
pub enum Area {
    All,
    /// x, y, width and height.
    Pixels([f64; 4]),
    /// The same, as fractions of the picture. Without a size it is one pixel.
    Fraction([f64; 2], Option<[f64; 2]>),
}

/// Scalars in a row, in the buffer at one of OpenGL's binding points.
pub struct Scalars {
    pub buffer: (ResourceKind, u32),
    pub offset: u32,
    pub scalar: Scalar,
    pub numbers: Vec<f64>,
}

pub enum Command {
    Link {
        succeeds: bool,
    },
    Nothing,
    ClearColour([f64; 4]),
    Clear,
    /// Not in piglit: probes see floats outside 0..1 as they are.
    StopClamping,
    Uniform(String, Vec<f64>),
    Rectangle {
        bounds: [f64; 4],
        is_in_pixels: bool,
        is_patch: bool,
        texture_bounds: Option<[f64; 4]>,
    },
    Arrays {
        assembly: Assembly,
        first: u32,
        count: u32,
        /// Whether transform feedback is active.
        captures: bool,
    },
    Blending(bool),
    BlendFactors(Weight, Weight),
    BlendEquation(Equation),
    /// Not in piglit: probes read the output at this location.
    ReadBuffer(u32),
    /// Gives a buffer of transform feedback this many zero bytes.
    AllocateFeedback(u32, u32),
    /// The numbers must be in a buffer of transform feedback, from this scalar on.
    ProbeFeedback {
        buffer: u32,
        first: u32,
        scalar: Scalar,
        numbers: Vec<f64>,
    },
    PatchVertices(u32),
    Compute([u32; 3]),
    Tolerance([f64; 4]),
    Probe(Area, Vec<f64>),
    /// Gives a buffer this many zero bytes.
    Allocate((ResourceKind, u32), u32),
    Write(Scalars),
    /// Without a comparison, the numbers must agree within the tolerance.
    ProbeBuffer(Scalars, Option<Comparison>),
    Texture(u32, Recipe),
    TextureParameter(Parameter),
}

type Parser = fn(&mut Words<'_>) -> Result<Command, Stop>;

/// How each command starts, and what reads the rest of its line.
const COMMANDS: &[(&str, Parser)] = &[
    ("link success", |_| Ok(Command::Link { succeeds: true })),
    ("link error", |_| Ok(Command::Link { succeeds: false })),
    ("clear color", |words| words.several(Words::float).map(Command::ClearColour)),
    ("clear", |_| Ok(Command::Clear)),
    ("clamp color off", |_| Ok(Command::StopClamping)),
    ("uniform", |words| {
        let (shape, name) = (words.parsed("a type", parse_shape)?, words.word()?);
        Ok(Command::Uniform(name.into(), words.numbers(shape.scalar)?))
    }),
    ("draw rect", |words| {
        let (is_in_pixels, is_patch, has_texture) = (words.eat("ortho"), words.eat("patch"), words.eat("tex"));
        let bounds = words.several(Words::float)?;
        let texture_bounds = has_texture.then(|| words.several(Words::float)).transpose()?;
        Ok(Command::Rectangle { bounds, is_in_pixels, is_patch, texture_bounds })
    }),
    ("draw arrays", |words| arrays(words, false)),
    ("xfb draw arrays", |words| arrays(words, true)),
    ("xfb buffer object", |words| {
        let buffer = words.parsed("a buffer from 0 to 3", |word| word.parse().ok().filter(|&buffer| buffer < 4))?;
        Ok(Command::AllocateFeedback(buffer, words.count()?))
    }),
    ("probe xfb buffer", |words| {
        let scalar = words.parsed("a type", parse_shape)?.scalar;
        Ok(Command::ProbeFeedback {
            buffer: words.count()?,
            first: words.count()?,
            scalar,
            numbers: words.numbers(scalar)?,
        })
    }),
    ("enable GL_BLEND", |_| Ok(Command::Blending(true))),
    ("disable GL_BLEND", |_| Ok(Command::Blending(false))),
    ("blend func", |words| Ok(Command::BlendFactors(blend_word(words, &WEIGHTS)?, blend_word(words, &WEIGHTS)?))),
    ("blend equation", |words| blend_word(words, &EQUATIONS).map(Command::BlendEquation)),
    ("read buffer", |words| words.count().map(Command::ReadBuffer)),
    ("patch parameter vertices", |words| words.extents().map(|[count]| Command::PatchVertices(count))),
    ("compute", |words| words.several(Words::count).map(Command::Compute)),
    ("tolerance", |words| words.several(Words::float).map(Command::Tolerance)),
    ("probe all", |words| probe(words, |_| Ok(Area::All))),
    ("probe rect", |words| probe(words, |words| words.several(Words::float).map(Area::Pixels))),
    ("relative probe rect", |words| {
        probe(words, |words| Ok(Area::Fraction(words.several(Words::float)?, Some(words.several(Words::float)?))))
    }),
    ("relative probe", |words| probe(words, |words| Ok(Area::Fraction(words.several(Words::float)?, None)))),
    ("probe ssbo", |words| {
        let scalar = words.parsed("a type", parse_shape)?.scalar;
        let (buffer, offset) = ((StorageBlock, words.count()?), words.count()?);
        let comparison = if words.eat("~=") { None } else { Some(words.comparison()?) };
        Ok(Command::ProbeBuffer(Scalars { buffer, offset, scalar, numbers: words.numbers(scalar)? }, comparison))
    }),
    ("probe atomic counter", |words| {
        let (index, comparison) = (words.count()?, words.comparison()?);
        Ok(Command::ProbeBuffer(counter(0, index, words)?, Some(comparison)))
    }),
    ("probe", |words| probe(words, |words| Ok(Area::Pixels([words.float()?, words.float()?, 1.0, 1.0])))),
    ("ssbo", |words| {
        let buffer = (StorageBlock, words.count()?);
        if !words.eat("subdata") {
            return Ok(Command::Allocate(buffer, words.count()?));
        }
        let (scalar, offset) = (words.parsed("a type", parse_shape)?.scalar, words.count()?);
        Ok(Command::Write(Scalars { buffer, offset, scalar, numbers: words.numbers(scalar)? }))
    }),
    ("atomic counters", |words| Ok(Command::Allocate((AtomicCounters, 0), 4 * words.count()?))),
    ("atomic counter buffer", |words| Ok(Command::Allocate((AtomicCounters, words.count()?), 4 * words.count()?))),
    ("atomic counter", |words| counter(words.count()?, words.count()?, words).map(Command::Write)),
    ("texture", |words| textures::parse(words).map(|(unit, recipe)| Command::Texture(unit, recipe))),
    ("texparameter", |words| textures::parse_parameter(words).map(Command::TextureParameter)),
    // A unit serves as both texture and image, in the format that the shader declares.
    ("image texture", |words| words.count().and(words.word()).map(|_| Command::Nothing)),
    // Every draw and dispatch is waited for.
    ("memory barrier", |words| words.word().map(|_| Command::Nothing)),
];

fn arrays(words: &mut Words<'_>, captures: bool) -> Result<Command, Stop> {
    let assembly = match words.word()? {
        "GL_POINTS" => Assembly::Points,
        "GL_TRIANGLES" => Assembly::Triangles,
        "GL_TRIANGLE_STRIP" => Assembly::Strip,
        "GL_TRIANGLE_FAN" => Assembly::Fan,
        "GL_PATCHES" => Assembly::Patches,
        other if UNSUPPORTED_PRIMITIVES.contains(&other) => return skip(format!("needs to draw {other}")),
        other => return fail(format!("`{other}` is no primitive")),
    };
    Ok(Command::Arrays { assembly, first: words.count()?, count: words.count()?, captures })
}

fn blend_word<T: Copy, V>(words: &mut Words<'_>, table: &[(&str, T, V)]) -> Result<T, Stop> {
    let word = words.word()?;
    match table.iter().find(|row| row.0 == word) {
        Some(row) => Ok(row.1),
        None if UNSUPPORTED_BLENDING.iter().any(|part| word.contains(part)) => {
            skip(format!("needs to blend with {word}"))
        }
        None => fail(format!("expected a word such as `{}`, found `{word}`", table[0].0)),
    }
}

fn counter(binding: u32, index: u32, words: &mut Words<'_>) -> Result<Scalars, Stop> {
    let numbers = vec![words.number(Scalar::U32)?];
    Ok(Scalars { buffer: (AtomicCounters, binding), offset: 4 * index, scalar: Scalar::U32, numbers })
}

fn probe(words: &mut Words<'_>, area: fn(&mut Words<'_>) -> Result<Area, Stop>) -> Result<Command, Stop> {
    let channels = words.parsed("`rgb` or `rgba`", |word| ["rgb", "rgba"].contains(&word).then_some(word.len()))?;
    // The colour of an integer output is compared in the same way.
    let _ = words.eat("int") || words.eat("uint");
    Ok(Command::Probe(area(words)?, (0..channels).map(|_| words.float()).collect::<Result<_, _>>()?))
}

/// The longest phrase that starts the line decides which command it is.
pub fn parse(line: &str) -> Result<Command, Stop> {
    let known = COMMANDS.iter().map(|&(start, parser)| (start, Some(parser)));
    let phrases = known.chain(UNSUPPORTED.iter().map(|&start| (start, None)));
    match phrases.filter(|(start, _)| Words::new(line).eat(start)).max_by_key(|(start, _)| start.len()) {
        Some((start, Some(parser))) => {
            let mut words = Words::new(line);
            words.eat(start);
            parser(&mut words).and_then(|command| words.end().map(|()| command))
        }
        Some(_) => skip(format!("needs the command `{line}`")),
        None => fail(format!("`{line}` is no command")),
    }
}
