//! What a comparison found, in words.

use std::fmt;

use analysis::blame::Culprit;
use analysis::words::{number, one_line, printable};
use base::Span;
use simulate::interpreter::Trap;

use super::difference::Difference;
use crate::Module;

const MOST_LINES: usize = 5;
/// A line with less of the blame than this is left out.
const LEAST_SHARE: f64 = 0.05;

/// A source line at which error arises.
pub struct BlamedLine {
    /// Its worst expression.
    pub span: Span,
    /// `file:line`.
    pub place: String,
    pub share: f64,
    pub text: String,
}

pub struct Report<'r> {
    pub module: &'r Module,
    pub difference: &'r Difference,
    /// The worst first.
    pub lines: Vec<BlamedLine>,
    /// Each uniform, texture and input, with what it was given.
    pub inputs: Vec<(String, String)>,
}

fn place_of(module: &Module, span: Span) -> String {
    module.sources.locate(span).map_or(module.name.clone(), |at| format!("{}:{}", at.file, at.line))
}

pub fn describe(trap: Trap, module: &Module) -> String {
    match trap {
        Trap::OutOfSteps { span, .. } => format!("{trap} ({})", printable(&place_of(module, span))),
        Trap::TooLarge => trap.to_string(),
    }
}

impl<'r> Report<'r> {
    pub fn new(
        module: &'r Module,
        difference: &'r Difference,
        trap: Option<Trap>,
        culprits: &[Culprit],
        inputs: Vec<(String, String)>,
    ) -> Self {
        let (total, mut lines) = (culprits.iter().map(|it| it.blame).sum::<f64>(), Vec::<BlamedLine>::new());
        for &Culprit { span, blame, example, .. } in culprits.iter().take(1000) {
            let (place, share) = (place_of(module, span), blame / total);
            if let Some(line) = lines.iter_mut().find(|line| line.place == place) {
                line.share += share;
                continue;
            }
            let (expression, [wide, narrow]) = (module.sources.text(span).unwrap_or_default(), example.map(number));
            let text = format!("`{}` gives {narrow} in place of {wide}", one_line(expression, 72));
            lines.push(BlamedLine { span, place, share, text });
        }
        lines.sort_by(|a, b| b.share.total_cmp(&a.share));
        lines.truncate(lines.iter().filter(|line| line.share >= LEAST_SHARE).count().clamp(1, MOST_LINES));
        if let Some(trap) = trap {
            let span = if let Trap::OutOfSteps { span, .. } = trap { span } else { Span::NONE };
            lines.push(BlamedLine { span, place: place_of(module, span), share: 1.0, text: trap.to_string() });
        }
        Self { module, difference, lines, inputs }
    }

    /// Each measure, by its name.
    pub fn figures(&self) -> Vec<(&'static str, String)> {
        let Difference { size: [width, height], largest, mean, visible, nan, infinite, empty, .. } = *self.difference;
        let error = |error: f32| format!("{error:.4} ({:.1} of 255)", error * 255.0);
        let both = |[wide, narrow]: [usize; 2]| format!("{narrow} at 16 bits, {wide} at 32");
        let share = |count: usize| format!("{count} ({:.1}%)", 100.0 * count as f64 / f64::from(width * height));
        let mut figures = vec![
            ("largest error", error(largest)),
            ("mean error", error(mean)),
            ("pixels off by over 8/255", share(visible)),
            ("NaN pixels", both(nan)),
            ("infinite pixels", both(infinite)),
        ];
        figures.extend((empty > 0).then(|| ("pixels not drawn", share(empty))));
        figures
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.difference.size;
        writeln!(f, "{} at {width}x{height}, 16 bits against 32:", printable(&self.module.name))?;
        self.figures().iter().try_for_each(|(name, figure)| writeln!(f, "  {name:<26}{figure}"))?;
        if !self.lines.is_empty() {
            writeln!(f, "the error arises at:")?;
        }
        self.lines.iter().try_for_each(|BlamedLine { place, share, text, .. }| {
            writeln!(f, "  {}: {:.0}%: {}", printable(place), 100.0 * share, printable(text))
        })
    }
}
