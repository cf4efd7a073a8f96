//! The `glsl-compile` program, callable in a process. Its flags are stable; this Rust interface is not.
//!
//! `spelling` and `args` read the command line, `options` and `plan` turn it into jobs, `job` and `compile` run one,
//! `schedule` shares them among threads, and `batch` gathers their reports.

mod args;
mod batch;
mod compare;
mod compile;
mod depfile;
mod files;
mod fix;
mod job;
mod neighbours;
mod options;
mod output;
mod plan;
mod prelude;
mod progress;
mod render;
mod rewrite;
mod schedule;
mod spelling;
mod stats;
mod system;
mod tune;
mod variants;

use std::ffi::OsString;
use std::io::Write;

pub use args::CodeArgs;
use clap::builder::Resettable;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::args::Args;
use self::plan::Plan;
pub use self::system::{FileKind, System, use_system};

/// How a run ends, from best to worst. The number is the exit status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    #[default]
    Success = 0,
    ShaderErrors = 1,
    /// Wrong usage or an I/O failure.
    Failure = 2,
}

/// What a first argument can ask for in place of a compile.
#[derive(Parser)]
#[command(name = "glsl-compile")]
enum Tool {
    Compare(Box<compare::Args>),
    Tune(Box<tune::Args>),
    StatsDiff(stats::Args),
}

/// Standard output and standard error.
pub struct Streams<'s> {
    /// Takes what is written to `-`.
    pub out: &'s mut (dyn Write + Send),
    /// Takes diagnostics.
    pub err: &'s mut (dyn Write + Send),
    /// Allows colour and a progress bar.
    pub err_is_terminal: bool,
}

/// Runs the program on `arguments`, which leave out its name, and returns the exit status.
pub fn run(
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
    out: &mut (dyn Write + Send),
    err: &mut (dyn Write + Send),
) -> u8 {
    run_with(arguments.into_iter().map(Into::into), Streams { out, err, err_is_terminal: false })
}

/// Like [`run`].
pub fn run_with(arguments: impl Iterator<Item = OsString>, mut streams: Streams<'_>) -> u8 {
    let status = try_run(arguments, &mut streams).unwrap_or_else(|problem| {
        _ = writeln!(streams.err, "error: {problem}");
        Status::Failure
    });
    status as u8
}

/// Shows a usage error, or the help that was asked for.
fn explain_usage(error: &clap::Error, streams: &mut Streams<'_>) -> Result<Status, String> {
    if error.use_stderr() {
        _ = write!(streams.err, "{error}");
        return Ok(Status::Failure);
    }
    files::write_stdout(streams.out, error.to_string().as_bytes()).map(|()| Status::Success)
}

/// The generator would also offer hidden flags, so it gets a command without them.
fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    let (all, mut script) = (Args::command(), Vec::new());
    let shown = all
        .get_arguments()
        .filter(|flag| !flag.is_hide_set())
        .map(|flag| flag.clone().conflicts_with(Resettable::Reset));
    let command = clap::Command::new("glsl-compile").version(env!("CARGO_PKG_VERSION")).disable_version_flag(true);
    clap_complete::generate(shell, &mut Tool::augment_subcommands(command.args(shown)), "glsl-compile", &mut script);
    script
}

fn try_run(arguments: impl Iterator<Item = OsString>, streams: &mut Streams<'_>) -> Result<Status, String> {
    let mut arguments = arguments.peekable();
    if arguments.peek().and_then(|first| first.to_str()).is_some_and(Tool::has_subcommand) {
        return match Tool::try_parse_from(std::iter::once("glsl-compile".into()).chain(arguments)) {
            Ok(Tool::Compare(args)) => compare::run(&args, streams),
            Ok(Tool::Tune(args)) => tune::run(&args, streams),
            Ok(Tool::StatsDiff(args)) => stats::diff(&args, streams),
            Err(error) => explain_usage(&error, streams),
        };
    }
    let matches = match Args::command().try_get_matches_from(spelling::normalize(arguments)?) {
        Ok(matches) => matches,
        Err(error) => return explain_usage(&error, streams),
    };
    let args = Args::from_arg_matches(&matches).map_err(|error| error.to_string())?;
    if let Some(shell) = args.completions {
        return files::write_stdout(streams.out, &completions(shell)).map(|()| Status::Success);
    }
    let plan = Plan::new(args, &matches, streams.err_is_terminal)?;
    if plan.args.fix {
        variants::options_of(&plan).try_for_each(|options| fix::run(&plan, &options, streams))?;
    }
    batch::run(&plan, streams)
}
