//! The two versions of WebGL, and what each takes of GLSL ES.

use crate::Extension::*;
use crate::{Extension, ExtensionSet, Version, named_enum};

named_enum! {
    /// A version of WebGL.
    #[non_exhaustive]
    pub enum WebGl {
        /// It takes GLSL ES 1.00.
        V1 = "webgl1",
        /// It takes GLSL ES 3.00, and 1.00 without the extensions that 3.00 made core.
        V2 = "webgl2",
    }
}

/// The work of the first two is done before a browser sees the shader.
const IN_BOTH: ExtensionSet = ExtensionSet::of(&[IncludeDirective, CppStyleLine, MultiDraw]);
const IN_WEBGL_1: ExtensionSet = ExtensionSet::of(&[StandardDerivatives, ShaderTextureLod, FragDepth, DrawBuffers]);
const IN_WEBGL_2: ExtensionSet = ExtensionSet::of(&[
    AngleClipCullDistance,
    BlendFuncExtended,
    ConservativeDepth,
    NoPerspective,
    OvrMultiview,
    SampleVariables,
    MultisampleInterpolation,
]);

impl WebGl {
    /// Such as `WebGL 1`.
    pub const fn title(self) -> &'static str {
        match self {
            Self::V1 => "WebGL 1",
            Self::V2 => "WebGL 2",
        }
    }

    #[doc(hidden)]
    pub fn takes(self, version: Version) -> bool {
        version == Version::Es100 || version == Version::Es300 && self == Self::V2
    }

    /// Whether a browser may have an extension.
    #[doc(hidden)]
    pub fn offers(self, extension: Extension) -> bool {
        IN_BOTH.union(if self == Self::V1 { IN_WEBGL_1 } else { IN_WEBGL_2 }).contains(extension)
    }

    /// The most characters in a token, and in the whole name of a uniform or attribute.
    #[doc(hidden)]
    pub const fn longest_name(self) -> usize {
        match self {
            Self::V1 => 256,
            Self::V2 => 1024,
        }
    }
}
