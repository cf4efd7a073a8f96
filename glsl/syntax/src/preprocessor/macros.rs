//! Macro definitions: `#define`, `#undef` and the predefined ones.

use std::cell::Cell;
use std::ops::Range;

use base::{Code, Diagnostic, Dialect, Extension, Language, Span, Version};
use rustc_hash::FxHashMap;

use super::{COMMAND_LINE, Preprocessor};
use crate::device::{FRAGMENT_HIGHP, is_up_to_device};
use crate::lexer::Kind;
use crate::token::Token;

#[derive(Clone, Copy)]
pub enum Replacement<'a> {
    Tokens(&'a [Token]),
    Number(u32),
    Line,
    SourceString,
}

pub struct Macro<'a> {
    /// Their symbols; `None` for a macro that takes no parentheses.
    pub parameters: Option<&'a [u32]>,
    pub replacement: Replacement<'a>,
    /// The first `##` of the body, until its use has been reported.
    pub unreported_paste: Cell<Option<Span>>,
    pub has_paste: bool,
    pub is_being_replaced: Cell<bool>,
    /// Its name in the `#define`; [`Span::NONE`] if it is predefined.
    pub span: Span,
}

/// One `#define`, for tracing a token back to its text.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub name: Token,
    pub body: &'a [Token],
    /// The [`Token::body_number`] of the first token of the body.
    pub first_number: usize,
}

impl<'a> Macro<'a> {
    fn new(parameters: Option<&'a [u32]>, replacement: Replacement<'a>, paste: Option<Span>, span: Span) -> Self {
        let (unreported_paste, has_paste) = (Cell::new(paste), paste.is_some());
        Self { parameters, replacement, unreported_paste, has_paste, is_being_replaced: Cell::new(false), span }
    }

    /// Whether the two have the same parameters and tokens, with white space in the same places.
    fn is_same(&self, other: &Self) -> bool {
        let (Replacement::Tokens(a), Replacement::Tokens(b)) = (self.replacement, other.replacement) else {
            return false;
        };
        let key = |token: &Token| (token.kind, token.value, token.spaced);
        self.parameters == other.parameters && a.iter().map(key).eq(b.iter().map(key))
    }
}

/// Asked once for each distinct name, so that a shader pays only for the predefined macros that it mentions.
#[inline]
pub fn predefined(name: &str, language: &Language) -> Option<Macro<'static>> {
    let replacement = match name {
        _ if !name.starts_with(['G', '_', 'V']) => return None,
        "__LINE__" => Replacement::Line,
        "__FILE__" => Replacement::SourceString,
        "__VERSION__" => Replacement::Number(language.version.number()),
        "GL_ES" if language.version.is_es() => Replacement::Number(1),
        "GL_core_profile" if language.version >= Version::Core150 => Replacement::Number(1),
        FRAGMENT_HIGHP => Replacement::Number(1),
        "VULKAN" if language.dialect == Dialect::Vulkan => Replacement::Number(100),
        _ if Extension::from_name(name)?.exists_in(language.version) => Replacement::Number(1),
        _ => return None,
    };
    Some(Macro::new(None, replacement, None, Span::NONE))
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn define(&mut self, directive: Span) {
        let mut line = self.read_line();
        let Some(name) = self.expect_macro_name(line.clone(), directive) else { return };
        line.start += 1;
        let mut parameters = None;
        if self.scratch[line.clone()].first().is_some_and(|next| next.kind == Kind::OpenParen && !next.spaced) {
            let Some(symbols) = self.take_parameters(&mut line) else { return };
            parameters = Some(symbols);
        }
        let body = self.arena.alloc_slice_copy(&self.scratch[line]);
        if let Some(first) = body.first_mut() {
            first.spaced = false;
        }
        let first_number = self.definitions.last().map_or(0, |last| last.first_number + last.body.len());
        body.iter_mut().zip(first_number..).for_each(|(token, number)| token.set_body_number(number));
        let body = &*body;
        self.definitions.push(Definition { name, body, first_number });
        if let Some(edge) = [body.first(), body.last()].into_iter().flatten().find(|it| it.kind == Kind::Paste) {
            return self.error(edge.span, "`##` needs a token on each side");
        }
        let paste = body.iter().find(|token| token.kind == Kind::Paste).map(|token| token.span);
        let new = Macro::new(parameters, Replacement::Tokens(body), paste, name.span);
        let text = self.text(name);
        match self.macros[name.index()] {
            Some(old) if old.span.is_none() => self.error(name.span, format!("`{text}` is predefined")),
            _ if text.starts_with("GL_") => self.error(name.span, "macro names that start with `GL_` are reserved"),
            Some(old) if !old.is_same(&new) && self.file.name != COMMAND_LINE => {
                let message = format!("`{text}` is defined again with a different replacement");
                let error = Diagnostic::error(Code::Preprocessor, name.span, message);
                self.report(
                    error.with_label(old.span, "first defined here").with_help(format!("`#undef {text}` first")),
                );
            }
            _ => self.macros[name.index()] = Some(self.arena.alloc(new)),
        }
    }

    /// Takes `(a, b)` from the start of `line`, and marks the uses of each parameter in the rest.
    fn take_parameters(&mut self, line: &mut Range<usize>) -> Option<&'a [u32]> {
        let mut symbols = bumpalo::collections::Vec::new_in(self.arena);
        let mut indices = FxHashMap::default();
        let mut last = self.scratch[line.next()?];
        while last.kind != Kind::CloseParen {
            let token = line.next().map(|at| self.scratch[at]);
            let problem = match (last.kind, token.map(|token| token.kind)) {
                (Kind::OpenParen | Kind::Comma, Some(Kind::Name)) => {
                    symbols.push(token?.value);
                    indices.insert(token?.value, indices.len() as u32).map(|_| "two parameters have this name")
                }
                (Kind::OpenParen | Kind::Name, Some(Kind::CloseParen)) | (Kind::Name, Some(Kind::Comma)) => None,
                (Kind::Name, _) => Some("expected `,` or `)` in the macro's parameters"),
                _ => Some("expected the name of a parameter"),
            };
            last = token.unwrap_or(last);
            if let Some(message) = problem {
                self.error(last.span, message);
                return None;
            }
        }
        for token in self.scratch[line.clone()].iter_mut().filter(|token| token.kind == Kind::Name) {
            if let Some(&index) = indices.get(&token.value) {
                (token.kind, token.value) = (Kind::Parameter, index);
            }
        }
        Some(symbols.into_bump_slice())
    }

    /// The macro that a condition names. Asking for `VULKAN` may be what defines it.
    pub(super) fn tested_macro(&mut self, name: Token) -> Option<&'a Macro<'a>> {
        if self.text(name) == FRAGMENT_HIGHP {
            self.highp_test.get_or_insert((name.span, self.output.len()));
        }
        if self.macros[name.index()].is_none()
            && self.options.may_ask_for_vulkan
            && self.language.dialect != Dialect::Vulkan
            && self.language.version >= Version::Es310
            && self.text(name) == "VULKAN"
        {
            self.language.dialect = Dialect::Vulkan;
            self.macros[name.index()] = predefined("VULKAN", &self.language).map(|it| &*self.arena.alloc(it));
        }
        if let Some(device) = self.options.device
            && is_up_to_device(self.text(name), &self.language)
            && !self.platform_lacks(self.text(name))
        {
            let is_defined = device.test(self.language.stage, self.text(name), self.macros[name.index()].is_some());
            let one = || &*self.arena.alloc(Macro::new(None, Replacement::Number(1), None, Span::NONE));
            self.macros[name.index()] = is_defined.then(one);
        }
        self.macros[name.index()]
    }

    /// The first macro in a run of the scratch stack that the options define as nothing.
    pub(super) fn empty_option(&self, run: Range<usize>) -> Option<&'a str> {
        let is_empty_option = |definition: &Macro<'_>| {
            matches!(definition.replacement, Replacement::Tokens([]))
                && self.sources.file_and_offset(definition.span).is_some_and(|(file, _)| file == COMMAND_LINE)
        };
        let tokens = &self.scratch[run];
        let is_operand_of_defined =
            |at: usize| tokens[at.saturating_sub(2)..at].iter().any(|&it| self.text(it) == "defined");
        let mut names =
            tokens.iter().enumerate().filter(|&(at, it)| it.kind == Kind::Name && !is_operand_of_defined(at));
        names.find(|(_, name)| self.macros[name.index()].is_some_and(is_empty_option)).map(|(_, &name)| self.text(name))
    }

    pub(super) fn undefine(&mut self, directive: Span) {
        let Some(name) = self.read_macro_name(directive) else { return };
        if self.macros[name.index()].is_some_and(|old| old.span.is_none()) {
            return self.error(name.span, format!("`{}` is predefined, and cannot be undefined", self.text(name)));
        }
        self.macros[name.index()] = None;
    }
}
