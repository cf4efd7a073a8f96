//! MSL's names, types and constants, and the layout of its structs.

use std::sync::LazyLock;

use base::{Scalar, Shape, VectorType};

use crate::text::draft::{Draft, Members};
use crate::text::expr::Expr;
use crate::text::interface::internal::refuse_long_constant_id;
use crate::text::names::{NameRules, reserved_words};
use crate::text::syntax::{BufferLayout, SpecConstant, Syntax, TypeText, natural_alignment};

const QUIET_NAN: u32 = 0x7fc0_0000;

pub(super) static NAMES: NameRules = NameRules {
    reserved: LazyLock::new(|| reserved_words(include_str!("reserved.txt"))),
    reserved_prefixes: &["M_", "FLT_", "HALF_", "DBL_", "FP_", "METAL_"],
    texture_prefixes: &["texture", "depth"],
    allows_leading_underscore: false,
    globals_clash_with_library: true,
    members_hide_types: true,
};

pub(super) struct MslSyntax;

impl Syntax for MslSyntax {
    fn scalar_name(&self, scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::I8 | Scalar::U8 => unreachable!("refused before any text is written"),
            Scalar::Bool => "bool",
            Scalar::F16 => "half",
            Scalar::F32 => "float",
            Scalar::I16 => "short",
            Scalar::I32 => "int",
            Scalar::U16 => "ushort",
            Scalar::U32 => "uint",
        }
    }

    /// A runtime array is declared with one element.
    fn array_of(&self, element: TypeText, length: Option<&str>) -> TypeText {
        TypeText { lengths: format!("[{}]{}", length.unwrap_or("1"), element.lengths), ..element }
    }

    fn function_header(&self, name: &str, parameters: &str, result: &str) -> String {
        format!("static inline {result} {name}({parameters})")
    }

    fn spec_constant(&self, draft: &mut Draft, &SpecConstant { id, name, ty, default }: &SpecConstant) -> String {
        refuse_long_constant_id(draft, id);
        let given = draft.names.claim(&format!("{name}_given"));
        let value = format!("is_function_constant_defined({given}) ? {given} : {default}");
        format!("constant {ty} {given} [[function_constant({id})]];\nconstant {ty} {name} = {value};")
    }

    fn non_finite(&self, draft: &mut Draft, float: f32) -> Expr {
        if float.is_nan() && float.abs().to_bits() != QUIET_NAN {
            return draft.float_from_bits("as_type<float>", float);
        }
        // Unlike a bit cast, these are constant expressions, which a table needs.
        let name = Expr::name(if float.is_nan() { "NAN" } else { "INFINITY" }, VectorType::F32);
        if float.is_sign_negative() { name.prefix("-") } else { name }
    }

    fn buffer_layout(&self) -> Option<&dyn BufferLayout> {
        Some(self)
    }

    fn atomic_type(&self, scalar: Scalar) -> String {
        format!("atomic_{}", self.scalar_name(scalar))
    }
}

impl BufferLayout for MslSyntax {
    fn least_alignment(&self, shape: Shape) -> u32 {
        if self.needs_packing(shape.column()) { shape.scalar.bits() / 8 } else { natural_alignment(shape) }
    }

    fn pad(&self, _: &Draft, members: &mut Members, to: u32) {
        members.lines.push(format!("char {}[{}]", members.names.claim("padding"), to.saturating_sub(members.end)));
    }

    fn needs_packing(&self, ty: VectorType) -> bool {
        ty.lanes == 3
    }
}
