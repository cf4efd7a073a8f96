//! What each output language asks of the pipeline. The phases read this table, and do not test which language it is.

use emit::text::Target as TextWriter;
use nir::Polyfills;

use crate::OutputLanguage;

/// The needs of one output language.
#[derive(Clone, Copy)]
pub(crate) struct Profile {
    /// `None` for SPIR-V.
    pub text_writer: Option<TextWriter>,
    /// The operations that it lacks. [`Target::polyfills`](crate::Target::polyfills) overrides them.
    pub polyfills: Polyfills,
    pub has_16_bit_integers: bool,
    /// Whether Vulkan takes the output, so that a source which tests `VULKAN` should find it defined.
    pub is_for_vulkan: bool,
    /// Whether the driver that reads the output chooses the widths and places the interface, so that we do neither.
    pub is_finished_by_driver: bool,
    /// Whether the stages of a pipeline must declare alike what they share, such as the interpolation of a varying.
    pub has_strict_linking: bool,
    /// Whether a fragment shader can take what its attachments hold as inputs.
    pub has_colour_inputs: bool,
    /// Whether a mediump texture is declared with 16-bit texels.
    pub has_half_textures: bool,
    /// Whether large push constants must become a uniform block.
    pub has_few_push_constants: bool,
}

impl Profile {
    const SPIRV: Self = Self {
        text_writer: None,
        polyfills: Polyfills::SPIRV,
        has_16_bit_integers: true,
        is_for_vulkan: true,
        is_finished_by_driver: false,
        has_strict_linking: false,
        has_few_push_constants: false,
        has_colour_inputs: false,
        has_half_textures: false,
    };

    pub fn of(language: OutputLanguage) -> Self {
        match language {
            OutputLanguage::Spirv => Self::SPIRV,
            OutputLanguage::Glsl => Self { is_for_vulkan: true, ..Self::text(TextWriter::VulkanGlsl, Polyfills::GLSL) },
            OutputLanguage::GlslEs => Self {
                is_finished_by_driver: true,
                ..Self::text(TextWriter::GlslEs(Default::default()), Polyfills::GLSL)
            },
            OutputLanguage::Hlsl => Self { has_strict_linking: true, ..Self::text(TextWriter::Hlsl, Polyfills::HLSL) },
            OutputLanguage::Msl => {
                Self { has_colour_inputs: true, has_half_textures: true, ..Self::text(TextWriter::Msl, Polyfills::MSL) }
            }
            OutputLanguage::Wgsl => Self {
                has_strict_linking: true,
                has_few_push_constants: true,
                ..Self::text(TextWriter::Wgsl, Polyfills::WGSL)
            },
        }
    }

    fn text(writer: TextWriter, polyfills: Polyfills) -> Self {
        Self {
            text_writer: Some(writer),
            polyfills,
            has_16_bit_integers: writer.has_16_bit_integers(),
            is_for_vulkan: false,
            ..Self::SPIRV
        }
    }
}
