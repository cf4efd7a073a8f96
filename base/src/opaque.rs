//! Sampler, texture, image and counter types.

use std::fmt;

use crate::{Scalar, named_enum};

named_enum! {
    /// The family of an opaque type.
    pub enum OpaqueKind {
        /// A texture with its sampler, such as `sampler2D`.
        Combined = "combined",
        /// Vulkan's `texture2D` and the like.
        Texture = "texture",
        /// Vulkan's `sampler` and `samplerShadow`.
        Sampler = "sampler",
        Image = "image",
        SubpassInput = "subpassInput",
        AtomicCounter = "atomic_uint",
    }
}

named_enum! {
    /// The shape of a texture or image.
    pub enum Dimension {
        D2 = "2D",
        D3 = "3D",
        Cube = "Cube",
        Buffer = "Buffer",
        /// `samplerExternalOES`, which is 2D in every output.
        External = "ExternalOES",
        D1 = "1D",
        /// `__samplerExternal2DY2YEXT`: the same as `External`, but it gives Y, U and V as they are stored.
        ExternalYuv = "External2DY2YEXT",
    }
}

/// A sampler, texture, image or counter type. A field that a kind does not use is as in `sampler2D`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opaque {
    /// Its family.
    pub kind: OpaqueKind,
    /// The shape of its image.
    pub dimension: Dimension,
    /// The type of the numbers that it gives.
    pub texel: Scalar,
    /// Whether its image has layers.
    pub arrayed: bool,
    /// Whether it compares depths.
    pub shadow: bool,
    /// Whether a texel has several samples.
    pub multisampled: bool,
}

impl Opaque {
    /// The plainest type of a kind: 2D, with float texels.
    pub const fn of(kind: OpaqueKind) -> Self {
        Self { kind, dimension: Dimension::D2, texel: Scalar::F32, arrayed: false, shadow: false, multisampled: false }
    }

    /// The lanes of a gradient or offset: a coordinate without its layer.
    pub const fn spatial_lanes(self) -> u8 {
        match self.dimension {
            Dimension::Buffer | Dimension::D1 => 1,
            Dimension::D2 | Dimension::External | Dimension::ExternalYuv => 2,
            Dimension::D3 | Dimension::Cube => 3,
        }
    }

    /// The lanes of a coordinate with its layer. A cube image folds the layer into the face.
    pub const fn coordinate_lanes(self) -> u8 {
        let cube_image = matches!((self.kind, self.dimension), (OpaqueKind::Image, Dimension::Cube));
        self.spatial_lanes() + (self.arrayed && !cube_image) as u8
    }

    /// The lanes of `textureSize` or `imageSize`.
    pub const fn size_lanes(self) -> u8 {
        self.spatial_lanes() - matches!(self.dimension, Dimension::Cube) as u8 + self.arrayed as u8
    }
}

/// The GLSL spelling.
impl fmt::Display for Opaque {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |present: bool, word: &'static str| if present { word } else { "" };
        let prefix = [word(self.texel.is_signed_int(), "i"), word(self.texel.is_unsigned(), "u")].concat();
        let (stem, dimension) = match self.kind {
            OpaqueKind::Combined if self.dimension == Dimension::ExternalYuv => ("__sampler", self.dimension.name()),
            OpaqueKind::Combined => ("sampler", self.dimension.name()),
            OpaqueKind::Texture | OpaqueKind::Image => (self.kind.name(), self.dimension.name()),
            _ => (self.kind.name(), ""),
        };
        let suffixes = [word(self.multisampled, "MS"), word(self.arrayed, "Array"), word(self.shadow, "Shadow")];
        write!(f, "{prefix}{stem}{dimension}{}", suffixes.concat())
    }
}
