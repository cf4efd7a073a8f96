//! The generic types of a row. A row has one scalar variable, two size variables and at most one opaque type.

use base::{ArrayLength, ArrayType, Dimension, Opaque, OpaqueKind, Scalar, Shape, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    Exactly(Scalar),
    /// The row's scalar variable, which is one of a set: a bit for each [`Scalar`].
    OneOf(u16),
    /// The texel type of the row's opaque argument.
    Texel,
    /// The same, if it is an integer type.
    IntegerTexel,
}

impl Element {
    pub const fn one_of(scalars: &[Scalar]) -> Self {
        const fn bits(scalars: &[Scalar]) -> u16 {
            if let [first, rest @ ..] = scalars { 1 << *first as u8 | bits(rest) } else { 0 }
        }
        Self::OneOf(bits(scalars))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Size {
    Fixed(u8),
    /// The first size variable, from 1 to 4.
    Any,
    /// The first size variable, from 2 to 4.
    N,
    /// The second size variable, from 2 to 4.
    M,
    /// The rest follow from the row's opaque argument.
    Spatial,
    Coordinate,
    CoordinateAndOne,
    Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pattern {
    Void,
    Numeric {
        element: Element,
        rows: Size,
        columns: Size,
    },
    /// Any texel type, in a set of forms; see [`form`].
    Opaque(OpaqueKind, u32),
    /// `ivec2[4]`.
    FourOffsets,
}

/// One bit for each combination of dimension and suffixes.
pub(crate) const fn form(dimension: Dimension, arrayed: bool, shadow: bool, multisampled: bool) -> u32 {
    let row = if multisampled { Dimension::ALL.len() } else { dimension as usize };
    1 << (row * 4 + arrayed as usize * 2 + shadow as usize)
}

/// What the variables of a row stand for in one call.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bindings {
    pub scalar: Option<Scalar>,
    n: Option<u8>,
    m: Option<u8>,
    opaque: Option<Opaque>,
}

impl Bindings {
    /// Gives each variable of `pattern` that is still free its value in `argument`.
    #[inline]
    pub fn bind(&mut self, pattern: Pattern, argument: Type) {
        match (pattern, argument) {
            (Pattern::Numeric { element, rows, columns }, Type::Numeric(shape)) => {
                if let Element::OneOf(_) = element {
                    self.scalar.get_or_insert(shape.scalar);
                }
                self.bind_size(rows, shape.rows);
                self.bind_size(columns, shape.columns);
            }
            (Pattern::Opaque(..), Type::Opaque(opaque)) => self.opaque = Some(opaque),
            _ => {}
        }
    }

    #[inline]
    fn bind_size(&mut self, size: Size, count: u8) {
        match size {
            Size::Any | Size::N => self.n = self.n.or(Some(count)),
            Size::M => self.m = self.m.or(Some(count)),
            _ => {}
        }
    }

    #[inline]
    fn size(&self, size: Size) -> Option<u8> {
        match size {
            Size::Fixed(count) => Some(count),
            Size::Any => self.n,
            Size::N => self.n.filter(|&count| count > 1),
            Size::M => self.m.filter(|&count| count > 1),
            Size::Spatial => self.opaque.map(Opaque::spatial_lanes),
            Size::Coordinate => self.opaque.map(Opaque::coordinate_lanes),
            Size::CoordinateAndOne => {
                self.opaque.map(|opaque| (opaque.coordinate_lanes() + 1).max(if opaque.shadow { 3 } else { 2 }))
            }
            Size::Extent => self.opaque.map(Opaque::size_lanes),
        }
    }

    /// The type that `pattern` stands for, if the bindings are within its bounds. An array has no type until a
    /// shader makes one, so the array pattern stands for `argument` if that fits.
    #[inline]
    pub fn instantiate(&self, pattern: Pattern, argument: Type, types: &Types) -> Option<Type> {
        match pattern {
            Pattern::Void => Some(Type::Void),
            Pattern::Numeric { element, rows, columns } => {
                let scalar = match element {
                    Element::Exactly(scalar) => scalar,
                    Element::OneOf(set) => self.scalar.filter(|&scalar| set >> scalar as u8 & 1 != 0)?,
                    Element::Texel => self.opaque?.texel,
                    Element::IntegerTexel => self.opaque.filter(|opaque| opaque.texel.is_int())?.texel,
                };
                Some(Type::Numeric(Shape { scalar, rows: self.size(rows)?, columns: self.size(columns)? }))
            }
            Pattern::Opaque(kind, forms) => {
                let opaque = self.opaque?;
                let form = form(opaque.dimension, opaque.arrayed, opaque.shadow, opaque.multisampled);
                (opaque.kind == kind && forms & form != 0).then_some(Type::Opaque(opaque))
            }
            Pattern::FourOffsets => {
                let offsets = ArrayType { element: Type::vector(Scalar::I32, 2), length: ArrayLength::Fixed(4) };
                matches!(argument, Type::Array(id) if types[id] == offsets).then_some(argument)
            }
        }
    }
}
