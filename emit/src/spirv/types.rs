//! The types of variables. A value is only ever a scalar or vector, so each kind of storage has its own arrays and
//! structs, with the decorations that it needs, and nothing is copied between them.

use base::{
    ArrayLength, BufferRules, Dimension, ImageFormat, Member, Opaque, OpaqueKind, Scalar, Shape, Span, Storage,
    StructId, Type, VectorType,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{Capability, Decoration, Dim, ImageFormat as Format, Op as Spv};

use super::{Emitter, Id};
use crate::layouts::Layouts;

/// SPIR-V's universal limit.
const MOST_MEMBERS: usize = 16_383;

/// Where a value lies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Home {
    pub storage: Storage,
    /// `Some` in a buffer.
    pub rules: Option<BufferRules>,
    pub format: Option<ImageFormat>,
    /// Whether it is reached by an address.
    pub is_referenced: bool,
}

#[derive(Default)]
pub(super) struct Cache {
    aggregates: FxHashMap<(Type, Home), Id>,
    /// By `constant_id`.
    spec_constants: FxHashMap<u32, (Id, Scalar)>,
    /// The type of the address of each block that is reached by one.
    pub addresses: FxHashMap<Id, Id>,
    pub layouts: Layouts,
}

impl Cache {
    pub(super) fn clear(&mut self) {
        self.aggregates.clear();
        self.spec_constants.clear();
        self.addresses.clear();
        self.layouts.clear();
    }
}

/// A bool has no form in a buffer, so there it is an integer.
pub(super) fn in_buffer(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::U32 } else { scalar }
}

fn image_format(format: ImageFormat) -> Format {
    match format {
        ImageFormat::Rgba32f => Format::Rgba32f,
        ImageFormat::Rgba16f => Format::Rgba16f,
        ImageFormat::R32f => Format::R32f,
        ImageFormat::Rgba8 => Format::Rgba8,
        ImageFormat::Rgba8Snorm => Format::Rgba8Snorm,
        ImageFormat::Rgba32i => Format::Rgba32i,
        ImageFormat::Rgba16i => Format::Rgba16i,
        ImageFormat::Rgba8i => Format::Rgba8i,
        ImageFormat::R32i => Format::R32i,
        ImageFormat::Rgba32ui => Format::Rgba32ui,
        ImageFormat::Rgba16ui => Format::Rgba16ui,
        ImageFormat::Rgba8ui => Format::Rgba8ui,
        ImageFormat::R32ui => Format::R32ui,
        ImageFormat::Rg32f => Format::Rg32f,
        ImageFormat::Rg16f => Format::Rg16f,
        ImageFormat::R11fG11fB10f => Format::R11fG11fB10f,
        ImageFormat::R16f => Format::R16f,
        ImageFormat::Rgba16 => Format::Rgba16,
        ImageFormat::Rgb10A2 => Format::Rgb10A2,
        ImageFormat::Rg16 => Format::Rg16,
        ImageFormat::Rg8 => Format::Rg8,
        ImageFormat::R16 => Format::R16,
        ImageFormat::R8 => Format::R8,
        ImageFormat::Rgba16Snorm => Format::Rgba16Snorm,
        ImageFormat::Rg16Snorm => Format::Rg16Snorm,
        ImageFormat::Rg8Snorm => Format::Rg8Snorm,
        ImageFormat::R16Snorm => Format::R16Snorm,
        ImageFormat::R8Snorm => Format::R8Snorm,
        ImageFormat::Rg32i => Format::Rg32i,
        ImageFormat::Rg16i => Format::Rg16i,
        ImageFormat::Rg8i => Format::Rg8i,
        ImageFormat::R16i => Format::R16i,
        ImageFormat::R8i => Format::R8i,
        ImageFormat::Rg32ui => Format::Rg32ui,
        ImageFormat::Rg16ui => Format::Rg16ui,
        ImageFormat::Rg8ui => Format::Rg8ui,
        ImageFormat::R16ui => Format::R16ui,
        ImageFormat::R8ui => Format::R8ui,
        ImageFormat::Rgb10A2ui => Format::Rgb10a2ui,
    }
}

impl Emitter<'_> {
    pub(super) fn type_id(&mut self, ty: Type, home: Home) -> Id {
        match ty {
            Type::Numeric(shape) => self.numeric_type(shape, home),
            Type::Opaque(opaque) => self.opaque_type(opaque, home.format),
            _ if self.module.types.is_64_bit(ty) => self.out.stored_type(VectorType::LONG),
            _ => self.types.aggregates.get(&(ty, home)).copied().unwrap_or_else(|| {
                let id = self.aggregate_type(ty, home);
                self.types.aggregates.insert((ty, home), id);
                id
            }),
        }
    }

    fn numeric_type(&mut self, shape: Shape, home: Home) -> Id {
        if shape.scalar.bits() == 8 {
            match home.storage {
                Storage::Uniform | Storage::UniformBlock => {
                    self.out.require(Capability::UniformAndStorageBuffer8BitAccess)
                }
                Storage::Buffer if self.options.version >= (1, 3) => {
                    self.out.require(Capability::StorageBuffer8BitAccess)
                }
                Storage::Buffer => self.out.require(Capability::UniformAndStorageBuffer8BitAccess),
                Storage::PushConstant => self.out.require(Capability::StoragePushConstant8),
                _ => self.out.computes_with(shape.scalar),
            }
        } else if shape.scalar.is_16_bit() {
            match home.storage {
                Storage::Input | Storage::Output => self.out.require(Capability::StorageInputOutput16),
                Storage::Uniform | Storage::UniformBlock => {
                    self.out.require(Capability::UniformAndStorageBuffer16BitAccess)
                }
                Storage::Buffer => self.out.require(Capability::StorageBuffer16BitAccess),
                Storage::PushConstant => self.out.require(Capability::StoragePushConstant16),
                Storage::Local | Storage::Private | Storage::Shared | Storage::SpecConstant => {
                    self.out.computes_with(shape.scalar)
                }
            }
        }
        self.out.shape_type(if home.rules.is_some() { shape.with_scalar(in_buffer(shape.scalar)) } else { shape })
    }

    fn aggregate_type(&mut self, ty: Type, home: Home) -> Id {
        let types = &self.module.types;
        let array = match ty {
            Type::Array(id) => types[id],
            Type::Struct(id) => return self.struct_type(id, home),
            _ => unreachable!("no variable has the type {ty:?}"),
        };
        let element = self.type_id(array.element, home);
        let length = match array.length {
            ArrayLength::Fixed(count) => Some(self.out.uint(count)),
            ArrayLength::Specialized { constant_id, default } => Some(self.spec_constant(constant_id, None, default).0),
            ArrayLength::Computed { formula, .. } => Some(self.computed_size(&types[formula]).0),
            ArrayLength::Runtime => None,
        };
        let id = match length {
            Some(length) => self.out.new_type(Spv::TypeArray, &[element, length]),
            None => self.out.new_type(Spv::TypeRuntimeArray, &[element]),
        };
        let holds_blocks = matches!(array.element, Type::Struct(inner) if types[inner].block.is_some());
        if let Some(rules) = home.rules.filter(|_| !holds_blocks) {
            self.out.decorate_with(id, Decoration::ArrayStride, rules.array_stride(types, array.element));
        }
        id
    }

    fn struct_type(&mut self, id: StructId, home: Home) -> Id {
        let (types, definition) = (&self.module.types, &self.module.types[id]);
        // As a struct, it would be padded to 32 bytes there.
        if types.long_lanes(Type::Struct(id)) == Some(3) && home.rules.is_some_and(|rules| !rules.std430) {
            self.refuse(base::Span::NONE, "a vector of three 64-bit integers in a `std140` block");
        }
        let inside = |member: &Member| Home { rules: home.rules.map(|rules| rules.inside(member)), ..home };
        let members = definition.members.iter().map(|member| self.type_id(member.ty, inside(member))).collect();
        let result = self.named_struct(&definition.name, &members, definition.span);
        for (member, index) in definition.members.iter().zip(0..) {
            self.out.name_member(result, index, &member.name);
            self.qualify(result, Some(index), member.ty, &member.qualifiers, home.storage);
        }
        for (placed, index) in home.rules.into_iter().flat_map(|rules| rules.members(types, id)).zip(0..) {
            if placed.offset.checked_add(placed.extent.size).is_none_or(|end| end == u32::MAX) {
                self.refuse(placed.member.span, "a member that ends 4 GiB or more into its buffer");
            }
            self.place_member(result, index, placed.member.ty, placed.offset, placed.rules);
        }
        if definition.block.is_some() {
            let is_old_buffer = home.storage == Storage::Buffer && self.options.version < (1, 3) && !home.is_referenced;
            self.out.decorate(result, if is_old_buffer { Decoration::BufferBlock } else { Decoration::Block });
        }
        result
    }

    pub(super) fn named_struct(&mut self, name: &str, members: &SmallVec<[Id; 32]>, span: Span) -> Id {
        if members.len() > MOST_MEMBERS {
            self.refuse(span, "a struct or block of more than 16,383 members");
        }
        let id = self.out.new_type(Spv::TypeStruct, members);
        self.out.name(id, name);
        id
    }

    pub(super) fn place_member(&mut self, id: Id, index: u32, ty: Type, offset: u32, rules: BufferRules) {
        self.out.decorate_part(id, Some(index), Decoration::Offset, Some(offset));
        if let Some(matrix) = self.module.types.innermost(ty).shape().filter(|shape| shape.is_matrix()) {
            let order = if rules.row_major { Decoration::RowMajor } else { Decoration::ColMajor };
            self.out.decorate_part(id, Some(index), order, None);
            self.out.decorate_part(id, Some(index), Decoration::MatrixStride, Some(rules.matrix_stride(matrix)));
        }
    }

    pub(super) fn opaque_type(&mut self, opaque: Opaque, format: Option<ImageFormat>) -> Id {
        if opaque.kind == OpaqueKind::Sampler {
            return self.out.unique_type(Spv::TypeSampler, &[]);
        }
        let image = self.image_type(opaque, format);
        if opaque.kind == OpaqueKind::Combined && opaque.dimension != Dimension::Buffer {
            return self.out.unique_type(Spv::TypeSampledImage, &[image]);
        }
        image
    }

    pub(super) fn image_type(&mut self, opaque: Opaque, format: Option<ImageFormat>) -> Id {
        let is_sampled = matches!(opaque.kind, OpaqueKind::Combined | OpaqueKind::Texture);
        let pick = |sampled, storage| if is_sampled { sampled } else { storage };
        let (dimension, capability) = match opaque.dimension {
            _ if opaque.kind == OpaqueKind::SubpassInput => (Dim::DimSubpassData, Capability::InputAttachment),
            Dimension::D2 | Dimension::External | Dimension::ExternalYuv => (Dim::Dim2D, Capability::Shader),
            Dimension::D1 => (Dim::Dim1D, pick(Capability::Sampled1D, Capability::Image1D)),
            Dimension::D3 => (Dim::Dim3D, Capability::Shader),
            Dimension::Cube if opaque.arrayed => {
                (Dim::DimCube, pick(Capability::SampledCubeArray, Capability::ImageCubeArray))
            }
            Dimension::Cube => (Dim::DimCube, Capability::Shader),
            Dimension::Buffer => (Dim::DimBuffer, pick(Capability::SampledBuffer, Capability::ImageBuffer)),
        };
        self.out.require(capability);
        if opaque.kind == OpaqueKind::Image && opaque.multisampled {
            self.out.require(Capability::StorageImageMultisample);
            self.out.require(if opaque.arrayed { Capability::ImageMSArray } else { Capability::Shader });
        }
        if format.is_some_and(ImageFormat::is_extended) {
            self.out.require(Capability::StorageImageExtendedFormats);
        }
        let operands = [
            self.out.value_type(VectorType::new(opaque.texel.wide(), 1)),
            dimension as u32,
            opaque.shadow.into(),
            opaque.arrayed.into(),
            opaque.multisampled.into(),
            if is_sampled { 1 } else { 2 },
            format.map_or(Format::Unknown, image_format) as u32,
        ];
        self.out.unique_type(Spv::TypeImage, &operands)
    }

    /// The specialisation constant with this `constant_id`. Without a `scalar`, one of any integer type will do.
    pub(super) fn spec_constant(&mut self, constant_id: u32, scalar: Option<Scalar>, default: u32) -> (Id, Scalar) {
        match self.types.spec_constants.get(&constant_id) {
            Some(&(id, known)) if scalar.is_none_or(|scalar| scalar == known) => (id, known),
            _ => {
                let scalar = scalar.unwrap_or(Scalar::U32);
                let constant = (self.out.spec_constant(scalar, default, constant_id), scalar);
                self.types.spec_constants.entry(constant_id).or_insert(constant);
                constant
            }
        }
    }

    /// A constant of any type, from the lanes of all its scalars.
    pub(super) fn initializer(&mut self, ty: Type, home: Home, mut lanes: &[u32]) -> Id {
        let types = &self.module.types;
        if let Some(vector) = ty.as_vector().or(types.is_64_bit(ty).then_some(VectorType::LONG)) {
            return self.out.constant(&base::Vector::from_lanes(vector.scalar, lanes));
        }
        let type_id = self.type_id(ty, home);
        if lanes.iter().all(|&lane| lane == 0) {
            return self.out.global(Spv::ConstantNull, type_id, &[]);
        }
        let children = (0..types.child_count(ty).unwrap_or(0)).filter_map(|index| types.child(ty, index));
        let part = |child| {
            let (own, rest) = lanes.split_at(types.scalar_count(child) as usize);
            lanes = rest;
            self.initializer(child, home, own)
        };
        let parts: SmallVec<[Id; 16]> = children.map(part).collect();
        self.out.global(Spv::ConstantComposite, type_id, &parts)
    }
}
