//! `GL_EXT_shader_pixel_local_storage`. A block is a buffer variable with a format: see
//! [`base::Qualifiers::is_pixel_local`].

use base::ImageFormat::{self, *};
use base::{Code, MemoryAccess, Qualifiers, Span, Type, feature};
use syntax::ast::{self, QualifierWord as Word};

use super::Checker;
use super::blocks::Header;
use super::layout::Key;
use super::qualifiers::{Words, Written};

/// Those of 32 bits that the extension lists.
const FORMATS: [ImageFormat; 12] =
    [R11fG11fB10f, R32f, Rg16f, Rgb10A2, Rgba8, Rg16, Rgba8i, Rg16i, Rgb10A2ui, Rgba8ui, Rg16ui, R32ui];

#[derive(Default)]
pub(super) struct Facts {
    /// What `layout(...) __pixel_localEXT;` and the like have set, the latest last.
    defaults: Vec<(Word, ImageFormat)>,
    /// The block that the shader may read, and the one that it may write.
    input: Option<Span>,
    output: Option<Span>,
    pub write: Option<Span>,
    pub colour_write: Option<Span>,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn default_pixel_format(&mut self, written: &Written<'a>, word: Word) {
        let format = self.layout_items(written, &[Key::PixelFormat], "pixel local storage").resolve().format;
        self.pixel_local.defaults.extend(format.map(|format| (word, format)));
    }

    pub(super) fn pixel_local_header(
        &mut self,
        written: &Written<'a>,
        word: Word,
        block: &ast::Block<'a>,
    ) -> Option<Header> {
        let (what, span) = ("pixel local storage", block.name.span);
        self.require(feature::PIXEL_LOCAL_STORAGE, span, what)?;
        self.allow_only(written, Words::STORAGE.and(Words::LAYOUT), what);
        if block.instance.is_some_and(|instance| !instance.dimensions.is_empty()) {
            return self.error(Code::Block, span, "pixel local storage cannot be an array").fail();
        }
        let Facts { input, output, .. } = &mut self.pixel_local;
        let (memory, earlier) = match word {
            Word::PixelLocalIn => (MemoryAccess::READONLY, input.replace(span)),
            Word::PixelLocalOut => (MemoryAccess::WRITEONLY, output.replace(span)),
            _ => (MemoryAccess::empty(), input.replace(span).or(output.replace(span))),
        };
        if let Some(earlier) = earlier {
            let message = "a shader can read only one block of pixel local storage, and write only one";
            return self.error(Code::Block, span, message).label(earlier, "the first").fail();
        }
        let mut layout = self.layout_items(written, &[Key::PixelFormat], what).resolve();
        let default = self.pixel_local.defaults.iter().rfind(|it| it.0 == word).map_or(R32ui, |it| it.1);
        layout.format.get_or_insert(default);
        Some(Header::pixel_local(word, Qualifiers { layout, memory, ..Qualifiers::default() }))
    }

    pub(super) fn check_pixel_format(&mut self, ty: Type, format: ImageFormat, span: Span) {
        let wanted =
            Type::vector(format.scalar(), format.channel_bits().iter().filter(|&&bits| bits > 0).count() as u8);
        let message = match FORMATS.contains(&format) {
            true if ty == wanted => return,
            true => format!("a member with the format `{format}` must be {}, not {}", self.show(wanted), self.show(ty)),
            false => format!("pixel local storage has no format `{format}`"),
        };
        self.error(Code::Layout, span, message);
    }

    pub(super) fn finish_pixel_local(&mut self) {
        if let Facts { write: Some(write), colour_write: Some(colour), .. } = self.pixel_local {
            self.error(Code::NotWritable, write, "a shader cannot write both pixel local storage and a colour output")
                .label(colour, "the output is written here");
        }
    }
}
