//! Tokens, and the table of their spellings.

use std::ops::Range;

use base::Span;
use rustc_hash::FxHashMap;

use crate::lexer::Kind;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    /// Whether white space or a comment comes before it.
    pub spaced: bool,
    /// [`Self::FROZEN`], and in the other bits 0 or else one more than [`Self::body_number`].
    pub history: u16,
    /// A symbol, unless the kind says otherwise.
    pub value: u32,
    /// A token of a macro's body has the span of the macro's use.
    pub span: Span,
}

const _: () = assert!(size_of::<Token>() == 16);

impl Token {
    const FROZEN: u16 = 1 << 15;
    /// The history of a token that `##` made, or that is past the count of those in macros' bodies.
    pub const UNTRACED: u16 = Self::FROZEN - 1;

    #[inline]
    pub fn new(kind: Kind, value: u32, span: Span) -> Self {
        Self { kind, spaced: false, history: 0, value, span }
    }

    /// Whether it is the name of a macro inside its own replacement, which must never be replaced again.
    #[inline]
    pub fn is_frozen(self) -> bool {
        self.history & Self::FROZEN != 0
    }

    #[inline]
    pub fn freeze(&mut self) {
        self.history |= Self::FROZEN;
    }

    /// Whether its span is that of a macro's use, and not its own text.
    pub fn is_from_macro(self) -> bool {
        self.history & !Self::FROZEN != 0
    }

    /// Its place among the tokens of all the macros' bodies.
    pub fn body_number(self) -> Option<usize> {
        let number = self.history & !Self::FROZEN;
        (1..Self::UNTRACED).contains(&number).then(|| usize::from(number) - 1)
    }

    #[inline]
    pub fn set_body_number(&mut self, number: usize) {
        self.history = (number + 1).min(Self::UNTRACED.into()) as u16;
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

/// For each length, the bits of a key that a word of that length fills.
static KEY_MASKS: [u128; 17] = {
    let (mut masks, mut length) = ([0; 17], 1);
    while length < masks.len() {
        masks[length] = masks[length - 1] << 8 | 0xff;
        length += 1;
    }
    masks
};

/// A word of `text`, if it fits. No word holds a NUL, so padding with it is unambiguous.
#[inline(always)]
fn short_key(text: &str, word: Range<usize>) -> Option<u128> {
    let (mask, rest) = (KEY_MASKS.get(word.len())?, &text.as_bytes()[word.start..]);
    Some(u128::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(|| padded(rest))) & mask)
}

#[cold]
fn padded(end_of_text: &[u8]) -> [u8; 16] {
    let mut bytes = [0; 16];
    bytes[..end_of_text.len()].copy_from_slice(end_of_text);
    bytes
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

    /// The symbol of a word of `text`, if it has one.
    #[inline(always)]
    pub fn find(&self, text: &str, word: Range<usize>) -> Option<u32> {
        match short_key(text, word.clone()) {
            Some(key) => self.short.get(&key).copied(),
            None => self.find_long(&text[word]),
        }
    }

    #[inline(never)]
    fn find_long(&self, word: &str) -> Option<u32> {
        self.long.get(word).copied()
    }

    /// Gives a symbol to a word that has none.
    #[inline]
    pub fn add(&mut self, text: &'a str, word: Range<usize>) -> u32 {
        let (symbol, name) = (self.names.len() as u32, &text[word.clone()]);
        match short_key(text, word) {
            Some(key) => self.short.insert(key, symbol),
            None => self.long.insert(name, symbol),
        };
        self.names.push(name);
        symbol
    }
}
