//! The assignments to phis on an edge, put in an order that keeps their meaning.

use base::Value;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Walker;
use crate::text::expr::Expr;
use crate::text::plan::Form;

/// One assignment of a parallel copy.
struct Copy {
    variable: Value,
    expr: Expr,
    /// The other variables that `expr` reads.
    reads: SmallVec<[Value; 4]>,
}

impl Walker<'_, '_> {
    /// The phis of an edge all take their values at once, so each variable is assigned only after its last reader.
    pub(super) fn copy_to_phis(&mut self, at: Value) {
        let mut copies = Vec::new();
        for (phi, value) in self.plan.copies(self.body, at) {
            let variable = self.plan.variables.leader(phi);
            if self.plan.variables.leader(value) != variable {
                let mut reads = SmallVec::new();
                self.variables_read(value, &mut reads);
                reads.retain(|read| *read != variable);
                copies.push(Some(Copy { variable, expr: self.expr(value), reads }));
            }
        }
        // For each variable to assign: its copy, and how many unwritten copies read it.
        let mut waits: FxHashMap<Value, (usize, u32)> =
            copies.iter().flatten().enumerate().map(|(index, copy)| (copy.variable, (index, 0))).collect();
        for read in copies.iter().flatten().flat_map(|copy| &copy.reads) {
            waits.entry(*read).and_modify(|(_, readers)| *readers += 1);
        }
        let is_ready = |copy: &Option<Copy>| copy.as_ref().is_some_and(|copy| waits[&copy.variable].1 == 0);
        let mut ready: Vec<usize> = (0..copies.len()).rev().filter(|&index| is_ready(&copies[index])).collect();
        let mut blocked = 0..copies.len();
        loop {
            let reads = if let Some(index) = ready.pop() {
                let Copy { variable, expr, reads } = copies[index].take().expect("a copy is ready once");
                let assignment = self.assignment(variable, Some(&expr));
                self.draft.line(assignment);
                reads
            } else {
                // What is left waits in a cycle, which a temporary breaks.
                let Some(copy) = blocked.find(|&index| copies[index].is_some()).and_then(|at| copies[at].as_mut())
                else {
                    return;
                };
                copy.expr = self.draft.temporary(&copy.expr, self.plan.variables.of(copy.variable).precision);
                std::mem::take(&mut copy.reads)
            };
            for read in reads {
                if let Some((index, readers)) = waits.get_mut(&read) {
                    *readers -= 1;
                    ready.extend((*readers == 0).then_some(*index));
                }
            }
        }
    }

    pub(super) fn variables_read(&self, value: Value, reads: &mut SmallVec<[Value; 4]>) {
        if self.plan.forms[value] == Form::Held {
            return reads.push(self.plan.variables.leader(value));
        }
        self.plan.operands(self.body, value).iter().for_each(|&operand| self.variables_read(operand, reads));
    }
}
