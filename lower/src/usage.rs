//! What a piece of the tree writes and how it can end, which translation must know before it starts on a loop.

use base::{Direction, IdVec, Storage, with_stack};
use glsl::tree::{Expr, ExprKind, FunctionId, Shader, Stmt, VariableId};

#[derive(Clone, Default)]
pub struct Usage {
    /// The variables that it may assign and does not declare, sorted. A call adds the globals that it assigns.
    pub written: Vec<VariableId>,
    /// Its size once calls are inlined.
    pub nodes: u32,
    pub returns: bool,
    /// Whether it has a `break` or `continue` for a loop around it.
    pub leaves_round: bool,
    pub has_loop: bool,
}

impl Usage {
    pub fn writes(&self, variable: VariableId) -> bool {
        self.written.binary_search(&variable).is_ok()
    }
}

pub struct Usages<'s, 'a> {
    shader: &'s Shader<'a>,
    of_functions: IdVec<FunctionId, Option<Usage>>,
}

struct Scan<'u, 's, 'a> {
    usages: &'u mut Usages<'s, 'a>,
    usage: Usage,
    declared: Vec<VariableId>,
}

/// The constructs between the start of a scan and a statement.
#[derive(Clone, Copy, Default)]
struct Inside {
    a_loop: bool,
    a_switch: bool,
}

impl<'s, 'a> Usages<'s, 'a> {
    pub fn new(shader: &'s Shader<'a>) -> Self {
        Self { shader, of_functions: IdVec::filled(None, shader.functions.len()) }
    }

    pub fn of(&mut self, statements: &[Stmt<'a>], expressions: &[Option<&Expr<'a>>]) -> Usage {
        let mut scan = Scan { usages: self, usage: Usage::default(), declared: Vec::new() };
        scan.statements(statements, Inside::default());
        expressions.iter().flatten().for_each(|expr| scan.expression(expr));
        let Scan { mut usage, mut declared, .. } = scan;
        declared.sort_unstable();
        usage.written.sort_unstable();
        usage.written.dedup();
        usage.written.retain(|variable| declared.binary_search(variable).is_err());
        usage
    }

    pub fn of_function(&mut self, id: FunctionId) -> &Usage {
        if self.of_functions[id].is_none() {
            self.of_functions[id] = Some(self.of(self.shader.functions[id].body.unwrap_or_default(), &[]));
        }
        self.of_functions[id].get_or_insert_default()
    }
}

impl<'a> Scan<'_, '_, 'a> {
    fn statements(&mut self, statements: &[Stmt<'a>], inside: Inside) {
        with_stack(|| statements.iter().for_each(|statement| self.statement(statement, inside)));
    }

    fn statement(&mut self, statement: &Stmt<'a>, inside: Inside) {
        match *statement {
            Stmt::Expr(expr) => self.expression(expr),
            Stmt::Declare(variable, value) => {
                self.declared.push(variable);
                value.into_iter().for_each(|value| self.expression(value));
            }
            Stmt::Block(body) => self.statements(body, inside),
            Stmt::If(branch) => {
                self.expression(branch.condition);
                self.statements(branch.then, inside);
                self.statements(branch.otherwise, inside);
            }
            Stmt::Loop(repeat) => {
                self.usage.has_loop = true;
                repeat.condition.into_iter().chain(repeat.step).for_each(|expr| self.expression(expr));
                self.statements(repeat.body, Inside { a_loop: true, ..inside });
            }
            Stmt::Switch(switch) => {
                self.expression(switch.selector);
                switch.cases.iter().for_each(|case| self.statements(case.body, Inside { a_switch: true, ..inside }));
            }
            Stmt::Break => self.usage.leaves_round |= !inside.a_loop && !inside.a_switch,
            Stmt::Continue => self.usage.leaves_round |= !inside.a_loop,
            Stmt::Discard(_) => {}
            Stmt::Return(value) => {
                self.usage.returns = true;
                value.into_iter().for_each(|value| self.expression(value));
            }
        }
    }

    fn expression(&mut self, expr: &Expr<'a>) {
        self.usage.nodes = self.usage.nodes.saturating_add(1);
        let shader = self.usages.shader;
        match expr.kind {
            _ if expr.constant.is_some() => return,
            ExprKind::Variable(_) => return,
            ExprKind::Assign { target, .. } | ExprKind::Step { target, .. } => self.write(target),
            ExprKind::Builtin(function, arguments) => {
                self.write_arguments(function.parameters.iter().map(|parameter| parameter.direction), arguments);
            }
            ExprKind::Call(id, arguments) => {
                self.write_arguments(shader.functions[id].parameters.iter().map(|p| p.direction), arguments);
                let callee = self.usages.of_function(id);
                let globals = callee.written.iter().filter(|&&id| shader.variables[id].storage != Storage::Local);
                self.usage.written.extend(globals);
                self.usage.nodes = self.usage.nodes.saturating_add(callee.nodes);
                self.usage.has_loop |= callee.has_loop;
            }
            _ => {}
        }
        with_stack(|| expr.for_each_child(|child| self.expression(child)));
    }

    fn write_arguments(&mut self, directions: impl Iterator<Item = Direction>, arguments: &[&Expr<'a>]) {
        for (_, argument) in directions.zip(arguments).filter(|&(direction, _)| direction != Direction::In) {
            self.write(argument);
        }
    }

    fn write(&mut self, target: &Expr<'a>) {
        self.usage.written.extend(target.root_variable());
    }
}
