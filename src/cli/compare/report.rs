//! What a comparison found, in words.

use std::fmt;

use analysis::words::printable;

use crate::compare::{BlamedProgram, Comparison, Figures, FrameFigures};

pub const NOTHING_DRAWN: &str = "nothing was drawn at either width";

/// A program with less of the blame than this is not listed, unless it is the worst.
const LEAST_SHARE: f64 = 0.005;

fn percent(count: usize, figures: &Figures) -> f64 {
    100.0 * count as f64 / figures.pixels as f64
}

/// Each measure, by its name.
pub fn figures(figures: &Figures) -> Vec<(&'static str, String)> {
    let error = |error: f32| format!("{error:.4} ({:.1} of 255)", error * 255.0);
    let both = |[wide, narrow]: [usize; 2]| format!("{narrow} at 16 bits, {wide} at 32");
    let share = |count: usize| format!("{count} ({:.1}%)", percent(count, figures));
    let mut rows = vec![
        ("largest error", error(figures.largest_error)),
        ("mean error", error(figures.mean_error)),
        ("pixels off by over 8/255", share(figures.visibly_off)),
        ("NaN pixels", both(figures.nan)),
        ("infinite pixels", both(figures.infinite)),
    ];
    rows.extend((figures.not_drawn > 0).then(|| ("pixels not drawn", share(figures.not_drawn))));
    rows
}

pub fn frames(comparison: &Comparison) -> impl Iterator<Item = String> {
    comparison.frames.iter().map(|FrameFigures { frame, figures, against_recording }| {
        let recorded = against_recording.map(|it| {
            format!("; at 32 bits, {:.2}% are within 8/255 of the recording", 100.0 - percent(it.visibly_off, &it))
        });
        format!(
            "{frame}: {:.1}% of pixels are off{}",
            percent(figures.visibly_off, figures),
            recorded.unwrap_or_default()
        )
    })
}

pub fn programs(comparison: &Comparison) -> impl Iterator<Item = String> {
    let listed = comparison.programs.iter().enumerate().filter(|(rank, it)| *rank == 0 || it.share >= LEAST_SHARE);
    listed.map(|(_, BlamedProgram { index, vertex, fragment, share })| {
        format!("program {index} ({vertex}, {fragment}): {:.0}%", 100.0 * share)
    })
}

pub fn notes(comparison: &Comparison) -> impl Iterator<Item = &str> {
    let is_blank = comparison.figures.not_drawn == comparison.figures.pixels;
    is_blank.then_some(NOTHING_DRAWN).into_iter().chain(comparison.notes.iter().map(String::as_str))
}

/// For a terminal. `name` is that of what was drawn.
pub fn text(name: &str, comparison: &Comparison) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let [width, height] = comparison.figures.size;
        writeln!(f, "{} at {width}x{height}, 16 bits against 32:", printable(name))?;
        figures(&comparison.figures).iter().try_for_each(|(name, figure)| writeln!(f, "  {name:<26}{figure}"))?;
        let lines = comparison.lines.iter().map(|it| format!("{}: {:.0}%: {}", it.place(), 100.0 * it.share, it.text));
        let lists: [(&str, Vec<_>); 3] = [
            ("frames", frames(comparison).collect()),
            ("the programs at fault", programs(comparison).collect()),
            ("the error arises at", lines.collect()),
        ];
        for (heading, items) in lists.iter().filter(|(_, items)| !items.is_empty()) {
            writeln!(f, "{heading}:")?;
            items.iter().try_for_each(|item| writeln!(f, "  {}", printable(item)))?;
        }
        notes(comparison).try_for_each(|note| writeln!(f, "note: {}", printable(note)))
    })
}
