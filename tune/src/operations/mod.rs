//! A width for each operation of a fragment shader that will be written anew, with every call inlined.
//!
//! All that the evidence allows starts narrow, and the minimum cut keeps what pays for its conversions. While the check
//! fails, some of its failing samples are run again to find the [`blame`], and the operations that cure most for the
//! least work are held wide.

mod blame;

use base::{Alu, IdVec, Order, Precision, Scalar, Signature, Span, Value};
use nir::{Body, LowerPrecision, Module, Op, Workspace};
use simulate::Workers;

use self::blame::Blame;
use crate::bench::{Witnesses, map};
use crate::{Bench, Code, Doubt, Evidence, Obstacle};

/// Of the operations with most blame, so many are priced before one is held.
const CANDIDATES: usize = 6;

pub struct Operations {
    /// The stages, in which just the narrow operations of the last are mediump. Their widths are not chosen yet.
    pub modules: Vec<Module>,
    /// Why an operation is wide. `None` also for what has no choice.
    pub obstacles: IdVec<Value, Option<Obstacle>>,
}

/// Evidence is kept by span. This gives each instruction one of its own that lies in no source, and so tells apart the
/// copies of an inlined function.
pub fn number_operations(module: &mut Module) {
    for value in module.body.values() {
        let start = u32::MAX - 1 - value.0;
        module.body.source_mut(value).span = Span { start, end: start + 1 };
    }
}

/// Whether it computes or moves floats. Integers are left wide, since their conversions are never free.
fn has_choice(body: &Body, value: Value) -> bool {
    let takes = |position: usize| body[body.operands(value)[position]].ty.scalar;
    let gives_float = body[value].ty.scalar == Scalar::F32;
    match body[value].op {
        Op::Alu(Alu::Relax) => false,
        Op::Alu(op) => match op.signature() {
            Signature::Test => takes(0) == Scalar::F32,
            Signature::Conversion => gives_float && takes(0) == Scalar::Bool,
            Signature::Same | Signature::Select | Signature::Reduce => gives_float,
            _ => false,
        },
        Op::Shuffle(_) | Op::Phi | Op::Derivative(_) => gives_float,
        _ => false,
    }
}

/// The text lowers no operand for the sake of a comparison, which thus runs at the widest of them.
fn is_raised_test(body: &Body, is_narrow: &IdVec<Value, bool>, value: Value) -> bool {
    let is_wide = |&operand: &Value| {
        let is_relaxed = if has_choice(body, operand) { is_narrow[operand] } else { body.may_narrow(operand) };
        !is_relaxed && body.as_constant(operand).is_none()
    };
    matches!(body[value].op, Op::Alu(op) if op.signature() == Signature::Test)
        && body.operands(value).iter().any(is_wide)
}

struct Tuner<'t> {
    /// With every operation wide.
    modules: &'t [Module],
    obstacles: IdVec<Value, Option<Obstacle>>,
    workers: &'t dyn Workers,
}

/// Some operations that are narrow, in order, and the work that leaves.
struct Cut {
    narrow: Vec<Value>,
    work: u64,
}

/// `modules` are the stages with their interface settled, and with the operations of the last numbered and highp. So must
/// those be from which the bench and the evidence were made. The source vouches for the operations that it has mediump.
pub fn tune_operations(
    modules: &[Module],
    is_vouched: &dyn Fn(Value) -> bool,
    bench: &Bench<'_>,
    evidence: &Evidence,
    workers: &dyn Workers,
) -> Option<Operations> {
    let (body, doubts) = (&modules.last()?.body, evidence.doubts(modules).pop()?);
    let obstacle = |value: Value| {
        // It would round its operands too.
        let large = body.operands(value).iter().find_map(|&operand| doubts[operand].filter(|&it| it == Doubt::Large));
        // The source has both sides of an equality at one width, which says nothing of a mix.
        let holds = |&doubt: &Doubt| doubt.overrules_source() || doubt == Doubt::Equality || !is_vouched(value);
        let doubt = doubts[value].or(large).filter(holds);
        doubt.filter(|_| has_choice(body, value)).map(Obstacle::Doubt)
    };
    let mut tuner = Tuner { modules, obstacles: body.values().map(obstacle).collect(), workers };

    let mut cut = tuner.cut(None);
    while !cut.narrow.is_empty() {
        let Some(witnesses) = bench.witnesses(&tuner.code(&cut.narrow)?, workers) else { break };
        cut = tuner.cure(cut, &witnesses);
    }
    Some(Operations { modules: tuner.with(&cut.narrow), obstacles: tuner.obstacles })
}

impl Tuner<'_> {
    fn last_with(&self, narrow: &[Value]) -> Module {
        let mut module = self.modules[self.modules.len() - 1].clone();
        narrow.iter().for_each(|&value| module.body[value].precision = Precision::Medium);
        nir::error::allow_tuning(&mut module);
        module
    }

    fn with(&self, narrow: &[Value]) -> Vec<Module> {
        self.modules[..self.modules.len() - 1].iter().cloned().chain([self.last_with(narrow)]).collect()
    }

    fn code(&self, narrow: &[Value]) -> Option<Code> {
        Code::new(self.with(narrow), LowerPrecision::All)
    }

    /// The cheapest choice that the obstacles allow, with one more operation `held`.
    fn cut(&self, held: Option<Value>) -> Cut {
        let body = &self.modules[self.modules.len() - 1].body;
        let is_free =
            |&value: &Value| has_choice(body, value) && self.obstacles[value].is_none() && Some(value) != held;
        let mut narrow: Vec<Value> = body.values().filter(is_free).collect();
        let options = nir::Options { safe_builtins: false, ..nir::Options::default() };
        let pays = nir::qualify::paying_on_phones(&self.last_with(&narrow), &options, &mut Workspace::default());
        narrow.retain(|&value| pays[value] && !is_raised_test(body, &pays, value));
        Cut { work: Code::work_of(self.last_with(&narrow)), narrow }
    }

    /// Holds at least one more operation wide, and as many as it takes to cure enough of the witnesses.
    fn cure(&mut self, mut cut: Cut, witnesses: &Witnesses<'_>) -> Cut {
        let suspects = cut.narrow.clone();
        let blame = Blame::find(&suspects, &|narrow| witnesses.errors(self.code(narrow).as_ref()), self.workers);
        let obstacle = Some(Obstacle::Failure(witnesses.failure));
        let mut has_held = false;
        for (&value, _) in suspects.iter().zip(&blame.spoiled_alone).filter(|it| *it.1 > witnesses.tolerated) {
            self.obstacles[value] = obstacle;
            has_held = true;
        }
        cut = if has_held { self.cut(None) } else { cut };
        loop {
            self.workers.advance(1);
            let errors = witnesses.errors(self.code(&cut.narrow).as_ref());
            if has_held && errors.iter().filter(|&&error| error > 1.0).count() <= witnesses.tolerated {
                return cut;
            }
            match self.best_to_hold(&cut, &suspects, &blame, &errors) {
                Some((value, cheapest)) => {
                    self.obstacles[value] = obstacle;
                    cut = cheapest;
                }
                None if has_held => return cut,
                // Nothing explains the failure, so nothing can be trusted.
                None => {
                    suspects.iter().for_each(|&value| self.obstacles[value] = obstacle);
                    return self.cut(None);
                }
            }
            has_held = true;
        }
    }

    /// The suspect that takes away most blame for the work that it adds, with all that then no longer pays.
    fn best_to_hold(&self, cut: &Cut, suspects: &[Value], blame: &Blame, errors: &[f32]) -> Option<(Value, Cut)> {
        let narrow_in = |cut: &Cut| suspects.iter().map(|it| cut.narrow.binary_search(it).is_ok()).collect::<Vec<_>>();
        let scores = blame.scores(&narrow_in(cut), errors);
        let mut candidates: Vec<usize> = (0..suspects.len()).filter(|&index| scores[index] > 0.0).collect();
        candidates.order_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        candidates.truncate(CANDIDATES);
        let priced = map(self.workers, candidates, &|index| {
            let other = self.cut(Some(suspects[index]));
            let cured: f32 = scores.iter().zip(narrow_in(&other)).filter(|it| !it.1).map(|it| it.0).sum();
            let price = other.work.saturating_sub(cut.work) + Code::ONE_OPERATION / 2;
            (cured / price as f32, suspects[index], other)
        });
        priced.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, value, cut)| (value, cut))
    }
}
