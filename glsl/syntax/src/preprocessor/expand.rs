//! Macro replacement. A replacement is pushed back onto the input and read again, so only arguments recurse.

use std::ops::Range;

use base::{Code, Diagnostic, Span, feature, limits, with_stack};
use logos::Logos;
use smallvec::SmallVec;

use super::Preprocessor;
use super::macros::{Macro, Replacement};
use crate::lexer::Kind;
use crate::token::Token;

/// Runs of the scratch stack.
struct Argument {
    written: Range<usize>,
    /// Made when the body first needs it.
    expanded: Option<Range<usize>>,
}

type Arguments = SmallVec<[Argument; 6]>;

impl<'a> Preprocessor<'a, '_> {
    /// Replaces the macro that `name` names, unless it stays as it is here.
    pub(super) fn replace(&mut self, name: &mut Token) -> bool {
        let Some(definition) = self.macros[name.index()].filter(|_| !name.is_frozen()) else { return false };
        if definition.is_being_replaced.get() {
            name.freeze();
            return false;
        }
        let place = || self.sources.line_and_source_string(name.span.end - 1).unwrap_or_default();
        let number = match definition.replacement {
            Replacement::Tokens(body) => return self.replace_with_body(*name, definition, body),
            Replacement::Number(number) => number,
            Replacement::Line => place().0,
            Replacement::SourceString => place().1,
        };
        *name = self.number_token(number, *name);
        false
    }

    fn number_token(&mut self, number: u32, replaced: Token) -> Token {
        let text = bumpalo::format!(in self.arena, "{}", number).into_bump_str();
        Token { kind: Kind::Number, value: self.intern(text, 0..text.len(), replaced.span), ..replaced }
    }

    fn replace_with_body(&mut self, name: Token, definition: &Macro<'a>, body: &[Token]) -> bool {
        let scratch_length = self.scratch.len();
        let (mut arguments, mut span) = (Arguments::new(), name.span);
        if definition.parameters.is_some() {
            let next = self.next();
            if next.kind != Kind::OpenParen {
                self.pending.push(next);
                return false;
            }
            let Some(close) = self.read_arguments(name, definition, &mut arguments) else {
                self.scratch.truncate(scratch_length);
                return true;
            };
            span = span.union(close);
        }
        let replacement = self.substitute(definition, body, &mut arguments, span);
        if !self.stopped {
            if let Some(first) = self.scratch[replacement.clone()].first_mut() {
                first.spaced = name.spaced;
            }
            // A directive among the arguments may have changed what the name means.
            if let Some(current) = self.macros[name.index()] {
                current.is_being_replaced.set(true);
            }
            self.pending.push(Token::new(Kind::EndOfMacro, name.value, span));
            self.pending.extend(self.scratch[replacement].iter().rev());
        }
        self.scratch.truncate(scratch_length);
        true
    }

    /// Reads up to the closing parenthesis, and returns its span.
    fn read_arguments(&mut self, name: Token, definition: &Macro<'a>, arguments: &mut Arguments) -> Option<Span> {
        let (mut start, mut depth) = (self.scratch.len(), 0);
        let close = loop {
            let mut token = self.next();
            match token.kind {
                Kind::Comma | Kind::CloseParen if depth == 0 => {
                    arguments.push(Argument { written: start..self.scratch.len(), expanded: None });
                    start = self.scratch.len();
                    if token.kind == Kind::CloseParen {
                        break token.span;
                    }
                }
                Kind::Directive => self.directive(token.span),
                Kind::End => {
                    self.pending.push(token);
                    self.error(name.span, format!("the arguments of `{}` have no closing `)`", self.text(name)));
                    return None;
                }
                kind => {
                    depth = depth + u32::from(kind == Kind::OpenParen) - u32::from(kind == Kind::CloseParen);
                    if kind == Kind::Name && self.macros[token.index()].is_some_and(|it| it.is_being_replaced.get()) {
                        token.freeze();
                    }
                    self.scratch.push(token);
                }
            }
            self.spend(1, name.span);
        };
        let wanted = definition.parameters.map_or(0, <[u32]>::len);
        if wanted == 0 && matches!(&arguments[..], [only] if only.written.is_empty()) {
            arguments.clear();
        }
        if arguments.len() != wanted {
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!("`{}` takes {wanted} argument{plural}, not {}", self.text(name), arguments.len());
            let error = Diagnostic::error(Code::Preprocessor, name.span.union(close), message);
            self.report(error.with_label(definition.span, "defined here"));
            return None;
        }
        Some(close)
    }

    /// Builds the body with its arguments on the scratch stack.
    fn substitute(
        &mut self,
        definition: &Macro<'a>,
        body: &[Token],
        arguments: &mut Arguments,
        span: Span,
    ) -> Range<usize> {
        let is_paste = |at: usize| body.get(at).is_some_and(|token| token.kind == Kind::Paste);
        let is_pasted = |at: usize| definition.has_paste && (is_paste(at + 1) || is_paste(at.wrapping_sub(1)));
        if !arguments.is_empty() {
            for (_, token) in body.iter().enumerate().filter(|&(at, it)| it.kind == Kind::Parameter && !is_pasted(at)) {
                let argument = &mut arguments[token.index()];
                if argument.expanded.is_none() {
                    argument.expanded = Some(self.expand_run(argument.written.clone()));
                }
            }
        }
        if let Some(paste) = definition.unreported_paste.take().filter(|_| !self.language.has(feature::TOKEN_PASTING)) {
            let error = Diagnostic::error(Code::TokenPaste, paste, "GLSL ES has no `##` operator");
            self.tolerate(error.with_label(span, "the macro is used here"));
        }
        self.spend(body.len() + 1, span);
        let start = self.scratch.len();
        // Where the left operand of a `##` starts: an empty argument leaves nothing to paste to.
        let mut operand_start = start;
        for (at, &token) in body.iter().enumerate() {
            let end = self.scratch.len();
            match token.kind {
                _ if self.stopped => break,
                Kind::Paste => continue,
                Kind::Parameter => {
                    let Argument { written, expanded } = &arguments[token.index()];
                    let run = expanded.as_ref().filter(|_| !is_pasted(at)).unwrap_or(written).clone();
                    self.spend(run.len(), span);
                    for from in run.clone() {
                        let spaced = if from == run.start { token.spaced } else { self.scratch[from].spaced };
                        self.scratch.push(Token { spaced, ..self.scratch[from] });
                    }
                }
                _ => self.scratch.push(Token { span, ..token }),
            }
            if !is_paste(at.wrapping_sub(1)) {
                operand_start = end;
            } else if operand_start < end && end < self.scratch.len() {
                self.paste(end, span);
            }
        }
        start..self.scratch.len()
    }

    /// Joins the token at `right` on the scratch stack to the one before it.
    fn paste(&mut self, right: usize, span: Span) {
        let right_token = self.scratch.remove(right);
        let left_token = self.scratch[right - 1];
        self.pasted.extend([left_token, right_token]);
        let text = self.arena.alloc_str(&[self.text(left_token), self.text(right_token)].concat());
        self.spend(text.len(), span);
        let mut lexer = Kind::lexer(text);
        match lexer.next() {
            Some(Ok(kind)) if lexer.slice().len() == text.len() && kind != Kind::UnclosedComment => {
                let value = if kind.is_word() { self.intern(text, 0..text.len(), span) } else { 0 };
                self.scratch[right - 1] = Token { kind, value, span, history: Token::UNTRACED, ..left_token };
            }
            _ => self.error(span, format!("`##` makes `{text}`, which is not one token")),
        }
    }

    /// Replaces every macro in a run of the scratch stack, without reading past it. The result is a new run.
    pub(super) fn expand_run(&mut self, run: Range<usize>) -> Range<usize> {
        let tokens = &self.scratch[run.clone()];
        let may_change = |it: &Token| it.kind == Kind::Name && (self.in_condition || self.macros[it.index()].is_some());
        if self.stopped || !tokens.iter().any(may_change) {
            return run;
        }
        let span = tokens[0].span;
        self.pending.push(Token::new(Kind::End, 0, span));
        self.pending.extend(tokens.iter().rev());
        self.expansion_depth += 1;
        if self.expansion_depth > limits::PREPROCESSOR_DEPTH {
            self.pass_limit(span, "macro calls are nested too deeply", limits::PREPROCESSOR_DEPTH as usize);
        }
        let start = self.scratch.len();
        with_stack(|| {
            loop {
                let mut token = self.next();
                let kind = token.kind;
                match kind {
                    Kind::End => break,
                    Kind::Name if self.in_condition && self.text(token) == "defined" => self.defined(token),
                    Kind::Name if self.in_condition && self.tested_macro(token).is_none() => self.scratch.push(token),
                    Kind::Name if self.replace(&mut token) => {}
                    _ => self.scratch.push(token),
                }
            }
        });
        self.expansion_depth -= 1;
        start..self.scratch.len()
    }

    /// Takes the operand of `defined`, and puts the result on the scratch stack.
    fn defined(&mut self, operator: Token) {
        let parenthesized = self.next_if(Kind::OpenParen).is_some();
        match self.next_if(Kind::Name) {
            Some(name) if !parenthesized || self.next_if(Kind::CloseParen).is_some() => {
                let is_defined = self.tested_macro(name).is_some();
                let result = self.number_token(is_defined.into(), operator);
                self.scratch.push(result);
            }
            _ => self.error(operator.span, "expected `NAME` or `(NAME)` after `defined`"),
        }
    }

    fn next_if(&mut self, kind: Kind) -> Option<Token> {
        let token = self.next();
        if token.kind != kind {
            self.pending.push(token);
        }
        (token.kind == kind).then_some(token)
    }

    #[inline]
    fn spend(&mut self, tokens: usize, span: Span) {
        self.macro_tokens += tokens;
        if self.macro_tokens > limits::MACRO_TOKENS && !self.stopped {
            self.pass_limit(span, "macros expand to too many tokens", limits::MACRO_TOKENS);
        }
    }
}
