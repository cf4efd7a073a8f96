//! `#if` and its relatives, and skipping the text that they leave out.

use base::{Code, Diagnostic, Span};

use super::Preprocessor;
use crate::lexer::Kind;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Taking,
    /// No branch has been taken yet.
    Seeking,
    Finished,
    /// The whole conditional is inside skipped text.
    Ignored,
}

#[derive(Clone, Copy)]
pub struct Conditional {
    state: State,
    span: Span,
    else_span: Option<Span>,
}

impl Preprocessor<'_, '_> {
    /// Carries out one of the six directives, then skips whatever text it leaves out.
    pub(super) fn conditional(&mut self, name: &str, span: Span) {
        self.step_conditional(name, span);
        let start = self.is_skipping().then(|| self.file.last_range().end);
        while self.is_skipping()
            && let Some(hash) = self.file.skip_to_directive()
        {
            let name = self.file.next();
            if name.kind == Kind::Name {
                let scratch_length = self.scratch.len();
                self.step_conditional(self.file.slice(), hash.to(name.span));
                self.scratch.truncate(scratch_length);
            }
        }
        self.skipped.extend(start.map(|start| self.file.span_of(start..self.file.last_range().end)));
    }

    fn is_skipping(&self) -> bool {
        self.conditionals.last().is_some_and(|innermost| innermost.state != State::Taking)
    }

    fn step_conditional(&mut self, name: &str, span: Span) {
        match name {
            "if" | "ifdef" | "ifndef" => {
                let state = if self.is_skipping() { State::Ignored } else { self.test(name, span) };
                self.conditionals.push(Conditional { state, span, else_span: None });
            }
            "elif" | "else" | "endif" if self.conditionals.len() == self.file.outer_conditionals => {
                self.read_line();
                self.error(span, format!("`#{name}` has no `#if` before it"));
            }
            "elif" | "else" | "endif" => {
                let Some(mut open) = self.conditionals.pop() else { return };
                if name != "elif" && open.state != State::Ignored {
                    let extra = self.read_line();
                    self.refuse_tokens(extra);
                }
                if name == "endif" {
                    return;
                }
                if let Some(earlier) = open.else_span {
                    let error = Diagnostic::error(Code::Preprocessor, span, format!("`#{name}` cannot follow `#else`"));
                    self.report(error.with_label(earlier, "the `#else` is here"));
                }
                open.state = match open.state {
                    State::Seeking if name == "else" => State::Taking,
                    State::Seeking => self.test(name, span),
                    State::Taking | State::Finished => State::Finished,
                    State::Ignored => State::Ignored,
                };
                open.else_span = open.else_span.or((name == "else").then_some(span));
                self.conditionals.push(open);
            }
            _ => {}
        }
    }

    /// After an error no branch is taken, so that none adds errors of its own.
    fn test(&mut self, name: &str, span: Span) -> State {
        let holds = if matches!(name, "if" | "elif") {
            let line = self.read_line();
            self.in_condition = true;
            let values = self.evaluate(line, span, 1);
            self.in_condition = false;
            values.map(|values| values[0] != 0)
        } else {
            self.read_macro_name(span).map(|token| self.tested_macro(token).is_some() == (name == "ifdef"))
        };
        holds.map_or(State::Finished, |holds| if holds { State::Taking } else { State::Seeking })
    }

    /// Reports the conditionals that the current file leaves open.
    pub(super) fn close_conditionals(&mut self) {
        while self.conditionals.len() > self.file.outer_conditionals
            && let Some(open) = self.conditionals.pop()
        {
            self.error(open.span, "this conditional has no `#endif`");
        }
    }
}
