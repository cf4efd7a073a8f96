//! A width for each expression. That goes further than qualifiers can, since `highp * mediump` may be narrow too.

use analysis::hazards;
use base::{Alu, Precision, Span, Value};
use nir::error::{Analysis, guard};
use nir::{InstFlags, LowerPrecision, Module, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use simulate::Workers;

use crate::bench::Test;
use crate::{Bench, Choice, Code, Evidence, Search, evidence};

pub struct Expressions {
    /// For each stage, those that may be narrow.
    pub narrow: Vec<Vec<Span>>,
    pub code: Code,
}

/// The expressions that could be narrow, each as the index of its stage and its span.
struct Knobs {
    list: Vec<(usize, Span)>,
    indices: FxHashMap<(usize, Span), usize>,
}

impl Knobs {
    /// Those nearest the results come first, since less can magnify their errors.
    fn of(modules: &[Module]) -> Self {
        let mut knobs = Self { list: Vec::new(), indices: FxHashMap::default() };
        for (stage, module) in modules.iter().enumerate().rev() {
            for value in module.body.values().rev().filter(|&value| nir::error::is_tunable(&module.body, value)) {
                let key = (stage, module.body.source(value).span);
                knobs.indices.entry(key).or_insert_with(|| {
                    knobs.list.push(key);
                    knobs.list.len() - 1
                });
            }
        }
        knobs
    }

    /// Narrow where some instruction of `code` computes at 16 bits, or loads what is stored so.
    fn narrow_in(&self, code: &Code) -> Choice {
        let mut choice = vec![false; self.list.len()];
        for (stage, module) in code.modules.iter().enumerate() {
            let body = &module.body;
            let is_half = |&value: &Value| body[value].ty.scalar.is_16_bit();
            let is_narrow = |value: &Value| match body[*value].op {
                Op::Alu(Alu::Narrow | Alu::Widen) => false,
                Op::Load(_) => body.may_narrow(*value),
                Op::Alu(_) => is_half(value) || body.operands(*value).iter().any(is_half),
                _ => is_half(value),
            };
            let knobs =
                body.values().filter(is_narrow).filter_map(|it| self.indices.get(&(stage, body.source(it).span)));
            knobs.for_each(|&knob| choice[knob] = true);
        }
        choice
    }
}

/// `source` is the program as it is written, optimised. `hint` is its code with the best qualifiers, where this starts.
pub fn tune_expressions(
    source: &[Module],
    hint: &Code,
    bench: &Bench<'_>,
    evidence: &Evidence,
    workers: &dyn Workers,
) -> Option<Expressions> {
    let knobs = Knobs::of(source);
    let compile = |choice: &[bool]| {
        let mut modules = source.to_vec();
        for (stage, module) in modules.iter_mut().enumerate() {
            nir::error::apply_tuning(module, &|span| {
                knobs.indices.get(&(stage, span)).is_some_and(|&knob| choice[knob])
            });
        }
        Some(modules)
    };
    let mut search = Search::new((&compile, knobs.list.len()), bench, evidence, workers);
    search.trust(without_risks(source));

    let order: Vec<usize> = (0..knobs.list.len()).collect();
    let hinted = knobs.narrow_in(hint);
    let mut choice = vec![false; order.len()];
    search.narrow(&mut choice, &order.iter().copied().filter(|&knob| hinted[knob]).collect::<Vec<_>>(), Test::Search);
    search.narrow(&mut choice, &order, Test::Strict);
    search.narrow(&mut choice, &order, Test::Search);
    // The minimum cut of width selection finds what pays for its conversions.
    let keep_what_pays = |choice: &mut Choice| {
        let paying = knobs.narrow_in(&Code::new(compile(choice)?, LowerPrecision::Auto)?);
        choice.iter_mut().zip(paying).for_each(|(is_narrow, pays)| *is_narrow &= pays);
        Some(())
    };
    for _ in 0..2 {
        keep_what_pays(&mut choice)?;
        search.confirm(&mut choice, &order);
    }

    let mut narrow = vec![Vec::new(); source.len()];
    knobs.list.iter().zip(&choice).filter(|it| *it.1).for_each(|(&(stage, span), _)| narrow[stage].push(span));
    Some(Expressions { narrow, code: search.code(&choice)? })
}

/// What a compile without a tuning may narrow. Where there is no evidence, a tuning goes no further.
fn without_risks(source: &[Module]) -> FxHashSet<evidence::Rounding> {
    let (mut guarded, mut analyses) = (source.to_vec(), Vec::new());
    Analysis::of_stages(source, &|stage, value| hazards::hint(&source[stage], None, value), &mut analyses);
    guarded.iter_mut().zip(&analyses).for_each(|(module, analysis)| guard(module, analysis));
    for body in guarded.iter_mut().map(|module| &mut module.body) {
        // A tuning has no way to ask for the longer form that makes these safe.
        let fragile: Vec<Value> = body.values().filter(|&it| body[it].flags.contains(InstFlags::LONG_FORM)).collect();
        fragile.into_iter().for_each(|value| body[value].precision = Precision::High);
    }
    evidence::roundings(&guarded)
}
