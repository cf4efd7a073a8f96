//! Texels as bytes.

use ash::vk;
use base::{ImageFormat, Opaque, Scalar};
use simulate::interpreter::Lanes;

#[derive(Clone, Copy, Debug)]
enum Channel {
    Plain(Scalar),
    Byte { signed: bool },
    Normalized { signed: bool },
}

#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub vulkan: vk::Format,
    channel: Channel,
    channels: usize,
}

impl Format {
    /// Four channels of 32 bits.
    pub fn full(scalar: Scalar) -> Self {
        Self::of_image(match scalar.wide() {
            Scalar::I32 => ImageFormat::Rgba32i,
            Scalar::U32 => ImageFormat::Rgba32ui,
            _ => ImageFormat::Rgba32f,
        })
    }

    pub fn of_texture(ty: Opaque) -> Self {
        let depth = Self { vulkan: vk::Format::D32_SFLOAT, channel: Channel::Plain(Scalar::F32), channels: 1 };
        if ty.shadow { depth } else { Self::full(ty.texel) }
    }

    pub fn of_image(format: ImageFormat) -> Self {
        use Channel::{Byte, Normalized, Plain};
        let (vulkan, channel, channels) = match format {
            ImageFormat::Rgba32f => (vk::Format::R32G32B32A32_SFLOAT, Plain(Scalar::F32), 4),
            ImageFormat::Rgba16f => (vk::Format::R16G16B16A16_SFLOAT, Plain(Scalar::F16), 4),
            ImageFormat::R32f => (vk::Format::R32_SFLOAT, Plain(Scalar::F32), 1),
            ImageFormat::Rgba8 => (vk::Format::R8G8B8A8_UNORM, Normalized { signed: false }, 4),
            ImageFormat::Rgba8Snorm => (vk::Format::R8G8B8A8_SNORM, Normalized { signed: true }, 4),
            ImageFormat::Rgba32i => (vk::Format::R32G32B32A32_SINT, Plain(Scalar::I32), 4),
            ImageFormat::Rgba16i => (vk::Format::R16G16B16A16_SINT, Plain(Scalar::I16), 4),
            ImageFormat::Rgba8i => (vk::Format::R8G8B8A8_SINT, Byte { signed: true }, 4),
            ImageFormat::R32i => (vk::Format::R32_SINT, Plain(Scalar::I32), 1),
            ImageFormat::Rgba32ui => (vk::Format::R32G32B32A32_UINT, Plain(Scalar::U32), 4),
            ImageFormat::Rgba16ui => (vk::Format::R16G16B16A16_UINT, Plain(Scalar::U16), 4),
            ImageFormat::Rgba8ui => (vk::Format::R8G8B8A8_UINT, Byte { signed: false }, 4),
            ImageFormat::R32ui => (vk::Format::R32_UINT, Plain(Scalar::U32), 1),
        };
        Self { vulkan, channel, channels }
    }

    pub fn aspect(self) -> vk::ImageAspectFlags {
        if self.vulkan == vk::Format::D32_SFLOAT { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
    }

    fn channel_bytes(self) -> usize {
        if let Channel::Plain(scalar) = self.channel { scalar.bits() as usize / 8 } else { 1 }
    }

    pub fn encode(self, texels: &[Lanes]) -> Vec<u8> {
        let bits = |lane: u32| match self.channel {
            Channel::Plain(scalar) => scalar.lane_to_memory(lane),
            Channel::Byte { .. } => lane,
            Channel::Normalized { signed: true } => {
                (f32::from_bits(lane).clamp(-1.0, 1.0) * 127.0).round() as i8 as u32
            }
            Channel::Normalized { signed: false } => ((f32::from_bits(lane) * 255.0).round() as u8).into(),
        };
        let lanes = texels.iter().flat_map(|texel| &texel[..self.channels]);
        lanes.flat_map(|&lane| bits(lane).to_le_bytes().into_iter().take(self.channel_bytes())).collect()
    }

    pub fn decode(self, bytes: &[u8]) -> Vec<Lanes> {
        let lane = |bytes: &[u8]| {
            let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
            match self.channel {
                Channel::Plain(scalar) => scalar.lane_from_memory(bits),
                Channel::Byte { signed: true } => bits as i8 as u32,
                Channel::Byte { signed: false } => bits,
                Channel::Normalized { signed: true } => (f32::from(bits as i8) / 127.0).max(-1.0).to_bits(),
                Channel::Normalized { signed: false } => (bits as f32 / 255.0).to_bits(),
            }
        };
        let one = if let Channel::Plain(scalar) = self.channel { scalar.lane_from_int(1) } else { 1 };
        let texel = |bytes: &[u8]| {
            let mut channels = bytes.chunks(self.channel_bytes()).map(lane);
            [0, 0, 0, one].map(|missing| channels.next().unwrap_or(missing))
        };
        bytes.chunks(self.channels * self.channel_bytes()).map(texel).collect()
    }
}
