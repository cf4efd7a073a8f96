//! How far two drawings are apart, as a screen would show them.

use crate::{Drawing, Picture, Pixel};

/// Below this, an 8-bit channel changes by at most one step.
const ONE_STEP: f32 = 1.0 / 255.0;
/// A pixel that is further off than this is easy to see.
const VISIBLE: f32 = 8.0 / 255.0;
/// The pixels that are traced to find the blame.
const MOST_TRACED: f64 = 48.0;

/// How far a 16-bit picture is from the 32-bit one.
///
/// A pixel's error is that of its worst channel, alpha included, after clamping to 0..1. A pixel that is NaN or undrawn
/// on one side only has an error of 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    /// The width and height of the pictures.
    pub size: [u32; 2],
    /// That of the worst pixel.
    pub largest_error: f32,
    /// Over all pixels.
    pub mean_error: f32,
    /// The pixels that are off by over 8/255, which is easy to see.
    pub visibly_off: usize,
    /// The pixels that have a NaN: at 32 bits, and at 16.
    pub nan: [usize; 2],
    /// The pixels that have an infinity: at 32 bits, and at 16.
    pub infinite: [usize; 2],
    /// The pixels that nothing was drawn on at 32 bits.
    pub not_drawn: usize,
}

impl Figures {
    /// The error that is white in the picture of the difference.
    pub fn full_scale(&self) -> f32 {
        self.largest_error.max(VISIBLE)
    }
}

pub struct Difference {
    pub figures: Figures,
    /// For each pixel, with the bottom row first.
    errors: Vec<f32>,
}

fn error_of(expected: Pixel, actual: Pixel) -> f32 {
    let channel = |(a, b): (f32, f32)| match (a.is_nan(), b.is_nan()) {
        (false, false) => (a.clamp(0.0, 1.0) - b.clamp(0.0, 1.0)).abs(),
        (was_nan, is_nan) => f32::from(was_nan != is_nan),
    };
    match (expected, actual) {
        (Pixel::Colour(a), Pixel::Colour(b)) => a.into_iter().zip(b).map(channel).fold(0.0, f32::max),
        _ => f32::from(expected != actual),
    }
}

impl Difference {
    pub fn between(expected: &Drawing, actual: &Drawing) -> Self {
        let errors: Vec<f32> = expected.pixels.iter().zip(&actual.pixels).map(|(&a, &b)| error_of(a, b)).collect();
        let count =
            |test| [expected, actual].map(|drawing| drawing.pixels.iter().filter(|pixel| pixel.has(test)).count());
        let figures = Figures {
            size: expected.size,
            largest_error: errors.iter().copied().fold(0.0, f32::max),
            mean_error: (errors.iter().copied().map(f64::from).sum::<f64>() / errors.len() as f64) as f32,
            visibly_off: errors.iter().filter(|&&error| error > VISIBLE).count(),
            nan: count(f32::is_nan),
            infinite: count(f32::is_infinite),
            not_drawn: expected.pixels.iter().filter(|&&pixel| pixel == Pixel::Empty).count(),
        };
        Self { figures, errors }
    }

    /// From black through red and yellow to white.
    pub fn picture(&self) -> Picture {
        let full_scale = self.figures.full_scale();
        let heat = |error: &f32| [0.0, 1.0, 2.0].map(|start| ((3.0 * error / full_scale - start) * 255.0) as u8);
        Picture::from_bottom_up(self.figures.size, &self.errors, heat)
    }

    /// Some pixels worth tracing, each as likely to be chosen as its share of the squared error.
    pub fn worst_pixels(&self) -> Vec<[u32; 2]> {
        let weight = |error: f32| if error > ONE_STEP { f64::from(error).powi(2) } else { 0.0 };
        let stride = self.errors.iter().map(|&error| weight(error)).sum::<f64>() / MOST_TRACED;
        let mut owed = stride / 2.0;
        let is_chosen = |&(&error, _): &(&f32, u32)| {
            owed -= weight(error);
            let is_due = owed < 0.0;
            owed = owed.rem_euclid(stride);
            is_due
        };
        let width = self.figures.size[0];
        self.errors.iter().zip(0..).filter(is_chosen).map(|(_, at)| [at % width, at / width]).collect()
    }
}
