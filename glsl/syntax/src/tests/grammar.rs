//! Trees are shown as S-expressions.

use pretty_assertions::assert_eq;

use super::{parse_with, strict};
use crate::ast::*;

struct Printer<'u>(&'u TranslationUnit<'u>);

fn list(parts: impl IntoIterator<Item = String>) -> String {
    format!("({})", parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "))
}

impl Printer<'_> {
    fn name(&self, name: Identifier) -> String {
        self.0.name(name.symbol).into()
    }

    fn expr(&self, expr: &Expr<'_>) -> String {
        let node = |head: &str, parts: &[&Expr<'_>]| {
            list([head.into()].into_iter().chain(parts.iter().map(|it| self.expr(it))))
        };
        match expr.kind {
            ExprKind::NonUniform(operand) => node("nonuniformEXT", &[operand]),
            ExprKind::List(items) => node("{}", items),
            ExprKind::Literal(scalar, lane) => scalar.lane_to_float(lane).to_string(),
            ExprKind::Long(_, value) => value.to_string(),
            ExprKind::Name(symbol) | ExprKind::Text(symbol) => self.0.name(symbol).into(),
            ExprKind::Field(base, name) => node(&format!(".{}", self.name(name)), &[base]),
            ExprKind::Index(base, index) => node("[]", &[base, index]),
            ExprKind::Length(base) => node("length", &[base]),
            ExprKind::Call(callee, arguments) => node(&self.ty(callee), arguments),
            ExprKind::Unary(op, operand) => node(op.name(), &[operand]),
            ExprKind::Binary(op, left, right) => node(op.name(), &[left, right]),
            ExprKind::And(left, right) => node("&&", &[left, right]),
            ExprKind::Or(left, right) => node("||", &[left, right]),
            ExprKind::Conditional(parts) => node("?", parts),
            ExprKind::Sequence(left, right) => node(",", &[left, right]),
            ExprKind::Assign { op, target, value } => {
                node(&format!("{}=", op.map_or("", |op| op.name())), &[target, value])
            }
            ExprKind::Step { op, gives_old_value, target } => {
                node(&format!("{}{op}", if gives_old_value { "post" } else { "pre" }), &[target])
            }
        }
    }

    fn optional(&self, expr: Option<&Expr<'_>>) -> String {
        expr.map_or(String::new(), |expr| self.expr(expr))
    }

    fn dimensions(&self, dimensions: &[Dimension<'_>]) -> String {
        dimensions.iter().map(|it| format!("[{}]", self.optional(it.size))).collect()
    }

    fn ty(&self, ty: &TypeSpecifier<'_>) -> String {
        let name = match ty.name {
            TypeName::Builtin(ty) => base::Types::default().display(ty).to_string(),
            TypeName::Named(name) => self.name(name),
            TypeName::Struct(it) => format!("struct{}", list(it.members.iter().map(|it| self.variables(it)))),
        };
        name + &self.dimensions(ty.dimensions)
    }

    fn qualifiers(&self, qualifiers: &[Qualifier<'_>]) -> String {
        let qualifier = |it: &Qualifier<'_>| match it.kind {
            QualifierKind::Word(word) => word.to_string(),
            QualifierKind::Precision(precision) => precision.to_string(),
            QualifierKind::Layout(items) => {
                list(items.iter().flat_map(|it| [self.name(it.name), self.optional(it.value)]))
            }
        };
        qualifiers.iter().map(qualifier).collect::<Vec<_>>().join(" ")
    }

    fn declarator(&self, it: &Declarator<'_>) -> String {
        let initializer = it.initializer.map_or(String::new(), |value| format!("={}", self.expr(value)));
        self.name(it.name) + &self.dimensions(it.dimensions) + &initializer
    }

    fn variables(&self, it: &Variables<'_>) -> String {
        let head = ["var".into(), self.qualifiers(it.qualifiers), self.ty(it.ty)];
        list(head.into_iter().chain(it.declarators.iter().map(|it| self.declarator(it))))
    }

    fn declaration(&self, declaration: &Declaration<'_>) -> String {
        match declaration {
            Declaration::Variables(it) => self.variables(it),
            Declaration::Function(it) => {
                let parameter = |it: &Parameter<'_>| {
                    let name = it.name.map(|name| self.name(name) + &self.dimensions(it.dimensions));
                    list([self.qualifiers(it.qualifiers), self.ty(it.ty), name.unwrap_or_default()])
                };
                let body = it.body.map(|body| self.block(body)).unwrap_or_default();
                list([
                    "fn".into(),
                    self.ty(it.result),
                    self.name(it.name),
                    list(it.parameters.iter().map(parameter)),
                    body,
                ])
            }
            Declaration::Block(it) => {
                let members = list(it.members.iter().map(|it| self.variables(it)));
                let instance = it.instance.map(|it| self.declarator(&it)).unwrap_or_default();
                list(["block".into(), self.qualifiers(it.qualifiers), self.name(it.name), members, instance])
            }
            Declaration::DefaultPrecision(it) => list([it.precision.to_string(), self.ty(it.ty)]),
            Declaration::Requalify(it) => {
                list([self.qualifiers(it.qualifiers)].into_iter().chain(it.names.iter().map(|&name| self.name(name))))
            }
        }
    }

    fn block(&self, body: &[Stmt<'_>]) -> String {
        format!("{{{}}}", body.iter().map(|it| self.stmt(it)).collect::<Vec<_>>().join(" "))
    }

    fn stmt(&self, stmt: &Stmt<'_>) -> String {
        let optional = |stmt: Option<&Stmt<'_>>| stmt.map(|it| self.stmt(it)).unwrap_or_default();
        match stmt.kind {
            StmtKind::Expr(expr) => self.expr(expr),
            StmtKind::Declaration(declaration) => self.declaration(&declaration),
            StmtKind::Block(body) => self.block(body),
            StmtKind::If(it) => {
                list(["if".into(), self.expr(it.condition), self.stmt(it.then), optional(it.otherwise)])
            }
            StmtKind::Loop(it) => {
                let condition = it.condition.map_or(String::new(), |condition| match condition {
                    Condition::Expr(expr) => self.expr(expr),
                    Condition::Declaration(variables) => self.variables(variables),
                });
                list(["loop".into(), optional(it.initializer), condition, self.optional(it.step), self.stmt(it.body)])
            }
            StmtKind::DoWhile(body, condition) => list(["do".into(), self.stmt(body), self.expr(condition)]),
            StmtKind::Switch(it) => list(["switch".into(), self.expr(it.selector), self.block(it.body)]),
            StmtKind::Case(label) => list(["case".into(), self.expr(label)]),
            StmtKind::Return(value) => list(["return".into(), self.optional(value)]),
            simple => format!("{simple:?}").to_lowercase(),
        }
    }
}

fn show(text: &str) -> String {
    let show = |unit: &TranslationUnit<'_>| unit.declarations.iter().map(|it| Printer(unit).declaration(it)).collect();
    parse_with(&format!("#version 320 es\n{text}"), &strict(), show).unwrap()
}

#[track_caller]
fn check_statements(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(show(&format!("void f() {{ {text} }}")), format!("(fn void f () {{{expected}}})"));
    }
}

#[test]
fn operators_group_by_precedence() {
    check_statements(&[
        ("a || b ^^ c && d | e ^ f & g;", "(|| a (^^ b (&& c (| d (^ e (& f g))))))"),
        ("a & b == c < d << e + f * g;", "(& a (== b (< c (<< d (+ e (* f g))))))"),
        ("a * b + c << d <= e != f && g;", "(&& (!= (<= (<< (+ (* a b) c) d) e) f) g)"),
        ("a - b - c / d % e;", "(- (- a b) (% (/ c d) e))"),
        ("a = b += c >>= d, e;", "(, (= a (+= b (>>= c d))) e)"),
        ("a = b || c ? d, e : f ? g : h = i;", "(= a (? (|| b c) (, d e) (? f g (= h i))))"),
        ("-a.b[c]++ * !--(d + e);", "(* (- (post+ ([] (.b a) c))) (! (pre- (+ d e))))"),
        ("a + f(b * c, d - e) * g;", "(+ a (* (f (* b c) (- d e)) g))"),
    ]);
}

#[test]
fn a_name_after_an_expression_makes_it_a_type() {
    check_statements(&[
        ("S a; S[2] b; S[][3] c = d; S[2][] e;", "(var S a) (var S[2] b) (var S[][3] c=d) (var S[2][] e)"),
        ("S[2]; S[2](a, b); S[](a)[0];", "([] S 2) (S[2] a b) ([] (S[] a) 0)"),
        ("float[2](a, b).length(); g(void); vec2 v[1][2], w;", "(length (float[2] a b)) (g) (var vec2 v[1][2] w)"),
        ("S g(int); const struct { int a; } s = t;", "(fn S g ((int))) (var const struct((var int a)) s=t)"),
    ]);
}

#[test]
fn an_else_belongs_to_the_nearest_if() {
    check_statements(&[
        ("if (a) if (b) c; else d;", "(if a (if b c d))"),
        ("if (a) while (b) if (c) d; else e; else f;", "(if a (loop b (if c d e)) f)"),
        ("if (a) { if (b) c; } else if (d) e;", "(if a {(if b c)} (if d e))"),
    ]);
}

#[test]
fn loops_and_jumps() {
    check_statements(&[
        (
            "for (int i = 0; i < n; i++) ; for (;;) break;",
            "(loop (var int i=0) (< i n) (post+ i) empty) (loop empty break)",
        ),
        ("while (bool b = c) continue; do discard; while (a);", "(loop (var bool b=c) continue) (do discard a)"),
        ("switch (a) { case b ? 1 : 2: default: return a; }", "(switch a {(case (? b 1 2)) default (return a)})"),
    ]);
}

#[test]
fn global_declarations() {
    let cases = [
        ("precision highp float; invariant a, b;", "(highp float)(invariant a b)"),
        ("layout(shared, binding = 1 + 1) uniform;", "((shared binding (+ 1 1)) uniform)"),
        ("flat out B { highp S a, b[]; } c[2];", "(block flat out B ((var highp S a b[])) c[2])"),
        ("struct S { int a; }; S[2] f(void);", "(var struct((var int a)))(fn S[2] f ())"),
        ("void f(const in int a[2], S) {}", "(fn void f ((const in int a[2]) (S)) {})"),
    ];
    for (text, expected) in cases {
        assert_eq!(show(text), expected);
    }
}
