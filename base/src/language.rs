//! Which language a shader is written in.

use crate::{ExtensionSet, named_enum};

named_enum! {
    /// A shader stage. They compare in pipeline order.
    #[non_exhaustive]
    pub enum Stage {
        Vertex = "vertex",
        TessControl = "tessellation control",
        TessEvaluation = "tessellation evaluation",
        Geometry = "geometry",
        Fragment = "fragment",
        Compute = "compute",
    }
}

impl Stage {
    /// The usual ending of a file's name, without the dot: `vert`, `tesc`, `tese`, `geom`, `frag` or `comp`.
    pub const fn extension(self) -> &'static str {
        match self {
            Self::Vertex => "vert",
            Self::TessControl => "tesc",
            Self::TessEvaluation => "tese",
            Self::Geometry => "geom",
            Self::Fragment => "frag",
            Self::Compute => "comp",
        }
    }

    /// The stage that has this [`extension`](Self::extension).
    pub fn from_extension(extension: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|stage| stage.extension() == extension)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StageSet(u8);

impl StageSet {
    pub const ALL: Self = Self(0x3f);

    pub const fn of(stages: &[Stage]) -> Self {
        match stages {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    pub const fn contains(self, stage: Stage) -> bool {
        self.0 >> stage as u8 & 1 != 0
    }
}

named_enum! {
    /// A version of GLSL ES, or of desktop GLSL for Vulkan. The desktop ones compare as later than all of the others.
    #[non_exhaustive]
    pub enum Version {
        Es100 = "1.00",
        Es300 = "3.00",
        Es310 = "3.10",
        Es320 = "3.20",
        Core140 = "1.40",
        Core150 = "1.50",
        Core330 = "3.30",
        Core400 = "4.00",
        Core410 = "4.10",
        Core420 = "4.20",
        Core430 = "4.30",
        Core440 = "4.40",
        Core450 = "4.50",
        Core460 = "4.60",
    }
}

impl Version {
    /// The versions of GLSL ES.
    pub const ES: &[Self] = &[Self::Es100, Self::Es300, Self::Es310, Self::Es320];

    /// The number in `#version`.
    pub const fn number(self) -> u32 {
        let digits = self.name().as_bytes();
        (digits[0] - b'0') as u32 * 100 + (digits[2] - b'0') as u32 * 10
    }

    /// The version that has this [`Self::number`].
    pub fn from_number(number: u32) -> Option<Self> {
        Self::ALL.iter().copied().find(|version| version.number() == number)
    }

    /// Whether it is a version of GLSL ES.
    pub const fn is_es(self) -> bool {
        self as u8 <= Self::Es320 as u8
    }

    /// Such as `GLSL ES 3.00` or `GLSL 4.50`.
    pub fn title(self) -> String {
        format!("GLSL {}{self}", if self.is_es() { "ES " } else { "" })
    }

    /// Such as `#version 300 es`.
    pub fn directive(self) -> String {
        format!("#version {}{}", self.number(), if self.is_es() && self != Self::Es100 { " es" } else { "" })
    }
}

named_enum! {
    pub enum Dialect {
        Gles = "gles",
        Vulkan = "vulkan",
    }
}

/// Everything that decides which rules and builtins apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language {
    pub stage: Stage,
    pub version: Version,
    pub dialect: Dialect,
    /// Those that the source turns on, and those that they imply.
    pub extensions: ExtensionSet,
}
