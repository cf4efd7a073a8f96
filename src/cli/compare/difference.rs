//! How far two drawings are apart, as a screen would show them.

use super::draw::{Drawing, Pixel};
use super::picture::Picture;

/// Below this, an 8-bit channel changes by at most one step.
pub const ONE_STEP: f32 = 1.0 / 255.0;
/// A pixel that is further off than this is easy to see.
pub const VISIBLE: f32 = 8.0 / 255.0;

pub struct Difference {
    pub size: [u32; 2],
    /// For each pixel, that of its worst channel, from 0 to 1.
    errors: Vec<f32>,
    pub largest: f32,
    pub mean: f32,
    pub visible: usize,
    /// At 32 bits, and at 16.
    pub nan: [usize; 2],
    pub infinite: [usize; 2],
    pub empty: usize,
    is_traceable: bool,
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
        Self {
            size: expected.size,
            largest: errors.iter().copied().fold(0.0, f32::max),
            mean: (errors.iter().copied().map(f64::from).sum::<f64>() / errors.len() as f64) as f32,
            visible: errors.iter().filter(|&&error| error > VISIBLE).count(),
            nan: count(f32::is_nan),
            infinite: count(f32::is_infinite),
            empty: expected.pixels.iter().filter(|&&pixel| pixel == Pixel::Empty).count(),
            is_traceable: actual.trap.is_none(),
            errors,
        }
    }

    /// The error that is white in the picture.
    pub fn full_scale(&self) -> f32 {
        self.largest.max(VISIBLE)
    }

    /// From black through red and yellow to white.
    pub fn picture(&self) -> Picture {
        let heat = |error: &f32| [0.0, 1.0, 2.0].map(|start| ((3.0 * error / self.full_scale() - start) * 255.0) as u8);
        Picture::from_bottom_up(self.size, &self.errors, heat)
    }

    /// Some pixels worth tracing, each as likely to be chosen as its share of the squared error.
    pub fn worst_pixels(&self) -> Vec<[u32; 2]> {
        const MOST: f64 = 48.0;
        let weight = |error: f32| if error > ONE_STEP && self.is_traceable { f64::from(error).powi(2) } else { 0.0 };
        let stride = self.errors.iter().map(|&error| weight(error)).sum::<f64>() / MOST;
        let mut owed = stride / 2.0;
        let is_chosen = |&(&error, _): &(&f32, u32)| {
            owed -= weight(error);
            let is_due = owed < 0.0;
            owed = owed.rem_euclid(stride);
            is_due
        };
        self.errors.iter().zip(0..).filter(is_chosen).map(|(_, at)| [at % self.size[0], at / self.size[0]]).collect()
    }
}
