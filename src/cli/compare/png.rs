//! PNG files.

use std::fmt::Display;
use std::io::Cursor;
use std::path::Path;

use crate::cli::system::system;
use crate::compare::{Image, Picture};

const MOST_PIXELS: u64 = 1 << 25;

pub fn encode(picture: &Picture) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.size[0], picture.size[1]);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(picture.pixels.as_flattened()));
    written.map(|()| bytes).map_err(|error| format!("cannot make a PNG: {error}"))
}

pub fn read(path: &Path) -> Result<Image, String> {
    let problem = |error: &dyn Display| format!("cannot read {}: {error}", path.display());
    let mut decoder = png::Decoder::new(Cursor::new(system().read(path, u64::MAX).map_err(|error| problem(&error))?));
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().map_err(|error| problem(&error))?;
    let is_small = u64::from(reader.info().width) * u64::from(reader.info().height) <= MOST_PIXELS;
    let mut bytes = vec![0; reader.output_buffer_size().filter(|_| is_small).ok_or(problem(&"it is too large"))?];
    let frame = reader.next_frame(&mut bytes).map_err(|error| problem(&error))?;
    let channels = frame.color_type.samples();
    let width = if frame.bit_depth == png::BitDepth::Sixteen { 2 } else { 1 };
    let texel = |bytes: &[u8]| {
        // Repeating a lone byte scales it to 16 bits.
        let channel =
            |at: usize| f32::from(u16::from_be_bytes([bytes[at * width], bytes[(at + 1) * width - 1]])) / 65535.0;
        if channels == 2 { [0, 0, 0, 1] } else { [0, 1, 2, 3] }.map(channel)
    };
    let rows = bytes[..frame.buffer_size()].chunks(frame.line_size).rev();
    let texels = rows.flat_map(|row| row.chunks(channels * width).map(texel)).collect();
    Image::new(path.display().to_string(), [frame.width, frame.height], texels).ok_or(problem(&"it has no pixels"))
}
