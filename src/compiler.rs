//! The compiler object and what it makes.

use std::fmt;
use std::sync::{Arc, OnceLock};

use base::{Code, Severity, SourceMap};
use bumpalo::Bump;
use emit::text::{EsRules, Linked, Requirements, Target as TextWriter, minify};

use crate::front_end::{self, Checked};
use crate::gles::{self, OtherDevices, for_every_device};
use crate::profile::Profile;
use crate::recording::Recording;
use crate::reflect::Reflection;
use crate::ssa::Ssa;
use crate::timing::{Phase, Stopwatch};
use crate::{
    FeedbackMode, Log, LowerPrecision, Message, Options, OutputLanguage, Place, Source, SpirvVersion, Stage, Stats,
    back_end,
};

/// Working memory that is reused from one shader to the next. No result depends on what it compiled before.
#[derive(Default)]
pub struct Compiler {
    pub(crate) arena: Bump,
    scratch: back_end::Scratch,
    pub(crate) watch: Stopwatch,
    writer: emit::spirv::Writer,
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

/// One stage of a [`Program`]: optimised, with its widths chosen and its interface laid out.
#[derive(Clone)]
pub struct Module {
    pub(crate) code: nir::Module,
    linked: Linked,
    /// Its interface before anything was done to it.
    pub(crate) declared: Vec<nir::Variable>,
    pub(crate) uniformity: OnceLock<Arc<nir::analysis::Uniformity>>,
    pub(crate) name: String,
    pub(crate) sources: SourceMap,
    language: OutputLanguage,
    spirv: SpirvSettings,
    is_minified: bool,
    pub(crate) es_rules: EsRules,
    pub(crate) other_devices: OtherDevices,
}

#[derive(Clone)]
struct SpirvSettings {
    keeps_bindings: bool,
    nan_clamp: bool,
    entry_point: Option<String>,
    version: SpirvVersion,
    names: bool,
    relaxed_values: bool,
    debug_info: bool,
    default_point_size: bool,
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

    /// Writes a module as SPIR-V for Vulkan. It fails only for what SPIR-V, or the version asked for, cannot express.
    pub fn spirv(&mut self, module: &Module) -> Result<Vec<u32>, Log> {
        if Profile::of(module.language).is_finished_by_driver {
            return Err(module.wrong_language());
        }
        let words = self.writer.write(&module.code, &module.spirv_options());
        self.watch.lap(Phase::Emit);
        words.map_err(|refusal| module.log_of(refusal))
    }

    /// Writes a module as the assembly text of its SPIR-V, which `spirv-as` reads.
    pub fn spirv_assembly(&mut self, module: &Module) -> Result<String, Log> {
        Ok(emit::spirv::disassemble(&self.spirv(module)?))
    }

    /// Writes a module in the [`OutputLanguage`] that it was built for. It fails for what that cannot express.
    ///
    /// ```
    /// use glsl_compile::{Compiler, Options, OutputLanguage, Source, Stage};
    ///
    /// let (mut compiler, mut options) = (Compiler::new(), Options::default());
    /// options.target.language = OutputLanguage::Wgsl;
    /// let source = Source::new("a.frag", Stage::Fragment, "void main() { gl_FragColor = vec4(1.0); }");
    /// let program = compiler.build(&[source], &options)?;
    /// assert!(compiler.text(&program.modules()[0])?.contains("@fragment"));
    /// # Ok::<(), glsl_compile::Log>(())
    /// ```
    pub fn text(&mut self, module: &Module) -> Result<String, Log> {
        let text = self.spaced_text(module)?;
        Ok(if module.is_minified { minify::squeeze(&text) } else { text })
    }

    /// The text with a statement on each line, so that the texts for several devices can share their lines.
    pub(crate) fn spaced_text(&mut self, module: &Module) -> Result<String, Log> {
        let writer = Profile::of(module.language).text_writer.ok_or_else(|| module.wrong_language())?;
        let writer = if let TextWriter::GlslEs(_) = writer { TextWriter::GlslEs(module.es_rules) } else { writer };
        let nameless = module.is_minified.then(|| minify::without_local_names(&module.code));
        let code = nameless.as_ref().unwrap_or(&module.code);
        let text = emit::text::write(code, &module.linked, writer).map(|text| module.other_devices.around(text));
        self.watch.lap(Phase::Emit);
        text.map_err(|refusal| module.log_of(refusal))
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
    stages.sort_by_key(stage_of);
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
    let spirv = |language: base::Language| SpirvSettings {
        version: options.target.spirv_version,
        names: !options.strip,
        keeps_bindings: options.preserve_bindings,
        nan_clamp: options.nan_clamp,
        entry_point: options.entry_point.clone(),
        relaxed_values: options.lower_precision == LowerPrecision::None,
        debug_info: options.debug_info,
        // A source that is written for Vulkan follows Vulkan's rule already.
        default_point_size: options.target.default_point_size
            && options.target.language == OutputLanguage::Spirv
            && language.dialect == base::Dialect::Gles
            && Some(language.stage) == before_rasteriser,
    };
    let module = |(((code, linked), declared), stage): (((nir::Module, _), _), Checked<'_>)| Module {
        spirv: spirv(code.language),
        is_minified: options.minify,
        es_rules: gles::rules_of(&stage, options),
        other_devices: OtherDevices::default(),
        code,
        linked,
        declared,
        uniformity: OnceLock::new(),
        name: stage.name.into(),
        sources: stage.sources,
        language: options.target.language,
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

impl Module {
    /// The name of its source.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Which stage it is.
    pub fn stage(&self) -> Stage {
        self.code.language.stage
    }

    /// Describes its inputs, outputs and resources.
    pub fn reflect(&self) -> Reflection {
        let Requirements { features, limits, arguments } = self.requirements();
        Reflection {
            interface: nir::interface::reflect(&self.code),
            required_features: features,
            required_limits: limits,
            metal_arguments: arguments,
            entry_point: self.spirv_options().entry_point.into(),
        }
    }

    fn requirements(&self) -> Requirements {
        let profile = Profile::of(self.language);
        match profile.text_writer {
            Some(writer) if !profile.is_for_vulkan => emit::text::requirements(&self.code, &self.linked, writer),
            _ => Requirements {
                features: emit::spirv::required_features(&self.code, &self.spirv_options()),
                ..Requirements::default()
            },
        }
    }

    fn spirv_options(&self) -> emit::spirv::Options<'_> {
        let SpirvSettings {
            version,
            names,
            relaxed_values,
            debug_info,
            default_point_size,
            keeps_bindings,
            nan_clamp,
            ..
        } = self.spirv;
        let entry_point = self.spirv.entry_point.as_deref().unwrap_or("main");
        let sources = debug_info.then_some(&self.sources);
        emit::spirv::Options {
            version: (1, version as u8),
            names,
            relaxed_values,
            default_point_size,
            keeps_bindings,
            nan_clamp,
            entry_point,
            sources,
        }
    }

    /// Counts its operations, conversions and registers, as `--stats` does.
    ///
    /// ```
    /// use glsl_compile::{Compiler, Options, Source, Stage};
    ///
    /// let text = "uniform highp vec4 tint; void main() { gl_FragColor = tint * tint; }";
    /// let program = Compiler::new().build(&[Source::new("a.frag", Stage::Fragment, text)], &Options::default())?;
    /// assert_eq!(program.modules()[0].stats().float32, 4);
    /// # Ok::<(), glsl_compile::Log>(())
    /// ```
    pub fn stats(&self) -> Stats {
        Stats::of(&self.code)
    }

    /// Its instructions and variables, for a back end of your own.
    pub fn ssa(&self) -> Ssa<'_> {
        Ssa::new(self)
    }

    fn wrong_language(&self) -> Log {
        let message = format!("this module was built with `target.language` set to `{}`", self.language);
        self.log_of(base::Diagnostic::error(Code::UnsupportedInTarget, base::Span::NONE, message))
    }

    /// A writer's refusal, as a log.
    pub(crate) fn log_of(&self, refusal: base::Diagnostic) -> Log {
        let mut log = Log::default();
        log.add(refusal, &self.name, &self.sources, &Default::default());
        log
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compiler").finish_non_exhaustive()
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("name", &self.name).field("stage", &self.stage()).finish_non_exhaustive()
    }
}

const _: () = {
    const fn is_send_and_sync<T: Send + Sync>() {}
    const fn is_send<T: Send>() {}
    is_send_and_sync::<(Shader, Program, Options, Log)>();
    is_send::<Compiler>();
};
