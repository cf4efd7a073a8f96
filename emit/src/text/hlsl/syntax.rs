//! HLSL's names, types and constants, and the layout of its constant buffers.

use std::sync::LazyLock;

use base::{Scalar, Shape};

use crate::text::draft::{Draft, Members, REGISTER};
use crate::text::expr::Expr;
use crate::text::names::{NameRules, reserved_words};
use crate::text::syntax::{BufferLayout, SpecConstant, Syntax};

pub(super) static NAMES: NameRules = NameRules {
    reserved: LazyLock::new(|| reserved_words(include_str!("reserved.txt"))),
    reserved_prefixes: &[
        "GL_",
        "SPEC_CONSTANT_",
        "HIT_KIND_",
        "RAY_FLAG",
        "RAYQUERY_FLAG",
        "RAYTRACING_PIPELINE_FLAG",
        "SAMPLER_FEEDBACK_",
        "STATE_OBJECT_FLAG",
    ],
    texture_prefixes: &["Texture", "RWTexture", "FeedbackTexture", "RasterizerOrderedTexture", "sampler"],
    allows_leading_underscore: true,
    globals_clash_with_library: false,
    members_hide_types: true,
};

pub(super) struct HlslSyntax;

impl Syntax for HlslSyntax {
    fn scalar_name(&self, scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::I8 | Scalar::U8 => unreachable!("refused before any text is written"),
            Scalar::Bool => "bool",
            Scalar::F16 => "half",
            Scalar::F32 => "float",
            Scalar::I16 | Scalar::I32 => "int",
            Scalar::U16 | Scalar::U32 => "uint",
        }
    }

    fn spec_constant(&self, _: &mut Draft, SpecConstant { id, name, ty, default }: &SpecConstant) -> String {
        let key = format!("SPEC_CONSTANT_{id}");
        format!("#ifndef {key}\n#define {key} {default}\n#endif\nstatic const {ty} {name} = {key};")
    }

    fn non_finite(&self, draft: &mut Draft, float: f32) -> Expr {
        draft.float_from_bits("asfloat", float)
    }

    fn buffer_layout(&self) -> Option<&dyn BufferLayout> {
        Some(self)
    }
}

impl BufferLayout for HlslSyntax {
    fn least_alignment(&self, shape: Shape) -> u32 {
        let bytes = shape.scalar.bits() / 8;
        if bytes * u32::from(shape.rows) == REGISTER { REGISTER } else { bytes }
    }

    fn pad(&self, _: &Draft, members: &mut Members, to: u32) {
        while members.end < to {
            let name = members.names.claim("padding");
            let left = to - members.end;
            let (line, bytes) = match (members.end % REGISTER, left) {
                (0, REGISTER..) => (format!("uint4 {name}[{}]", left / REGISTER), left - left % REGISTER),
                (0 | 4 | 8 | 12, 4..) => (format!("uint {name}"), 4),
                _ => (format!("half {name}"), 2),
            };
            members.lines.push(line);
            members.end += bytes;
        }
    }

    fn pads_three_lanes(&self) -> bool {
        false
    }

    /// Compilers disagree on the size of a matrix in a buffer, but not on that of an array.
    fn stores_matrices_as_arrays(&self) -> bool {
        true
    }
}
