//! How far two drawings are apart, as a screen would show them.

use crate::{Drawing, Picture, Pixel};

/// Below this, an 8-bit channel changes by at most one step.
pub(crate) const ONE_STEP: f32 = 1.0 / 255.0 + SLACK;
/// A pixel that is further off than this is easy to see.
const VISIBLE: f32 = 8.0 / 255.0;
/// Two 8-bit colours that are 8 steps apart differ by a little more or less than 8/255 in floats.
const SLACK: f32 = 1e-6;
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
    /// How many pixels were measured, in all frames.
    pub pixels: usize,
    /// That of the worst pixel.
    pub largest_error: f32,
    /// Over all pixels.
    pub mean_error: f32,
    /// The pixels that are off by over 8/255, which is easy to see.
    pub visibly_off: usize,
    /// The pixels that are off by over the bound, if one was given.
    pub over_bound: usize,
    /// The fragments that have a NaN: at 32 bits, and at 16.
    pub nan: [usize; 2],
    /// The fragments that have an infinity: at 32 bits, and at 16.
    pub infinite: [usize; 2],
    /// The pixels that nothing was drawn on at either width.
    pub not_drawn: usize,
}

impl Figures {
    /// The error that is white in the picture of the difference.
    pub fn full_scale(&self) -> f32 {
        self.largest_error.max(VISIBLE)
    }

    /// The share of the pixels that were drawn at either width and are over the bound, from 0 to 1.
    pub fn share_over_bound(&self) -> f64 {
        self.over_bound as f64 / (self.pixels - self.not_drawn).max(1) as f64
    }

    /// The figures of two frames together, with the size of the later.
    #[doc(hidden)]
    pub fn and(self, later: Self) -> Self {
        let pixels = self.pixels + later.pixels;
        let summed_error = |it: Self| f64::from(it.mean_error) * it.pixels as f64;
        let both = |a: [usize; 2], b: [usize; 2]| [a[0] + b[0], a[1] + b[1]];
        Self {
            size: later.size,
            pixels,
            largest_error: self.largest_error.max(later.largest_error),
            mean_error: ((summed_error(self) + summed_error(later)) / pixels as f64) as f32,
            visibly_off: self.visibly_off + later.visibly_off,
            over_bound: self.over_bound + later.over_bound,
            nan: both(self.nan, later.nan),
            infinite: both(self.infinite, later.infinite),
            not_drawn: self.not_drawn + later.not_drawn,
        }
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
    pub fn between(expected: &Drawing, actual: &Drawing, bound: Option<f32>) -> Self {
        let errors: Vec<f32> = expected.pixels.iter().zip(&actual.pixels).map(|(&a, &b)| error_of(a, b)).collect();
        let count_over = |bound: f32| errors.iter().filter(|&&error| error > bound + SLACK).count();
        let pairs = expected.pixels.iter().zip(&actual.pixels);
        let figures = Figures {
            size: expected.size,
            pixels: errors.len(),
            largest_error: errors.iter().copied().fold(0.0, f32::max),
            mean_error: (errors.iter().copied().map(f64::from).sum::<f64>() / errors.len() as f64) as f32,
            visibly_off: count_over(VISIBLE),
            over_bound: bound.map_or(0, count_over),
            nan: [expected.nan, actual.nan],
            infinite: [expected.infinite, actual.infinite],
            not_drawn: pairs.filter(|&pair| pair == (&Pixel::Empty, &Pixel::Empty)).count(),
        };
        Self { figures, errors }
    }

    /// From black through red and yellow to white.
    pub fn picture(&self) -> Picture {
        let full_scale = self.figures.full_scale();
        let heat = |error: &f32| [0.0, 1.0, 2.0].map(|start| ((3.0 * error / full_scale - start) * 255.0) as u8);
        Picture::from_bottom_up(self.figures.size, &self.errors, heat)
    }

    /// For each pixel, with the bottom row first.
    pub fn errors(&self) -> &[f32] {
        &self.errors
    }

    /// Some pixels worth tracing, each as likely to be chosen as its share of the squared error.
    pub fn worst_pixels(&self) -> Vec<[u32; 2]> {
        let width = self.figures.size[0];
        let errors = self.errors.iter().map(|&error| if error > ONE_STEP { error.into() } else { 0.0 });
        worst(errors).into_iter().map(|at| [at as u32 % width, at as u32 / width]).collect()
    }
}

/// The places of a few errors, each as likely to be chosen as its share of their squares.
pub(crate) fn worst(errors: impl Iterator<Item = f64> + Clone) -> Vec<usize> {
    let stride = errors.clone().map(|error| error * error).sum::<f64>() / MOST_TRACED;
    let mut owed = stride / 2.0;
    let is_chosen = |&(_, error): &(usize, f64)| {
        owed -= error * error;
        let is_due = owed < 0.0;
        owed = owed.rem_euclid(stride);
        is_due
    };
    errors.enumerate().filter(is_chosen).map(|(at, _)| at).collect()
}
