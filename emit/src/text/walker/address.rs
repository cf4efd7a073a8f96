//! Byte offsets in a storage buffer: for a target that reaches all its data so, or only the length of a runtime array.

use base::{BufferRules, Scalar, Type, Value, VectorType};
use nir::VariableId;

use super::Walker;
use crate::text::draft::Address;

impl Walker<'_, '_> {
    pub(super) fn address(&mut self, value: Value, variable: VariableId) -> Address {
        let types = &self.module.types;
        let declared = &self.module.variables[variable];
        let access = &self.draft.accesses[variable];
        let mut buffer = access.byte_count.as_ref().unwrap_or(&access.root).clone();
        let mut path = self.body.path(value);
        let mut ty = declared.ty;
        let mut rules = BufferRules::of(types, ty, declared.storage);
        if let Type::Array(id) = ty {
            buffer = match self.split_element(variable, path) {
                Some(element) => access.elements[element].clone(),
                None => buffer.element(&self.index(value, ty, path[0], false)),
            };
            ty = types[id].element;
            path = &path[1..];
        }
        let mut address = Address { buffer, indexed: None, constant: 0, stride: 0 };
        // Inside a row-major matrix, the bytes from one lane of a column to the next.
        let mut row_stride = None;
        let stride_inside = |ty: Type, rules: BufferRules, row_stride: Option<u32>| match ty {
            Type::Array(id) => rules.array_stride(types, types[id].element),
            Type::Numeric(shape) if shape.is_matrix() && !rules.row_major => rules.matrix_stride(shape),
            _ => row_stride.unwrap_or(ty.shape().map_or(0, |shape| shape.scalar.bits() / 8)),
        };
        for &step in path {
            let known = self.constant_index(ty, step);
            let stride = stride_inside(ty, rules, row_stride);
            match (ty, known) {
                (Type::Struct(id), _) => {
                    let member = rules.members(types, id).nth(known.unwrap_or(0) as usize).expect("the member exists");
                    address.constant = address.constant.wrapping_add(member.offset);
                    rules = member.rules;
                }
                (_, Some(index)) => address.constant = address.constant.wrapping_add(index.wrapping_mul(stride)),
                (_, None) => {
                    let index = self.expr_as(step, Scalar::U32);
                    let term = index.infix("*", &self.draft.number(VectorType::U32, stride.into()));
                    address.indexed = Some(address.indexed.map_or(term.clone(), |sum| sum.infix("+", &term)));
                }
            }
            row_stride =
                ty.shape().filter(|shape| shape.is_matrix() && rules.row_major).map(|shape| rules.matrix_stride(shape));
            ty = types.child(ty, known.unwrap_or(0)).unwrap_or(Type::Error);
        }
        Address { stride: stride_inside(ty, rules, row_stride), ..address }
    }

    /// The address of a value that may take several operations, each of which names it.
    pub(super) fn repeatable_address(&mut self, value: Value, variable: VariableId, ty: VectorType) -> Address {
        let mut address = self.address(value, variable);
        if !address.holds_adjacent_words(ty) {
            address.indexed = address.indexed.map(|indexed| self.draft.repeatable(indexed));
        }
        address
    }
}
