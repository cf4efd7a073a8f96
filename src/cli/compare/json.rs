//! The file that `--json` writes.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::compare::{Comparison, Figures};

const VERSION: u64 = 1;

#[derive(Serialize)]
struct Document<'c> {
    version: u64,
    file: &'c str,
    passed: bool,
    failure: Option<&'c str>,
    #[serde(flatten)]
    figures: Measured,
    lines: Vec<Line<'c>>,
    programs: Vec<Program<'c>>,
    frames: Vec<Frame>,
    inputs: BTreeMap<&'c str, &'c str>,
    notes: &'c [String],
}

#[derive(Serialize)]
struct Measured {
    size: [u32; 2],
    pixels: usize,
    largest_error: f32,
    mean_error: f32,
    visibly_off: usize,
    over_max_error: usize,
    not_drawn: usize,
    nan: [usize; 2],
    infinite: [usize; 2],
}

#[derive(Serialize)]
struct Line<'c> {
    file: &'c str,
    line: u32,
    stage: &'static str,
    sampler: Option<&'c str>,
    share: f64,
    text: &'c str,
}

#[derive(Serialize)]
struct Program<'c> {
    index: usize,
    vertex: &'c str,
    fragment: &'c str,
    share: f64,
}

#[derive(Serialize)]
struct Frame {
    frame: usize,
    #[serde(flatten)]
    figures: Measured,
    against_recording: Option<Measured>,
}

impl From<Figures> for Measured {
    fn from(figures: Figures) -> Self {
        let Figures {
            size, pixels, largest_error, mean_error, visibly_off, over_bound, not_drawn, nan, infinite, ..
        } = figures;
        Self {
            size,
            pixels,
            largest_error,
            mean_error,
            visibly_off,
            over_max_error: over_bound,
            not_drawn,
            nan,
            infinite,
        }
    }
}

/// `failure` is why it did not pass its bounds.
pub fn document(file: &str, comparison: &Comparison, failure: Option<&str>) -> String {
    let lines = comparison.lines.iter().map(|it| Line {
        file: &it.file,
        line: it.line,
        stage: it.stage.name(),
        sampler: it.sampler.as_deref(),
        share: it.share,
        text: &it.text,
    });
    let programs = comparison.programs.iter();
    let programs =
        programs.map(|it| Program { index: it.index, vertex: &it.vertex, fragment: &it.fragment, share: it.share });
    let frames = comparison.frames.iter().map(|it| Frame {
        frame: it.frame,
        figures: it.figures.into(),
        against_recording: it.against_recording.map(Measured::from),
    });
    let document = Document {
        version: VERSION,
        file,
        passed: failure.is_none(),
        failure,
        figures: comparison.figures.into(),
        lines: lines.collect(),
        programs: programs.collect(),
        frames: frames.collect(),
        inputs: comparison.inputs.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect(),
        notes: &comparison.notes,
    };
    serde_json::to_string_pretty(&document).expect("every key is a string") + "\n"
}
