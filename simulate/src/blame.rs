//! Where the error of a 16-bit shader arises, from runs of it and of its 32-bit twin.
//!
//! An expression is blamed for the amount by which its result is further off than its operands were.

use std::collections::VecDeque;

use base::{Alu, IdVec, Scalar, Signature, Span, TextureKind, Value, Vector};
use nir::{Body, Op};
use rustc_hash::FxHashMap;

/// The results of one run that are kept for comparison.
const MOST_TRACED: usize = 1 << 18;

/// An expression at which error arises.
#[derive(Clone, Copy, Debug)]
pub struct Culprit {
    pub span: Span,
    /// The error that it added, summed over the runs.
    pub blame: f64,
    /// Its result at 32 and at 16 bits, where it added most.
    pub example: [f64; 2],
    most_added: f64,
}

pub struct Blame<'b> {
    narrow: &'b Body,
    /// The instruction of the wide body that does the same work.
    twins: IdVec<Value, Option<Value>>,
    wide_results: IdVec<Value, VecDeque<Vector>>,
    traced: usize,
    errors: IdVec<Value, f64>,
    latest: IdVec<Value, Option<Vector>>,
    culprits: FxHashMap<Span, Culprit>,
}

/// Absolute up to 1, which is the scale of a colour, and relative above that; at most 1.
fn error_of([wide, narrow]: [f64; 2]) -> f64 {
    match wide == narrow || !wide.is_finite() {
        true => 0.0,
        false => ((wide - narrow).abs() / wide.abs().max(1.0)).min(1.0),
    }
}

/// Whether an instruction works on numbers, and is there at either width.
fn computes(body: &Body, value: Value) -> bool {
    let inst = &body[value];
    let first_operand = || body[body.operands(value)[0]].ty.scalar;
    match inst.op {
        Op::Alu(Alu::Narrow | Alu::Widen | Alu::Convert) if first_operand().wide() == inst.ty.scalar.wide() => false,
        Op::Alu(op) if matches!(op.signature(), Signature::Select | Signature::Conversion) => {
            inst.ty.scalar != Scalar::Bool
        }
        Op::Alu(_) => first_operand() != Scalar::Bool,
        Op::Texture(texture) => texture.kind != TextureKind::Size && !inst.op.has_effect(),
        Op::Derivative(_) => true,
        _ => false,
    }
}

/// The instructions that compute, each with a name that does not depend on widths.
fn named_work(body: &Body) -> impl Iterator<Item = ((Span, Op, u32), Value)> {
    let mut counts = FxHashMap::<_, u32>::default();
    body.values().filter(|&value| computes(body, value)).map(move |value| {
        let (span, op) = (body.source(value).span, body[value].op);
        ((span, op, *counts.entry((span, op)).and_modify(|count| *count += 1).or_default()), value)
    })
}

impl<'b> Blame<'b> {
    pub fn new(wide: &Body, narrow: &'b Body) -> Self {
        let (in_wide, mut twins) = (named_work(wide).collect::<FxHashMap<_, _>>(), IdVec::filled(None, narrow.len()));
        named_work(narrow).for_each(|(name, value)| twins[value] = in_wide.get(&name).copied());
        let (wide_results, errors) = (IdVec::filled(VecDeque::new(), wide.len()), IdVec::filled(0.0, narrow.len()));
        let latest = IdVec::filled(None, narrow.len());
        Self { narrow, twins, wide_results, traced: 0, errors, latest, culprits: FxHashMap::default() }
    }

    /// Starts a pair of runs on the same inputs, of which the wide one comes first.
    pub fn start_runs(&mut self) {
        self.wide_results.iter_mut().for_each(VecDeque::clear);
        self.errors.fill(0.0);
        self.traced = 0;
    }

    pub fn see_wide(&mut self, value: Value, result: Vector) {
        self.traced += 1;
        if self.traced < MOST_TRACED {
            self.wide_results[value].push_back(result);
        }
    }

    pub fn see_narrow(&mut self, value: Value, result: Vector) {
        let body = self.narrow;
        // The interpreter runs no shuffle and no widening, so they are seen through.
        let mut inherited = 0.0_f64;
        let mut operands = body.operands(value).to_vec();
        while let Some(operand) = operands.pop() {
            inherited = inherited.max(self.errors[operand]);
            if matches!(body[operand].op, Op::Shuffle(_) | Op::Alu(Alu::Widen)) {
                operands.extend(body.operands(operand));
            }
        }
        self.latest[value] = Some(result);
        // A narrowing has no twin. What it loses is charged to the expression whose result it rounds.
        let rounded = (body[value].op == Op::Alu(Alu::Narrow)).then(|| body.operands(value)[0]);
        let wide = match rounded {
            Some(operand) => self.latest[operand],
            None => self.twins[value].and_then(|twin| self.wide_results[twin].pop_front()),
        };
        let pairs = wide.iter().flat_map(|wide| wide.floats().zip(result.floats())).map(<[f64; 2]>::from);
        let Some(example) = pairs.max_by(|&a, &b| error_of(a).total_cmp(&error_of(b))) else {
            return self.errors[value] = inherited;
        };
        self.errors[value] = if rounded.is_some() { error_of(example).max(inherited) } else { error_of(example) };
        let (span, added) = (body.source(rounded.unwrap_or(value)).span, self.errors[value] - inherited);
        if added > 0.0 {
            let culprit = self.culprits.entry(span).or_insert(Culprit { span, blame: 0.0, example, most_added: 0.0 });
            culprit.blame += added;
            if added > culprit.most_added {
                (culprit.most_added, culprit.example) = (added, example);
            }
        }
    }

    /// The worst first.
    pub fn culprits(self) -> Vec<Culprit> {
        let mut culprits: Vec<_> = self.culprits.into_values().collect();
        culprits.sort_by(|a, b| b.blame.total_cmp(&a.blame).then(a.span.cmp(&b.span)));
        culprits
    }
}
