//! The tokens of a shader-library file.

use crate::formats::{Malformed, malformed};

#[derive(Debug, PartialEq)]
pub enum Token<'t> {
    /// A name, a number or one character of punctuation.
    Word(&'t str),
    String(String),
    /// Text between pairs of quotation marks.
    Source(String),
    End,
}

pub struct Tokens<'t> {
    next: Token<'t>,
    next_line: usize,
    rest: &'t str,
    rest_line: usize,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Result<Self, Malformed> {
        let mut tokens = Self { next: Token::End, next_line: 1, rest: text, rest_line: 1 };
        tokens.advance()?;
        Ok(tokens)
    }

    pub fn peek(&self) -> &Token<'t> {
        &self.next
    }

    /// Where the next token starts.
    pub fn line(&self) -> usize {
        self.next_line
    }

    fn take(&mut self, length: usize) -> &'t str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.rest_line += taken.matches('\n').count();
        taken
    }

    /// Gives the token that was next.
    fn advance(&mut self) -> Result<Token<'t>, Malformed> {
        self.take(self.rest.len() - self.rest.trim_start().len());
        while self.rest.starts_with('#') {
            let after_comment = self.rest.split_once('\n').map_or("", |(_, rest)| rest).trim_start();
            self.take(self.rest.len() - after_comment.len());
        }
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.';
        let word_length = |text: &str| text.find(|c| !is_in_word(c)).unwrap_or(text.len());
        // The end of the file is reported on the line of the last token.
        self.next_line = if self.rest.is_empty() { self.next_line } else { self.rest_line };
        let token = match self.rest.chars().next() {
            None => Token::End,
            Some(_) if self.rest.starts_with("\"\"") => Token::Source(unindent(&self.quoted("\"\"")?)),
            Some('"') => Token::String(self.quoted("\"")?),
            Some('\'') => Token::String(self.quoted("'")?),
            Some(first) => {
                let mut length = word_length(self.rest).max(first.len_utf8());
                let (word, after) = self.rest.split_at(length);
                if first.is_ascii_digit() && word.ends_with(['e', 'E']) && after.starts_with(['+', '-']) {
                    length += 1 + word_length(&after[1..]);
                }
                Token::Word(self.take(length))
            }
        };
        Ok(std::mem::replace(&mut self.next, token))
    }

    fn quoted(&mut self, quote: &str) -> Result<String, Malformed> {
        self.take(quote.len());
        let mut text = String::new();
        while !self.rest.starts_with(quote) {
            let mut characters = self.rest.chars();
            match (characters.next(), characters.next()) {
                (None, _) => return malformed(self.next_line, format!("this {quote} is never closed")),
                (Some('\\'), Some(escaped)) => {
                    text.push(match escaped {
                        'n' => '\n',
                        't' => '\t',
                        other => other,
                    });
                    self.take(1 + escaped.len_utf8());
                }
                (Some('"' | '\'' | '\\'), _) => text += self.take(1),
                _ => text += self.take(self.rest.find(['"', '\'', '\\']).unwrap_or(self.rest.len())),
            }
        }
        self.take(quote.len());
        Ok(text)
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Result<T, Malformed> {
        let found = match self.next {
            Token::Word(word) => &format!("`{word}`"),
            Token::String(_) => "a string",
            Token::Source(_) => "a shader",
            Token::End => "the end of the file",
        };
        malformed(self.next_line, format!("expected {wanted}, found {found}"))
    }

    pub fn eat(&mut self, word: &str) -> Result<bool, Malformed> {
        if self.next == Token::Word(word) { self.advance().map(|_| true) } else { Ok(false) }
    }

    pub fn expect(&mut self, word: &str) -> Result<(), Malformed> {
        if self.eat(word)? { Ok(()) } else { self.unexpected(&format!("`{word}`")) }
    }

    pub fn parsed<T>(&mut self, wanted: &str, parse: impl FnOnce(&'t str) -> Option<T>) -> Result<T, Malformed> {
        let parsed = if let Token::Word(word) = self.next { parse(word) } else { None };
        let Some(parsed) = parsed else { return self.unexpected(wanted) };
        self.advance().map(|_| parsed)
    }

    pub fn word(&mut self, wanted: &str) -> Result<&'t str, Malformed> {
        self.parsed(wanted, Some)
    }

    pub fn string(&mut self) -> Result<String, Malformed> {
        let Token::String(text) = &mut self.next else { return self.unexpected("a string") };
        let text = std::mem::take(text);
        self.advance().map(|_| text)
    }

    pub fn source(&mut self) -> Result<String, Malformed> {
        let Token::Source(text) = &mut self.next else { return self.unexpected("a shader between \"\" and \"\"") };
        let text = std::mem::take(text);
        self.advance().map(|_| text)
    }

    /// One or more items.
    pub fn list<T>(
        &mut self,
        [open, separator, close]: [&str; 3],
        item: impl Fn(&mut Self) -> Result<T, Malformed>,
    ) -> Result<Vec<T>, Malformed> {
        self.expect(open)?;
        let mut items = vec![item(self)?];
        while self.eat(separator)? {
            items.push(item(self)?);
        }
        self.expect(close).map(|()| items)
    }
}

/// Drops the line break after the opening quotes, and the first line's indentation from every line. A line that
/// continues a token depends on this.
fn unindent(text: &str) -> String {
    let width = |c: char| if c == '\t' { 4 } else { 1 };
    let text = text.replace("\r\n", "\n");
    let text = text.trim_start_matches(' ');
    let text = text.strip_prefix('\n').unwrap_or(text);
    let indentation: usize = text.chars().take_while(char::is_ascii_whitespace).map(width).sum();
    let strip = |line| {
        let mut removed = 0;
        str::trim_start_matches(line, |c| {
            let is_removed = matches!(c, ' ' | '\t') && removed < indentation;
            removed += width(c);
            is_removed
        })
    };
    text.split_inclusive('\n').map(strip).collect()
}
