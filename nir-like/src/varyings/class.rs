//! The parts of a varying, and which of them may share a location.

use base::{Interpolation, Qualifiers, Sampling, Scalar, Type, Types, VectorType};

use crate::{Module, Variable};

/// What the scalars of one location must share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Class {
    pub scalar: Scalar,
    pub interpolation: Interpolation,
    pub sampling: Sampling,
    pub patch: bool,
    /// Vulkan may store a relaxed varying in 16 bits, which sharing with a highp one would prevent.
    pub is_relaxed: bool,
    pub is_invariant: bool,
}

impl Class {
    /// From the qualifiers at the producer's end and at the consumer's.
    pub fn of(ty: VectorType, given: &Qualifiers, taken: &Qualifiers) -> Self {
        Self {
            scalar: ty.scalar,
            interpolation: taken.interpolation,
            sampling: taken.sampling,
            patch: taken.patch,
            is_relaxed: taken.may_narrow(),
            is_invariant: given.invariant,
        }
    }
}

/// Each scalar, vector and column of one vertex, with the qualifiers that it has or inherits.
pub(super) fn leaves(module: &Module, variable: &Variable) -> Vec<(VectorType, Qualifiers)> {
    fn visit(types: &Types, ty: Type, outer: Qualifiers, leaves: &mut Vec<(VectorType, Qualifiers)>) {
        match ty {
            Type::Numeric(shape) => leaves.extend((0..shape.columns).map(|_| (shape.column(), outer))),
            Type::Array(id) => {
                (0..types.child_count(ty).unwrap_or(0)).for_each(|_| visit(types, types[id].element, outer, leaves))
            }
            Type::Struct(id) => {
                for member in &types[id].members {
                    let own = member.qualifiers;
                    let inherited = match types[id].block {
                        Some(_) => Qualifiers {
                            patch: own.patch || outer.patch,
                            invariant: own.invariant || outer.invariant,
                            ..own
                        },
                        None => Qualifiers { precision: own.precision, ..outer },
                    };
                    visit(types, member.ty, inherited, leaves);
                }
            }
            _ => {}
        }
    }
    let mut leaves = Vec::new();
    visit(&module.types, module.vertex_type(variable), variable.qualifiers, &mut leaves);
    leaves
}
