//! A description of one stage's interface that needs no other table to be read.

use base::{
    ImageFormat, Interpolation, MemoryAccess, Opaque, Precision, Sampling, Scalar, Shape, Stage, StageLayout,
    SystemValue, named_enum,
};

/// All that an application must know to build a pipeline around a stage and to feed it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reflection {
    /// Which stage this describes.
    pub stage: Stage,
    /// The workgroup size, primitive kinds and other facts about the whole stage.
    pub layout: StageLayout,
    /// In order of declaration.
    pub inputs: Vec<StageVariable>,
    /// In order of declaration.
    pub outputs: Vec<StageVariable>,
    /// The default block, if there is one, then the others in order of declaration.
    pub resources: Vec<Resource>,
    /// In order of declaration.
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
    /// Bytes between elements; 0 outside a buffer.
    pub stride: u32,
}

/// A variable or member that holds plain data.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// The name in the source; for an input or output block, the name of the block.
    pub name: String,
    /// The GLSL spelling of the type as it is stored, such as `f16vec3[2]`.
    pub type_name: String,
    /// The type inside all array dimensions, at the width in which it is stored; `None` for a struct.
    /// In a buffer a bool is a 32-bit integer.
    pub shape: Option<Shape>,
    /// Outermost first.
    pub array: Vec<ArrayDimension>,
    /// `None` for bools, structs and explicit 16-bit types.
    pub precision: Option<Precision>,
    /// In a buffer: bytes from the start of the block or struct that holds it.
    pub offset: Option<u32>,
    /// In a buffer: bytes between the columns of a matrix, or between its rows if it is row-major.
    pub matrix_stride: Option<u32>,
    /// Whether it is a matrix that is stored row by row.
    pub row_major: bool,
    /// The first location of an input or output, or the explicit location of a loose uniform.
    pub location: Option<u32>,
    /// The members of a struct or block.
    pub members: Vec<Field>,
}

/// An input or output.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StageVariable {
    /// Its name, type and first location. A builtin has no location.
    pub field: Field,
    /// How many locations it takes, not counting a dimension for the vertices of a patch or primitive.
    pub location_count: u32,
    /// The blend source of a fragment output.
    pub index: u32,
    /// The meaning of a builtin.
    pub builtin: Option<SystemValue>,
    /// How it varies across a primitive.
    pub interpolation: Interpolation,
    /// Where in the pixel it is evaluated.
    pub sampling: Sampling,
    /// Whether there is one for the whole patch.
    pub patch: bool,
    /// Whether the source names it. An input that is not used needs no feeding.
    pub is_used: bool,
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
#[non_exhaustive]
pub struct Resource {
    /// The name of the block or variable. An opaque member of a struct is named like `lights.shadow`.
    pub name: String,
    /// The name with every array length as declared, such as `lights[2].shadow[3]`. Its elements are the binding's
    /// descriptors, with the last index varying fastest.
    pub declared_as: String,
    /// The instance name of a block, if it has one.
    pub instance_name: Option<String>,
    /// What is bound to it.
    pub kind: ResourceKind,
    /// The descriptor set; 0 for push constants.
    pub set: u32,
    /// The binding in the set; 0 for push constants.
    pub binding: u32,
    /// How many descriptors the binding holds.
    pub count: u32,
    /// The bytes of a block, with no element of a runtime array; 0 for an opaque uniform.
    pub size: u32,
    /// The members of a block.
    pub members: Vec<Field>,
    /// The type of an opaque uniform.
    pub opaque: Option<Opaque>,
    /// The precision of an opaque uniform.
    pub precision: Option<Precision>,
    /// The format of an image.
    pub format: Option<ImageFormat>,
    /// The attachment of a subpass input.
    pub input_attachment: Option<u32>,
    /// The memory qualifiers of an image or storage block.
    pub memory: MemoryAccess,
    /// Whether the source names it. A resource that is not used needs no descriptor.
    pub is_used: bool,
}

/// A constant that the application may override when it makes a pipeline.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpecConstant {
    /// The name in the source.
    pub name: String,
    /// Its `constant_id`.
    pub id: u32,
    /// Its type. A bool is given as a 32-bit integer.
    pub scalar: Scalar,
    /// The value that it has unless it is overridden. Every value of every scalar type is exact in an `f64`.
    pub default: f64,
}

/// Where a uniform or buffer variable lies; see [`Reflection::find_data`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BufferPlace<'r> {
    /// The block that holds it.
    pub resource: &'r Resource,
    /// Which block of an array of them.
    pub descriptor: u32,
    /// The innermost member that the name reaches.
    pub field: &'r Field,
    /// Bytes from the start of the buffer.
    pub offset: u32,
    /// The dimensions of `field` that the name did not index.
    pub array: &'r [ArrayDimension],
}
