//! Loops, and the unrolling of short ones.

use base::{Alu, Vector};
use glsl::tree::{BinaryOp, Expr, ExprKind, Inferred, Loop, VariableId};
use nir::{Local, Op};

use super::statement::{Callee, Exits};
use super::variables::Binding;
use super::{Outcome, Translator};
use crate::usage::Usage;

const MOST_UNROLLED_ROUNDS: u32 = 16;
/// Tree nodes in all the rounds together.
const MOST_UNROLLED_NODES: u32 = 400;

impl<'a> Translator<'_, '_, 'a> {
    pub(super) fn repeat(&mut self, repeat: &'a Loop<'a>) -> Outcome<()> {
        let usage = self.usages.of_loop(repeat);
        self.spend_on_usages(repeat.span)?;
        if let Some(rounds) = self.rounds_to_unroll(repeat, &usage.body) {
            for _ in 0..rounds {
                self.statements(repeat.body)?;
                repeat.step.map(|step| self.leaves(step)).transpose()?;
            }
            return Ok(());
        }
        self.spend(usage.written.len() as u64, repeat.span)?;
        let mut carried = Vec::new();
        for &variable in &usage.written {
            if let Binding::Locals(first) = self.bindings[variable] {
                carried.extend(self.local_range(first, self.shader.variables[variable].ty));
            }
        }
        let function = self.exits.function.filter(|_| usage.body.returns);
        let results: Vec<Local> = function.map_or_else(Vec::new, |Callee { id, result, returned }| {
            self.local_range(result, self.shader.functions[id].result).chain([returned]).collect()
        });

        self.deepen(repeat.span)?;
        self.at_span(repeat.span, Inferred::NONE);
        self.builder.begin_loop(&carried, &results);
        let inner = Exits { function: self.exits.function, repeat: Some(repeat), ..Exits::default() };
        let outer = std::mem::replace(&mut self.exits, inner);
        if repeat.tests_first {
            self.leave_unless(repeat.condition)?;
        }
        self.statements(repeat.body)?;
        self.next_round()?;
        self.exits = outer;
        self.builder.end_loop();
        self.spend(0, repeat.span)?;
        function.map_or(Ok(()), |callee| self.carry_return_outwards(callee.returned))
    }

    /// A `return` has left only the loop so far.
    fn carry_return_outwards(&mut self, returned: Local) -> Outcome<()> {
        let has_returned = self.builder.get(returned);
        if self.exits.repeat.is_none() {
            self.exits.flags.iter().for_each(|&flag| self.builder.set(flag, has_returned));
            return Ok(());
        }
        self.branch(has_returned, self.span(), |this, truth| {
            this.set_flag(returned, truth);
            if truth { this.jump(Op::Break, this.span()) } else { Ok(()) }
        })
    }

    /// SSA has no continue block, so each `continue` gets its own copy of the step.
    pub(super) fn next_round(&mut self) -> Outcome<()> {
        let Some(repeat) = self.exits.repeat.filter(|_| self.builder.is_reachable()) else { return Ok(()) };
        repeat.step.map(|step| self.leaves(step)).transpose()?;
        if !repeat.tests_first {
            self.leave_unless(repeat.condition)?;
        }
        self.jump(Op::Continue, repeat.span)
    }

    fn leave_unless(&mut self, condition: Option<&Expr<'a>>) -> Outcome<()> {
        let Some(condition) = condition else { return Ok(()) };
        let holds = self.value(condition)?;
        self.branch(
            holds,
            condition.span,
            |this, truth| if truth { Ok(()) } else { this.jump(Op::Break, condition.span) },
        )
    }

    fn rounds_to_unroll(&self, repeat: &Loop<'a>, body: &Usage) -> Option<u32> {
        if !self.unrolls || body.leaves_round || body.returns {
            return None;
        }
        let condition = repeat.condition?;
        if condition.constant == Some(&[0]) {
            return Some(u32::from(!repeat.tests_first));
        }
        let (counter, advance, amount) = match repeat.step?.kind {
            ExprKind::Step { op, target, .. } => (target, op, Vector::splat(target.ty.as_vector()?, 1.0)),
            ExprKind::Assign { op: Some(op), target, value } => (target, op, self.known_scalar(value, body)?.0),
            _ => return None,
        };
        let ExprKind::Binary(comparison, left, right) = condition.kind else { return None };
        let (mut count, counter) = self.known_scalar(counter, body)?;
        let [(left, left_variable), (right, right_variable)] =
            [self.known_scalar(left, body)?, self.known_scalar(right, body)?];
        let advance = match advance {
            BinaryOp::Add => Alu::Add,
            BinaryOp::Subtract => Alu::Sub,
            _ => return None,
        };
        let steps_by_itself =
            matches!(repeat.step?.kind, ExprKind::Assign { value, .. } if value.root_variable() == counter);
        if amount.ty != count.ty || steps_by_itself {
            return None;
        }
        let most = MOST_UNROLLED_ROUNDS.min(MOST_UNROLLED_NODES / body.nodes.max(1));
        (0..=if body.has_loop { 1 } else { most.max(1) }).find(|_| {
            let now = |known: Vector, variable| if variable == counter { count } else { known }.float(0);
            let holds = compare(comparison, now(left, left_variable), now(right, right_variable));
            count = advance.evaluate(count.ty, &[count, amount]);
            holds == Some(false)
        })
    }

    /// The value of a constant, or of a variable that holds one and that the loop's body leaves alone.
    fn known_scalar(&self, expr: &Expr<'a>, body: &Usage) -> Option<(Vector, Option<VariableId>)> {
        let ty = expr.ty.as_vector().filter(|ty| ty.lanes == 1)?;
        match (expr.constant, expr.kind) {
            (Some(lanes), _) => Some((Vector::from_lanes(ty.scalar, lanes), None)),
            (_, ExprKind::Variable(id)) if !body.writes(id) => {
                Some((*self.builder.body().as_constant(self.held_value(id)?)?, Some(id)))
            }
            _ => None,
        }
    }
}

fn compare(op: BinaryOp, left: f64, right: f64) -> Option<bool> {
    Some(match op {
        BinaryOp::Less => left < right,
        BinaryOp::LessEqual => left <= right,
        BinaryOp::Greater => left > right,
        BinaryOp::GreaterEqual => left >= right,
        BinaryOp::NotEqual => left != right,
        _ => return None,
    })
}
