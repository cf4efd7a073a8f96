//! What an OpenGL ES device offers to a shader.

use std::str::FromStr;

use crate::Version;

/// The language that a driver offers. The default is all that the compiler supports, with a 16-bit `mediump`.
///
/// ```
/// use glsl_compile::{Compiler, Options, Source, Stage, Version};
///
/// let mut options = Options::default();
/// options.target.device.extensions = "GL_OES_standard_derivatives GL_OES_depth24".parse()?;
/// options.target.device.highest_version = Some(Version::Es100);
/// let source = Source::new("a.frag", Stage::Fragment, "#extension GL_EXT_frag_depth : require\nvoid main() {}");
/// assert!(!Compiler::new().compile(&source, &options).is_valid());
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Device {
    /// Any other has no macro, and `#extension` does not find it.
    pub extensions: Extensions,
    /// A source with a later `#version` is refused.
    pub highest_version: Option<Version>,
    /// Without it, a 1.00 source has no `GL_FRAGMENT_PRECISION_HIGH`, and its fragment shader may not say `highp`.
    pub has_fragment_highp: bool,
    /// What `glGetShaderPrecisionFormat` promises for `GL_MEDIUM_FLOAT`. If 16 bits fall short of it, no float is narrowed.
    pub mediump_float: PrecisionFormat,
    /// Likewise for `GL_MEDIUM_INT`.
    pub mediump_int: PrecisionFormat,
}

impl Default for Device {
    fn default() -> Self {
        Self {
            extensions: Extensions::default(),
            highest_version: None,
            has_fragment_highp: true,
            mediump_float: PrecisionFormat::FLOAT_16,
            mediump_int: PrecisionFormat::INT_16,
        }
    }
}

/// The extensions of a device. By default it has all those that the compiler supports.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extensions(pub(crate) Option<Vec<String>>);

/// Reads `none`, or names with commas or spaces between them. So it takes all of `GL_EXTENSIONS`, whose other names mean
/// nothing to a shader.
impl FromStr for Extensions {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let names =
            list.split(|c: char| c == ',' || c.is_whitespace()).filter(|name| !name.is_empty() && list != "none");
        let name = |name: &str| match name.starts_with("GL_") {
            true => Ok(name.into()),
            false => Err(format!("`{name}` is not like `GL_OES_standard_derivatives`")),
        };
        Ok(Self(Some(names.map(name).collect::<Result<_, _>>()?)))
    }
}

/// The answer of `glGetShaderPrecisionFormat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PrecisionFormat {
    /// The powers of two that the magnitudes of the least and the greatest number reach.
    pub range: [u32; 2],
    /// The bits of a float's fraction; 0 for an integer.
    pub precision: u32,
}

impl PrecisionFormat {
    /// IEEE 754 binary16.
    pub const FLOAT_16: Self = Self { range: [15, 15], precision: 10 };
    /// A 16-bit two's complement integer.
    pub const INT_16: Self = Self { range: [15, 14], precision: 0 };

    /// Whether numbers of the format `actual` keep this promise.
    pub(crate) fn is_kept_by(self, actual: Self) -> bool {
        self.range[0] <= actual.range[0] && self.range[1] <= actual.range[1] && self.precision <= actual.precision
    }
}

/// Reads the range and then the precision, such as `127,127,23`.
impl FromStr for PrecisionFormat {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split(',').map(|number| number.trim().parse()).collect::<Result<Vec<u32>, _>>().as_deref() {
            Ok(&[least, greatest, precision]) => Ok(Self { range: [least, greatest], precision }),
            _ => Err("expected the two ends of the range and the precision, such as 127,127,23".into()),
        }
    }
}
