//! `#pragma range` and `#pragma nowarn`.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::Range;

use base::{Code, Diagnostic, Diagnostics, Name, SourceMap, Span, Type};
use nir::Module;
use nir::ranges::Interval;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use syntax::ast::{Pragma, PragmaKind};

use super::kind::Kind;

/// The values that a uniform, an input or the texels of a sampler will take.
#[derive(Clone, Debug, PartialEq)]
pub struct DeclaredRange {
    /// It may select a member, as in `light.distance`.
    pub name: Name,
    pub low: f64,
    pub high: f64,
}

/// The parts of a name such as `light.reach`.
pub type Names<'n> = SmallVec<[&'n str; 4]>;

#[derive(Default)]
pub struct Directives<'d> {
    /// Each with its place among the declarations, since a later one overrides an earlier one.
    ranges: FxHashMap<Vec<&'d str>, (usize, Interval)>,
    /// By the first offset of a line: its end, and whether it must not get each kind of warning.
    silenced: BTreeMap<u32, (u32, [bool; Kind::ALL.len()])>,
}

impl<'d> Directives<'d> {
    /// `ranges` override the pragmas.
    pub fn read(
        pragmas: &[Pragma<'d>],
        ranges: &'d [DeclaredRange],
        module: &Module,
        sources: &SourceMap,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let (mut directives, declared) = (Self::default(), LazyCell::new(|| declared_names(module)));
        // The latest stretch without code, and the line after it, which all the pragmas in the stretch share.
        let (mut gap, mut line) = (0..0, 0..0);
        for (order, pragma) in pragmas.iter().enumerate() {
            let problem = match pragma.kind {
                PragmaKind::Range { name, low, high } => {
                    directives.declare(name, order, low, high);
                    let last = name.rsplit('.').next().unwrap_or(name);
                    let is_declared = name.starts_with("gl_") || declared.contains(last);
                    (!is_declared).then(|| format!("`{name}` is not a uniform or an input"))
                }
                PragmaKind::Other(text) if text.split([' ', '(']).next() == Some("nowarn") => {
                    if !gap.contains(&pragma.span.end) {
                        line = next_line(sources, pragma.span);
                        gap = pragma.span.end..line.start;
                    }
                    directives.silence(&text["nowarn".len()..], &line).err()
                }
                _ => None,
            };
            if let Some(problem) = problem {
                diagnostics.push(Diagnostic::warning(Code::MalformedPragma, pragma.span, problem));
            }
        }
        for (range, order) in ranges.iter().zip(pragmas.len()..) {
            directives.declare(&range.name, order, range.low, range.high);
        }
        directives
    }

    fn declare(&mut self, name: &'d str, order: usize, low: f64, high: f64) {
        self.ranges.insert(name.split('.').collect(), (order, Interval::new(low as f32, high as f32)));
    }

    pub fn has_ranges(&self) -> bool {
        !self.ranges.is_empty()
    }

    /// The range declared for the start or the end of `names`. The name of a `block` may stand for its instance's.
    pub(super) fn range_of(&self, names: &[&'d str], block: &'d str) -> Option<Interval> {
        let mut in_block = Names::from_slice(names);
        in_block[0] = block;
        let spellings = (0..names.len()).flat_map(|at| [&names[..=at], &names[at..], &in_block[..=at]]);
        let latest = spellings.filter_map(|spelling| self.ranges.get(spelling)).max_by_key(|(order, _)| order);
        latest.map(|&(_, range)| range)
    }

    fn silence(&mut self, arguments: &str, line: &Range<u32>) -> Result<(), String> {
        let (_, kinds) = self.silenced.entry(line.start).or_insert((line.end, Default::default()));
        let arguments: String = arguments.split_whitespace().collect();
        if arguments.is_empty() {
            kinds.fill(true);
            return Ok(());
        }
        let names = arguments.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        for name in names.ok_or("expected `#pragma nowarn` or `#pragma nowarn(NAME, ...)`")?.split(',') {
            let kind = Kind::from_name(name).ok_or_else(|| format!("no hazard warning is called `{name}`"))?;
            kinds[kind as usize] = true;
        }
        Ok(())
    }

    pub(super) fn silences(&self, kind: Kind, span: Span) -> bool {
        let line = self.silenced.range(..=span.start).next_back();
        line.is_some_and(|(_, &(end, kinds))| span.start < end && kinds[kind as usize])
    }
}

/// What a declared range may end in: a variable or block of the interface, or any member.
fn declared_names(module: &Module) -> FxHashSet<&str> {
    let mut names = FxHashSet::default();
    for variable in module.variables.iter().filter(|variable| !variable.storage.is_private()) {
        names.insert(variable.name.as_str());
        if let Type::Struct(id) = variable.ty {
            names.insert(module.types[id].name.as_str());
        }
    }
    let members = module.types.structs().flat_map(|(_, definition)| &definition.members);
    names.extend(members.map(|member| member.name.as_str()));
    names
}

/// The first line of code after a directive, past any comments and other directives.
fn next_line(sources: &SourceMap, directive: Span) -> Range<u32> {
    let rest = sources.text(Span { start: directive.end, end: u32::MAX }).unwrap_or_default();
    let line_length = |text: &str| text.find(['\n', '\r']).unwrap_or(text.len());
    let mut code = rest.trim_start();
    loop {
        let skipped = match code.strip_prefix("/*") {
            Some(comment) => comment.split_once("*/").map_or("", |(_, after)| after),
            None if code.starts_with('#') || code.starts_with("//") => &code[line_length(code)..],
            None => break,
        };
        code = skipped.trim_start();
    }
    let start = directive.end + (rest.len() - code.len()) as u32;
    start..start + line_length(code) as u32
}
