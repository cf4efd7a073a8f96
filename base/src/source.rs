//! Source text and positions in it.

use std::ops::Range;
use std::sync::OnceLock;

/// A range of bytes in a [`SourceMap`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Stands for no place in the source, such as the declaration of a builtin.
    pub const NONE: Self = Self { start: 0, end: 0 };

    pub fn is_none(self) -> bool {
        self == Self::NONE
    }

    /// From the start of `self` to the end of `last`.
    #[inline]
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end.max(self.end) }
    }

    /// The least span that holds both. A macro can put its arguments in any order.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// A position as people read it, after any `#line`. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'s> {
    pub file: &'s str,
    pub line: u32,
    pub column: u32,
}

/// The whole lines that a span touches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt<'s> {
    pub text: &'s str,
    /// The span, as bytes of `text`.
    pub range: Range<usize>,
}

/// Where a span lies in the file that the user saved, whatever `#line` says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InFile<'s> {
    pub file: &'s str,
    /// Of the file's own encoding, with any byte-order mark counted.
    pub bytes: Range<usize>,
    /// A line and a column, as in a [`Location`].
    pub start: (u32, u32),
    pub end: (u32, u32),
}

/// The effect of a `#line` directive.
#[derive(Clone, Debug)]
struct Renumbering {
    /// The index of the first line that it applies to.
    first_line: usize,
    number: u32,
    source_string: u32,
    /// An index into `File::aliases`.
    alias: Option<usize>,
}

#[derive(Clone, Debug)]
struct Lines {
    starts: Vec<u32>,
    /// The characters before each run of [`RUN`] bytes, so that a column is quick to find on a line of any length.
    /// Empty if the text is ASCII.
    characters: Vec<u32>,
}

const RUN: usize = 256;

/// The bytes that start a character.
fn count_characters(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32
}

#[derive(Clone, Debug, Default)]
struct File {
    name: String,
    text: String,
    start: u32,
    /// Built on first use, since most shaders never need a line number.
    lines: OnceLock<Lines>,
    renumberings: Vec<Renumbering>,
    aliases: Vec<String>,
    /// The file's bytes, if they are not those of `text`.
    saved: Option<Vec<u8>>,
    /// The offset in `saved` of each byte of `text`, built on first use.
    saved_offsets: OnceLock<Vec<u32>>,
}

/// The length of the line ending at the start of `text`: CR, LF, or the two together in either order.
pub fn line_ending_length(text: &[u8]) -> usize {
    match text {
        [b'\r', b'\n', ..] | [b'\n', b'\r', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

impl File {
    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| {
            let (bytes, mut starts, mut start) = (self.text.as_bytes(), vec![0], 0);
            for at in memchr::memchr2_iter(b'\n', b'\r', bytes) {
                if at >= start {
                    start = at + line_ending_length(&bytes[at..]);
                    starts.push(start as u32);
                }
            }
            let mut characters = Vec::new();
            if !bytes.is_ascii() {
                characters.push(0);
                for (index, run) in bytes.chunks(RUN).enumerate() {
                    characters.push(characters[index] + count_characters(run));
                }
            }
            Lines { starts, characters }
        })
    }

    fn characters_before(&self, byte: usize) -> u32 {
        let in_run = &self.text.as_bytes()[byte - byte % RUN..byte];
        self.lines().characters.get(byte / RUN).map_or(byte as u32, |before| before + count_characters(in_run))
    }

    /// The byte of `text` nearest to `offset` that starts a character.
    fn byte(&self, offset: u32) -> usize {
        self.text.floor_char_boundary(offset.saturating_sub(self.start) as usize)
    }

    fn line_index(&self, byte: usize) -> usize {
        self.lines().starts.partition_point(|&start| start as usize <= byte) - 1
    }

    /// The index of a byte's line, and its column.
    fn position(&self, byte: usize) -> (usize, u32) {
        let index = self.line_index(byte);
        (index, self.characters_before(byte) - self.characters_before(self.lines().starts[index] as usize) + 1)
    }

    fn saved_offset(&self, byte: usize) -> usize {
        let Some(saved) = &self.saved else { return byte };
        self.saved_offsets.get_or_init(|| crate::saved::offsets_in(saved, &self.text))[byte] as usize
    }

    /// The name, line number and source string number of a line.
    fn numbering(&self, line: usize) -> (&str, u32, u32) {
        match self.renumberings[..self.renumberings.partition_point(|it| it.first_line <= line)].last() {
            None => (&self.name, line as u32 + 1, 0),
            Some(last) => (
                last.alias.map_or(&self.name, |alias| &self.aliases[alias]),
                last.number.saturating_add((line - last.first_line) as u32),
                last.source_string,
            ),
        }
    }
}

/// The files of one shader, laid end to end in one space of offsets that starts at 1.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<File>,
}

impl SourceMap {
    /// The offset of the first byte of the first file.
    pub const START: u32 = 1;

    /// Adds a file and returns the offset of its first byte.
    pub fn add(&mut self, name: String, text: String) -> u32 {
        let start = self.files.last().map_or(Self::START, |last| last.start + last.text.len() as u32 + 1);
        self.files.push(File { name, text, start, ..File::default() });
        start
    }

    /// Records the bytes from which the file at `offset` was decoded.
    pub fn set_saved(&mut self, offset: u32, bytes: Vec<u8>) {
        if let Some(index) = self.file_index(offset) {
            self.files[index].saved = Some(bytes);
        }
    }

    /// The name, text and first offset of each file, in the order added.
    pub fn files(&self) -> impl ExactSizeIterator<Item = (&str, &str, u32)> {
        self.files.iter().map(|file| (file.name.as_str(), file.text.as_str(), file.start))
    }

    fn file_index(&self, offset: u32) -> Option<usize> {
        self.files.partition_point(|file| file.start <= offset).checked_sub(1)
    }

    fn file(&self, offset: u32) -> Option<&File> {
        self.file_index(offset).map(|index| &self.files[index])
    }

    /// Records a `#line` directive that ends on the line of `offset`. Those of a file must come in order.
    pub fn renumber(&mut self, offset: u32, number: u32, source_string: Option<u32>, name: Option<&str>) {
        let Some(index) = self.file_index(offset) else { return };
        let file = &mut self.files[index];
        let first_line = file.line_index(file.byte(offset)) + 1;
        let last = file.renumberings.last();
        let source_string = source_string.or(last.map(|last| last.source_string)).unwrap_or(0);
        let alias = if name.is_some() { Some(file.aliases.len()) } else { last.and_then(|last| last.alias) };
        file.aliases.extend(name.map(String::from));
        file.renumberings.push(Renumbering { first_line, number, source_string, alias });
    }

    /// The values of `__LINE__` and `__FILE__` at `offset`.
    pub fn line_and_source_string(&self, offset: u32) -> Option<(u32, u32)> {
        let file = self.file(offset)?;
        let (_, line, source_string) = file.numbering(file.line_index(file.byte(offset)));
        Some((line, source_string))
    }

    /// The text of `span`, cut at the end of the file where it starts.
    pub fn text(&self, span: Span) -> Option<&str> {
        let file = self.file(span.start)?;
        file.text.get(file.byte(span.start)..file.byte(span.end))
    }

    pub fn locate(&self, span: Span) -> Option<Location<'_>> {
        let file = self.file(span.start)?;
        let (index, column) = file.position(file.byte(span.start));
        let (file, line, _) = file.numbering(index);
        Some(Location { file, line, column })
    }

    /// The line and column just past a span. Lines count on from its start, past any `#line` within it.
    pub fn locate_end(&self, span: Span) -> Option<(u32, u32)> {
        let file = self.file(span.start)?;
        let first = file.line_index(file.byte(span.start));
        let (last, column) = file.position(file.byte(span.end.max(span.start)));
        Some((file.numbering(first).1.saturating_add((last - first) as u32), column))
    }

    /// The name under which a span's file was added, and the span's offset in its text.
    pub fn file_and_offset(&self, span: Span) -> Option<(&str, u32)> {
        self.file(span.start).map(|file| (file.name.as_str(), span.start - file.start))
    }

    pub fn in_file(&self, span: Span) -> Option<InFile<'_>> {
        let file = self.file(span.start)?;
        let (start, end) = (file.byte(span.start), file.byte(span.end.max(span.start)));
        let position = |byte| {
            let (index, column) = file.position(byte);
            (index as u32 + 1, column)
        };
        let bytes = file.saved_offset(start)..file.saved_offset(end);
        Some(InFile { file: &file.name, bytes, start: position(start), end: position(end) })
    }

    pub fn excerpt(&self, span: Span) -> Option<Excerpt<'_>> {
        let file = self.file(span.start)?;
        let (start, end) = (file.byte(span.start), file.byte(span.end.max(span.start)));
        let first = file.lines().starts[file.line_index(start)] as usize;
        let last = file.text[end..].find(['\n', '\r']).map_or(file.text.len(), |length| end + length);
        Some(Excerpt { text: &file.text[first..last], range: start - first..end - first })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span_of(sources: &SourceMap, word: &str) -> Span {
        let found = sources.files().find_map(|(_, text, start)| Some(start + text.find(word)? as u32));
        found.map(|start| Span { start, end: start + word.len() as u32 }).unwrap()
    }

    #[test]
    fn every_line_ending_counts_once_and_columns_count_characters() {
        for ending in ["\n", "\r", "\r\n", "\n\r"] {
            let mut sources = SourceMap::default();
            sources.add("a".into(), ["one", "", "é word;", "last"].join(ending));
            let span = span_of(&sources, "word");
            assert_eq!(sources.locate(span), Some(Location { file: "a", line: 3, column: 3 }));
            assert_eq!(sources.excerpt(span), Some(Excerpt { text: "é word;", range: 3..7 }));
        }
    }

    #[test]
    fn columns_are_right_all_along_a_long_line() {
        let (mut sources, line) = (SourceMap::default(), "aé€".repeat(300));
        let start = sources.add("a".into(), format!("€\n{line}")) + 4;
        for ((byte, _), column) in line.char_indices().zip(1..) {
            let span = Span { start: start + byte as u32, end: start + byte as u32 };
            assert_eq!(sources.locate(span), Some(Location { file: "a", line: 2, column }));
        }
    }

    #[test]
    fn renumbering_applies_from_the_next_line_of_its_own_file() {
        let mut sources = SourceMap::default();
        sources.add("a".into(), "first\nsecond\nthird".into());
        sources.add("b".into(), "x\nother".into());
        sources.renumber(span_of(&sources, "first").end, 40, None, Some("c"));
        let place = |word| sources.locate(span_of(&sources, word)).map(|at| (at.file, at.line));
        assert_eq!([place("first"), place("third"), place("other")], [Some(("a", 1)), Some(("c", 41)), Some(("b", 2))]);
        assert_eq!(sources.locate(Span::NONE), None);
    }
}
