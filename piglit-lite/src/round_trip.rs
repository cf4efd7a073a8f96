//! Passing the compiler's output through an outside tool, whose SPIR-V then runs in place of ours.

use std::process::{Command, Stdio};

use glsl_compile::{Compiler, Module, OutputLanguage, Stage};

use crate::case::{Stop, fail};

#[derive(Clone, Debug, clap::Args)]
pub struct RoundTrip {
    /// A shell command that reads the output for a stage from $INPUT and leaves SPIR-V in $OUTPUT, which the Vulkan back
    /// end then runs. $STAGE is vert, tesc, tese, geom, frag or comp. If it writes nothing, it only judges
    #[arg(long = "round-trip", value_name = "COMMAND")]
    command: Option<String>,
    /// What $INPUT is written in: spirv, glsl, hlsl, msl or wgsl. A case that the language cannot express is skipped
    #[arg(long = "round-trip-language", value_name = "LANGUAGE", default_value = "spirv", value_parser = language)]
    #[arg(requires = "command")]
    pub language: OutputLanguage,
}

fn language(name: &str) -> Result<OutputLanguage, &'static str> {
    let language = OutputLanguage::from_name(name).filter(|&language| language != OutputLanguage::GlslEs);
    language.ok_or("the languages are spirv, glsl, hlsl, msl and wgsl")
}

impl RoundTrip {
    /// The SPIR-V to run for a module, given our own.
    pub fn replace(&self, compiler: &mut Compiler, module: &Module, ours: Vec<u32>) -> Result<Vec<u32>, Stop> {
        let Some(command) = &self.command else { return Ok(ours) };
        let (extension, bytes) = match self.language {
            OutputLanguage::Spirv => ("spv", ours.iter().flat_map(|word| word.to_le_bytes()).collect()),
            text => (text.name(), compiler.text(module).map_err(|log| Stop::Skip(log.to_string()))?.into_bytes()),
        };
        Ok(Self::run(command, module.stage(), extension, &bytes)?.unwrap_or(ours))
    }

    fn run(command: &str, stage: Stage, extension: &str, input: &[u8]) -> Result<Option<Vec<u32>>, Stop> {
        let folder = tempfile::tempdir().map_err(broken(stage))?;
        let path = folder.path().join(format!("input.{}.{extension}", stage.extension()));
        std::fs::write(&path, input).map_err(broken(stage))?;
        run_tool(command, stage, &path)
    }
}

fn broken(stage: Stage) -> impl Fn(std::io::Error) -> Stop {
    move |error| Stop::Fail(format!("the round trip of the {stage} shader: {error}"))
}

/// The tool's SPIR-V, if it wrote any.
pub fn run_tool(command: &str, stage: Stage, input: &std::path::Path) -> Result<Option<Vec<u32>>, Stop> {
    let folder = tempfile::tempdir().map_err(broken(stage))?;
    let output = folder.path().join("output.spv");
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).env("INPUT", input).env("OUTPUT", &output).env("STAGE", stage.extension());
    let finished = shell.stdin(Stdio::null()).output().map_err(broken(stage))?;
    if !finished.status.success() {
        let said = [finished.stdout, finished.stderr].concat();
        return fail(format!("the round trip refused the {stage} shader:\n{}", String::from_utf8_lossy(&said)));
    }
    let read = || ash::util::read_spv(&mut std::fs::File::open(&output)?);
    output.exists().then(read).transpose().map_err(broken(stage))
}
