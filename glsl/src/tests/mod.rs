//! The tests of the checker and linker.

mod rules;
mod trees;

use base::{Diagnostics, Dialect, SourceMap, Stage};
use bumpalo::Bump;

use crate::Options;
use crate::tree::Shader;

/// Parses and checks a source. `None` means that it has a syntax error.
fn compile<'a>(
    arena: &'a Bump,
    source: &str,
    (stage, dialect): (Stage, Dialect),
    options: &Options<'_>,
    diagnostics: &mut Diagnostics,
) -> Option<Shader<'a>> {
    let parsing =
        syntax::Options { dialect, takes_desktop: true, permissive: options.permissive, ..syntax::Options::new(stage) };
    let unit = syntax::parse(arena, &mut SourceMap::default(), "test", source, &parsing, diagnostics)?;
    Some(crate::check(arena, &unit, options, diagnostics))
}
