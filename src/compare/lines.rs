//! Blame, as lines of the source.

use std::ops::Range;

use analysis::words::{lines, number, one_line};
use base::{Order, Span};
use simulate::Stopped;
use simulate::blame::Culprit;
use simulate::interpreter::Trap;

use crate::{Module, Program, Stage};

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
    /// The stage that it belongs to.
    pub stage: Stage,
    /// If the line declares a sampler whose texels lose too much at 16 bits, its name.
    pub sampler: Option<String>,
    /// Its share of the blame, from 0 to 1.
    pub share: f64,
    /// What its worst expression does.
    pub text: String,
    /// That expression.
    span: Span,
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
        Self { file, line, stage: module.stage(), sampler: None, share, text, span }
    }

    fn of_culprit(module: &Module, culprit: &Culprit, share: f64) -> Self {
        if culprit.span.is_none() {
            return Self::new(module, Span::NONE, share, format!("the {} shader's results change", culprit.stage));
        }
        let expression = one_line(module.sources.text(culprit.span).unwrap_or_default(), 72);
        let [wide, narrow] = culprit.example.map(number);
        let read = Self::new(module, culprit.span, share, format!("`{expression}` gives {narrow} in place of {wide}"));
        let Some(sampler) = culprit.sampler.map(|id| &module.code.variables[id]) else { return read };
        let precision = sampler.qualifiers.precision.map_or("not highp", |precision| precision.name());
        let text = format!("the sampler `{}` is {precision}, so on line {} {}", sampler.name, read.line, read.text);
        Self { sampler: Some(sampler.name.to_string()), ..Self::new(module, sampler.span, share, text) }
    }

    /// `file:line`.
    pub fn place(&self) -> String {
        if self.span == Span::NONE { self.file.clone() } else { format!("{}:{}", self.file, self.line) }
    }
}

pub(super) fn trap_line(program: &Program, Stopped { stage, trap }: Stopped) -> Option<(&Module, BlamedLine)> {
    let span = if let Trap::OutOfSteps { span, .. } = trap { span } else { Span::NONE };
    program.module(stage).map(|module| (module, BlamedLine::new(module, span, 1.0, trap.to_string())))
}

/// Sums the blame of each line of some programs.
#[derive(Default)]
pub(super) struct Verdict<'p> {
    lines: Vec<(&'p Module, BlamedLine)>,
}

impl<'p> Verdict<'p> {
    /// `culprits` are the worst first, and divide up the program's `share`.
    pub fn add(&mut self, program: &'p Program, share: f64, culprits: &[Culprit]) {
        let first = self.lines.len();
        for culprit in culprits.iter().take(MOST_CULPRITS) {
            let Some(module) = program.module(culprit.stage) else { continue };
            let found = BlamedLine::of_culprit(module, culprit, share * culprit.share);
            let is_same = |it: &BlamedLine| (it.stage, it.line, &it.file) == (found.stage, found.line, &found.file);
            match self.lines[first..].iter_mut().find(|(_, line)| is_same(line)) {
                Some((_, line)) => line.share += found.share,
                None => self.lines.push((module, found)),
            }
        }
    }

    pub fn add_trap(&mut self, program: &'p Program, stopped: Stopped) {
        self.lines.extend(trap_line(program, stopped));
    }

    /// The worst lines, with the sources of `always_listed` and of each module that has one of them.
    pub fn finish(mut self, always_listed: Option<&'p Module>) -> (Vec<BlamedLine>, Vec<SourceFile>) {
        self.lines.order_by(|a, b| b.1.share.total_cmp(&a.1.share));
        self.lines
            .truncate(self.lines.iter().filter(|(_, line)| line.share >= LEAST_SHARE).count().clamp(1, MOST_LINES));
        let mut modules: Vec<&Module> = Vec::new();
        for module in self.lines.iter().map(|&(module, _)| module).chain(always_listed) {
            if !modules.iter().any(|&listed| std::ptr::eq(listed, module)) {
                modules.push(module);
            }
        }
        let files = modules.into_iter().flat_map(|module| listing(module, &self.lines)).collect();
        (self.lines.into_iter().map(|(_, line)| line).collect(), files)
    }
}

fn listing(module: &Module, blamed: &[(&Module, BlamedLine)]) -> Vec<SourceFile> {
    let line = |(span, text): (Span, &str)| {
        let index = blamed.iter().position(|(of, line)| {
            std::ptr::eq(*of, module) && !line.span.is_none() && (span.start..span.end).contains(&line.span.start)
        });
        let byte = |offset: u32| text.floor_char_boundary(offset.saturating_sub(span.start) as usize);
        let marked = |Span { start, end }: Span| byte(start)..byte(end.max(start));
        SourceLine {
            number: module.sources.locate(span).map_or(0, |at| at.line),
            text: text.into(),
            blame: index.map(|index| (index, marked(blamed[index].1.span))),
        }
    };
    let files = module.sources.files();
    files
        .map(|(name, text, start)| SourceFile { name: name.into(), lines: lines(text, start).map(line).collect() })
        .collect()
}
