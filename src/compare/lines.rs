//! Blame, as lines of the source.

use std::ops::Range;

use analysis::words::{lines, number, one_line};
use base::Span;
use simulate::blame::Culprit;
use simulate::interpreter::Trap;

use crate::Module;

const MOST_CULPRITS: usize = 1000;
const MOST_LINES: usize = 5;
/// A line with less of the blame than this is left out, unless it is the worst.
const LEAST_SHARE: f64 = 0.05;

/// A source line at which error arises.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BlamedLine {
    /// The name of its source or included file.
    pub file: String,
    /// From 1; 0 if the whole shader is at fault.
    pub line: u32,
    /// Its share of the blame, from 0 to 1.
    pub share: f64,
    /// What its worst expression does.
    pub text: String,
    /// That expression.
    pub(crate) span: Span,
}

/// The text of a source or an included file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SourceFile {
    /// As in [`BlamedLine::file`].
    pub name: String,
    /// In order.
    pub lines: Vec<SourceLine>,
}

/// One line of a [`SourceFile`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SourceLine {
    /// As in [`BlamedLine::line`], so it follows `#line`.
    pub number: u32,
    /// Without its ending.
    pub text: String,
    /// If it is blamed: its index in [`Comparison::lines`](super::Comparison::lines), and the bytes of `text` at fault.
    pub blame: Option<(usize, Range<usize>)>,
}

impl BlamedLine {
    fn new(module: &Module, span: Span, share: f64, text: String) -> Self {
        let (file, line) = match module.sources.locate(span) {
            Some(at) => (at.file.to_string(), at.line),
            None => (module.name.clone(), 0),
        };
        Self { file, line, share, text, span }
    }

    pub(super) fn of_trap(module: &Module, trap: Trap) -> Self {
        let span = if let Trap::OutOfSteps { span, .. } = trap { span } else { Span::NONE };
        Self::new(module, span, 1.0, trap.to_string())
    }

    /// `file:line`.
    pub fn place(&self) -> String {
        if self.span == Span::NONE { self.file.clone() } else { format!("{}:{}", self.file, self.line) }
    }
}

/// Sums the blame of each line, and keeps the worst lines.
pub(super) fn worst(module: &Module, culprits: &[Culprit]) -> Vec<BlamedLine> {
    let total: f64 = culprits.iter().map(|culprit| culprit.blame).sum();
    let mut lines: Vec<BlamedLine> = Vec::new();
    for culprit in culprits.iter().take(MOST_CULPRITS) {
        let expression = one_line(module.sources.text(culprit.span).unwrap_or_default(), 72);
        let [wide, narrow] = culprit.example.map(number);
        let text = format!("`{expression}` gives {narrow} in place of {wide}");
        let found = BlamedLine::new(module, culprit.span, culprit.blame / total, text);
        match lines.iter_mut().find(|line| line.line == found.line && line.file == found.file) {
            Some(line) => line.share += found.share,
            None => lines.push(found),
        }
    }
    lines.sort_by(|a, b| b.share.total_cmp(&a.share));
    lines.truncate(lines.iter().filter(|line| line.share >= LEAST_SHARE).count().clamp(1, MOST_LINES));
    lines
}

pub(super) fn listing(module: &Module, blamed: &[BlamedLine]) -> Vec<SourceFile> {
    let line = |(span, text): (Span, &str)| {
        let index = blamed.iter().position(|blamed| (span.start..span.end).contains(&blamed.span.start));
        let byte = |offset: u32| text.floor_char_boundary(offset.saturating_sub(span.start) as usize);
        let marked = |Span { start, end }: Span| byte(start)..byte(end.max(start));
        SourceLine {
            number: module.sources.locate(span).map_or(0, |at| at.line),
            text: text.into(),
            blame: index.map(|index| (index, marked(blamed[index].span))),
        }
    };
    let files = module.sources.files();
    files
        .map(|(name, text, start)| SourceFile { name: name.into(), lines: lines(text, start).map(line).collect() })
        .collect()
}
