//! Rebuilds the list at the chosen widths, with a conversion wherever two widths meet.

use base::{Alu, Arithmetic, IdVec, Precision, Scalar, Type, Types, Value, VectorType};

use super::roles::{Demand, width_of};
use super::{Width, Widths, remedies};
use crate::{Body, Builder, InstFlags, Module, Op, Operands, Pass, Rewriter, Rules, Workspace, run_pass};

#[derive(Default)]
pub(super) struct Scratch {
    /// Whether some user wants the value at the other width, other than after a loop that computes it.
    is_converted: IdVec<Value, bool>,
    loop_depths: IdVec<Value, u16>,
}

struct Apply<'p> {
    widths: &'p Widths,
    scratch: &'p mut Scratch,
}

pub(super) fn apply(module: &mut Module, widths: &Widths, scratch: &mut Scratch, workspace: &mut Workspace) {
    for (variable, _) in widths.of_variables.entries().filter(|(_, width)| **width == Width::Narrow) {
        module.variables[variable].ty = narrow_type(&mut module.types, module.variables[variable].ty);
    }
    let mut pass = Apply { widths, scratch };
    pass.find_conversions(&module.body);
    run_pass(module, workspace, Rules::Exact, &mut pass);
    workspace.liveness.drop_unused_values(&mut module.body);
}

fn narrow_type(types: &mut Types, ty: Type) -> Type {
    match ty {
        Type::Numeric(shape) => Type::Numeric(shape.with_scalar(shape.scalar.narrow())),
        Type::Array(id) => {
            let element = narrow_type(types, types[id].element);
            types.array(element, types[id].length)
        }
        other => other,
    }
}

#[inline]
fn at_width(ty: VectorType, width: Width) -> VectorType {
    if width == Width::Narrow { ty.narrow() } else { ty.wide() }
}

#[inline]
fn resize(builder: &mut Builder, value: Value, width: Width) -> Value {
    let ty = builder.type_of(value);
    if ty == at_width(ty, width) {
        return value;
    }
    // One precision for all, so that value numbering finds the conversion that stands beside the definition.
    let outer = std::mem::replace(&mut builder.attributes.precision, Precision::Medium);
    let op = if width == Width::Narrow { Alu::Narrow } else { Alu::Widen };
    let resized = builder.alu_typed(op, at_width(ty, width), &[value]);
    builder.attributes.precision = outer;
    resized
}

#[inline(always)]
fn operand_at(rewriter: &mut Rewriter<'_>, operand: Value, width: Width) -> Value {
    let scalar = at_width(rewriter.old[operand].ty, width).scalar;
    match rewriter.old.as_constant(operand) {
        Some(constant) if constant.ty.scalar != scalar => rewriter.builder.constant(constant.convert(scalar)),
        _ => {
            let new = rewriter.mapped(operand);
            if rewriter.builder.type_of(new).scalar == scalar { new } else { resize(rewriter.builder, new, width) }
        }
    }
}

impl Apply<'_> {
    /// The width at which `user` takes `operand`, if it minds.
    #[inline(always)]
    fn wanted(&self, body: &Body, user: Value, operand: Value, demand: Demand) -> Option<Width> {
        match demand {
            Demand::Own => Some(self.widths.of_values[user]),
            Demand::Unchanged => Some(width_of(body[operand].ty)),
            Demand::Any => None,
        }
    }

    fn find_conversions(&mut self, body: &Body) {
        let Scratch { is_converted, loop_depths } = self.scratch;
        is_converted.clear();
        is_converted.resize(body.len(), false);
        loop_depths.clear();
        loop_depths.extend(body.loop_depths());
        for user in body.values() {
            let demands = self.widths.demands[user];
            for (position, &operand) in body.operands(user).iter().enumerate() {
                let wanted = self.wanted(body, user, operand, demands.at(position));
                if wanted.is_some_and(|width| width != self.widths.of_values[operand]) {
                    let is_later = self.scratch.loop_depths[user] < self.scratch.loop_depths[operand];
                    self.scratch.is_converted[operand] |= !is_later && body[operand].ty.scalar != Scalar::Bool;
                }
            }
        }
    }

    /// Converts a value beside its definition: once, and outside any loop that only uses it.
    #[inline(always)]
    fn finish(&self, builder: &mut Builder, value: Value, new: Value) -> Value {
        if self.scratch.is_converted[value] {
            let is_narrow = self.widths.of_values[value] == Width::Narrow;
            resize(builder, new, if is_narrow { Width::Wide } else { Width::Narrow });
        }
        new
    }
}

impl Pass for Apply<'_> {
    fn instruction(&mut self, rewriter: &mut Rewriter<'_>, value: Value) -> Value {
        let (old, width) = (rewriter.old, self.widths.of_values[value]);
        let (mut operands, demands) = (Operands::new(), self.widths.demands[value]);
        for (position, &operand) in old.operands(value).iter().enumerate() {
            operands.push(match self.wanted(old, value, operand, demands.at(position)) {
                Some(width) => operand_at(rewriter, operand, width),
                None => rewriter.mapped(operand),
            });
        }
        let (builder, ty) = (&mut *rewriter.builder, at_width(old[value].ty, width));
        let needs_long_form = old[value].flags.contains(InstFlags::LONG_FORM);
        let new = match old[value].op {
            Op::Alu(Alu::Relax | Alu::Narrow | Alu::Widen) => resize(builder, operands[0], width),
            Op::Alu(Alu::Convert) => builder.convert(operands[0], ty.scalar),
            Op::Alu(op) if width == Width::Narrow && needs_long_form => remedies::long_form(builder, op, &operands),
            // Its operand may have become a shuffle, where a `Relax` stood between the two.
            op @ Op::Shuffle(_) if operands.iter().any(|&new| matches!(builder.body()[new].op, Op::Shuffle(_))) => {
                builder.instruction(op, ty, &operands)
            }
            op => builder.verbatim(op, ty, &operands),
        };
        self.finish(builder, value, new)
    }

    fn phi_type(&self, old: &Body, phi: Value) -> VectorType {
        at_width(old[phi].ty, self.widths.of_values[phi])
    }

    fn phi_operand(&mut self, rewriter: &mut Rewriter<'_>, phi: Value, operand: Value) -> Value {
        operand_at(rewriter, operand, self.widths.of_values[phi])
    }

    fn phi_result(&mut self, rewriter: &mut Rewriter<'_>, phi: Value, new: Value) -> Value {
        self.finish(rewriter.builder, phi, new)
    }
}
