//! The device, API and language that code is made for.

use base::{Stage, named_enum};
use builtins::ResourceLimits;

use crate::Device;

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
    /// overrides [`Options::lower_precision`](crate::Options::lower_precision).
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
    stage: Option<Stage>,
    base: u32,
}

impl BindingBase {
    /// Without a stage, it holds for all.
    pub fn new(kind: BindingKind, stage: Option<Stage>, base: u32) -> Self {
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
