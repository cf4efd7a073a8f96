//! The walker: turns the instruction list into statements, as the plan says. All targets share it.

mod address;
mod alu;
mod calls;
mod copies;
mod counted;
mod matrices;
mod memory;
mod operations;
mod place;
mod texture;
mod values;

use base::{Alu, Barrier, Diagnostic, Name, Value};
use nir::{Body, Module, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::draft::Draft;
use super::expr::Expr;
use super::plan::{Counter, Form, Loads, Plan};
use super::profile::Profile;
use super::statement::{Loop, Statement};
pub use operations::{CounterUse, Fence, Operations, atomic_word, declared_length};
pub use texture::Call;

/// Appends the statements of the body to the draft, whose interface must have been declared. `after_discard` ends the
/// shader, in a target where a discarded invocation runs on.
pub fn walk(draft: &mut Draft, target: &mut dyn Operations, after_discard: Option<&str>) -> Result<(), Diagnostic> {
    draft.check()?;
    if let Some(outlined) = draft.outlined {
        calls::define_functions(draft, target, outlined);
    }
    Walker::new(draft, target).walk(after_discard);
    Ok(())
}

struct Walker<'w, 'm> {
    module: &'m Module,
    body: &'m Body,
    profile: &'static Profile,
    draft: &'w mut Draft<'m>,
    target: &'w mut dyn Operations,
    plan: Plan,
    /// The name of each variable of the plan that has been declared.
    locals: FxHashMap<Value, Name>,
    /// The constructs that are being written, each with the statements that came before it.
    open: Vec<(Open, Vec<Statement>)>,
    open_call: calls::OpenCall,
}

enum Open {
    If { condition: Expr, is_negated: bool, first_arm: Vec<Statement> },
    Loop(OpenLoop),
}

#[derive(Default)]
struct OpenLoop {
    counter: Option<(String, String)>,
    /// The variables that its own statements define, with a value that has no effect.
    definitions: Vec<Value>,
    /// The index of a branch that may as well come first: only definitions are before it, and it reads none of them.
    first_branch: Option<usize>,
    /// The test of a header that must have one, in case that branch cannot become it.
    spare_test: Option<Expr>,
    keeps_test_in_body: bool,
}

impl OpenLoop {
    /// Makes a first branch that only leaves the loop its test.
    fn close(self, mut body: Vec<Statement>) -> Loop {
        body.pop_if(|last| matches!(last, Statement::Continue));
        let test = self.first_branch.filter(|_| !self.keeps_test_in_body).and_then(|index| {
            let Statement::If(condition, arms) = &body[index] else { return None };
            let test = match arms.each_ref().map(Vec::as_slice) {
                [[], [Statement::Break]] => condition.clone(),
                [[Statement::Break], []] => condition.prefix("!"),
                _ => return None,
            };
            body.remove(index);
            Some(test)
        });
        Loop { counter: self.counter, test: test.or(self.spare_test), body }
    }
}

impl<'w, 'm> Walker<'w, 'm> {
    fn new(draft: &'w mut Draft<'m>, target: &'w mut dyn Operations) -> Self {
        let Draft { module, profile, .. } = *draft;
        let loads = Loads {
            is_of_whole_matrix: &|load| matrices::is_declared_whole(draft, load),
            is_result: &|load| draft.result_read_by(load).is_some(),
        };
        let plan = Plan::new(module, profile, draft.es_rules.keeps_appendix_a, &loads);
        let (locals, open, open_call) = Default::default();
        Self { module, body: &module.body, profile, draft, target, plan, locals, open, open_call }
    }

    fn walk(&mut self, after_discard: Option<&str>) {
        for (value, inst) in self.body.insts() {
            if matches!(self.plan.forms[value], Form::Unused | Form::Nested) || inst.op == Op::Phi {
                continue;
            }
            self.draft.point_at(self.body.source(value).span);
            if inst.op.is_control() {
                self.copy_to_phis(value);
            }
            match inst.op {
                Op::If | Op::Loop => self.open_construct(value),
                Op::Else => {
                    if let Some((Open::If { first_arm, .. }, _)) = self.open.last_mut() {
                        *first_arm = std::mem::take(&mut self.draft.statements);
                    }
                }
                Op::EndIf | Op::EndLoop => self.close_construct(),
                Op::Break => self.draft.statements.push(Statement::Break),
                Op::Continue => self.draft.statements.push(Statement::Continue),
                Op::Discard => {
                    self.draft.line(self.profile.discard);
                    after_discard.into_iter().for_each(|leave| self.draft.line(leave));
                }
                Op::Store(variable) if let Some((_, role)) = self.draft.role_of(variable) => {
                    self.pass(value, variable, role)
                }
                Op::Store(variable) => self.store(value, variable),
                Op::Barrier(_) => self.barrier(value),
                Op::EmitVertex => self.draft.line("EmitVertex()"),
                Op::EndPrimitive => self.draft.line("EndPrimitive()"),
                _ => self.evaluate(value),
            }
        }
    }

    fn evaluate(&mut self, value: Value) {
        let expr = self.compute(value);
        let has_effect = self.body[value].op.has_effect() || self.draft.result_read_by(value).is_some();
        if self.plan.forms[value] != Form::Held {
            // If it is only a name, the effect has been written already.
            if !expr.is_simple() {
                self.draft.line(expr.text);
            }
        } else if has_effect && expr.is_simple() && self.plan.variables.of(value).is_constant {
            // An output argument holds it already.
            self.locals.insert(value, expr.text.into());
        } else {
            let leader = self.plan.variables.leader(value);
            if let Some((Open::Loop(open), _)) = self.open.last_mut()
                && !has_effect
                && !self.locals.contains_key(&leader)
            {
                open.definitions.push(leader);
            }
            let assignment = self.assignment(value, Some(&expr));
            self.draft.line(assignment);
        }
    }

    /// Barriers that stand next to each other are written together, at the last of them.
    fn barrier(&mut self, at: Value) {
        let barrier_at =
            |position: u32| match ((position as usize) < self.body.len()).then(|| self.body[Value(position)].op) {
                Some(Op::Barrier(barrier)) => Some(barrier),
                _ => None,
            };
        if barrier_at(at.0 + 1).is_none() {
            let mut run: Vec<Barrier> = (0..=at.0).rev().map_while(barrier_at).collect();
            run.reverse();
            self.target.barriers(self.draft, &run);
        }
    }

    fn open_construct(&mut self, at: Value) {
        let most_depth = self.profile.most_depth;
        if self.open.len() >= most_depth {
            self.draft.refuse(format_args!("branches and loops that are nested more than {most_depth} deep"));
        }
        let construct = if self.body[at].op == Op::If { self.open_branch(at) } else { self.open_loop(at) };
        self.open.push((construct, std::mem::take(&mut self.draft.statements)));
    }

    fn close_construct(&mut self) {
        let (construct, outer) = self.open.pop().expect("the body is well nested");
        let inner = std::mem::replace(&mut self.draft.statements, outer);
        self.draft.statements.push(match construct {
            Open::If { condition, is_negated, first_arm } => {
                Statement::If(condition, if is_negated { [inner, first_arm] } else { [first_arm, inner] })
            }
            Open::Loop(open) => Statement::Loop(open.close(inner)),
        });
    }

    fn open_branch(&mut self, at: Value) -> Open {
        let mut condition = self.body.operands(at)[0];
        let is_negated = self.body[condition].op == Op::Alu(Alu::Not) && self.plan.forms[condition] == Form::Nested;
        if is_negated {
            condition = self.body.operands(condition)[0];
        }
        let (expr, read) = match self.plan.counted.tested_by(at) {
            Some(counted) => (self.counted_test(counted), counted.phi),
            None => (self.expr(condition), condition),
        };
        let expr = self.target.condition(self.draft, at, expr);
        self.declare_hoisted(at, None);
        self.note_first_branch(read);
        Open::If { condition: expr, is_negated, first_arm: Vec::new() }
    }

    /// Notes whether the branch that is about to be written may become the test of the loop around it.
    fn note_first_branch(&mut self, condition: Value) {
        let index = self.draft.statements.len();
        if !matches!(self.open.last(), Some((Open::Loop(open), _)) if open.definitions.len() == index) {
            return;
        }
        let mut reads = SmallVec::new();
        self.variables_read(condition, &mut reads);
        if let Some((Open::Loop(open), _)) = self.open.last_mut() {
            open.first_branch = (!reads.iter().any(|read| open.definitions.contains(read))).then_some(index);
        }
    }

    fn open_loop(&mut self, top: Value) -> Open {
        let counter = self.plan.counter(top);
        let end = self.plan.structure.partner(top);
        let in_header =
            counter.map(|counter| counter.phi).filter(|&phi| self.plan.variables.lives_within(phi, top, end));
        self.declare_hoisted(top, in_header);
        let counted = self.plan.counted.starting_at(top);
        if self.draft.es_rules.keeps_appendix_a && counted.is_none() {
            return Open::Loop(self.open_uncounted_loop(top));
        }
        let counter = counter.map(|counter| {
            let start = self.expr(self.body.operands(counter.phi)[0]);
            (self.assignment(counter.phi, Some(&start)), self.step(counter))
        });
        let spare_test = counted.map(|counted| self.spare_test(counted));
        Open::Loop(OpenLoop { counter, spare_test, ..OpenLoop::default() })
    }

    fn step(&mut self, Counter { phi, step, amount }: Counter) -> String {
        let counter = self.expr(phi);
        let constant = self.body.as_constant(amount);
        let by_one = constant.filter(|constant| constant.ty.scalar.is_int()).map(|constant| constant.int(0));
        match (step, by_one) {
            (Alu::Add, Some(1)) => format!("{counter}++"),
            (Alu::Add, Some(-1)) | (Alu::Sub, Some(1)) => format!("{counter}--"),
            _ => format!("{counter} {}= {}", if step == Alu::Add { "+" } else { "-" }, self.expr(amount)),
        }
    }

    fn declare_hoisted(&mut self, construct: Value, except: Option<Value>) {
        let except = except.map(|value| self.plan.variables.leader(value));
        for variable in self.plan.variables.hoisted_before(construct) {
            if Some(variable) != except && !self.locals.contains_key(&variable) {
                let declaration = self.assignment(variable, None);
                self.draft.line(declaration);
            }
        }
    }

    /// Assigns to the variable of a held value, and declares it if nothing has yet.
    fn assignment(&mut self, value: Value, expr: Option<&Expr>) -> String {
        let leader = self.plan.variables.leader(value);
        let variable = self.plan.variables.of(value);
        let target = self.locals.get(&leader).map(ToString::to_string).unwrap_or_else(|| {
            let name = self.draft.names.claim(variable.origin.map_or("", |origin| &self.module.origins[origin].name));
            let declaration = self.draft.local(&name, variable.ty, variable.precision, variable.is_constant);
            self.locals.insert(leader, name);
            if variable.is_exact && self.draft.has_precise() { format!("precise {declaration}") } else { declaration }
        });
        expr.map_or_else(|| target.clone(), |expr| format!("{target} = {expr}"))
    }
}
