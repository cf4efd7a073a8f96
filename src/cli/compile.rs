//! What a job asks of the compiler, between reading its inputs and writing its outputs.

use std::cell::OnceCell;

use super::args::Emit;
use super::job::{Loaded, Report};
use super::plan::{Action, Plan};
use super::{files, output, stats, variants};
use crate::{Compiler, Include, IncludeRequest, Log, LowerPrecision, Options, Program, Source, Stage};

/// What is written for one input. It is empty where the action writes nothing.
#[derive(Default)]
pub struct Output {
    pub bytes: Vec<u8>,
    /// For `--also-32-bit`.
    pub twin: Vec<u8>,
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self { bytes: text.into(), twin: Vec::new() }
    }
}

type FindInclude<'f> = dyn Fn(&IncludeRequest<'_>) -> Result<Include, String> + 'f;

/// The sources of a job, and the other stages beside a lone one.
struct Sources<'s> {
    plan: &'s Plan,
    first: &'s Loaded<'s>,
    own: Vec<Source<'s>>,
    find_for_neighbour: &'s FindInclude<'s>,
    /// The name, stage and bytes of each, once the compiler has asked for them.
    neighbours: OnceCell<Vec<(String, Stage, Vec<u8>)>>,
}

impl Sources<'_> {
    fn build(&self, compiler: &mut Compiler, options: &Options) -> Result<Program, Log> {
        if self.plan.links {
            return compiler.build_program(&self.own, options);
        }
        compiler.build_beside(&self.own[0], &mut || self.neighbours(), options)
    }

    /// One that cannot be read is left out, like one that does not compile.
    fn neighbours(&self) -> Vec<Source<'_>> {
        let read = || {
            let found = self.plan.neighbours.iter().flat_map(|it| it.of(&self.first.input.path, self.first.stage));
            let read = found.filter_map(|(path, stage)| {
                let neighbour = (path.to_string_lossy().into_owned(), stage, files::read(&path).ok()?);
                self.first.dependencies.borrow_mut().push(path);
                Some(neighbour)
            });
            read.collect()
        };
        let neighbours = self.neighbours.get_or_init(read).iter();
        neighbours
            .map(|(name, stage, bytes)| Source::new(name, *stage, bytes).with_includes(self.find_for_neighbour))
            .collect()
    }
}

/// One output for each input. Warnings go to `logs`.
pub fn run(
    plan: &Plan,
    loaded: &[Loaded<'_>],
    compiler: &mut Compiler,
    report: &mut Report,
    logs: &mut Vec<Log>,
) -> Result<Vec<Output>, Log> {
    let Plan { args, options, action, links, .. } = plan;
    let finders: Vec<_> = loaded
        .iter()
        .map(|loaded| {
            |request: &IncludeRequest<'_>| {
                let (path, bytes) = files::find_include(request, &args.include_dirs)?;
                let include = Include::new(path.to_string_lossy(), bytes);
                loaded.dependencies.borrow_mut().push(path);
                Ok(include)
            }
        })
        .collect();
    let own = (loaded.iter().zip(&finders))
        .map(|(loaded, find)| Source::new(&loaded.name, loaded.stage, &loaded.bytes).with_includes(find))
        .collect();
    let sources =
        Sources { plan, first: &loaded[0], own, find_for_neighbour: &finders[0], neighbours: OnceCell::new() };

    let mut keep_warnings = |log: Log| logs.extend((!log.messages().is_empty()).then_some(log));
    let program = match action {
        Action::Preprocess | Action::ListDependencies => {
            let (text, warnings) = compiler.preprocess(&sources.own[0], options)?;
            keep_warnings(warnings);
            if *action == Action::ListDependencies && plan.neighbours.is_some() {
                // Only a compile can tell whether it reads the neighbours. Its errors are not for this run to report.
                _ = sources.build(compiler, options);
            }
            return Ok(vec![text.into()]);
        }
        Action::Emit(Emit::Tree) => {
            let (trees, warnings) = compiler.print_trees(&sources.own, options)?;
            keep_warnings(warnings);
            return Ok(trees.into_iter().map(Output::from).collect());
        }
        Action::Check if !args.variant.is_empty() => {
            let mut log = variants::check(plan, |options| match links {
                true => sources.build(compiler, options).map_or_else(|log| log, |program| program.log().clone()),
                false => compiler.check(&sources.own[0], options),
            });
            log.stop_on_errors()?;
            keep_warnings(log);
            return Ok(loaded.iter().map(|_| Output::default()).collect());
        }
        Action::Check if !links && !args.describes_code() => {
            let log = compiler.check(&sources.own[0], options);
            if log.has_errors() {
                return Err(log);
            }
            keep_warnings(log);
            return Ok(vec![Output::default()]);
        }
        _ => sources.build(compiler, options)?,
    };
    keep_warnings(program.log().clone());
    let modules = program.modules();
    if args.reflect.is_some() {
        report.reflection.extend(modules.iter().map(|module| (module.name().into(), module.reflect())));
    }
    if args.reflect_opengl.is_some() {
        report.opengl = Some(crate::reflect::opengl_to_json(&program.opengl()?));
    }
    if args.stats.is_some() {
        report.stats.extend(modules.iter().map(stats::Entry::of));
    }
    if args.explain {
        report.stdout.extend(compiler.explain(&sources.own, options)?.into_bytes());
    }
    let mut outputs: Vec<_> = modules.iter().map(|_| Output::default()).collect();
    if let Action::Emit(kind) = *action {
        for (output, module) in outputs.iter_mut().zip(modules) {
            output.bytes = output::bytes(compiler, module, kind, args.vn.as_deref(), args)?;
        }
        if args.also_32_bit {
            let twin =
                sources.build(compiler, &Options { lower_precision: LowerPrecision::None, ..options.clone() })?;
            let array = args.vn.as_ref().map(|name| format!("{name}_32"));
            for (output, module) in outputs.iter_mut().zip(twin.modules()) {
                output.twin = output::bytes(compiler, module, kind, array.as_deref(), args)?;
            }
        }
    }
    compiler.recycle(program);
    Ok(outputs)
}
