//! What happens to a fragment after its shader: the stencil and depth tests, blending and masks.

use base::Vector;

use super::Format;
use super::description::{Clear, Draw};
use super::state::{Blend, Equation, Factor, StencilOp};
use crate::interpreter::Lanes;
use crate::raster::Region;

/// Some rows of one attachment.
pub struct Plane<'p> {
    pub texels: &'p mut [Lanes],
    pub width: u32,
    pub first_row: u32,
    pub format: Format,
}

impl Plane<'_> {
    #[inline]
    fn at(&mut self, [x, y]: [u32; 2]) -> &mut Lanes {
        &mut self.texels[((y - self.first_row) * self.width + x) as usize]
    }

    fn update(&mut self, region: &Region, change: impl Fn(&mut Lanes)) {
        for y in region.rows.clone() {
            region.columns.clone().for_each(|x| change(self.at([x, y])));
        }
    }
}

/// The same rows of every attachment of a pass.
pub struct Band<'b> {
    pub region: Region,
    pub colors: Vec<Option<Plane<'b>>>,
    pub depth: Option<Plane<'b>>,
    pub stencil: Option<Plane<'b>>,
}

#[inline]
fn write_channels(texel: &mut Lanes, new: Lanes, mask: [bool; 4]) {
    for channel in 0..4 {
        if mask[channel] {
            texel[channel] = new[channel];
        }
    }
}

#[inline]
fn write_bits(texel: &mut Lanes, new: u8, mask: u8) {
    texel[0] = (texel[0] as u8 & !mask | new & mask).into();
}

#[inline]
fn stored_depth(format: Format, depth: f32) -> Lanes {
    format.store([if depth > 0.0 { depth.min(1.0) } else { 0.0 }.to_bits(), 0, 0, 0])
}

impl Band<'_> {
    pub fn scissored(&self, scissor: Option<[i32; 4]>) -> Region {
        scissor.map_or(self.region.clone(), |scissor| self.region.within(scissor))
    }

    pub fn clear(&mut self, clear: &Clear) {
        let region = self.scissored(clear.scissor);
        for (plane, color) in self.colors.iter_mut().zip(&clear.colors) {
            if let (Some(plane), Some(color)) = (plane, color) {
                let color = plane.format.store(color.map(|number| plane.format.scalar().lane_from_float(number.0)));
                plane.update(&region, |texel| write_channels(texel, color, clear.color_mask));
            }
        }
        if let Some((plane, depth)) = self.depth.as_mut().zip(clear.depth) {
            let depth = stored_depth(plane.format, depth);
            plane.update(&region, |texel| *texel = depth);
        }
        if let Some((plane, value)) = self.stencil.as_mut().zip(clear.stencil) {
            plane.update(&region, |texel| write_bits(texel, value, clear.stencil_mask));
        }
    }

    /// Runs the stencil and depth tests, with their writes, and says whether the fragment goes on.
    #[inline]
    pub fn test(&mut self, draw: &Draw, pixel: [u32; 2], depth: f32, is_front_facing: bool) -> bool {
        let Some((plane, [front, back])) = self.stencil.as_mut().zip(draw.stencil.as_ref()) else {
            return test_depth(self.depth.as_mut(), draw, pixel, depth);
        };
        let (face, texel) = (if is_front_facing { front } else { back }, plane.at(pixel));
        let old = texel[0] as u8;
        let (passes, op) = if !face.test.passes(face.reference & face.read_mask, old & face.read_mask) {
            (false, face.fail)
        } else if test_depth(self.depth.as_mut(), draw, pixel, depth) {
            (true, face.pass)
        } else {
            (false, face.depth_fail)
        };
        let new = match op {
            StencilOp::Keep => old,
            StencilOp::Zero => 0,
            StencilOp::Replace => face.reference,
            StencilOp::Incr => old.saturating_add(1),
            StencilOp::IncrWrap => old.wrapping_add(1),
            StencilOp::Decr => old.saturating_sub(1),
            StencilOp::DecrWrap => old.wrapping_sub(1),
            StencilOp::Invert => !old,
        };
        write_bits(texel, new, face.write_mask);
        passes
    }

    /// Says whether an attachment took the output.
    #[inline]
    pub fn write(&mut self, draw: &Draw, pixel: [u32; 2], location: u32, output: Vector) -> bool {
        let Some(Some(plane)) = self.colors.get_mut(location as usize) else { return false };
        let format = plane.format;
        let mut color = output.lanes;
        if output.ty.lanes < 4 {
            color[3] = output.ty.scalar.lane_from_int(1);
        }
        let texel = plane.at(pixel);
        if let Some(state) = draw.blend.as_ref().filter(|_| format.scalar().is_float()) {
            // A fixed-point target makes a NaN 0, as it does without blending.
            let clamp = |value: f32| {
                format.range().map_or(value, |[low, high]| if value.is_nan() { 0.0 } else { value.clamp(low, high) })
            };
            let source = color.map(|lane| clamp(f32::from_bits(lane)));
            color = blend(state, source, texel.map(f32::from_bits), state.constant.map(clamp)).map(f32::to_bits);
        }
        write_channels(texel, format.store(color), draw.color_mask);
        true
    }
}

#[inline]
fn test_depth(plane: Option<&mut Plane<'_>>, draw: &Draw, pixel: [u32; 2], depth: f32) -> bool {
    let Some((plane, state)) = plane.zip(draw.depth) else { return true };
    let new = stored_depth(plane.format, depth);
    let texel = plane.at(pixel);
    let passes = state.test.passes(f32::from_bits(new[0]), f32::from_bits(texel[0]));
    if passes && state.write {
        *texel = new;
    }
    passes
}

fn blend(state: &Blend, source: [f32; 4], there: [f32; 4], constant: [f32; 4]) -> [f32; 4] {
    [0, 1, 2, 3].map(|channel| {
        let weigh = |value: f32, factor| match factor {
            Factor::Zero => 0.0,
            Factor::One => value,
            Factor::SrcColor => value * source[channel],
            Factor::OneMinusSrcColor => value * (1.0 - source[channel]),
            Factor::DstColor => value * there[channel],
            Factor::OneMinusDstColor => value * (1.0 - there[channel]),
            Factor::SrcAlpha => value * source[3],
            Factor::OneMinusSrcAlpha => value * (1.0 - source[3]),
            Factor::DstAlpha => value * there[3],
            Factor::OneMinusDstAlpha => value * (1.0 - there[3]),
            Factor::ConstantColor => value * constant[channel],
            Factor::OneMinusConstantColor => value * (1.0 - constant[channel]),
            Factor::ConstantAlpha => value * constant[3],
            Factor::OneMinusConstantAlpha => value * (1.0 - constant[3]),
            Factor::SrcAlphaSaturate if channel == 3 => value,
            Factor::SrcAlphaSaturate => value * source[3].min(1.0 - there[3]),
        };
        let (source_factor, equation, there_factor) = if channel == 3 { state.alpha } else { state.color };
        let (new, old) = (weigh(source[channel], source_factor), weigh(there[channel], there_factor));
        match equation {
            Equation::Add => new + old,
            Equation::Subtract => new - old,
            Equation::ReverseSubtract => old - new,
            Equation::Min => source[channel].min(there[channel]),
            Equation::Max => source[channel].max(there[channel]),
        }
    })
}
