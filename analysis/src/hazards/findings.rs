//! From the risks that have evidence to findings: one for each fault, however many values share it.

use std::cmp::Reverse;

use base::{Alu, Order, OriginKind, Precision, Span, Value};
use nir::error::{Analysis, Cause, Confidence, Fault, Risk};
use nir::{Module, Op};
use rustc_hash::FxHashMap;

use super::kind::{Kind, is_lowp_by_default};

pub struct Finding {
    pub kind: Kind,
    pub span: Span,
    /// The value that shows the fault best, and its risk.
    pub witness: Value,
    pub risk: Risk,
    /// All the values that have it. Inlined and unrolled copies of an expression are among them.
    pub values: Vec<Value>,
}

impl Finding {
    pub fn is_certain(&self) -> bool {
        self.risk.confidence == Confidence::Certain
    }
}

/// Whether a fault lies in a value's size, and so starts at one place and spreads forwards. The others are
/// roundings that one later use magnifies.
pub fn spreads_forwards(fault: Fault) -> bool {
    matches!(fault, Fault::Overflow | Fault::Underflow | Fault::Formula)
}

/// The risk in a value that a phone rounds, if a warning can rest on it.
#[inline]
pub fn evident_risk(module: &Module, analysis: &Analysis, value: Value) -> Option<Risk> {
    let (body, mut risk) = (&module.body, analysis.risks()[value]?);
    if risk.confidence == Confidence::Possible || !body.may_narrow(value) {
        return None;
    }
    let origin = body.source(value).reason.origin().map(|origin| &module.origins[origin]);
    let is_blameless = match body[value].op {
        Op::Shuffle(_) | Op::Phi => risk.operand.is_none() && !body.is_narrowing(value),
        // Nobody can declare `gl_FragColor` highp.
        Op::Alu(Alu::Relax) => origin.is_some_and(|origin| origin.kind == OriginKind::Builtin),
        // A sampler that is declared lowp says that 8 bits are meant.
        Op::Texture(_) if !is_lowp_by_default(module, value) => body[value].precision == Precision::Low,
        // Most textures have no more than 8 bits. A mere doubt counts only where depths and heights go.
        Op::Texture(_) => {
            let takes_data =
                matches!(risk.consumer.cause, Cause::Difference | Cause::Edge | Cause::Depth | Cause::Position);
            !risk.is_measured && risk.confidence == Confidence::Likely && !takes_data
        }
        _ => false,
    };
    if is_lowp_by_default(module, value) && matches!(risk.consumer.cause, Cause::Position | Cause::Depth) {
        risk.confidence = Confidence::Certain;
    }
    (!is_blameless).then_some(risk)
}

/// In order of their places in the source. `is_wanted` takes a kind and whether the fault is nearly certain.
pub fn find(module: &Module, analysis: &Analysis, is_wanted: impl Fn(Kind, bool) -> bool) -> Vec<Finding> {
    let body = &module.body;
    let mut findings = FxHashMap::<(Span, bool), Finding>::default();
    // For each value, the fault of size that has been reported of it or of what it comes from.
    let mut inherited = base::IdVec::<Value, Option<(Fault, Confidence)>>::filled(None, body.len());
    for value in body.values() {
        let Some(own) = analysis.risks()[value] else { continue };
        let earlier = body.operands(value).iter().filter_map(|&operand| inherited[operand]);
        inherited[value] = earlier.filter(|&(fault, _)| fault == own.fault).max();
        let Some(risk) = evident_risk(module, analysis, value) else { continue };
        let kind = Kind::of(module, analysis, value, &risk);
        if !is_wanted(kind, risk.confidence == Confidence::Certain)
            || inherited[value] >= Some((risk.fault, risk.confidence))
        {
            continue;
        }
        let is_local = spreads_forwards(risk.fault);
        if is_local {
            inherited[value] = Some((risk.fault, risk.confidence));
        }
        let (own_span, consumer_span) = (body.source(value).span, body.source(risk.consumer.at).span);
        // A store's place is its variable's declaration.
        let is_shown_here = is_local && kind != Kind::LoopStep
            || kind == Kind::LowpSampler
            || matches!(body[risk.consumer.at].op, Op::Store(_));
        let span = if is_shown_here { own_span } else { consumer_span };
        let new = Finding { kind, span, witness: value, risk, values: Vec::new() };
        let finding = findings
            .entry((if is_local { own_span } else { consumer_span }, is_local))
            .or_insert(Finding { values: Vec::new(), ..new });
        if rank(module, &new) > rank(module, finding) {
            *finding = Finding { values: std::mem::take(&mut finding.values), ..new };
        }
        finding.values.push(value);
    }
    let mut findings: Vec<_> = findings.into_values().filter(|finding| !finding.span.is_none()).collect();
    findings.order_by_key(|finding| (finding.span.start, finding.witness));
    findings
}

/// The best witness is the surest. Among equals it is the one nearest to the use, where the value is largest.
fn rank(module: &Module, finding: &Finding) -> impl Ord + use<> {
    let is_copy = module.body[finding.witness].op == Op::Alu(Alu::Relax);
    let is_constant = finding.risk.operand.is_some_and(|operand| module.body.as_constant(operand).is_some());
    let is_divisor_lost = is_constant && finding.risk.consumer.cause == Cause::Divisor;
    let nearness = i64::from(finding.witness.0) * if finding.kind == Kind::LowpSampler { -1 } else { 1 };
    (finding.risk.confidence, Reverse(finding.kind), is_divisor_lost, !is_constant, !is_copy, nearness)
}
