//! The `glsl-compile` program.

use std::io::{IsTerminal, stderr, stdout};
use std::process::ExitCode;

use glsl_compile::cli::{Streams, run_with};

fn main() -> ExitCode {
    let streams = Streams { out: &mut stdout(), err: &mut stderr(), err_is_terminal: stderr().is_terminal() };
    run_with(std::env::args_os().skip(1), streams).into()
}
