//! Tokens, and the table of their spellings.

use base::Span;
use rustc_hash::FxHashMap;

use crate::lexer::Kind;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    /// Whether white space or a comment comes before it.
    pub spaced: bool,
    /// Set on the name of a macro inside its own replacement, which must never be replaced again.
    pub frozen: bool,
    /// A symbol, unless the kind says otherwise.
    pub value: u32,
    /// A token of a macro's body has the span of the macro's use.
    pub span: Span,
}

const _: () = assert!(size_of::<Token>() == 16);

impl Token {
    #[inline]
    pub fn new(kind: Kind, value: u32, span: Span) -> Self {
        Self { kind, spaced: false, frozen: false, value, span }
    }

    #[inline]
    pub fn index(self) -> usize {
        self.value as usize
    }

    pub fn text<'a>(self, names: &[&'a str]) -> &'a str {
        if self.kind.is_word() { names[self.index()] } else { self.kind.spelling() }
    }
}

/// Numbers are interned with the names, so that each distinct one is converted once.
pub struct Symbols<'a> {
    pub names: Vec<&'a str>,
    ids: FxHashMap<&'a str, u32>,
}

impl<'a> Symbols<'a> {
    /// Sized so that a typical source of `bytes` never grows it.
    pub fn for_source(bytes: usize) -> Self {
        let capacity = (48 + bytes / 40).min(2048);
        Self {
            names: Vec::with_capacity(capacity),
            ids: FxHashMap::with_capacity_and_hasher(capacity, Default::default()),
        }
    }

    #[inline]
    pub fn find(&self, text: &str) -> Option<u32> {
        self.ids.get(text).copied()
    }

    pub fn add(&mut self, text: &'a str) -> u32 {
        let id = self.names.len() as u32;
        self.names.push(text);
        self.ids.insert(text, id);
        id
    }
}
