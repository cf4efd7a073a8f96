//! The pixels of a draw or a frame, before a screen clamps or rounds them.

use base::Vector;

use crate::Picture;

const GREY: [u8; 3] = [64; 3];
const MAGENTA: [u8; 3] = [255, 0, 255];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pixel {
    /// No triangle covers it, or it was discarded.
    Empty,
    /// The shader did not get to its end.
    Unfinished,
    Colour([f32; 4]),
}

impl Pixel {
    /// An integer output is scaled as if it had eight bits.
    pub(crate) fn of(output: Vector) -> Self {
        let scale = if output.ty.scalar.is_float() { 1.0 } else { 255.0 };
        let mut colour = [0.0, 0.0, 0.0, 1.0];
        colour.iter_mut().zip(output.floats()).for_each(|(channel, number)| *channel = (number / scale) as f32);
        Self::Colour(colour)
    }

    /// Whether any channel passes `test`.
    pub(crate) fn has(self, test: fn(f32) -> bool) -> bool {
        matches!(self, Self::Colour(colour) if colour.into_iter().any(test))
    }
}

#[derive(Clone, Debug)]
pub struct Drawing {
    pub size: [u32; 2],
    /// With the bottom row first.
    pub pixels: Vec<Pixel>,
    /// How many fragments had a NaN in their colour.
    pub nan: usize,
    /// How many had an infinity.
    pub infinite: usize,
}

impl Drawing {
    pub fn new(size: [u32; 2], pixels: Vec<Pixel>) -> Self {
        let count = |test| pixels.iter().filter(|pixel| pixel.has(test)).count();
        Self { size, nan: count(f32::is_nan), infinite: count(f32::is_infinite), pixels }
    }

    /// What stands for a drawing whose shader did not get to its end.
    pub fn unfinished(size: [u32; 2]) -> Self {
        Self::new(size, vec![Pixel::Unfinished; size[0] as usize * size[1] as usize])
    }

    pub fn picture(&self) -> Picture {
        Picture::from_bottom_up(self.size, &self.pixels, |&pixel| match pixel {
            Pixel::Empty => GREY,
            Pixel::Colour([red, green, blue, _]) if !pixel.has(f32::is_nan) => {
                [red, green, blue].map(|channel| (channel * 255.0).round() as u8)
            }
            _ => MAGENTA,
        })
    }
}
