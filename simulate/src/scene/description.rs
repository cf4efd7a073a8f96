//! `scene.json`. A texture or a program is named by its place in its list, and a file by its path in the archive.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};

use super::Format;
use super::state::{Blend, Cull, Depth, Filter, Sampler, Stencil, Winding};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    pub version: u64,
    /// What the recorder could not keep, in words.
    #[serde(default)]
    pub left_out: Vec<String>,
    pub programs: Vec<Program>,
    pub textures: Vec<Texture>,
    pub frames: Vec<Frame>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Program {
    pub vertex: String,
    pub fragment: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Kind {
    #[default]
    #[serde(rename = "2d")]
    Flat,
    #[serde(rename = "2d_array")]
    Array,
    #[serde(rename = "3d")]
    Volume,
    #[serde(rename = "cube")]
    Cube,
    #[serde(rename = "cube_array")]
    CubeArray,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Texture {
    #[serde(default)]
    pub kind: Kind,
    pub format: Format,
    /// The third counts slices, layers or faces.
    pub size: [u32; 3],
    /// What each holds at first; without an image, zeros.
    #[serde(default = "one_blank_level")]
    pub levels: Vec<Option<Image>>,
}

impl Texture {
    pub fn level_size(&self, level: usize) -> [u32; 3] {
        let [width, height, depth] = self.size;
        let halved = |side: u32| (side >> level).max(1);
        [halved(width), halved(height), if self.kind == Kind::Volume { halved(depth) } else { depth }]
    }
}

/// Texels with no padding, the bottom row first.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Image {
    pub file: String,
    /// That of the file, if it is not the texture's.
    pub format: Option<Format>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Frame {
    pub steps: Vec<Step>,
    /// The texture that is shown after them.
    pub picture: usize,
    /// What it held in the application.
    pub recorded: Option<Image>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Pass(Pass),
    Upload(Upload),
    Copy(Blit),
    /// Makes the other levels of a texture from its first.
    Mipmaps(usize),
}

/// One layer of one level of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attachment {
    pub texture: usize,
    #[serde(default)]
    pub level: usize,
    #[serde(default)]
    pub layer: u32,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pass {
    /// By the location of the output that goes there.
    #[serde(default)]
    pub colors: Vec<Option<Attachment>>,
    pub depth: Option<Attachment>,
    pub stencil: Option<Attachment>,
    pub commands: Vec<Command>,
}

impl Pass {
    pub fn attachments(&self) -> impl Iterator<Item = &Attachment> {
        self.colors.iter().chain([&self.depth, &self.stencil]).flatten()
    }

    /// That of the part that all attachments have.
    pub fn size(&self, textures: &[Texture]) -> [u32; 2] {
        let sizes = || self.attachments().map(|it| textures[it.texture].level_size(it.level));
        [0, 1].map(|axis| sizes().map(|size| size[axis]).min().unwrap_or(0))
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    pub texture: usize,
    #[serde(default)]
    pub level: usize,
    #[serde(default)]
    pub offset: [u32; 3],
    pub size: [u32; 3],
    pub image: Image,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blit {
    pub from: Attachment,
    pub to: Attachment,
    /// Two opposite corners: x and y, then x and y.
    pub from_corners: [i32; 4],
    pub to_corners: [i32; 4],
    #[serde(default)]
    pub filter: Filter,
    pub scissor: Option<[i32; 4]>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Clear(Clear),
    Draw(Box<Draw>),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clear {
    /// As in [`Pass::colors`].
    #[serde(default)]
    pub colors: Vec<Option<[Number; 4]>>,
    pub depth: Option<f32>,
    pub stencil: Option<u8>,
    pub scissor: Option<[i32; 4]>,
    #[serde(default = "all_channels")]
    pub color_mask: [bool; 4],
    #[serde(default = "all_bits")]
    pub stencil_mask: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    #[default]
    Triangles,
    TriangleStrip,
    TriangleFan,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Draw {
    pub program: usize,
    #[serde(default)]
    pub mode: Mode,
    /// The first vertex or, with indices, what is added to each.
    #[serde(default)]
    pub first: u32,
    pub count: u32,
    #[serde(default = "one")]
    pub instances: u32,
    #[serde(default)]
    pub draw_id: u32,
    pub indices: Option<Indices>,
    #[serde(default)]
    pub attributes: BTreeMap<String, Attribute>,
    #[serde(default)]
    pub uniforms: BTreeMap<String, Vec<Number>>,
    #[serde(default)]
    pub blocks: BTreeMap<String, Block>,
    #[serde(default)]
    pub textures: BTreeMap<String, Sampler>,

    /// x, y, width and height.
    pub viewport: Option<[i32; 4]>,
    pub scissor: Option<[i32; 4]>,
    pub depth_range: Option<[f64; 2]>,
    pub cull: Option<Cull>,
    #[serde(default)]
    pub front: Winding,
    /// The factor and the units.
    #[serde(default)]
    pub polygon_offset: [f64; 2],
    pub line_width: Option<f64>,
    pub depth: Option<Depth>,
    /// For front faces, then for back faces.
    pub stencil: Option<[Stencil; 2]>,
    pub blend: Option<Blend>,
    #[serde(default = "all_channels")]
    pub color_mask: [bool; 4],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Indices {
    pub file: String,
    #[serde(default)]
    pub offset: u32,
    /// Of each: 1, 2 or 4.
    pub bytes: u32,
    /// Whether the greatest index ends a strip, fan or loop.
    #[serde(default)]
    pub restart: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attribute {
    Constant([Number; 4]),
    Array(Array),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Array {
    pub file: String,
    pub format: Format,
    #[serde(default)]
    pub offset: u32,
    /// 0 for no gaps.
    #[serde(default)]
    pub stride: u32,
    #[serde(default)]
    pub divisor: u32,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Block {
    pub file: String,
    #[serde(default)]
    pub offset: u32,
}

fn one_blank_level() -> Vec<Option<Image>> {
    vec![None]
}

fn one() -> u32 {
    1
}

fn all_channels() -> [bool; 4] {
    [true; 4]
}

pub(super) fn all_bits() -> u8 {
    u8::MAX
}

/// A JSON number or bool, or a string for what JSON lacks: `Infinity`, `-Infinity` or `NaN`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number(pub f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberVisitor).map(Self)
    }
}

struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_bool<E>(self, value: bool) -> Result<f64, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_u64<E>(self, value: u64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_f64<E>(self, value: f64) -> Result<f64, E> {
        Ok(value)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<f64, E> {
        text.parse().map_err(|_| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}
