//! One job: an input, or all the inputs of a linked program, from reading to writing.

use std::borrow::Cow;
use std::cell::RefCell;
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use base::{Code, Order};

use super::args;
use super::compile::{self, Output};
use super::files::{self, Destination};
use super::plan::{Action, Input, Plan};
use super::system::system;
use super::{Status, depfile, stats};
use crate::reflect::Reflection;
use crate::{Compiler, Include, IncludeRequest, Log, Source, Stage};

/// What a job leaves to be written in the order of the inputs. Files of its own it has written already.
#[derive(Default)]
pub struct Report {
    pub status: Status,
    pub stdout: Vec<u8>,
    pub stderr: String,
    /// For the shared depfile.
    pub rules: String,
    /// Each with the name of its file.
    pub reflection: Vec<(String, Reflection)>,
    pub stats: Vec<stats::Entry>,
    /// The document of `--reflect-opengl`.
    pub opengl: Option<String>,
}

pub struct Loaded<'p> {
    pub input: &'p Input,
    pub name: Cow<'p, str>,
    pub stage: Stage,
    pub bytes: Vec<u8>,
    /// The other files that its compile has read: includes, neighbours and their includes.
    pub dependencies: RefCell<Vec<PathBuf>>,
}

impl Loaded<'_> {
    fn depends_on(&self, path: &Path) -> bool {
        let dependencies = self.dependencies.borrow();
        let is_same = |path: PathBuf| dependencies.iter().any(|it| system().canonical(it).is_ok_and(|it| it == path));
        !dependencies.is_empty() && system().canonical(path).is_ok_and(is_same)
    }
}

/// The steps are apart, so that a batch can do the file work of several jobs together.
pub struct Job<'j> {
    plan: &'j Plan,
    /// In pipeline order, as outputs come; empty if some input could not be read.
    loaded: Vec<Loaded<'j>>,
    /// One for each input, once they have compiled.
    outputs: Vec<Output>,
    report: Report,
}

impl<'j> Job<'j> {
    pub fn read(plan: &'j Plan, inputs: &'j [Input], compiler: &mut Compiler) -> Self {
        let mut job = Self { plan, loaded: Vec::new(), outputs: Vec::new(), report: Report::default() };
        let loaded: Vec<_> = inputs.iter().filter_map(|input| job.load(input, compiler)).collect();
        if loaded.len() == inputs.len() {
            job.loaded = loaded;
            job.loaded.order_by_key(|it| it.stage);
        }
        job
    }

    /// The name, stage and bytes of each input; none if one could not be read.
    pub fn into_sources(self) -> impl Iterator<Item = (String, Stage, Vec<u8>)> {
        self.loaded.into_iter().map(|it| (it.name.into_owned(), it.stage, it.bytes))
    }

    /// How much it holds of sources and outputs.
    pub fn bytes(&self) -> usize {
        let outputs = self.outputs.iter().flat_map(|output| [&output.bytes, &output.twin]);
        self.loaded.iter().map(|it| &it.bytes).chain(outputs).map(Vec::len).sum()
    }

    /// A fault in the compiler fails its own job and no other.
    pub fn compile(&mut self, compiler: &mut Compiler) {
        let (Some(first), Plan { renderer, .. }) = (self.loaded.first(), self.plan) else { return };
        let mut logs = Vec::new();
        let run = || compile::run(self.plan, &self.loaded, compiler, &mut self.report, &mut logs);
        match catch_unwind(AssertUnwindSafe(run)) {
            Ok(Ok(outputs)) => self.outputs = outputs,
            Ok(Err(errors)) => {
                logs.push(errors);
                self.report = Report { status: Status::ShaderErrors, ..Report::default() };
            }
            Err(_) => {
                *compiler = Compiler::new();
                let stderr = renderer.failure(
                    Code::Internal,
                    &first.name,
                    "the compiler failed on this shader; please report it".into(),
                );
                self.report = Report { status: Status::Failure, stderr, ..Report::default() };
            }
        }
        self.report.stderr.extend(logs.iter().flat_map(Log::messages).map(|message| renderer.message(message)));
    }

    pub fn write(mut self) -> Report {
        for (loaded, output) in take(&mut self.loaded).iter().zip(take(&mut self.outputs)) {
            self.deliver(loaded, &output);
        }
        self.report
    }

    fn fail(&mut self, code: Code, file: &str, text: String) {
        self.report.status = Status::Failure;
        self.report.stderr += &self.plan.renderer.failure(code, file, text);
    }

    fn load(&mut self, input: &'j Input, compiler: &mut Compiler) -> Option<Loaded<'j>> {
        let name = if files::is_dash(&input.path) { "<stdin>".into() } else { input.path.to_string_lossy() };
        let bytes = files::read(&input.path)
            .map_err(|error| self.fail(Code::Io, &name, format!("cannot read: {error}")))
            .ok()?;
        // The preprocessor works the same in every stage.
        let any = matches!(self.plan.action, Action::Preprocess | Action::ListDependencies).then_some(Stage::Fragment);
        let Some(stage) = input.stage.or(any).or_else(|| self.stage_by_pragma(&name, &bytes, compiler)) else {
            let text = format!(
                "the stage is unknown: end the name in {}, or pass -fshader-stage=STAGE",
                args::extensions(".")
            );
            self.fail(Code::UnknownStage, &name, text);
            return None;
        };
        Some(Loaded { input, name, stage, bytes, dependencies: RefCell::default() })
    }

    /// The stage that glslc's `#pragma shader_stage(...)` names, outside comments and skipped code. A source that cannot
    /// be preprocessed is searched as it is, so that its errors are reported.
    fn stage_by_pragma(&self, name: &str, bytes: &[u8], compiler: &mut Compiler) -> Option<Stage> {
        let find = |request: &IncludeRequest<'_>| {
            let (path, bytes) = files::find_include(request, &self.plan.args.include_dirs)?;
            Ok(Include::new(path.to_string_lossy(), bytes))
        };
        let source = Source::new(name, Stage::Fragment, bytes).with_includes(&find);
        let preprocessed = compiler.preprocess(&source, &self.plan.options);
        let text = preprocessed.map_or_else(|_| base::decode(bytes), |(text, _)| text.into());
        text.split(['\n', '\r']).find_map(|line| {
            let line: String = line.split_whitespace().collect();
            args::stage(line.strip_prefix("#pragmashader_stage(")?.split_once(')')?.0).ok()
        })
    }

    fn deliver(&mut self, loaded: &Loaded<'_>, Output { bytes, twin }: &Output) {
        let Plan { args, action, .. } = self.plan;
        let destination = self.plan.destination(loaded.input, Some(loaded.stage));
        let twin_destination = self.plan.twin_destination(loaded.input, Some(loaded.stage));
        let mut paths = destination.iter().chain(&twin_destination).filter_map(Destination::path);
        if let Some(output) = paths.find(|it| loaded.depends_on(it)) {
            let text = format!("{} includes it or is compiled beside it, and it would be overwritten", loaded.name);
            return self.fail(Code::Io, &output.to_string_lossy(), text);
        }
        self.send(twin_destination, twin);
        let only_lists = *action == Action::ListDependencies;
        if !(only_lists || args.also_dependencies || args.depfile.is_some()) {
            return self.send(destination, bytes);
        }
        let target = self.plan.rule_target(loaded.input, Some(loaded.stage));
        let rule = match self.rule(loaded, &target) {
            Ok(rule) => rule,
            Err(problem) => return self.fail(Code::Io, &loaded.name, problem),
        };
        self.send(destination, if only_lists { rule.as_bytes() } else { bytes });
        if self.plan.shared_depfile().is_some() {
            self.report.rules += &rule;
        }
        self.send(self.plan.own_depfile(loaded.input, Some(loaded.stage)), rule.as_bytes());
    }

    fn rule(&self, loaded: &Loaded<'_>, target: &Path) -> Result<String, String> {
        let args = &self.plan.args;
        let mut dependencies = loaded.dependencies.take();
        dependencies.extend(args.tuning.clone());
        let mut seen = std::collections::HashSet::new();
        dependencies.retain(|path| seen.insert(path.clone()));
        let target = args.dependency_target.clone().map_or_else(|| depfile::escape(target), Ok)?;
        let source = Some(loaded.input.path.as_path()).filter(|path| !files::is_dash(path));
        depfile::rule(&target, source, &dependencies, args.phony_targets)
    }

    fn send(&mut self, destination: Option<Destination>, bytes: &[u8]) {
        match destination {
            Some(Destination::File(path)) => {
                let write = if self.plan.args.output.is_some() { files::write } else { files::replace };
                if let Err(error) = write(&path, bytes) {
                    self.fail(Code::Io, &path.to_string_lossy(), format!("cannot write: {error}"));
                }
            }
            Some(Destination::Stdout) => self.report.stdout.extend_from_slice(bytes),
            None => {}
        }
    }
}
