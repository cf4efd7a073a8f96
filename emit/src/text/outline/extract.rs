//! Works out the parameters and results of a repeat, and rebuilds the bodies with a call in place of each of its runs.

use std::ops::Range;

use base::{IdVec, OriginId, Precision, Value, VectorType};
use nir::{Body, Op, Operands};
use rustc_hash::FxHashMap;

use super::listing::{Listing, Place};
use super::repeats::Listings;
use super::{Function, FunctionId, Functions};

const MOST_PARAMETERS: usize = 24;

/// Consecutive items of one body.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub function: FunctionId,
    pub start: usize,
    pub length: usize,
}

impl Run {
    pub fn items(self) -> Range<usize> {
        self.start..self.start + self.length
    }
}

/// A parameter or a result.
pub struct Slot {
    pub ty: VectorType,
    pub precision: Precision,
    pub name: Option<OriginId>,
    /// Its value in each run.
    values: Vec<Value>,
}

impl Slot {
    fn new(listings: &Listings<'_>, runs: &[Run], values: Vec<Value>) -> Self {
        let each = || runs.iter().map(|run| listings[run.function].body).zip(values.iter().copied());
        Self {
            ty: listings[runs[0].function].body[values[0]].ty,
            precision: each().filter_map(|(body, value)| precision_of(body, value)).fold(Precision::Medium, Ord::max),
            name: each().find_map(|(body, value)| body.source(value).variable),
            values,
        }
    }
}

/// That of the value's text. A literal has none.
fn precision_of(body: &Body, value: Value) -> Option<Precision> {
    match (body[value].op, body.operands(value)) {
        (Op::Constant(_) | Op::Undefined, _) => None,
        (Op::Shuffle(_), &[whole]) => precision_of(body, whole),
        _ => Some(body[value].precision),
    }
}

/// Runs that compute the same, and what passes between each and its surroundings.
pub struct Signature {
    pub runs: Vec<Run>,
    pub parameters: Vec<Slot>,
    pub results: Vec<Slot>,
    /// The parameter that an item of the run takes as one of its operands.
    reads: FxHashMap<(usize, usize), usize>,
}

impl Signature {
    /// `None` if they cannot be a function.
    pub fn of(listings: &Listings<'_>, runs: Vec<Run>) -> Option<Self> {
        let [first, _, ..] = runs[..] else { return None };
        let listing = &listings[first.function];
        let item = |run: &Run, offset: usize| &listings[run.function].items[run.start + offset];
        let (mut parameters, mut results) = (Vec::<Slot>::new(), Vec::new());
        let mut reads = FxHashMap::default();
        let mut known = FxHashMap::<Vec<Place>, usize>::default();
        for offset in 0..first.length {
            let user = item(&first, offset).value;
            for (at, &operand) in listing.body.operands(user).iter().enumerate() {
                if matches!(listing.places[operand], Place::Item(index) if first.items().contains(&index)) {
                    continue;
                }
                let operand_in = |run: &Run| listings[run.function].body.operands(item(run, offset).value)[at];
                let places: Vec<_> = runs.iter().map(|run| listings[run.function].places[operand_in(run)]).collect();
                if places.iter().all(|place| matches!(place, Place::Global(_)) && *place == places[0]) {
                    continue;
                }
                let index = *known.entry(places).or_insert_with(|| {
                    parameters.push(Slot::new(listings, &runs, runs.iter().map(operand_in).collect()));
                    parameters.len() - 1
                });
                if runs.iter().any(|run| precision_of(listings[run.function].body, operand_in(run)).is_none()) {
                    parameters[index].precision = parameters[index].precision.max(listing.body[user].precision);
                }
                reads.insert((offset, at), index);
            }
            let escapes = |run: &Run| {
                let (earliest, latest) = item(run, offset).users;
                earliest < run.start || latest >= run.items().end
            };
            if runs.iter().any(escapes) {
                results.push(Slot::new(listings, &runs, runs.iter().map(|run| item(run, offset).value).collect()));
            }
        }
        // The last to be computed is the likeliest to be what the source returned.
        results.reverse();
        let can_pass = parameters.iter().chain(&results).all(|slot| slot.ty.lanes > 0);
        let has_fitting_counts = (1..=MOST_PARAMETERS).contains(&parameters.len()) && !results.is_empty();
        (can_pass && has_fitting_counts).then_some(Self { runs, parameters, results, reads })
    }

    /// About how many instructions' worth of text it saves.
    pub fn saving(&self) -> isize {
        let (count, length) = (self.runs.len(), self.runs[0].length);
        let call = self.parameters.len() + 2 * self.results.len();
        (count * length) as isize - (length + (count + 2) * call) as isize
    }
}

/// The old bodies with their calls, and then one for each of the new functions.
pub fn rebuild(
    listings: &Listings<'_>,
    functions: &Functions,
    repeats: &[(FunctionId, Signature)],
) -> IdVec<FunctionId, Body> {
    let mut calls = FxHashMap::default();
    for (callee, signature) in repeats {
        for (copy, run) in signature.runs.iter().enumerate() {
            calls.insert((run.function, run.start), (&functions.all[*callee], signature, copy));
        }
    }
    let with_calls = |(caller, listing): (FunctionId, &Listing<'_>)| {
        let mut copier = Copier::new(listing);
        let mut index = 0;
        while let Some(item) = listing.items.get(index) {
            index += match calls.get(&(caller, index)) {
                Some(&(callee, signature, copy)) => copier.call(callee, signature, copy),
                None => copier.item(item.value, |_| None),
            };
        }
        copier.finish()
    };
    let definition = |(id, signature): &(FunctionId, Signature)| {
        Copier::new(&listings[signature.runs[0].function]).definition(&functions.all[*id], signature)
    };
    listings.entries().map(with_calls).chain(repeats.iter().map(definition)).collect()
}

/// An operand of an instruction that is about to be written.
#[derive(Clone, Copy)]
enum Operand {
    Old(Value),
    /// The index of a step.
    New(usize),
}

struct Step {
    op: Op,
    ty: VectorType,
    operands: Vec<Operand>,
    /// The old instruction that gives it its attributes, and that it stands for unless it is a store.
    model: Option<Value>,
    precision: Precision,
}

/// Lists the steps of a new body first, because a phi may refer forwards and the globals must come before them all.
struct Copier<'c> {
    listing: &'c Listing<'c>,
    steps: Vec<Step>,
}

impl<'c> Copier<'c> {
    fn new(listing: &'c Listing<'c>) -> Self {
        Self { listing, steps: Vec::new() }
    }

    /// Gives the number of items that it has covered.
    fn item(&mut self, value: Value, parameter: impl Fn(usize) -> Option<usize>) -> usize {
        let body = self.listing.body;
        let operand = |(at, &old)| parameter(at).map_or(Operand::Old(old), Operand::New);
        let operands = body.operands(value).iter().enumerate().map(operand).collect();
        let nir::Inst { op, ty, precision, .. } = body[value];
        self.steps.push(Step { op, ty, operands, model: Some(value), precision });
        1
    }

    fn load(&mut self, variable: nir::VariableId, slot: &Slot, model: Option<Value>) {
        let op = Op::Load(variable);
        self.steps.push(Step { op, ty: slot.ty, operands: Vec::new(), model, precision: slot.precision });
    }

    fn store(&mut self, variable: nir::VariableId, slot: &Slot, copy: usize) {
        let (op, operands) = (Op::Store(variable), vec![Operand::Old(slot.values[copy])]);
        self.steps.push(Step { op, ty: VectorType::NONE, operands, model: None, precision: slot.precision });
    }

    /// Gives the number of items that it has covered.
    fn call(&mut self, callee: &Function, signature: &Signature, copy: usize) -> usize {
        for (&variable, slot) in callee.parameters.iter().zip(&signature.parameters) {
            self.store(variable, slot, copy);
        }
        for (&variable, slot) in callee.results.iter().zip(&signature.results) {
            self.load(variable, slot, Some(slot.values[copy]));
        }
        signature.runs[copy].length
    }

    fn definition(mut self, function: &Function, signature: &Signature) -> Body {
        for (&variable, slot) in function.parameters.iter().zip(&signature.parameters) {
            self.load(variable, slot, None);
        }
        for (offset, item) in self.listing.items[signature.runs[0].items()].iter().enumerate() {
            self.item(item.value, |at| signature.reads.get(&(offset, at)).copied());
        }
        // The store of the first result is the `return`.
        for (&variable, slot) in function.results.iter().zip(&signature.results).rev() {
            self.store(variable, slot, 0);
        }
        self.finish()
    }

    fn finish(self) -> Body {
        let (mut body, mut renamed) = (Body::default(), FxHashMap::default());
        for operand in self.steps.iter().flat_map(|step| &step.operands) {
            if let &Operand::Old(old) = operand
                && let Place::Global(_) = self.listing.places[old]
            {
                self.copy_global(old, &mut body, &mut renamed);
            }
        }
        let first_step = body.len();
        let value_of_step = |index: usize| Value((first_step + index) as u32);
        let models = self.steps.iter().enumerate();
        renamed.extend(models.filter_map(|(index, step)| Some((step.model?, value_of_step(index)))));
        for step in &self.steps {
            let operand = |operand: &Operand| match *operand {
                Operand::Old(old) => renamed[&old],
                Operand::New(index) => value_of_step(index),
            };
            let new = body.push(step.op, step.ty, &step.operands.iter().map(operand).collect::<Operands>());
            if let Some(model) = step.model {
                self.copy_attributes(model, new, &mut body);
            }
            body[new].precision = step.precision;
        }
        body
    }

    fn copy_global(&self, old: Value, body: &mut Body, renamed: &mut FxHashMap<Value, Value>) -> Value {
        if let Some(&new) = renamed.get(&old) {
            return new;
        }
        let from = self.listing.body;
        let operands: Operands = from.operands(old).iter().map(|&it| self.copy_global(it, body, renamed)).collect();
        let new = match from.as_constant(old) {
            Some(&constant) => body.push_constant(constant),
            None => body.push(from[old].op, from[old].ty, &operands),
        };
        self.copy_attributes(old, new, body);
        renamed.insert(old, new);
        new
    }

    fn copy_attributes(&self, old: Value, new: Value, body: &mut Body) {
        let from = self.listing.body;
        body[new].precision = from[old].precision;
        body[new].flags = from[old].flags;
        *body.source_mut(new) = from.source(old);
    }
}
