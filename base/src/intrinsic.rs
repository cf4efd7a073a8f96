//! Operations that are not pure arithmetic. Builtin rows name them, and SSA instructions carry them.

use crate::named_enum;

named_enum! {
    /// Each gives the old value.
    pub enum AtomicOp {
        Add = "add",
        Min = "min",
        Max = "max",
        And = "and",
        Or = "or",
        Xor = "xor",
        Exchange = "exchange",
        CompareExchange = "compare_exchange",
    }
}

named_enum! {
    pub enum Derivative {
        X = "ddx",
        Y = "ddy",
        Width = "fwidth",
        XFine = "ddx_fine",
        YFine = "ddy_fine",
        WidthFine = "fwidth_fine",
        XCoarse = "ddx_coarse",
        YCoarse = "ddy_coarse",
        WidthCoarse = "fwidth_coarse",
    }
}

impl Derivative {
    /// The same, with the driver free to choose between fine and coarse.
    pub fn plain(self) -> Self {
        match self {
            Self::X | Self::XFine | Self::XCoarse => Self::X,
            Self::Y | Self::YFine | Self::YCoarse => Self::Y,
            Self::Width | Self::WidthFine | Self::WidthCoarse => Self::Width,
        }
    }

    /// Whether a whole quad shares one difference.
    pub fn is_coarse(self) -> bool {
        matches!(self, Self::XCoarse | Self::YCoarse | Self::WidthCoarse)
    }
}

named_enum! {
    pub enum InterpolateAt {
        Centroid = "centroid",
        Sample = "sample",
        Offset = "offset",
    }
}

named_enum! {
    pub enum Barrier {
        /// `barrier()`, which waits for the workgroup or patch. The others only order memory accesses.
        Execution = "execution",
        Memory = "memory",
        AtomicCounter = "atomic_counter",
        Buffer = "buffer",
        Image = "image",
        Shared = "shared",
        Group = "group",
        SubgroupExecution = "subgroup_execution",
        SubgroupMemory = "subgroup_memory",
        SubgroupBuffer = "subgroup_buffer",
        SubgroupImage = "subgroup_image",
        SubgroupShared = "subgroup_shared",
    }
}

impl Barrier {
    pub fn is_of_subgroup(self) -> bool {
        self >= Self::SubgroupExecution
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureKind {
    /// Filtered. Without `Lod` or gradients the level comes from derivatives, which only a fragment shader has.
    Sample,
    /// A sample of level 0 whose coordinate is clamped half a texel inside the edge. GLSL has no spelling for it.
    SampleClampedToEdge,
    Gather,
    /// One texel of a texture, by integer coordinate.
    Fetch,
    /// The size of a texture or image.
    Size,
    /// How many levels a texture has.
    Levels,
    /// How many samples a texel has.
    Samples,
    /// The level that a sample would read, and its level of detail.
    QueryLod,
    /// One texel of an image, or of a subpass input, which takes no coordinate.
    Load,
    Store,
    Atomic(AtomicOp),
}

impl TextureKind {
    /// Whether it asks about the texture, and reads no texel.
    pub fn is_query(self) -> bool {
        matches!(self, Self::Size | Self::Levels | Self::Samples | Self::QueryLod)
    }
}

named_enum! {
    /// In the order in which an instruction lists them.
    pub enum TextureOperand {
        /// The handle of the texture, image or combined sampler. Always present.
        Texture = "texture",
        /// The handle of a separate sampler.
        Sampler = "sampler",
        /// With the layer in its last lane; already divided, if projective.
        Coordinate = "coordinate",
        /// The depth that a shadow sampler compares with.
        Reference = "reference",
        Bias = "bias",
        Lod = "lod",
        GradientX = "gradient_x",
        GradientY = "gradient_y",
        Offset = "offset",
        Sample = "sample",
        /// The constant channel of a gather.
        Component = "component",
        /// What an atomic compare-exchange expects to find.
        Comparand = "comparand",
        /// What a store or atomic writes.
        Data = "data",
    }
}

/// A texture or image operation, and which operands it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureOp {
    pub kind: TextureKind,
    operands: u16,
}

impl TextureOp {
    pub const fn new(kind: TextureKind) -> Self {
        Self { kind, operands: 1 << TextureOperand::Texture as u16 }
    }

    pub const fn with(self, operand: TextureOperand) -> Self {
        Self { operands: self.operands | 1 << operand as u16, ..self }
    }

    pub const fn has(self, operand: TextureOperand) -> bool {
        self.operands >> operand as u16 & 1 != 0
    }

    pub fn operands(self) -> impl Iterator<Item = TextureOperand> {
        TextureOperand::ALL.iter().copied().filter(move |&operand| self.has(operand))
    }

    /// Picks `operand` out of an instruction's arguments.
    pub fn get<T: Copy>(self, operand: TextureOperand, arguments: &[T]) -> Option<T> {
        let earlier = self.operands & ((1 << operand as u16) - 1);
        self.has(operand).then(|| arguments[earlier.count_ones() as usize])
    }

    /// A number that no other operation has.
    #[inline]
    pub fn bits(self) -> u32 {
        let kind = match self.kind {
            TextureKind::Sample => 0,
            TextureKind::SampleClampedToEdge => 1,
            TextureKind::Gather => 2,
            TextureKind::Fetch => 3,
            TextureKind::Size => 4,
            TextureKind::Load => 5,
            TextureKind::Store => 6,
            TextureKind::Levels => 7,
            TextureKind::Samples => 8,
            TextureKind::QueryLod => 9,
            TextureKind::Atomic(op) => 10 + op as u32,
        };
        kind << 16 | u32::from(self.operands)
    }

    pub fn uses_derivatives(self) -> bool {
        matches!(self.kind, TextureKind::Sample | TextureKind::QueryLod)
            && !self.has(TextureOperand::Lod)
            && !self.has(TextureOperand::GradientX)
    }
}
