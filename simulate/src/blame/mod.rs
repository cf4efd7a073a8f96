//! Where the error of a 16-bit program arises.
//!
//! First each suspect runs alone at 16 bits, with all else at 32: either stage, and the texels of each sampler. Their
//! errors share out the blame for a pixel. Then a trace of each stage shares out its part among its expressions.

mod trace;

use std::sync::Arc;

use base::{Order, Span, Stage, Value};
use nir::{Module, Op};
use rustc_hash::FxHashMap;

use self::trace::{Trace, error_of};
use crate::{Call, Observers, Outcome, Pipeline, Site, Stopped};

/// A primitive that moves by this many pixels is as wrong as a colour can be.
const FAR_MOVE: f64 = 8.0;

#[derive(Clone, Copy, Debug)]
pub struct Culprit {
    pub stage: Stage,
    /// The expression; none if a whole stage is at fault.
    pub span: Span,
    /// If the expression only reads a sampler whose texels lose too much, that sampler.
    pub sampler: Option<nir::VariableId>,
    /// From 0 to 1.
    pub share: f64,
    /// The expression's result at 32 and at 16 bits, where it added most error.
    pub example: [f64; 2],
}

/// A part of the program that can run at 16 bits on its own.
#[derive(Clone, Copy, PartialEq)]
enum Part<'m> {
    Stage,
    /// By name, since its id may differ between the two compiles.
    Sampler(&'m str),
}

struct Suspect<'m> {
    stage: Stage,
    part: Part<'m>,
    /// The sum of its shares of the pixels.
    blame: f64,
}

/// The evidence about one program, from any number of its draws.
pub struct Blame<'m> {
    suspects: Vec<Suspect<'m>>,
    traces: Vec<(Stage, &'m Module, Trace<'m>)>,
}

/// How far apart two outcomes of a call are, from 0 to 1: in the output at `location` or else in all, in depth, or in
/// the primitive's place.
pub fn distance(call: &Call<'_>, wide: &Outcome, narrow: &Outcome, location: Option<u32>) -> f64 {
    let (expected, actual) = match (&wide.colours, &narrow.colours) {
        (Some(expected), Some(actual)) => (expected, actual),
        (expected, actual) => return f64::from(expected.is_some() != actual.is_some()),
    };
    let mut worst = error_of([wide.depth, narrow.depth].map(f64::from));
    for (at, expected) in expected.iter().filter(|(at, _)| location.is_none_or(|location| location == *at)) {
        let lanes = actual.iter().filter(|(other, _)| other == at).flat_map(|(_, actual)| actual.floats());
        worst = expected.floats().zip(lanes).map(|pair| error_of(pair.into())).fold(worst, f64::max);
    }
    for (&from, &to) in wide.positions.iter().zip(&narrow.positions).filter(|(from, to)| from != to) {
        let [[x, y, w], [to_x, to_y, to_w]] = [from, to].map(|corner| call.view.to_window(corner.map(f64::from)));
        let pixels = (x / w - to_x / to_w).abs().max((y / w - to_y / to_w).abs());
        worst = worst.max((pixels / FAR_MOVE).min(1.0));
    }
    worst
}

/// Each instruction that reads float texels, with its sampler.
fn samples(module: &Module) -> impl Iterator<Item = (Value, nir::VariableId)> {
    let body = &module.body;
    let reads = body.insts().filter(|(_, inst)| matches!(inst.op, Op::Texture(_)) && inst.ty.scalar.is_float());
    reads.filter_map(|(value, _)| Some((value, body[body.operands(value)[0]].op.access()?.0)))
}

impl<'m> Blame<'m> {
    pub fn new(wide: &Pipeline<'m>, narrow: &Pipeline<'m>) -> Self {
        let mut blame = Self { suspects: Vec::new(), traces: Vec::new() };
        for (wide, narrow) in wide.shaders().zip(narrow.shaders()) {
            let (stage, module) = (narrow.interface.stage, narrow.program.module());
            let narrow_samples = samples(module).filter(|&(value, _)| module.body[value].ty.scalar.is_16_bit());
            let mut names: Vec<_> = narrow_samples.map(|(_, id)| module.variables[id].name.as_str()).collect();
            names.order();
            names.dedup();
            let parts = names.into_iter().map(Part::Sampler).chain([Part::Stage]);
            blame.suspects.extend(parts.map(|part| Suspect { stage, part, blame: 0.0 }));
            // What a vertex shader is handed has no earlier stage to answer for it.
            let trace = Trace::new(&wide.program.module().body, &module.body, stage == Stage::Vertex);
            blame.traces.push((stage, module, trace));
        }
        blame
    }

    /// Weighs the evidence at some sites of one draw, given as a call at each width. Every site counts the same.
    pub fn examine(
        &mut self,
        [wide, narrow]: [&Call<'m>; 2],
        sites: &[Site],
        location: Option<u32>,
    ) -> Result<(), Stopped> {
        let expected = wide.shade(sites, Observers::default())?;
        let mut errors = Vec::new();
        for suspect in &self.suspects {
            let actual = with_narrow(wide, narrow, suspect.stage, suspect.part).shade(sites, Observers::default())?;
            let pairs = expected.iter().zip(&actual);
            errors.push(pairs.map(|(expected, actual)| distance(wide, expected, actual, location)).collect::<Vec<_>>());
        }
        for (index, &site) in sites.iter().enumerate() {
            let shares = self.shares(errors.iter().map(|errors| errors[index]).collect());
            for (suspect, share) in self.suspects.iter_mut().zip(shares) {
                suspect.blame += share;
            }
            for (stage, _, trace) in &mut self.traces {
                follow(trace, *stage, [wide, &with_narrow(wide, narrow, *stage, Part::Stage)], site)?;
            }
        }
        Ok(())
    }

    /// From the error that each suspect causes alone. A stage answers only for what its samplers do not explain.
    fn shares(&self, mut errors: Vec<f64>) -> Vec<f64> {
        let mut explained = 0.0;
        for (suspect, error) in self.suspects.iter().zip(&mut errors) {
            match suspect.part {
                Part::Sampler(_) => explained += *error,
                Part::Stage => *error = (*error - std::mem::take(&mut explained)).max(0.0),
            }
        }
        let total = errors.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        errors.into_iter().map(|error| error / total).collect()
    }

    /// The worst first.
    pub fn culprits(&self) -> Vec<Culprit> {
        let total: f64 = self.suspects.iter().map(|suspect| suspect.blame).sum();
        let mut culprits = Vec::new();
        for (stage, module, trace) in &self.traces {
            let sampler_at: FxHashMap<_, _> =
                samples(module).map(|(value, id)| (module.body.source(value).span, id)).collect();
            let charges = trace.charges();
            for suspect in self.suspects.iter().filter(|suspect| suspect.stage == *stage && suspect.blame > 0.0) {
                let share = suspect.blame / total;
                let blank = Culprit { stage: *stage, span: Span::NONE, sampler: None, share, example: [0.0; 2] };
                if let Part::Sampler(name) = suspect.part {
                    let mut reads = charges.iter().filter_map(|charge| Some((charge, *sampler_at.get(&charge.span)?)));
                    let worst = reads.find(|&(_, id)| module.variables[id].name.as_str() == name);
                    culprits.push(worst.map_or(blank, |(charge, id)| Culprit {
                        span: charge.span,
                        sampler: Some(id),
                        example: charge.example,
                        ..blank
                    }));
                    continue;
                }
                let added: f64 = charges.iter().map(|charge| charge.added).sum();
                culprits.extend(charges.is_empty().then_some(blank));
                culprits.extend(charges.iter().map(|charge| Culprit {
                    span: charge.span,
                    share: share * charge.added / added,
                    example: charge.example,
                    ..blank
                }));
            }
        }
        culprits.order_by(|a, b| b.share.total_cmp(&a.share));
        culprits
    }
}

/// `wide`, with one part of one stage at 16 bits.
fn with_narrow<'m>(wide: &Call<'m>, narrow: &Call<'m>, stage: Stage, part: Part<'_>) -> Call<'m> {
    let mut mixed = wide.clone();
    if let Some((shader, narrow)) = mixed.shader_mut(stage).zip(narrow.shader(stage)) {
        match part {
            Part::Stage => *shader = narrow.clone(),
            Part::Sampler(name) => {
                let program = Arc::make_mut(&mut shader.program);
                let module = program.module();
                program.rounding = narrow.program.rounding;
                for (value, _) in samples(module).filter(|&(_, id)| module.variables[id].name.as_str() == name) {
                    program.is_rounded[value] = true;
                }
            }
        }
    }
    mixed
}

/// Shows a trace each invocation that `stage` has for a site, first in the wide call and then in the narrow.
fn follow(trace: &mut Trace<'_>, stage: Stage, [wide, narrow]: [&Call<'_>; 2], site: Site) -> Result<(), Stopped> {
    let invocations = if stage == Stage::Vertex { wide.mesh.topology.corners() } else { 1 };
    for wanted in 0..invocations {
        trace.start_runs();
        for (call, see) in [(wide, Trace::see_wide as fn(&mut _, _, _)), (narrow, Trace::see_narrow)] {
            let mut observer = |invocation, value, result| {
                if invocation == wanted {
                    see(trace, value, result);
                }
            };
            let observers = match stage {
                Stage::Vertex => Observers { vertex: Some(&mut observer), fragment: None },
                _ => Observers { vertex: None, fragment: Some(&mut observer) },
            };
            call.shade(&[site], observers)?;
        }
    }
    Ok(())
}
