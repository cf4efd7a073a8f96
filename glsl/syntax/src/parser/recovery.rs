//! Finds the syntax errors after the first, by mending the tokens and parsing again.
//!
//! The `!` rules of LALRPOP would make every parser symbol four times as large for valid shaders too, and they search
//! the whole stack for each token that they drop.

use std::ops::Range;

use base::{Diagnostic, Diagnostics, Order, Span};
use bumpalo::Bump;
use lalrpop_util::ParseError;

use super::builder::Builder;
use super::errors::Explainer;
use super::{Class, Terminal, grammar};
use crate::keywords::Word;

const MOST_ERRORS: usize = 20;
/// Bounds the time spent on a huge shader.
const MOST_TOKENS_PARSED: usize = 10_000_000;

#[cold]
pub fn report_all(
    mut terminals: Vec<Terminal>,
    words: &[Word],
    explainer: &Explainer<'_>,
    permissive: bool,
    diagnostics: &mut Diagnostics,
) {
    let mut found: Vec<Diagnostic> = Vec::new();
    let (mut arena, mut mended_up_to, mut parsed) = (Bump::new(), 0, 0);
    loop {
        arena.reset();
        let mut builder = Builder::new(&arena, words, explainer.names, explainer.language, permissive);
        let mut taken = 0;
        let result = grammar::UnitParser::new().parse(&mut builder, terminals.iter().copied().inspect(|_| taken += 1));
        parsed += taken;
        let failure = match result {
            Err(ParseError::UnrecognizedToken { expected, .. }) => Some((taken - 1, expected)),
            Err(ParseError::UnrecognizedEof { expected, .. }) => Some((terminals.len(), expected)),
            _ => None,
        };
        // An error in what was just mended, or at the end after others, is most likely an echo.
        let is_new = |&(at, _): &(usize, _)| found.is_empty() || (mended_up_to..terminals.len()).contains(&at);
        if let Some((at, expected)) = failure.filter(is_new) {
            let open_block = innermost_open_brace(&terminals[..at]);
            let lacks_semicolon = explainer.lacks_semicolon(&terminals, at, &expected);
            found.push(explainer.explain(&terminals, at, &expected, open_block));
            if at < terminals.len() && found.len() < MOST_ERRORS && parsed < MOST_TOKENS_PARSED {
                let (range, class) = match lacks_semicolon {
                    true => (at..at, Class::Semicolon),
                    false => (statement_around(&terminals, at, open_block.is_some()), Class::Skipped),
                };
                mended_up_to = range.start + 1 + usize::from(lacks_semicolon);
                let patch = Terminal { class, ..terminals[at] };
                terminals.splice(range, [patch]);
                continue;
            }
        }
        found.extend(builder.diagnostics.into_vec());
        found.order_by_key(|diagnostic| diagnostic.span.start);
        return found.into_iter().for_each(|diagnostic| diagnostics.push(diagnostic));
    }
}

fn innermost_open_brace(terminals: &[Terminal]) -> Option<Span> {
    let mut depth = 0;
    let is_open = |terminal: &&Terminal| {
        depth += i32::from(terminal.class == Class::CloseBrace) - i32::from(terminal.class == Class::OpenBrace);
        depth < 0
    };
    terminals.iter().rfind(is_open).map(|brace| brace.span)
}

/// Where the statement that holds `terminals[at]` starts, and how many parentheses of a `for` are open at `at`.
pub fn statement_start(terminals: &[Terminal], at: usize) -> (usize, u32) {
    let (mut start, mut in_for) = (0, 0);
    for index in 0..at {
        in_for = for_depth_after(terminals, index, in_for);
        if in_for == 0
            && matches!(
                terminals[index].class,
                Class::Semicolon | Class::OpenBrace | Class::CloseBrace | Class::Skipped
            )
        {
            start = index + 1;
        }
    }
    (start, in_for)
}

fn for_depth_after(terminals: &[Terminal], index: usize, depth: u32) -> u32 {
    match terminals[index].class {
        Class::OpenParen if depth > 0 || (index > 0 && terminals[index - 1].class == Class::For) => depth + 1,
        Class::CloseParen => depth.saturating_sub(1),
        Class::OpenBrace | Class::CloseBrace => 0,
        _ => depth,
    }
}

/// The statement, member or declaration that holds `terminals[at]`, with any blocks that belong to it.
fn statement_around(terminals: &[Terminal], at: usize, in_block: bool) -> Range<usize> {
    let (start, mut in_for) = statement_start(terminals, at);
    let class = |index: usize| terminals.get(index).map(|terminal| terminal.class);
    let mut braces = 0_u32;
    for (index, terminal) in terminals.iter().enumerate().skip(at) {
        in_for = for_depth_after(terminals, index, in_for);
        let goes_on = match terminal.class {
            Class::CloseBrace if braces == 0 => return start..index + usize::from(!in_block),
            Class::OpenBrace => {
                braces += 1;
                true
            }
            Class::CloseBrace => {
                braces -= 1;
                let ends_declaration =
                    class(index + 1) == Some(Class::Name) && class(index + 2) == Some(Class::Semicolon);
                braces > 0 || ends_declaration || matches!(class(index + 1), Some(Class::Else | Class::Semicolon))
            }
            Class::Semicolon => braces > 0 || in_for > 0 || class(index + 1) == Some(Class::Else),
            _ => true,
        };
        if !goes_on {
            return start..index + 1;
        }
    }
    start..terminals.len()
}
