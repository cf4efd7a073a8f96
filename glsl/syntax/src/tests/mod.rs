mod errors;
mod grammar;
mod limits;
mod preprocessor;
mod words;

use base::{Diagnostics, SourceMap, Stage};
use bumpalo::Bump;

use crate::ast::TranslationUnit;
use crate::{IncludeRequest, IncludedFile, Options};

const FILES: &[(&str, &str)] = &[
    ("one.h", "\none"),
    ("once.h", "#pragma once\nonce"),
    ("self.h", "#include \"self.h\"\n#include \"self.h\"\n"),
    ("open.h", "#if 1\n"),
    ("close.h", "#endif\n"),
];

fn find_file(request: &IncludeRequest<'_>) -> Result<IncludedFile, String> {
    let &(name, text) = FILES.iter().find(|file| file.0 == request.path).ok_or("no such file")?;
    Ok(IncludedFile { name: name.into(), text: text.into(), saved: None })
}

fn strict() -> Options<'static> {
    Options { includer: Some(&find_file), ..Options::new(Stage::Fragment) }
}

fn permissive() -> Options<'static> {
    Options { permissive: true, ..strict() }
}

/// A `line:column: message` line for each diagnostic.
fn describe(sources: &SourceMap, diagnostics: &Diagnostics) -> String {
    let describe = |it: &base::Diagnostic| {
        let at = sources.locate(it.span).map_or(String::new(), |at| format!("{}:{}: ", at.line, at.column));
        format!("{at}{}{}", it.message, it.help.as_ref().map_or(String::new(), |help| format!(" [{help}]")))
    };
    diagnostics.as_slice().iter().map(describe).collect::<Vec<_>>().join("\n")
}

/// What `read` makes of the tree, or the errors.
fn parse_with<T>(text: &str, options: &Options<'_>, read: impl FnOnce(&TranslationUnit<'_>) -> T) -> Result<T, String> {
    let (arena, mut sources, mut diagnostics) = (Bump::new(), SourceMap::default(), Diagnostics::default());
    let unit = crate::parse(&arena, &mut sources, "main", text, options, &mut diagnostics);
    assert!(unit.is_some() || diagnostics.has_errors());
    unit.as_ref().filter(|_| !diagnostics.has_errors()).map(read).ok_or_else(|| describe(&sources, &diagnostics))
}

fn errors(text: &str) -> String {
    parse_with(text, &strict(), |_| ()).err().unwrap_or_default()
}
