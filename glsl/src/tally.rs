//! Adds up a measure over the parts of a type.

use base::{IdVec, StructId, Type, Types};

/// Each struct is measured once, however often it is nested.
pub(crate) struct Tally {
    measure: fn(Type) -> u64,
    structs: IdVec<StructId, u64>,
}

impl Tally {
    /// `measure` is asked about each scalar, vector, matrix and opaque value.
    pub fn new(measure: fn(Type) -> u64) -> Self {
        Self { measure, structs: IdVec::default() }
    }

    pub fn uniform_locations() -> Self {
        Self::new(|_| 1)
    }

    pub fn of(&mut self, types: &Types, ty: Type) -> u64 {
        match ty {
            Type::Array(id) => {
                self.of(types, types[id].element).saturating_mul(types[id].length.count().unwrap_or(1).into())
            }
            Type::Struct(id) => {
                // A struct holds only earlier ones, so each of these finds its members measured.
                for next in self.structs.len() as u32..=id.0 {
                    let sum = types[StructId(next)]
                        .members
                        .iter()
                        .map(|it| self.of(types, it.ty))
                        .fold(0, u64::saturating_add);
                    self.structs.push(sum);
                }
                self.structs[id]
            }
            _ => (self.measure)(ty),
        }
    }
}

/// The elements in all dimensions of an array, or 1 for anything else.
pub(crate) fn element_count(types: &Types, mut ty: Type) -> u64 {
    let mut count = 1;
    while let Type::Array(id) = ty {
        count *= u64::from(types[id].length.count().unwrap_or(1));
        ty = types[id].element;
    }
    count
}
