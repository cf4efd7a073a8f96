//! From the offsets that tokens have to those of the text that an edit must change.

use std::ops::Range;

use base::{Language, SourceMap, Span, feature};
use rustc_hash::FxHashMap;

use crate::preprocessor::moved_words;

#[derive(Clone, Debug, Default)]
pub struct Offsets {
    /// The first offset of each file, and that of its first copy: a file may be included more than once.
    copies: Vec<(u32, u32)>,
    /// The offsets of each word that joining lines has moved, and where it starts in the file.
    moved: Vec<(Range<u32>, u32)>,
}

impl Offsets {
    pub fn new(sources: &SourceMap, language: Language) -> Self {
        let (mut offsets, mut first_copies) = (Self::default(), FxHashMap::default());
        for (name, text, start) in sources.files() {
            offsets.copies.push((start, *first_copies.entry(name).or_insert(start)));
            let offset = |byte: usize| start + byte as u32;
            let words = moved_words(text).filter(|_| language.has(feature::JOINED_LINES));
            offsets.moved.extend(words.map(|(to, word)| (offset(to)..offset(to + word.len()), offset(word.start))));
        }
        offsets
    }

    /// The index of the file, or of the copy of it, that holds `offset`.
    pub fn file(&self, offset: u32) -> usize {
        self.copies.partition_point(|&(start, _)| start <= offset) - 1
    }

    /// A span of tokens, as it lies in the first copy of its file before any lines were joined.
    pub fn as_written(&self, span: Span) -> Span {
        let (copy, first) = self.copies[self.file(span.start)];
        let written = |offset: u32| match self.moved.get(self.moved.partition_point(|(word, _)| word.end <= offset)) {
            Some((word, start)) if word.contains(&offset) => start + (offset - word.start) - (copy - first),
            _ => offset - (copy - first),
        };
        Span { start: written(span.start), end: written(span.end - 1) + 1 }
    }
}
