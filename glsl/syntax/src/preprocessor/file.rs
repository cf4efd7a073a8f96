//! One file being read, and the scans of its text that need no tokens.

use std::ops::Range;

use base::{Span, line_ending_length};
use bumpalo::Bump;
use logos::{Lexer, Logos};

use crate::lexer::{Annotations, Kind, block_comment_length, line_length};
use crate::token::Token;

#[derive(Clone)]
pub struct File<'a> {
    pub name: &'a str,
    /// How many conditionals were open when the file began.
    pub outer_conditionals: usize,
    lexer: Lexer<'a, Kind>,
    /// The offset of the first byte in the source map.
    start: u32,
    at_line_start: bool,
    /// A byte that [`Self::line_start`] was asked about, and its answer.
    known_line: (usize, usize),
}

impl<'a> File<'a> {
    pub fn new(name: &'a str, text: &'a str, start: u32, outer_conditionals: usize) -> Self {
        Self { name, outer_conditionals, lexer: Kind::lexer(text), start, at_line_start: true, known_line: (0, 0) }
    }

    /// The next token, without its symbol.
    #[inline(always)]
    pub fn next(&mut self) -> Token {
        let last_end = self.lexer.span().end;
        // Most gaps are one space. Stepping over it without a branch spares the lexer a second dispatch.
        self.lexer.bump(usize::from(self.text().as_bytes().get(last_end) == Some(&b' ')));
        let mut kind = self.lexer.next().map_or(Kind::End, |kind| kind.unwrap_or(Kind::Stray));
        if kind == Kind::Hash && self.at_line_start {
            kind = Kind::Directive;
        }
        let range = self.lexer.span();
        let spaced = range.start != last_end || self.at_line_start;
        self.at_line_start = kind == Kind::Newline;
        let span = Span { start: self.start + range.start as u32, end: self.start + range.end as u32 };
        Token { spaced, ..Token::new(kind, 0, span) }
    }

    /// The text of the last token.
    #[inline]
    pub fn slice(&self) -> &'a str {
        self.lexer.slice()
    }

    /// Where the last token lies in [`Self::text`].
    #[inline]
    pub fn last_range(&self) -> Range<usize> {
        self.lexer.span()
    }

    #[inline]
    pub fn text(&self) -> &'a str {
        self.lexer.source()
    }

    pub fn span_of(&self, bytes: Range<usize>) -> Span {
        Span { start: self.start + bytes.start as u32, end: self.start + bytes.end as u32 }
    }

    pub fn take_annotations(&mut self) -> Annotations {
        std::mem::take(&mut self.lexer.extras)
    }

    /// Where the line that holds `byte` starts. Each call must ask about a later byte.
    pub fn line_start(&mut self, byte: usize) -> usize {
        let (from, known) = self.known_line;
        let ending = memchr::memrchr2(b'\n', b'\r', &self.text().as_bytes()[from..byte]);
        self.known_line = (byte, ending.map_or(known, |at| from + at + 1));
        self.known_line.1
    }

    /// Moves forward to a byte of the text.
    pub fn skip_to(&mut self, byte: usize) {
        self.lexer.bump(byte - self.lexer.span().end);
        self.at_line_start = false;
    }

    /// Moves past the `#` of the next directive and returns its span, or else moves to the end.
    pub fn skip_to_directive(&mut self) -> Option<Span> {
        let (text, from) = (self.text(), self.lexer.span().end);
        let found = find_directive(&text.as_bytes()[from..], self.at_line_start).map(|at| from + at);
        self.skip_to(found.map_or(text.len(), |at| at + 1));
        found.map(|at| self.span_of(at..at + 1))
    }

    /// Takes the `"name"` or `<name>` that comes next on the line, with its delimiters.
    pub fn take_quoted(&mut self, or_angle_brackets: bool) -> Option<&'a str> {
        let rest = self.lexer.remainder().trim_start_matches([' ', '\t']);
        let close = match rest.as_bytes().first()? {
            b'"' => '"',
            b'<' if or_angle_brackets => '>',
            _ => return None,
        };
        let length = rest[1..line_length(rest.as_bytes())].find(close)? + 2;
        self.skip_to(self.text().len() - rest.len() + length);
        Some(&rest[..length])
    }
}

/// The first `#` that is outside comments and has only blanks and comments before it on its line.
fn find_directive(text: &[u8], mut at_line_start: bool) -> Option<usize> {
    let mut from = 0;
    loop {
        let at = from + memchr::memchr2(b'#', b'/', &text[from..])?;
        let before = text[from..at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t' | 0x0b | 0x0c));
        at_line_start = before.map_or(at_line_start, |byte| matches!(byte, b'\n' | b'\r'));
        from = match &text[at..] {
            [b'#', ..] if at_line_start => return Some(at),
            [b'/', b'/', rest @ ..] => at + 2 + line_length(rest),
            [b'/', b'*', rest @ ..] => at + 2 + block_comment_length(rest)?,
            _ => {
                at_line_start = false;
                at + 1
            }
        };
    }
}

/// The pieces of `text` between each `\` that ends a line, with its line ending, and the next.
fn pieces(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut from) = (text.as_bytes(), 0);
    let continuations = memchr::memchr_iter(b'\\', bytes).filter(|&at| line_ending_length(&bytes[at + 1..]) > 0);
    continuations.chain([text.len()]).map(move |end| {
        let next = end + 1 + line_ending_length(bytes.get(end + 1..).unwrap_or_default());
        std::mem::replace(&mut from, next)..end
    })
}

/// The bytes before the first white space.
fn word_length(text: &str) -> usize {
    text.find([' ', '\t', '\n', '\r']).unwrap_or(text.len())
}

/// Removes each `\` that ends a line, with the line ending. As many spaces are added at the next white space, so every
/// later token keeps its offset.
pub fn join_lines<'a>(arena: &'a Bump, text: &'a str) -> &'a str {
    let mut pieces = pieces(text).peekable();
    if pieces.peek() == Some(&(0..text.len())) {
        return text;
    }
    let mut joined = bumpalo::collections::String::with_capacity_in(text.len(), arena);
    for piece in pieces {
        let (word, rest) = text[piece.clone()].split_at(word_length(&text[piece.clone()]));
        joined.push_str(word);
        if !rest.is_empty() {
            joined.extend(std::iter::repeat_n(' ', piece.start + word.len() - joined.len()));
            joined.push_str(rest);
        }
    }
    joined.into_bump_str()
}

/// What [`join_lines`] moves: the new offset of each run of text that follows a continuation, and its old bytes.
pub fn moved_words(text: &str) -> impl Iterator<Item = (usize, Range<usize>)> {
    let mut joined_length = 0;
    pieces(text).filter_map(move |piece| {
        let (to, word) = (joined_length, piece.start..piece.start + word_length(&text[piece.clone()]));
        joined_length = if word == piece { to + word.len() } else { piece.end };
        (to != word.start && !word.is_empty()).then_some((to, word))
    })
}
