//! The compiler object, and the shaders and programs that it makes.

use std::fmt;

use base::{Code, Order, Severity};
use bumpalo::Bump;

use crate::front_end::{self, Checked};
use crate::gles::{self, for_every_device};
use crate::profile::Profile;
use crate::recording::Recording;
use crate::timing::{Phase, Stopwatch};
use crate::{FeedbackMode, Log, Message, Module, Options, Place, Source, Stage, back_end};

/// Working memory that is reused from one shader to the next. No result depends on what it compiled before.
#[derive(Default)]
pub struct Compiler {
    pub(crate) arena: Bump,
    scratch: back_end::Scratch,
    pub(crate) watch: Stopwatch,
    pub(crate) writer: emit::spirv::Writer,
}

/// One stage that has been checked, as by `glCompileShader`.
#[derive(Clone, Debug)]
pub struct Shader {
    pub(crate) recording: Recording,
    log: Log,
}

/// Stages that agree on every location, binding and offset.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) modules: Vec<Module>,
    pub(crate) log: Log,
    pub(crate) captured: Vec<nir::interface::Captured>,
    pub(crate) feedback_mode: FeedbackMode,
}

impl Compiler {
    /// It allocates nothing until it is used.
    pub fn new() -> Self {
        Self::default()
    }

    /// Checks one stage. What the specification leaves to link time, such as a missing `main`, is not yet an error.
    pub fn compile(&mut self, source: &Source<'_>, options: &Options) -> Shader {
        self.arena.reset();
        let (recording, mut checked) = Recording::record(&self.arena, source, options, &mut self.watch);
        let mut log = Log::default();
        checked.report(options, &mut log);
        Shader { recording, log }
    }

    /// Links stages, given in any order, and generates their code. Each keeps the macros, dialect and version that it was
    /// compiled with. For a lone vertex or fragment stage, set [`Options::separable`].
    pub fn link(&mut self, shaders: &[&Shader], options: &Options) -> Result<Program, Log> {
        invalid_shaders(shaders).stop_on_errors()?;
        for_every_device(self, options, &mut |this, device, options| {
            this.arena.reset();
            let mut log = Log::default();
            let replay = |shader: &&Shader| shader.recording.replay(&this.arena, device, &mut this.watch);
            let mut stages: Vec<_> = shaders.iter().map(replay).collect();
            front_end::report_all(&mut stages, options, &mut log);
            log.stop_on_errors()?;
            link(&mut stages, options, &mut log, &mut this.watch)?;
            generate(stages, &[], options, log, &mut this.scratch, &mut this.watch)
        })
    }

    /// Compiles sources and generates their code in one step. Several sources are linked. One alone is not: no rule
    /// about a whole program applies to it, and its interface is laid out with no other stage in mind.
    ///
    /// ```
    /// use glsl_compile::{Compiler, Options, Source, Stage};
    ///
    /// let source = Source::new("a.frag", Stage::Fragment, "void main() { gl_FragColor = tint; }");
    /// let log = Compiler::new().build(&[source], &Options::default()).unwrap_err();
    /// assert_eq!((log.messages()[0].place.line, log.messages()[0].place.column), (1, 30));
    /// ```
    pub fn build(&mut self, sources: &[Source<'_>], options: &Options) -> Result<Program, Log> {
        self.build_as(if sources.len() == 1 { Goal::Stage } else { Goal::Program }, sources, options)
    }

    /// Like [`Compiler::build`], but a single source is linked too, and so must be a whole program.
    pub fn build_program(&mut self, sources: &[Source<'_>], options: &Options) -> Result<Program, Log> {
        self.build_as(Goal::Program, sources, options)
    }

    /// Like [`Compiler::build`] of one source, but the locations, bindings and offsets that the compiler chooses agree
    /// with those of its neighbours, when each of them is built in the same way with the same options. Its code is what it
    /// would be alone.
    ///
    /// `neighbours` gives the other stages of the pipeline. It is called only if the source leaves a number open. One that
    /// does not compile or link is ignored.
    ///
    /// ```
    /// use glsl_compile::{Compiler, Options, Source, Stage};
    ///
    /// let vertex = "varying vec4 colour, uv; uniform mat4 m; void main() { colour = uv = gl_Position = m[0]; }";
    /// let fragment = "precision mediump float; varying vec4 uv; uniform vec4 tint; void main() { gl_FragColor = uv * tint; }";
    /// let vertex = Source::new("a.vert", Stage::Vertex, vertex);
    /// let fragment = Source::new("a.frag", Stage::Fragment, fragment);
    /// let program = Compiler::new().build_beside(&fragment, &mut || vec![vertex], &Options::default())?;
    /// assert_eq!(program.modules()[0].reflect().find_data("tint").unwrap().offset(), 64);
    /// # Ok::<(), glsl_compile::Log>(())
    /// ```
    pub fn build_beside<'s>(
        &mut self,
        source: &Source<'_>,
        neighbours: &mut dyn FnMut() -> Vec<Source<'s>>,
        options: &Options,
    ) -> Result<Program, Log> {
        if Profile::of(options.target.language).is_finished_by_driver {
            return self.build_as(Goal::Stage, &[*source], options);
        }
        self.arena.reset();
        let mut log = Log::default();
        let mut stages = check_all(&self.arena, &[*source], options, &mut log, &mut self.watch)?;
        check_alone(&mut stages, Goal::Stage, options, &mut log)?;
        let choose = |own| crate::neighbours::choose(&self.arena, own, neighbours, options, &mut self.watch);
        let neighbours = stages[0].tree.as_ref().map(choose).unwrap_or_default();
        generate(stages, &neighbours, options, log, &mut self.scratch, &mut self.watch)
    }

    /// All that can be said against one stage, hazards included, as by `--check`. What only linking requires, such as a
    /// `main`, is a warning.
    pub fn check(&mut self, source: &Source<'_>, options: &Options) -> Log {
        match self.build_once(Goal::Verdict, &[*source], options) {
            Ok(mut program) => {
                let log = std::mem::take(&mut program.log);
                self.recycle(program);
                log
            }
            Err(log) => log,
        }
    }

    /// Checks that separable programs fit together, as `glValidateProgramPipeline` does. Each program is given as its
    /// shaders. They fit unless the log has errors.
    ///
    /// ```
    /// use glsl_compile::{Compiler, Options, Source, Stage};
    ///
    /// let vertex = "#version 310 es\n out vec2 uv; void main() { uv = vec2(0.0); }";
    /// let fragment = "#version 310 es\n in highp vec3 uv; void main() {}";
    /// let (mut compiler, options) = (Compiler::new(), Options::default());
    /// let vertex = compiler.compile(&Source::new("a.vert", Stage::Vertex, vertex), &options);
    /// let fragment = compiler.compile(&Source::new("a.frag", Stage::Fragment, fragment), &options);
    /// assert!(vertex.is_valid() && fragment.is_valid());
    /// assert!(compiler.validate_pipeline(&[&[&vertex], &[&fragment]], &options).has_errors());
    /// ```
    pub fn validate_pipeline(&mut self, programs: &[&[&Shader]], options: &Options) -> Log {
        self.arena.reset();
        let mut log = invalid_shaders(&programs.concat());
        if log.has_errors() {
            return log;
        }
        let mut replay = |shader: &&Shader| shader.recording.replay(&self.arena, None, &mut self.watch);
        let programs: Vec<Vec<_>> = programs.iter().map(|shaders| shaders.iter().map(&mut replay).collect()).collect();
        let trees: Vec<_> = programs.iter().map(|stages| front_end::trees(stages)).collect();
        let found = glsl::validate_pipeline(&trees.iter().map(Vec::as_slice).collect::<Vec<_>>());
        front_end::report_link(found, &programs.iter().flatten().collect::<Vec<_>>(), options, &mut log);
        log
    }

    fn build_as(&mut self, goal: Goal, sources: &[Source<'_>], options: &Options) -> Result<Program, Log> {
        for_every_device(self, options, &mut |this, device, options| match device {
            Some(_) => {
                this.build_once(goal, &Vec::from_iter(sources.iter().map(|&it| Source { device, ..it })), options)
            }
            None => this.build_once(goal, sources, options),
        })
    }

    fn build_once(&mut self, goal: Goal, sources: &[Source<'_>], options: &Options) -> Result<Program, Log> {
        self.arena.reset();
        let mut log = Log::default();
        let mut stages = check_all(&self.arena, sources, options, &mut log, &mut self.watch)?;
        if goal == Goal::Program {
            link(&mut stages, options, &mut log, &mut self.watch)?;
        } else if !check_alone(&mut stages, goal, options, &mut log)? {
            let back_end::Scratch { workspace, precision } = &mut self.scratch;
            crate::precision::analyse_functions(&mut stages, options, workspace, precision);
            front_end::report_all(&mut stages, options, &mut log);
            return log.stop_on_errors().map(|()| Program {
                modules: Vec::new(),
                log,
                captured: Vec::new(),
                feedback_mode: options.link.feedback_mode,
            });
        }
        generate(stages, &[], options, log, &mut self.scratch, &mut self.watch)
    }

    /// Keeps the memory of a program that is no longer needed, which makes the next build a little faster.
    pub fn recycle(&mut self, program: Program) {
        program.modules.into_iter().for_each(|module| self.scratch.workspace.recycle(module.code));
    }

    /// Start it to learn how long each phase takes.
    pub fn stopwatch(&mut self) -> &mut Stopwatch {
        &mut self.watch
    }
}

/// How far a build goes.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    /// Like `Stage`, but a valid shader that could not be linked gives a warning and no module.
    Verdict,
    Stage,
    Program,
}

pub(crate) fn check_all<'a>(
    arena: &'a Bump,
    sources: &[Source<'_>],
    options: &Options,
    log: &mut Log,
    watch: &mut Stopwatch,
) -> Result<Vec<Checked<'a>>, Log> {
    let mut stages: Vec<_> = sources.iter().map(|source| front_end::check(arena, source, options, watch)).collect();
    front_end::report_all(&mut stages, options, log);
    log.stop_on_errors().map(|()| stages)
}

/// Applies the link-time rules that code generation relies on, and says whether they hold.
fn check_alone(stages: &mut [Checked<'_>], goal: Goal, options: &Options, log: &mut Log) -> Result<bool, Log> {
    crate::link::bind_locations(stages, options);
    let mut is_complete = true;
    for stage in stages {
        let mut found = base::Diagnostics::default();
        if let Some(tree) = &stage.tree {
            glsl::check_stage(tree, &mut found);
        }
        is_complete &= !found.has_errors();
        for mut diagnostic in found.into_vec() {
            if goal == Goal::Verdict && diagnostic.severity == Severity::Error {
                (diagnostic.severity, diagnostic.code) = (Severity::Warning, Code::IncompleteStage);
                diagnostic.notes.push("the shader compiles, but it cannot be linked or turned into code".into());
            }
            stage.diagnostics.push(diagnostic);
        }
        stage.report(options, log);
    }
    log.stop_on_errors().map(|()| is_complete)
}

fn link_error(name: &str, text: impl Into<String>) -> Message {
    Message::new(Severity::Error, Code::Link, Place::start_of(name), text)
}

/// An error for each shader that did not compile.
fn invalid_shaders(shaders: &[&Shader]) -> Log {
    let mut log = Log::default();
    for invalid in shaders.iter().filter(|shader| !shader.is_valid()) {
        log.push(link_error(&invalid.recording.name, "this shader did not compile"));
    }
    log
}

/// Puts the stages in pipeline order and checks them against each other.
pub(crate) fn link(
    stages: &mut [Checked<'_>],
    options: &Options,
    log: &mut Log,
    watch: &mut Stopwatch,
) -> Result<(), Log> {
    let stage_of = |checked: &Checked<'_>| checked.tree.as_ref().map(|tree| tree.language.stage);
    stages.order_by_key(stage_of);
    if stages.is_empty() {
        log.push(link_error("", "a program needs at least one shader"));
    }
    for [first, second] in stages.array_windows().filter(|[first, second]| stage_of(first) == stage_of(second)) {
        log.push(link_error(
            second.name,
            format!("a program has one shader for each stage, and `{}` has this one", first.name),
        ));
    }
    crate::link::bind_locations(stages, options);
    front_end::report_all(stages, options, log);
    log.stop_on_errors()?;
    let found = glsl::link(&front_end::trees(stages), options.separable, &front_end::checker_options(options));
    front_end::report_link(found, &stages.iter().collect::<Vec<_>>(), options, log);
    stages.iter_mut().for_each(|stage| stage.is_linked = true);
    watch.lap(Phase::Link);
    log.stop_on_errors()
}

fn generate(
    mut stages: Vec<Checked<'_>>,
    neighbours: &[glsl::tree::Shader<'_>],
    options: &Options,
    mut log: Log,
    scratch: &mut back_end::Scratch,
    watch: &mut Stopwatch,
) -> Result<Program, Log> {
    gles::warn_of_limits(&stages, options, &mut log);
    let back_end::Lowered { modules, linked, declared, captured } =
        back_end::lower(&mut stages, neighbours, options, scratch, watch).unwrap_or_default();
    front_end::report_all(&mut stages, options, &mut log);
    log.stop_on_errors()?;
    let before_rasteriser = modules.iter().map(|it| it.language.stage).rfind(|&stage| stage < Stage::Fragment);
    let module = |(((code, linked), declared), stage): (((nir::Module, _), _), Checked<'_>)| {
        let feeds_rasteriser = Some(code.language.stage) == before_rasteriser;
        Module::new(code, linked, declared, stage, feeds_rasteriser, options)
    };
    let modules = modules.into_iter().zip(linked).zip(declared).zip(stages).map(module).collect();
    Ok(Program { modules, log, captured, feedback_mode: options.link.feedback_mode })
}

impl Shader {
    /// The stage of its source.
    pub fn stage(&self) -> Stage {
        self.recording.stage
    }

    /// Whether it compiled without errors.
    pub fn is_valid(&self) -> bool {
        !self.log.has_errors()
    }

    /// Its errors and warnings. Warnings about 16-bit hazards come later, in [`Program::log`].
    pub fn log(&self) -> &Log {
        &self.log
    }
}

impl Program {
    /// In pipeline order.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// The module of one stage, if the program has that stage.
    pub fn module(&self, stage: Stage) -> Option<&Module> {
        self.modules.iter().find(|module| module.stage() == stage)
    }

    /// Its warnings.
    pub fn log(&self) -> &Log {
        &self.log
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compiler").finish_non_exhaustive()
    }
}

const _: () = {
    const fn is_send_and_sync<T: Send + Sync>() {}
    const fn is_send<T: Send>() {}
    is_send_and_sync::<(Shader, Program, Options, Log)>();
    is_send::<Compiler>();
};
