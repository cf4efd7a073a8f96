//! Texture and image functions: from their many signatures to one instruction with named operands.

use base::{
    Alu, Arithmetic, Code, Opaque, Precision, Stage, TextureKind, TextureOp, TextureOperand, Value, Vector, VectorType,
};
use builtins::{Function, TextureRole};
use glsl::tree::Expr;
use nir::{Op, Operands};

use super::builtin::result;
use super::{Leaves, Outcome, Translator, one, refuse};

#[derive(Default)]
struct Arguments([Option<Value>; TextureOperand::ALL.len()]);

impl Arguments {
    fn set(&mut self, operand: TextureOperand, value: Value) {
        self.0[operand as usize] = Some(value);
    }

    fn has(&self, operand: TextureOperand) -> bool {
        self.0[operand as usize].is_some()
    }
}

impl<'a> Translator<'_, '_, 'a> {
    pub(super) fn texture(
        &mut self,
        expr: &Expr<'a>,
        kind: TextureKind,
        function: &Function,
        arguments: &[&Expr<'a>],
    ) -> Outcome<Leaves> {
        let Some(texture) = arguments[0].ty.opaque() else {
            return refuse(Code::Internal, expr.span, format!("`{}` has no texture", function.name));
        };
        let (mut named, mut offsets) = (Arguments::default(), Leaves::new());
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            let leaves = self.leaves(argument)?;
            self.at(argument);
            match parameter.role {
                Some(TextureRole::Operand(operand)) => {
                    named.set(operand, leaves[0]);
                    leaves.get(1).into_iter().for_each(|&sampler| named.set(TextureOperand::Sampler, sampler));
                }
                Some(TextureRole::ShadowCoordinate) => self.split_coordinate(&mut named, texture, leaves[0]),
                Some(TextureRole::ProjectiveCoordinate) => {
                    let divided = self.project(texture, leaves[0]);
                    self.split_coordinate(&mut named, texture, divided);
                }
                Some(TextureRole::Offsets) => offsets = leaves,
                None => {}
            }
        }
        self.at(expr);
        let has_level = named.has(TextureOperand::Lod) || named.has(TextureOperand::GradientX);
        if kind == TextureKind::Sample && !has_level && self.shader.language.stage != Stage::Fragment {
            named.set(TextureOperand::Lod, self.builder.constant(Vector::splat(VectorType::F32, 0.0)));
        }
        if kind == TextureKind::Gather && !texture.shadow && !named.has(TextureOperand::Component) {
            named.set(TextureOperand::Component, self.builder.index(0));
        }
        let ty = expr.ty.as_vector().unwrap_or(VectorType::NONE);
        if offsets.is_empty() {
            return Ok(result(expr, self.texture_instruction(kind, ty, &named)));
        }
        // The last lane of a gather is the texel at the offset itself.
        let picks = [0, 1, 2, 3].map(|texel| {
            named.set(TextureOperand::Offset, offsets[texel]);
            (self.texture_instruction(kind, ty, &named), 3)
        });
        Ok(one(self.builder.shuffle(&picks)))
    }

    fn texture_instruction(&mut self, kind: TextureKind, ty: VectorType, named: &Arguments) -> Value {
        let present = TextureOperand::ALL.iter().filter(|&&operand| named.has(operand));
        let op = present.fold(TextureOp::new(kind), |op, &operand| op.with(operand));
        let operands: Operands = named.0.iter().flatten().copied().collect();
        self.builder.instruction(Op::Texture(op), ty, &operands)
    }

    /// The sampler would divide at full precision, so this does too.
    fn project(&mut self, texture: Opaque, coordinate: Value) -> Value {
        self.builder.attributes.precision = Precision::High;
        self.builder.attributes.source.reason = base::Reason::NONE;
        let divisor = self.builder.lane(coordinate, self.builder.type_of(coordinate).lanes - 1);
        let lanes = if texture.shadow { 3 } else { texture.coordinate_lanes() };
        let dividend = self.builder.swizzle(coordinate, &[0, 1, 2][..lanes.into()]);
        self.builder.alu(Alu::Div, &[dividend, divisor])
    }

    fn split_coordinate(&mut self, named: &mut Arguments, texture: Opaque, packed: Value) {
        let lanes = texture.coordinate_lanes();
        named.set(TextureOperand::Coordinate, self.builder.swizzle(packed, &[0, 1, 2, 3][..lanes.into()]));
        if texture.shadow {
            named.set(TextureOperand::Reference, self.builder.lane(packed, lanes.max(2)));
        }
    }
}
