//! Copies between variables, for passes that put one in the place of another.

use base::{Precision, Qualifiers, Type, Types, VectorType};

use crate::{Builder, Op, Operands, VariableId};

/// A variable, and the constant path to a part of it.
pub(crate) type Part<'p> = (VariableId, &'p [u32]);

/// The steps of a copy. They are listed first, since a pass cannot look at the types while it rebuilds the body.
pub(crate) struct Transfer(Vec<(VectorType, Precision, Vec<u32>)>);

impl Transfer {
    /// Of a value whose arrays have fixed lengths.
    pub fn of(types: &Types, ty: Type, qualifiers: &Qualifiers) -> Self {
        let mut copy = Self(Vec::new());
        copy.add(types, ty, qualifiers, &mut Vec::new());
        copy
    }

    fn add(&mut self, types: &Types, ty: Type, qualifiers: &Qualifiers, path: &mut Vec<u32>) {
        if let Some(vector) = ty.as_vector() {
            return self.0.push((vector, qualifiers.precision.unwrap_or(Precision::High), path.clone()));
        }
        for index in 0..types.child_count(ty).unwrap_or(0) {
            let qualifiers =
                if let Type::Struct(id) = ty { &types[id].members[index as usize].qualifiers } else { qualifiers };
            path.push(index);
            self.add(types, types.child(ty, index).unwrap_or(Type::Error), qualifiers, path);
            path.pop();
        }
    }

    pub fn build(&self, builder: &mut Builder, (from, source): Part<'_>, (to, target): Part<'_>) {
        for (ty, precision, inner) in &self.0 {
            builder.attributes.precision = *precision;
            let mut path =
                |outer: &[u32]| outer.iter().chain(inner).map(|&step| builder.index(step)).collect::<Operands>();
            let (source, mut operands) = (path(source), path(target));
            operands.insert(0, builder.instruction(Op::Load(from), *ty, &source));
            builder.instruction(Op::Store(to), VectorType::NONE, &operands);
        }
    }
}
