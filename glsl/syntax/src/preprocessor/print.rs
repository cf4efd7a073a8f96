//! Preprocessed text. It compiles like the source, and each token keeps its line number.

use std::fmt::Write;

use base::{SourceMap, Span};
use logos::Logos;

use super::{Mark, Preprocessed};
use crate::lexer::Kind;

/// Past this many blank lines, a `#line` takes their place.
const LONGEST_GAP: u32 = 1000;

struct Printer<'s> {
    sources: &'s SourceMap,
    text: String,
    /// The number of the line being written.
    line: u32,
    has_jumped: bool,
}

impl Preprocessed<'_> {
    pub fn to_text(&self, sources: &SourceMap) -> String {
        let text = self.language.version.directive() + "\n";
        let mut printer = Printer { sources, text, line: 2, has_jumped: false };
        let mut marks = self.marks.iter().peekable();
        let mut last = "";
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
            let text = token.text(&self.names);
            if !printer.move_to(token.span) && (token.spaced || would_merge(last, text)) {
                printer.text.push(' ');
            }
            printer.text.push_str(text);
            last = text;
        }
        printer.end_line();
        printer.text
    }
}

/// A macro can bring tokens together that must not be written as one.
fn would_merge(left: &str, right: &str) -> bool {
    let joined = [left, right].concat();
    let mut lexer = Kind::lexer(&joined);
    lexer.next();
    lexer.span() != (0..left.len())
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
        if self.has_jumped || !(self.line..self.line + LONGEST_GAP).contains(&line) {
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
