//! The parser: from preprocessed tokens to the syntax tree.

mod builder;
mod errors;
mod expression;
mod recovery;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    grammar,
    "/parser/grammar.rs"
);

use std::hint::select_unpredictable;

use base::{Diagnostics, ExtensionSet, Language, SourceMap, Span};
use bumpalo::Bump;

use self::builder::Builder;
use crate::ast::{Identifier, Symbol, TranslationUnit};
use crate::keywords::{self, Word};
use crate::lexer::Kind;
use crate::literal;
use crate::preprocessor::Preprocessed;
use crate::token::Token;

/// The terminals of the grammar, in its order. Operators that parse alike share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Name,
    Literal,
    Type,
    Qualifier,
    Precision,
    Binary,
    Sign,
    Prefix,
    Step,
    Assign,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Dot,
    Comma,
    Semicolon,
    Question,
    Colon,
    If,
    Else,
    For,
    While,
    Do,
    Switch,
    Case,
    Default,
    Break,
    Continue,
    Discard,
    Return,
    Struct,
    DefaultPrecision,
    Layout,
    Skipped,
    Invalid,
}

#[derive(Clone, Copy, Debug)]
pub struct Terminal {
    class: Class,
    kind: Kind,
    symbol: u32,
    span: Span,
}

impl Terminal {
    #[inline]
    fn new(token: Token, word_classes: &[Class]) -> Self {
        // Looked up without a branch, which would be mispredicted for every other token.
        let as_word = word_classes.get(token.index()).unwrap_or(&Class::Invalid);
        let class = *select_unpredictable(token.kind.is_word(), as_word, &PUNCTUATOR_CLASSES[token.kind as usize]);
        Self { class, kind: token.kind, symbol: token.value, span: token.span }
    }

    #[inline]
    fn index(self) -> usize {
        self.symbol as usize
    }

    #[inline]
    fn identifier(self) -> Identifier {
        Identifier { symbol: Symbol(self.symbol), span: self.span }
    }
}

static PUNCTUATOR_CLASSES: [Class; 256] = {
    let (mut classes, mut kinds) = ([Class::Invalid; 256], Kind::PUNCTUATORS);
    while let [kind, rest @ ..] = kinds {
        classes[*kind as usize] = punctuator_class(*kind);
        kinds = rest;
    }
    classes
};

const fn punctuator_class(kind: Kind) -> Class {
    match kind {
        Kind::OpenParen => Class::OpenParen,
        Kind::CloseParen => Class::CloseParen,
        Kind::OpenBracket => Class::OpenBracket,
        Kind::CloseBracket => Class::CloseBracket,
        Kind::OpenBrace => Class::OpenBrace,
        Kind::CloseBrace => Class::CloseBrace,
        Kind::Dot => Class::Dot,
        Kind::Comma => Class::Comma,
        Kind::Semicolon => Class::Semicolon,
        Kind::Question => Class::Question,
        Kind::Colon => Class::Colon,
        Kind::Assign => Class::Assign,
        Kind::Plus | Kind::Minus => Class::Sign,
        Kind::Bang | Kind::Tilde => Class::Prefix,
        Kind::Increment | Kind::Decrement => Class::Step,
        Kind::Hash | Kind::Paste => Class::Invalid,
        _ => Class::Binary,
    }
}

fn meaning(spelling: &str, language: &Language) -> Word {
    match spelling.as_bytes()[0] {
        b'a'..=b'z' | b'_' => keywords::find(spelling).map_or(Word::Name, |keyword| keyword.meaning(language)),
        b'A'..=b'Z' => Word::Name,
        b'0'..=b'9'
            if language.has(base::feature::LONG_INTEGERS)
                && let Some((is_signed, halves)) = literal::long(spelling) =>
        {
            Word::Long(is_signed, halves)
        }
        b'"' if spelling.len() > 1 && language.has(base::feature::PRINTING) => Word::Text,
        b'0'..=b'9' | b'.' => literal::value(spelling, language).map_or(Word::Invalid, |it| Word::Literal(it.0, it.1)),
        _ => Word::Invalid,
    }
}

fn word_class(word: &Word) -> Class {
    match *word {
        Word::Name => Class::Name,
        Word::Keyword(class) => class,
        Word::Type(_) | Word::Type32(_) => Class::Type,
        Word::Qualifier(_) => Class::Qualifier,
        Word::Precision(_) => Class::Precision,
        Word::Literal(..) | Word::Long(..) | Word::Text => Class::Literal,
        Word::Invalid => Class::Invalid,
    }
}

/// Warns at the first use of each keyword or literal that owes its meaning to an extension set to `warn`.
#[cold]
fn warn_of_extension_words(input: &Preprocessed<'_>, words: &[Word], diagnostics: &mut Diagnostics) {
    let unwarned = input.language.extensions.without(input.warned_extensions);
    let mut is_seen = vec![false; words.len()];
    for token in input.tokens.iter().filter(|token| token.kind.is_word()) {
        let index = token.index();
        let is_meant_with = |more: &[_]| {
            let extensions = unwarned.union(ExtensionSet::of(more));
            meaning(input.names[index], &Language { extensions, ..input.language }) == words[index]
        };
        if !std::mem::replace(&mut is_seen[index], true)
            && !is_meant_with(&[])
            && let Some(extension) = input.warned_extensions.iter().find(|&extension| is_meant_with(&[extension]))
        {
            diagnostics.push(extension.use_warning(token.span));
        }
    }
}

/// `None` means that errors were reported.
pub fn parse<'a>(
    arena: &'a Bump,
    input: &Preprocessed<'a>,
    permissive: bool,
    sources: &SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<TranslationUnit<'a>> {
    let names = &*arena.alloc_slice_copy(&input.names);
    let words = &*arena.alloc_slice_fill_iter(names.iter().map(|name| meaning(name, &input.language)));
    let classes = &*arena.alloc_slice_fill_iter(words.iter().map(word_class));
    let terminals = input.tokens.iter().map(|&token| Terminal::new(token, classes));
    let mut builder = Builder::new(arena, words, names, input.language, permissive);
    if grammar::UnitParser::new().parse(&mut builder, terminals.clone()).is_err() {
        let explainer = errors::Explainer { language: input.language, names, sources };
        recovery::report_all(terminals.collect(), words, &explainer, permissive, diagnostics);
        return None;
    }
    if input.warned_extensions != ExtensionSet::NONE {
        warn_of_extension_words(input, words, diagnostics);
    }
    let is_valid = !builder.diagnostics.has_errors();
    builder.diagnostics.into_vec().into_iter().for_each(|diagnostic| diagnostics.push(diagnostic));
    is_valid.then(|| TranslationUnit {
        language: input.language,
        warned_extensions: input.warned_extensions,
        names,
        declarations: builder.declarations.into_bump_slice(),
        pragmas: input.pragmas,
        end: input.tokens.last().map_or(Span { start: 1, end: 1 }, |last| last.span),
    })
}
