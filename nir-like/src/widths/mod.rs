//! Width selection: which mediump operations run at 16 bits, and where the conversions go.
//!
//! Any mediump operation may also run at 32 bits. So the cheapest mix of arithmetic and conversions is a minimum cut
//! between two labels, over the whole graph at once. What 16 bits would harm is highp by now: see [`crate::error`].

mod apply;
mod costs;
mod cut;
mod remedies;
mod roles;

use base::{Alu, IdVec, Value};

pub(crate) use remedies::long_form;

use crate::analysis::Uses;
use crate::{InstFlags, LowerPrecision, Module, Op, Options, VariableId, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Width {
    Wide,
    Narrow,
    /// Not decided yet.
    Open,
}

/// The width of each instruction's operation, then of each variable.
#[derive(Default)]
struct Widths {
    of_values: IdVec<Value, Width>,
    of_variables: IdVec<VariableId, Width>,
    demands: IdVec<Value, roles::Demands>,
}

#[derive(Default)]
pub(crate) struct Scratch {
    widths: Widths,
    uses: Uses,
    costs: costs::Scratch,
    apply: apply::Scratch,
}

/// Gives every operation its final width, and removes each `Relax`. The body must have no dead code.
pub fn select_widths(module: &mut Module, options: &Options, workspace: &mut Workspace) {
    let mut scratch = std::mem::take(&mut workspace.widths);
    choose(module, options, &mut scratch);
    let Scratch { widths, apply, .. } = &mut scratch;
    let changes = |(value, inst): (Value, &crate::Inst)| match inst.op {
        Op::Alu(Alu::Relax) => true,
        _ => widths.of_values[value] == Width::Narrow && !roles::operation_type(&module.body, value).scalar.is_small(),
    };
    if module.body.insts().any(changes) {
        apply::apply(module, widths, apply, workspace);
    }
    module.body.values().for_each(|value| module.body[value].flags.remove(InstFlags::LONG_FORM));
    workspace.widths = scratch;
}

/// Which instructions [`select_widths`] would narrow.
pub(crate) fn paying_operations(module: &Module, options: &Options, workspace: &mut Workspace) -> IdVec<Value, bool> {
    choose(module, options, &mut workspace.widths);
    workspace.widths.widths.of_values.iter().map(|&width| width == Width::Narrow).collect()
}

fn choose(module: &Module, options: &Options, Scratch { widths, uses, costs, .. }: &mut Scratch) {
    let weighs = roles::open_choices(module, options, widths) && options.lower_precision == LowerPrecision::Auto;
    roles::settle_variables(&module.body, widths);
    if weighs {
        uses.find(&module.body);
        costs::choose(module, uses, widths, costs);
    } else {
        let all = widths.of_values.iter_mut().chain(widths.of_variables.iter_mut());
        all.filter(|width| **width == Width::Open).for_each(|width| *width = Width::Narrow);
    }
}

#[cfg(test)]
mod tests;
