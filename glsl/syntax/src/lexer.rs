//! Splits text into preprocessing tokens. Keywords are only names here.

use std::ops::Range;

use logos::{Filter, Lexer, Logos, Skip};

/// The comments met so far that may stand for a pragma, as bytes of the text.
pub type Annotations = Vec<Range<usize>>;

macro_rules! kinds {
    ($($punctuator:ident = $spelling:tt,)*) => {
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
        #[logos(extras = Annotations)]
        #[logos(skip r"[ \t\x0b\x0c]+")]
        #[logos(skip("//", skip_line_comment))]
        pub enum Kind {
            #[regex("[A-Za-z_][A-Za-z0-9_]*")]
            Name,
            /// Takes in any letters that follow, so that `1x` is one bad number and `x` is not replaced.
            #[regex(r"([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-][0-9]+)?([A-Za-z_][A-Za-z0-9_]*)?")]
            Number,
            /// A character outside the language, or a whole string.
            #[token("\"", take_string)]
            // As one token, so that a line of these is not searched for a closing quote from each.
            #[token("\\\"")]
            Stray,
            $(#[token($spelling)] $punctuator,)*
            #[regex(r"[\r\n][ \t\r\n]*")]
            Newline,
            /// Seen only in version 1.00; later versions join lines before lexing.
            #[regex(r"\\(\r\n?|\n\r?)")]
            Continuation,
            #[token("/*", skip_block_comment)]
            UnclosedComment,
            /// A `#` that starts a line.
            Directive,
            /// In a macro's body: the parameter whose index is the token's value.
            Parameter,
            /// Follows the replacement of the macro that is the token's value.
            EndOfMacro,
            /// Ends a file, or a run of tokens that is expanded on its own.
            End,
        }

        impl Kind {
            pub const PUNCTUATORS: &[Self] = &[$(Self::$punctuator),*];

            /// The text of a punctuator.
            pub const fn spelling(self) -> &'static str {
                match self { $(Self::$punctuator => $spelling,)* _ => "" }
            }
        }
    };
}

kinds! {
    OpenParen = "(", CloseParen = ")", OpenBracket = "[", CloseBracket = "]", OpenBrace = "{", CloseBrace = "}",
    Dot = ".", Comma = ",", Semicolon = ";", Question = "?", Colon = ":", Hash = "#", Paste = "##",
    Plus = "+", Minus = "-", Bang = "!", Tilde = "~", Increment = "++", Decrement = "--",
    Star = "*", Slash = "/", Percent = "%", ShiftLeft = "<<", ShiftRight = ">>",
    Less = "<", Greater = ">", LessEqual = "<=", GreaterEqual = ">=", Equal = "==", NotEqual = "!=",
    Ampersand = "&", Caret = "^", Bar = "|", And = "&&", Xor = "^^", Or = "||",
    Assign = "=", PlusAssign = "+=", MinusAssign = "-=", StarAssign = "*=", SlashAssign = "/=", PercentAssign = "%=",
    ShiftLeftAssign = "<<=", ShiftRightAssign = ">>=", AmpersandAssign = "&=", CaretAssign = "^=", BarAssign = "|=",
}

impl Kind {
    /// Whether a token of this kind has a symbol for its text.
    #[inline]
    pub fn is_word(self) -> bool {
        matches!(self, Self::Name | Self::Number | Self::Stray)
    }

    #[inline]
    pub fn is_punctuator(self) -> bool {
        matches!(Self::PUNCTUATORS, &[first, .., last] if (first as u8..=last as u8).contains(&(self as u8)))
    }

    /// How tightly a binary operator binds; 0 for every other token.
    #[inline]
    pub const fn precedence(self) -> u8 {
        match self {
            Self::Star | Self::Slash | Self::Percent => 11,
            Self::Plus | Self::Minus => 10,
            Self::ShiftLeft | Self::ShiftRight => 9,
            Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual => 8,
            Self::Equal | Self::NotEqual => 7,
            Self::Ampersand => 6,
            Self::Caret => 5,
            Self::Bar => 4,
            Self::And => 3,
            Self::Xor => 2,
            Self::Or => 1,
            _ => 0,
        }
    }
}

/// The bytes up to the end of the line.
pub fn line_length(text: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

/// The bytes that follow a `/*`, up to and including the `*/`.
pub fn block_comment_length(text: &[u8]) -> Option<usize> {
    // Banners are made of stars, so the slash is the rarer of the two.
    memchr::memchr_iter(b'/', text).find(|&at| at > 0 && text[at - 1] == b'*').map(|at| at + 1)
}

/// A quote that its line does not close stands alone.
fn take_string(lexer: &mut Lexer<'_, Kind>) {
    let mut is_escaped = false;
    let end = lexer.remainder().bytes().position(|byte| {
        let ends = matches!(byte, b'\n' | b'\r') || byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    });
    if let Some(end) = end.filter(|&end| lexer.remainder().as_bytes()[end] == b'"') {
        lexer.bump(end + 1);
    }
}

fn skip_line_comment(lexer: &mut Lexer<'_, Kind>) -> Skip {
    lexer.bump(line_length(lexer.remainder().as_bytes()));
    note_annotation(lexer);
    Skip
}

fn skip_block_comment(lexer: &mut Lexer<'_, Kind>) -> Filter<()> {
    let rest = lexer.remainder().as_bytes();
    let length = block_comment_length(rest);
    lexer.bump(length.unwrap_or(rest.len()));
    if length.is_none() {
        return Filter::Emit(());
    }
    note_annotation(lexer);
    Filter::Skip
}

fn note_annotation(lexer: &mut Lexer<'_, Kind>) {
    let text = lexer.slice().as_bytes()[2..].trim_ascii_start();
    if text.starts_with(b"range") || text.starts_with(b"nowarn") {
        lexer.extras.push(lexer.span());
    }
}
