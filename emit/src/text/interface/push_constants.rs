//! Push constants, or a uniform block, whose layout no type of the target has. Each vector is a member of its own, at its
//! offset, and the body reads a copy.

use base::{BufferRules, Scalar, Type, VectorType};

use super::internal::has_specialised_length;
use super::resources::{Binding, Block};
use crate::text::draft::{Draft, Field, Home};
use crate::text::expr::Expr;

/// Far more than any device has.
const MOST_SCALARS: u64 = 1024;

/// A vector or scalar of the block.
struct Piece {
    /// The way to it from the block, such as `.weights[1]`.
    path: String,
    ty: VectorType,
    offset: u32,
}

/// Declares the struct and the copy, and gives what is left to bind. `None` means a refusal.
pub fn flatten(draft: &mut Draft, block: &Block) -> Option<Binding> {
    let types = &draft.module.types;
    let variable = &draft.module.variables[block.id];
    let is_array = matches!(variable.ty, Type::Array(_));
    if is_array || has_specialised_length(types, variable.ty) || types.scalar_count(variable.ty) > MOST_SCALARS {
        draft.refuse(format_args!(
            "a block of this layout that is an array, or has a specialised size or over {MOST_SCALARS} numbers"
        ));
        return None;
    }
    let mut pieces = Vec::new();
    find_pieces(draft, variable.ty, block.rules, String::new(), 0, &mut pieces);
    let copy = draft.name_variable(block.id, &block.wanted_name);
    draft.declare_copy(&copy, variable.ty);
    let ty = draft.names.claim("PushConstants").to_string();
    let name = draft.names.claim("push_constants").to_string();
    let home = Home { rules: Some(block.rules), ..Home::default() };
    let mut names = draft.member_scope();
    let field = |Piece { path, ty, offset }| {
        let member = names.claim(&path.replace(['[', ']'], "."));
        let stored = if ty.scalar == Scalar::Bool { ty.with_scalar(Scalar::U32) } else { ty };
        let value = draft.convert(Expr::name(&name, stored).member(&member), ty.scalar);
        draft.line(format!("{copy}{path} = {value}"));
        Field { name: member, ty: ty.into(), precision: None, home, offset }
    };
    let fields = pieces.into_iter().map(field).collect();
    draft.define_struct(&ty, fields, None);
    Some(Binding::at(draft, block.id, block.class, &Expr::untyped(name), ty))
}

fn find_pieces(draft: &mut Draft, ty: Type, rules: BufferRules, path: String, offset: u32, pieces: &mut Vec<Piece>) {
    let types = &draft.module.types;
    match ty {
        Type::Struct(id) => {
            for (placed, name) in rules.members(types, id).zip(draft.member_names(id).to_vec()) {
                let (path, offset) = (format!("{path}.{name}"), offset.saturating_add(placed.offset));
                find_pieces(draft, placed.member.ty, placed.rules, path, offset, pieces);
            }
        }
        Type::Array(id) => {
            let (element, stride) = (types[id].element, rules.array_stride(types, types[id].element));
            for index in 0..types.child_count(ty).unwrap_or(0) {
                let offset = offset.saturating_add(index.saturating_mul(stride));
                find_pieces(draft, element, rules, format!("{path}[{index}]"), offset, pieces);
            }
        }
        Type::Numeric(shape) if shape.is_matrix() => {
            let (stride, bytes) = (rules.matrix_stride(shape), shape.scalar.bits() / 8);
            let piece = |path, ty, inside| Piece { path, ty, offset: offset.saturating_add(inside) };
            for column in 0..u32::from(shape.columns) {
                if !rules.row_major {
                    pieces.push(piece(format!("{path}[{column}]"), shape.column(), column * stride));
                    continue;
                }
                pieces.extend((0..u32::from(shape.rows)).map(|row| {
                    let scalar = VectorType::new(shape.scalar, 1);
                    piece(format!("{path}[{column}][{row}]"), scalar, row * stride + column * bytes)
                }));
            }
        }
        _ => pieces.extend(ty.as_vector().map(|ty| Piece { path, ty, offset })),
    }
}
