//! Random valid programs. A `.generated` file lists ranges of seeds, such as `0..100`, one a line.
//!
//! Each piece of a program is made together with a Rust closure that gives its meaning, which shares no code with the
//! compiler. Floats and mediump integers only ever hold whole numbers that are exact at 16 bits, so one answer is right
//! in every precision mode, while highp integers use all their bits.

mod expressions;
mod places;
mod program;
mod statements;

use base::{Scalar, Stage};
use nir::interface::ResourceKind::StorageBlock;

use self::program::{INVOCATIONS, Program};
use super::{Contents, File, Malformed, malformed, uncommented};
use crate::case::{Case, Context, Outcome, Pass, Stop, fail};
use crate::compile::{Build, Source};
use crate::session::{Session, read_scalar};

const MOST_SEEDS: u64 = 1_000_000;

pub fn read(file: &File<'_>) -> Result<Contents, Malformed> {
    let mut contents = Contents::default();
    for (number, line) in (1..).zip(file.text.lines().map(uncommented)).filter(|(_, line)| !line.is_empty()) {
        let bounds = line.split_once("..").and_then(|(start, end)| start.parse().ok().zip(end.parse::<u64>().ok()));
        let room = MOST_SEEDS - contents.cases.len() as u64;
        let Some((start, end)) = bounds.filter(|&(start, end)| start < end && end - start <= room) else {
            return malformed(
                number,
                format!("expected a range such as `0..100`, and at most {MOST_SEEDS} seeds in all"),
            );
        };
        contents
            .cases
            .extend((start..end).map(|seed| Case::new(format!("{}:{seed}", file.name), move |it| run(seed, it))));
    }
    Ok(contents)
}

fn run(seed: u64, context: &mut Context<'_>) -> Outcome {
    let program = Program::generate(seed);
    let sources = [vec![Source { stage: Stage::Compute, text: program.text.clone() }]];
    [true, false].into_iter().try_fold(Pass::Complete, |_, unoptimized| {
        let linked = context.compiler.link(&sources, Build { unoptimized, ..Build::default() });
        let linked = linked.or_else(|refusal| fail(refusal.to_string()))?;
        let outcome = context.execute(&linked, |session| check(&program, session));
        outcome.map_err(|stop| stop.at(if unoptimized { "without optimisation" } else { "with optimisation" }))
    })
}

fn check(program: &Program, session: &mut Session<'_>) -> Result<(), Stop> {
    session.set_uniform("seeds", &program.seeds.as_flattened().iter().map(|&seed| seed.into()).collect::<Vec<_>>())?;
    session.dispatch([1; 3])?;
    let bytes = session.buffer(StorageBlock, 0);
    let mut offsets = (0..).step_by(4);
    for invocation in 0..INVOCATIONS {
        for ((name, expected), offset) in program.results(invocation).zip(&mut offsets) {
            let actual = read_scalar(bytes, offset, Scalar::I32)?;
            if actual != f64::from(expected) {
                return fail(format!("in invocation {invocation}, {name} ends as {actual}; expected {expected}"));
            }
        }
    }
    Ok(())
}
