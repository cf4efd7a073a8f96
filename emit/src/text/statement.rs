//! The statements of `main` as a tree, and its printing: `else if` chains and the headers of loops.

use std::fmt::Write;

use base::with_stack;

use super::expr::Expr;

/// Deeper blocks are indented no further, so that the text stays in proportion to the shader.
const MOST_INDENTS: usize = 40;

pub enum Statement {
    /// Without its semicolon.
    Line(String),
    Break,
    Continue,
    /// The first arm runs when the condition is true.
    If(Expr, [Vec<Statement>; 2]),
    Loop(Loop),
}

pub struct Loop {
    /// The first and last clauses of a `for`.
    pub counter: Option<(String, String)>,
    /// Without one, only a `break` ends the loop.
    pub test: Option<Expr>,
    pub body: Vec<Statement>,
}

pub fn print(out: &mut String, statements: &[Statement], depth: usize) {
    for statement in statements {
        indent(out, depth);
        match statement {
            Statement::Line(text) => out.extend([text, ";"]),
            Statement::Break => *out += "break;",
            Statement::Continue => *out += "continue;",
            Statement::If(condition, arms) => print_branches(out, condition, arms, depth),
            Statement::Loop(repeat) => print_loop(out, repeat, depth),
        }
        out.push('\n');
    }
}

fn indent(out: &mut String, depth: usize) {
    out.extend(std::iter::repeat_n("    ", depth.min(MOST_INDENTS)));
}

fn print_block(out: &mut String, statements: &[Statement], depth: usize) {
    *out += " {\n";
    with_stack(|| print(out, statements, depth + 1));
    indent(out, depth);
    out.push('}');
}

fn print_branches<'s>(out: &mut String, mut condition: &'s Expr, mut arms: &'s [Vec<Statement>; 2], depth: usize) {
    loop {
        let (test, taken, otherwise) = match arms {
            [first, second] if first.is_empty() => (&condition.prefix("!"), second, first),
            [first, second] => (condition, first, second),
        };
        _ = write!(out, "if ({test})");
        print_block(out, taken, depth);
        match &otherwise[..] {
            [] => return,
            [Statement::If(next, next_arms)] => (condition, arms) = (next, next_arms),
            _ => {
                *out += " else";
                return print_block(out, otherwise, depth);
            }
        }
        *out += " else ";
    }
}

fn print_loop(out: &mut String, repeat: &Loop, depth: usize) {
    _ = match (&repeat.counter, &repeat.test) {
        (Some((start, step)), Some(test)) => write!(out, "for ({start}; {test}; {step})"),
        (Some((start, step)), None) => write!(out, "for ({start}; ; {step})"),
        (None, Some(test)) => write!(out, "while ({test})"),
        (None, None) => write!(out, "while (true)"),
    };
    print_block(out, &repeat.body, depth);
}
