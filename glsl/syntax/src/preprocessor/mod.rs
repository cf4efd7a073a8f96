//! The preprocessor: from text to a vector of tokens, with every macro replaced.

mod conditional;
mod directive;
mod expand;
mod expression;
mod extension;
mod file;
mod include;
mod macros;
mod outline;
mod print;
mod shadertoy;
mod version;

use std::ops::Range;

use base::{Code, Diagnostic, Diagnostics, Extension, ExtensionSet, Language, SourceMap, Span, Version, limits};
use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use rustc_hash::FxHashSet;

use self::conditional::Conditional;
use self::extension::with_implied;
use self::file::File;
pub(crate) use self::file::moved_words;
pub use self::include::COMMAND_LINE;
pub(crate) use self::macros::Definition;
use self::macros::Macro;
pub(crate) use self::shadertoy::SHADERTOY;
use crate::Options;
use crate::ast::Pragma;
use crate::lexer::Kind;
use crate::token::{Symbols, Token};

#[derive(Clone)]
pub struct Preprocessed<'a> {
    pub language: Language,
    pub warned_extensions: ExtensionSet,
    pub names: Vec<&'a str>,
    pub(crate) tokens: Vec<Token>,
    pub pragmas: &'a [Pragma<'a>],
    /// What the text form keeps besides tokens, each with the number of tokens before it.
    marks: &'a [(usize, Mark<'a>)],
    pub(crate) definitions: &'a [Definition<'a>],
    /// The operands of each `##`.
    pub(crate) pasted: &'a [Token],
    /// The text that conditionals leave out.
    pub(crate) skipped: &'a [Span],
    /// Where a condition first names `GL_FRAGMENT_PRECISION_HIGH`, and the number of tokens before that.
    pub(crate) highp_test: Option<(Span, usize)>,
}

#[derive(Clone, Copy)]
enum Mark<'a> {
    /// A directive's name and the rest of its line.
    Directive(&'static str, &'a str, Span),
    /// The next token's line does not follow from the last one's.
    Jump,
}

struct Preprocessor<'a, 'p> {
    arena: &'a Bump,
    options: &'p Options<'p>,
    sources: &'p mut SourceMap,
    diagnostics: &'p mut Diagnostics,
    /// Its extensions are only those that are named, until the end.
    language: Language,
    warned_extensions: ExtensionSet,
    /// Where the `#` of the `#version` in force is.
    version_at: Option<u32>,

    file: File<'a>,
    /// The files that wait for an `#include` to end.
    suspended: Vec<File<'a>>,
    included_once: FxHashSet<&'a str>,
    source_bytes: usize,
    includes: usize,
    conditionals: ArenaVec<'a, Conditional>,

    symbols: Symbols<'a>,
    /// Indexed by symbol.
    macros: ArenaVec<'a, Option<&'a Macro<'a>>>,
    /// Tokens to read before the file's next, last first.
    pending: ArenaVec<'a, Token>,
    /// A stack of runs of tokens: directive lines and macro arguments.
    scratch: ArenaVec<'a, Token>,
    macro_tokens: usize,
    expansion_depth: u32,
    /// Whether `defined` is an operator.
    in_condition: bool,
    stopped: bool,
    /// Errors after which the tokens are still what the author meant, so that the later phases can run.
    harmless_errors: usize,

    output: Vec<Token>,
    pragmas: ArenaVec<'a, Pragma<'a>>,
    marks: ArenaVec<'a, (usize, Mark<'a>)>,
    definitions: ArenaVec<'a, Definition<'a>>,
    pasted: ArenaVec<'a, Token>,
    skipped: ArenaVec<'a, Span>,
    highp_test: Option<(Span, usize)>,
}

/// `None` means that errors were reported, after which the tokens would mislead.
pub fn preprocess<'a>(
    arena: &'a Bump,
    sources: &mut SourceMap,
    name: &str,
    text: &str,
    options: &Options<'_>,
    diagnostics: &mut Diagnostics,
) -> Option<Preprocessed<'a>> {
    let errors_before = diagnostics.error_count();
    let mut preprocessor = Preprocessor {
        arena,
        options,
        sources,
        diagnostics,
        language: Language {
            stage: options.stage,
            version: Version::Es100,
            dialect: options.dialect,
            extensions: ExtensionSet::NONE,
        },
        warned_extensions: ExtensionSet::NONE,
        version_at: None,
        file: File::new("", "", 0, 0),
        suspended: Vec::new(),
        included_once: FxHashSet::default(),
        source_bytes: 0,
        includes: 0,
        conditionals: ArenaVec::new_in(arena),
        symbols: Symbols::for_source(text.len()),
        macros: ArenaVec::with_capacity_in(128, arena),
        pending: ArenaVec::new_in(arena),
        scratch: ArenaVec::with_capacity_in(32, arena),
        macro_tokens: 0,
        expansion_depth: 0,
        in_condition: false,
        stopped: false,
        harmless_errors: 0,
        output: Vec::with_capacity((text.len() / 3).min(1 << 20)),
        pragmas: ArenaVec::new_in(arena),
        marks: ArenaVec::new_in(arena),
        definitions: ArenaVec::new_in(arena),
        pasted: ArenaVec::new_in(arena),
        skipped: ArenaVec::new_in(arena),
        highp_test: None,
    };
    preprocessor.open_main_file(name, text);
    preprocessor.run();
    preprocessor.check_fragment_highp();
    let Preprocessor {
        mut language,
        warned_extensions,
        symbols,
        output,
        pragmas,
        marks,
        definitions,
        pasted,
        skipped,
        highp_test,
        harmless_errors,
        ..
    } = preprocessor;
    let without_warning = with_implied(language.extensions.without(warned_extensions));
    language.extensions = with_implied(language.extensions);
    let warned_extensions = language.extensions.without(without_warning);
    if options.webgl.is_some() && language.version == Version::Es100 {
        // WebGL allows some of them, and says later which.
        language.extensions = language.extensions.union(ExtensionSet::of(&[Extension::NonConstantGlobalInitializers]));
    }
    let preprocessed = (diagnostics.error_count() == errors_before + harmless_errors).then(|| Preprocessed {
        language,
        warned_extensions,
        names: symbols.names,
        tokens: output,
        pragmas: pragmas.into_bump_slice(),
        marks: marks.into_bump_slice(),
        definitions: definitions.into_bump_slice(),
        pasted: pasted.into_bump_slice(),
        skipped: skipped.into_bump_slice(),
        highp_test,
    })?;
    options.webgl.into_iter().for_each(|webgl| crate::webgl::check_words(&preprocessed, webgl, diagnostics));
    Some(preprocessed)
}

impl<'a> Preprocessor<'a, '_> {
    fn run(&mut self) {
        loop {
            let mut token = if self.pending.is_empty() { self.copy_plain_tokens() } else { self.next() };
            let kind = token.kind;
            match kind {
                Kind::Name if self.macros[token.index()].is_some() && self.replace(&mut token) => {}
                Kind::Newline => {}
                Kind::Directive => self.directive(token.span),
                Kind::End if self.close_file() => {}
                Kind::End => return,
                _ if self.output.len() == limits::TOKENS => {
                    self.pass_limit(token.span, "the shader has too many tokens", limits::TOKENS);
                }
                _ => self.output.push(token),
            }
        }
    }

    /// Copies tokens from the file to the output, and returns the first that needs more than that. This is the hottest
    /// loop; on its own it keeps a token in registers.
    #[inline(never)]
    fn copy_plain_tokens(&mut self) -> Token {
        loop {
            let Token { kind, spaced, span, .. } = self.file.next();
            let (value, is_plain) = match kind {
                _ if kind.is_word() => {
                    let symbol = self.intern_last(span);
                    (symbol, self.macros[symbol as usize].is_none())
                }
                _ if kind.is_punctuator() => (0, true),
                Kind::Newline => continue,
                _ => return self.lex_past_fault(Token::new(kind, 0, span)),
            };
            if !is_plain || self.output.len() == limits::TOKENS {
                return Token { spaced, ..Token::new(kind, value, span) };
            }
            self.output.push(Token { spaced, ..Token::new(kind, value, span) });
        }
    }

    /// The next token, before any replacement.
    #[inline(always)]
    fn next(&mut self) -> Token {
        while let Some(token) = self.pending.pop() {
            if token.kind != Kind::EndOfMacro {
                return token;
            }
            if let Some(finished) = self.macros[token.index()] {
                finished.is_being_replaced.set(false);
            }
        }
        loop {
            let token = self.lex();
            if token.kind != Kind::Newline {
                return token;
            }
        }
    }

    /// The next token of the file.
    #[inline(always)]
    fn lex(&mut self) -> Token {
        let mut token = self.file.next();
        if token.kind.is_word() {
            token.value = self.intern_last(token.span);
        } else if matches!(token.kind, Kind::Continuation | Kind::UnclosedComment) {
            return self.lex_past_fault(token);
        }
        token
    }

    /// Returns `token`, or if it stands for a fault, the next that does not.
    #[inline(never)]
    fn lex_past_fault(&mut self, mut token: Token) -> Token {
        while self.report_lexical_fault(token) {
            token = self.file.next();
        }
        if token.kind.is_word() {
            token.value = self.intern_last(token.span);
        }
        Token { spaced: true, ..token }
    }

    /// Whether `token` is one that only stands for a fault.
    fn report_lexical_fault(&mut self, token: Token) -> bool {
        let first = |length| Span { start: token.span.start, end: token.span.start + length };
        match token.kind {
            Kind::UnclosedComment => {
                self.stop(Diagnostic::error(Code::Syntax, first(2), "this comment is never closed"))
            }
            Kind::Continuation => {
                let error = Diagnostic::error(
                    Code::LineContinuation,
                    first(1),
                    "GLSL ES 1.00 cannot continue a line with `\\`",
                );
                // Browsers take it.
                self.report(error.tolerated(self.options.permissive || self.options.webgl.is_some()));
            }
            _ => return false,
        }
        true
    }

    /// The symbol of the word that was just lexed.
    #[inline(always)]
    fn intern_last(&mut self, span: Span) -> u32 {
        self.intern(self.file.text(), self.file.last_range(), span)
    }

    /// The symbol of a word of `text`.
    #[inline(always)]
    fn intern(&mut self, text: &'a str, word: Range<usize>, span: Span) -> u32 {
        self.symbols.find(text, word.clone()).unwrap_or_else(|| self.meet_word(text, word, span))
    }

    #[inline(never)]
    fn meet_word(&mut self, text: &'a str, word: Range<usize>, span: Span) -> u32 {
        if word.len() > limits::TOKEN_LENGTH {
            self.pass_limit(span, "this name or number has too many characters", limits::TOKEN_LENGTH);
        }
        let predefined = macros::predefined(&text[word.clone()], &self.language)
            .filter(|_| !self.platform_lacks(&text[word.clone()]));
        self.macros.push(predefined.map(|it| &*self.arena.alloc(it)));
        self.symbols.add(text, word)
    }

    fn text(&self, token: Token) -> &'a str {
        token.text(&self.symbols.names)
    }

    #[cold]
    fn report(&mut self, diagnostic: Diagnostic) {
        // What follows a stop is only its echo.
        if !self.stopped {
            self.diagnostics.push(diagnostic);
        }
        if self.diagnostics.error_count() >= Diagnostics::MOST_KEPT {
            self.discard_input();
        }
    }

    #[cold]
    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(Code::Preprocessor, span, message));
    }

    /// Reports a fault that shipped shaders often have.
    #[cold]
    fn tolerate(&mut self, error: Diagnostic) {
        self.report(error.tolerated(self.options.permissive));
    }

    #[cold]
    fn stop(&mut self, error: Diagnostic) {
        self.report(error);
        self.discard_input();
    }

    #[cold]
    fn pass_limit(&mut self, span: Span, what: &str, limit: usize) {
        self.stop(Diagnostic::error(Code::Limit, span, format!("{what}: the limit is {limit}")));
    }

    /// Makes every later token an end of file.
    fn discard_input(&mut self) {
        self.stopped = true;
        self.pending.clear();
        self.suspended.clear();
        self.file.skip_to(self.file.text().len());
    }
}
