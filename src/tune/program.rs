//! Tunes one program, whatever its samples come from.

use std::collections::BTreeSet;

use base::Order;
use nir::{LowerPrecision, Module};
use simulate::{Stopped, Workers};
use tune::samples::Samples;
use tune::{Bench, Code, Evidence, Figures, Search, tune_expressions};

use super::edits::{Edited, Editor};
use super::knobs::{Key, Knobs};
use super::script::Swap;
use super::subject::Subject;
use super::tuning::TunedShader;
use super::{Change, Error, Kept, MOST_DECLARATIONS, Reason, Setup, TunedProgram, Work};
use crate::edit::{DeclarationKind, Draft, Edit, Precision};
use crate::{Compiler, Options, Program, Source, Stage, compare};

/// Each round tunes the result of the last, so that tuning it again changes nothing. The second nearly always ends it.
const MOST_ROUNDS: usize = 16;

pub struct Tunable<'s> {
    /// In pipeline order.
    pub sources: Vec<Source<'s>>,
    pub options: Options,
    pub draft: Draft,
    /// An ordinary compile, for the names and lines in errors.
    program: Program,
    pub subject: Subject,
    pub used: BTreeSet<Key>,
    /// With every declaration highp, before widths are chosen.
    pub widest: Vec<Module>,
    /// At 32 bits.
    pub reference: Code,
}

pub struct Outcome {
    pub report: TunedProgram,
    /// Of the edited source.
    pub code: Code,
    /// With every declaration highp that can be.
    #[cfg(feature = "scenes")]
    pub widest: Code,
    pub tuning: Option<(Vec<TunedShader>, Code)>,
}

fn too_large() -> Error {
    Error::unsuitable("with other precisions, the shader passes a limit of the compiler")
}

impl<'s> Tunable<'s> {
    pub fn new(compiler: &mut Compiler, sources: &[Source<'s>], options: &Options) -> Result<Self, Error> {
        let mut sources: Vec<_> = sources.iter().map(|source| source.with_precisions(&[])).collect();
        sources.order_by_key(|source| source.stage);
        let stages: Vec<Stage> = sources.iter().map(|source| source.stage).collect();
        if !matches!(stages[..], [Stage::Fragment] | [Stage::Vertex, Stage::Fragment] | [Stage::Compute]) {
            return Err(Error::unsuitable(
                "only a fragment shader, with or without its vertex shader, or a compute shader can be tuned",
            ));
        }
        let mut options = Options { target: Default::default(), tuning: None, ..options.clone() };
        options.warnings.silent = true;
        let draft = Draft::default();
        let (program, subject) = draft.with_sources(&sources, |sources| {
            Ok::<_, Error>((compiler.build(sources, &options)?, Subject::new(compiler, sources, &options)?))
        })?;
        let used = subject.used_declarations(&subject.as_written().ok_or_else(too_large)?);
        if used.len() > MOST_DECLARATIONS {
            let reason =
                format!("the program uses {} declarations, and at most {MOST_DECLARATIONS} can be tuned", used.len());
            return Err(Error::unsuitable(reason));
        }
        let mut raised = vec![glsl::declarations::Changes::default(); sources.len()];
        used.iter().for_each(|&(stage, id)| _ = raised[stage].insert(id, Precision::High));
        let widest = subject.with_exact_constants(&raised).ok_or_else(too_large)?;
        let reference = Code::new(widest.clone(), LowerPrecision::None).ok_or_else(too_large)?;
        Ok(Self { sources, options, draft, program, subject, used, widest, reference })
    }

    /// How many it uses.
    pub fn declarations(&self) -> usize {
        self.used.len()
    }

    pub fn unfinished(&self, stopped: Stopped) -> Error {
        Error::Run(compare::Error::unfinished(stopped, &self.program))
    }

    pub fn in_words(&self, error: simulate::Error) -> Error {
        Error::Run(compare::Error::of(error, &self.program))
    }

    /// It holds the samples to a bound that is `tightness` times as tight as that of the setup.
    pub fn tune(
        &self,
        compiler: &mut Compiler,
        samples: &dyn Samples<'_>,
        setup: &Setup<'_>,
        tightness: f32,
        workers: &dyn Workers,
    ) -> Result<Outcome, Error> {
        let Self { sources, options, draft, subject, reference, .. } = self;
        let knobs = Knobs::new(subject, &self.used, options.separable);
        let compile = |choice: &[bool]| knobs.modules(choice);
        let code_of = |choice: &[bool]| {
            Code::new(compile(choice).ok_or_else(too_large)?, LowerPrecision::All).ok_or_else(too_large)
        };
        let widest = code_of(&vec![false; knobs.groups.len()])?;
        let mut bench = Bench::new([reference, &widest], samples, (setup.max_error, setup.samples), workers)
            .map_err(|stopped| self.unfinished(stopped))?;
        bench.tighten(tightness);
        let evidence = Evidence::gather(&self.widest, reference, &bench, samples.knowledge());
        let mut search = Search::new((&compile, knobs.groups.len()), &bench, &evidence, workers);

        let mut editor = Editor { compiler, sources, options, draft, subject, knobs: &knobs };
        let mut edited = Edited::unchanged(&knobs, draft);
        for _ in 0..MOST_ROUNDS {
            let Some(better) = search.improve(&edited.choice) else { break };
            let no_edit = || Error::unsuitable("no edit of the files gives the precisions that were found");
            edited = editor.shortest(&mut search, &better).ok_or_else(no_edit)?;
        }

        let (source, code) = (code_of(&knobs.as_written())?, code_of(&edited.choice)?);
        let as_written = subject.as_written().filter(|_| setup.makes_tuning);
        let expressions = as_written
            .map(|modules| tune_expressions(&modules, &code, &bench, &evidence, workers).ok_or_else(too_large));
        let tuning = expressions.transpose()?.map(|found| {
            let shaders = subject.0.iter().zip(&found.narrow);
            (
                shaders.map(|(shader, narrow)| TunedShader::new(&shader.recording, &shader.words, narrow)).collect(),
                found.code,
            )
        });
        let mut report = TunedProgram {
            files: edited.draft.rewrites(),
            figures: bench.measure(&code, workers).unwrap_or_default(),
            changes: self.changes(&knobs, &edited),
            kept: self.kept(&knobs, &edited, &mut search, &evidence),
            swaps: self.swaps(&edited.edits),
            ..self.report(&bench, &evidence, [&source, &code], workers)
        };
        report.work.with_tuning = tuning.as_ref().map(|(_, code)| self.share_of_work(code));
        Ok(Outcome {
            report,
            code,
            #[cfg(feature = "scenes")]
            widest,
            tuning,
        })
    }

    fn share_of_work(&self, code: &Code) -> f64 {
        if self.reference.work() == 0 { 1.0 } else { code.work() as f64 / self.reference.work() as f64 }
    }

    /// What does not depend on how the program has changed.
    pub fn report(
        &self,
        bench: &Bench<'_>,
        evidence: &Evidence,
        [source, tuned]: [&Code; 2],
        workers: &dyn Workers,
    ) -> TunedProgram {
        TunedProgram {
            names: self.sources.iter().map(|source| source.name.into()).collect(),
            files: Vec::new(),
            is_rewritten: false,
            work: Work {
                at_32_bits: self.reference.work() as f64 / Code::ONE_OPERATION as f64,
                source: self.share_of_work(source),
                tuned: self.share_of_work(tuned),
                with_tuning: None,
            },
            source_figures: bench.measure(source, workers),
            figures: Figures::default(),
            share_out_of_reach: bench.share_out_of_reach(),
            changes: Vec::new(),
            kept: Vec::new(),
            inputs_without_evidence: evidence.unknown.clone(),
            swaps: Vec::new(),
        }
    }

    pub fn swaps(&self, edits: &[Edit]) -> Vec<Swap> {
        let swap = |it: &Source<'_>| Swap::new(it.bytes, edits.iter().filter(|edit| edit.range.file == it.name));
        self.sources.iter().map(swap).collect()
    }

    pub fn changes(&self, knobs: &Knobs<'_>, edited: &Edited) -> Vec<Change> {
        let mut precisions: Vec<_> =
            knobs.precisions(&edited.choice).into_iter().chain(edited.defaults.clone()).collect();
        precisions.retain(|&(key, precision)| self.subject.declaration(key).precision != precision);
        precisions.order();
        let change = |(key, precision): (Key, Precision)| Change {
            stage: self.sources[key.0].stage,
            declaration: self.subject.declaration(key).clone(),
            precision,
        };
        precisions.into_iter().map(change).collect()
    }

    fn kept(&self, knobs: &Knobs<'_>, edited: &Edited, search: &mut Search<'_>, evidence: &Evidence) -> Vec<Kept> {
        let mut reasons: std::collections::HashMap<Key, Reason> =
            knobs.stuck.iter().map(|&key| (key, Reason::NoEdit)).collect();
        let written = knobs.as_written();
        search.trust_source(&written);
        for (knob, group) in knobs.groups.iter().enumerate().filter(|&(knob, _)| !edited.choice[knob]) {
            let reason = Reason::of(search.obstacle(&edited.choice, knob, written[knob]), evidence);
            reasons.extend(group.iter().map(|&key| (key, reason.clone())));
        }
        let precisions = knobs.precisions(&edited.choice);
        let mut kept = Vec::new();
        for (stage, shader) in self.subject.0.iter().enumerate() {
            for declaration in shader.declarations.list().iter().filter(|it| it.kind != DeclarationKind::Default) {
                let key = (stage, declaration.id);
                if *precisions.get(&key).unwrap_or(&declaration.precision) == Precision::High {
                    let reason = reasons.remove(&key).unwrap_or(Reason::NotUsed);
                    kept.push(Kept { stage: self.sources[stage].stage, declaration: declaration.clone(), reason });
                }
            }
        }
        kept
    }
}
