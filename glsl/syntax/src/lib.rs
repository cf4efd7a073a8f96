//! The GLSL ES preprocessor and parser: from text to a syntax tree.
//!
//! Internal to glsl-compile: nothing here is a stable interface.

pub mod ast;
mod options;

use base::{Diagnostic, Diagnostics, SourceMap, Span};
use bumpalo::Bump;
pub use options::{IncludeRequest, IncludedFile, Includer, MacroOption, Options};

/// Preprocesses and parses one shader, adding it and its includes to `sources`. `None` means errors were reported.
pub fn parse<'a>(
    _arena: &'a Bump,
    _sources: &mut SourceMap,
    _name: &str,
    _text: &str,
    _options: &Options<'_>,
    diagnostics: &mut Diagnostics,
) -> Option<ast::TranslationUnit<'a>> {
    diagnostics.push(Diagnostic::error("unsupported", Span::NONE, "there is no parser yet"));
    None
}
