//! Pictures in memory, and PNG files.

use std::io::Cursor;
use std::path::Path;

/// Eight bits a channel, with the top row first.
pub struct Picture {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    /// From pixels in OpenGL's order, which has the bottom row first.
    pub fn from_bottom_up<T>(size: [u32; 2], pixels: &[T], colour: impl Fn(&T) -> [u8; 3]) -> Self {
        Self { size, pixels: pixels.chunks(size[0] as usize).rev().flatten().map(colour).collect() }
    }

    pub fn encode(&self) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(self.pixels.as_flattened()));
        written.map(|()| bytes).map_err(|error| format!("cannot make a PNG: {error}"))
    }
}

/// Pictures of one size in a row, with a white gap between them.
pub fn side_by_side(pictures: &[Picture; 3]) -> Picture {
    const GAP: [[u8; 3]; 8] = [[255; 3]; 8];
    let [width, height] = pictures[0].size.map(|side| side as usize);
    let row = |y: usize| pictures.each_ref().map(|picture| &picture.pixels[y * width..][..width]).join(&GAP[..]);
    Picture {
        size: [3 * width + 2 * GAP.len(), height].map(|side| side as u32),
        pixels: (0..height).flat_map(row).collect(),
    }
}

/// The size of a PNG file, and its pixels from 0 to 1 with the bottom row first.
pub fn read_png(path: &Path) -> Result<([u32; 2], Vec<[f32; 4]>), String> {
    const MOST_PIXELS: u64 = 1 << 25;
    let problem = |error: &dyn std::fmt::Display| format!("cannot read {}: {error}", path.display());
    let mut decoder = png::Decoder::new(Cursor::new(std::fs::read(path).map_err(|error| problem(&error))?));
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().map_err(|error| problem(&error))?;
    let is_small = u64::from(reader.info().width) * u64::from(reader.info().height) <= MOST_PIXELS;
    let mut bytes = vec![0; reader.output_buffer_size().filter(|_| is_small).ok_or(problem(&"it is too large"))?];
    let frame = reader.next_frame(&mut bytes).map_err(|error| problem(&error))?;
    let (channels, width) = (frame.color_type.samples(), if frame.bit_depth == png::BitDepth::Sixteen { 2 } else { 1 });
    let pixel = |bytes: &[u8]| {
        // Repeating a lone byte scales it to 16 bits.
        let channel =
            |at: usize| f32::from(u16::from_be_bytes([bytes[at * width], bytes[(at + 1) * width - 1]])) / 65535.0;
        if channels == 2 { [0, 0, 0, 1] } else { [0, 1, 2, 3] }.map(channel)
    };
    let rows = bytes[..frame.buffer_size()].chunks(frame.line_size).rev();
    Ok(([frame.width, frame.height], rows.flat_map(|row| row.chunks(channels * width).map(pixel)).collect()))
}
