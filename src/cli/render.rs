//! Diagnostics in the three message formats.

use base::Code;

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Snippet};
use serde::Serialize;

use super::args::MessageFormat;
use crate::edit::{Edit, FileRange};
use crate::log::printable;
use crate::{Message, Place, Severity};

pub struct Renderer {
    format: MessageFormat,
    has_colour: bool,
}

impl Renderer {
    pub fn new(format: MessageFormat, is_terminal: bool) -> Self {
        Self { format, has_colour: is_terminal && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty()) }
    }

    pub fn message(&self, message: &Message) -> String {
        match self.format {
            MessageFormat::Human => self.human(message) + "\n\n",
            MessageFormat::Short => format!("{message}\n"),
            MessageFormat::Json => format!("{}\n", to_json(message)),
        }
    }

    /// A failure to do with a whole file, such as being unable to read it.
    pub fn failure(&self, code: Code, file: &str, text: String) -> String {
        match self.format {
            MessageFormat::Human => format!("error: {}: {}\n", printable(file), printable(&text)),
            _ => self.message(&Message::new(Severity::Error, code, Place::start_of(file), text)),
        }
    }

    fn human(&self, message: &Message) -> String {
        let level = if message.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let labels = message.labels.iter().map(|label| (&label.place, Some(label.text.as_str())));
        let mut places: Vec<_> = std::iter::once((&message.place, None)).chain(labels).collect();
        let mut elements = Vec::new();
        // Places in the same lines share an excerpt.
        while let Some(&(first, _)) = places.first() {
            let shares = |(it, _): &mut (&Place, _)| {
                (&it.file, it.line, &it.excerpt) == (&first.file, first.line, &first.excerpt)
            };
            elements.extend(excerpt(first, places.extract_if(.., shares)));
        }
        let notes = message.notes.iter().map(|note| Level::NOTE.message(note));
        let help = message.help.iter().map(|help| Level::HELP.message(help));
        let report = level.primary_title(&message.text).id(message.code).elements(elements).elements(notes.chain(help));
        let renderer =
            if self.has_colour { annotate_snippets::Renderer::styled() } else { annotate_snippets::Renderer::plain() };
        renderer.render(&[report])
    }
}

/// The origin is given apart from the lines, whose own column would be wrong where a long line was cut.
fn excerpt<'m>(place: &'m Place, marks: impl Iterator<Item = (&'m Place, Option<&'m str>)>) -> Vec<Element<'m>> {
    let annotations: Vec<_> = marks
        .map(|(place, label)| {
            let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
            kind.span(place.range.clone()).label(label)
        })
        .collect();
    let file = printable(&place.file).to_string();
    let origin = Origin::path(file.clone()).line(place.line as usize).char_column(place.column as usize);
    let snippet = Snippet::source(&place.excerpt).line_start(place.line as usize).annotations(annotations);
    let is_cut = place.excerpt[..place.range.start].chars().count() + 1 != place.column as usize;
    match (place.excerpt.is_empty(), is_cut) {
        (true, _) => vec![origin.into()],
        (false, true) => vec![origin.into(), snippet.into()],
        (false, false) => vec![snippet.path(file).into()],
    }
}

#[derive(Serialize)]
struct JsonMessage<'m> {
    severity: &'m str,
    code: &'m str,
    #[serde(flatten)]
    label: JsonLabel<'m>,
    labels: Vec<JsonLabel<'m>>,
    notes: &'m [String],
    help: Option<&'m str>,
    edits: Vec<JsonEdit<'m>>,
}

#[derive(Serialize)]
struct JsonLabel<'m> {
    message: &'m str,
    file: &'m str,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

#[derive(Serialize)]
struct JsonEdit<'m> {
    file: &'m str,
    start: usize,
    end: usize,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
    text: &'m str,
}

impl<'m> JsonLabel<'m> {
    fn new(message: &'m str, place: &'m Place) -> Self {
        let Place { ref file, line, column, end_line, end_column, .. } = *place;
        Self { message, file, line, column, end_line, end_column }
    }
}

impl<'m> JsonEdit<'m> {
    fn new(edit: &'m Edit) -> Self {
        let FileRange { ref file, ref bytes, line, column, end_line, end_column } = edit.range;
        Self { file, start: bytes.start, end: bytes.end, line, column, end_line, end_column, text: &edit.text }
    }
}

fn to_json(message: &Message) -> String {
    let json = JsonMessage {
        severity: message.severity.name(),
        code: message.code,
        label: JsonLabel::new(&message.text, &message.place),
        labels: message.labels.iter().map(|label| JsonLabel::new(&label.text, &label.place)).collect(),
        notes: &message.notes,
        help: message.help.as_deref(),
        edits: message.edits.iter().map(JsonEdit::new).collect(),
    };
    serde_json::to_string(&json).expect("strings and numbers are always JSON")
}
