//! What a comparison found, in words.

use std::fmt;

use analysis::words::printable;

use crate::compare::{Comparison, Figures};

/// Each measure, by its name.
pub fn figures(figures: &Figures) -> Vec<(&'static str, String)> {
    let [width, height] = figures.size;
    let error = |error: f32| format!("{error:.4} ({:.1} of 255)", error * 255.0);
    let both = |[wide, narrow]: [usize; 2]| format!("{narrow} at 16 bits, {wide} at 32");
    let share = |count: usize| format!("{count} ({:.1}%)", 100.0 * count as f64 / f64::from(width * height));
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

/// For a terminal. `name` is that of what was drawn.
pub fn text(name: &str, comparison: &Comparison) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let [width, height] = comparison.figures.size;
        writeln!(f, "{} at {width}x{height}, 16 bits against 32:", printable(name))?;
        figures(&comparison.figures).iter().try_for_each(|(name, figure)| writeln!(f, "  {name:<26}{figure}"))?;
        if !comparison.lines.is_empty() {
            writeln!(f, "the error arises at:")?;
        }
        comparison.lines.iter().try_for_each(|line| {
            writeln!(f, "  {}: {:.0}%: {}", printable(&line.place()), 100.0 * line.share, printable(&line.text))
        })
    })
}
