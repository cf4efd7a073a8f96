//! A subpass input becomes a texture that is fetched at the fragment's own pixel.

use std::borrow::Cow;

use base::{
    Arithmetic, Opaque, OpaqueKind, Precision, Scalar, SystemValue, TextureKind, TextureOp, TextureOperand, Type,
    VectorType,
};
use nir::{Module, Op, Variable, VariableId, Workspace};

pub(super) fn read_as_textures(module: &mut Cow<'_, Module>) {
    let as_input = |(id, variable): (VariableId, &Variable)| {
        let opaque = module.types.innermost(variable.ty).opaque()?;
        (opaque.kind == OpaqueKind::SubpassInput).then_some((id, opaque))
    };
    let inputs: Vec<_> = module.variables.entries().filter_map(as_input).collect();
    if inputs.is_empty() {
        return;
    }
    let module = module.to_mut();
    for (id, opaque) in inputs {
        let texture = Type::Opaque(Opaque { kind: OpaqueKind::Texture, ..opaque });
        module.variables[id].ty = match module.variables[id].ty {
            Type::Array(array) => module.types.array(texture, module.types[array].length),
            _ => texture,
        };
    }
    let ty = VectorType::F32.with_lanes(4);
    let position = super::builtin_input(module, SystemValue::FragCoord, "gl_FragCoord", ty.into());
    nir::rewrite(module, &mut Workspace::default(), |rewriter, value| {
        let inst = rewriter.old[value];
        let Op::Texture(load) = inst.op else { return None };
        if load.kind != TextureKind::Load || load.has(TextureOperand::Coordinate) {
            return None;
        }
        let operands = rewriter.mapped_operands(value);
        let builder = &mut *rewriter.builder;
        builder.attributes.precision = Precision::High;
        let name = builder.attributes.source.variable.take();
        let centre = builder.instruction(Op::Load(position), ty, &[]);
        let centre = builder.swizzle(centre, &[0, 1]);
        let pixel = builder.convert(centre, Scalar::I32);
        let (role, last) = match load.get(TextureOperand::Sample, &operands) {
            Some(sample) => (TextureOperand::Sample, sample),
            None => (TextureOperand::Lod, builder.index(0)),
        };
        (builder.attributes.precision, builder.attributes.source.variable) = (inst.precision, name);
        let fetch = TextureOp::new(TextureKind::Fetch).with(TextureOperand::Coordinate).with(role);
        Some(builder.instruction(Op::Texture(fetch), inst.ty, &[operands[0], pixel, last]))
    });
}
