//! Keeps each side of a test that only the device can answer, such as `#ifdef GL_OES_standard_derivatives`.
//!
//! The first build is for a device that has just what the compiler supports. For each such test that it makes, the
//! program is built again with the other answer, which may lead to further tests. The builds form a tree, and the
//! output is that tree as nested `#ifdef`s.

use std::cell::RefCell;

use base::{Code, Diagnostic, Severity, SourceMap, Span, Stage, limits};
use emit::text::{NOT_FOR_DRIVERS, Sides};
use nir::qualify::shares_raised_uniform;
use syntax::{Answer, FRAGMENT_HIGHP, Preprocessed};

use crate::profile::Profile;
use crate::{Compiler, Log, Options, Program};

/// The device that one build is for.
#[derive(Default)]
pub(crate) struct Device {
    pub macros: syntax::Device,
    /// The extension that it has and the compiler lacks, if any.
    foreign: Option<String>,
    /// With such an extension, each stage's preprocessed text, to fall back on.
    sources: RefCell<Vec<(Stage, String)>>,
}

impl Device {
    pub fn note_source(&self, tokens: &Preprocessed<'_>, sources: &SourceMap) {
        if self.foreign.is_some() {
            self.sources.borrow_mut().push((tokens.language.stage, tokens.to_text(sources)));
        }
    }

    /// A fragment shader can fall back to mediump by a macro of its own, unless the vertex shader must then follow it.
    fn settle_highp(&self, program: &mut Program) {
        let [earlier @ .., last] = &mut program.modules[..] else { return };
        if last.es_rules.may_lack_highp && earlier.iter().any(|it| shares_raised_uniform(&it.code, &last.code)) {
            self.macros.test(Stage::Vertex, FRAGMENT_HIGHP, true);
        }
        let is_known =
            self.macros.tests.borrow().iter().any(|(_, test)| test.name == FRAGMENT_HIGHP && test.is_defined);
        last.es_rules.may_lack_highp &= !is_known;
    }

    /// Whether a stage has tested for anything in which this device was described.
    fn is_told_apart_by(&self, stage: Stage) -> bool {
        self.macros
            .tests
            .borrow()
            .iter()
            .any(|(asker, test)| *asker == stage && self.macros.answer(&test.name).is_some())
    }
}

/// For one stage: each test of the first build, with its answer there and the text for the other answer.
#[derive(Clone, Default)]
pub(crate) struct OtherDevices(Vec<(Answer, Sides)>);

impl OtherDevices {
    /// The whole output, given the text of the first build.
    pub fn around(&self, text: String) -> String {
        if self.0.is_empty() { text } else { self.clone().nest(Sides::Text(text)).join() }
    }

    fn nest(self, own: Sides) -> Sides {
        self.0.into_iter().rev().fold(own, |own, (Answer { name, is_defined }, other)| {
            let (defined, undefined) = if is_defined { (own, other) } else { (other, own) };
            Sides::Test { name, defined: defined.into(), undefined: undefined.into() }
        })
    }
}

type Build<'b> = dyn FnMut(&mut Compiler, Option<&Device>, &Options) -> Result<Program, Log> + 'b;

/// Runs `build` once, or for GLSL ES output once for each kind of device that the sources tell apart.
pub(crate) fn for_every_device(
    compiler: &mut Compiler,
    options: &Options,
    build: &mut Build<'_>,
) -> Result<Program, Log> {
    if !Profile::of(options.target.language).is_finished_by_driver {
        return build(compiler, None, options);
    }
    let own_work = NOT_FOR_DRIVERS.iter().flat_map(|extension| extension.names());
    let answers = own_work.map(|&name| Answer { name: name.into(), is_defined: true }).collect();
    let device = Device { macros: syntax::Device { answers, ..Default::default() }, ..Device::default() };
    let mut program = build(compiler, Some(&device), options)?;
    device.settle_highp(&mut program);

    let mut quiet = options.clone();
    quiet.warnings.silent = true;
    let stages = program.modules.iter().map(|module| module.stage()).collect();
    let mut search = Search { compiler, build, options: quiet, stages, builds: 1, found: Vec::new() };
    for (module, others) in program.modules.iter_mut().zip(search.other_devices(&device)) {
        module.other_devices = others;
    }
    if let Some(module) = program.modules.last() {
        for diagnostic in search.found {
            program.log.add(diagnostic, &module.name, &module.sources, &options.warnings);
        }
    }
    program.log.stop_on_errors().map(|()| program)
}

struct Search<'s, 'b> {
    compiler: &'s mut Compiler,
    build: &'s mut Build<'b>,
    options: Options,
    stages: Vec<Stage>,
    builds: usize,
    found: Vec<Diagnostic>,
}

impl Search<'_, '_> {
    /// For each stage, what follows from the other answers to the tests that a build has made of `device`.
    fn other_devices(&mut self, device: &Device) -> Vec<OtherDevices> {
        let mut others = vec![OtherDevices::default(); self.stages.len()];
        let mut answers = device.macros.answers.clone();
        let tests = device.macros.tests.borrow();
        for (_, test) in tests.iter() {
            if answers.iter().any(|answer| answer.name == test.name) {
                continue;
            }
            if !self.count_build() {
                break;
            }
            let opposite = Answer { is_defined: !test.is_defined, ..test.clone() };
            let other = Device {
                foreign: opposite.is_defined.then(|| test.name.clone()).or(device.foreign.clone()),
                macros: syntax::Device { answers: [&answers[..], &[opposite]].concat(), ..Default::default() },
                ..Device::default()
            };
            for (others, side) in others.iter_mut().zip(self.sides(&other)) {
                others.0.push((test.clone(), side));
            }
            answers.push(test.clone());
        }
        others
    }

    /// Whether one more build is allowed.
    fn count_build(&mut self) -> bool {
        self.builds += 1;
        if self.builds == limits::DEVICE_KINDS + 1 {
            let message = format!(
                "the tests of extension macros tell too many kinds of device apart: the limit is {}",
                limits::DEVICE_KINDS
            );
            self.found.push(Diagnostic::error(Code::Limit, Span::NONE, message));
        }
        self.builds <= limits::DEVICE_KINDS
    }

    /// The text of each stage on `device`, and on those that differ from it in what is still open.
    fn sides(&mut self, device: &Device) -> Vec<Sides> {
        let own = match self.texts(device) {
            Ok(texts) => texts.into_iter().map(Sides::Text).collect(),
            Err(log) => self.sources_as_they_are(device).unwrap_or_else(|| {
                let error = log.messages().iter().find(|message| message.severity == Severity::Error);
                let side = |&stage| match device.is_told_apart_by(stage) {
                    true => Sides::Error(error.map(|error| error.text.clone()).unwrap_or_default()),
                    false => Sides::Unused,
                };
                self.stages.iter().map(side).collect()
            }),
        };
        self.other_devices(device).into_iter().zip(own).map(|(others, own)| others.nest(own)).collect()
    }

    fn texts(&mut self, device: &Device) -> Result<Vec<String>, Log> {
        self.options.target.lacks_fragment_highp = device.macros.answer(FRAGMENT_HIGHP) == Some(false);
        let mut program = (self.build)(self.compiler, Some(device), &self.options)?;
        device.settle_highp(&mut program);
        program.modules.iter().map(|module| self.compiler.spaced_text(module)).collect()
    }

    /// What uses an extension that the compiler lacks is left to the driver that has it.
    fn sources_as_they_are(&mut self, device: &Device) -> Option<Vec<Sides>> {
        let (name, sources) = (device.foreign.as_ref()?, device.sources.borrow());
        let text_of = |stage| sources.iter().rfind(|source| source.0 == stage).map(|it| Sides::Text(it.1.clone()));
        let sides = self.stages.iter().copied().map(text_of).collect::<Option<_>>()?;
        let message = format!("`{name}` is not supported, so a device that has it gets the source, only preprocessed");
        if self.found.iter().all(|earlier| earlier.message != message) {
            self.found.push(Diagnostic::warning(Code::UnsupportedExtension, Span::NONE, message));
        }
        Some(sides)
    }
}
