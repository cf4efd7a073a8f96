//! Texels as bytes.

use ash::vk;
use base::{ImageFormat, Opaque, Scalar};
use simulate::interpreter::Lanes;

#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub vulkan: vk::Format,
    /// How its channels are encoded, the first in the lowest bits.
    image: ImageFormat,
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
        let depth = Self { vulkan: vk::Format::D32_SFLOAT, image: ImageFormat::R32f };
        if ty.shadow { depth } else { Self::full(ty.texel) }
    }

    pub fn of_image(image: ImageFormat) -> Self {
        let vulkan = match image {
            ImageFormat::Rgba32f => vk::Format::R32G32B32A32_SFLOAT,
            ImageFormat::Rgba16f => vk::Format::R16G16B16A16_SFLOAT,
            ImageFormat::R32f => vk::Format::R32_SFLOAT,
            ImageFormat::Rgba8 => vk::Format::R8G8B8A8_UNORM,
            ImageFormat::Rgba8Snorm => vk::Format::R8G8B8A8_SNORM,
            ImageFormat::Rgba32i => vk::Format::R32G32B32A32_SINT,
            ImageFormat::Rgba16i => vk::Format::R16G16B16A16_SINT,
            ImageFormat::Rgba8i => vk::Format::R8G8B8A8_SINT,
            ImageFormat::R32i => vk::Format::R32_SINT,
            ImageFormat::Rgba32ui => vk::Format::R32G32B32A32_UINT,
            ImageFormat::Rgba16ui => vk::Format::R16G16B16A16_UINT,
            ImageFormat::Rgba8ui => vk::Format::R8G8B8A8_UINT,
            ImageFormat::R32ui => vk::Format::R32_UINT,
            ImageFormat::Rg32f => vk::Format::R32G32_SFLOAT,
            ImageFormat::Rg16f => vk::Format::R16G16_SFLOAT,
            ImageFormat::R11fG11fB10f => vk::Format::B10G11R11_UFLOAT_PACK32,
            ImageFormat::R16f => vk::Format::R16_SFLOAT,
            ImageFormat::Rgba16 => vk::Format::R16G16B16A16_UNORM,
            ImageFormat::Rgb10A2 => vk::Format::A2B10G10R10_UNORM_PACK32,
            ImageFormat::Rg16 => vk::Format::R16G16_UNORM,
            ImageFormat::Rg8 => vk::Format::R8G8_UNORM,
            ImageFormat::R16 => vk::Format::R16_UNORM,
            ImageFormat::R8 => vk::Format::R8_UNORM,
            ImageFormat::Rgba16Snorm => vk::Format::R16G16B16A16_SNORM,
            ImageFormat::Rg16Snorm => vk::Format::R16G16_SNORM,
            ImageFormat::Rg8Snorm => vk::Format::R8G8_SNORM,
            ImageFormat::R16Snorm => vk::Format::R16_SNORM,
            ImageFormat::R8Snorm => vk::Format::R8_SNORM,
            ImageFormat::Rg32i => vk::Format::R32G32_SINT,
            ImageFormat::Rg16i => vk::Format::R16G16_SINT,
            ImageFormat::Rg8i => vk::Format::R8G8_SINT,
            ImageFormat::R16i => vk::Format::R16_SINT,
            ImageFormat::R8i => vk::Format::R8_SINT,
            ImageFormat::Rg32ui => vk::Format::R32G32_UINT,
            ImageFormat::Rg16ui => vk::Format::R16G16_UINT,
            ImageFormat::Rg8ui => vk::Format::R8G8_UINT,
            ImageFormat::R16ui => vk::Format::R16_UINT,
            ImageFormat::R8ui => vk::Format::R8_UINT,
            ImageFormat::Rgb10A2ui => vk::Format::A2B10G10R10_UINT_PACK32,
        };
        Self { vulkan, image }
    }

    pub fn aspect(self) -> vk::ImageAspectFlags {
        if self.vulkan == vk::Format::D32_SFLOAT { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
    }

    fn texel_bytes(self) -> usize {
        self.image.channel_bits().iter().sum::<u32>() as usize / 8
    }

    pub fn encode(self, texels: &[Lanes]) -> Vec<u8> {
        texels
            .iter()
            .flat_map(|&texel| self.image.encode(texel).to_le_bytes().into_iter().take(self.texel_bytes()))
            .collect()
    }

    pub fn decode(self, bytes: &[u8]) -> Vec<Lanes> {
        let bits = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
        bytes.chunks(self.texel_bytes()).map(|texel| self.image.decode(bits(texel))).collect()
    }
}
