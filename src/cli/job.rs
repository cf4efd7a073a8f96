//! One job: an input, or all the inputs of a linked program, from reading to writing.

use std::borrow::Cow;
use std::cell::RefCell;
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use base::Code;

use super::args::{self, Emit};
use super::files::{self, Destination};
use super::plan::{Action, Input, Plan};
use super::{Status, depfile, output, stats};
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
}

struct Loaded<'p> {
    input: &'p Input,
    name: Cow<'p, str>,
    stage: Stage,
    bytes: Vec<u8>,
    includes: RefCell<Vec<PathBuf>>,
}

impl Loaded<'_> {
    fn has_included(&self, path: &Path) -> bool {
        let includes = self.includes.borrow();
        let is_same = |path: PathBuf| includes.iter().any(|it| it.canonicalize().is_ok_and(|it| it == path));
        !includes.is_empty() && path.canonicalize().is_ok_and(is_same)
    }
}

/// The steps are apart, so that a batch can do the file work of several jobs together.
pub struct Job<'j> {
    plan: &'j Plan,
    /// In pipeline order, as outputs come; empty if some input could not be read.
    loaded: Vec<Loaded<'j>>,
    /// One for each input, once they have compiled.
    outputs: Vec<Vec<u8>>,
    report: Report,
}

impl<'j> Job<'j> {
    pub fn read(plan: &'j Plan, inputs: &'j [Input], compiler: &mut Compiler) -> Self {
        let mut job = Self { plan, loaded: Vec::new(), outputs: Vec::new(), report: Report::default() };
        let loaded: Vec<_> = inputs.iter().filter_map(|input| job.load(input, compiler)).collect();
        if loaded.len() == inputs.len() {
            job.loaded = loaded;
            job.loaded.sort_by_key(|it| it.stage);
        }
        job
    }

    /// The name, stage and bytes of each input; none if one could not be read.
    pub fn into_sources(self) -> impl Iterator<Item = (String, Stage, Vec<u8>)> {
        self.loaded.into_iter().map(|it| (it.name.into_owned(), it.stage, it.bytes))
    }

    /// How much it holds of sources and outputs.
    pub fn bytes(&self) -> usize {
        self.loaded.iter().map(|it| &it.bytes).chain(&self.outputs).map(Vec::len).sum()
    }

    /// A fault in the compiler fails its own job and no other.
    pub fn compile(&mut self, compiler: &mut Compiler) {
        let (Some(first), Plan { renderer, .. }) = (self.loaded.first(), self.plan) else { return };
        let mut logs = Vec::new();
        let run = || compile(self.plan, &self.loaded, compiler, &mut self.report, &mut logs);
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
        for (loaded, bytes) in take(&mut self.loaded).iter().zip(take(&mut self.outputs)) {
            self.deliver(loaded, &bytes);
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
        Some(Loaded { input, name, stage, bytes, includes: RefCell::default() })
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
        let text = preprocessed.map_or_else(|_| files::decode(bytes), |(text, _)| text.into());
        text.split(['\n', '\r']).find_map(|line| {
            let line: String = line.split_whitespace().collect();
            args::stage(line.strip_prefix("#pragmashader_stage(")?.split_once(')')?.0).ok()
        })
    }

    fn deliver(&mut self, loaded: &Loaded<'_>, bytes: &[u8]) {
        let Plan { args, action, .. } = self.plan;
        let destination = self.plan.destination(loaded.input, Some(loaded.stage));
        if let Some(output) = destination.as_ref().and_then(Destination::path).filter(|it| loaded.has_included(it)) {
            let text = format!("{} includes it, and it would be overwritten", loaded.name);
            return self.fail(Code::Io, &output.to_string_lossy(), text);
        }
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
        let mut includes = loaded.includes.take();
        let mut seen = std::collections::HashSet::new();
        includes.retain(|path| seen.insert(path.clone()));
        let target = args.dependency_target.clone().map_or_else(|| depfile::escape(target), Ok)?;
        let source = Some(loaded.input.path.as_path()).filter(|path| !files::is_dash(path));
        depfile::rule(&target, source, &includes, args.phony_targets)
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

/// One output for each input; empty where the action has none. Warnings go to `logs`.
fn compile(
    plan: &Plan,
    loaded: &[Loaded<'_>],
    compiler: &mut Compiler,
    report: &mut Report,
    logs: &mut Vec<Log>,
) -> Result<Vec<Vec<u8>>, Log> {
    let Plan { args, options, action, links, .. } = plan;
    let finders: Vec<_> = loaded
        .iter()
        .map(|loaded| {
            |request: &IncludeRequest<'_>| {
                let (path, bytes) = files::find_include(request, &args.include_dirs)?;
                let include = Include::new(path.to_string_lossy(), bytes);
                loaded.includes.borrow_mut().push(path);
                Ok(include)
            }
        })
        .collect();
    let sources: Vec<Source<'_>> = (loaded.iter().zip(&finders))
        .map(|(loaded, find)| Source::new(&loaded.name, loaded.stage, &loaded.bytes).with_includes(find))
        .collect();

    let mut keep_warnings = |log: Log| logs.extend((!log.messages().is_empty()).then_some(log));
    let program = match action {
        Action::Preprocess | Action::ListDependencies => {
            let (text, warnings) = compiler.preprocess(&sources[0], options)?;
            keep_warnings(warnings);
            return Ok(vec![text.into()]);
        }
        Action::Emit(Emit::Tree) => {
            let (trees, warnings) = compiler.print_trees(&sources, options)?;
            keep_warnings(warnings);
            return Ok(trees.into_iter().map(Vec::from).collect());
        }
        _ if *links => compiler.build_program(&sources, options)?,
        Action::Check if !args.describes_code() => {
            let log = compiler.check(&sources[0], options);
            if log.has_errors() {
                return Err(log);
            }
            keep_warnings(log);
            return Ok(vec![Vec::new()]);
        }
        _ => compiler.build(&sources, options)?,
    };
    keep_warnings(program.log().clone());
    let modules = program.modules();
    if args.reflect.is_some() {
        report.reflection.extend(modules.iter().map(|module| (module.name().into(), module.reflect())));
    }
    if args.stats.is_some() {
        report.stats.extend(modules.iter().map(stats::Entry::of));
    }
    if args.explain {
        report.stdout.extend(compiler.explain(&sources, options)?.into_bytes());
    }
    let outputs = match *action {
        Action::Emit(kind) => modules.iter().map(|module| output::bytes(compiler, module, kind, args)).collect(),
        _ => Ok(vec![Vec::new(); loaded.len()]),
    };
    compiler.recycle(program);
    outputs
}
