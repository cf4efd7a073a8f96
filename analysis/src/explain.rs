//! The source, with each operation's width and the reason for it.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use base::{AluFlags, Order, OriginId, OriginKind, SourceMap, Span, Value};
use nir::error::{Cause, Fault, Hold};
use nir::{Capabilities, InstFlags, LowerPrecision, Module, Op, Options};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::stats::{Stats, Work, work_of};
use crate::words::{counted, lines, name_of_use, one_line, printable};

/// Under a longer line, each expression is quoted and not underlined.
const LONGEST_UNDERLINED: usize = 160;
const MOST_DECLARATIONS: usize = 5;

/// A module with its widths chosen. It displays as the explanation.
pub struct Explanation<'e> {
    pub name: &'e str,
    pub module: &'e Module,
    pub sources: &'e SourceMap,
    pub options: Options,
}

/// The width of an instruction that does work of its own.
fn is_narrow(module: &Module, value: Value) -> Option<bool> {
    match work_of(&module.body, value)? {
        Work::Arithmetic { scalar, .. } => Some(scalar.is_16_bit()),
        Work::Sample => Some(module.body[value].ty.scalar.is_16_bit()),
        Work::Conversion { .. } => None,
    }
}

impl Explanation<'_> {
    /// Such as `` `u_mvp` (line 4) ``.
    fn declaration(&self, id: OriginId, from: Span) -> String {
        let origin = &self.module.origins[id];
        match (self.sources.locate(origin.span), self.sources.locate(from)) {
            (Some(at), Some(from)) if at.file != from.file => format!("`{}` ({}:{})", origin.name, at.file, at.line),
            (Some(at), _) => format!("`{}` (line {})", origin.name, at.line),
            (None, _) => format!("`{}`", origin.name),
        }
    }

    fn precision(&self, value: Value) -> String {
        let (inst, source) = (&self.module.body[value], self.module.body.source(value));
        let Some(id) = source.reason.origin() else {
            let is_explicit = is_narrow(self.module, value) == Some(true) && !inst.precision.is_relaxed();
            return if is_explicit { "its type has 16 bits" } else { "highp, because no operand has a precision" }
                .into();
        };
        let origin = &self.module.origins[id];
        let how = match origin.kind {
            OriginKind::Qualified => "",
            OriginKind::Defaulted | OriginKind::Predeclared => " by default",
            OriginKind::Builtin => " by the specification",
        };
        let route = if source.reason.is_through_consumer() { "no operand has a precision and " } else { "" };
        let declaration = self.declaration(id, source.span);
        format!("{}, because {route}{declaration} is {}{how}", origin.precision, origin.precision)
    }

    /// Why the error analysis keeps an operation at 32 bits.
    fn hold(&self, hold: &Hold) -> String {
        let line = self.sources.locate(hold.consumer).map_or_else(String::new, |at| format!(" (line {})", at.line));
        match (hold.fault, hold.cause) {
            (Fault::Unvouched, _) => "that is only the default for integers, and its range is not proven".into(),
            (Fault::Formula, _) => "its inner steps may overflow or cancel".into(),
            (Fault::Overflow, _) => "it may overflow".into(),
            (Fault::Underflow, Cause::Colour) => "it may underflow".into(),
            (Fault::Underflow, cause) => format!("it may underflow, and it feeds {}{line}", name_of_use(cause)),
            (Fault::Operand, Cause::Colour) => "an operand may not fit 16 bits".into(),
            (Fault::Operand, cause) => format!("an operand feeds {}{line}", name_of_use(cause)),
            (Fault::Rounding | Fault::LostBits, cause) => format!("it feeds {}{line}", name_of_use(cause)),
        }
    }

    /// Whether the source allows an operation 16 bits. The error analysis may have made it highp since.
    fn is_relaxed_in_source(&self, value: Value) -> bool {
        let origin = self.module.body.source(value).reason.origin();
        origin.is_some_and(|origin| self.module.origins[origin].precision.is_relaxed())
    }

    /// Why else an operation that may have 16 bits has 32.
    fn obstacle(&self, value: Value) -> &'static str {
        let (body, inst) = (&self.module.body, &self.module.body[value]);
        let (needed, missing) = match (inst.op, work_of(body, value)) {
            (Op::Texture(_), _) => (Capabilities::TEXTURES, "--lower leaves out textures"),
            (Op::Derivative(_), _) => (Capabilities::DERIVATIVES, "--lower leaves out derivatives"),
            (_, Some(Work::Arithmetic { scalar, .. })) if scalar.is_int() => {
                (Capabilities::INT, "--lower leaves out int")
            }
            _ => (Capabilities::FLOAT, "--lower leaves out float"),
        };
        match inst.op {
            _ if self.options.lower_precision == LowerPrecision::None => "--lower-precision is none",
            _ if !self.options.capabilities.contains(needed) => missing,
            Op::Alu(op) if op.is(AluFlags::WIDE_ONLY) => "it has no 16-bit form",
            _ if inst.flags.contains(InstFlags::EXACT) => "an invariant or precise result depends on it",
            _ => "converting would cost more than it saves",
        }
    }

    /// The distinct remarks on each expression: inlined copies may differ. Inner expressions come first.
    fn remarks(&self) -> Vec<(Span, String)> {
        let holds: FxHashMap<Span, &Hold> = self.module.holds.iter().map(|hold| (hold.expression, hold)).collect();
        let (body, mut seen, mut remarks) = (&self.module.body, FxHashSet::default(), Vec::new());
        for value in body.values() {
            let Some(is_narrow) = is_narrow(self.module, value) else { continue };
            let span = body.source(value).span;
            if !span.is_none() && seen.insert((span, is_narrow)) {
                let mut remark = format!("{} bits: {}", if is_narrow { 16 } else { 32 }, self.precision(value));
                if !is_narrow && body[value].precision.is_relaxed() {
                    remark += &format!(", but {}", self.obstacle(value));
                } else if let Some(hold) = holds.get(&span).filter(|_| !is_narrow && self.is_relaxed_in_source(value)) {
                    remark += &format!(", but {}", self.hold(hold));
                }
                remarks.push((span, remark));
            }
        }
        remarks
    }

    fn write_source(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut remarks = self.remarks();
        remarks.order_by_key(|(span, _)| span.start);
        let mut rest = &mut remarks[..];
        for (index, (file, text, start)) in self.sources.files().enumerate() {
            // An included file, or the macros of the command line.
            if index > 0 && rest.first().is_none_or(|(span, _)| span.start > start + text.len() as u32) {
                continue;
            } else if index > 0 {
                writeln!(f, "\n{}:", printable(file))?;
            }
            for (span, line) in lines(text, start) {
                let number = self.sources.locate(span).map_or(0, |at| at.line);
                writeln!(f, "{}", format!("{number:>4} | {}", printable(line)).trim_end())?;
                let count = rest.partition_point(|(remarked, _)| remarked.start <= span.end);
                let here = rest.split_off_mut(..count).unwrap_or_default();
                here.order_by_key(|(span, _)| (span.end, std::cmp::Reverse(span.start)));
                for (remarked, remark) in here {
                    let range = remarked.start.saturating_sub(span.start) as usize
                        ..(remarked.end.min(span.end) - span.start) as usize;
                    writeln!(f, "     | {} {remark}", pointer(line, range))?;
                }
            }
        }
        Ok(())
    }

    fn write_declarations(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (body, mut held) = (&self.module.body, BTreeMap::<OriginId, u64>::new());
        for value in body.values().filter(|&value| !self.is_relaxed_in_source(value)) {
            if let (Some(Work::Arithmetic { operations, .. }), Some(origin)) =
                (work_of(body, value), body.source(value).reason.origin())
            {
                *held.entry(origin).or_default() += operations;
            }
        }
        let mut held: Vec<_> = held.into_iter().filter(|&(_, operations)| operations > 0).collect();
        held.order_by_key(|&(_, operations)| std::cmp::Reverse(operations));
        if !held.is_empty() {
            writeln!(f, "\nThe declarations that hold the most work at 32 bits:")?;
        }
        held.into_iter().take(MOST_DECLARATIONS).try_for_each(|(origin, operations)| {
            writeln!(
                f,
                "  {}: {}",
                self.declaration(origin, Span { start: 1, end: 1 }),
                counted(operations, "operation")
            )
        })
    }
}

/// Carets under a part of a line, or the part itself.
fn pointer(line: &str, range: std::ops::Range<usize>) -> String {
    let (before, part) = (line.get(..range.start).unwrap_or_default(), line.get(range).unwrap_or_default());
    if line.len() > LONGEST_UNDERLINED {
        return format!("`{}`", printable(&one_line(part, 60)));
    }
    let indent = before.chars().map(|c| if c == '\t' { c } else { ' ' });
    indent.chain(std::iter::repeat_n('^', part.chars().count().max(1))).collect()
}

impl fmt::Display for Explanation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stats = Stats::of(self.module);
        let (narrow, wide) = (counted(stats.float16 + stats.int16, "operation"), stats.float32 + stats.int32);
        let conversions = counted(stats.conversions, "conversion");
        writeln!(f, "{}: {narrow} at 16 bits, {wide} at 32 bits, {conversions}\n", printable(self.name))?;
        self.write_source(f)?;
        self.write_declarations(f)?;
        f.write_char('\n')
    }
}
