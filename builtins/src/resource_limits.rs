//! The implementation's limits, which a shader reads as the `gl_Max*` and `gl_Min*` constants.

use base::Extension::{BlendFuncExtended, DrawBuffers, SampleVariables};
use base::feature::{
    CLIP_DISTANCES, ES100, ES100_ONLY, ES300, ES310, ES320, GEOMETRY_SHADERS as GEOMETRY,
    TESSELLATION_SHADERS as TESSELLATION, with,
};
use base::{Feature, Language, Scalar, Vector, Version};

pub(crate) struct LimitRow {
    pub name: &'static str,
    pub availability: Feature,
    pub value: fn(&ResourceLimits) -> Vector,
}

trait Limit {
    fn to_vector(self) -> Vector;
    fn numbers(&mut self) -> &mut [i32];
}

impl Limit for i32 {
    fn to_vector(self) -> Vector {
        Vector::from_lanes(Scalar::I32, &[self as u32])
    }

    fn numbers(&mut self) -> &mut [i32] {
        std::slice::from_mut(self)
    }
}

impl Limit for [i32; 3] {
    fn to_vector(self) -> Vector {
        Vector::from_lanes(Scalar::I32, &self.map(i32::cast_unsigned))
    }

    fn numbers(&mut self) -> &mut [i32] {
        self
    }
}

macro_rules! limits {
    ($($name:ident $field:ident: $ty:ty = $default:expr, $availability:expr;)*
     @without_a_constant { $($(#[$doc:meta])* $other:ident = $other_default:expr;)* }) => {
        /// The defaults are those of a recent phone, and none is below the minimum of OpenGL ES 3.2.
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct ResourceLimits {
            $(#[doc = concat!("`", stringify!($name), "`.")] pub $field: $ty,)*
            $($(#[$doc])* pub $other: i32,)*
        }

        impl ResourceLimits {
            /// The same as [`Default::default`].
            pub const DEFAULT: Self = Self { $($field: $default,)* $($other: $other_default,)* };

            /// The one or three numbers of the field called `name`, for reading limits from a file.
            pub fn get_mut(&mut self, name: &str) -> Option<&mut [i32]> {
                match name {
                    $(stringify!($field) => Some(self.$field.numbers()),)*
                    $(stringify!($other) => Some(self.$other.numbers()),)*
                    _ => None,
                }
            }
        }

        pub(crate) static LIMITS: &[LimitRow] = &[$(LimitRow {
            name: stringify!($name),
            availability: $availability,
            value: |limits| limits.$field.to_vector(),
        },)*];
    };
}

impl Default for ResourceLimits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl ResourceLimits {
    /// The limits as a shader sees them: ES 1.00 has one draw buffer unless it turns on `GL_EXT_draw_buffers`.
    pub(crate) fn seen_by(&self, language: Language) -> Self {
        let has_one = language.version == Version::Es100 && !language.extensions.contains(DrawBuffers);
        Self { max_draw_buffers: if has_one { 1 } else { self.max_draw_buffers }, ..self.clone() }
    }
}

limits! {
    gl_MaxVertexAttribs max_vertex_attribs: i32 = 32, ES100;
    gl_MaxVertexUniformVectors max_vertex_uniform_vectors: i32 = 1024, ES100;
    gl_MaxVaryingVectors max_varying_vectors: i32 = 31, ES100_ONLY;
    gl_MaxVertexOutputVectors max_vertex_output_vectors: i32 = 32, ES300;
    gl_MaxFragmentInputVectors max_fragment_input_vectors: i32 = 32, ES300;
    gl_MaxVertexTextureImageUnits max_vertex_texture_image_units: i32 = 32, ES100;
    gl_MaxCombinedTextureImageUnits max_combined_texture_image_units: i32 = 192, ES100;
    gl_MaxTextureImageUnits max_texture_image_units: i32 = 32, ES100;
    gl_MaxFragmentUniformVectors max_fragment_uniform_vectors: i32 = 1024, ES100;
    gl_MaxDrawBuffers max_draw_buffers: i32 = 8, ES100;
    gl_MinProgramTexelOffset min_program_texel_offset: i32 = -8, ES300;
    gl_MaxProgramTexelOffset max_program_texel_offset: i32 = 7, ES300;

    gl_MaxImageUnits max_image_units: i32 = 32, ES310;
    gl_MaxVertexImageUniforms max_vertex_image_uniforms: i32 = 8, ES310;
    gl_MaxFragmentImageUniforms max_fragment_image_uniforms: i32 = 8, ES310;
    gl_MaxComputeImageUniforms max_compute_image_uniforms: i32 = 8, ES310;
    gl_MaxCombinedImageUniforms max_combined_image_uniforms: i32 = 48, ES310;
    gl_MaxCombinedShaderOutputResources max_combined_shader_output_resources: i32 = 64, ES310;
    gl_MaxComputeWorkGroupCount max_compute_work_group_count: [i32; 3] = [65535, 65535, 65535], ES310;
    gl_MaxComputeWorkGroupSize max_compute_work_group_size: [i32; 3] = [1024, 1024, 64], ES310;
    gl_MaxComputeUniformComponents max_compute_uniform_components: i32 = 4096, ES310;
    gl_MaxComputeTextureImageUnits max_compute_texture_image_units: i32 = 32, ES310;
    gl_MaxComputeAtomicCounters max_compute_atomic_counters: i32 = 8, ES310;
    gl_MaxComputeAtomicCounterBuffers max_compute_atomic_counter_buffers: i32 = 8, ES310;
    gl_MaxVertexAtomicCounters max_vertex_atomic_counters: i32 = 8, ES310;
    gl_MaxFragmentAtomicCounters max_fragment_atomic_counters: i32 = 8, ES310;
    gl_MaxCombinedAtomicCounters max_combined_atomic_counters: i32 = 48, ES310;
    gl_MaxAtomicCounterBindings max_atomic_counter_bindings: i32 = 8, ES310;
    gl_MaxVertexAtomicCounterBuffers max_vertex_atomic_counter_buffers: i32 = 8, ES310;
    gl_MaxFragmentAtomicCounterBuffers max_fragment_atomic_counter_buffers: i32 = 8, ES310;
    gl_MaxCombinedAtomicCounterBuffers max_combined_atomic_counter_buffers: i32 = 48, ES310;
    gl_MaxAtomicCounterBufferSize max_atomic_counter_buffer_size: i32 = 16384, ES310;

    gl_MaxGeometryInputComponents max_geometry_input_components: i32 = 128, GEOMETRY;
    gl_MaxGeometryOutputComponents max_geometry_output_components: i32 = 128, GEOMETRY;
    gl_MaxGeometryImageUniforms max_geometry_image_uniforms: i32 = 8, GEOMETRY;
    gl_MaxGeometryTextureImageUnits max_geometry_texture_image_units: i32 = 32, GEOMETRY;
    gl_MaxGeometryOutputVertices max_geometry_output_vertices: i32 = 256, GEOMETRY;
    gl_MaxGeometryTotalOutputComponents max_geometry_total_output_components: i32 = 1024, GEOMETRY;
    gl_MaxGeometryUniformComponents max_geometry_uniform_components: i32 = 4096, GEOMETRY;
    gl_MaxGeometryAtomicCounters max_geometry_atomic_counters: i32 = 8, GEOMETRY;
    gl_MaxGeometryAtomicCounterBuffers max_geometry_atomic_counter_buffers: i32 = 8, GEOMETRY;

    gl_MaxTessControlInputComponents max_tess_control_input_components: i32 = 128, TESSELLATION;
    gl_MaxTessControlOutputComponents max_tess_control_output_components: i32 = 128, TESSELLATION;
    gl_MaxTessControlTextureImageUnits max_tess_control_texture_image_units: i32 = 32, TESSELLATION;
    gl_MaxTessControlUniformComponents max_tess_control_uniform_components: i32 = 4096, TESSELLATION;
    gl_MaxTessControlImageUniforms max_tess_control_image_uniforms: i32 = 8, TESSELLATION;
    gl_MaxTessControlAtomicCounters max_tess_control_atomic_counters: i32 = 8, TESSELLATION;
    gl_MaxTessControlAtomicCounterBuffers max_tess_control_atomic_counter_buffers: i32 = 8, TESSELLATION;
    gl_MaxTessEvaluationInputComponents max_tess_evaluation_input_components: i32 = 128, TESSELLATION;
    gl_MaxTessEvaluationOutputComponents max_tess_evaluation_output_components: i32 = 128, TESSELLATION;
    gl_MaxTessEvaluationTextureImageUnits max_tess_evaluation_texture_image_units: i32 = 32, TESSELLATION;
    gl_MaxTessEvaluationUniformComponents max_tess_evaluation_uniform_components: i32 = 4096, TESSELLATION;
    gl_MaxTessEvaluationImageUniforms max_tess_evaluation_image_uniforms: i32 = 8, TESSELLATION;
    gl_MaxTessEvaluationAtomicCounters max_tess_evaluation_atomic_counters: i32 = 8, TESSELLATION;
    gl_MaxTessEvaluationAtomicCounterBuffers max_tess_evaluation_atomic_counter_buffers: i32 = 8, TESSELLATION;
    gl_MaxTessControlTotalOutputComponents max_tess_control_total_output_components: i32 = 4096, TESSELLATION;
    gl_MaxTessPatchComponents max_tess_patch_components: i32 = 120, TESSELLATION;
    gl_MaxPatchVertices max_patch_vertices: i32 = 32, TESSELLATION;
    gl_MaxTessGenLevel max_tess_gen_level: i32 = 64, TESSELLATION;

    gl_MaxSamples max_samples: i32 = 4, ES320.or(SampleVariables);
    gl_MaxClipDistances max_clip_distances: i32 = 8, CLIP_DISTANCES;
    gl_MaxCullDistances max_cull_distances: i32 = 8, CLIP_DISTANCES;
    gl_MaxCombinedClipAndCullDistances max_combined_clip_and_cull_distances: i32 = 8, CLIP_DISTANCES;
    gl_MaxDualSourceDrawBuffersEXT max_dual_source_draw_buffers: i32 = 1, with(BlendFuncExtended);
    gl_MaxInputAttachments max_input_attachments: i32 = 8, ES310.vulkan();

    @without_a_constant {
        /// Locations of uniforms outside blocks.
        max_uniform_locations = 4096;
        /// Uniform blocks in one stage.
        max_uniform_blocks = 16;
        /// Uniform blocks in all stages of a program.
        max_combined_uniform_blocks = 96;
        /// Binding points of uniform blocks.
        max_uniform_buffer_bindings = 96;
        /// Bytes in one uniform block.
        max_uniform_block_size = 65536;
        /// Bytes in one buffer block, counting no element of a runtime array.
        max_storage_block_size = 1 << 27;
        /// Buffer blocks in one stage.
        max_storage_blocks = 32;
        /// Buffer blocks in all stages of a program.
        max_combined_storage_blocks = 64;
        /// Binding points of buffer blocks.
        max_storage_buffer_bindings = 64;
        /// Bytes of `shared` variables.
        max_compute_shared_memory_size = 32768;
        /// The product of the three local sizes.
        max_compute_work_group_invocations = 1024;
        /// `layout(invocations = N)`.
        max_geometry_invocations = 32;
        /// Components of one vertex in interleaved transform feedback.
        max_transform_feedback_interleaved_components = 128;
        /// Buffers of separate transform feedback.
        max_transform_feedback_separate_attribs = 4;
        /// Components of one vertex in each of those.
        max_transform_feedback_separate_components = 4;
    }
}
