//! Spells the headers and indices that Appendix A allows. [`crate::text::counted`] says which they are.

use base::{Alu, Value, VectorType, with_stack};

use super::{OpenLoop, Walker};
use crate::text::counted::CountedLoop;
use crate::text::expr::Expr;

impl Walker<'_, '_> {
    pub(super) fn counted_test(&mut self, counted: CountedLoop) -> Expr {
        let bound = self.expr(counted.bound);
        self.expr(counted.phi).infix(counted.relation, &bound).typed(VectorType::BOOL)
    }

    /// A test for the header of a loop whose own test has more to do than leave, and so stays in the body. It holds in
    /// every round that the loop reaches.
    pub(super) fn spare_test(&mut self, counted: CountedLoop) -> Expr {
        let number = |value| self.body.as_constant(value).map_or(0.0, |constant| constant.float(0));
        let start = number(self.body.operands(counted.phi)[0]);
        let bound = number(counted.bound);
        let step = if counted.step.op == Alu::Add { 1.0 } else { -1.0 } * number(counted.step.amount);
        let (relation, limit) = match counted.relation {
            "<" | "<=" => ("<=", bound.max(start) + 2.0 * step.abs()),
            ">" | ">=" => (">=", bound.min(start) - 2.0 * step.abs()),
            _ => ("!=", start - step),
        };
        let ty = self.body[counted.phi].ty;
        let limit = if ty.scalar.is_int() { limit.clamp(i32::MIN.into(), i32::MAX.into()) } else { limit };
        let limit = self.draft.number(ty, limit);
        self.expr(counted.phi).infix(relation, &limit)
    }

    /// A header that never ends its loop, for one whose counter has been optimised away.
    pub(super) fn open_uncounted_loop(&mut self, top: Value) -> OpenLoop {
        let round = Expr::name(self.draft.names.claim("n").as_str(), VectorType::I32);
        let runs_once = self.plan.counted.runs_once(top);
        OpenLoop {
            counter: Some((format!("int {round} = 0"), format!("{round} += {}", u8::from(runs_once)))),
            spare_test: Some(round.infix("<", &Expr::index(1))),
            keeps_test_in_body: true,
            ..OpenLoop::default()
        }
    }

    /// An index with no variable in it but the counters of loops.
    pub(super) fn index_in_full(&mut self, index: Value) -> Expr {
        self.draft.is_spelling_in_full = true;
        let expr = self.expr(index);
        self.draft.is_spelling_in_full = false;
        expr
    }

    /// A part of such an index, other than a counter.
    pub(super) fn part_in_full(&mut self, value: Value) -> Expr {
        with_stack(|| match (self.plan.counted.condition_of(value), self.body.operands(value)) {
            (Some(condition), &[if_true, if_false]) => {
                self.expr(condition).choice(&self.expr(if_true), &self.expr(if_false))
            }
            _ => self.compute(value),
        })
    }
}
