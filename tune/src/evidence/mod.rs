//! What the samples cannot vouch for. A choice may keep such code as narrow as the source has it, but not narrow it.

mod coverage;
mod flow;
mod fragile;
mod survey;

use std::collections::BTreeSet;

use analysis::hazards;
use base::{Alu, IdVec, Span, Storage, SystemValue, Type, Value, Vector};
use nir::error::{Analysis, Cause, Confidence, Fault, Risk};
use nir::{Body, InstFlags, Module, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use self::coverage::Region;
use self::flow::Flow;
pub(crate) use self::survey::Survey;
use crate::samples::Knowledge;
use crate::{Bench, Code};

/// With fewer telling samples than this share, the bound could be met by chance.
const LEAST_TELLING: f64 = 1.0 / 16.0;

/// Code that fewer of the samples reach could be wholly wrong, and still be within the share that the bound allows.
const LEAST_REACH: f64 = 0.003;

/// Why a value may not be narrowed, whatever a run shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// It depends on the input with this index in [`Evidence::unknown`].
    Unknown(usize),
    /// The static analysis finds that code without evidence may magnify its rounding.
    Magnified,
    Unreached,
    /// It feeds a result of the vertex shader that this fragment shader does not show.
    Unseen,
    /// It comes close to the largest 16-bit number.
    Large,
    /// It feeds an `invariant` or `precise` result, which other shaders must match.
    Invariant,
    /// Hardly any sample has a result to judge by.
    NoResults,
    /// It feeds a position or a depth.
    Place,
    /// It is tested for equality with another computed float.
    Equality,
    /// The static analysis finds that it is likely to break, in an effect whose weight is zero in the samples.
    Faded,
    /// It feeds a function that wraps or steps, and may be larger at a moment that was not recorded.
    Phase,
    /// It is one of two places whose difference is taken, or that difference.
    Offset,
    /// The program spoils the frames of a scene however tight its own bound is, or builds on its earlier frames.
    Frames,
}

impl Doubt {
    /// Whether it also holds for what the source has narrow.
    pub(crate) fn overrules_source(self) -> bool {
        matches!(self, Self::Place | Self::Faded | Self::Frames)
    }
}

/// A way in which a compile rounds, named so that it can be found in another compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rounding {
    stage: usize,
    /// An expression or a declaration.
    span: Span,
    /// If the expression is wide, a constant that it takes, which a mediump declaration may have rounded.
    constant: Option<Vector>,
}

/// A rounding that something speaks against.
pub(crate) struct Claim {
    pub rounding: Rounding,
    /// The declaration that it only stands for, if it is a move into or out of one.
    pub holder: Option<Rounding>,
    pub doubt: Doubt,
}

#[derive(Default)]
struct OfStage {
    unreached: FxHashSet<Region>,
    /// The expressions that run, but count for nothing.
    faded: FxHashSet<Span>,
    doubts: FxHashMap<Span, Doubt>,
    /// The expressions whose result is small, although a sum inside them is large.
    large_inside: FxHashSet<Span>,
}

pub struct Evidence {
    /// The paths, without indices, of the inputs that the program reads and nothing describes. In order.
    pub unknown: Vec<String>,
    stages: Vec<OfStage>,
    has_results: bool,
    allows_error: bool,
}

impl Evidence {
    /// `widest` has every knob wide and no widths chosen, and `reference` is the code that the bench has surveyed.
    pub fn gather(widest: &[Module], reference: &Code, bench: &Bench<'_>, knowledge: &Knowledge) -> Self {
        let read =
            widest.iter().flat_map(|module| module.body.values().filter_map(|value| input_of(widest, module, value)));
        let unknown: BTreeSet<String> = read.filter(|path| !knowledge.covers(path)).collect();
        let survey = &bench.survey;
        let of_stage = |(stage, module): (usize, &Module)| {
            let (body, seen) = (&module.body, &survey.seen[stage]);
            let enough = ((LEAST_REACH * f64::from(survey.invocations[stage])) as u32).max(1);
            let (inside, large): (Vec<_>, Vec<_>) =
                coverage::large_expressions(body, seen, knowledge.headroom).partition(|it| it.1);
            let large = large.into_iter().map(|(span, _)| (span, Doubt::Large));
            let unchosen = coverage::unchosen_expressions(body, seen, enough, false).into_iter();
            let doubts = large.chain(unchosen.map(|span| (span, Doubt::Unreached)));
            OfStage {
                large_inside: inside.into_iter().map(|(span, _)| span).collect(),
                faded: coverage::unchosen_expressions(body, seen, enough, true),
                unreached: coverage::unreached_regions(body, seen, enough),
                doubts: doubts.filter(|(span, _)| !span.is_none()).collect(),
            }
        };
        let mut evidence = Self {
            unknown: unknown.into_iter().collect(),
            stages: reference.modules.iter().enumerate().map(of_stage).collect(),
            has_results: bench.telling_share() >= LEAST_TELLING,
            allows_error: bench.allows_error(),
        };
        let mut analyses = Vec::new();
        Analysis::of_stages(widest, &|stage, value| hazards::hint(&widest[stage], None, value), &mut analyses);
        evidence.add_magnified(widest, &analyses);
        if knowledge.is_recorded {
            evidence.add_unrecorded_moments(widest, &analyses);
        }
        evidence
    }

    /// A run cannot show what unknown numbers do to the error of a known one, so that is left to the static analysis.
    fn add_magnified(&mut self, modules: &[Module], analyses: &[Analysis]) {
        let doubts = self.doubts(modules);
        for (((stage, module), analysis), doubts) in self.stages.iter_mut().zip(modules).zip(analyses).zip(&doubts) {
            let (body, mut breaking) = (&module.body, Vec::new());
            for (value, risk) in analysis.risks().entries() {
                let Some(risk) = risk.filter(is_magnified) else { continue };
                let (span, consumer) = (body.source(value).span, risk.consumer.at);
                let is_unseen = matches!(doubts[consumer], Some(Doubt::Unknown(_) | Doubt::Unreached));
                let is_faded = !is_unseen && stage.faded.contains(&body.source(consumer).span);
                if is_faded && risk.confidence >= Confidence::Likely {
                    breaking.push(consumer);
                } else if (is_unseen || is_faded) && doubts[value].is_none() && !span.is_none() {
                    stage.doubts.entry(span).or_insert(Doubt::Magnified);
                }
            }
            let steps = fragile::faded_steps(body, &|value| stage.faded.contains(&body.source(value).span));
            marked_spans(body, &steps).for_each(|span| _ = stage.doubts.entry(span).or_insert(Doubt::Magnified));
            // One narrow step anywhere on the way spoils the whole, and no sample would show it.
            let marks = fragile::on_the_way_to(body, breaking, &|_| false);
            stage.doubts.extend(marked_spans(body, &marks).map(|span| (span, Doubt::Faded)));
        }
    }

    /// A range that a user gives holds for good, but a recording shows a few moments.
    fn add_unrecorded_moments(&mut self, modules: &[Module], analyses: &[Analysis]) {
        for ((stage, Module { body, .. }), analysis) in self.stages.iter_mut().zip(modules).zip(analyses) {
            for (doubt, marks) in
                [(Doubt::Phase, fragile::phases(body, analysis)), (Doubt::Offset, fragile::offsets(body))]
            {
                marked_spans(body, &marks).for_each(|span| _ = stage.doubts.entry(span).or_insert(doubt));
            }
        }
    }

    /// For each stage and each of its values.
    pub(crate) fn doubts(&self, modules: &[Module]) -> Vec<IdVec<Value, Option<Doubt>>> {
        let flow = Flow::of(modules);
        let (mut unknowns, mut places) = (Vec::new(), Vec::new());
        let unseen = unseen_results(modules).into_iter().map(|value| (flow.node(0, value), Doubt::Unseen)).collect();
        for (stage, module) in modules.iter().enumerate() {
            for value in module.body.values() {
                let node = flow.node(stage, value);
                places.extend(sets_a_place(module, value).then_some((node, Doubt::Place)));
                if !self.unknown.is_empty() {
                    let index =
                        input_of(modules, module, value).and_then(|path| self.unknown.binary_search(&path).ok());
                    unknowns.extend(index.map(|index| (node, Doubt::Unknown(index))));
                }
            }
        }
        let (unknowns, places) = (flow.forwards(unknowns), flow.backwards(places));
        let unseen = flow.backwards(unseen);
        let of_stage = |(stage, module): (usize, &Module)| {
            let (body, found) = (&module.body, &self.stages[stage]);
            let is_compared = fragile::compared_exactly(body);
            let doubt = |(value, region): (Value, Option<Region>)| {
                let node = flow.node(stage, value);
                let is_unreached = region.is_some_and(|region| found.unreached.contains(&region));
                let is_large =
                    coverage::sums_squares(body[value].op) && found.large_inside.contains(&body.source(value).span);
                (places[node].or((!self.allows_error).then_some(Doubt::Frames)))
                    .or(is_compared[value].then_some(Doubt::Equality))
                    .or(unknowns[node].or(unseen[node]))
                    .or(is_unreached.then_some(Doubt::Unreached))
                    .or(is_large.then_some(Doubt::Large))
                    .or_else(|| found.doubts.get(&body.source(body.unrelaxed(value)).span).copied())
                    .or(body[value].flags.contains(InstFlags::EXACT).then_some(Doubt::Invariant))
                    .or((!self.has_results).then_some(Doubt::NoResults))
            };
            body.values().zip(coverage::regions(body)).map(doubt).collect()
        };
        modules.iter().enumerate().map(of_stage).collect()
    }

    /// The roundings of optimised modules that are in doubt.
    pub(crate) fn claims(&self, modules: &[Module]) -> Vec<Claim> {
        let mut claims = Vec::new();
        for (stage, (module, doubts)) in modules.iter().zip(self.doubts(modules)).enumerate() {
            for (value, &doubt) in doubts.entries() {
                let Some(doubt) = doubt else { continue };
                let holder = holder_of(module, value).map(|span| Rounding { stage, span, constant: None });
                claims.extend(roundings_at(stage, module, value).map(|rounding| Claim { rounding, holder, doubt }));
            }
        }
        claims
    }
}

fn marked_spans(body: &Body, marks: &IdVec<Value, bool>) -> impl Iterator<Item = Span> {
    body.values().filter(|&value| marks[value]).map(|value| body.source(value).span).filter(|span| !span.is_none())
}

/// The samples have already shown how large a value gets, and what its rounding does to a colour or a sum.
fn is_magnified(risk: &Risk) -> bool {
    risk.fault != Fault::Overflow && !matches!(risk.consumer.cause, Cause::Colour | Cause::Output)
}

fn roundings_at(stage: usize, module: &Module, value: Value) -> impl Iterator<Item = Rounding> {
    let body = &module.body;
    let span = body.source(value).span;
    let is_move = matches!(body[value].op, Op::Shuffle(_)) && !body.is_narrowing(value);
    let is_narrow = body.may_narrow(value) && !is_move;
    let constants = body.operands(value).iter().filter_map(|&operand| body.as_constant(operand));
    let constants = constants.filter(move |constant| !is_narrow && constant.ty.scalar.is_float());
    is_narrow.then_some(None).into_iter().chain(constants.copied().map(Some)).map(move |constant| Rounding {
        stage,
        span,
        constant,
    })
}

/// Every rounding of optimised modules.
pub(crate) fn roundings(modules: &[Module]) -> FxHashSet<Rounding> {
    let of_stage = |(stage, module): (usize, &Module)| {
        module.body.values().flat_map(|value| roundings_at(stage, module, value)).collect::<Vec<_>>()
    };
    modules.iter().enumerate().flat_map(of_stage).collect()
}

/// The declarations that are mediump or lowp.
pub(crate) fn relaxed_declarations(modules: &[Module]) -> impl Iterator<Item = Rounding> {
    modules.iter().enumerate().flat_map(|(stage, module)| {
        let relaxed = module.origins.iter().filter(|origin| origin.precision.is_relaxed());
        relaxed.map(move |origin| Rounding { stage, span: origin.span, constant: None })
    })
}

/// Such moves come and go as other declarations change, and round only because of their own.
fn holder_of(module: &Module, value: Value) -> Option<Span> {
    let body = &module.body;
    let is_move = matches!(body[value].op, Op::Alu(Alu::Relax | Alu::Select) | Op::Load(_) | Op::Phi | Op::Shuffle(_));
    let origin = body.source(value).reason.origin().filter(|_| is_move && body.may_narrow(value))?;
    Some(module.origins[origin].span)
}

fn sets_a_place(module: &Module, value: Value) -> bool {
    use SystemValue::{ClipDistance, CullDistance, FragDepth, Position};
    let system = || module.qualifiers_of_access(value).and_then(|qualifiers| qualifiers.system);
    matches!(module.body[value].op, Op::Store(_))
        && matches!(system(), Some(Position | FragDepth | ClipDistance | CullDistance))
}

/// What a vertex shader writes for transform feedback, for another fragment shader or for the rasteriser.
fn unseen_results(modules: &[Module]) -> Vec<Value> {
    let [vertex, fragment] = modules else { return Vec::new() };
    let read: FxHashSet<_> = fragment.body.insts().filter_map(|(_, inst)| Some(inst.op.access()?.0)).collect();
    let links = nir::interface::connections(vertex, fragment).into_iter();
    let seen: FxHashSet<_> = links.filter(|(_, input)| read.contains(input)).map(|(output, _)| output).collect();
    let is_seen =
        |op: Op| op.access().is_some_and(|(id, _)| seen.contains(&id) || vertex.variables[id].storage.is_private());
    vertex.body.insts().filter(|(_, inst)| inst.op.has_effect() && !is_seen(inst.op)).map(|(value, _)| value).collect()
}

/// The path, without indices, of what an instruction reads from outside the program.
fn input_of(program: &[Module], module: &Module, value: Value) -> Option<String> {
    let body = &module.body;
    let access = match body[value].op {
        Op::Load(_) | Op::Interpolate(..) => value,
        op @ Op::Texture(_) if !op.has_effect() => body.operands(value)[0],
        _ => return None,
    };
    let variable = &module.variables[body[access].op.access()?.0];
    let is_from_outside = match variable.storage {
        Storage::Input => match variable.qualifiers.system {
            Some(system) => is_unbounded(system),
            None => std::ptr::eq(module, &program[0]),
        },
        Storage::Uniform | Storage::UniformBlock | Storage::Buffer | Storage::PushConstant => {
            !variable.name.starts_with("gl_")
        }
        _ => false,
    };
    if !is_from_outside || body[value].ty.scalar == base::Scalar::Bool {
        return None;
    }
    let (mut names, mut ty) = (vec![variable.name.as_str()], variable.ty);
    for &step in body.path(access) {
        let index = body.as_constant(step).map_or(0, |constant| constant.lanes[0]);
        if let Type::Struct(id) = ty {
            names.push(&module.types[id].members[index as usize].name);
        }
        ty = module.types.child(ty, index)?;
    }
    names.retain(|name| !name.is_empty());
    Some(names.join("."))
}

/// Whether only a real draw can say how large it gets.
fn is_unbounded(system: SystemValue) -> bool {
    use SystemValue::{InstanceId, InstanceIndex, PrimitiveId, VertexIndex};
    matches!(system, VertexIndex | InstanceIndex | InstanceId | PrimitiveId)
}
