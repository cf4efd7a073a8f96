//! Tunes a program for a script, which need not keep the text of its fragment shader.
//!
//! That shader is written anew with a width for each operation, which saves far more than qualifiers on its own
//! declarations could. The vertex shader and the interface keep their precisions, except those that must be raised.

use std::collections::{BTreeMap, HashMap};

use base::{IdVec, Qualifiers, StructId, Value};
use bumpalo::Bump;
use emit::text::{EsRules, Linked, Target};
use nir::{LowerPrecision, Module, Op, Polyfills, Workspace};
use simulate::Workers;
use tune::samples::Samples;
use tune::{Bench, Choice, Code, Evidence, Obstacle, Operations, Search, number_operations, tune_operations};

use super::edits::Edited;
use super::knobs::{Key, Knobs};
use super::program::{Outcome, Tunable};
use super::script::Swap;
use super::subject::Subject;
use super::{Kept, Reason, Setup, TunedProgram};
use crate::edit::{DeclarationKind, Precision, Rewrite};
use crate::gles::Device;
use crate::timing::Stopwatch;
use crate::{Compiler, Source, Stage};

/// The indices of the stages.
const VERTEX: usize = 0;
const FRAGMENT: usize = 1;

/// A program whose fragment shader has only its interface left to choose.
struct Interface<'i> {
    subject: &'i Subject,
    knobs: &'i Knobs<'i>,
    /// Numbered, and with every declaration highp.
    fragment: &'i Module,
}

impl Interface<'_> {
    /// The declarations that the new text still has. A struct may be that of a uniform.
    fn has(&self, key: Key) -> bool {
        use DeclarationKind::{BlockMember, Input, Output, StructMember, Uniform};
        let kind = self.subject.declaration(key).kind;
        key.0 == VERTEX || matches!(kind, Input | Output | Uniform | BlockMember | StructMember)
    }

    /// What the source chooses for them. No sample shows the rounding of a stored colour, which only a frame can
    /// object to, so `is_blamed` raises those.
    fn as_written(&self, is_blamed: bool) -> Choice {
        let is_colour = |key: Key| key.0 == FRAGMENT && self.subject.declaration(key).kind == DeclarationKind::Output;
        let stays = |&key: &Key| self.has(key) && !(is_blamed && is_colour(key));
        let groups = self.knobs.groups.iter().zip(self.knobs.as_written());
        groups.map(|(group, is_narrow)| is_narrow && group.iter().any(stays)).collect()
    }

    /// `choice` for what only the vertex shader declares, and the source's for the rest.
    fn with_fragment_as_written(&self, choice: &[bool]) -> Choice {
        let groups = self.knobs.groups.iter().zip(choice).zip(self.knobs.as_written());
        groups
            .map(|((group, &chosen), written)| if group.iter().all(|key| key.0 == VERTEX) { chosen } else { written })
            .collect()
    }

    fn modules(&self, choice: &[bool]) -> Option<Vec<Module>> {
        let (precisions, mut fragment) = (self.knobs.precisions(choice), self.fragment.clone());
        let declare = |qualifiers: &mut Qualifiers| {
            if let Some(key) = qualifiers.declaration.map(|id| (FRAGMENT, id)).filter(|&key| self.has(key)) {
                qualifiers.precision = Some(*precisions.get(&key).unwrap_or(&self.subject.declaration(key).precision));
            }
        };
        fragment.variables.iter_mut().for_each(|variable| declare(&mut variable.qualifiers));
        let struct_count = fragment.types.structs().len() as u32;
        for id in (0..struct_count).map(StructId) {
            fragment.types[id].members.iter_mut().for_each(|member| declare(&mut member.qualifiers));
        }
        for value in fragment.body.values() {
            fragment.body[value].precision = declared_precision(&fragment, value);
        }
        nir::error::allow_tuning(&mut fragment);
        Some(vec![self.knobs.stage(choice, VERTEX)?, fragment])
    }
}

/// That of what it reads or of the builtin that it writes, and highp for an operation.
fn declared_precision(module: &Module, value: Value) -> Precision {
    let inst = &module.body[value];
    let access = match inst.op {
        Op::Load(_) | Op::Interpolate(..) | Op::Handle(_) => value,
        Op::Texture(texture) if !texture.kind.is_query() => module.body.operands(value)[0],
        Op::Alu(base::Alu::Relax) | Op::Store(_) | Op::Constant(_) | Op::Undefined => return inst.precision,
        _ => return Precision::High,
    };
    module.qualifiers_of_access(access).and_then(|qualifiers| qualifiers.precision).unwrap_or(inst.precision)
}

impl Tunable<'_> {
    /// As [`Self::tune`]. `None` if the fragment shader cannot be written anew.
    pub fn rewrite(
        &self,
        compiler: &mut Compiler,
        samples: &dyn Samples<'_>,
        setup: &Setup<'_>,
        tightness: f32,
        workers: &dyn Workers,
    ) -> Option<Outcome> {
        let mut numbered = self.widest.clone();
        number_operations(numbered.get_mut(FRAGMENT)?);
        let knobs = Knobs::new(&self.subject, &self.used, self.options.separable);
        let interface = Interface { subject: &self.subject, knobs: &knobs, fragment: &numbered[FRAGMENT] };
        let on_phone = |modules| Code::new(modules, LowerPrecision::All);
        let reference = Code::new(numbered.clone(), LowerPrecision::None)?;
        let widest = on_phone(interface.modules(&vec![false; knobs.groups.len()])?)?;
        let mut bench = Bench::new([&reference, &widest], samples, (setup.max_error, setup.samples), workers).ok()?;
        bench.tighten(tightness);
        let evidence = Evidence::gather(&numbered, &reference, &bench, samples.knowledge());

        let compile = |choice: &[bool]| interface.modules(choice);
        let mut search = Search::new((&compile, knobs.groups.len()), &bench, &evidence, workers);
        let choice = search.keep_harmless(&interface.as_written(tightness > 1.0));
        let operations = tune_operations(&compile(&choice)?, &self.vouched()?, &bench, &evidence, workers)?;

        let edited = self.with_vertex_edits(&interface, choice)?;
        let text = self.write_fragment(operations.modules[FRAGMENT].clone())?;
        let code = self.read_back(compiler, &edited, &text)?;
        let source = on_phone(knobs.modules(&knobs.as_written())?)?;

        let as_written = |choice: &[bool]| knobs.modules(choice);
        let mut check = Search::new((&as_written, knobs.groups.len()), &bench, &evidence, workers);
        check.trust_source(&knobs.as_written());
        // The source's own fragment shader stays, if it is sound and no dearer.
        for choice in [knobs.as_written(), interface.with_fragment_as_written(&edited.choice)] {
            if check.work(&choice) <= code.work() && check.is_sound(&choice) {
                let (code, edited) = (check.code(&choice)?, self.with_vertex_edits(&interface, choice)?);
                let report = TunedProgram {
                    figures: bench.measure(&code, workers)?,
                    files: edited.draft.rewrites(),
                    changes: self.changes(&knobs, &edited),
                    swaps: self.swaps(&edited.edits),
                    ..self.report(&bench, &evidence, [&source, &code], workers)
                };
                return Some(Outcome { report, code, widest, tuning: None });
            }
        }

        let fragment = &self.sources[FRAGMENT];
        let mut report = TunedProgram {
            is_rewritten: true,
            // The text may lay out its interface in another way than the samples have it.
            figures: bench.measure(&on_phone(operations.modules.clone())?, workers)?,
            files: edited.draft.rewrites(),
            changes: self.changes(&knobs, &edited),
            kept: self.held_variables(&operations, &evidence),
            swaps: self.swaps(&edited.edits),
            ..self.report(&bench, &evidence, [&source, &code], workers)
        };
        report.changes.retain(|it| interface.has((usize::from(it.stage == Stage::Fragment), it.declaration.id)));
        report.swaps[FRAGMENT] = Swap::whole(fragment.bytes, &text);
        report.files.push(Rewrite { file: fragment.name.into(), before: fragment.bytes.into(), after: text.into() });
        Some(Outcome { report, code, widest, tuning: None })
    }

    /// Whether the source has an operation of the widest fragment shader mediump, in every copy of it.
    fn vouched(&self) -> Option<impl Fn(Value) -> bool> {
        let (source, mut is_relaxed) = (self.subject.as_written()?.pop()?.body, HashMap::new());
        for value in source.values().filter(|&value| !source.is_narrowing(value)) {
            *is_relaxed.entry((source.source(value).span, source[value].op)).or_insert(true) &=
                source.may_narrow(value);
        }
        let widest = &self.widest[FRAGMENT].body;
        Some(move |value| is_relaxed.get(&(widest.source(value).span, widest[value].op)) == Some(&true))
    }

    fn with_vertex_edits(&self, interface: &Interface<'_>, choice: Choice) -> Option<Edited> {
        let precisions = interface.knobs.precisions(&choice).into_iter();
        let wanted: Vec<_> = precisions.filter(|it| it.0.0 == VERTEX).map(|((_, id), it)| (id, it)).collect();
        let edits = self.subject.0[VERTEX].declarations.edits(&wanted).ok()?;
        Some(Edited { choice, draft: self.draft.with_edits(&edits).ok()?, defaults: HashMap::new(), edits })
    }

    /// The text is only for a device that answers the source's tests as the compiler does. Any other refuses it.
    fn write_fragment(&self, mut module: Module) -> Option<String> {
        let (arena, device) = (Bump::new(), Device::default());
        let checked = self.subject.0[FRAGMENT].recording.replay(&arena, Some(&device), &mut Stopwatch::default());
        let tree = checked.tree?;
        let is_es100 = tree.language.version == base::Version::Es100;
        let rules =
            EsRules { keeps_appendix_a: is_es100 && glsl::webgl::keeps_loop_limits(&tree), ..EsRules::default() };

        let (options, workspace) =
            (nir::Options { safe_builtins: false, ..Default::default() }, &mut Workspace::default());
        // The spans that told the operations apart lie in no source.
        for value in module.body.values() {
            module.body.source_mut(value).span = self.widest[FRAGMENT].body.source(value).span;
        }
        nir::polyfill(&mut module, &Polyfills::GLSL, workspace);
        nir::qualify::qualify(std::slice::from_mut(&mut module), &options, Default::default(), workspace);
        let mut text = emit::text::write(&module, &Linked::default(), Target::GlslEs(rules)).ok()?;

        let tests: BTreeMap<_, _> =
            device.macros.tests.take().into_iter().map(|(_, it)| (it.name, it.is_defined)).collect();
        for (name, is_defined) in tests {
            let other_answer = if is_defined { "ifndef" } else { "ifdef" };
            text += &format!("#{other_answer} {name}\n#error tuned for another device\n#endif\n");
        }
        Some(text)
    }

    /// What a phone makes of the new text. The frames judge this, and so also catch a fault in its writing.
    fn read_back(&self, compiler: &mut Compiler, edited: &Edited, fragment: &str) -> Option<Code> {
        edited.draft.with_sources(&self.sources[..FRAGMENT], |vertex| {
            let sources = [vertex[0], Source::new(self.sources[FRAGMENT].name, Stage::Fragment, fragment)];
            compiler.build(&sources, &self.options).ok()?;
            let subject = Subject::new(compiler, &sources, &self.options).ok()?;
            Code::new(subject.with_changes(&[Default::default(), Default::default()])?, LowerPrecision::All)
        })
    }

    /// Each variable whose value needs an operation that is held at 32 bits, with the reason of the first.
    fn held_variables(&self, operations: &Operations, evidence: &Evidence) -> Vec<Kept> {
        let Module { body, origins, .. } = &self.widest[FRAGMENT];
        let mut owners: IdVec<Value, _> =
            body.values().map(|value| origins[body.source(value).variable?].declaration).collect();
        for value in body.values().rev() {
            body.operands(value).iter().for_each(|&operand| owners[operand] = owners[operand].or(owners[value]));
        }
        let mut reasons = BTreeMap::<_, Obstacle>::new();
        for (&owner, &obstacle) in owners.iter().zip(operations.obstacles.iter()) {
            owner.zip(obstacle).into_iter().for_each(|(owner, obstacle)| _ = reasons.entry(owner).or_insert(obstacle));
        }
        let kept = |(id, obstacle)| Kept {
            stage: Stage::Fragment,
            declaration: self.subject.declaration((FRAGMENT, id)).clone(),
            reason: Reason::of(obstacle, evidence),
        };
        reasons.into_iter().map(kept).collect()
    }
}
