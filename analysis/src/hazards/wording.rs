//! The text of a warning, and its edits.

use base::{Alu, Diagnostic, HALF_MIN_NORMAL, Order, Origin, SourceMap, Span, Value, round_to_half};
use glsl::tree::Shader;
use nir::error::{Analysis, Cause, Fault, SCREEN_PIXELS, Traits};
use nir::{Module, Op};

use super::copies::copy_of;
use super::cure::Cure;
use super::findings::Finding;
use super::kind::Kind;
use crate::words::{list, name_of_use, number, one_line};

/// How many declarations a warning names. Its edits cover them all.
const MOST_SHOWN: usize = 12;

pub struct Wording<'w> {
    pub tree: &'w Shader<'w>,
    pub sources: &'w SourceMap,
    pub module: &'w Module,
    pub analysis: &'w Analysis,
}

impl Wording<'_> {
    pub fn diagnostic(&self, finding: &Finding, cure: &Cure) -> Diagnostic {
        let mut diagnostic = Diagnostic::warning(finding.kind.code(), finding.span, self.message(finding));
        diagnostic.notes.extend(self.assumption(finding));
        let mut steps = Vec::new();
        let mut declared: Vec<&Origin> = cure.raised.iter().map(|&id| &self.module.origins[id]).collect();
        declared.order_by_key(|origin| (origin.span, origin.declaration));
        let (shown, others) = declared.split_at(declared.len().min(MOST_SHOWN));
        for Origin { name, span, precision, kind, .. } in shown {
            let by_default = if kind.is_default() { " by default" } else { "" };
            diagnostic = diagnostic.with_label(*span, format!("`{name}` is {precision}{by_default}"));
        }
        if !declared.is_empty() {
            let name = |origin: &&Origin| match self.sources.locate(origin.span) {
                Some(at) if shown.iter().filter(|other| other.name == origin.name).count() > 1 => {
                    format!("`{}` (line {})", origin.name, at.line)
                }
                _ => format!("`{}`", origin.name),
            };
            let rest = (!others.is_empty()).then(|| format!("{} more", others.len()));
            steps.push(format!("declare {} highp", list(shown.iter().map(name).chain(rest))));
            let stage = self.module.language.stage;
            diagnostic = diagnostic.with_raised(declared.iter().filter_map(|it| Some((stage, it.declaration?))));
        }
        if let Some(copy) = self.copy_for(cure) {
            diagnostic.notes.push(format!("`{}` is mediump here, whatever the default precision", copy.builtin));
            steps.push(format!("compute from a copy, `{}`", copy.declaration));
            diagnostic = copy.edits.into_iter().fold(diagnostic, |it, edit| it.with_edit(edit.span, edit.text));
        }
        if steps.is_empty() {
            steps.push("compute it from a highp variable".into());
        }
        let alternative = self.alternative(finding).map_or_else(String::new, |other| format!(", or {other}"));
        diagnostic.with_help(steps.join(", and ") + &alternative)
    }

    fn copy_for(&self, cure: &Cure) -> Option<super::copies::Copy> {
        let body = &self.module.body;
        let builtin = &self.module.origins[body.source(*cure.on_builtins.first()?).reason.origin()?];
        let expressions: Vec<Span> = cure.on_builtins.iter().map(|&value| body.source(value).span).collect();
        copy_of(&builtin.name, &expressions, self.tree, self.sources)
    }

    /// The expression that gives a value, in backticks.
    fn quote(&self, value: Value) -> String {
        let text = self.sources.text(self.module.body.source(value).span);
        text.map_or("a value".into(), |text| format!("`{}`", one_line(text, 48)))
    }

    /// The lane of a constant that 16 bits change the most, if the finding is about one.
    fn constant(&self, finding: &Finding) -> Option<f64> {
        let constant = self.module.body.as_constant(finding.risk.operand?)?;
        let change = |x: f64| match finding.risk.fault {
            Fault::Overflow => x.abs(),
            Fault::Underflow => -x.abs(),
            _ => (round_to_half(x) - x).abs(),
        };
        constant.floats().filter(|&x| x != 0.0).max_by(|&a, &b| change(a).total_cmp(&change(b)))
    }

    fn message(&self, finding: &Finding) -> String {
        let (body, risk) = (&self.module.body, finding.risk);
        let value = risk.operand.unwrap_or(finding.witness);
        let (estimate, is_integer) = (self.analysis.estimate(value), body[value].ty.scalar.is_int());
        let limit = match (is_integer, body[value].ty.scalar.is_unsigned()) {
            (false, _) => "a 16-bit float overflows past 65504",
            (true, false) => "a 16-bit integer wraps past 32767",
            (true, true) => "a 16-bit integer wraps past 65535",
        };
        let feeds = format!("it feeds {}", name_of_use(risk.consumer.cause));
        if let Some(exact) = self.constant(finding) {
            let (shown, rounded) = (number(exact), number(round_to_half(exact)));
            return match risk.fault {
                Fault::Overflow => format!("the constant {shown} does not fit: {limit}"),
                Fault::Underflow => format!("the constant {shown} may become 0: a 16-bit float ends at 6.1e-5"),
                _ => format!("the constant {shown} rounds to {rounded} at 16 bits, and {feeds}"),
            };
        }
        let what = self.quote(value);
        let size = f64::from(estimate.size()).min(if is_integer { u32::MAX.into() } else { f64::INFINITY });
        match risk.fault {
            Fault::Overflow if self.states_size(finding) => format!("{what} reaches {}, and {limit}", number(size)),
            Fault::Overflow if !estimate.traits.contains(Traits::SQUARED) => {
                format!("{what} may be large, and {limit}")
            }
            Fault::Overflow => format!("{what} grows as a square, and {limit}, which is 256 squared"),
            Fault::Formula => format!("{what} sums the squares of a vector longer than 256, and {limit}"),
            Fault::Underflow => format!("{what} falls below 6.1e-5, where a 16-bit float may become 0, and {feeds}"),
            Fault::LostBits => {
                format!("{} reads bits that {what} does not have at 16 bits", self.quote(risk.consumer.at))
            }
            _ if finding.kind == Kind::LowpSampler => {
                format!("{what} is lowp by default, and may have 8 bits, but {feeds}")
            }
            _ if self.is_clock(value) => format!("{what} grows without end, so 16 bits lose its fraction, and {feeds}"),
            _ if self.states_size(finding) => {
                let step = number((size.log2().floor() - 10.0).exp2());
                format!("{what} reaches {}, where a 16-bit float moves in steps of {step}, and {feeds}", number(size))
            }
            _ => format!("{what} keeps only three digits at 16 bits, and {feeds}"),
        }
    }

    /// Whether the value's typical size is what the warning is about.
    fn states_size(&self, finding: &Finding) -> bool {
        let (risk, value) = (finding.risk, finding.risk.operand.unwrap_or(finding.witness));
        let least_worth_stating = match risk.fault {
            Fault::Overflow => f32::from(i16::MAX),
            Fault::Rounding | Fault::Formula => 8.0,
            _ => f32::INFINITY,
        };
        risk.is_measured && self.analysis.estimate(value).size() > least_worth_stating && !self.is_clock(value)
    }

    fn is_clock(&self, value: Value) -> bool {
        self.analysis.estimate(value).traits.intersects(Traits::CLOCK | Traits::PERHAPS_CLOCK)
    }

    /// What a size in the message rests on, unless it is proven.
    fn assumption(&self, finding: &Finding) -> Option<String> {
        let value = finding.risk.operand.unwrap_or(finding.witness);
        let estimate = self.analysis.estimate(value);
        (self.states_size(finding) && !estimate.proven.is_finite()).then(|| {
            format!("inputs without a declared range are taken to lie in 0..1, on a screen of {SCREEN_PIXELS} pixels")
        })
    }

    /// A cure that keeps the shader at 16 bits.
    fn alternative(&self, finding: &Finding) -> Option<&'static str> {
        let is_guard = matches!(self.module.body[finding.witness].op, Op::Alu(Alu::Max | Alu::Clamp | Alu::Add))
            && matches!(finding.risk.consumer.cause, Cause::Divisor | Cause::Direction)
            && self.constant(finding).is_some_and(|guard| guard.abs() < HALF_MIN_NORMAL);
        is_guard.then_some("raise the guard to 1e-4")
    }
}
