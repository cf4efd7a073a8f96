//! The words and punctuation of one line.

use super::fields::{self, Fields};

pub type Parsed<T> = Result<T, String>;

const PUNCTUATION: [char; 8] = [':', ',', '(', ')', '[', ']', '{', '}'];

#[derive(Clone, Copy)]
pub struct Tokens<'t>(&'t str);

impl<'t> Tokens<'t> {
    pub fn new(line: &'t str) -> Self {
        Self(line)
    }

    /// The next token; empty at the end of the line or at a `//` comment. Quotes hold a word together.
    pub fn next(&mut self) -> &'t str {
        let rest = self.0.trim_start();
        let mut is_quoted = false;
        let ends_word = |character: char| {
            is_quoted ^= character == '"';
            !is_quoted && (character.is_whitespace() || PUNCTUATION.contains(&character))
        };
        let length = if rest.starts_with("//") { 0 } else { rest.find(ends_word).map_or(rest.len(), |at| at.max(1)) };
        let (token, rest) = rest.split_at(length);
        self.0 = rest;
        token
    }

    pub fn peek(&self) -> &'t str {
        Self(self.0).next()
    }

    pub fn take(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.next();
        }
        is_next
    }

    /// The next token, as `read` understands it; `what` describes it for the error.
    pub fn read<T>(&mut self, what: &str, read: impl FnOnce(&'t str) -> Option<T>) -> Parsed<T> {
        let token = self.next();
        read(token).ok_or_else(|| match token {
            "" => format!("expected {what} before the end of the line"),
            _ => format!("expected {what}, found `{token}`"),
        })
    }

    pub fn expect(&mut self, expected: &str) -> Parsed<()> {
        self.read(&format!("`{expected}`"), |token| (token == expected).then_some(()))
    }

    pub fn end(&mut self) -> Parsed<()> {
        self.read("the end of the line", |token| token.is_empty().then_some(()))
    }

    /// One or more items with commas between.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Takes words for as long as they are fields.
    pub fn fields(&mut self, mut fields: Fields) {
        while fields::read(&mut fields, self.peek()) {
            self.next();
        }
    }
}
