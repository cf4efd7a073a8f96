//! Errors and warnings, with their places looked up.

use std::fmt;
use std::ops::Range;

pub(crate) use analysis::words::printable;
use base::{Code, Diagnostic, Severity, SourceMap, Span};

use crate::Warnings;
use crate::edit::{Cure, Edit};

/// The errors and warnings of one step. It displays as one `file:line:column: severity: text` line for each, which
/// suits `glGetShaderInfoLog`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Log {
    messages: Vec<Message>,
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// Whether it stops the compile.
    pub severity: Severity,
    /// A stable name for the kind of problem, such as `half-overflow`.
    pub code: &'static str,
    /// What is wrong, in words that may change between releases.
    pub text: String,
    /// Where it is. A message about a whole shader has the start of its source.
    pub place: Place,
    /// Other places that matter, such as an earlier declaration. After linking they may be in another stage.
    pub labels: Vec<Label>,
    /// Background.
    pub notes: Vec<String>,
    /// The way out.
    pub help: Option<String>,
    /// The way out, as exact edits that belong together. They may be in included files and in other stages. Empty if there
    /// is no such cure. [`edit::apply`](crate::edit::apply) makes them.
    pub edits: Vec<Edit>,
    /// What `edits` were made from, so that several cures can be made at once.
    pub(crate) cure: Option<Box<Cure>>,
}

/// A second place that a message points at.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// What is there.
    pub text: String,
    /// Where it is.
    pub place: Place,
}

/// A piece of source text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The name of the source or included file, or the one that `#line` gave.
    pub file: String,
    /// Counts from 1, and follows `#line`.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// The line on which it ends.
    pub end_line: u32,
    /// The column just past its last character.
    pub end_column: u32,
    /// The lines that it touches, cut short if they are very long. Empty if there is no text to show.
    pub excerpt: String,
    /// The piece itself, as bytes of `excerpt`.
    pub range: Range<usize>,
}

impl Place {
    /// Keeps a log small when a minified shader is one huge line.
    const CONTEXT_BYTES: usize = 300;

    pub(crate) fn start_of(file: &str) -> Self {
        Self { file: file.into(), line: 1, column: 1, end_line: 1, end_column: 1, excerpt: String::new(), range: 0..0 }
    }

    pub(crate) fn of(sources: &SourceMap, span: Span) -> Option<Self> {
        let (location, base::Excerpt { text, range }) = (sources.locate(span)?, sources.excerpt(span)?);
        let end = text.floor_char_boundary(range.end.min(range.start + Self::CONTEXT_BYTES));
        let first = text.floor_char_boundary(range.start.saturating_sub(Self::CONTEXT_BYTES));
        let after = &text[end..text.floor_char_boundary(end + Self::CONTEXT_BYTES)];
        let after = after.split(['\n', '\r']).next().unwrap_or_default();
        let piece = text[range.start..end].replace("\r\n", "\n").replace('\r', "\n");
        let (end_line, end_column) = sources.locate_end(span)?;
        Some(Self {
            file: location.file.into(),
            line: location.line,
            column: location.column,
            end_line,
            end_column,
            excerpt: [&text[first..range.start], &piece, after].concat(),
            range: range.start - first..range.start - first + piece.len(),
        })
    }
}

impl Message {
    pub(crate) fn new(severity: Severity, code: Code, place: Place, text: impl Into<String>) -> Self {
        Self {
            severity,
            code: code.name(),
            text: text.into(),
            place,
            labels: Vec::new(),
            notes: Vec::new(),
            help: None,
            edits: Vec::new(),
            cure: None,
        }
    }

    /// Edits are left aside, since they are added later.
    fn says_the_same_as(&self, other: &Self) -> bool {
        let Self { severity, code, text, place, labels, notes, help, edits: _, cure: _ } = self;
        (severity, code, text, place) == (&other.severity, &other.code, &other.text, &other.place)
            && (labels, notes, help) == (&other.labels, &other.notes, &other.help)
    }
}

impl Log {
    /// In the order found.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// Whether any message is an error.
    pub fn has_errors(&self) -> bool {
        self.messages.iter().any(|message| message.severity == Severity::Error)
    }

    pub(crate) fn push(&mut self, message: Message) {
        self.messages.push(message);
    }

    /// `Err` with the messages so far, if any is an error.
    pub(crate) fn stop_on_errors(&mut self) -> Result<(), Self> {
        if self.has_errors() { Err(std::mem::take(self)) } else { Ok(()) }
    }

    /// Adds a diagnostic of the shader called `name`, unless `warnings` drops it.
    pub(crate) fn add(
        &mut self,
        diagnostic: Diagnostic,
        name: &str,
        sources: &SourceMap,
        warnings: &Warnings,
    ) -> Option<&mut Message> {
        let severity = warnings.severity_of(&diagnostic)?;
        let Diagnostic { code, message, span, labels, notes, help, .. } = diagnostic;
        let place = Place::of(sources, span).unwrap_or_else(|| Place::start_of(name));
        let labels = labels.into_iter().filter_map(|label| Label::of(sources, label)).collect();
        let message = Message { labels, notes, help, ..Message::new(severity, code, place, message) };
        // A macro that uses its argument twice would otherwise repeat each error in it.
        if self.messages.last().is_some_and(|last| last.says_the_same_as(&message)) {
            return None;
        }
        self.push(message);
        self.messages.last_mut()
    }
}

impl Label {
    pub(crate) fn of(sources: &SourceMap, label: base::Label) -> Option<Self> {
        Some(Self { place: Place::of(sources, label.span)?, text: label.message })
    }
}

/// `file:line:column`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", printable(&self.file), self.line, self.column)
    }
}

/// `file:line:column: severity: text`, on one line.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}: {}", self.place, self.severity, printable(&self.text))?;
        self.labels.iter().try_for_each(|label| write!(f, " ({}: {})", label.place, printable(&label.text)))
    }
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.messages.iter().try_for_each(|message| writeln!(f, "{message}"))
    }
}

impl std::error::Error for Log {}
