//! Preprocessed text. It compiles like the source, and each token keeps its line number.

use std::fmt::Write;

use base::{SourceMap, Span, Version};

use super::{Mark, Preprocessed};
use crate::lexer::Kind;
use crate::token::Token;

struct Printer<'s> {
    sources: &'s SourceMap,
    text: String,
    /// The number of the line being written.
    line: u32,
    has_jumped: bool,
}

impl Preprocessed<'_> {
    pub fn to_text(&self, sources: &SourceMap) -> String {
        let profile = if self.language.version == Version::Es100 { "" } else { " es" };
        let text = format!("#version {}{profile}\n", self.language.version.number());
        let mut printer = Printer { sources, text, line: 2, has_jumped: false };
        let mut marks = self.marks.iter().peekable();
        let mut last: Option<Token> = None;
        for index in 0..=self.tokens.len() {
            while let Some(&(_, mark)) = marks.next_if(|mark| mark.0 == index) {
                printer.end_line();
                match mark {
                    Mark::Jump => printer.has_jumped = true,
                    Mark::Directive(name, rest, span) => {
                        printer.move_to(span);
                        printer.text.push_str(format!("#{name} {rest}").trim_end());
                        printer.end_line();
                    }
                }
            }
            let Some(&token) = self.tokens.get(index) else { break };
            if !printer.move_to(token.span) && last.is_some_and(|last| needs_space(last, token)) {
                printer.text.push(' ');
            }
            printer.text.push_str(token.text(&self.names));
            last = Some(token);
        }
        printer.end_line();
        printer.text
    }
}

/// Tokens that a macro brought together must not run into one.
fn needs_space(left: Token, right: Token) -> bool {
    use Kind::*;
    let stands_alone = |kind| matches!(kind, OpenParen | CloseParen | OpenBracket | CloseBracket | Comma | Semicolon);
    let were_adjacent = left.span.end == right.span.start && !left.substituted && !right.substituted;
    right.spaced || !(were_adjacent || stands_alone(left.kind) || stands_alone(right.kind))
}

impl Printer<'_> {
    fn end_line(&mut self) {
        if !self.text.ends_with('\n') {
            self.text.push('\n');
            self.line += 1;
        }
    }

    /// Moves down to the line of `span`, and says whether it is the first thing there.
    fn move_to(&mut self, span: Span) -> bool {
        let (line, _) = self.sources.line_and_source_string(span.start).unwrap_or((self.line, 0));
        if line > self.line {
            self.end_line();
        }
        if !self.text.ends_with('\n') {
            return false;
        }
        if self.has_jumped || line < self.line {
            _ = writeln!(self.text, "#line {line}");
        } else {
            self.text.extend((self.line..line).map(|_| '\n'));
        }
        (self.line, self.has_jumped) = (line, false);
        let excerpt = self.sources.excerpt(Span { end: span.start, ..span }).map_or("", |excerpt| excerpt.text);
        self.text.push_str(&excerpt[..excerpt.len() - excerpt.trim_start_matches([' ', '\t']).len()]);
        true
    }
}
