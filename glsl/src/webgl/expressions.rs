//! The operands that WebGL refuses for `?:`, `,` and `gl_FragData[]`, and what it lets a global start as.

use base::{Code, Diagnostic, Diagnostics, Extension, IdVec, Storage, StructId, Type, WebGl, with_stack};
use builtins::Action;

use crate::tree::{Expr, ExprKind, Shader, Stmt};

struct Walk<'w, 'a> {
    shader: &'w Shader<'a>,
    webgl: WebGl,
    diagnostics: &'w mut Diagnostics,
    structs_with_arrays: IdVec<StructId, bool>,
}

pub(super) fn check(shader: &Shader<'_>, webgl: WebGl, diagnostics: &mut Diagnostics) {
    let mut walk = Walk { shader, webgl, diagnostics, structs_with_arrays: IdVec::default() };
    for (_, definition) in shader.types.structs() {
        let holds_array = definition.members.iter().any(|member| walk.holds_array(member.ty));
        walk.structs_with_arrays.push(holds_array);
    }
    for statement in shader.initializers {
        if let Stmt::Declare(_, Some(value)) = statement {
            walk.global_initializer(value);
        }
    }
    walk.statements(shader.initializers);
    shader.functions.iter().filter_map(|function| function.body).for_each(|body| walk.statements(body));
}

impl<'a> Walk<'_, 'a> {
    fn holds_array(&self, ty: Type) -> bool {
        match ty {
            Type::Struct(id) => self.structs_with_arrays[id],
            _ => matches!(ty, Type::Array(_)),
        }
    }

    fn statements(&mut self, statements: &[Stmt<'a>]) {
        with_stack(|| {
            for statement in statements {
                match *statement {
                    Stmt::Expr(expr) | Stmt::Declare(_, Some(expr)) | Stmt::Return(Some(expr)) => self.expr(expr),
                    Stmt::Block(inner) => self.statements(inner),
                    Stmt::If(branch) => {
                        self.expr(branch.condition);
                        self.statements(branch.then);
                        self.statements(branch.otherwise);
                    }
                    Stmt::Loop(repeat) => {
                        repeat.condition.into_iter().chain(repeat.step).for_each(|clause| self.expr(clause));
                        self.statements(repeat.body);
                    }
                    Stmt::Switch(switch) => {
                        self.expr(switch.selector);
                        switch.cases.iter().for_each(|case| self.statements(case.body));
                    }
                    _ => {}
                }
            }
        });
    }

    fn expr(&mut self, expr: &Expr<'a>) {
        let (shader, is_webgl_2) = (self.shader, self.webgl == WebGl::V2);
        let is_unfit_for_comma = |operand: &Expr<'_>| operand.ty == Type::Void || self.holds_array(operand.ty);
        let fault = match expr.kind {
            ExprKind::Conditional(_) if matches!(expr.ty, Type::Struct(_) | Type::Array(_)) => {
                Some((Code::Operator, "`?:` cannot choose between structs or arrays", "write an `if`"))
            }
            ExprKind::Conditional(_) if is_webgl_2 && expr.ty == Type::Void => {
                Some((Code::Operator, "`?:` cannot choose between `void` calls", "write an `if`"))
            }
            ExprKind::Sequence(first, second) if is_webgl_2 && [first, second].into_iter().any(is_unfit_for_comma) => {
                Some((Code::Operator, "`,` cannot take `void` or anything with an array in it", "write two statements"))
            }
            ExprKind::Index(&Expr { kind: ExprKind::Variable(id), .. }, index)
                if shader.variables[id].name == "gl_FragData"
                    && !shader.language.extensions.contains(Extension::DrawBuffers)
                    && index.constant.map_or(is_webgl_2, |lanes| lanes != [0]) =>
            {
                let help = if is_webgl_2 { "use `#version 300 es`" } else { "turn on `GL_EXT_draw_buffers`" };
                Some((Code::Index, "`gl_FragData` takes only the index 0", help))
            }
            _ => None,
        };
        if let Some((code, rule, help)) = fault {
            let message = format!("in {}, {rule}", self.webgl.title());
            self.diagnostics.push(Diagnostic::error(code, expr.span, message).with_help(help));
        }
        with_stack(|| expr.for_each_child(|child| self.expr(child)));
    }

    /// In 1.00 it need not be constant, but it may only compute with uniforms and other globals.
    fn global_initializer(&mut self, expr: &Expr<'a>) {
        let is_allowed = match expr.kind {
            _ if expr.constant.is_some() => return,
            ExprKind::Variable(id) => matches!(self.shader.variables[id].storage, Storage::Uniform | Storage::Private),
            ExprKind::Builtin(function, _) => !matches!(function.action, Action::Texture(_) | Action::Derivative(_)),
            ExprKind::Call(..) | ExprKind::Assign { .. } | ExprKind::Step { .. } => false,
            _ => true,
        };
        if is_allowed {
            return with_stack(|| expr.for_each_child(|child| self.global_initializer(child)));
        }
        let title = self.webgl.title();
        let message =
            format!("in {title}, a global can start only as arithmetic on constants, uniforms and other globals");
        let error = Diagnostic::error(Code::NotConstant, expr.span, message);
        self.diagnostics.push(error.with_help("assign it at the start of `main`"));
    }
}
