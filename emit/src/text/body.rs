//! The walker: turns the instruction list into statements, as the plan says.

use base::{Alu, Precision, Value, VectorType};
use nir::Op;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::expr::Expr;
use super::plan::{Counter, Form};
use super::statement::{Loop, Statement};
use super::{Dialect, Emitter};

/// A construct that is being written, with the statements that came before it.
enum Open {
    If { condition: Expr, is_negated: bool, first_arm: Vec<Statement> },
    Loop(Option<(String, String)>),
}

/// One assignment of a parallel copy.
struct Copy {
    variable: Value,
    expr: Expr,
    /// The other variables that `expr` reads.
    reads: SmallVec<[Value; 4]>,
}

impl Emitter<'_> {
    /// Appends the statements of the body. `after_discard` ends the shader where `discard` does not.
    pub(super) fn walk(&mut self, after_discard: Option<&str>) {
        // WGSL allows 127 levels of braces, and compilers that are built on clang 256.
        let (body, most_depth) = (self.body, self.pick([usize::MAX, 250, 250, 120]));
        let mut open: Vec<(Open, Vec<Statement>)> = Vec::new();
        for (value, inst) in body.insts() {
            if matches!(self.plan.forms[value], Form::Unused | Form::Nested) || inst.op == Op::Phi {
                continue;
            }
            self.point_at(body.source(value).span);
            if inst.op.is_control() {
                self.copy_to_phis(value);
            }
            if open.len() >= most_depth && matches!(inst.op, Op::If | Op::Loop) {
                self.refuse(format_args!("branches and loops that are nested more than {most_depth} deep"));
            }
            match inst.op {
                Op::If => {
                    let branch = self.open_branch(value);
                    open.push((branch, std::mem::take(&mut self.statements)));
                }
                Op::Loop => {
                    let header = self.open_loop(value);
                    open.push((header, std::mem::take(&mut self.statements)));
                }
                Op::Else => {
                    if let Some((Open::If { first_arm, .. }, _)) = open.last_mut() {
                        *first_arm = std::mem::take(&mut self.statements);
                    }
                }
                Op::EndIf | Op::EndLoop => {
                    let (construct, outer) = open.pop().expect("the body is well nested");
                    let inner = std::mem::replace(&mut self.statements, outer);
                    self.statements.push(match construct {
                        Open::If { condition, is_negated, first_arm } => {
                            Statement::If(condition, if is_negated { [inner, first_arm] } else { [first_arm, inner] })
                        }
                        Open::Loop(counter) => Statement::Loop(Loop { counter, body: inner }),
                    });
                }
                Op::Break => self.statements.push(Statement::Break),
                Op::Continue => self.statements.push(Statement::Continue),
                Op::Discard => {
                    self.line(self.pick(["discard", "discard", "discard_fragment()", "discard"]));
                    after_discard.into_iter().for_each(|leave| self.line(leave));
                }
                Op::Store(variable) => self.store(value, variable),
                Op::Barrier(barrier) => self.barrier(value, barrier),
                Op::EmitVertex => self.line("EmitVertex()"),
                Op::EndPrimitive => self.line("EndPrimitive()"),
                _ => self.evaluate(value),
            }
        }
    }

    pub(super) fn line(&mut self, text: impl Into<String>) {
        self.statements.push(Statement::Line(text.into()));
    }

    fn evaluate(&mut self, value: Value) {
        let expr = self.compute(value);
        let is_held = self.plan.forms[value] == Form::Held;
        if is_held && self.body[value].op.has_effect() && expr.is_simple() && self.plan.variables.of(value).is_constant
        {
            // An output argument holds it already.
            self.locals.insert(value, expr.text.into());
        } else if is_held {
            let leader = self.plan.variables.leader(value);
            let is_definition = !self.locals.contains_key(&leader) && !self.body[value].op.has_effect();
            let text = self.assignment(value, Some(&expr));
            let name = self.locals[&leader].clone();
            self.statements.push(if is_definition { Statement::Definition(name, text) } else { Statement::Line(text) });
        } else if expr.text.ends_with(')') {
            // Otherwise the effect has been written already, and this is only the name of its result.
            self.line(expr.text);
        }
    }

    fn open_branch(&mut self, at: Value) -> Open {
        let mut condition = self.body.operands(at)[0];
        let is_negated = self.body[condition].op == Op::Alu(Alu::Not) && self.plan.forms[condition] == Form::Nested;
        if is_negated {
            condition = self.body.operands(condition)[0];
        }
        let condition = self.expr(condition);
        self.declare_hoisted(at, None);
        Open::If { condition, is_negated, first_arm: Vec::new() }
    }

    fn open_loop(&mut self, top: Value) -> Open {
        let counter = self.plan.counter(top);
        let end = self.plan.structure.partner(top);
        let in_header =
            counter.map(|counter| counter.phi).filter(|&phi| self.plan.variables.lives_within(phi, top, end));
        self.declare_hoisted(top, in_header);
        Open::Loop(counter.map(|counter| {
            let start = self.expr(self.body.operands(counter.phi)[0]);
            (self.assignment(counter.phi, Some(&start)), self.step(counter))
        }))
    }

    fn step(&mut self, Counter { phi, step, amount }: Counter) -> String {
        let (counter, constant) = (self.expr(phi), self.body.as_constant(amount));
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
                self.line(declaration);
            }
        }
    }

    /// Assigns to the variable of a held value, and declares it if nothing has yet.
    fn assignment(&mut self, value: Value, expr: Option<&Expr>) -> String {
        let (leader, variable) = (self.plan.variables.leader(value), self.plan.variables.of(value));
        let target = self.locals.get(&leader).map(ToString::to_string).unwrap_or_else(|| {
            let name = self.names.claim(variable.origin.map_or("", |origin| &self.module.origins[origin].name));
            let declaration = self.local_declaration(&name, variable.ty, variable.precision, variable.is_constant);
            self.locals.insert(leader, name);
            if variable.is_exact && self.has_precise() { format!("precise {declaration}") } else { declaration }
        });
        expr.map_or_else(|| target.clone(), |expr| format!("{target} = {expr}"))
    }

    fn local_declaration(&mut self, name: &str, ty: VectorType, precision: Precision, is_constant: bool) -> String {
        match self.dialect {
            Dialect::Wgsl if is_constant => format!("let {name}"),
            Dialect::Wgsl => format!("var {name}: {}", self.type_name(ty)),
            _ => format!("{}{} {name}", self.precision_word(ty.into(), Some(precision)), self.type_name(ty)),
        }
    }

    /// Evaluates `expr` now, into a new variable of at least this precision.
    pub(super) fn temporary(&mut self, expr: &Expr, precision: Precision) -> Expr {
        let (name, precision) = (self.names.claim(""), precision.max(Precision::Medium));
        let declaration = self.local_declaration(&name, expr.ty, precision, true);
        self.line(format!("{declaration} = {expr}"));
        Expr::atom(name, expr.ty).at(Some(precision))
    }

    /// Declares a variable for an output argument.
    pub(super) fn blank_temporary(&mut self, ty: VectorType) -> Expr {
        let name = self.names.claim("");
        let declaration = self.local_declaration(&name, ty, Precision::High, false);
        self.line(declaration);
        Expr::atom(name, ty).at(Some(Precision::High))
    }

    /// Something that stands for `expr` and may be repeated.
    pub(super) fn repeatable(&mut self, expr: Expr) -> Expr {
        if expr.is_simple() { expr } else { self.temporary(&expr, expr.precision.unwrap_or(Precision::High)) }
    }

    /// The phis of an edge all take their values at once, so each variable is assigned only after its last reader.
    fn copy_to_phis(&mut self, at: Value) {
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
                self.line(assignment);
                reads
            } else {
                // What is left waits in a cycle, which a temporary breaks.
                let Some(copy) = blocked.find(|&index| copies[index].is_some()).and_then(|at| copies[at].as_mut())
                else {
                    return;
                };
                copy.expr = self.temporary(&copy.expr, self.plan.variables.of(copy.variable).precision);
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

    fn variables_read(&self, value: Value, reads: &mut SmallVec<[Value; 4]>) {
        if self.plan.forms[value] == Form::Held {
            return reads.push(self.plan.variables.leader(value));
        }
        self.body.operands(value).iter().for_each(|&operand| self.variables_read(operand, reads));
    }
}
