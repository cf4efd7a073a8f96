//! The flags of `tune`.

use std::path::PathBuf;

use crate::cli::compare::args::{InputArgs, SourceArgs, fraction};

/// Finds the cheapest precisions that keep a shader or a scene within a bound, and prints the edits as a diff
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 success, 1 a shader has errors, 2 wrong usage or an I/O failure.")]
pub struct Args {
    /// A fragment shader, after its vertex shader if it has one; or a compute shader; or some .scene files
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Edit the source files, in place of printing a diff
    #[arg(long)]
    pub write: bool,
    /// How far a result may be from the 32-bit one, such as 0.01
    #[arg(long, value_name = "ERROR", value_parser = fraction, default_value = "2/255")]
    pub max_error: f32,
    #[command(flatten)]
    pub inputs: InputArgs,
    /// Run about so many invocations of each program; a long shader gets fewer
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1024..=1 << 20), default_value = "16384")]
    pub samples: u32,
    /// Write a width for each operation, which a compile applies with the same flag
    #[arg(long, value_name = "FILE")]
    pub tuning: Option<PathBuf>,
    /// For scenes: write a script that swaps the tuned programs into their WebGL application
    #[arg(long, value_name = "FILE.js")]
    pub script: Option<PathBuf>,
    /// Write the report as JSON; `-` is standard output, in place of the diff
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write the report as one page, with the pictures
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Keep each varying equal in both stages, as separable programs need
    #[arg(long)]
    pub separable: bool,
    #[command(flatten)]
    pub source: SourceArgs,
}
