//! `switch`, as a series of branches.

use base::{Alu, Arithmetic, Value, Vector};
use glsl::tree::{Expr, Stmt, Switch};

use super::statement::{MOST_FOLDED_DEPTH, ends_in_exit};
use super::{Outcome, Translator};

impl<'a> Translator<'_, '_, 'a> {
    pub(super) fn switch(&mut self, switch: &Switch<'a>) -> Outcome<()> {
        let selector = self.value(switch.selector)?;
        let (hoisted_before, was_in_switch) = (self.hoisted.len(), self.exits.is_in_switch);
        switch.cases.iter().try_for_each(|case| self.hoist(case.body))?;
        let has_left = self.new_flag();
        self.exits.flags.push(has_left);
        self.exits.is_in_switch = true;

        // A case that is only entered by its labels, and never falls through, has the later ones in its else arm.
        let (mut open_arms, mut all_are_chained) = (0, true);
        let mut ran_before: Option<Value> = None;
        for (at, case) in switch.cases.iter().enumerate() {
            let mut runs = if !case.is_default {
                self.matches_any(switch.selector, selector, case.labels.iter())
            } else if all_are_chained && at + 1 == switch.cases.len() {
                self.builder.boolean(true)
            } else {
                let others = switch.cases.iter().filter(|other| !other.is_default).flat_map(|other| other.labels);
                let matches_other = self.matches_any(switch.selector, selector, others);
                self.builder.alu(Alu::Not, &[matches_other])
            };
            if let Some(ran) = ran_before {
                let stayed = self.builder.alu(Alu::Not, &[self.builder.get(has_left)]);
                let fell_through = self.builder.alu(Alu::And, &[ran, stayed]);
                runs = self.builder.alu(Alu::Or, &[fell_through, runs]);
            }
            let falls_through = !ends_in_exit(case.body);
            let body = if let [body @ .., Stmt::Break] = case.body { body } else { case.body };
            let known = self.builder.known_condition(runs);
            if known.is_none() {
                self.begin_if(runs, switch.selector.span)?;
            }
            if known != Some(false) {
                self.set_flags(false);
                self.statements(body)?;
            }
            if known == Some(true) && !falls_through {
                break;
            }
            let is_chained = !falls_through && ran_before.is_none() && self.builder.depth() < MOST_FOLDED_DEPTH;
            if known.is_none() {
                self.builder.begin_else();
                if is_chained { open_arms += 1 } else { self.end_if(switch.selector.span)? }
            }
            all_are_chained &= is_chained;
            ran_before = falls_through.then_some(runs);
        }
        (0..open_arms).try_for_each(|_| self.end_if(switch.selector.span))?;

        self.exits.flags.pop();
        self.exits.is_in_switch = was_in_switch;
        self.hoisted.truncate(hoisted_before);
        Ok(())
    }

    fn matches_any<'l>(&mut self, expr: &Expr<'a>, selector: Value, labels: impl Iterator<Item = &'l u32>) -> Value {
        self.at(expr);
        let none = self.builder.boolean(false);
        labels.fold(none, |any, &label| {
            let label = self.builder.constant(Vector::from_lanes(self.builder.type_of(selector).scalar, &[label]));
            let matches = self.builder.alu(Alu::Equal, &[selector, label]);
            if any == none { matches } else { self.builder.alu(Alu::Or, &[any, matches]) }
        })
    }
}
