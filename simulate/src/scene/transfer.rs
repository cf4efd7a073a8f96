//! Fills textures without a shader: from files, from each other and from their own first level.

use super::description::{self, Blit, Image, Upload};
use super::state::Filter;
use super::{Files, Format};
use crate::interpreter::{Lanes, Level, Texture};
use crate::raster::Region;
use crate::{Drawing, Pixel};

/// The texels of an image, as a texture of `format` holds them.
pub fn decode(image: &Image, format: Format, size: [u32; 3], files: &Files) -> Level {
    let in_file = image.format.unwrap_or(format);
    let texels = files[&image.file].chunks_exact(in_file.bytes()).map(|bytes| in_file.decode(bytes));
    Level { size, texels: texels.map(|texel| if in_file == format { texel } else { format.store(texel) }).collect() }
}

pub fn load(texture: &description::Texture, files: &Files) -> Texture {
    let level = |(level, image): (usize, &Option<Image>)| {
        let size = texture.level_size(level);
        match image {
            Some(image) => decode(image, texture.format, size, files),
            None => Level { size, texels: vec![texture.format.store([0; 4]); size.iter().product::<u32>() as usize] },
        }
    };
    Texture::new(texture.levels.iter().enumerate().map(level).collect())
}

pub fn show(level: &Level, format: Format) -> Drawing {
    let pixels = level.texels.iter().map(|&texel| Pixel::Colour(format.show(texel))).collect();
    Drawing::new([level.size[0], level.size[1]], pixels)
}

pub fn upload(upload: &Upload, texture: &mut Texture, format: Format, files: &Files) {
    let patch = decode(&upload.image, format, upload.size, files);
    let level = &mut texture.levels[upload.level];
    let [width, height, _] = level.size.map(|side| side as usize);
    let [left, bottom, front] = upload.offset.map(|at| at as usize);
    let [columns, rows, _] = upload.size.map(|side| side as usize);
    for (row, texels) in patch.texels.chunks(columns).enumerate() {
        let start = ((front + row / rows) * height + bottom + row % rows) * width + left;
        level.texels[start..][..columns].copy_from_slice(texels);
    }
}

/// Filters linearly at a place in texels, clamped to the edges.
fn filtered(level: &Level, place: [f64; 3]) -> Lanes {
    let mut sum = [0.0; 4];
    for corner in 0..8 {
        let mut weight = 1.0;
        let position = [0, 1, 2].map(|axis| {
            let centred = (place[axis] - 0.5).clamp(0.0, f64::from(level.size[axis] - 1));
            let (below, is_upper) = (centred as i32, corner >> axis & 1);
            let fraction = centred - f64::from(below);
            weight *= if is_upper == 1 { fraction } else { 1.0 - fraction };
            below + is_upper
        });
        if weight > 0.0 {
            sum.iter_mut()
                .zip(level.texel(position))
                .for_each(|(sum, lane)| *sum += weight * f64::from(f32::from_bits(lane)));
        }
    }
    sum.map(|sum| (sum as f32).to_bits())
}

/// A pixel whose source lies outside its level stays as it is.
pub fn copy(blit: &Blit, from: &Level, to: &mut Level, format: Format) {
    let (source, target) = (blit.from_corners.map(f64::from), blit.to_corners.map(f64::from));
    let span = |axis: usize| {
        let ends = [target[axis], target[axis + 2]].map(|end| (end as u32).min(to.size[axis]));
        ends[0].min(ends[1])..ends[0].max(ends[1])
    };
    let whole = Region { columns: span(0), rows: span(1) };
    let region = blit.scissor.map_or(whole.clone(), |scissor| whole.within(scissor));
    let place = |axis: usize, pixel: u32| {
        let share = (f64::from(pixel) + 0.5 - target[axis]) / (target[axis + 2] - target[axis]);
        source[axis] + share * (source[axis + 2] - source[axis])
    };
    let is_filtered = blit.filter == Filter::Linear && format.scalar().is_float();
    for y in region.rows {
        for x in region.columns.clone() {
            let place = [place(0, x), place(1, y), f64::from(blit.from.layer) + 0.5];
            let nearest = from.index(place.map(|at| if at < 0.0 { -1 } else { at as i32 }));
            if let Some((nearest, index)) = nearest.zip(to.index([x, y, blit.to.layer].map(|at| at as i32))) {
                to.texels[index] = format.store(if is_filtered { filtered(from, place) } else { from.texels[nearest] });
            }
        }
    }
}

pub fn make_mipmaps(texture: &mut Texture, format: Format) {
    for level in 1..texture.levels.len() {
        let (larger, size) = (&texture.levels[level - 1], texture.levels[level].size);
        let scales = [0, 1, 2].map(|axis| f64::from(larger.size[axis]) / f64::from(size[axis]));
        let place = |position: [u32; 3]| [0, 1, 2].map(|axis| (f64::from(position[axis]) + 0.5) * scales[axis]);
        texture.levels[level] = Level::from_fn(size, |at| format.store(filtered(larger, place(at))));
    }
}
