//! A shader's declarations, and edits that change their precision and leave every other byte alone.
//!
//! ```
//! use glsl_compile::edit::{self, Precision};
//! use glsl_compile::{Compiler, Options, Source, Stage};
//!
//! let text = "uniform mediump float time, fade; // seconds";
//! let source = Source::new("a.frag", Stage::Fragment, text);
//! let declarations = Compiler::new().declarations(&source, &Options::default())?;
//! let time = declarations.list().iter().find(|it| it.name == "time").unwrap();
//!
//! let edits = declarations.edits(&[(time.id, Precision::High)])?;
//! let edited = edit::apply(text.as_bytes(), &edits)?;
//! assert_eq!(edited, b"uniform highp float time; uniform mediump float fade; // seconds");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Source::with_precisions`](crate::Source::with_precisions) tries a change without making it. A warning carries the
//! edits that cure it in [`Message::edits`](crate::Message::edits), and [`Compiler::fix`](crate::Compiler::fix) makes them all.

mod cures;
mod declarations;
mod draft;
mod fix;

use std::fmt;
use std::ops::Range;

pub use base::{DeclarationId, Precision};
use base::{InFile, Order, Replacement, SourceMap, Span};
pub use glsl::declarations::DeclarationKind;

pub(crate) use self::cures::{Cure, Cures};
pub use self::declarations::{Declaration, Declarations, NoEdit};
pub(crate) use self::draft::Draft;
pub use self::draft::Rewrite;
pub use self::fix::Fixed;

/// A piece of a file as it was saved. Unlike a [`Place`](crate::Place), it ignores `#line`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct FileRange {
    /// The name of the [`Source`](crate::Source) or [`Include`](crate::Include).
    pub file: String,
    /// Offsets in the bytes that were passed, in whatever encoding they have and with any byte-order mark counted.
    pub bytes: Range<usize>,
    /// Counts from 1.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// The line on which it ends.
    pub end_line: u32,
    /// The column just past its last character.
    pub end_column: u32,
}

/// New text for a piece of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Edit {
    /// What is replaced. It is empty for an insertion.
    pub range: FileRange,
    /// What replaces it. [`apply`] gives it the file's encoding.
    pub text: String,
}

/// Edits that overlap, that are for several files, or that lie outside the bytes given.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BadEdit {
    /// The first that does not fit.
    pub range: FileRange,
}

impl FileRange {
    fn of(sources: &SourceMap, span: Span) -> Option<Self> {
        let InFile { file, bytes, start: (line, column), end: (end_line, end_column) } = sources.in_file(span)?;
        Some(Self { file: file.into(), bytes, line, column, end_line, end_column })
    }
}

impl Edit {
    fn of(sources: &SourceMap, replacement: &Replacement) -> Option<Self> {
        Some(Self { range: FileRange::of(sources, replacement.span)?, text: replacement.text.clone() })
    }

    fn order(&self) -> (&str, usize, usize) {
        (&self.range.file, self.range.bytes.start, self.range.bytes.end)
    }

    /// Whether making both would have no one meaning. This edit must not come after `next` in [`Self::order`].
    fn clashes_with(&self, next: &Self) -> bool {
        let (first, second) = (&self.range.bytes, &next.range.bytes);
        self.range.file == next.range.file && (first.end > second.start || first == second)
    }
}

/// The bytes of one file after these edits of it, which may come in any order. An edit that is given twice is made once.
pub fn apply<'e>(bytes: &[u8], edits: impl IntoIterator<Item = &'e Edit>) -> Result<Vec<u8>, BadEdit> {
    let mut edits: Vec<&Edit> = edits.into_iter().collect();
    edits.order_by_key(|edit| edit.order());
    edits.dedup();
    let clash =
        edits.array_windows().find(|[first, next]| first.range.file != next.range.file || first.clashes_with(next));
    let is_outside = |Edit { range, .. }: &&&Edit| bytes.get(range.bytes.clone()).is_none();
    if let Some(edit) = clash.map(|[_, next]| next).or(edits.iter().find(is_outside)) {
        return Err(BadEdit { range: edit.range.clone() });
    }
    let (mut edited, mut kept) = (Vec::with_capacity(bytes.len()), 0);
    for Edit { range, text } in edits {
        edited.extend_from_slice(&bytes[kept..range.bytes.start]);
        match bytes {
            [0xff, 0xfe, ..] => edited.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
            [0xfe, 0xff, ..] => edited.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
            _ => edited.extend_from_slice(text.as_bytes()),
        }
        kept = range.bytes.end;
    }
    edited.extend_from_slice(&bytes[kept..]);
    Ok(edited)
}

impl fmt::Display for BadEdit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let FileRange { file, line, column, .. } = &self.range;
        write!(
            f,
            "the edit at {}:{line}:{column} overlaps another, or is not for this file",
            crate::log::printable(file)
        )
    }
}

impl std::error::Error for BadEdit {}
