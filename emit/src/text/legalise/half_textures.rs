//! A mediump texture is declared with 16-bit texels, unless something that is highp, or held at 32 bits, reads it.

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

/// The values that something highp uses. A shuffle passes on the needs of its own users.
fn used_as_highp(body: &Body) -> IdVec<Value, bool> {
    let mut is_highp = IdVec::filled(false, body.len());
    for of_shuffles in [false, true] {
        for (user, inst) in body.insts().filter(|(_, inst)| matches!(inst.op, Op::Shuffle(_)) == of_shuffles) {
            let needs = if of_shuffles {
                is_highp[user]
            } else {
                !inst.precision.is_relaxed() && inst.op != Op::Alu(Alu::Narrow)
            };
            body.operands(user).iter().for_each(|&operand| is_highp[operand] |= needs);
        }
    }
    is_highp
}

/// The mediump textures of floats that are read, and only by reads that `fit`.
fn read_only_by(module: &Module, fit: impl Fn(Value) -> bool) -> IdVec<VariableId, bool> {
    let mut all_fit = IdVec::filled(None, module.variables.len());
    for (value, inst) in module.body.insts() {
        let Some(id) = source_of(&module.body, value) else { continue };
        let variable = &module.variables[id];
        let compares = matches!(inst.op, Op::Texture(it) if it.has(TextureOperand::Reference));
        let is_texture = variable.ty.opaque().is_some_and(|it| it.kind != OpaqueKind::Image && it.texel == Scalar::F32);
        let fits = is_texture && !compares && variable.qualifiers.may_narrow() && fit(value);
        all_fit[id] = Some(fits && all_fit[id] != Some(false));
    }
    all_fit.iter().map(|it| *it == Some(true)).collect()
}

/// After widths are chosen, makes 16 bits wide the reads of each texture that may be declared so.
pub fn read_half_texels(module: &mut Module) {
    let (body, is_highp) = (&module.body, used_as_highp(&module.body));
    let may_be_half =
        |read: Value| body[read].ty.scalar.is_16_bit() || body[read].precision.is_relaxed() && !is_highp[read];
    let is_half = read_only_by(module, may_be_half);
    if !is_half.contains(&true) {
        return;
    }
    nir::rewrite(module, &mut Workspace::default(), |rewriter, value| {
        let inst = rewriter.old[value];
        source_of(rewriter.old, value).filter(|&id| is_half[id] && !inst.ty.scalar.is_16_bit())?;
        let operands = rewriter.mapped_operands(value);
        let texel = rewriter.builder.instruction(inst.op, inst.ty.narrow(), &operands);
        Some(rewriter.builder.alu_typed(Alu::Widen, inst.ty, &[texel]))
    });
}

pub(super) fn declare(module: &mut Cow<'_, Module>) {
    let is_half = read_only_by(module, |read| module.body[read].ty.scalar.is_16_bit());
    for (id, _) in is_half.entries().filter(|(_, is_half)| **is_half) {
        let variable = &mut module.to_mut().variables[id];
        variable.ty = variable.ty.opaque().map_or(variable.ty, |it| Type::Opaque(Opaque { texel: Scalar::F16, ..it }));
    }
}
