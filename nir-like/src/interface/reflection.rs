//! A description of one stage's interface that needs no other table to be read. The getters of
//! `glsl_compile::reflect` say what each field means.

use base::{
    ImageFormat, Interpolation, MemoryAccess, Opaque, Precision, Sampling, Scalar, Shape, Stage, StageLayout,
    SystemValue, named_enum,
};

/// All that an application must know to build a pipeline around a stage and to feed it.
#[derive(Clone, Debug, PartialEq)]
pub struct Reflection {
    pub stage: Stage,
    pub layout: StageLayout,
    pub inputs: Vec<StageVariable>,
    pub outputs: Vec<StageVariable>,
    pub resources: Vec<Resource>,
    pub spec_constants: Vec<SpecConstant>,
}

/// One level of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArrayDimension {
    /// `None` when the bound buffer decides it.
    pub length: Option<u32>,
    /// The specialisation constant that overrides `length`.
    pub constant_id: Option<u32>,
    /// Whether the source computes the length from specialisation constants. `length` then holds for their defaults.
    pub is_computed: bool,
    /// Bytes between elements; 0 outside a buffer.
    pub stride: u32,
}

/// A variable or member that holds plain data.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub type_name: String,
    pub shape: Option<Shape>,
    pub array: Vec<ArrayDimension>,
    pub precision: Option<Precision>,
    pub offset: Option<u32>,
    pub matrix_stride: Option<u32>,
    pub row_major: bool,
    pub location: Option<u32>,
    pub component: Option<u32>,
    pub members: Vec<Field>,
}

/// An input or output.
#[derive(Clone, Debug, PartialEq)]
pub struct StageVariable {
    pub field: Field,
    pub location_count: u32,
    pub index: u32,
    pub builtin: Option<SystemValue>,
    pub interpolation: Interpolation,
    pub sampling: Sampling,
    pub patch: bool,
    pub feedback: Option<FeedbackPlace>,
    pub is_used: bool,
}

/// Where transform feedback puts an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FeedbackPlace {
    /// The index of the buffer.
    pub buffer: u32,
    /// Bytes from the start of a vertex's record.
    pub offset: u32,
    /// The bytes of a record.
    pub stride: u32,
}

named_enum! {
    /// What is bound to a resource.
    #[non_exhaustive]
    pub enum ResourceKind {
        /// The uniform buffer that gathers the loose uniforms.
        DefaultBlock = "default_block",
        /// A uniform buffer.
        UniformBlock = "uniform_block",
        /// A storage buffer.
        StorageBlock = "storage_block",
        /// The storage buffer that holds the atomic counters of one binding.
        AtomicCounters = "atomic_counters",
        /// The push constants, which have no set or binding.
        PushConstants = "push_constants",
        /// A combined image sampler; a uniform texel buffer if its dimension is `Buffer`.
        CombinedSampler = "combined_sampler",
        /// A sampled image; a uniform texel buffer if its dimension is `Buffer`.
        Texture = "texture",
        /// A sampler on its own.
        Sampler = "sampler",
        /// A storage image; a storage texel buffer if its dimension is `Buffer`.
        Image = "image",
        /// An input attachment.
        SubpassInput = "subpass_input",
    }
}

/// A block or an opaque uniform: one descriptor binding.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub name: String,
    pub declared_as: String,
    pub instance_name: Option<String>,
    pub kind: ResourceKind,
    pub set: u32,
    pub binding: u32,
    pub unit: Option<u32>,
    pub location: Option<u32>,
    pub count: u32,
    pub size: u32,
    pub members: Vec<Field>,
    pub opaque: Option<Opaque>,
    pub precision: Option<Precision>,
    pub format: Option<ImageFormat>,
    pub input_attachment: Option<u32>,
    pub memory: MemoryAccess,
    pub is_used: bool,
}

/// A constant that the application may override when it makes a pipeline.
#[derive(Clone, Debug, PartialEq)]
pub struct SpecConstant {
    pub name: String,
    pub id: u32,
    pub scalar: Scalar,
    pub default: f64,
}

/// Where a uniform or buffer variable lies; see [`Reflection::find_data`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BufferPlace<'r> {
    pub resource: &'r Resource,
    pub descriptor: u32,
    pub field: &'r Field,
    pub offset: u32,
    pub array: &'r [ArrayDimension],
}

impl Resource {
    /// How many descriptors a test or a simulation binds: `count`, or a few for an array without a size.
    pub fn count_to_bind(&self) -> u32 {
        if self.count == 0 { 4 } else { self.count }
    }
}
