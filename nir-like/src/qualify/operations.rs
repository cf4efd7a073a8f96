//! Keeps highp from spreading. Left alone, one highp operand would raise everything that is computed from it.

use base::{Alu, Arithmetic, IdVec, Precision, Signature, Value};

use crate::widths::{long_form, paying_operations};
use crate::{Body, Capabilities, InstFlags, Module, Op, Options, Rewriter, Workspace, rewrite};

/// What a driver may do at 16 bits. It is left to choose for integers, whose conversions are never free.
const ON_PHONES: Capabilities = Capabilities::FLOAT.union(Capabilities::TEXTURES).union(Capabilities::DERIVATIVES);

/// The mediump instructions that save more at 16 bits than their conversions cost.
pub fn paying_on_phones(module: &Module, options: &Options, workspace: &mut Workspace) -> IdVec<Value, bool> {
    paying_operations(module, &Options { capabilities: ON_PHONES, ..*options }, workspace)
}

/// Brings highp operands down to mediump where width selection finds that it pays, and makes the rest highp.
pub(super) fn separate_widths(module: &mut Module, options: &Options, workspace: &mut Workspace) {
    let is_underdeclared = follow_declarations(module);
    let pays = paying_on_phones(module, options, workspace);
    let body = &mut module.body;
    for value in body.values().filter(|&value| !pays[value]) {
        let inst = body[value];
        let is_computed = matches!(inst.op, Op::Alu(_) | Op::Shuffle(_) | Op::Phi | Op::Derivative(_));
        // An invariant result needs the same precisions in every shader.
        let is_pinned = inst.flags.intersects(InstFlags::EXACT | InstFlags::LONG_FORM);
        if is_computed && (is_pinned || inst.ty.scalar.is_float() && highp_operands(body, value).next().is_some()) {
            body[value].precision = Precision::High;
        }
    }
    rewrite(module, workspace, |rewriter, value| {
        let inst = rewriter.old[value];
        match inst.op {
            // Its users must not meet it at the precision that it is declared with.
            _ if is_underdeclared[value] => {
                let loaded = rewriter.copy(value);
                Some(rewriter.builder.alu(Alu::Relax, &[loaded]))
            }
            Op::Alu(Alu::Relax) if inst.precision == Precision::High => {
                let operand = rewriter.old.operands(value)[0];
                (rewriter.old[operand].precision == Precision::High).then(|| rewriter.mapped(operand))
            }
            Op::Alu(op) if op == Alu::Relax || op.signature() == Signature::Test => None,
            Op::Alu(_) | Op::Shuffle(_) | Op::Derivative(_) if pays[value] => Some(narrowed(rewriter, value)),
            _ => None,
        }
    });
}

/// Makes highp each read of something that is declared so. It gives the reads that are highp although their
/// declarations could not be raised.
fn follow_declarations(module: &mut Module) -> IdVec<Value, bool> {
    let mut is_underdeclared = IdVec::with_capacity(module.body.len());
    for value in module.body.values() {
        let inst = module.body[value];
        let access = match inst.op {
            Op::Load(_) | Op::Interpolate(..) => Some(value),
            Op::Texture(_) if !inst.op.has_effect() => Some(module.body.operands(value)[0]),
            _ => None,
        };
        let declared = access.and_then(|access| module.qualifiers_of_access(access)?.precision);
        if declared == Some(Precision::High) {
            module.body[value].precision = Precision::High;
        }
        let is_held = inst.precision == Precision::High && inst.ty.scalar.is_float();
        is_underdeclared.push(is_held && declared.is_some_and(Precision::is_relaxed));
    }
    is_underdeclared
}

/// The positions of the operands that would raise an operation on floats.
fn highp_operands(body: &Body, value: Value) -> impl Iterator<Item = usize> {
    let is_highp = |operand: Value| {
        let inst = &body[operand];
        inst.precision == Precision::High
            && inst.ty.scalar.is_float()
            && !matches!(inst.op, Op::Constant(_) | Op::Undefined)
    };
    body.operands(value).iter().enumerate().filter(move |&(_, &operand)| is_highp(operand)).map(|(at, _)| at)
}

fn narrowed(rewriter: &mut Rewriter<'_>, value: Value) -> Value {
    let (old, mut operands) = (rewriter.old, rewriter.mapped_operands(value));
    let (inst, builder) = (old[value], &mut *rewriter.builder);
    let own = builder.attributes;
    builder.attributes.flags.remove(InstFlags::LONG_FORM);
    builder.attributes.source.variable = None;
    for at in highp_operands(old, value) {
        operands[at] = builder.alu(Alu::Relax, &[operands[at]]);
    }
    match inst.op {
        Op::Alu(op) if inst.flags.contains(InstFlags::LONG_FORM) => long_form(builder, op, &operands),
        _ => {
            builder.attributes = own;
            builder.instruction(inst.op, inst.ty, &operands)
        }
    }
}
