//! The GLSL ES preprocessor and parser: from text to a syntax tree.
//!
//! Internal to glsl-compile: nothing here is a stable interface.

pub mod ast;
mod device;
pub mod edit;
mod keywords;
mod lexer;
mod literal;
mod options;
mod parser;
mod preprocessor;
#[cfg(test)]
mod tests;
mod token;
mod webgl;

use base::{Diagnostics, SourceMap};
use bumpalo::Bump;
pub use device::{Answer, Device, FRAGMENT_HIGHP};
pub use options::{IncludeRequest, IncludedFile, Includer, MacroOption, Options, Surrounding};
pub use parser::parse as parse_preprocessed;
pub use preprocessor::{COMMAND_LINE, Preprocessed, preprocess};

/// Preprocesses and parses one shader, adding it and its includes to `sources`. `None` means that errors stopped it.
pub fn parse<'a>(
    arena: &'a Bump,
    sources: &mut SourceMap,
    name: &str,
    text: &str,
    options: &Options<'_>,
    diagnostics: &mut Diagnostics,
) -> Option<ast::TranslationUnit<'a>> {
    let input = preprocess(arena, sources, name, text, options, diagnostics)?;
    parse_preprocessed(arena, &input, options.permissive, sources, diagnostics)
}
