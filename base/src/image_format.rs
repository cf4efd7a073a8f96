//! The formats of images, and the bits of their texels.

use crate::{Scalar, named_enum};

named_enum! {
    /// The format qualifier of an image.
    pub enum ImageFormat {
        Rgba32f = "rgba32f",
        Rgba16f = "rgba16f",
        R32f = "r32f",
        Rgba8 = "rgba8",
        Rgba8Snorm = "rgba8_snorm",
        Rgba32i = "rgba32i",
        Rgba16i = "rgba16i",
        Rgba8i = "rgba8i",
        R32i = "r32i",
        Rgba32ui = "rgba32ui",
        Rgba16ui = "rgba16ui",
        Rgba8ui = "rgba8ui",
        R32ui = "r32ui",
        Rg32f = "rg32f",
        Rg16f = "rg16f",
        R11fG11fB10f = "r11f_g11f_b10f",
        R16f = "r16f",
        Rgba16 = "rgba16",
        Rgb10A2 = "rgb10_a2",
        Rg16 = "rg16",
        Rg8 = "rg8",
        R16 = "r16",
        R8 = "r8",
        Rgba16Snorm = "rgba16_snorm",
        Rg16Snorm = "rg16_snorm",
        Rg8Snorm = "rg8_snorm",
        R16Snorm = "r16_snorm",
        R8Snorm = "r8_snorm",
        Rg32i = "rg32i",
        Rg16i = "rg16i",
        Rg8i = "rg8i",
        R16i = "r16i",
        R8i = "r8i",
        Rg32ui = "rg32ui",
        Rg16ui = "rg16ui",
        Rg8ui = "rg8ui",
        R16ui = "r16ui",
        R8ui = "r8ui",
        Rgb10A2ui = "rgb10_a2ui",
    }
}

impl ImageFormat {
    /// The scalar type that a shader reads and writes.
    pub fn scalar(self) -> Scalar {
        match self.name().as_bytes() {
            [.., b'u', b'i'] => Scalar::U32,
            [.., b'i'] => Scalar::I32,
            _ => Scalar::F32,
        }
    }

    /// The bits of each channel; 0 for one that it lacks.
    pub fn channel_bits(self) -> [u32; 4] {
        match self {
            Self::R11fG11fB10f => [11, 11, 10, 0],
            Self::Rgb10A2 | Self::Rgb10A2ui => [10, 10, 10, 2],
            _ => {
                let (channels, rest) = self.name().split_at(self.name().find(char::is_numeric).unwrap_or(0));
                let bits = [("8", 8), ("16", 16)].into_iter().find(|(digits, _)| rest.starts_with(digits));
                std::array::from_fn(|channel| if channel < channels.len() { bits.map_or(32, |it| it.1) } else { 0 })
            }
        }
    }

    /// The least number that it holds, if it is a fixed-point format whose greatest is 1.
    pub fn normalized_minimum(self) -> Option<f32> {
        match self.name() {
            name if name.ends_with("snorm") => Some(-1.0),
            name => name.ends_with(char::is_numeric).then_some(0.0),
        }
    }

    /// Whether GLSL ES lacks it. Vulkan calls most of these the extended formats.
    pub fn is_extended(self) -> bool {
        self > Self::R32ui
    }

    /// The bits of a texel in memory, from its four lanes.
    pub fn encode(self, texel: [u32; 4]) -> u128 {
        let channel = |lane: u32, bits: u32| match (self.normalized_minimum(), f32::from_bits(lane)) {
            (Some(least), number) => (number.max(least).min(1.0) * steps(least, bits)).round_ties_even() as i32 as u32,
            _ if bits == 32 || self.scalar().is_int() => lane,
            (_, number) if bits == 16 => half_bits(number),
            // A half without its sign and its last bits.
            (_, number) => half_bits(number.max(0.0)) >> (15 - bits),
        };
        let present = texel.into_iter().zip(self.channel_bits()).filter(|&(_, bits)| bits > 0);
        present.rfold(0, |all, (lane, bits)| all << bits | u128::from(channel(lane, bits)) & ((1 << bits) - 1))
    }

    /// The four lanes that a shader reads from these bits.
    pub fn decode(self, mut texel: u128) -> [u32; 4] {
        let (scalar, channel_bits) = (self.scalar(), self.channel_bits());
        std::array::from_fn(|channel| {
            let bits = channel_bits[channel];
            let unsigned = (texel & ((1 << bits) - 1)) as u32;
            let signed = || (unsigned << (32 - bits)).cast_signed() >> (32 - bits);
            texel >>= bits;
            match self.normalized_minimum() {
                _ if bits == 0 => scalar.lane_from_int((channel == 3).into()),
                Some(least) if least < 0.0 => (signed() as f32 / steps(least, bits)).max(least).to_bits(),
                Some(least) => (unsigned as f32 / steps(least, bits)).to_bits(),
                None if scalar.is_signed_int() => signed().cast_unsigned(),
                None if bits == 32 || scalar.is_unsigned() => unsigned,
                None => Scalar::F16.lane_from_memory(unsigned << 15_u32.saturating_sub(bits)),
            }
        })
    }
}

/// How many steps a fixed-point channel has from 0 to 1.
fn steps(least: f32, bits: u32) -> f32 {
    ((1 << (bits - u32::from(least < 0.0))) - 1) as f32
}

fn half_bits(number: f32) -> u32 {
    Scalar::F16.lane_to_memory(Scalar::F16.lane_from_float(number.into()))
}

#[cfg(test)]
mod tests {
    use super::ImageFormat::*;

    #[test]
    fn channels_are_packed_from_the_lowest_bits() {
        let floats = |numbers: [f32; 4]| numbers.map(f32::to_bits);
        let cases = [
            (Rgb10A2, floats([1.0, 0.0, 1.0, 1.0]), 0xfff0_03ff),
            (R11fG11fB10f, floats([1.0, 0.0, 2.0, 1.0]), 0x8000_03c0),
            (Rg8Snorm, floats([-1.0, 1.0, 0.0, 1.0]), 0x7f81),
            (R16f, floats([-2.0, 0.0, 0.0, 1.0]), 0xc000),
            (Rg16i, [u32::MAX, 2, 0, 1], 0x0002_ffff),
        ];
        for (format, texel, bits) in cases {
            assert_eq!((format.encode(texel), format.decode(bits)), (bits, texel), "{format}");
        }
    }
}
