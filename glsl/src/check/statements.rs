//! Statements.

use base::{Code, Order, Span, Stage, Type, feature, with_stack};
use smallvec::SmallVec;
use syntax::ast::{self, StmtKind};

use super::Checker;
use super::scope::Entity;
use crate::tree::{Case, Expr, ExprKind, FunctionId, If, Loop, Stmt, Switch};

/// Where in a function the checker is.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    pub function: Option<FunctionId>,
    pub in_loop: bool,
    pub in_switch: bool,
    /// Inside any branch, loop or switch.
    pub is_conditional: bool,
}

/// `a[i][j]`, then `a[i]`, then `a`.
fn indexed_bases<'a>(expr: &'a ast::Expr<'a>) -> impl Iterator<Item = &'a ast::Expr<'a>> {
    std::iter::successors(Some(expr), |it| if let ast::ExprKind::Index(base, _) = it.kind { Some(base) } else { None })
}

impl<'a> Checker<'a, '_> {
    /// The statements that `check` emits.
    #[inline]
    fn collect(&mut self, check: impl FnOnce(&mut Self)) -> &'a [Stmt<'a>] {
        let start = self.pending.len();
        check(self);
        self.take_pending(start)
    }

    fn take_pending(&mut self, start: usize) -> &'a [Stmt<'a>] {
        let statements = self.arena.alloc_slice_copy(&self.pending[start..]);
        self.pending.truncate(start);
        statements
    }

    /// Checks statements in the current scope.
    pub(super) fn statements(&mut self, statements: &'a [ast::Stmt<'a>]) -> &'a [Stmt<'a>] {
        with_stack(|| self.collect(|checker| statements.iter().for_each(|statement| checker.statement(statement))))
    }

    /// The body of a branch or loop. Its braces open no scope of their own.
    fn body(&mut self, body: &'a ast::Stmt<'a>) -> &'a [Stmt<'a>] {
        self.statements(if let StmtKind::Block(statements) = body.kind {
            statements
        } else {
            std::slice::from_ref(body)
        })
    }

    /// Runs `check` on code that may be skipped or repeated.
    pub(super) fn within<R>(&mut self, context: Context, check: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.context, Context { is_conditional: true, ..context });
        let result = check(self);
        self.context = outer;
        result
    }

    fn statement(&mut self, statement: &'a ast::Stmt<'a>) {
        if !self.has_given_up()
            && let Some(checked) = self.checked_statement(statement)
        {
            self.pending.push(checked);
        }
    }

    fn checked_statement(&mut self, statement: &'a ast::Stmt<'a>) -> Option<Stmt<'a>> {
        let span = statement.span;
        let misplaced = match statement.kind {
            StmtKind::Empty => return None,
            StmtKind::Expr(expr) if self.is_type(expr) => return self.type_statement(expr),
            StmtKind::Expr(expr) => return self.value(expr).map(Stmt::Expr),
            StmtKind::Declaration(declaration) => {
                self.declaration(declaration);
                return None;
            }
            StmtKind::Block(inner) => return Some(Stmt::Block(self.scoped(|checker| checker.statements(inner)))),
            StmtKind::If(branch) => return self.branch(branch),
            StmtKind::Loop(written) => return self.scoped(|checker| checker.top_tested_loop(written, span)),
            StmtKind::DoWhile(body, condition) => return self.do_while(body, condition, span),
            StmtKind::Switch(switch) => return self.switch(switch, span),
            StmtKind::Return(value) => return self.return_statement(value, span),
            StmtKind::Break if self.context.in_loop || self.context.in_switch => return Some(Stmt::Break),
            StmtKind::Continue if self.context.in_loop => return Some(Stmt::Continue),
            StmtKind::Discard if self.language.stage == Stage::Fragment => return Some(Stmt::Discard(span)),
            StmtKind::Demote if self.language.stage == Stage::Fragment => {
                let call = ExprKind::Builtin(&builtins::overloads("demote")[0], &[]);
                return Some(Stmt::Expr(self.node(call, Type::Void, span, None)));
            }
            StmtKind::Demote => "only a fragment shader can `demote`",
            StmtKind::Break => "`break` must be inside a loop or a `switch`",
            StmtKind::Continue => "`continue` must be inside a loop",
            StmtKind::Discard => "only a fragment shader can `discard`",
            StmtKind::Case(_) | StmtKind::Default => "a label must stand directly inside the braces of a `switch`",
        };
        self.error(Code::ControlFlow, span, misplaced).fail()
    }

    /// Whether `expr` is really a struct type or an array of one. The parser cannot tell `S;` from `x;`.
    fn is_type(&self, expr: &'a ast::Expr<'a>) -> bool {
        indexed_bases(expr).take_while(|it| !it.parenthesized).any(|it| match it.kind {
            ast::ExprKind::Name(symbol) => {
                self.scopes.get(symbol).is_some_and(|it| matches!(it.entity, Entity::Struct(_)))
            }
            _ => false,
        })
    }

    /// `S;` or `S[2];`, which declares nothing.
    fn type_statement(&mut self, expr: &'a ast::Expr<'a>) -> Option<Stmt<'a>> {
        for base in indexed_bases(expr) {
            if let ast::ExprKind::Index(_, size) = base.kind {
                self.array_length(size)?;
            }
        }
        None
    }

    fn branch(&mut self, branch: &'a ast::If<'a>) -> Option<Stmt<'a>> {
        let condition = self.condition(branch.condition, "the condition of `if`");
        let mut arm = |body| self.within(self.context, |checker| checker.scoped(|checker| checker.body(body)));
        let (then, otherwise) = (arm(branch.then), branch.otherwise.map_or(&[][..], arm));
        Some(Stmt::If(self.arena.alloc(If { condition: condition?, then, otherwise })))
    }

    fn top_tested_loop(&mut self, written: &'a ast::Loop<'a>, span: Span) -> Option<Stmt<'a>> {
        if let Some(initializer) = written.initializer {
            self.statement(initializer);
        }
        self.within(Context { in_loop: true, ..self.context }, |checker| {
            let condition = written.condition.and_then(|condition| match condition {
                ast::Condition::Expr(expr) => checker.condition(expr, "the condition of a loop"),
                ast::Condition::Declaration(declaration) => checker.declared_condition(declaration),
            });
            let step = written.step.and_then(|step| checker.value(step));
            let body = checker.body(written.body);
            Some(Stmt::Loop(checker.arena.alloc(Loop { condition, tests_first: true, step, body, span })))
        })
    }

    /// `while (bool more = ...)`: the variable is declared before the loop, and each test assigns it.
    fn declared_condition(&mut self, declaration: &'a ast::Variables<'a>) -> Option<&'a Expr<'a>> {
        let start = self.pending.len();
        self.variable_declaration(declaration);
        let name = declaration.declarators.first()?.name;
        let target = self.named_value(name)?;
        self.expect_bool(target, "the condition of a loop")?;
        let Some(Stmt::Declare(_, value)) = self.pending.get_mut(start) else { return Some(target) };
        let value = value.take()?;
        Some(self.node(ExprKind::Assign { op: None, target, value }, Type::BOOL, name.span.to(value.span), None))
    }

    fn do_while(&mut self, body: &'a ast::Stmt<'a>, condition: &'a ast::Expr<'a>, span: Span) -> Option<Stmt<'a>> {
        self.within(Context { in_loop: true, ..self.context }, |checker| {
            let body = checker.scoped(|checker| checker.body(body));
            let condition = Some(checker.condition(condition, "the condition of a loop")?);
            Some(Stmt::Loop(checker.arena.alloc(Loop { condition, tests_first: false, step: None, body, span })))
        })
    }

    fn switch(&mut self, switch: &'a ast::Switch<'a>, span: Span) -> Option<Stmt<'a>> {
        self.require(feature::SWITCH, span, "`switch`")?;
        let selector = self.value(switch.selector).and_then(|selector| match selector.ty {
            Type::INT | Type::UINT => Some(selector),
            ty => {
                let message = format!("`switch` needs an `int` or a `uint`, not {}", self.show(ty));
                self.error(Code::TypeMismatch, selector.span, message).fail()
            }
        });
        let context = Context { in_switch: true, ..self.context };
        let cases = |checker: &mut Self| with_stack(|| checker.cases(switch.body, selector.map(|it| it.ty)));
        let cases = self.within(context, |checker| checker.scoped(cases));
        Some(Stmt::Switch(self.arena.alloc(Switch { selector: selector?, cases })))
    }

    fn cases(&mut self, body: &'a [ast::Stmt<'a>], selector: Option<Type>) -> &'a [Case<'a>] {
        let is_label = |statement: &ast::Stmt<'_>| matches!(statement.kind, StmtKind::Case(_) | StmtKind::Default);
        if let Some(first) = body.first().filter(|first| !is_label(first)) {
            self.error(Code::ControlFlow, first.span, "a `switch` cannot have a statement before its first label");
        }
        if let Some(last) = body.last().filter(|last| is_label(last) && !self.has(feature::TRAILING_LABELS)) {
            self.error(Code::ControlFlow, last.span, "the last label of a `switch` needs a statement after it")
                .help("add `break;`");
        }
        let mut cases = bumpalo::collections::Vec::new_in(self.arena);
        // `None` stands for `default`.
        let mut seen = SmallVec::<[(Option<u32>, Span); 16]>::new();
        for run in body.chunk_by(|before, after| is_label(before) || !is_label(after)) {
            let (labels, statements) = run.split_at(run.iter().take_while(|it| is_label(it)).count());
            let start = seen.len();
            for label in labels {
                match label.kind {
                    StmtKind::Case(value) => {
                        seen.extend(self.case_label(value, selector).map(|it| (Some(it), value.span)))
                    }
                    _ => seen.push((None, label.span)),
                }
            }
            let values = bumpalo::collections::Vec::from_iter_in(seen[start..].iter().flat_map(|it| it.0), self.arena);
            let is_default = seen[start..].iter().any(|it| it.0.is_none());
            cases.push(Case { labels: values.into_bump_slice(), is_default, body: self.statements(statements) });
        }
        seen.order();
        for pair in seen.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            let what = if pair[0].0.is_none() { "`default`" } else { "case with this value" };
            self.error(Code::ControlFlow, pair[1].1, format!("the `switch` already has a {what}"))
                .label(pair[0].1, "here");
        }
        cases.into_bump_slice()
    }

    fn case_label(&mut self, label: &'a ast::Expr<'a>, selector: Option<Type>) -> Option<u32> {
        let label = self.value(label)?;
        let (value, selector) = (self.constant_integer(label, format_args!("a `case` label"))?, selector?);
        if !self.converts(label.ty, selector) && !self.converts(selector, label.ty) {
            let message =
                format!("this label is {}, but the `switch` is over {}", self.show(label.ty), self.show(selector));
            return self.error(Code::TypeMismatch, label.span, message).fail();
        }
        if label.ty != selector {
            self.note_conversion(label.ty, label.span);
        }
        Some(value as u32)
    }

    fn return_statement(&mut self, value: Option<&'a ast::Expr<'a>>, span: Span) -> Option<Stmt<'a>> {
        self.has_returned = true;
        let function = &self.functions[self.context.function?];
        let (name, result) = (function.name, function.result);
        match (value, result) {
            (None, Type::Void) => Some(Stmt::Return(None)),
            (_, Type::Error) => None,
            (None, _) => {
                self.error(Code::TypeMismatch, span, format!("`{name}` must return {}", self.show(result))).fail()
            }
            (Some(value), Type::Void) => self
                .error(Code::TypeMismatch, value.span, format!("`{name}` is `void`, so it cannot return a value"))
                .fail(),
            (Some(value), _) => {
                let value = self.value(value)?;
                Some(Stmt::Return(Some(self.coerce(value, result, format_args!("the result of `{name}`"))?)))
            }
        }
    }
}
