//! What a declaration says about a variable or member, besides its type.

use crate::{DeclarationId, ImageFormat, Precision, named_enum};

named_enum! {
    pub enum Storage {
        /// Declared in a function, or one of its parameters.
        Local = "local",
        /// A global that belongs to one invocation, `const` ones included.
        Private = "private",
        Input = "in",
        Output = "out",
        /// A uniform outside any block: plain data, an opaque type, or a struct that holds both.
        Uniform = "uniform",
        UniformBlock = "uniform_block",
        Buffer = "buffer",
        PushConstant = "push_constant",
        Shared = "shared",
        SpecConstant = "spec_constant",
    }
}

impl Storage {
    /// Whether no invocation can write it, so that every read gives the same value.
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Input | Self::Uniform | Self::UniformBlock | Self::PushConstant | Self::SpecConstant)
    }

    /// Whether it is invisible outside the invocation.
    pub fn is_private(self) -> bool {
        matches!(self, Self::Local | Self::Private)
    }
}

named_enum! {
    /// Which way a parameter is copied.
    pub enum Direction {
        In = "in",
        Out = "out",
        InOut = "inout",
    }
}

named_enum! {
    /// How a varying changes across a primitive.
    #[derive(Default)]
    pub enum Interpolation {
        #[default]
        Smooth = "smooth",
        Flat = "flat",
        NoPerspective = "noperspective",
    }
}

named_enum! {
    /// Where in the pixel a varying is evaluated.
    #[derive(Default)]
    pub enum Sampling {
        #[default]
        Center = "center",
        Centroid = "centroid",
        Sample = "sample",
    }
}

bitflags::bitflags! {
    /// The memory qualifiers of an image or buffer.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct MemoryAccess: u8 {
        const COHERENT = 1;
        const VOLATILE = 2;
        const RESTRICT = 4;
        const READONLY = 8;
        const WRITEONLY = 16;
    }
}

impl MemoryAccess {
    pub fn keywords(self) -> impl Iterator<Item = &'static str> {
        let all = ["coherent", "volatile", "restrict", "readonly", "writeonly"];
        self.iter().map(move |flag| all[flag.bits().trailing_zeros() as usize])
    }
}

named_enum! {
    /// The meaning of a builtin input or output. `gl_FragColor` and `gl_FragData` have none: they are ordinary
    /// outputs at location 0. `gl_DepthRange` and `gl_NumSamples` are ordinary uniforms.
    pub enum SystemValue {
        Position = "position",
        PointSize = "point_size",
        ClipDistance = "clip_distance",
        CullDistance = "cull_distance",
        VertexIndex = "vertex_index",
        /// Vulkan's, which counts from the base instance.
        InstanceIndex = "instance_index",
        /// OpenGL's, which counts from 0.
        InstanceId = "instance_id",
        ViewIndex = "view_index",
        PrimitiveId = "primitive_id",
        InvocationId = "invocation_id",
        Layer = "layer",
        PatchVertices = "patch_vertices",
        TessCoord = "tess_coord",
        TessLevelOuter = "tess_level_outer",
        TessLevelInner = "tess_level_inner",
        BoundingBox = "bounding_box",
        FragCoord = "frag_coord",
        FrontFacing = "front_facing",
        PointCoord = "point_coord",
        FragDepth = "frag_depth",
        HelperInvocation = "helper_invocation",
        SampleId = "sample_id",
        SamplePosition = "sample_position",
        SampleMask = "sample_mask",
        FragSize = "frag_size",
        FragInvocationCount = "frag_invocation_count",
        NumWorkgroups = "num_workgroups",
        WorkgroupId = "workgroup_id",
        LocalInvocationId = "local_invocation_id",
        GlobalInvocationId = "global_invocation_id",
        LocalInvocationIndex = "local_invocation_index",
        LastFragColor = "last_frag_color",
        BaseVertex = "base_vertex",
        BaseInstance = "base_instance",
        DrawIndex = "draw_index",
        ViewportIndex = "viewport_index",
        FragStencilRef = "frag_stencil_ref",
        ShadingRate = "shading_rate",
        PrimitiveShadingRate = "primitive_shading_rate",
        SubgroupSize = "subgroup_size",
        SubgroupInvocationId = "subgroup_invocation_id",
        SubgroupId = "subgroup_id",
        NumSubgroups = "num_subgroups",
        SubgroupEqMask = "subgroup_eq_mask",
        SubgroupGeMask = "subgroup_ge_mask",
        SubgroupGtMask = "subgroup_gt_mask",
        SubgroupLeMask = "subgroup_le_mask",
        SubgroupLtMask = "subgroup_lt_mask",
    }
}

/// The contents of `layout(...)`. The checker leaves out what the source does; interface layout fills it in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layout {
    pub location: Option<u32>,
    /// The first lane that an input or output takes in each of its locations.
    pub component: Option<u32>,
    /// The blend source of a fragment output.
    pub index: Option<u32>,
    pub set: Option<u32>,
    pub binding: Option<u32>,
    /// Set by interface layout: the binding that an OpenGL ES source gave, which `binding` may no longer be.
    pub unit: Option<u32>,
    /// The buffer of transform feedback that takes an output, at `offset`.
    pub feedback_buffer: Option<u32>,
    /// Bytes from the start of the buffer, for a block member, a loose uniform or an atomic counter.
    pub offset: Option<u32>,
    pub align: Option<u32>,
    /// Of a subpass input. On a fragment output or `gl_LastFragData`, the attachment whose contents it starts with; such
    /// an output is `coherent` unless the source says `noncoherent`.
    pub input_attachment: Option<u32>,
    pub constant_id: Option<u32>,
    /// Of an image, or of pixel local storage.
    pub format: Option<ImageFormat>,
    /// On a block member: it holds for every matrix inside that member.
    pub row_major: bool,
}

impl Layout {
    /// The input attachments through which framebuffer fetch reads the depth and the stencil, after eight of colour.
    pub const DEPTH_ATTACHMENT: u32 = 8;
    pub const STENCIL_ATTACHMENT: u32 = 9;
}

/// A block member's qualifiers include those that it inherits from its block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    /// `None` for bools, structs and explicit 16-bit types.
    pub precision: Option<Precision>,
    /// Whether `precision` came from a default and not from the declaration.
    pub precision_is_default: bool,
    /// Whether the error analysis has found that it needs 32 bits, although `precision` allows 16.
    pub is_held: bool,
    /// What to edit to change `precision`. `None` for a builtin.
    pub declaration: Option<DeclarationId>,
    pub interpolation: Interpolation,
    pub sampling: Sampling,
    pub patch: bool,
    pub invariant: bool,
    pub precise: bool,
    /// On an array of resources: invocations that run together may pick different ones.
    pub non_uniform: bool,
    pub memory: MemoryAccess,
    pub system: Option<SystemValue>,
    pub layout: Layout,
}

impl Qualifiers {
    /// For a variable that stands for the blocks which a type of reference points to, what their addresses are multiples
    /// of. Such a variable is an array that is indexed by a 64-bit address, and has no descriptor.
    #[inline]
    pub fn reference_alignment(&self, storage: Storage) -> Option<u32> {
        self.layout.align.filter(|_| storage == Storage::Buffer)
    }

    /// Whether a variable is a block of pixel local storage: a buffer without a descriptor, whose members have formats.
    #[inline]
    pub fn is_pixel_local(&self, storage: Storage) -> bool {
        storage == Storage::Buffer && self.layout.format.is_some()
    }

    /// Whether it may be stored in 16 bits.
    pub fn may_narrow(&self) -> bool {
        self.precision.is_some_and(Precision::is_relaxed) && !self.is_held
    }
}
