//! Runs a plain shader as we compile it and as another compiler does, on the same random inputs, and compares.

mod data;
mod placing;
mod vertices;

use std::path::{Path, PathBuf};

use base::Stage;
use glsl_compile::{Dialect, Include, IncludeRequest};
use nir::interface::Reflection;
use simulate::interpreter::Resources;

use self::data::Observed;
use crate::case::{Case, Context, Outcome, Pass, Stop, fail, skip};
use crate::compile::CompiledStage;
use crate::round_trip::run_tool;

#[derive(Clone, Debug, clap::Args)]
pub struct Against {
    /// A shell command that compiles the shader $INPUT to SPIR-V in $OUTPUT. Every vertex and compute shader is then a
    /// test: both modules must give the same results. It needs --backend vulkan
    #[arg(long = "against", value_name = "COMMAND", id = "against", conflicts_with = "command")]
    pub command: Option<String>,
    /// Search DIR for the #include of such a shader
    #[arg(short = 'I', value_name = "DIR", requires = "against")]
    include_dirs: Vec<PathBuf>,
    /// Define a macro for such a shader
    #[arg(short = 'D', value_name = "NAME[=VALUE]", requires = "against")]
    defines: Vec<String>,
}

pub fn case(path: &Path, name: &str, stage: Stage) -> Option<Case> {
    let path = path.to_owned();
    matches!(stage, Stage::Vertex | Stage::Compute).then(|| Case::new(name, move |context| run(context, &path, stage)))
}

fn run(context: &mut Context<'_>, path: &Path, stage: Stage) -> Outcome {
    let command = context.arguments.against.command.as_deref().unwrap_or_default();
    let theirs = match run_tool(command, stage, path) {
        Ok(Some(theirs)) => theirs,
        Ok(None) => return fail("the other compiler wrote nothing to $OUTPUT"),
        Err(_) => return skip("the other compiler refuses it"),
    };
    let mut ours = compile(context, path, stage)?;
    let theirs = placing::place_as(theirs, &mut ours.reflection)?;
    let theirs = CompiledStage { spirv: theirs, module: ours.module.clone(), reflection: ours.reflection.clone() };

    let mut random = fastrand::Rng::with_seed(context.arguments.seed);
    let start = data::fill(&ours.reflection, &mut random)?;
    let mut observe = |stage| observe(context, stage, start.clone(), random.clone());
    let (expected, found) = (observe(theirs)?, observe(ours)?);
    if expected.is_empty() {
        return skip("it writes nothing that can be read back");
    }
    data::compare(&expected, &found).map(|()| Pass::Complete)
}

fn compile(context: &mut Context<'_>, path: &Path, stage: Stage) -> Result<CompiledStage, Stop> {
    let Against { include_dirs, defines, .. } = &context.arguments.against;
    let mut options = context.compiler.options.clone();
    options.dialect = Dialect::Auto;
    options.permissive = true;
    for define in defines {
        let (name, value) = define.split_once('=').unwrap_or((define, ""));
        options.define(name, value);
    }
    let find = |request: &IncludeRequest<'_>| {
        let beside = Path::new(request.from).parent().filter(|_| !request.angle_brackets);
        let folders = beside.into_iter().chain(include_dirs.iter().map(PathBuf::as_path));
        let read = |file: PathBuf| Some(Include::new(file.to_string_lossy(), std::fs::read(&file).ok()?));
        folders.map(|folder| folder.join(request.path)).find_map(read).ok_or_else(|| "no such file".to_owned())
    };
    let text = std::fs::read(path).map_err(|error| Stop::Fail(error.to_string()))?;
    let name = path.to_string_lossy();
    build(context, glsl_compile::Source::new(&name, stage, &text).with_includes(&find), &options)
}

fn build(
    context: &mut Context<'_>,
    source: glsl_compile::Source<'_>,
    options: &glsl_compile::Options,
) -> Result<CompiledStage, Stop> {
    let built = glsl_compile::Compiler::new().build(&[source], options);
    let program = built.map_err(|log| Stop::Fail(format!("it did not compile:\n{log}")))?;
    Ok(context.compiler.finish(&program)?.remove(0))
}

/// Runs one workgroup, or a few vertices.
fn observe(
    context: &mut Context<'_>,
    stage: CompiledStage,
    mut resources: Resources,
    mut random: fastrand::Rng,
) -> Result<Vec<Observed>, Stop> {
    let reflection: Reflection = stage.reflection.clone();
    let mut observed = match reflection.stage {
        Stage::Compute => context.backend.dispatch(&stage, [1; 3], &mut resources).map(|()| Vec::new())?,
        _ => vertices::outputs(context, stage, &mut resources, &mut random)?,
    };
    observed.extend(data::written(&reflection, &resources));
    Ok(observed)
}
