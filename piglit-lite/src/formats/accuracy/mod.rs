//! The accuracy suite: generated tests that a `.accuracy` file asks for. `docs/accuracy.md` describes it.

mod bounds;
mod floats;
mod interval;
mod kernel;
mod operations;
mod polyfills;
#[cfg(test)]
mod tests;
mod traps;

use crate::formats::{Contents, File, Malformed};

/// How the random inputs of a test are chosen.
#[derive(Clone, Copy)]
struct Sampling {
    seed: u64,
    /// Invocations with random inputs, besides those with edge values.
    count: usize,
}

/// Each line is `seed N` or `samples N`, which hold for the lines after it, or the name of a group of tests.
pub fn read(file: &File<'_>) -> Result<Contents, Malformed> {
    const MOST_SAMPLES: usize = 50_000;
    let (mut contents, mut sampling) = (Contents::default(), Sampling { seed: 0, count: 64 });
    for (text, line) in file.text.lines().zip(1..) {
        let malformed = |message: String| Malformed { line, message };
        let words: Vec<&str> = text.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
        match words[..] {
            [] => {}
            ["seed", seed] => sampling.seed = seed.parse().map_err(|_| malformed(format!("`{seed}` is not a seed")))?,
            ["samples", count] => {
                let count = count.parse().ok().filter(|count| (1..=MOST_SAMPLES).contains(count));
                sampling.count = count.ok_or_else(|| malformed(format!("samples must be from 1 to {MOST_SAMPLES}")))?;
            }
            ["floats"] => contents.cases.extend(floats::cases(file.name, sampling)),
            ["polyfills"] => contents.cases.extend(polyfills::cases(file.name, sampling)),
            ["traps"] => contents.cases.extend(traps::cases(file.name)),
            _ => return Err(malformed("expected `seed N`, `samples N`, `floats`, `polyfills` or `traps`".into())),
        }
    }
    Ok(contents)
}
