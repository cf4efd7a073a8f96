//! The types of variables and tree expressions.

use std::fmt;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use crate::{IdVec, Name, Opaque, Qualifiers, Scalar, Shape, SizeFormula, Span, VectorType, define_id, named_enum};

define_id!(pub ArrayId);
define_id!(pub FormulaId);
define_id!(pub StructId);

/// Arrays and structs are ids into one shader's [`Types`], within which equal types compare equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// The type of an expression that already has an error.
    Error,
    Numeric(Shape),
    Opaque(Opaque),
    Array(ArrayId),
    Struct(StructId),
}

const _: () = assert!(size_of::<Type>() == 8);

impl Type {
    pub const BOOL: Self = Self::vector(Scalar::Bool, 1);
    pub const INT: Self = Self::vector(Scalar::I32, 1);
    pub const UINT: Self = Self::vector(Scalar::U32, 1);
    pub const FLOAT: Self = Self::vector(Scalar::F32, 1);

    pub const fn vector(scalar: Scalar, lanes: u8) -> Self {
        Self::Numeric(Shape { scalar, rows: lanes, columns: 1 })
    }

    pub const fn matrix(scalar: Scalar, columns: u8, rows: u8) -> Self {
        Self::Numeric(Shape { scalar, rows, columns })
    }

    #[inline]
    pub const fn shape(self) -> Option<Shape> {
        if let Self::Numeric(shape) = self { Some(shape) } else { None }
    }

    pub const fn opaque(self) -> Option<Opaque> {
        if let Self::Opaque(opaque) = self { Some(opaque) } else { None }
    }

    /// The SSA type of a scalar or vector.
    #[inline]
    pub fn as_vector(self) -> Option<VectorType> {
        self.shape().filter(|shape| !shape.is_matrix()).map(Shape::column)
    }
}

impl From<VectorType> for Type {
    fn from(ty: VectorType) -> Self {
        Self::vector(ty.scalar, ty.lanes)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayLength {
    Fixed(u32),
    /// The value of the specialisation constant with this `constant_id`.
    Specialized {
        constant_id: u32,
        default: u32,
    },
    /// An expression over specialisation constants, and its value under their defaults.
    Computed {
        formula: FormulaId,
        default: u32,
    },
    /// Set by the bound buffer. While checking, also a length that is still to be inferred.
    Runtime,
}

impl ArrayLength {
    /// The number of elements, unless a buffer decides it.
    pub fn count(self) -> Option<u32> {
        match self {
            Self::Fixed(count) | Self::Specialized { default: count, .. } | Self::Computed { default: count, .. } => {
                Some(count)
            }
            Self::Runtime => None,
        }
    }

    /// Whether specialisation constants decide it.
    pub fn is_specialized(self) -> bool {
        matches!(self, Self::Specialized { .. } | Self::Computed { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    pub element: Type,
    pub length: ArrayLength,
}

named_enum! {
    /// See [`crate::BufferRules::of`]. Input and output blocks carry `Shared`, which means nothing.
    pub enum Packing {
        Shared = "shared",
        Packed = "packed",
        Std140 = "std140",
        Std430 = "std430",
        Scalar = "scalar",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: Name,
    pub ty: Type,
    pub qualifiers: Qualifiers,
    pub span: Span,
}

/// A struct, or the contents of an interface block.
#[derive(Clone, Debug, PartialEq)]
pub struct StructType {
    /// The struct's or block's name; empty for a nameless struct.
    pub name: Name,
    pub members: Vec<Member>,
    /// `Some` for an interface block.
    pub block: Option<Packing>,
    pub span: Span,
}

/// What a type holds, counted once when it is made. A runtime array counts one element, and counts saturate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Contents {
    scalars: u64,
    leaves: u64,
    members: u64,
    depth: u32,
    opaque: bool,
}

/// How many leaves and scalars come before a member or element.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Start {
    leaves: u32,
    scalars: u32,
}

/// The arrays and structs of one shader.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Types {
    arrays: IdVec<ArrayId, (ArrayType, Contents)>,
    array_ids: FxHashMap<ArrayType, ArrayId>,
    structs: IdVec<StructId, (StructType, Contents)>,
    /// For each member of each struct.
    starts: IdVec<StructId, Vec<Start>>,
    formulas: IdVec<FormulaId, SizeFormula>,
    formula_ids: FxHashMap<SizeFormula, FormulaId>,
}

impl Types {
    /// Equal formulas get one id.
    pub fn add_formula(&mut self, formula: SizeFormula) -> FormulaId {
        *self.formula_ids.entry(formula).or_insert_with_key(|formula| self.formulas.add(formula.clone()))
    }

    /// Whether a length of these types is one of another shader's.
    pub fn is_same_length(&self, own: ArrayLength, others: &Self, other: ArrayLength) -> bool {
        match (own, other) {
            (ArrayLength::Computed { formula: a, .. }, ArrayLength::Computed { formula: b, .. }) => {
                self[a] == others[b]
            }
            _ => own == other,
        }
    }

    pub fn array(&mut self, element: Type, length: ArrayLength) -> Type {
        let (array, inner, count) =
            (ArrayType { element, length }, self.contents(element), length.count().unwrap_or(1));
        let contents = Contents {
            scalars: inner.scalars.saturating_mul(count.into()),
            leaves: inner.leaves.saturating_mul(count.into()),
            depth: inner.depth + 1,
            ..inner
        };
        Type::Array(*self.array_ids.entry(array).or_insert_with(|| self.arrays.add((array, contents))))
    }

    pub fn add_struct(&mut self, definition: StructType) -> StructId {
        let mut contents = Contents::default();
        let mut starts = Vec::with_capacity(definition.members.len());
        for inner in definition.members.iter().map(|member| self.contents(member.ty)) {
            starts.push(Start { leaves: contents.leaves as u32, scalars: contents.scalars as u32 });
            contents.scalars = contents.scalars.saturating_add(inner.scalars);
            contents.leaves = contents.leaves.saturating_add(inner.leaves);
            contents.members = contents.members.saturating_add(inner.members).saturating_add(1);
            contents.depth = contents.depth.max(inner.depth + 1);
            contents.opaque |= inner.opaque;
        }
        self.starts.push(starts);
        self.structs.add((definition, contents))
    }

    /// Whether it is a 64-bit integer or a buffer reference: a struct whose one member, a `uvec2`, has no name.
    #[inline]
    pub fn is_64_bit(&self, ty: Type) -> bool {
        matches!(ty, Type::Struct(id) if matches!(&*self[id].members, [halves] if halves.name.is_empty()))
    }

    /// For a 64-bit integer, whether it is signed.
    #[inline]
    pub fn long_sign(&self, ty: Type) -> Option<bool> {
        match ty {
            Type::Struct(id) if self.is_64_bit(ty) && self[id].span.is_none() => Some(self[id].name == "int64_t"),
            _ => None,
        }
    }

    /// For a vector of 64-bit integers, which is a struct of them, their number.
    #[inline]
    pub fn long_lanes(&self, ty: Type) -> Option<u8> {
        let Type::Struct(id) = ty else { return None };
        let StructType { members, span, .. } = &self[id];
        (span.is_none() && self.is_64_bit(members.first()?.ty)).then_some(members.len() as u8)
    }

    /// A struct comes after every struct that it holds.
    pub fn structs(&self) -> impl ExactSizeIterator<Item = (StructId, &StructType)> {
        self.structs.entries().map(|(id, (definition, _))| (id, definition))
    }

    #[inline]
    fn contents(&self, ty: Type) -> Contents {
        match ty {
            Type::Void | Type::Error => Contents::default(),
            Type::Numeric(shape) => {
                Contents { scalars: shape.scalar_count() as u64, leaves: shape.columns.into(), ..Contents::default() }
            }
            Type::Opaque(_) => Contents { scalars: 1, leaves: 1, opaque: true, ..Contents::default() },
            Type::Array(id) => self.arrays[id].1,
            Type::Struct(id) => self.structs[id].1,
        }
    }

    /// The scalars in a value, which is the length of its flattened constant. An opaque value counts one.
    #[inline]
    pub fn scalar_count(&self, ty: Type) -> u64 {
        self.contents(ty).scalars
    }

    /// The scalars, vectors, matrix columns and opaque values in a value: its SSA values.
    #[inline]
    pub fn leaf_count(&self, ty: Type) -> u64 {
        self.contents(ty).leaves
    }

    /// The members of its structs at every depth. An array counts those of one element.
    pub fn member_count(&self, ty: Type) -> u64 {
        self.contents(ty).members
    }

    /// How many leaves come before member, element or column `index`.
    pub fn leaves_before(&self, ty: Type, index: u32) -> u32 {
        self.start_of(ty, index).leaves
    }

    /// How many scalars come before member, element, column or lane `index`.
    pub fn scalars_before(&self, ty: Type, index: u32) -> u32 {
        self.start_of(ty, index).scalars
    }

    #[inline]
    fn start_of(&self, ty: Type, index: u32) -> Start {
        if let Type::Struct(id) = ty {
            return self.starts[id][index as usize];
        }
        let each = self.contents(self.child(ty, index).unwrap_or(Type::Void));
        Start { leaves: (each.leaves as u32).wrapping_mul(index), scalars: (each.scalars as u32).wrapping_mul(index) }
    }

    /// Visits each leaf in order, with the qualifiers of the nearest member or else `qualifiers`. An opaque leaf has
    /// the type [`VectorType::NONE`].
    pub fn for_each_leaf(&self, ty: Type, qualifiers: &Qualifiers, visit: &mut impl FnMut(VectorType, &Qualifiers)) {
        match ty {
            Type::Numeric(shape) => (0..shape.columns).for_each(|_| visit(shape.column(), qualifiers)),
            Type::Opaque(_) => visit(VectorType::NONE, qualifiers),
            Type::Array(id) => {
                (0..self[id].length.count().unwrap_or(0))
                    .for_each(|_| self.for_each_leaf(self[id].element, qualifiers, visit));
            }
            Type::Struct(id) => self[id].members.iter().for_each(|m| self.for_each_leaf(m.ty, &m.qualifiers, visit)),
            Type::Void | Type::Error => {}
        }
    }

    /// Levels of arrays and structs.
    pub fn depth(&self, ty: Type) -> u32 {
        self.contents(ty).depth
    }

    #[inline]
    pub fn contains_opaque(&self, ty: Type) -> bool {
        self.contents(ty).opaque
    }

    /// The type inside all array dimensions.
    #[inline]
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Type::Array(id) = ty {
            ty = self[id].element;
        }
        ty
    }

    /// The type of member, element, column or lane `index`. Only a struct looks at `index`.
    #[inline]
    pub fn child(&self, ty: Type, index: u32) -> Option<Type> {
        match ty {
            Type::Struct(id) => self[id].members.get(index as usize).map(|member| member.ty),
            Type::Array(id) => Some(self[id].element),
            Type::Numeric(shape) if shape.is_matrix() => Some(shape.column().into()),
            Type::Numeric(shape) if shape.is_vector() => Some(Type::vector(shape.scalar, 1)),
            _ => None,
        }
    }

    /// How many members, elements, columns or lanes there are; `None` for a runtime array or an indivisible type.
    #[inline]
    pub fn child_count(&self, ty: Type) -> Option<u32> {
        match ty {
            Type::Struct(id) => Some(self[id].members.len() as u32),
            Type::Array(id) => self[id].length.count(),
            Type::Numeric(shape) if shape.is_matrix() => Some(shape.columns.into()),
            Type::Numeric(shape) if shape.is_vector() => Some(shape.rows.into()),
            _ => None,
        }
    }

    /// The GLSL spelling, such as `vec3[2][4]`.
    pub fn display(&self, ty: Type) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            match self.innermost(ty) {
                Type::Numeric(shape) => write!(f, "{shape}")?,
                Type::Opaque(opaque) => write!(f, "{opaque}")?,
                Type::Struct(id) if self[id].name.is_empty() => f.write_str("struct")?,
                Type::Struct(id) => f.write_str(&self[id].name)?,
                Type::Void => f.write_str("void")?,
                Type::Error | Type::Array(_) => f.write_str("<error>")?,
            }
            let mut rest = ty;
            while let Type::Array(id) = rest {
                match self[id].length.count() {
                    Some(count) => write!(f, "[{count}]")?,
                    None => f.write_str("[]")?,
                }
                rest = self[id].element;
            }
            Ok(())
        })
    }
}

impl Index<ArrayId> for Types {
    type Output = ArrayType;

    #[inline]
    fn index(&self, id: ArrayId) -> &ArrayType {
        &self.arrays[id].0
    }
}

impl Index<FormulaId> for Types {
    type Output = SizeFormula;

    #[inline]
    fn index(&self, id: FormulaId) -> &SizeFormula {
        &self.formulas[id]
    }
}

impl Index<StructId> for Types {
    type Output = StructType;

    #[inline]
    fn index(&self, id: StructId) -> &StructType {
        &self.structs[id].0
    }
}

/// For qualifiers and widths: the counts of a struct are not taken again.
impl IndexMut<StructId> for Types {
    fn index_mut(&mut self, id: StructId) -> &mut StructType {
        &mut self.structs[id].0
    }
}
