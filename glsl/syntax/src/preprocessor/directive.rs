//! Reading a directive's line, and the directives that need no file of their own.

use std::ops::Range;

use base::{Code, Diagnostic, Span};

use super::{Mark, Preprocessor};
use crate::ast::{Pragma, PragmaKind};
use crate::lexer::Kind;
use crate::token::Token;

impl<'a> Preprocessor<'a, '_> {
    /// Carries out the directive that starts at `hash`.
    pub(super) fn directive(&mut self, hash: Span) {
        self.read_annotations();
        let name = self.file.next();
        if matches!(name.kind, Kind::Newline | Kind::End) {
            return;
        }
        let (span, scratch_length) = (hash.to(name.span), self.scratch.len());
        match self.file.slice() {
            "define" => self.define(span),
            "undef" => self.undefine(span),
            name @ ("if" | "ifdef" | "ifndef" | "elif" | "else" | "endif") => self.conditional(name, span),
            "pragma" => self.pragma(span),
            "extension" => self.extension(span),
            "version" => self.version(span),
            "include" => self.include(span),
            "line" => self.line(span),
            "error" => {
                let (text, span) = self.read_line_text(span);
                self.report(Diagnostic::error(Code::ErrorDirective, span, format!("#error {text}").trim_end()));
            }
            _ if self.report_lexical_fault(name) => {}
            unknown => {
                self.read_line_text(span);
                self.error(span, format!("unknown directive `#{unknown}`"));
            }
        }
        self.scratch.truncate(scratch_length);
    }

    /// Puts the rest of the line on the scratch stack.
    pub(super) fn read_line(&mut self) -> Range<usize> {
        let start = self.scratch.len();
        loop {
            let token = self.lex();
            if matches!(token.kind, Kind::Newline | Kind::End) {
                return start..self.scratch.len();
            }
            self.scratch.push(token);
        }
    }

    /// The rest of the line, with one space for each run of blanks and comments, and `directive` extended over it.
    pub(super) fn read_line_text(&mut self, mut directive: Span) -> (&'a str, Span) {
        let mut text = bumpalo::collections::String::with_capacity_in(64, self.arena);
        loop {
            let token = self.file.next();
            if matches!(token.kind, Kind::Newline | Kind::End) {
                return (text.into_bump_str(), directive);
            }
            if !self.report_lexical_fault(token) {
                if token.spaced && !text.is_empty() {
                    text.push(' ');
                }
                text.push_str(self.file.slice());
                directive = directive.to(token.span);
            }
        }
    }

    /// Reads a line that should hold only the name of a macro.
    pub(super) fn read_macro_name(&mut self, directive: Span) -> Option<Token> {
        let line = self.read_line();
        let name = self.expect_macro_name(line.clone(), directive)?;
        self.refuse_tokens(line.start + 1..line.end);
        Some(name)
    }

    pub(super) fn expect_macro_name(&mut self, line: Range<usize>, directive: Span) -> Option<Token> {
        let first = self.scratch[line].first().copied();
        let name = first.filter(|token| token.kind == Kind::Name);
        if name.is_none() {
            self.error(first.map_or(directive, |token| token.span), "expected the name of a macro");
        }
        name
    }

    pub(super) fn refuse_tokens(&mut self, extra: Range<usize>) {
        if let Some(span) = self.scratch[extra].iter().map(|token| token.span).reduce(Span::union) {
            self.tolerate(Diagnostic::error(Code::ExtraTokens, span, "unexpected text at the end of the directive"));
        }
    }

    fn pragma(&mut self, directive: Span) {
        let (text, span) = self.read_line_text(directive);
        let kind = match text.split([' ', '(']).next() {
            Some("once") => {
                self.included_once.insert(self.file.name);
                return;
            }
            Some("STDGL") if text.replace(' ', "") == "STDGLinvariant(all)" => PragmaKind::InvariantAll,
            Some("range") => parse_range(text).unwrap_or_else(|| {
                let warning = Diagnostic::warning(Code::MalformedPragma, span, "this range is ignored");
                self.report(warning.with_help("write `#pragma range(NAME, LO, HI)`, with LO at most HI"));
                PragmaKind::Other(text)
            }),
            _ => PragmaKind::Other(text),
        };
        self.pragmas.push(Pragma { kind, span });
        self.marks.push((self.output.len(), Mark::Directive("pragma", text, span)));
    }

    /// Takes each comment so far whose whole text is that of a `range` or `nowarn` pragma for that pragma.
    pub(super) fn read_annotations(&mut self) {
        for comment in self.file.take_annotations() {
            let whole = &self.file.text()[comment.clone()];
            let text = whole.strip_prefix("//").unwrap_or_else(|| &whole[2..whole.len() - 2]).trim();
            let mut span = self.file.span_of(comment.clone());
            let kind = match parse_range(text) {
                Some(range @ PragmaKind::Range { name, .. }) if name.split('.').all(is_name) => range,
                _ if is_nowarn(text) => {
                    let line = self.file.line_start(comment.start);
                    // A pragma silences the code that follows it, so one at the end of a line moves to its start.
                    if !self.file.text()[line..comment.start].trim_end().is_empty() {
                        span = self.file.span_of(line..line);
                    }
                    PragmaKind::Other(text)
                }
                _ => continue,
            };
            let pragma = Pragma { kind, span };
            if self.pragmas.last() != Some(&pragma) {
                self.pragmas.push(pragma);
            }
        }
    }

    /// `#line NUMBER`, then perhaps a source string number or a quoted file name.
    fn line(&mut self, directive: Span) {
        let start = self.scratch.len();
        let (mut name, mut last);
        loop {
            name = self.file.take_quoted(false);
            last = self.lex();
            if name.is_some() || matches!(last.kind, Kind::Newline | Kind::End) {
                break;
            }
            self.scratch.push(last);
        }
        if !matches!(last.kind, Kind::Newline | Kind::End) {
            self.read_line();
            return self.error(last.span, "unexpected text after the file name");
        }
        let Some(numbers) = self.evaluate(start..self.scratch.len(), directive, 2 - usize::from(name.is_some())) else {
            return;
        };
        if numbers.iter().any(|number| !(0..=i32::MAX.into()).contains(number)) {
            return self.error(directive, "the numbers of `#line` must be between 0 and 2147483647");
        }
        let (source_string, name) = (numbers.get(1).map(|&it| it as u32), name.map(|it| &it[1..it.len() - 1]));
        self.sources.renumber(last.span.start, numbers[0] as u32, source_string, name);
        self.marks.push((self.output.len(), Mark::Jump));
    }
}

pub(super) fn is_name(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && text.starts_with(|first: char| !first.is_ascii_digit())
}

fn is_nowarn(text: &str) -> bool {
    let arguments = text.strip_prefix("nowarn").map(str::trim_start);
    arguments.is_some_and(|arguments| arguments.is_empty() || arguments.starts_with('(') && arguments.ends_with(')'))
}

fn parse_range(text: &str) -> Option<PragmaKind<'_>> {
    let arguments = text.strip_prefix("range")?.trim_start().strip_prefix('(')?.strip_suffix(')')?;
    let mut parts = arguments.split(',').map(str::trim);
    let name = parts.next().filter(|name| !name.is_empty())?;
    let mut bound = || parts.next()?.replace(' ', "").trim_end_matches(['f', 'F', 'u', 'U']).parse::<f64>().ok();
    let (low, high) = (bound()?, bound()?);
    (low <= high && parts.next().is_none()).then_some(PragmaKind::Range { name, low, high })
}
