//! Where the inputs that have a range lie, so that a caller can try other numbers from it.

use base::{Opaque, Scalar};

use crate::interpreter::Slot;

#[derive(Clone, Debug, Default)]
pub struct Sweeps {
    pub scalars: Vec<SweptScalar>,
    pub locations: Vec<SweptLocation>,
    pub textures: Vec<SweptTexture>,
    /// The samplers that were given a picture, and so have a known size.
    pub pictured: Vec<Slot>,
}

/// One number of a uniform or a buffer. A bool needs no range to be one.
#[derive(Clone, Copy, Debug)]
pub struct SweptScalar {
    /// The first of an array of blocks; `None` for the push constants.
    pub buffer: Option<Slot>,
    pub offset: usize,
    pub scalar: Scalar,
    pub range: [f64; 2],
}

/// An attribute or a varying.
#[derive(Clone, Copy, Debug)]
pub struct SweptLocation {
    pub location: u32,
    pub scalar: Scalar,
    pub range: [f64; 2],
}

/// A sampler or an image that has a range and no picture.
#[derive(Clone, Copy, Debug)]
pub struct SweptTexture {
    /// The first of an array.
    pub slot: Slot,
    pub opaque: Opaque,
    pub range: [f64; 2],
}
