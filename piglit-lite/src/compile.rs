//! Calls the compiler as a driver would: compile each stage, link, validate the pipeline, take the code.

use std::fmt;

use glsl_compile::{Dialect, LinkOptions, Log, Options, Program, Shader, Stage, internal};
use nir::interface::Reflection;

use crate::case::Stop;
use crate::cli::Arguments;
use crate::round_trip::RoundTrip;

#[derive(Clone, Debug)]
pub struct Source {
    pub stage: Stage,
    pub text: String,
}

/// What a test decides about its compile. The command line decides the rest.
#[derive(Clone, Debug, Default)]
pub struct Build {
    pub separable: bool,
    /// The sources are in the Vulkan dialect.
    pub vulkan: bool,
    pub unoptimized: bool,
    pub robust: bool,
    pub link: LinkOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Compile(Stage),
    Link,
    Validate,
}

pub struct Refusal {
    pub step: Step,
    pub log: String,
}

impl Refusal {
    fn new(step: Step, log: &Log) -> Self {
        Self { step, log: log.to_string() }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.step {
            Step::Compile(stage) => write!(f, "the {stage} shader did not compile:\n{}", self.log),
            Step::Link => write!(f, "the program did not link:\n{}", self.log),
            Step::Validate => write!(f, "the pipeline is not valid:\n{}", self.log),
        }
    }
}

/// One stage, in the forms that the back ends take.
pub struct CompiledStage {
    pub module: nir::Module,
    pub spirv: Vec<u32>,
    pub reflection: Reflection,
}

pub struct Compiler<'a> {
    inner: glsl_compile::Compiler,
    pub options: Options,
    round_trip: &'a RoundTrip,
    /// What the current test has compiled.
    sources: Vec<Source>,
}

fn name(stage: Stage) -> String {
    format!("shader.{}", stage.extension())
}

impl<'a> Compiler<'a> {
    pub fn new(arguments: &'a Arguments, has_16_bit_io: bool) -> Self {
        let mut options = Options::default();
        arguments.compiler.apply(&mut options);
        options.dialect = Dialect::Gles;
        options.target.runtime_orientation = arguments.orientation.is_some();
        options.target.language = arguments.round_trip.language;
        options.target.storage_input_output_16 &= has_16_bit_io;
        Self { inner: glsl_compile::Compiler::new(), options, round_trip: &arguments.round_trip, sources: Vec::new() }
    }

    fn compile(&mut self, source: &Source, options: &Options) -> Result<Shader, Refusal> {
        if self.sources.iter().all(|earlier| earlier.text != source.text) {
            self.sources.push(source.clone());
        }
        let name = name(source.stage);
        let shader = self.inner.compile(&glsl_compile::Source::new(&name, source.stage, &source.text), options);
        if shader.is_valid() { Ok(shader) } else { Err(Refusal::new(Step::Compile(source.stage), shader.log())) }
    }

    /// Compiles without linking. An error is the log.
    pub fn check(&mut self, source: &Source) -> Result<(), String> {
        self.compile(source, &self.options.clone()).map(drop).map_err(|refusal| refusal.log)
    }

    /// Several programs must be separable. Each is linked alone and they are validated as a pipeline; then all their
    /// stages are linked together, to agree on a layout.
    pub fn link(&mut self, programs: &[Vec<Source>], build: Build) -> Result<Program, Refusal> {
        let mut options = self.options.clone();
        options.separable = build.separable;
        options.robust |= build.robust;
        options.link = build.link;
        options.optimize &= !build.unoptimized;
        options.dialect = if build.vulkan { Dialect::Vulkan } else { Dialect::Gles };
        let compile_all = |sources: &Vec<Source>| sources.iter().map(|source| self.compile(source, &options)).collect();
        let shaders: Vec<Vec<Shader>> = programs.iter().map(compile_all).collect::<Result<_, _>>()?;
        let programs: Vec<Vec<&Shader>> = shaders.iter().map(|shaders| shaders.iter().collect()).collect();
        let unlinked = |log: Log| Refusal::new(Step::Link, &log);
        if programs.len() > 1 {
            programs.iter().try_for_each(|shaders| self.inner.link(shaders, &options).map(drop)).map_err(unlinked)?;
            let programs: Vec<_> = programs.iter().map(Vec::as_slice).collect();
            let log = self.inner.validate_pipeline(&programs, &options);
            if log.has_errors() {
                return Err(Refusal::new(Step::Validate, &log));
            }
        }
        self.inner.link(&programs.concat(), &options).map_err(unlinked)
    }

    /// Writes and reflects each stage.
    pub fn finish(&mut self, program: &Program) -> Result<Vec<CompiledStage>, Stop> {
        let finish = |module| {
            let spirv = self.inner.spirv(module).map_err(|log| Stop::Fail(format!("there is no SPIR-V:\n{log}")))?;
            let spirv = self.round_trip.replace(&mut self.inner, module, spirv)?;
            let module = internal::code(module).clone();
            Ok(CompiledStage { reflection: nir::interface::reflect(&module), module, spirv })
        };
        program.modules().iter().map(finish).collect()
    }

    /// The sources compiled since the last call, with line numbers.
    pub fn take_listing(&mut self) -> impl fmt::Display + use<> {
        let sources = std::mem::take(&mut self.sources);
        fmt::from_fn(move |f| {
            sources.iter().try_for_each(|source| {
                write!(f, "\n{}:", name(source.stage))?;
                (1..).zip(source.text.lines()).try_for_each(|(number, line)| write!(f, "\n{number:4} {line}"))
            })
        })
    }
}
