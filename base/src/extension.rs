//! The extensions that the compiler supports.

use crate::{Code, Diagnostic, Span, Version};

macro_rules! extensions {
    ($($variant:ident = [$($name:literal),+], $first:ident..=$last:ident, implies [$($implied:ident),*];)*) => {
        /// One feature. The EXT and OES spellings of an extension share a variant.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Extension { $($variant,)* }

        impl Extension {
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            pub const fn names(self) -> &'static [&'static str] {
                match self { $(Self::$variant => &[$($name),+],)* }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($($name)|+ => Some(Self::$variant),)* _ => None }
            }

            pub fn exists_in(self, version: Version) -> bool {
                match self { $(Self::$variant => (Version::$first..=Version::$last).contains(&version),)* }
            }

            /// What turning this on also turns on.
            pub const fn implies(self) -> ExtensionSet {
                match self { $(Self::$variant => ExtensionSet::of(&[$(Self::$implied),*]),)* }
            }
        }
    };
}

extensions! {
    StandardDerivatives = ["GL_OES_standard_derivatives"], Es100..=Es100, implies [];
    ShaderTextureLod = ["GL_EXT_shader_texture_lod"], Es100..=Es100, implies [];
    FragDepth = ["GL_EXT_frag_depth"], Es100..=Es100, implies [];
    DrawBuffers = ["GL_EXT_draw_buffers"], Es100..=Es100, implies [];
    ShadowSamplers = ["GL_EXT_shadow_samplers"], Es100..=Es100, implies [];
    Texture3D = ["GL_OES_texture_3D"], Es100..=Es100, implies [];
    ImageExternal = ["GL_OES_EGL_image_external"], Es100..=Es320, implies [];
    ImageExternalEssl3 = ["GL_OES_EGL_image_external_essl3"], Es300..=Es320, implies [];
    SeparateShaderObjects = ["GL_EXT_separate_shader_objects"], Es100..=Es320, implies [];
    NonConstantGlobalInitializers = ["GL_EXT_shader_non_constant_global_initializers"], Es100..=Core460, implies [];
    BlendFuncExtended = ["GL_EXT_blend_func_extended"], Es300..=Es320, implies [];
    ClipCullDistance = ["GL_EXT_clip_cull_distance"], Es300..=Es320, implies [];
    AngleClipCullDistance = ["GL_ANGLE_clip_cull_distance"], Es300..=Es320, implies [];
    NoPerspective = ["GL_NV_shader_noperspective_interpolation"], Es300..=Es320, implies [];
    IntegerMix = ["GL_EXT_shader_integer_mix"], Es300..=Core460, implies [];
    OvrMultiview = ["GL_OVR_multiview", "GL_OVR_multiview2"], Es300..=Core460, implies [];
    BlendEquationAdvanced = ["GL_KHR_blend_equation_advanced"], Es300..=Core460, implies [];
    SampleVariables = ["GL_OES_sample_variables"], Es300..=Es320, implies [];
    MultisampleInterpolation = ["GL_OES_shader_multisample_interpolation"], Es300..=Es320, implies [];
    ImageAtomic = ["GL_OES_shader_image_atomic"], Es310..=Es320, implies [];
    MultisampleArray = ["GL_OES_texture_storage_multisample_2d_array"], Es310..=Es320, implies [];
    IoBlocks = ["GL_EXT_shader_io_blocks", "GL_OES_shader_io_blocks"], Es310..=Core460, implies [];
    GeometryShader = ["GL_EXT_geometry_shader", "GL_OES_geometry_shader"], Es310..=Es320, implies [IoBlocks];
    GeometryPointSize = ["GL_EXT_geometry_point_size", "GL_OES_geometry_point_size"], Es310..=Es320, implies [];
    TessellationShader =
        ["GL_EXT_tessellation_shader", "GL_OES_tessellation_shader"], Es310..=Es320, implies [IoBlocks];
    TessellationPointSize =
        ["GL_EXT_tessellation_point_size", "GL_OES_tessellation_point_size"], Es310..=Es320, implies [];
    GpuShader5 = ["GL_EXT_gpu_shader5", "GL_OES_gpu_shader5"], Es310..=Es320, implies [];
    BoundingBox = ["GL_EXT_primitive_bounding_box", "GL_OES_primitive_bounding_box"], Es310..=Es320, implies [];
    TextureBuffer = ["GL_EXT_texture_buffer", "GL_OES_texture_buffer"], Es310..=Es320, implies [];
    CubeMapArray = ["GL_EXT_texture_cube_map_array", "GL_OES_texture_cube_map_array"], Es310..=Es320, implies [];
    AndroidPack = ["GL_ANDROID_extension_pack_es31a"], Es310..=Es320, implies [
        BlendEquationAdvanced, SampleVariables, ImageAtomic, MultisampleInterpolation, MultisampleArray, GeometryShader,
        GpuShader5, BoundingBox, IoBlocks, TessellationShader, TextureBuffer, CubeMapArray
    ];
    ImplicitConversions = ["GL_EXT_shader_implicit_conversions"], Es310..=Es320, implies [];
    Multiview = ["GL_EXT_multiview"], Es310..=Core460, implies [];
    InvocationDensity = ["GL_EXT_fragment_invocation_density"], Es310..=Core460, implies [];
    Float16 = ["GL_EXT_shader_explicit_arithmetic_types_float16", "GL_AMD_gpu_shader_half_float"],
        Es310..=Core460, implies [];
    Int16 = ["GL_EXT_shader_explicit_arithmetic_types_int16", "GL_AMD_gpu_shader_int16"], Es310..=Core460, implies [];
    Float32 = ["GL_EXT_shader_explicit_arithmetic_types_float32"], Es310..=Core460, implies [];
    Int32 = ["GL_EXT_shader_explicit_arithmetic_types_int32"], Es310..=Core460, implies [];
    ExplicitArithmeticTypes =
        ["GL_EXT_shader_explicit_arithmetic_types"], Es310..=Core460, implies [Float16, Int16, Float32, Int32, Int8, Int64];
    Storage16 = ["GL_EXT_shader_16bit_storage"], Es310..=Core460, implies [];
    IncludeDirective = ["GL_GOOGLE_include_directive"], Es100..=Core460, implies [CppStyleLine];
    CppStyleLine = ["GL_GOOGLE_cpp_style_line_directive"], Es100..=Core460, implies [];

    SamplerlessTextures = ["GL_EXT_samplerless_texture_functions"], Es310..=Core460, implies [];
    NonUniform = ["GL_EXT_nonuniform_qualifier"], Es310..=Core460, implies [];
    ScalarLayout = ["GL_EXT_scalar_block_layout"], Es310..=Core460, implies [];
    FormatlessLoads = ["GL_EXT_shader_image_load_formatted"], Es310..=Core460, implies [];
    ControlFlowAttributes = ["GL_EXT_control_flow_attributes", "GL_EXT_control_flow_attributes2"], Es310..=Core460, implies [];
    Demote = ["GL_EXT_demote_to_helper_invocation"], Es310..=Core460, implies [];
    Terminate = ["GL_EXT_terminate_invocation"], Es310..=Core460, implies [];
    BufferReference = ["GL_EXT_buffer_reference"], Es310..=Core460, implies [];
    BufferReference2 = ["GL_EXT_buffer_reference2"], Es310..=Core460, implies [BufferReference];
    BufferReferenceUvec2 = ["GL_EXT_buffer_reference_uvec2"], Es310..=Core460, implies [BufferReference];
    Int64 = ["GL_EXT_shader_explicit_arithmetic_types_int64", "GL_ARB_gpu_shader_int64"], Es310..=Core460, implies [];
    Int8 = ["GL_EXT_shader_explicit_arithmetic_types_int8"], Es310..=Core460, implies [];
    Storage8 = ["GL_EXT_shader_8bit_storage"], Es310..=Core460, implies [];
    DebugPrintf = ["GL_EXT_debug_printf"], Es310..=Core460, implies [];
    ShadingRate = ["GL_EXT_fragment_shading_rate"], Es310..=Core460, implies [];
    DrawParameters = ["GL_ARB_shader_draw_parameters"], Core140..=Core460, implies [];
    StencilExport = ["GL_ARB_shader_stencil_export"], Core140..=Core460, implies [];
    ViewportLayer = ["GL_ARB_shader_viewport_layer_array"], Core140..=Core460, implies [];
    ConservativeDepth = ["GL_EXT_conservative_depth"], Es300..=Es320, implies [];
    ShadowLod = ["GL_EXT_texture_shadow_lod"], Es300..=Core460, implies [];
    QueryLod = ["GL_EXT_texture_query_lod"], Es300..=Es320, implies [];
    FramebufferFetch = ["GL_EXT_shader_framebuffer_fetch"], Es100..=Es320, implies [];
    NonCoherentFetch = ["GL_EXT_shader_framebuffer_fetch_non_coherent"], Es300..=Es320, implies [];
    ArmFramebufferFetch = ["GL_ARM_shader_framebuffer_fetch"], Es100..=Es320, implies [];
    DepthStencilFetch = ["GL_ARM_shader_framebuffer_fetch_depth_stencil"], Es100..=Es320, implies [];
    PixelLocalStorage = ["GL_EXT_shader_pixel_local_storage"], Es300..=Es320, implies [];
    YuvTarget = ["GL_EXT_YUV_target"], Es300..=Es320, implies [];
    MultiDraw = ["GL_ANGLE_multi_draw"], Es100..=Es300, implies [];
    SubgroupBasic = ["GL_KHR_shader_subgroup_basic"], Es310..=Core460, implies [];
    SubgroupVote = ["GL_KHR_shader_subgroup_vote"], Es310..=Core460, implies [SubgroupBasic];
    SubgroupBallot = ["GL_KHR_shader_subgroup_ballot"], Es310..=Core460, implies [SubgroupBasic];
    SubgroupShuffle = ["GL_KHR_shader_subgroup_shuffle"], Es310..=Core460, implies [SubgroupBasic];
    SubgroupShuffleRelative = ["GL_KHR_shader_subgroup_shuffle_relative"], Es310..=Core460, implies [SubgroupBasic];
    SubgroupArithmetic = ["GL_KHR_shader_subgroup_arithmetic"], Es310..=Core460, implies [SubgroupBasic];
    SubgroupClustered = ["GL_KHR_shader_subgroup_clustered"], Es310..=Core460, implies [SubgroupBasic];
    SubgroupQuad = ["GL_KHR_shader_subgroup_quad"], Es310..=Core460, implies [SubgroupBasic];
    SubgroupRotate = ["GL_KHR_shader_subgroup_rotate"], Es310..=Core460, implies [SubgroupBasic];
    SubgroupExtendedTypes = [
        "GL_EXT_shader_subgroup_extended_types_float16", "GL_EXT_shader_subgroup_extended_types_int16",
        "GL_EXT_shader_subgroup_extended_types_int8"
    ], Es310..=Core460, implies [];

    // Of the extensions that became core, only these bring a keyword, a function or a conversion to an older version.
    DesktopGpuShader5 = ["GL_ARB_gpu_shader5"], Core140..=Core460, implies [];
    DesktopTessellation = ["GL_ARB_tessellation_shader"], Core140..=Core460, implies [];
    DesktopStorageBuffers = ["GL_ARB_shader_storage_buffer_object"], Core140..=Core460, implies [];
    GroupVote = ["GL_ARB_shader_group_vote"], Core140..=Core460, implies [];
    PartOfCore = [
        "GL_ARB_separate_shader_objects", "GL_ARB_shading_language_420pack", "GL_ARB_arrays_of_arrays",
        "GL_ARB_compute_shader", "GL_ARB_conservative_depth", "GL_ARB_cull_distance", "GL_ARB_derivative_control",
        "GL_ARB_draw_instanced", "GL_ARB_enhanced_layouts", "GL_ARB_explicit_attrib_location",
        "GL_ARB_explicit_uniform_location", "GL_ARB_fragment_coord_conventions", "GL_ARB_fragment_layer_viewport",
        "GL_ARB_sample_shading", "GL_ARB_shader_atomic_counters", "GL_ARB_shader_bit_encoding",
        "GL_ARB_shader_image_load_store", "GL_ARB_shader_image_size", "GL_ARB_shader_texture_image_samples",
        "GL_ARB_shader_texture_lod", "GL_ARB_shading_language_packing", "GL_ARB_texture_cube_map_array",
        "GL_ARB_texture_gather", "GL_ARB_texture_multisample", "GL_ARB_texture_query_levels",
        "GL_ARB_texture_query_lod", "GL_ARB_uniform_buffer_object", "GL_ARB_viewport_array", "GL_EXT_texture_array",
        "GL_ARB_shading_language_include"
    ], Core140..=Core460, implies [];
}

impl Extension {
    /// What a use gets if the behaviour is `warn`.
    #[cold]
    pub fn use_warning(self, span: Span) -> Diagnostic {
        Diagnostic::warning(Code::ExtensionUse, span, format!("this uses the extension {}", self.names()[0]))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExtensionSet(u128);

impl ExtensionSet {
    pub const NONE: Self = Self(0);

    #[inline]
    pub const fn of(extensions: &[Extension]) -> Self {
        match extensions {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    pub const fn contains(self, extension: Extension) -> bool {
        self.0 >> extension as u8 & 1 != 0
    }

    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = Extension> {
        Extension::ALL.iter().copied().filter(move |&extension| self.contains(extension))
    }
}
