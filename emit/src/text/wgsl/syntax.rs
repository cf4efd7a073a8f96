//! WGSL's names, types and declarations, and the layout of its structs.

use std::sync::LazyLock;

use base::{Precision, Scalar, Shape, VectorType};

use crate::text::draft::{Draft, Members};
use crate::text::expr::Expr;
use crate::text::interface::internal::refuse_long_constant_id;
use crate::text::names::{NameRules, reserved_words};
use crate::text::syntax::{BufferLayout, SpecConstant, Syntax, TypeText, natural_alignment};

pub(super) static NAMES: NameRules = NameRules {
    reserved: LazyLock::new(|| reserved_words(include_str!("reserved.txt"))),
    reserved_prefixes: &[],
    texture_prefixes: &[
        "texture_",
        "texture_depth_",
        "texture_storage_",
        "texture_multisampled_",
        "texture_depth_multisampled_",
    ],
    allows_leading_underscore: true,
    globals_clash_with_library: false,
    members_hide_types: false,
};

pub(super) struct WgslSyntax;

impl Syntax for WgslSyntax {
    fn scalar_name(&self, scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::I8 | Scalar::U8 => unreachable!("refused before any text is written"),
            Scalar::Bool => "bool",
            Scalar::F16 => "f16",
            Scalar::F32 => "f32",
            Scalar::I16 | Scalar::I32 => "i32",
            Scalar::U16 | Scalar::U32 => "u32",
        }
    }

    fn shape_name(&self, shape: Shape) -> String {
        let suffix = match shape.scalar {
            Scalar::I8 | Scalar::U8 => unreachable!("refused before any text is written"),
            Scalar::Bool => "<bool>",
            Scalar::F16 => "h",
            Scalar::F32 => "f",
            Scalar::I16 | Scalar::I32 => "i",
            Scalar::U16 | Scalar::U32 => "u",
        };
        let Shape { rows, columns, .. } = shape;
        if shape.is_matrix() { format!("mat{columns}x{rows}{suffix}") } else { format!("vec{rows}{suffix}") }
    }

    fn array_of(&self, TypeText { base, .. }: TypeText, length: Option<&str>) -> TypeText {
        length.map_or_else(|| format!("array<{base}>"), |length| format!("array<{base}, {length}>")).into()
    }

    fn declaration(&self, name: &str, ty: &TypeText) -> String {
        format!("{name}: {}", ty.base)
    }

    fn variable(&self, name: &str, ty: &TypeText) -> String {
        format!("var {name}: {}", ty.base)
    }

    fn constant(&self, name: &str, _: &dyn Fn() -> TypeText) -> String {
        format!("let {name}")
    }

    fn function_header(&self, name: &str, parameters: &str, result: &str) -> String {
        format!("fn {name}({parameters}) -> {result}")
    }

    fn struct_punctuation(&self) -> (&'static str, &'static str) {
        (",", "")
    }

    fn spec_constant(&self, draft: &mut Draft, &SpecConstant { id, name, ty, default }: &SpecConstant) -> String {
        refuse_long_constant_id(draft, id);
        format!("@id({id}) override {name}: {ty} = {default};")
    }

    /// A constant expression must be finite, and a call is not one.
    fn non_finite(&self, draft: &mut Draft, float: f32) -> Expr {
        let bits = [draft.literal(Scalar::U32, float.to_bits())];
        draft.call_helper("from_bits", VectorType::F32, &bits, Precision::High, &|_, _| "bitcast<f32>(a)".into())
    }

    fn buffer_layout(&self) -> Option<&dyn BufferLayout> {
        Some(self)
    }

    fn atomic_type(&self, scalar: Scalar) -> String {
        format!("atomic<{}>", self.scalar_name(scalar))
    }
}

impl BufferLayout for WgslSyntax {
    fn least_alignment(&self, shape: Shape) -> u32 {
        natural_alignment(shape)
    }

    fn pad(&self, draft: &Draft, members: &mut Members, to: u32) {
        if let Some(last) = members.lines.last_mut() {
            return *last = format!("@size({}) {last}", to - members.last_start);
        }
        let filler = draft.scalar_name(if to < 4 { Scalar::F16 } else { Scalar::U32 });
        members.lines.push(format!("@size({to}) {}: {filler}", members.names.claim("padding")));
    }
}
