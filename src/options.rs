//! How to compile.

use std::sync::Arc;

use base::{Stage, Version, WebGl, named_enum};
use syntax::{MacroOption, Surrounding};

use crate::profile::Profile;
use crate::tune::Tuning;
use crate::{Capabilities, LinkOptions, PrecisionFormat, Target, Warnings};

/// Start from [`Options::default`], which is what the command line does without flags, and set fields.
///
/// ```
/// use glsl_compile::{Dialect, Options};
///
/// let mut options = Options::default();
/// options.dialect = Dialect::Gles;
/// options.target.capabilities.textures = true;
/// options.target.limits.max_draw_buffers = 4;
/// options.define("LIGHTS", "4");
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Which GLSL the source is written in.
    pub dialect: Dialect,
    /// Overrides the source's `#version`.
    pub version: Option<Version>,
    /// Accepts, with a warning, what shipped shaders often do against the specification.
    pub permissive: bool,
    /// Also holds the source to the rules of WebGL. The output that WebGL takes is [`crate::OutputLanguage::GlslEs`].
    pub webgl: Option<WebGl>,
    /// A fragment shader is one of Shadertoy's: it has that site's inputs, and `mainImage` in place of `main`.
    pub shadertoy: bool,
    /// Which warnings are reported, and how.
    pub warnings: Warnings,
    /// Links by the rules for separable programs.
    pub separable: bool,
    /// Bound locations, transform feedback and what linking may do to varyings.
    pub link: LinkOptions,
    /// Clamps every index and starts every variable as zero, for shaders that are not trusted.
    pub robust: bool,
    /// On by default.
    pub optimize: bool,
    /// How much of the `mediump` and `lowp` work runs at 16 bits.
    pub lower_precision: LowerPrecision,
    /// Whether [`LowerPrecision::Auto`] keeps at 32 bits whatever may have its error magnified. On by default.
    pub safe_builtins: bool,
    /// The width of each operation, in place of what the qualifiers and [`LowerPrecision::Auto`] would make safe. It
    /// must have been made for the same source, or the compile fails.
    pub tuning: Option<Arc<Tuning>>,
    /// Leaves names out of SPIR-V.
    pub strip: bool,
    /// Makes a text output small: no names for values, no comments and few spaces. The interface keeps its names.
    pub minify: bool,
    /// Puts the source and its line numbers in SPIR-V.
    pub debug_info: bool,
    /// Keeps the resources that nothing uses in SPIR-V.
    pub preserve_bindings: bool,
    /// In SPIR-V, `min`, `max` and `clamp` give the other operand when one is a NaN.
    pub nan_clamp: bool,
    /// The name of the entry point in SPIR-V, in place of `main`.
    pub entry_point: Option<String>,
    /// What the code will run on.
    pub target: Target,
    pub(crate) macros: Vec<MacroOption>,
    pub(crate) surroundings: Vec<Surrounding>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            dialect: Dialect::default(),
            version: None,
            permissive: false,
            webgl: None,
            shadertoy: false,
            warnings: Warnings::default(),
            separable: false,
            link: LinkOptions::default(),
            robust: false,
            optimize: true,
            lower_precision: LowerPrecision::default(),
            safe_builtins: true,
            tuning: None,
            strip: false,
            minify: false,
            debug_info: false,
            preserve_bindings: false,
            nan_clamp: false,
            entry_point: None,
            target: Target::default(),
            macros: Vec::new(),
            surroundings: Vec::new(),
        }
    }
}

impl Options {
    /// Acts as `#define name value` before the first line. The name may have parameters, as in `MAX(a, b)`.
    pub fn define(&mut self, name: &str, value: &str) {
        self.macros.push(MacroOption::Define(format!("{name} {value}")));
    }

    /// Acts as `#undef name`, after the definitions made so far.
    pub fn undefine(&mut self, name: &str) {
        self.macros.push(MacroOption::Undefine(name.into()));
    }

    /// Reads a file before each source, or before those of one stage, as an engine puts its own text before a chunk. The
    /// source's [include callback](crate::Source::with_includes) finds it. It may have the `#version`.
    pub fn add_prelude(&mut self, path: &str, stage: Option<Stage>) {
        self.surroundings.push(Surrounding { path: path.into(), stage, is_after: false });
    }

    /// Likewise after each source.
    pub fn add_epilogue(&mut self, path: &str, stage: Option<Stage>) {
        self.surroundings.push(Surrounding { path: path.into(), stage, is_after: true });
    }

    pub(crate) fn for_passes(&self) -> nir::Options {
        let lower_precision = match self.lower_precision {
            LowerPrecision::None => nir::LowerPrecision::None,
            LowerPrecision::Auto => nir::LowerPrecision::Auto,
            LowerPrecision::All => nir::LowerPrecision::All,
        };
        let Capabilities { float, int, io, uniforms, textures, derivatives } = self.target.capabilities;
        let int = int && Profile::of(self.target.language).has_16_bit_integers;
        let int = int && self.target.device.mediump_int.is_kept_by(PrecisionFormat::INT_16);
        let has_half = self.target.device.mediump_float.is_kept_by(PrecisionFormat::FLOAT_16);
        let flags = [
            (float && has_half, nir::Capabilities::FLOAT),
            (int, nir::Capabilities::INT),
            (io, nir::Capabilities::IO),
            (uniforms && has_half, nir::Capabilities::UNIFORMS),
            (textures && has_half, nir::Capabilities::TEXTURES),
            (derivatives && has_half, nir::Capabilities::DERIVATIVES),
        ];
        let capabilities = flags.into_iter().filter_map(|(is_on, flag)| is_on.then_some(flag)).collect();
        nir::Options {
            optimize: self.optimize,
            keeps_nans: self.nan_clamp,
            lower_precision,
            capabilities,
            safe_builtins: self.safe_builtins,
            robust: self.robust,
        }
    }
}

named_enum! {
    /// Which rules a source follows.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Dialect {
        /// `Gles`, unless a 3.10 or 3.20 source uses something that only Vulkan has.
        #[default]
        Auto = "auto",
        /// OpenGL ES alone, as a driver needs.
        Gles = "gles",
        /// `GL_KHR_vulkan_glsl`. Loose uniforms and missing locations are still accepted.
        Vulkan = "vulkan",
    }
}

named_enum! {
    /// How much of the `mediump` and `lowp` work runs at 16 bits.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum LowerPrecision {
        /// Where the specification allows it, it pays, and its errors cannot be magnified.
        #[default]
        Auto = "auto",
        /// Everything that the specification allows, as on the least forgiving phone.
        All = "all",
        /// Nothing. SPIR-V marks the values `RelaxedPrecision`.
        None = "none",
    }
}
