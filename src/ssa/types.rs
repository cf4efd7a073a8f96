//! The types of the SSA view.

use std::fmt;

use base::{BufferRules, Scalar, VectorType};

use super::{Dimension, OpaqueKind, Qualifiers};

/// What the lanes of a value are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Number {
    /// True or false.
    Bool,
    /// A two's complement integer.
    Signed,
    /// An unsigned integer.
    Unsigned,
    /// An IEEE 754 number.
    Float,
}

/// A scalar or vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ValueType {
    /// What each lane is.
    pub number: Number,
    /// 16 or 32. A bool has 32, as in a buffer.
    pub bits: u8,
    /// From 1 to 4.
    pub lanes: u8,
}

impl ValueType {
    pub(crate) fn new(ty: VectorType) -> Self {
        let number = match ty.scalar {
            Scalar::Bool => Number::Bool,
            Scalar::I8 | Scalar::I16 | Scalar::I32 => Number::Signed,
            Scalar::U8 | Scalar::U16 | Scalar::U32 => Number::Unsigned,
            Scalar::F16 | Scalar::F32 => Number::Float,
        };
        Self { number, bits: ty.scalar.bits() as u8, lanes: ty.lanes }
    }
}

/// The type of a variable, or of a part of one. It displays as in GLSL.
#[derive(Clone, Copy)]
pub struct Type<'m> {
    types: &'m base::Types,
    ty: base::Type,
    /// `Some` in a buffer.
    rules: Option<BufferRules>,
    /// For a column of a row-major matrix, the bytes between its lanes.
    lane_stride: Option<u32>,
}

/// One member of a struct or block.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Member<'m> {
    /// The name in the source.
    pub name: &'m str,
    /// Its type.
    pub ty: Type<'m>,
    /// In a block, they include those of the block.
    pub qualifiers: Qualifiers<'m>,
    /// In a buffer: bytes from the start of the struct or block.
    pub offset: Option<u32>,
}

/// The type of a texture, image or sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Opaque {
    /// Its family.
    pub kind: OpaqueKind,
    /// The shape of its image.
    pub dimension: Dimension,
    /// What its texels are read as.
    pub texel: Number,
    /// Whether its image has layers.
    pub is_arrayed: bool,
    /// Whether it compares depths.
    pub is_shadow: bool,
    /// Whether a texel has several samples.
    pub is_multisampled: bool,
}

/// The outermost level of a [`Type`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeKind {
    /// A scalar or vector.
    Value(ValueType),
    /// This many columns.
    Matrix(u32),
    /// This many elements; `None` when the bound buffer decides it.
    Array(Option<u32>),
    /// A struct or block with this many members.
    Struct(u32),
    /// A texture, image or sampler.
    Opaque,
}

impl<'m> Type<'m> {
    pub(super) fn new(types: &'m base::Types, ty: base::Type, rules: Option<BufferRules>) -> Self {
        Self { types, ty, rules, lane_stride: None }
    }

    /// What it is.
    pub fn kind(self) -> TypeKind {
        let count = self.types.child_count(self.ty);
        match self.ty {
            base::Type::Numeric(shape) if shape.is_matrix() => TypeKind::Matrix(shape.columns.into()),
            base::Type::Numeric(shape) => TypeKind::Value(ValueType::new(shape.column())),
            base::Type::Array(_) => TypeKind::Array(count),
            base::Type::Struct(_) => TypeKind::Struct(count.unwrap_or(0)),
            _ => TypeKind::Opaque,
        }
    }

    /// The type that one step of a path leads to. Only a struct looks at `index`.
    pub fn child(self, index: u32) -> Option<Self> {
        if let base::Type::Struct(_) = self.ty {
            return self.member(index).map(|member| member.ty);
        }
        let matrix = self.ty.shape().filter(|shape| shape.is_matrix());
        let lane_stride =
            self.rules.filter(|rules| rules.row_major).zip(matrix).map(|(rules, it)| rules.matrix_stride(it));
        self.types.child(self.ty, index).map(|ty| Self { ty, lane_stride, ..self })
    }

    /// A member of a struct or block.
    pub fn member(self, index: u32) -> Option<Member<'m>> {
        let base::Type::Struct(id) = self.ty else { return None };
        let member = self.types[id].members.get(index as usize)?;
        let placed = self.rules.and_then(|rules| rules.members(self.types, id).nth(index as usize));
        Some(Member {
            name: &member.name,
            ty: Self::new(self.types, member.ty, placed.map(|placed| placed.rules)),
            qualifiers: Qualifiers(&member.qualifiers),
            offset: placed.map(|placed| placed.offset),
        })
    }

    /// In a buffer: the bytes between the elements of an array, the columns of a matrix or the lanes of a vector, whatever
    /// the matrix's order. An array of blocks has none, since each element is a descriptor.
    pub fn stride(self) -> Option<u32> {
        let rules = self.rules?;
        match (self.ty, self.types.innermost(self.ty)) {
            (base::Type::Array(_), base::Type::Struct(inner)) if self.types[inner].block.is_some() => None,
            (base::Type::Array(id), _) => Some(rules.array_stride(self.types, self.types[id].element)),
            (base::Type::Numeric(shape), _) if shape.is_matrix() && !rules.row_major => {
                Some(rules.matrix_stride(shape))
            }
            (base::Type::Numeric(shape), _) => Some(self.lane_stride.unwrap_or(shape.scalar.bits() / 8)),
            _ => None,
        }
    }

    /// How many scalars it holds, counting one element of a runtime array.
    pub fn scalar_count(self) -> u64 {
        self.types.scalar_count(self.ty)
    }

    /// How many locations it takes as an input or output.
    pub fn location_count(self) -> u32 {
        base::location_count(self.types, self.ty)
    }

    /// What kind of texture, image or sampler it is.
    pub fn opaque(self) -> Option<Opaque> {
        self.ty.opaque().map(|opaque| Opaque {
            kind: OpaqueKind::of(opaque.kind),
            dimension: Dimension::of(opaque.dimension),
            texel: ValueType::new(VectorType::new(opaque.texel, 1)).number,
            is_arrayed: opaque.arrayed,
            is_shadow: opaque.shadow,
            is_multisampled: opaque.multisampled,
        })
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.types.display(self.ty))
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}
