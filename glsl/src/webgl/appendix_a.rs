//! The limits on loops and indices in sections 4 and 5 of GLSL ES 1.00's Appendix A.

use base::{Code, Diagnostic, Diagnostics, Direction, IdVec, Span, Stage, Storage, Type, with_stack};

use crate::tree::{BinaryOp, Expr, ExprKind, Loop, Shader, Stmt, VariableId};

const LOOP_FORM: &str = "write `for (int i = A; i < B; i += C)` with constant A, B and C, and `break` when it is done";

/// Whether every loop that can run has the one form that Appendix A allows.
pub fn keeps_loop_limits(shader: &Shader<'_>) -> bool {
    let mut walk = Walk::new(shader);
    let used = shader.functions.iter().filter(|function| function.first_use.is_some());
    used.filter_map(|function| function.body).for_each(|body| walk.statements(body));
    walk.faults.iter().all(|fault| fault.code != Code::ControlFlow)
}

/// Browsers check the functions that nothing calls, too.
pub(super) fn check(shader: &Shader<'_>, diagnostics: &mut Diagnostics) {
    let mut walk = Walk::new(shader);
    walk.statements(shader.initializers);
    shader.functions.iter().filter_map(|function| function.body).for_each(|body| walk.statements(body));
    walk.faults.into_iter().for_each(|fault| diagnostics.push(fault));
}

struct Walk<'s, 'a> {
    shader: &'s Shader<'a>,
    /// Whether a variable is the index of a loop whose body is being walked.
    is_loop_index: IdVec<VariableId, bool>,
    faults: Vec<Diagnostic>,
}

impl<'s, 'a> Walk<'s, 'a> {
    fn new(shader: &'s Shader<'a>) -> Self {
        Self { shader, is_loop_index: IdVec::filled(false, shader.variables.len()), faults: Vec::new() }
    }

    fn statements(&mut self, statements: &[Stmt<'a>]) {
        with_stack(|| {
            for (at, statement) in statements.iter().enumerate() {
                match *statement {
                    Stmt::Expr(expr) | Stmt::Declare(_, Some(expr)) | Stmt::Return(Some(expr)) => _ = self.expr(expr),
                    Stmt::Block(inner) => self.statements(inner),
                    Stmt::If(branch) => {
                        self.expr(branch.condition);
                        self.statements(branch.then);
                        self.statements(branch.otherwise);
                    }
                    Stmt::Loop(repeat) => self.repeat(repeat, &statements[..at]),
                    _ => {}
                }
            }
        });
    }

    fn repeat(&mut self, repeat: &Loop<'a>, before: &[Stmt<'a>]) {
        let index = self.declared_index(repeat, before);
        let fault = index.map_or_else(Some, |index| header_fault(repeat, index));
        if let Some((span, rule)) = fault {
            let error = Diagnostic::error(Code::ControlFlow, span, format!("in WebGL's GLSL ES 1.00, {rule}"));
            self.faults.push(error.with_help(LOOP_FORM));
        }
        index.into_iter().for_each(|index| self.is_loop_index[index] = true);
        self.statements(repeat.body);
        index.into_iter().for_each(|index| self.is_loop_index[index] = false);
    }

    /// The variable that the first clause of a `for` declares. In the tree, that clause stands before the loop.
    fn declared_index(&self, repeat: &Loop<'a>, before: &[Stmt<'a>]) -> Result<VariableId, (Span, &'static str)> {
        let variables = &self.shader.variables;
        let mut declared = before.iter().rev().map_while(|statement| match *statement {
            Stmt::Declare(id, start) if variables[id].span.start >= repeat.span.start => Some((id, start)),
            _ => None,
        });
        let Some((index, start)) = declared.next() else {
            return Err((repeat.span, "a loop must be a `for` that declares its index"));
        };
        // A macro gives everything in it one span, so there an earlier declaration may only look like a second.
        let span = variables[index].span;
        if declared.next().is_some_and(|(other, _)| variables[other].span != span) {
            Err((span, "a loop can declare only one index"))
        } else if !matches!(variables[index].ty, Type::INT | Type::FLOAT) {
            Err((span, "a loop's index must be an `int` or a `float`"))
        } else if start.is_none_or(|start| start.constant.is_none()) {
            Err((start.map_or(span, |start| start.span), "a loop's index must start as a constant"))
        } else {
            Ok(index)
        }
    }

    /// Says whether it is made of constants and the indices of loops alone.
    fn expr(&mut self, expr: &Expr<'a>) -> bool {
        match expr.kind {
            _ if expr.constant.is_some() => return true,
            ExprKind::Variable(id) => return self.is_loop_index[id],
            ExprKind::Index(base, index) => return with_stack(|| self.index(base, index)),
            ExprKind::Assign { target, .. } | ExprKind::Step { target, .. } => self.write(target),
            ExprKind::Call(function, arguments) => {
                let parameters = self.shader.functions[function].parameters.iter().zip(arguments);
                parameters.filter(|it| it.0.direction != Direction::In).for_each(|(_, target)| self.write(target));
            }
            _ => {}
        }
        let mut is_constant = !matches!(expr.kind, ExprKind::Call(..));
        with_stack(|| expr.for_each_child(|child| is_constant &= self.expr(child)));
        is_constant
    }

    fn index(&mut self, base: &Expr<'a>, index: &Expr<'a>) -> bool {
        let has_constant_base = self.expr(base);
        let has_constant_index = self.expr(index);
        let is_vertex_uniform = self.shader.language.stage == Stage::Vertex
            && matches!(base.kind, ExprKind::Variable(id) if self.shader.variables[id].storage == Storage::Uniform)
            && self.shader.types.innermost(base.ty).opaque().is_none();
        if !has_constant_index && !is_vertex_uniform {
            let message = "in WebGL's GLSL ES 1.00, an index must be made of constants and the indices of loops";
            let error = Diagnostic::error(Code::Index, index.span, message)
                .with_note("only a uniform of a vertex shader, other than a sampler, takes any index");
            self.faults.push(error.with_help("loop over the elements, and take the one whose index is equal"));
        }
        has_constant_base && has_constant_index
    }

    fn write(&mut self, target: &Expr<'a>) {
        if target.root_variable().is_some_and(|id| self.is_loop_index[id]) {
            let message = "in WebGL's GLSL ES 1.00, the body of a loop cannot change its index";
            self.faults.push(Diagnostic::error(Code::ControlFlow, target.span, message));
        }
    }
}

fn header_fault(repeat: &Loop<'_>, index: VariableId) -> Option<(Span, &'static str)> {
    use BinaryOp::*;
    let is_index = |expr: &Expr<'_>| matches!(expr.kind, ExprKind::Variable(id) if id == index);
    let is_test = |condition: &Expr<'_>| match condition.kind {
        ExprKind::Binary(Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual, left, right) => {
            is_index(left) && right.constant.is_some()
        }
        _ => false,
    };
    let is_step = |step: &Expr<'_>| match step.kind {
        ExprKind::Step { target, .. } => is_index(target),
        ExprKind::Assign { op: Some(Add | Subtract), target, value } => is_index(target) && value.constant.is_some(),
        _ => false,
    };
    let span_of = |clause: Option<&Expr<'_>>| clause.map_or(repeat.span, |clause| clause.span);
    if !repeat.condition.is_some_and(is_test) {
        Some((span_of(repeat.condition), "a loop's condition must compare its index with a constant"))
    } else if !repeat.step.is_some_and(is_step) {
        Some((span_of(repeat.step), "a loop must step its index by a constant"))
    } else {
        None
    }
}
