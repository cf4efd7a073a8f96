//! What a fragment shader wrote, before a render target clamps or rounds it.

use base::Vector;

use crate::Picture;
use crate::interpreter::Trap;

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
    /// What stopped it.
    pub trap: Option<Trap>,
}

impl Drawing {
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
