//! How to compile, and for what.

use std::sync::Arc;

use base::{Stage, Version, WebGl, named_enum};
use builtins::ResourceLimits;
use syntax::{MacroOption, Surrounding};

use crate::profile::Profile;
use crate::tune::Tuning;
use crate::{Device, LinkOptions, PrecisionFormat, Warnings};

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
    /// Also holds the source to the rules of WebGL. The output that WebGL takes is [`OutputLanguage::GlslEs`].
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

named_enum! {
    /// A version of SPIR-V.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum SpirvVersion {
        /// For Vulkan 1.0.
        V1_0 = "1.0",
        V1_1 = "1.1",
        V1_2 = "1.2",
        /// For Vulkan 1.1.
        #[default]
        V1_3 = "1.3",
        V1_4 = "1.4",
        /// For Vulkan 1.2.
        V1_5 = "1.5",
        /// For Vulkan 1.3.
        V1_6 = "1.6",
    }
}

named_enum! {
    /// What the code will be written in. It decides which operations are replaced, and which may run at 16 bits.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum OutputLanguage {
        /// For [`crate::Compiler::spirv`]. The others are for [`crate::Compiler::text`].
        #[default]
        Spirv = "spirv",
        /// GLSL for Vulkan, with explicit 16-bit types.
        Glsl = "glsl",
        /// GLSL ES in the source's version, with precision qualifiers. OpenGL ES places the interface itself, so the
        /// module has no location, binding or offset that the source does not give, and cannot be written as SPIR-V.
        GlslEs = "glsl-es",
        /// HLSL for shader model 6.2.
        Hlsl = "hlsl",
        /// The Metal Shading Language.
        Msl = "msl",
        /// The WebGPU Shading Language.
        Wgsl = "wgsl",
    }
}

/// The device and API that the code will run on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Target {
    /// What the code will be written in.
    pub language: OutputLanguage,
    /// The language that it offers to shaders.
    pub device: Device,
    /// What it can do at 16 bits.
    pub capabilities: Capabilities,
    /// Whether it has Vulkan's `storageInputOutput16`. Without it, 16-bit inputs and outputs are declared at 32 bits and
    /// converted. On by default.
    pub storage_input_output_16: bool,
    /// The values of the `gl_Max*` constants, and the limits that compiling and linking enforce.
    pub limits: ResourceLimits,
    /// Operations to replace with simpler ones.
    pub polyfills: Polyfills,
    /// Splits vector arithmetic into scalars.
    pub scalarize: bool,
    /// Regroups 16-bit arithmetic into pairs of lanes.
    pub pack_pairs: bool,
    /// The version of SPIR-V to write.
    pub spirv_version: SpirvVersion,
    /// What is added to the bindings. Of several for one kind, the last that names the stage counts, or else the last.
    pub binding_bases: Vec<BindingBase>,
    /// Gives each kind of resource its own descriptor set, even when no bindings collide.
    pub set_per_kind: bool,
    /// In MSL, a subpass input reads the colour attachment with its `input_attachment_index`, and not a texture.
    pub subpass_as_color: bool,
    /// Negates `gl_Position.y`.
    pub invert_y: bool,
    /// Maps clip-space depth from OpenGL's -1..1 to 0..1.
    pub depth_zero_to_one: bool,
    /// Lets each draw flip or turn its picture, through the uniforms `gl_SurfaceOrientation` and `gl_SurfaceSize`, while
    /// the shaders see OpenGL's coordinates.
    pub runtime_orientation: bool,
    /// In SPIR-V, an OpenGL ES stage that may make points and gives them no size writes `gl_PointSize = 1.0`, since Vulkan
    /// requires a size. On by default.
    pub default_point_size: bool,
    /// In GLSL ES, rounds every mediump result to 16 bits, so that any GPU draws as the least forgiving phone would. It
    /// overrides [`Options::lower_precision`].
    pub emulate_mediump: bool,
    /// Set while the side of GLSL ES output for such a device is built.
    pub(crate) lacks_fragment_highp: bool,
}

impl Default for Target {
    fn default() -> Self {
        Self {
            language: OutputLanguage::default(),
            device: Device::default(),
            capabilities: Capabilities::default(),
            storage_input_output_16: true,
            limits: ResourceLimits::DEFAULT,
            polyfills: Polyfills::default(),
            scalarize: false,
            pack_pairs: false,
            spirv_version: SpirvVersion::default(),
            binding_bases: Vec::new(),
            set_per_kind: false,
            subpass_as_color: false,
            invert_y: false,
            depth_zero_to_one: false,
            runtime_orientation: false,
            default_point_size: true,
            emulate_mediump: false,
            lacks_fragment_highp: false,
        }
    }
}

named_enum! {
    /// The resources that a [`BindingBase`] moves. As in glslc, none moves a combined sampler.
    #[non_exhaustive]
    pub enum BindingKind {
        /// The block of loose uniforms too.
        UniformBlock = "ubo",
        /// Atomic counters too.
        StorageBlock = "ssbo",
        /// Storage images.
        Image = "image",
        /// Separate textures, and subpass inputs.
        Texture = "texture",
        /// Separate samplers.
        Sampler = "sampler",
    }
}

/// Is added to the explicit bindings of a kind of resource, and is where the assigned ones start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BindingBase {
    kind: BindingKind,
    stage: Option<crate::Stage>,
    base: u32,
}

impl BindingBase {
    /// Without a stage, it holds for all.
    pub fn new(kind: BindingKind, stage: Option<crate::Stage>, base: u32) -> Self {
        Self { kind, stage, base }
    }
}

impl Target {
    /// By stage, and then by [`BindingKind`].
    pub(crate) fn binding_base_table(&self) -> [[u32; 5]; 6] {
        let mut table = [[0; 5]; 6];
        let (general, specific) = (self.binding_bases.iter(), self.binding_bases.iter());
        for it in general.filter(|it| it.stage.is_none()).chain(specific.filter(|it| it.stage.is_some())) {
            let rows =
                table.iter_mut().enumerate().filter(|(row, _)| it.stage.is_none_or(|stage| stage as usize == *row));
            rows.for_each(|(_, row)| row[it.kind as usize] = it.base);
        }
        table
    }
}

/// Operations that a target lacks or gets wrong. By default there are none.
///
/// ```
/// let mut target = glsl_compile::Target::default();
/// target.polyfills = "insert-bits=clamp,saturate".parse()?;
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Polyfills(pub(crate) nir::PolyfillList);

/// Reads the list that `--polyfill` takes.
impl std::str::FromStr for Polyfills {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        list.parse().map(Self)
    }
}

/// What a target can do at 16 bits. The default is `float` and `int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// Float arithmetic.
    pub float: bool,
    /// Integer arithmetic.
    pub int: bool,
    /// Inputs and outputs. A varying narrows only when both of its stages are linked.
    pub io: bool,
    /// Loose uniforms, which changes their layout.
    pub uniforms: bool,
    /// The results of texture samples.
    pub textures: bool,
    /// `dFdx`, `dFdy` and `fwidth`.
    pub derivatives: bool,
}

impl Capabilities {
    /// Nothing at 16 bits.
    pub const NONE: Self =
        Self { float: false, int: false, io: false, uniforms: false, textures: false, derivatives: false };
}

impl Default for Capabilities {
    fn default() -> Self {
        Self { float: true, int: true, ..Self::NONE }
    }
}

/// Reads a list such as `float,int,io`.
impl std::str::FromStr for Capabilities {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let mut set = Self::NONE;
        for name in list.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            *match name {
                "float" => &mut set.float,
                "int" => &mut set.int,
                "io" => &mut set.io,
                "uniforms" => &mut set.uniforms,
                "textures" => &mut set.textures,
                "derivatives" => &mut set.derivatives,
                _ => return Err(format!("`{name}` is not one of float, int, io, uniforms, textures, derivatives")),
            } = true;
        }
        Ok(set)
    }
}
