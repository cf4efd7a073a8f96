//! The fewest declarations to make highp.
//!
//! An operation is highp as soon as one operand is, but each mediump variable on the way rounds its value again. So the
//! cure is one declaration where the trouble starts, and every one that holds the value for as long as it misfits.

use base::{Alu, IdVec, Origin, Precision, Value};
use nir::Op;
use rustc_hash::FxHashSet;

use super::expect::Marks;
use super::size::{is_huge, is_tiny};
use super::{Finder, Finding, Kind, is_relaxed};

impl Finder<'_> {
    pub(super) fn cure(&self, finding: &Finding) -> Vec<Origin> {
        let body = self.body;
        let mut cure = finding.declarations.clone();
        let mut needs_32_bits = IdVec::<Value, bool>::filled(false, body.len());
        finding.culprits.iter().for_each(|&culprit| needs_32_bits[culprit] = true);
        let mut held = FxHashSet::default();
        let first = finding.culprits.iter().min().map_or(body.len() as u32, |first| first.0);
        for value in (first..body.len() as u32).map(Value) {
            // A highp coordinate does not make a sample highp, nor does an index a load.
            let inherits = matches!(body[value].op, Op::Alu(_) | Op::Shuffle(_) | Op::Phi | Op::Store(_));
            let is_fed = inherits && body.operands(value).iter().any(|&operand| needs_32_bits[operand]);
            let is_culprit = needs_32_bits[value];
            if !(is_culprit || is_fed && self.still_misfits(value, finding.kind)) {
                continue;
            }
            let is_held = !is_culprit || self.is_result_at_risk(value, finding.kind);
            let is_bare_move = matches!(body[value].op, Op::Shuffle(_)) && !is_fed;
            needs_32_bits[value] = is_held && !is_bare_move;
            // A copy of a counter is only rounded, and stalls nothing.
            let is_counter = finding.kind == Kind::LoopStep && body[value].op == Op::Phi;
            if is_held && (!is_counter || self.still_misfits(value, finding.kind)) {
                held.insert(body.source(value).span);
            }
            let is_holder = matches!(body[value].op, Op::Phi | Op::Alu(Alu::Relax));
            let has_highp_constant = !finding.declarations.is_empty() && finding.kind != Kind::LoopStep;
            let is_relaxed = is_relaxed(body, value) || is_bare_move && finding.culprits.len() == 1;
            if is_relaxed && (is_holder && is_held || !is_fed && !has_highp_constant) {
                cure.extend(self.origin_of(value).cloned());
            }
        }
        let holders = self.subject.trail.holders.iter().filter(|(span, _)| !span.is_none() && held.contains(span));
        cure.extend(
            holders.map(|&(_, origin)| &self.module.origins[origin]).filter(|origin| !origin.span.is_none()).cloned(),
        );
        cure.retain(|origin| {
            origin.precision != Precision::High && (!origin.span.is_none() || origin.name == "gl_FragCoord")
        });
        cure.sort_by_key(|origin| (origin.span, origin.declaration));
        cure.dedup_by_key(|origin| origin.declaration);
        cure
    }

    /// Whether the result of an instruction that needs 32 bits needs them too. That of `sin` does not.
    fn is_result_at_risk(&self, value: Value, kind: Kind) -> bool {
        let inst = &self.body[value];
        let is_unknown = !self.expected.ranges.hull(self.body, value).is_finite();
        match (kind, inst.op) {
            _ if inst.ty.scalar == base::Scalar::Bool => false,
            (Kind::BitCast, Op::Alu(Alu::Bitcast)) => inst.ty.scalar.is_int(),
            (Kind::FractionLoss, Op::Alu(op)) => self.periodic(value, op).is_none(),
            (Kind::Overflow | Kind::IntRange, Op::Alu(Alu::Div | Alu::ShiftRight | Alu::Min | Alu::Clamp))
                if is_unknown =>
            {
                false
            }
            (Kind::Overflow | Kind::IntRange, _) => is_unknown || self.still_misfits(value, kind),
            _ => true,
        }
    }

    /// Whether a user of a value that needs 32 bits has a result that needs them too.
    fn still_misfits(&self, value: Value, kind: Kind) -> bool {
        let inst = &self.body[value];
        let moves = matches!(inst.op, Op::Shuffle(_) | Op::Phi | Op::Alu(Alu::Relax | Alu::Select));
        let mut lanes = self.expected.lanes(self.body, value);
        match kind {
            Kind::FractionLoss | Kind::BitCast => false,
            Kind::LowpSampler => moves && inst.precision == Precision::Low,
            _ => lanes.any(|(range, marks)| {
                is_huge(range, inst.ty.scalar)
                    || marks.contains(Marks::SQUARED)
                    || kind == Kind::Underflow && is_tiny(range)
            }),
        }
    }
}
