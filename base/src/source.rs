//! Source text and positions in it.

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
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end.max(self.end) }
    }
}

/// A position as people read it. Lines and columns count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'s> {
    pub file: &'s str,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug)]
struct File {
    name: String,
    text: String,
    start: u32,
}

/// The files of one shader, laid end to end in one space of offsets that starts at 1.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<File>,
}

impl SourceMap {
    /// Adds a file and returns the offset of its first byte.
    pub fn add(&mut self, name: String, text: String) -> u32 {
        let start = self.files.last().map_or(1, |last| last.start + last.text.len() as u32 + 1);
        self.files.push(File { name, text, start });
        start
    }

    fn file(&self, offset: u32) -> Option<&File> {
        self.files.iter().rfind(|file| file.start <= offset)
    }

    pub fn text(&self, span: Span) -> Option<&str> {
        let file = self.file(span.start)?;
        file.text.get((span.start - file.start) as usize..span.end.checked_sub(file.start)? as usize)
    }

    pub fn locate(&self, span: Span) -> Option<Location<'_>> {
        let file = self.file(span.start)?;
        let before = file.text.get(..(span.start - file.start) as usize)?;
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let (line, column) = (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1);
        Some(Location { file: &file.name, line: line as u32, column: column as u32 })
    }
}
