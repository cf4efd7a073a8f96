//! The interface of a stage: all that an application must know to build a pipeline around it and to feed it.
//!
//! A word such as `"highp"` or `"rgba8"` is spelt as in the JSON of `--reflect`, and a release only adds to them.
//!
//! ```
//! use glsl_compile::{Compiler, Options, Source, Stage, reflect::ResourceKind};
//!
//! let text = "precision mediump float; uniform sampler2D image; uniform float gain[2]; varying vec2 uv;
//!             void main() { gl_FragColor = texture2D(image, uv) * gain[1]; }";
//! let program = Compiler::new().build(&[Source::new("a.frag", Stage::Fragment, text)], &Options::default())?;
//! let reflection = program.modules()[0].reflect();
//!
//! assert_eq!(reflection.inputs().next().unwrap().field().location(), Some(0));
//! assert_eq!(reflection.find_data("gain[1]").unwrap().offset(), 16);
//! assert_eq!(reflection.find_resource("image").unwrap().0.kind(), ResourceKind::CombinedSampler);
//! # Ok::<(), glsl_compile::Log>(())
//! ```

#[cfg(feature = "json")]
mod json;
pub mod opengl;

#[cfg(feature = "json")]
pub use json::{files_to_json, opengl_to_json, to_json};
use nir::interface as inner;
pub use nir::interface::{ArrayDimension, FeedbackPlace, ResourceKind};

use crate::ssa::ValueType;

/// Writes a table of getters, each an expression in `$it`, the inner value.
macro_rules! getters {
    ($view:ident<$r:lifetime>, |$it:ident| $($(#[$doc:meta])* $name:ident: $ty:ty = $value:expr;)*) => {
        impl<$r> $view<$r> {
            $($(#[$doc])* pub fn $name(self) -> $ty { let $it = self.0; $value })*
        }
    };
}

/// The interface of one stage; see [`Module::reflect`](crate::Module::reflect).
#[derive(Clone, Debug, PartialEq)]
pub struct Reflection {
    pub(crate) interface: inner::Reflection,
    pub(crate) required_features: Vec<&'static str>,
    pub(crate) required_limits: Vec<(&'static str, u64)>,
    pub(crate) metal_arguments: Vec<emit::text::MetalArgument>,
    pub(crate) entry_point: String,
}

/// One parameter of an MSL entry point. A combined sampler has two.
#[derive(Clone, Copy, Debug)]
pub struct MetalArgument<'r>(&'r emit::text::MetalArgument);

impl MetalArgument<'_> {
    /// `buffer`, `texture` or `sampler`; or `buffer_size`, a buffer that holds the bytes of the resource as a `uint`.
    pub fn kind(&self) -> &'static str {
        self.0.kind
    }

    /// The indices that it takes in the table of its kind: one for each element of an array.
    pub fn indices(&self) -> std::ops::Range<u32> {
        self.0.index..self.0.index + self.0.count
    }

    /// The set and binding of its resource. Push constants have none.
    pub fn descriptor(&self) -> Option<(u32, u32)> {
        self.0.descriptor
    }
}

impl Reflection {
    /// The optional features that a device must have, and the application must enable, to run this stage. They have the
    /// names of the API that the output language is for, such as Vulkan's `shaderFloat16`.
    pub fn required_features(&self) -> &[&'static str] {
        &self.required_features
    }

    /// For WGSL, each limit of WebGPU whose default is too low for this stage, with the least value that will do.
    pub fn required_limits(&self) -> &[(&'static str, u64)] {
        &self.required_limits
    }

    /// For MSL, where each resource goes in Metal's argument tables.
    pub fn metal_arguments(&self) -> impl ExactSizeIterator<Item = MetalArgument<'_>> {
        self.metal_arguments.iter().map(MetalArgument)
    }

    /// The `layout` declarations that describe the whole stage.
    pub fn layout(&self) -> StageLayout<'_> {
        StageLayout(&self.interface.layout)
    }

    /// In order of declaration.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = StageVariable<'_>> {
        self.interface.inputs.iter().map(StageVariable)
    }

    /// In order of declaration.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = StageVariable<'_>> {
        self.interface.outputs.iter().map(StageVariable)
    }

    /// The default block, if there is one, then the others in order of declaration.
    pub fn resources(&self) -> impl ExactSizeIterator<Item = Resource<'_>> {
        self.interface.resources.iter().map(Resource)
    }

    /// In order of declaration.
    pub fn spec_constants(&self) -> impl ExactSizeIterator<Item = SpecConstant<'_>> {
        self.interface.spec_constants.iter().map(SpecConstant)
    }

    /// Finds plain data: a loose uniform such as `lights[1].colour`, an atomic counter, or a member of a block.
    /// A block with an instance name is named first, by its block name: `Lights.colour`, `Lights[2].colour`.
    pub fn find_data(&self, name: &str) -> Option<BufferPlace<'_>> {
        self.interface.find_data(name).map(BufferPlace)
    }

    /// Finds an opaque uniform such as `lights[1].shadow`, or a block by its block name, and its place among the
    /// binding's descriptors.
    pub fn find_resource(&self, name: &str) -> Option<(Resource<'_>, u32)> {
        self.interface.find_resource(name).map(|(resource, descriptor)| (Resource(resource), descriptor))
    }
}

/// The `layout(...) in;` and `layout(...) out;` declarations. What the source leaves out is `None`.
#[derive(Clone, Copy, Debug)]
pub struct StageLayout<'r>(&'r base::StageLayout);

getters! { StageLayout<'r>, |it|
    /// The local size of a compute shader.
    workgroup_size: Option<[u32; 3]> = it.workgroup_size;
    /// The specialisation constants that override the local size.
    workgroup_size_ids: [Option<u32>; 3] = it.workgroup_size_ids;
    /// Whether depth and stencil tests come before a fragment shader.
    early_fragment_tests: bool = it.early_fragment_tests;
    /// Whether the colour output is `layout(yuv)`.
    yuv_output: bool = it.yuv_output;
    /// What a geometry shader reads, or what the tessellator makes, such as `triangles`.
    input_primitive: Option<&'static str> = it.input_primitive.map(base::Primitive::name);
    /// What a geometry shader makes, such as `triangle_strip`.
    output_primitive: Option<&'static str> = it.output_primitive.map(base::Primitive::name);
    /// `max_vertices` of a geometry shader, or `vertices` of a tessellation control shader.
    output_vertices: Option<u32> = it.output_vertices;
    /// How often a geometry shader runs for each primitive.
    invocations: Option<u32> = it.invocations;
    /// How the tessellator divides an edge, such as `equal_spacing`.
    spacing: Option<&'static str> = it.spacing.map(base::Spacing::name);
    /// `cw` or `ccw`.
    winding: Option<&'static str> = it.winding.map(base::Winding::name);
    /// Whether the tessellator makes points.
    point_mode: bool = it.point_mode;
    /// The advanced blend equations that a fragment shader supports, such as `multiply`.
    blend_equations: impl Iterator<Item = &'static str> = it.blend_equations.names();
    /// `num_views` of `GL_OVR_multiview`.
    views: Option<u32> = it.views;
}

/// A variable or member that holds plain data.
#[derive(Clone, Copy, Debug)]
pub struct Field<'r>(&'r inner::Field);

getters! { Field<'r>, |it|
    /// The name in the source; for an input or output block, the name of the block.
    name: &'r str = &it.name;
    /// The GLSL spelling of the type as it is stored, such as `f16vec3[2]`.
    type_name: &'r str = &it.type_name;
    /// The scalar, vector or matrix column inside all array dimensions, as it is stored; `None` for a struct.
    value_type: Option<ValueType> = it.shape.map(|shape| ValueType::new(shape.column()));
    /// 1 unless it is a matrix, or an array of them.
    columns: u32 = it.shape.map_or(1, |shape| shape.columns.into());
    /// Outermost first.
    array: &'r [ArrayDimension] = &it.array;
    /// `lowp`, `mediump` or `highp`; `None` for bools, structs and explicit 16-bit types.
    precision: Option<&'static str> = it.precision.map(base::Precision::name);
    /// In a buffer: bytes from the start of the block or struct that holds it.
    offset: Option<u32> = it.offset;
    /// In a buffer: bytes between the columns of a matrix, or between its rows if it is row-major.
    matrix_stride: Option<u32> = it.matrix_stride;
    /// Whether it is a matrix that is stored row by row.
    is_row_major: bool = it.row_major;
    /// The first location of an input or output, or the explicit location of a loose uniform.
    location: Option<u32> = it.location;
    /// The first lane that an input or output takes in its location, if the source says.
    component: Option<u32> = it.component;
    /// The members of a struct or block.
    members: impl ExactSizeIterator<Item = Field<'r>> = it.members.iter().map(Field);
}

/// An input or output.
#[derive(Clone, Copy, Debug)]
pub struct StageVariable<'r>(&'r inner::StageVariable);

getters! { StageVariable<'r>, |it|
    /// Its name, type and first location. A builtin has no location.
    field: Field<'r> = Field(&it.field);
    /// How many locations it takes, not counting a dimension for the vertices of a patch or primitive.
    location_count: u32 = it.location_count;
    /// The blend source of a fragment output.
    index: u32 = it.index;
    /// The meaning of a builtin, such as `position`.
    builtin: Option<&'static str> = it.builtin.map(base::SystemValue::name);
    /// `smooth`, `flat` or `noperspective`.
    interpolation: &'static str = it.interpolation.name();
    /// `center`, `centroid` or `sample`.
    sampling: &'static str = it.sampling.name();
    /// Whether there is one for the whole patch.
    is_patch: bool = it.patch;
    /// Where transform feedback puts an output.
    feedback: Option<FeedbackPlace> = it.feedback;
    /// Whether the source names it. An input that is not used needs no feeding.
    is_used: bool = it.is_used;
}

/// A block or an opaque uniform: one descriptor binding.
#[derive(Clone, Copy, Debug)]
pub struct Resource<'r>(&'r inner::Resource);

getters! { Resource<'r>, |it|
    /// The name of the block or variable. An opaque member of a struct is named like `lights.shadow`.
    name: &'r str = &it.name;
    /// The name with every array length as declared, such as `lights[2].shadow[3]`. Its elements are the binding's
    /// descriptors, with the last index varying fastest.
    declared_as: &'r str = &it.declared_as;
    /// The instance name of a block, if it has one.
    instance_name: Option<&'r str> = it.instance_name.as_deref();
    /// What is bound to it.
    kind: ResourceKind = it.kind;
    /// The descriptor set; 0 for push constants.
    set: u32 = it.set;
    /// The binding in the set; 0 for push constants.
    binding: u32 = it.binding;
    /// The unit or binding point that an OpenGL ES source gives its first element.
    unit: Option<u32> = it.unit;
    /// The explicit location of an opaque uniform.
    location: Option<u32> = it.location;
    /// How many descriptors the binding holds.
    count: u32 = it.count;
    /// The bytes of a block, with no element of a runtime array; 0 for an opaque uniform.
    size: u32 = it.size;
    /// The members of a block.
    members: impl ExactSizeIterator<Item = Field<'r>> = it.members.iter().map(Field);
    /// The GLSL spelling of an opaque uniform's type, such as `usampler2DArray`.
    opaque_type: Option<String> = it.opaque.map(|opaque| opaque.to_string());
    /// Whether Vulkan binds it as a texel buffer, and not as an image.
    is_texel_buffer: bool = it.opaque.is_some_and(|opaque| opaque.dimension == base::Dimension::Buffer);
    /// The precision of an opaque uniform.
    precision: Option<&'static str> = it.precision.map(base::Precision::name);
    /// The format of an image, such as `rgba8`.
    format: Option<&'static str> = it.format.map(base::ImageFormat::name);
    /// The attachment of a subpass input.
    input_attachment: Option<u32> = it.input_attachment;
    /// The memory qualifiers of an image or storage block, such as `readonly`.
    memory: impl Iterator<Item = &'static str> = it.memory.keywords();
    /// Whether the source names it. A resource that is not used needs no descriptor.
    is_used: bool = it.is_used;
}

/// A constant that the application may override when it makes a pipeline.
#[derive(Clone, Copy, Debug)]
pub struct SpecConstant<'r>(&'r inner::SpecConstant);

getters! { SpecConstant<'r>, |it|
    /// The name in the source.
    name: &'r str = &it.name;
    /// Its `constant_id`.
    id: u32 = it.id;
    /// A scalar type. A bool is given as a 32-bit integer.
    value_type: ValueType = ValueType::new(base::VectorType::new(it.scalar, 1));
    /// The value that it has unless it is overridden. Every value of every scalar type is exact in an `f64`.
    default: f64 = it.default;
}

/// Where a uniform or buffer variable lies; see [`Reflection::find_data`].
#[derive(Clone, Copy, Debug)]
pub struct BufferPlace<'r>(inner::BufferPlace<'r>);

getters! { BufferPlace<'r>, |it|
    /// The block that holds it.
    resource: Resource<'r> = Resource(it.resource);
    /// Which block of an array of them.
    descriptor: u32 = it.descriptor;
    /// The innermost member that the name reaches.
    field: Field<'r> = Field(it.field);
    /// Bytes from the start of the buffer.
    offset: u32 = it.offset;
    /// The dimensions of the field that the name did not index.
    array: &'r [ArrayDimension] = it.array;
}

impl BufferPlace<'_> {
    /// The offset in the buffer of one scalar of a scalar, vector or matrix, or of an array of them. `element` counts
    /// through all the dimensions in [`Self::array`]. `None` for a struct.
    pub fn scalar_offset(self, element: u32, column: u32, row: u32) -> Option<u32> {
        self.0.scalar_offset(element, column, row)
    }
}
