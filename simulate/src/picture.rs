//! Pictures as a screen shows them.

/// Eight bits a channel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// Width and height.
    pub size: [u32; 2],
    /// Red, green and blue, with the top row first.
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    /// From pixels in OpenGL's order, which has the bottom row first.
    pub(crate) fn from_bottom_up<T>(size: [u32; 2], pixels: &[T], colour: impl Fn(&T) -> [u8; 3]) -> Self {
        Self { size, pixels: pixels.chunks(size[0] as usize).rev().flatten().map(colour).collect() }
    }

    /// Puts three pictures of one size in a row, with a white gap between them.
    pub fn side_by_side(pictures: &[Self; 3]) -> Self {
        const GAP: [[u8; 3]; 8] = [[255; 3]; 8];
        let [width, height] = pictures[0].size.map(|side| side as usize);
        let row = |y: usize| pictures.each_ref().map(|picture| &picture.pixels[y * width..][..width]).join(&GAP[..]);
        Self {
            size: [3 * width + 2 * GAP.len(), height].map(|side| side as u32),
            pixels: (0..height).flat_map(row).collect(),
        }
    }
}
