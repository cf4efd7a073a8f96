//! Follows the error through one 16-bit shader, from runs of it and of its 32-bit twin.
//!
//! An expression is blamed for the amount by which its result is further off than its operands were.

use std::collections::VecDeque;

use base::{Alu, IdVec, Order, Scalar, Signature, Span, Value, Vector};
use nir::{Body, Op};
use rustc_hash::FxHashMap;

/// The results of one run that are kept for comparison.
const MOST_TRACED: usize = 1 << 18;

/// An expression at which error arises.
#[derive(Clone, Copy, Debug)]
pub struct Charge {
    pub span: Span,
    /// The error that it added, summed over the runs.
    pub added: f64,
    /// Its result at 32 and at 16 bits, where it added most.
    pub example: [f64; 2],
    most_added: f64,
}

pub struct Trace<'b> {
    narrow: &'b Body,
    /// The instruction of the wide body that does the same work.
    twins: IdVec<Value, Option<Value>>,
    wide_results: IdVec<Value, VecDeque<Vector>>,
    traced: usize,
    errors: IdVec<Value, f64>,
    latest: IdVec<Value, Option<Vector>>,
    charges: FxHashMap<Span, Charge>,
}

/// Absolute up to 1, which is the scale of a colour, and relative above that; at most 1.
pub fn error_of([wide, narrow]: [f64; 2]) -> f64 {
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
        Op::Texture(texture) => !texture.kind.is_query() && !inst.op.has_effect(),
        Op::Derivative(_) => true,
        _ => false,
    }
}

/// The instructions that compute, each with a name that does not depend on widths.
fn named_work(body: &Body, has_loads: bool) -> impl Iterator<Item = ((Span, Op, u32), Value)> {
    let mut counts = FxHashMap::<_, u32>::default();
    let is_work = move |&value: &Value| computes(body, value) || has_loads && matches!(body[value].op, Op::Load(_));
    body.values().filter(is_work).map(move |value| {
        let (span, op) = (body.source(value).span, body[value].op);
        ((span, op, *counts.entry((span, op)).and_modify(|count| *count += 1).or_default()), value)
    })
}

impl<'b> Trace<'b> {
    /// With `blames_loads`, a rounded input or uniform is blamed where it is read, and otherwise where it is used.
    pub fn new(wide: &Body, narrow: &'b Body, blames_loads: bool) -> Self {
        let in_wide: FxHashMap<_, _> = named_work(wide, blames_loads).collect();
        let mut twins = IdVec::filled(None, narrow.len());
        named_work(narrow, blames_loads).for_each(|(name, value)| twins[value] = in_wide.get(&name).copied());
        Self {
            narrow,
            twins,
            wide_results: IdVec::filled(VecDeque::new(), wide.len()),
            traced: 0,
            errors: IdVec::filled(0.0, narrow.len()),
            latest: IdVec::filled(None, narrow.len()),
            charges: FxHashMap::default(),
        }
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
            let charge = self.charges.entry(span).or_insert(Charge { span, added: 0.0, example, most_added: 0.0 });
            charge.added += added;
            if added > charge.most_added {
                (charge.most_added, charge.example) = (added, example);
            }
        }
    }

    /// The worst first.
    pub fn charges(&self) -> Vec<Charge> {
        let mut charges: Vec<_> = self.charges.values().copied().collect();
        charges.order_by(|a, b| b.added.total_cmp(&a.added).then(a.span.cmp(&b.span)));
        charges
    }
}
