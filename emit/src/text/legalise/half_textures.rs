//! A texture is declared with 16-bit texels if all that is read from it goes on at 16 bits, so no value changes.

use std::borrow::Cow;

use base::{Alu, Arithmetic, IdVec, Opaque, OpaqueKind, Scalar, TextureOperand, Type, Value};
use nir::{Body, Module, Op, VariableId, Workspace};

/// The texture whose texels `value` gives.
fn source_of(body: &Body, value: Value) -> Option<VariableId> {
    match body[value].op {
        Op::Texture(texture) if !texture.kind.is_query() => Some(body[body.operands(value)[0]].op.access()?.0),
        _ => None,
    }
}

/// The values that something needs at 32 bits. A shuffle passes on the needs of its own users.
fn used_wide(body: &Body) -> IdVec<Value, bool> {
    let mut is_wide = IdVec::filled(false, body.len());
    for of_shuffles in [false, true] {
        for (user, inst) in body.insts().filter(|(_, inst)| matches!(inst.op, Op::Shuffle(_)) == of_shuffles) {
            let needs = if of_shuffles { is_wide[user] } else { inst.op != Op::Alu(Alu::Narrow) };
            body.operands(user).iter().for_each(|&operand| is_wide[operand] |= needs);
        }
    }
    is_wide
}

pub(super) fn declare(module: &mut Cow<'_, Module>) {
    let (body, mut is_half) = (&module.body, IdVec::filled(None, module.variables.len()));
    let is_wide = used_wide(body);
    for (value, inst) in body.insts() {
        let Some(id) = source_of(body, value) else { continue };
        let (variable, compares) =
            (&module.variables[id], matches!(inst.op, Op::Texture(it) if it.has(TextureOperand::Reference)));
        let is_texture = variable.ty.opaque().is_some_and(|it| it.kind != OpaqueKind::Image && it.texel == Scalar::F32);
        let fits = is_texture
            && !compares
            && variable.qualifiers.may_narrow()
            && (inst.ty.scalar.is_16_bit() || !is_wide[value]);
        is_half[id] = Some(fits && is_half[id] != Some(false));
    }
    if !is_half.contains(&Some(true)) {
        return;
    }
    let module = module.to_mut();
    nir::rewrite(module, &mut Workspace::default(), |rewriter, value| {
        let inst = rewriter.old[value];
        source_of(rewriter.old, value).filter(|&id| is_half[id] == Some(true) && !inst.ty.scalar.is_16_bit())?;
        let operands = rewriter.mapped_operands(value);
        let texel = rewriter.builder.instruction(inst.op, inst.ty.narrow(), &operands);
        Some(rewriter.builder.alu_typed(Alu::Widen, inst.ty, &[texel]))
    });
    for (variable, _) in module.variables.iter_mut().zip(is_half.iter()).filter(|(_, is_half)| **is_half == Some(true))
    {
        variable.ty = variable.ty.opaque().map_or(variable.ty, |it| Type::Opaque(Opaque { texel: Scalar::F16, ..it }));
    }
}
