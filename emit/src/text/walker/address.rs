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
        for &step in path {
            let known = self.constant_index(ty, step);
            let stride = self.stride_inside(ty, rules, row_stride);
            match (ty, known) {
                (Type::Struct(id), _) => {
                    let index = known.unwrap_or(0);
                    let offset = self.draft.layouts.member_offset(types, rules, id, index);
                    address.constant = address.constant.wrapping_add(offset);
                    rules = rules.inside(&types[id].members[index as usize]);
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
        Address { stride: self.stride_inside(ty, rules, row_stride), ..address }
    }

    /// The bytes from one element, column or lane of `ty` to the next.
    fn stride_inside(&mut self, ty: Type, rules: BufferRules, row_stride: Option<u32>) -> u32 {
        let types = &self.module.types;
        match ty {
            Type::Array(id) => self.draft.layouts.array_stride(types, rules, types[id].element),
            Type::Numeric(shape) if shape.is_matrix() && !rules.row_major => rules.matrix_stride(shape),
            _ => row_stride.unwrap_or(ty.shape().map_or(0, |shape| shape.scalar.bits() / 8)),
        }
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
