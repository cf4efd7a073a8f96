//! The tree as text for people: one node a line, with its type, its precision and any constant value.

use std::fmt::{self, Display, Write};

use base::{Interpolation, Qualifiers, Sampling, Storage, StructType, Type, with_stack};

use super::{Case, Expr, ExprKind, Function, Shader, Stmt, Variable, VariableId};

/// Past this depth a line gives its depth as a number, so that the text stays linear in the size of the tree.
const MOST_INDENTED: usize = 32;
const MOST_LANES: usize = 16;

/// Expressions show their precision once inference has run.
pub fn print(shader: &Shader<'_>) -> String {
    let mut printer = Printer { shader, text: String::new(), depth: 0 };
    let base::Language { stage, version, dialect, .. } = shader.language;
    printer.line(format_args!("{stage} shader, {}, {dialect} dialect", version.title()));
    for (_, definition) in shader.types.structs() {
        printer.structure(definition);
    }
    for (id, _) in shader.variables.entries().filter(|(_, variable)| variable.storage != Storage::Local) {
        printer.line(printer.declaration(id));
    }
    if !shader.initializers.is_empty() {
        printer.block("initialize", shader.initializers);
    }
    shader.functions.iter().for_each(|function| printer.function(function));
    printer.text
}

/// The qualifiers as the source would have them, each followed by a space.
fn qualifiers(qualifiers: Qualifiers) -> impl Display {
    fmt::from_fn(move |f| {
        let layout = qualifiers.layout;
        let numbers = [
            ("location", layout.location),
            ("component", layout.component),
            ("index", layout.index),
            ("set", layout.set),
            ("binding", layout.binding),
            ("offset", layout.offset),
            ("align", layout.align),
            ("input_attachment_index", layout.input_attachment),
            ("constant_id", layout.constant_id),
        ];
        let numbers = numbers.into_iter().filter_map(|(name, value)| Some(format!("{name} = {}", value?)));
        let words = [layout.format.map(|format| format.name()), layout.row_major.then_some("row_major")];
        let items: Vec<String> = numbers.chain(words.into_iter().flatten().map(str::to_owned)).collect();
        if !items.is_empty() {
            write!(f, "layout({}) ", items.join(", "))?;
        }
        qualifiers.memory.keywords().try_for_each(|word| write!(f, "{word} "))?;
        let words = [
            qualifiers.precise.then_some("precise"),
            qualifiers.invariant.then_some("invariant"),
            (qualifiers.interpolation != Interpolation::Smooth).then_some(qualifiers.interpolation.name()),
            (qualifiers.sampling != Sampling::Center).then_some(qualifiers.sampling.name()),
            qualifiers.patch.then_some("patch"),
            qualifiers.precision.map(|precision| precision.name()),
        ];
        words.into_iter().flatten().try_for_each(|word| write!(f, "{word} "))
    })
}

struct Printer<'s, 'a> {
    shader: &'s Shader<'a>,
    text: String,
    depth: usize,
}

impl<'s, 'a> Printer<'s, 'a> {
    fn line(&mut self, content: impl Display) {
        let indent = 2 * self.depth.min(MOST_INDENTED);
        // Writing to a `String` cannot fail.
        let _ = match self.depth > MOST_INDENTED {
            true => writeln!(self.text, "{:indent$}({}) {content}", "", self.depth),
            false => writeln!(self.text, "{:indent$}{content}", ""),
        };
    }

    fn nested(&mut self, heading: impl Display, children: impl FnOnce(&mut Self)) {
        self.line(heading);
        self.depth += 1;
        with_stack(|| children(self));
        self.depth -= 1;
    }

    fn structure(&mut self, definition: &StructType) {
        let kind = definition.block.map_or("struct".to_owned(), |packing| format!("{packing} block"));
        self.nested(format_args!("{kind} {}", definition.name), |printer| {
            for member in &definition.members {
                let ty = printer.shader.types.display(member.ty);
                printer.line(format_args!("{}{ty} {}", qualifiers(member.qualifiers), member.name));
            }
        });
    }

    /// A nameless block goes by the name of its type.
    fn name(&self, variable: &'s Variable<'a>) -> &'s str {
        match variable.ty {
            Type::Struct(id) if variable.name.is_empty() && variable.storage != Storage::Local => {
                &self.shader.types[id].name
            }
            _ => variable.name,
        }
    }

    fn declaration(&self, id: VariableId) -> String {
        let variable = &self.shader.variables[id];
        let storage = match variable.storage {
            Storage::Local => String::new(),
            Storage::Private if variable.constant.is_some() => "const ".to_owned(),
            storage => format!("{storage} "),
        };
        let (ty, value) = (self.shader.types.display(variable.ty), self.value(variable.ty, variable.constant));
        format!("{storage}{}{ty} {}{value}", qualifiers(variable.qualifiers), self.name(variable))
    }

    /// ` = value` for a constant, and otherwise nothing.
    fn value(&self, ty: Type, lanes: Option<&[u32]>) -> String {
        let Some(lanes) = lanes else { return String::new() };
        let Some(shape) = self.shader.types.innermost(ty).shape() else { return " = (...)".to_owned() };
        let spell = |&lane: &u32| match shape.scalar {
            base::Scalar::Bool => (lane != 0).to_string(),
            scalar if scalar.is_float() => format!("{:?}", f32::from_bits(lane)),
            scalar => scalar.lane_to_int(lane).to_string(),
        };
        let shown = lanes.iter().take(MOST_LANES).map(spell).collect::<Vec<_>>().join(", ");
        match lanes.len() {
            1 => format!(" = {shown}"),
            ..=MOST_LANES => format!(" = ({shown})"),
            _ => format!(" = ({shown}, ...)"),
        }
    }

    fn function(&mut self, function: &Function<'a>) {
        let parameters: Vec<String> = function
            .parameters
            .iter()
            .map(|it| format!("{} {}", it.direction, self.declaration(it.variable)))
            .collect();
        let (precision, result) = (qualifiers(function.result_qualifiers), self.shader.types.display(function.result));
        let heading = format_args!("function {precision}{result} {}({})", function.name, parameters.join(", "));
        self.block(heading, function.body.unwrap_or_default());
    }

    fn block(&mut self, heading: impl Display, statements: &[Stmt<'a>]) {
        self.nested(heading, |printer| statements.iter().for_each(|&statement| printer.statement(statement)));
    }

    fn with_expr(&mut self, heading: impl Display, expr: Option<&Expr<'a>>) {
        self.nested(heading, |printer| expr.into_iter().for_each(|expr| printer.expr(expr)));
    }

    fn statement(&mut self, statement: Stmt<'a>) {
        match statement {
            Stmt::Expr(expr) => self.expr(expr),
            Stmt::Declare(id, value) => self.with_expr(format!("declare {}", self.declaration(id)), value),
            Stmt::Block(statements) => self.block("block", statements),
            Stmt::If(branch) => {
                self.with_expr("if", Some(branch.condition));
                self.block("then", branch.then);
                if !branch.otherwise.is_empty() {
                    self.block("else", branch.otherwise);
                }
            }
            Stmt::Loop(repeat) => self.nested("loop", |printer| {
                let test = |printer: &mut Self, here: bool| {
                    repeat.condition.filter(|_| here).inspect(|test| printer.with_expr("while", Some(test)));
                };
                test(printer, repeat.tests_first);
                printer.block("do", repeat.body);
                repeat.step.inspect(|step| printer.with_expr("step", Some(step)));
                test(printer, !repeat.tests_first);
            }),
            Stmt::Switch(switch) => self.nested("switch", |printer| {
                printer.expr(switch.selector);
                switch.cases.iter().for_each(|case| printer.case(case, switch.selector.ty));
            }),
            Stmt::Break => self.line("break"),
            Stmt::Continue => self.line("continue"),
            Stmt::Discard(_) => self.line("discard"),
            Stmt::Return(value) => self.with_expr("return", value),
        }
    }

    fn case(&mut self, case: &Case<'a>, selector: Type) {
        let spell =
            |&label: &u32| if selector == Type::INT { label.cast_signed().to_string() } else { label.to_string() };
        let labels: Vec<String> =
            case.labels.iter().map(spell).chain(case.is_default.then(|| "default".to_owned())).collect();
        self.block(format_args!("case {}", labels.join(", ")), case.body);
    }

    fn expr(&mut self, expr: &Expr<'a>) {
        let shader = self.shader;
        let operation = match expr.kind {
            ExprKind::Literal => "literal".to_owned(),
            ExprKind::Variable(id) => self.name(&shader.variables[id]).to_owned(),
            ExprKind::Member(base, index) => match base.ty {
                Type::Struct(id) => format!(".{}", shader.types[id].members[index as usize].name),
                _ => format!(".{index}"),
            },
            ExprKind::Index(..) => "[]".to_owned(),
            ExprKind::Swizzle(_, lanes) => {
                let letters = lanes.iter().take(expr.ty.shape().map_or(0, |shape| shape.rows.into()));
                std::iter::once('.').chain(letters.map(|&lane| ['x', 'y', 'z', 'w'][usize::from(lane)])).collect()
            }
            ExprKind::Length(_) => ".length()".to_owned(),
            ExprKind::Unary(op, _) => op.to_string(),
            ExprKind::Binary(op, ..) => op.to_string(),
            ExprKind::And(..) => "&&".to_owned(),
            ExprKind::Or(..) => "||".to_owned(),
            ExprKind::Conditional(_) => "?:".to_owned(),
            ExprKind::Sequence(..) => ",".to_owned(),
            ExprKind::Assign { op, .. } => format!("{}=", op.map_or("", |op| op.name())),
            ExprKind::Step { op, gives_old_value, .. } => {
                format!("{op}{op} {}", if gives_old_value { "after" } else { "before" })
            }
            ExprKind::Construct(_) => "construct".to_owned(),
            ExprKind::Call(id, _) => format!("{}()", shader.functions[id].name),
            ExprKind::Builtin(function, _) => format!("{}()", function.name),
        };
        let precision = qualifiers(Qualifiers { precision: expr.precision.get().precision, ..Qualifiers::default() });
        let (ty, value) = (shader.types.display(expr.ty), self.value(expr.ty, expr.constant));
        self.nested(format_args!("{operation} : {precision}{ty}{value}"), |printer| {
            expr.for_each_child(|child| printer.expr(child));
        });
    }
}
