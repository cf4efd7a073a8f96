//! The flags. Those with one dash and several letters are rewritten by `spelling` first, and hidden here.

mod driver;
mod values;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, ArgMatches, Parser, ValueHint};

pub use self::values::{Emit, Environment, MessageFormat, WordFormat, extensions, range, stage};
use self::values::{binding_base, c_name, environment, spirv_version, version};
use super::prelude::PreludeArgs;
use crate::{BindingBase, Capabilities, Dialect, LowerPrecision, Options, Polyfills, SpirvVersion, Stage, Version};

const USAGE: &str = "\
glsl-compile [OPTIONS] FILE...
       glsl-compile compare [OPTIONS] [FILE.vert] FILE.frag | FILE.scene
       glsl-compile tune [OPTIONS] [FILE.vert] FILE.frag | FILE.comp | FILE.scene...
       glsl-compile stats-diff OLD.json NEW.json";

const OTHER_FLAGS: &str = "\
As in glslc:
  -fshader-stage=STAGE  The stage of the files that follow: vert, tesc, tese, geom, frag or comp
  -std=VERSION          Overrides #version: 100, 300es, 310es, 320es, or 140 to 460 as in 450core
  -O, -Os, -O0          Optimise (the default), or do not
  -mfmt=bin|c|num       Write SPIR-V as binary, a C initialiser, or a list of numbers
  -M                    Print a make rule for each input, and do not compile
  -MD                   Write the rule to OUTPUT.d as well as compiling
  -MF FILE, -MT TARGET  Where the rule goes, and its target
  -MP                   Add an empty rule for each included file
  -fpreserve-bindings   Keep the resources that nothing uses in SPIR-V
  -fnan-clamp           In SPIR-V, min, max and clamp prefer a number to a NaN
  -fKIND-binding-base [STAGE] N
                        Add N to the bindings of a kind: ubo, ssbo, image, texture or sampler
  -fentry-point=NAME    Accepted; it is for HLSL sources
  -c, -x glsl, -fauto-bind-uniforms, -fauto-map-locations
                        Accepted; this is always done

Unlike glslc's, the code may need shaderFloat16 and shaderInt16 (for WGSL, shader-f16). --reflect lists what it needs,
and --also-32-bit writes a twin for devices without them.

As in glslangValidator:
  -V                    Vulkan dialect; links its inputs, and names outputs vert.spv, frag.spv and so on
  --client vulkan100    The same as -V
  -S STAGE              Beside -V, --stdin or `--target-env ENV`, the stage
  -x                    Beside those, the same as -mfmt=num
  -e NAME --sep main    Name the entry point of SPIR-V
  -g0, -Od              The same as --strip and -O0
  -R, --amb, --aml      Accepted; this is always done
  --spirv-val           Accepted; no validator is run

Exit status: 0 success, 1 a shader has errors, 2 wrong usage or an I/O failure.

Examples:
  glsl-compile shader.frag                        writes shader.frag.spv
  glsl-compile -S -o - shader.frag                shows its 16-bit code
  glsl-compile --link a.vert a.frag --reflect -   links a program and describes its interface";

/// A parser for an enum that has `ALL` and `name`, which lets help and completions list the names.
macro_rules! one_of {
    ($enum:ty) => {
        PossibleValuesParser::new(<$enum>::ALL.iter().map(|it| it.name()))
            .try_map(|name| <$enum>::from_name(&name).ok_or("unknown name"))
    };
}

pub(super) use one_of;

/// Compiles GLSL ES shaders to SPIR-V, with mediump arithmetic at 16 bits.
#[derive(Parser)]
#[command(name = "glsl-compile", version, disable_version_flag = true, override_usage = USAGE, after_help = OTHER_FLAGS, args_override_self = true, arg_required_else_help = true)]
pub struct Args {
    /// Shaders, named for their stage: .vert .tesc .tese .geom .frag .comp. `-` is standard input
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub files: Vec<PathBuf>,

    /// The output for one input; `-` is standard output
    #[arg(short = 'o', value_name = "FILE", conflicts_with = "out_dir", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// Write DIR/<input name>.<ext>, creating DIR [default: .]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Output")]
    pub out_dir: Option<PathBuf>,
    /// What to write [default: spirv]
    #[arg(long, value_name = "KIND", help_heading = "Output")]
    pub emit: Option<Emit>,
    /// Report diagnostics and write no code
    #[arg(long, help_heading = "Output")]
    pub check: bool,
    /// Apply the edits of the warnings that are on to the source files, and write no code
    #[arg(long, conflicts_with_all = ["output", "out_dir", "emit", "assembly", "preprocess", "only_dependencies"], help_heading = "Output")]
    pub fix: bool,
    /// The same as --emit spvasm
    #[arg(short = 'S', conflicts_with = "emit", help_heading = "Output")]
    pub assembly: bool,
    /// Only preprocess, by default to standard output
    #[arg(short = 'E', conflicts_with_all = ["emit", "check", "reflect"], help_heading = "Output")]
    pub preprocess: bool,
    /// Describe inputs, outputs and resources as JSON; `-` is standard output
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub reflect: Option<PathBuf>,
    /// Describe one program as OpenGL's queries do, as JSON; `-` is standard output
    #[arg(long, value_name = "FILE", conflicts_with_all = ["preprocess", "only_dependencies"], help_heading = "Output")]
    pub reflect_opengl: Option<PathBuf>,
    /// Count each shader's operations, conversions and registers, as JSON; `-` is standard output
    #[arg(long, value_name = "FILE", conflicts_with_all = ["preprocess", "only_dependencies"], help_heading = "Output")]
    pub stats: Option<PathBuf>,
    /// Show the source with each operation's width and the reason; no code is written unless a flag asks for it
    #[arg(long, conflicts_with_all = ["preprocess", "only_dependencies"], help_heading = "Output")]
    pub explain: bool,
    /// Write a C header that defines the array NAME
    #[arg(long, alias = "variable-name", value_name = "NAME", value_parser = c_name, conflicts_with = "mfmt", help_heading = "Output")]
    pub vn: Option<String>,
    /// Also write NAME.32.EXT: the same interface with no 16-bit arithmetic, for devices that lack it
    #[arg(long, conflicts_with_all = ["preprocess", "check"], help_heading = "Output")]
    pub also_32_bit: bool,
    /// Write a make rule that lists the included files
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub depfile: Option<PathBuf>,
    /// Put the source and its line numbers in SPIR-V
    #[arg(short = 'g', help_heading = "Output")]
    pub debug_info: bool,
    /// Leave names out of SPIR-V
    #[arg(long, help_heading = "Output")]
    pub strip: bool,
    /// Make a text output small, for shipping
    #[arg(long, help_heading = "Output")]
    pub minify: bool,

    /// Define a macro; without a value it is empty
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = "Source")]
    pub defines: Vec<String>,
    /// Undefine a macro
    #[arg(short = 'U', value_name = "NAME", help_heading = "Source")]
    pub undefines: Vec<String>,
    /// Search DIR for #include
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Source")]
    pub include_dirs: Vec<PathBuf>,
    /// Check under these macros too, such as 'FOG LIGHTS=4'; repeat it for each variant. No code is written
    #[arg(long, value_name = "MACROS", help_heading = "Source")]
    pub variant: Vec<String>,
    #[command(flatten, next_help_heading = "Source")]
    pub prelude: PreludeArgs,
    /// Which GLSL the source is written in
    #[arg(long, value_parser = one_of!(Dialect), default_value = "auto", help_heading = "Source")]
    pub dialect: Dialect,
    /// Accept, with a warning, what shipped shaders often do against the specification
    #[arg(long, help_heading = "Source")]
    pub permissive: bool,
    /// Link the inputs as one program
    #[arg(long, short = 'l', help_heading = "Source")]
    pub link: bool,
    /// Link by the rules for separable programs
    #[arg(long, help_heading = "Source")]
    pub separable: bool,
    /// Do not read the other stages that have an input's folder and stem, and so do not share a layout with them
    #[arg(long, alias = "no-neighbors", help_heading = "Source")]
    pub no_neighbours: bool,
    /// Read standard input
    #[arg(long, help_heading = "Source")]
    pub stdin: bool,

    #[command(flatten, next_help_heading = "Code")]
    pub code: CodeArgs,
    /// Give each operation the width in a file that `tune --tuning` has written
    #[arg(long, value_name = "FILE", help_heading = "Code")]
    pub tuning: Option<PathBuf>,

    #[command(flatten, next_help_heading = "For a driver")]
    pub driver: driver::DriverArgs,

    /// vulkan, vulkan1.0 to vulkan1.4, spirv1.0 to spirv1.6; or for GLSL ES output opengles, webgl1 or webgl2 [default: as vulkan1.1]
    #[arg(long, value_name = "ENV", value_parser = environment, help_heading = "Target")]
    pub target_env: Vec<Environment>,
    /// spv1.0 to spv1.6
    #[arg(long, value_name = "VERSION", value_parser = spirv_version, help_heading = "Target")]
    pub target_spv: Option<SpirvVersion>,
    /// Write GLSL ES that rounds mediump as a phone does, on any GPU
    #[arg(long, help_heading = "Target")]
    pub emulate_mediump: bool,
    /// Give each kind of resource its own descriptor set
    #[arg(long, help_heading = "Target")]
    pub set_per_kind: bool,
    /// In MSL, read subpass inputs from [[color(n)]]
    #[arg(long, help_heading = "Target")]
    pub subpass_as_color: bool,
    /// Negate gl_Position.y
    #[arg(long, alias = "iy", help_heading = "Target")]
    pub invert_y: bool,
    /// Map clip-space depth from -1..1 to 0..1
    #[arg(long, help_heading = "Target")]
    pub depth_zero_to_one: bool,
    /// Whether SPIR-V sets gl_PointSize to 1 where an OpenGL ES source does not set it
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, default_value = "true", help_heading = "Target")]
    pub default_point_size: bool,

    /// -Wall adds likely faults, -Werror fails on any, -WNAME and -Wno-NAME choose one
    #[arg(short = 'W', value_name = "WARNING", help_heading = "Messages")]
    pub warnings: Vec<String>,
    /// Report no warnings
    #[arg(short = 'w', help_heading = "Messages")]
    pub no_warnings: bool,
    /// The values that a uniform or input takes, for hazard warnings
    #[arg(long, value_name = "NAME=LO..HI", value_parser = range, help_heading = "Messages")]
    pub range: Vec<(String, f64, f64)>,
    /// How diagnostics are written to standard error
    #[arg(long, value_name = "FORMAT", default_value = "human", help_heading = "Messages")]
    pub message_format: MessageFormat,
    /// Show no progress bar
    #[arg(long, help_heading = "Messages")]
    pub quiet: bool,
    /// Show the time that each phase took
    #[arg(long, help_heading = "Messages")]
    pub time_passes: bool,

    /// Threads [default: one for each core]
    #[arg(short = 'j', value_name = "N", help_heading = "Options")]
    pub threads: Option<NonZeroUsize>,
    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL", help_heading = "Options")]
    pub completions: Option<clap_complete::Shell>,

    #[arg(long, hide = true, value_name = "STAGE", value_parser = stage)]
    pub shader_stage: Vec<Stage>,
    #[arg(long, hide = true, value_name = "VERSION", value_parser = version)]
    pub std: Option<Version>,
    #[arg(long, hide = true, value_parser = ["speed", "size", "none"], default_value = "speed")]
    pub optimize: String,
    #[arg(long, hide = true, value_name = "FORMAT")]
    pub mfmt: Option<WordFormat>,
    #[arg(short = 'M', hide = true, conflicts_with_all = ["check", "reflect"])]
    pub only_dependencies: bool,
    #[arg(long = "MD", hide = true)]
    pub also_dependencies: bool,
    #[arg(long = "MF", hide = true, value_name = "FILE", conflicts_with = "depfile")]
    pub dependency_file: Option<PathBuf>,
    #[arg(long = "MT", hide = true, value_name = "TARGET")]
    pub dependency_target: Option<String>,
    #[arg(long = "MP", hide = true)]
    pub phony_targets: bool,
    #[arg(short = 'c', hide = true)]
    pub compile_only: bool,
    #[arg(short = 'x', hide = true, value_name = "LANGUAGE", value_parser = ["glsl"])]
    pub _language: Option<String>,
    #[arg(long, hide = true)]
    pub preserve_bindings: bool,
    #[arg(long, hide = true)]
    pub nan_clamp: bool,
    #[arg(long, hide = true, value_name = "KIND,STAGE,N", value_parser = binding_base)]
    pub binding_base: Vec<Option<BindingBase>>,
    #[arg(long = "hlsl-entry-point", hide = true, value_name = "NAME")]
    pub _hlsl_entry_point: Option<String>,
    #[arg(short = 'e', long, hide = true, value_name = "NAME", value_parser = c_name)]
    pub entry_point: Option<String>,
    #[arg(long, alias = "sep", hide = true, value_name = "NAME", value_parser = ["main"], requires = "entry_point")]
    pub source_entrypoint: Option<String>,
    #[arg(long, hide = true, value_parser = ["vulkan100"])]
    pub client: Option<String>,
    #[arg(long = "spirv-val", hide = true)]
    pub _validate: bool,
    #[arg(short = 'V', hide = true)]
    pub vulkan: bool,
    #[arg(short = 'R', long = "amb", aliases = ["aml", "auto-map-bindings", "auto-map-locations"], hide = true)]
    pub _always_done: bool,
    /// Print the version
    #[arg(long, action = ArgAction::Version, help_heading = "Options")]
    version: (),
}

/// The flags that decide what code is generated.
#[derive(clap::Args, Clone, Debug)]
pub struct CodeArgs {
    /// 16 bits where it is safe and pays, wherever the specification allows, or nowhere
    #[arg(long, value_name = "MODE", value_parser = one_of!(LowerPrecision), default_value = "auto")]
    pub lower_precision: LowerPrecision,
    /// What the target can do at 16 bits, from float,int,io,uniforms,textures,derivatives
    #[arg(long, value_name = "LIST", default_value = "float,int")]
    pub lower: Capabilities,
    /// Whether `auto` keeps at 32 bits what may go wrong at 16
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, default_value = "true")]
    pub safe_builtins: bool,
    /// With false, 16-bit inputs and outputs are declared at 32 bits and converted
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, default_value = "true")]
    pub use_storage_input_output_16: bool,
    /// Operations to replace with simpler ones: `all`, or items NAME and NAME=none|clamp|full
    #[arg(long, value_name = "LIST")]
    pub polyfill: Option<Polyfills>,
    /// Split vector arithmetic into scalars
    #[arg(long)]
    pub scalarize: bool,
    /// Regroup 16-bit arithmetic into pairs of lanes
    #[arg(long)]
    pub pack_pairs: bool,
    /// Clamp every index, and start every variable as zero
    #[arg(long)]
    pub robust: bool,
}

impl Args {
    /// The kind of code that is asked for, whether or not this run writes it.
    pub fn kind(&self) -> Emit {
        match self.emit {
            Some(kind) => kind,
            None if self.assembly => Emit::Spvasm,
            None if self.is_for_gles() => Emit::Glsl,
            None => Emit::Spirv,
        }
    }

    /// Whether the output is GLSL ES.
    pub fn is_for_gles(&self) -> bool {
        self.emulate_mediump
            || self.target_env.iter().any(|environment| matches!(environment, Environment::OpenGlEs(_)))
    }

    /// Whether a flag asks for something that only generated code can tell.
    pub fn describes_code(&self) -> bool {
        self.reflect.is_some() || self.reflect_opengl.is_some() || self.stats.is_some() || self.explain
    }
}

impl CodeArgs {
    /// Sets the options that these flags stand for.
    pub fn apply(&self, options: &mut Options) {
        options.lower_precision = self.lower_precision;
        options.safe_builtins = self.safe_builtins;
        options.robust = self.robust;
        options.target.capabilities = self.lower;
        options.target.polyfills = self.polyfill.unwrap_or_default();
        options.target.scalarize = self.scalarize;
        options.target.pack_pairs = self.pack_pairs;
        options.target.storage_input_output_16 = self.use_storage_input_output_16;
    }
}

/// The values of a flag, each with its position on the command line.
pub fn positioned<T>(
    matches: &ArgMatches,
    id: &str,
    values: impl IntoIterator<Item = T>,
) -> impl Iterator<Item = (usize, T)> {
    matches.indices_of(id).into_iter().flatten().zip(values)
}
