//! From findings to diagnostics: one for each root cause.

use base::{Alu, Diagnostic, Diagnostics, Origin, Span, Value};
use nir::Op;

use super::seeds::Seed;
use super::{Finder, Finding};
use crate::guess::{Meaning, SCREEN_PIXELS};
pub use crate::words::number;
use crate::words::{list, one_line};

impl Finder<'_> {
    pub(super) fn quote_span(&self, span: Span) -> String {
        self.subject.sources.text(span).map_or("a value".into(), |text| format!("`{}`", one_line(text, 48)))
    }

    /// The expression that gives a value, in backticks.
    pub(super) fn quote(&self, value: Value) -> String {
        self.quote_span(self.body.source(value).span)
    }

    /// A bound of `value`. Ranges are kept as floats, in which the largest `uint` rounds up.
    pub(super) fn bound(&self, value: Value, bound: f32) -> String {
        let most = if self.body[value].ty.scalar.is_int() { u32::MAX.into() } else { f64::INFINITY };
        number(f64::from(bound).min(most))
    }

    /// ` in mediump `x``, if all that the value does is to put a highp one there.
    pub(super) fn destination(&self, value: Value) -> String {
        let holder = self.origin_of(value).filter(|_| self.body[value].op == Op::Alu(Alu::Relax));
        holder.map_or_else(String::new, |holder| format!(" in {} `{}`", holder.precision, holder.name))
    }

    pub(super) fn report(mut self, diagnostics: &mut Diagnostics) {
        let mut findings = std::mem::take(&mut self.findings);
        findings.sort_by_key(|finding| finding.span.start);
        let mut merged = Vec::<(Finding, Vec<Origin>)>::new();
        let line = |span| self.subject.sources.locate(span).map(|at| (at.file, at.line));
        for finding in findings {
            let cure = self.cure(&finding);
            let shares_root = |other: &Finding| !other.root.is_none() && other.root == finding.root;
            let is_same = |other: &Finding| {
                other.kind == finding.kind && (shares_root(other) || line(other.span) == line(finding.span))
            };
            match merged.iter_mut().find(|(other, _)| is_same(other)) {
                Some((first, known)) => {
                    first.alternative = first.alternative.and(finding.alternative);
                    known.extend(cure);
                    known.sort_by_key(|origin| (origin.span, origin.declaration));
                    known.dedup_by_key(|origin| origin.declaration);
                }
                None => merged.push((finding, cure)),
            }
        }
        merged.into_iter().for_each(|(finding, cure)| diagnostics.push(self.diagnostic(finding, &cure)));
    }

    fn diagnostic(&self, finding: Finding, cure: &[Origin]) -> Diagnostic {
        let mut diagnostic = Diagnostic::warning(finding.kind.code(), finding.span, finding.message);
        diagnostic.notes.extend(finding.evidence.and_then(|value| self.basis(value)));
        let mut edits = Vec::new();
        let (builtin, declared) = cure.split_at(cure.partition_point(|origin| origin.span.is_none()));
        if !builtin.is_empty() {
            diagnostic.notes.push("`gl_FragCoord` is mediump in ES 1.00, whatever the default precision".into());
            edits.push("compute from a copy, `highp vec4 fragCoord = gl_FragCoord;`".into());
        }
        for Origin { name, span, precision, kind, .. } in declared {
            let by_default = if kind.is_default() { " by default" } else { "" };
            diagnostic = diagnostic.with_label(*span, format!("`{name}` is {precision}{by_default}"));
        }
        if !declared.is_empty() {
            let name = |origin: &Origin| match self.subject.sources.locate(origin.span) {
                Some(at) if declared.iter().filter(|other| other.name == origin.name).count() > 1 => {
                    format!("`{}` (line {})", origin.name, at.line)
                }
                _ => format!("`{}`", origin.name),
            };
            edits.push(format!("declare {} highp", list(declared.iter().map(name))));
        }
        if builtin.is_empty() && !declared.is_empty() {
            let stage = self.module.language.stage;
            diagnostic =
                diagnostic.with_raised(declared.iter().filter_map(|origin| Some((stage, origin.declaration?))));
        }
        if edits.is_empty() {
            edits.push("compute it from a highp variable".into());
        }
        let alternative = finding.alternative.map_or_else(String::new, |alternative| format!(", or {alternative}"));
        diagnostic.with_help(edits.join(", and ") + &alternative)
    }

    /// A value's range and where it comes from, found by following the largest operands back.
    fn basis(&self, value: Value) -> Option<String> {
        let (body, mut cause, mut constant) = (self.body, value, None);
        let reach = |value| self.expected.reach(body, value);
        while matches!(body[cause].op, Op::Alu(_) | Op::Shuffle(_) | Op::Phi) {
            let earlier = || body.operands(cause).iter().copied().filter(|&operand| operand < cause);
            let largest = |is_constant: bool| {
                earlier()
                    .filter(|&it| body.as_constant(it).is_some() == is_constant)
                    .max_by(|&a, &b| reach(a).total_cmp(&reach(b)))
            };
            constant = largest(true).into_iter().chain(constant).max_by(|&a, &b| reach(a).total_cmp(&reach(b)));
            let is_limited =
                matches!(body[cause].op, Op::Alu(Alu::Sin | Alu::Cos | Alu::Fract | Alu::Normalize | Alu::Saturate));
            match largest(false).filter(|&operand| reach(operand) > 0.0 && !is_limited) {
                Some(operand) => cause = operand,
                None => break,
            }
        }
        let quoted = self.quote(cause);
        let mut source = match self.seed_of(cause) {
            Some(Seed::Declared(_)) => format!("the range declared for {quoted}"),
            Some(Seed::FragCoord | Seed::Named(Meaning::Resolution)) => {
                format!("{quoted} on a screen of {SCREEN_PIXELS} pixels")
            }
            Some(Seed::ColourTexture | Seed::Named(Meaning::TextureCoordinate)) => {
                format!("taking {quoted} to lie in 0..1")
            }
            _ if body[cause].op == Op::Phi => format!("the loop over {quoted}"),
            _ => quoted,
        };
        if let Some(constant) = constant.filter(|&constant| reach(constant) > reach(cause)) {
            source += &format!(" and the constant {}", number(reach(constant)));
        }
        let known = self.expected.lanes(body, value).map(|(range, _)| range).filter(|range| range.is_finite());
        let range = known.reduce(nir::ranges::Interval::hull)?;
        Some(format!("its range, {}..{}, follows from {source}", number(range.low), self.bound(value, range.high)))
    }
}
