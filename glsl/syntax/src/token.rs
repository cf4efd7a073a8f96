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
    /// Nearly every word fits in an integer, which hashes and compares without a loop.
    short: FxHashMap<u128, u32>,
    long: FxHashMap<&'a str, u32>,
}

/// The first `length` bytes of `text`, if they fit. No word holds a NUL, so padding with it is unambiguous.
#[inline]
fn short_key(text: &[u8], length: usize) -> Option<u128> {
    let unused_bits = 8 * 16_usize.checked_sub(length)?;
    let bytes = text.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|at| *text.get(at).unwrap_or(&0)));
    Some(u128::from_le_bytes(bytes) & u128::MAX >> unused_bits)
}

impl<'a> Symbols<'a> {
    /// Sized so that a typical source of `bytes` never grows it.
    pub fn for_source(bytes: usize) -> Self {
        let capacity = (48 + bytes / 40).min(896);
        Self {
            names: Vec::with_capacity(capacity),
            short: FxHashMap::with_capacity_and_hasher(capacity, Default::default()),
            long: FxHashMap::default(),
        }
    }

    /// The symbol of the word that is the first `length` bytes of `text`, and whether it is new.
    #[inline(always)]
    pub fn intern(&mut self, text: &'a str, length: usize) -> (u32, bool) {
        let next = self.names.len() as u32;
        let symbol = match short_key(text.as_bytes(), length) {
            Some(key) => *self.short.entry(key).or_insert(next),
            None => *self.long.entry(&text[..length]).or_insert(next),
        };
        if symbol == next {
            self.names.push(&text[..length]);
        }
        (symbol, symbol == next)
    }
}
