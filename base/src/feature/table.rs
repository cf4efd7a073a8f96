//! The features that the grammar, the checker and the linker ask about. A builtin's is in its own row.

use super::{CORE, ES100, ES100_ONLY, ES300, ES310, ES320, Feature, NEVER, with};
use crate::Extension::*;
use crate::Version::{Core400, Es100, Es300, Es310, Es320};

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident = $feature:expr;)*) => { $($(#[$doc])* pub const $name: Feature = $feature;)* };
}

// Stages.
features! {
    COMPUTE_SHADERS = ES310;
    GEOMETRY_SHADERS = ES320.or(GeometryShader);
    TESSELLATION_SHADERS = ES320.or(TessellationShader);
}

// The preprocessor and literals.
features! {
    /// A `\` at the end of a line.
    JOINED_LINES = ES300;
    /// Comments and blank lines before `#version`.
    INDENTED_VERSION = ES100.es_until(Es100);
    TOKEN_PASTING = CORE;
    /// An undefined name in `#if` counts as 0.
    UNDEFINED_IS_ZERO = CORE;
    /// `1u` and `1.0f`.
    LITERAL_SUFFIXES = ES300;
    /// A `;` on its own outside a function.
    EXTRA_SEMICOLONS = CORE;
}

// Expressions and statements.
features! {
    /// `%`, `~`, the shifts and the bitwise operators.
    INTEGER_OPERATORS = ES300;
    /// Constructors of arrays, `.length()`, and assigning, comparing and returning arrays.
    ARRAY_VALUES = ES300;
    ARRAYS_OF_ARRAYS = ES310;
    /// An array without a size takes it from its highest constant index.
    IMPLICIT_ARRAY_SIZES = CORE;
    /// `a, b` is constant if both are.
    CONSTANT_SEQUENCES = ES100_ONLY;
    /// `x.xx` on a scalar.
    SCALAR_SWIZZLES = CORE;
    /// `.length()` of a vector or matrix.
    VECTOR_LENGTH = CORE;
    INITIALIZER_LISTS = CORE;
    INTEGER_TO_FLOAT = CORE.or_any(&[ImplicitConversions, Float16, Int16, Float32, Int32, Int8]);
    SIGNED_TO_UNSIGNED = INTEGER_TO_FLOAT.core_since(Core400).or(DesktopGpuShader5);
    SWITCH = ES300;
    /// `[[unroll]]` and the like.
    CONTROL_FLOW_ATTRIBUTES = with(ControlFlowAttributes);
    /// A label with no statement after it ends a `switch`.
    TRAILING_LABELS = ES310.es_until(Es310);
}

// Declarations.
features! {
    /// Whatever has no precision qualifier is highp, the builtins included.
    HIGHP_BY_DEFAULT = CORE;
    LOWP_SHADOW_SAMPLERS = ES100_ONLY;
    ANY_QUALIFIER_ORDER = ES310;
    /// A constant expression as the value of a layout qualifier.
    LAYOUT_EXPRESSIONS = CORE;
    CASE_INSENSITIVE_LAYOUT = CORE;
    /// The local size is spread over several declarations.
    SPLIT_LOCAL_SIZE = CORE;
    /// A `const` local variable whose value is not constant.
    READ_ONLY_LOCALS = CORE;
    GLOBAL_INITIALIZERS = CORE.or(NonConstantGlobalInitializers);
    /// A local variable has the name of a parameter.
    HIDDEN_PARAMETERS = ES100_ONLY;
    STRUCT_DEFINED_IN_RESULT = ES100_ONLY;
    REPEATED_PROTOTYPES = ES300;
    /// A global declaration has the name of a builtin function.
    OVERLOADED_BUILTINS = ES100.es_until(Es100);
    /// A function has the name and the parameters of a builtin one.
    REDEFINED_BUILTINS = CORE;
}

// Inputs and outputs.
features! {
    ATTRIBUTE_AND_VARYING = ES100_ONLY;
    IN_AND_OUT = ES300;
    /// Integers and structs.
    NON_FLOAT_VARYINGS = ES300;
    /// Arrays of vertex inputs, and arrays and structs inside each other.
    NESTED_VARYINGS = CORE;
    /// A vertex output that holds an integer need not be `flat`.
    SMOOTH_INTEGER_OUTPUTS = ES310;
    INVARIANT_INPUTS = ES100.es_until(Es100);
    /// `#pragma STDGL invariant(all)` is an error in a fragment shader.
    NO_FRAGMENT_INVARIANT_ALL = NEVER.es_since(Es300).es_until(Es310);
    IO_BLOCKS = ES320.or(IoBlocks);
    /// Interpolation qualifiers and `invariant` before the name of an `in` or `out` block.
    QUALIFIED_IO_BLOCKS = CORE;
    VARYING_LOCATIONS = ES310.or(SeparateShaderObjects);
    /// Several variables share a location.
    COMPONENTS = CORE;
    DUAL_SOURCE_BLENDING = CORE.or(BlendFuncExtended);
    ADVANCED_BLENDING = ES320.or(BlendEquationAdvanced);
    NUM_VIEWS = with(OvrMultiview);
    EARLY_FRAGMENT_TESTS = ES310;
    /// A shader with `early_fragment_tests` writes the depth, to no effect.
    IGNORED_DEPTH_WRITES = CORE;
    CLIP_DISTANCES = CORE.or(ClipCullDistance).or(AngleClipCullDistance);
    GEOMETRY_POINT_SIZE = CORE.or(GeometryPointSize);
    TESSELLATION_POINT_SIZE = CORE.or(TessellationPointSize);
    REDECLARED_POSITION = ES310.or(SeparateShaderObjects);
    REDECLARED_DEPTH = CORE.es_since(Es320).or(ConservativeDepth);
    DEPTH_LAYOUTS = CORE.or(ConservativeDepth);
    REDECLARED_FRAG_COORD = CORE;
    /// A swizzle or a struct's member as the argument of `interpolateAtOffset` and the like.
    PARTIAL_INTERPOLANTS = CORE;
}

// Resources.
features! {
    UNIFORM_BLOCKS = ES300;
    BUFFER_BLOCKS = ES310;
    /// `binding`, `offset` and `std430`.
    EXPLICIT_BINDINGS = ES310;
    UNIFORM_LOCATIONS = ES310;
    /// What 3.20 took from `GL_EXT_gpu_shader5`: `fma`, any index into samplers and uniform blocks, and more gathers.
    GPU_SHADER_5 = ES320.or(GpuShader5);
    /// 1.00 leaves it to the implementation which indices it supports.
    UNCHECKED_SAMPLER_INDICES = ES100_ONLY;
    /// An index that is not constant into an array of images, buffer blocks or fragment outputs.
    ANY_DYNAMIC_INDEX = CORE.or(NonUniform);
    /// The formats beyond the thirteen of GLSL ES.
    ALL_IMAGE_FORMATS = CORE;
    /// An image of any format is both read and written.
    READ_WRITE_IMAGES = CORE;
    FORMATLESS_STORES = CORE.or(FormatlessLoads);
    FORMATLESS_LOADS = with(FormatlessLoads);
    /// `inout` on a fragment output.
    FETCHED_OUTPUTS = with(FramebufferFetch).or(NonCoherentFetch).fragment();
    PIXEL_LOCAL_STORAGE = with(PixelLocalStorage).fragment();
    YUV = with(YuvTarget);
    REFERENCES = with(BufferReference);
    REFERENCE_ARITHMETIC = with(BufferReference2);
    REFERENCES_AS_VECTORS = with(BufferReferenceUvec2);
    LONG_INTEGERS = with(Int64);
    PRINTING = with(DebugPrintf);
    /// A specialisation constant as the size of an array inside another.
    INNER_SPECIALIZED_SIZES = CORE;
    /// `layout(scalar)`, and `std430` on a uniform block.
    SCALAR_LAYOUT = with(ScalarLayout);
    /// An array of resources whose size the pipeline's layout gives.
    UNSIZED_RESOURCE_ARRAYS = with(NonUniform);
    /// Memory qualifiers on a uniform block or its members, where they mean nothing.
    QUALIFIED_UNIFORM_BLOCKS = CORE;
    /// Vulkan 1.1's explicit `offset` of a vector, which need only suit its scalars.
    RELAXED_OFFSETS = CORE;
    /// `+=` and the like on a `writeonly` buffer, which glslang lets pass.
    UPDATED_WRITE_ONLY_BUFFERS = CORE;
}
