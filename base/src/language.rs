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
    /// A version of GLSL ES.
    #[non_exhaustive]
    pub enum Version {
        Es100 = "1.00",
        Es300 = "3.00",
        Es310 = "3.10",
        Es320 = "3.20",
    }
}

impl Version {
    /// The number in `#version`.
    pub const fn number(self) -> u32 {
        match self {
            Self::Es100 => 100,
            Self::Es300 => 300,
            Self::Es310 => 310,
            Self::Es320 => 320,
        }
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
