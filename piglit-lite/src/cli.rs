//! The command line.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;

use crate::backend::BackendKind;
use crate::baseline::Baseline;
use crate::disputed::Disputed;
use crate::orientation::Orientation;
use crate::output::{print, save};
use crate::report::{self, Status};
use crate::round_trip::RoundTrip;
use crate::{discover, workers};

/// Runs piglit, Khronos and golden shader tests against glsl-compile.
#[derive(Debug, Parser)]
#[command(name = "piglit-lite", version)]
pub struct Arguments {
    /// A test file, or a folder of them
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// What runs the shaders
    #[arg(long, value_enum, default_value_t)]
    pub backend: BackendKind,
    /// Fail a test that the Vulkan validation layer objects to
    #[arg(long)]
    pub validate: bool,
    /// Run only the tests whose name holds TEXT; repeat it to allow several
    #[arg(long, value_name = "TEXT")]
    pub filter: Vec<String>,
    /// Run only N tests, chosen at random
    #[arg(long, value_name = "N")]
    pub sample: Option<usize>,
    /// Decides which tests --sample chooses, and the inputs for --against
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Tests to run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZero<usize>>,
    /// Fail a test that takes longer
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub timeout: Duration,
    /// Check only whether programs compile and link as they should
    #[arg(long)]
    pub link_only: bool,
    /// Draw on a framebuffer that lies this way, and turn each picture back
    #[arg(long, value_name = "WAY")]
    pub orientation: Option<Orientation>,
    /// Rewrite the expected files of golden tests
    #[arg(long)]
    pub bless: bool,
    /// Print the names of the tests, and run none
    #[arg(long)]
    pub list: bool,
    /// Also print the tests that pass, and the shaders of those that fail
    #[arg(short, long)]
    pub verbose: bool,
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// List regressions, fixes and new tests against an earlier --json file
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Run the tests that standard input names, for a parent process
    #[arg(long, hide = true)]
    pub worker: bool,
    #[command(flatten)]
    pub round_trip: RoundTrip,
    #[command(flatten)]
    pub against: crate::against::Against,
    #[command(flatten, next_help_heading = "Compiler")]
    pub compiler: glsl_compile::cli::CodeArgs,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}

/// The whole of the `piglit-lite` program.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let result = if arguments.worker { workers::serve(&arguments).map(|()| true) } else { run(&arguments) };
    match result {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(message) => {
            eprintln!("piglit-lite: {message}");
            ExitCode::from(2)
        }
    }
}

/// Whether nothing failed.
fn run(arguments: &Arguments) -> Result<bool, String> {
    if arguments.validate && arguments.backend != BackendKind::Vulkan {
        return Err("--validate needs --backend vulkan".into());
    }
    if arguments.against.command.is_some() && arguments.backend != BackendKind::Vulkan {
        return Err("--against needs --backend vulkan".into());
    }
    let baseline = arguments.baseline.as_deref().map(Baseline::read).transpose()?;
    let tests = discover::select(discover::find(arguments)?, arguments)?;
    if arguments.list {
        return print(&tests.iter().flat_map(|test| [&test.name, "\n"]).collect::<String>()).map(|()| true);
    }
    let disputed = Disputed::read(&tests)?;
    let mut records = workers::run(&tests, arguments)?;
    tests.iter().zip(&mut records).for_each(|(test, record)| disputed.excuse(test, record));
    let changes = baseline.map(|baseline| baseline.compare(&records)).unwrap_or_default();
    // Each output is tried, whatever became of the others.
    let written = [
        print(&[report::details(&records, arguments.verbose), changes, report::summary(&records)].concat()),
        arguments.json.as_ref().map_or(Ok(()), |path| save(path, &report::json(&records, arguments.backend))),
        arguments.junit.as_ref().map_or(Ok(()), |path| save(path, &report::junit(&records))),
    ];
    written.into_iter().collect::<Result<(), _>>()?;
    Ok(records.iter().all(|record| record.status != Status::Fail))
}
