//! The fixed-function state of a draw. The names are OpenGL's, in lower case.

use serde::Deserialize;

use super::Format;
use super::description::all_bits;
use crate::interpreter;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cull {
    Front,
    Back,
    FrontAndBack,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Winding {
    #[default]
    Ccw,
    Cw,
}

/// Each is numbered with one bit for less, one for equal and one for greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    Never = 0b000,
    Less = 0b001,
    Equal = 0b010,
    Lequal = 0b011,
    Greater = 0b100,
    Notequal = 0b101,
    Gequal = 0b110,
    Always = 0b111,
}

impl Comparison {
    /// Whether it passes when the new value is below, equal to and above the stored one.
    fn outcomes(self) -> [bool; 3] {
        [0, 1, 2].map(|bit| self as u8 >> bit & 1 != 0)
    }

    #[inline]
    pub(super) fn passes<T: PartialOrd>(self, new: T, stored: T) -> bool {
        let bits = u8::from(new < stored) | u8::from(new == stored) << 1 | u8::from(new > stored) << 2;
        self as u8 & bits != 0
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Depth {
    pub test: Comparison,
    pub write: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StencilOp {
    #[default]
    Keep,
    Zero,
    Replace,
    Incr,
    IncrWrap,
    Decr,
    DecrWrap,
    Invert,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stencil {
    pub test: Comparison,
    pub reference: u8,
    #[serde(default = "all_bits")]
    pub read_mask: u8,
    #[serde(default = "all_bits")]
    pub write_mask: u8,
    #[serde(default)]
    pub fail: StencilOp,
    #[serde(default)]
    pub depth_fail: StencilOp,
    #[serde(default)]
    pub pass: StencilOp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Factor {
    Zero,
    One,
    SrcColor,
    OneMinusSrcColor,
    DstColor,
    OneMinusDstColor,
    SrcAlpha,
    OneMinusSrcAlpha,
    DstAlpha,
    OneMinusDstAlpha,
    ConstantColor,
    OneMinusConstantColor,
    ConstantAlpha,
    OneMinusConstantAlpha,
    SrcAlphaSaturate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Equation {
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
}

/// The factor of the fragment, the equation, and the factor of what is there.
pub type Formula = (Factor, Equation, Factor);

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blend {
    pub color: Formula,
    pub alpha: Formula,
    #[serde(default)]
    pub constant: [f32; 4],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    #[default]
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wrap {
    #[default]
    ClampToEdge,
    Repeat,
    MirroredRepeat,
}

/// A texture, and how to read it.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sampler {
    pub texture: usize,
    #[serde(default)]
    pub magnify: Filter,
    #[serde(default)]
    pub minify: Filter,
    pub mipmap: Option<Filter>,
    #[serde(default)]
    pub wrap: [Wrap; 3],
    pub compare: Option<Comparison>,
    pub levels: Option<[u32; 2]>,
    pub lod: Option<[f32; 2]>,
    pub anisotropy: Option<f32>,
}

impl Sampler {
    /// For a texture of `format`.
    pub(super) fn for_interpreter(&self, format: Format) -> interpreter::Sampler {
        const MOST_ANISOTROPY: f32 = 16.0;
        let filter = |filter| match filter {
            Filter::Nearest => interpreter::Filter::Nearest,
            Filter::Linear => interpreter::Filter::Linear,
        };
        let wrap = |wrap| match wrap {
            Wrap::ClampToEdge => interpreter::Wrap::ClampToEdge,
            Wrap::Repeat => interpreter::Wrap::Repeat,
            Wrap::MirroredRepeat => interpreter::Wrap::MirroredRepeat,
        };
        let default = interpreter::Sampler::default();
        interpreter::Sampler {
            magnify: filter(self.magnify),
            minify: filter(self.minify),
            mipmap: self.mipmap.map(filter),
            wrap: self.wrap.map(wrap),
            compare: self.compare.map_or(default.compare, Comparison::outcomes),
            clamps_reference: format.range().is_some(),
            levels: self.levels.unwrap_or(default.levels),
            detail: self.lod.unwrap_or(default.detail),
            anisotropy: self.anisotropy.unwrap_or(1.0).clamp(1.0, MOST_ANISOTROPY),
        }
    }
}
