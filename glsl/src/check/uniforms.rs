//! Uniforms outside blocks: locations, bindings, images, atomic counters and subpass inputs.

use base::{Code, ImageFormat, Layout, MemoryAccess, Opaque, OpaqueKind, Span, Stage, Type, feature};

use super::Checker;
use super::layout::Key;
use super::qualifiers::Words;
use super::variables::Shared;
use crate::claims::Space;
use crate::tally::element_count;

const COUNTER_BYTES: u32 = 4;

impl<'a> Checker<'a, '_> {
    fn opaque_kind(&self, ty: Type) -> Option<OpaqueKind> {
        self.types.innermost(ty).opaque().map(|opaque| opaque.kind)
    }

    pub(super) fn is_image(&self, ty: Type) -> bool {
        self.opaque_kind(ty) == Some(OpaqueKind::Image)
    }

    pub(super) fn qualify_uniform(&mut self, shared: &mut Shared<'a>, span: Span) -> Option<()> {
        use Key::*;
        let (written, opaque) = (shared.written, self.types.innermost(shared.ty).opaque());
        let kind = opaque.map(|opaque| opaque.kind);
        let (keys, what): (&[Key], _) = match kind {
            None if self.types.contains_opaque(shared.ty) => (&[Location], "a uniform struct"),
            None => (&[Location], "a uniform that is not opaque"),
            Some(OpaqueKind::Image) => (&[Location, Binding, Set, Format], "an image"),
            Some(OpaqueKind::AtomicCounter) => (&[Binding, Offset, Set], "an atomic counter"),
            Some(OpaqueKind::SubpassInput) => (&[Binding, Set, InputAttachment], "a subpass input"),
            Some(_) => (&[Location, Binding, Set], "a sampler or texture"),
        };
        let memory = Words::MEMORY.when(kind == Some(OpaqueKind::Image));
        self.allow_only(&written, Words::COMMON.and(Words::STORAGE).and(Words::LAYOUT).and(memory), what);
        let errors = self.diagnostics.error_count();
        if written.words.meets(Words::LAYOUT) {
            let items = self.layout_items(&written, keys, what);
            if let Some(location) = items.get(Location) {
                self.require(feature::UNIFORM_LOCATIONS, location.span, "a `location` on a uniform");
            }
            shared.qualifiers.layout = items.resolve();
        }
        // A layout item that is missing because it had an error needs no second one.
        if let Some(opaque) = opaque.filter(|_| self.diagnostics.error_count() == errors) {
            self.check_opaque_layout(opaque, &shared.qualifiers.layout, shared.qualifiers.memory, span);
        }
        Some(())
    }

    fn check_opaque_layout(&mut self, opaque: Opaque, layout: &Layout, memory: MemoryAccess, span: Span) {
        use ImageFormat::{R32f, R32i, R32ui};
        let takes_any_format =
            memory.intersects(MemoryAccess::READONLY | MemoryAccess::WRITEONLY) || self.has(feature::READ_WRITE_IMAGES);
        let message = match (opaque.kind, layout.format) {
            (OpaqueKind::Image, None) if self.has(feature::FORMATLESS_LOADS) => return,
            (OpaqueKind::Image, None) if self.has(feature::FORMATLESS_STORES) => {
                match memory.contains(MemoryAccess::WRITEONLY) {
                    true => return,
                    false => "an image needs a format, as in `layout(rgba8)`, unless it is `writeonly`".to_owned(),
                }
            }
            (OpaqueKind::Image, None) => "an image needs a format, as in `layout(rgba8)`".to_owned(),
            (_, Some(format)) if format.scalar() != opaque.texel => {
                format!("`{opaque}` cannot have the format `{format}`")
            }
            (_, Some(format)) if !takes_any_format && !matches!(format, R32f | R32i | R32ui) => {
                format!("an image with the format `{format}` must be `readonly` or `writeonly`")
            }
            (OpaqueKind::AtomicCounter, _) if layout.binding.is_none() => {
                "an atomic counter needs a `binding`".to_owned()
            }
            (OpaqueKind::AtomicCounter, _) if layout.offset.is_some_and(|offset| offset % COUNTER_BYTES != 0) => {
                format!("the `offset` of an atomic counter must be a multiple of {COUNTER_BYTES}")
            }
            (OpaqueKind::SubpassInput, _) if self.language.stage != Stage::Fragment => {
                "only a fragment shader can have a subpass input".to_owned()
            }
            (OpaqueKind::SubpassInput, _) if layout.input_attachment.is_none() => {
                "a subpass input needs an `input_attachment_index`".to_owned()
            }
            _ => return,
        };
        self.error(Code::Layout, span, message);
    }

    /// `layout(binding = 1, offset = 8) uniform atomic_uint;`
    pub(super) fn set_counter_offset(&mut self, shared: &Shared<'a>, span: Span) {
        if let Layout { binding: Some(binding), offset: Some(offset), .. } = shared.qualifiers.layout {
            self.check_range("binding", binding, 1, self.options.limits.max_atomic_counter_bindings, span);
            self.counter_offsets.insert(binding, offset);
        }
    }

    /// Claims what one uniform takes, and gives its layout.
    pub(super) fn place_uniform(&mut self, shared: &mut Shared<'a>, ty: Type, span: Span) -> Layout {
        let (mut layout, limits) = (shared.qualifiers.layout, self.options.limits);
        if let Some(location) = layout.location {
            let count = self.uniform_locations.of(&self.types, ty);
            self.check_range("location", location, count, limits.max_uniform_locations, span);
            self.claim(Space::UniformLocation, location, count, span);
        }
        let count = element_count(&self.types, ty);
        if let Some(attachment) = layout.input_attachment {
            self.check_within("input_attachment_index", attachment, count, limits.max_input_attachments, span);
            self.claim(Space::InputAttachment, attachment, count, span);
        }
        let Some(binding) = layout.binding else { return layout };
        match self.opaque_kind(ty) {
            Some(OpaqueKind::AtomicCounter) => {
                self.check_range("binding", binding, 1, limits.max_atomic_counter_bindings, span);
                // A written offset is that of the first declarator; the others follow it.
                let offset =
                    shared.qualifiers.layout.offset.take().or(self.counter_offsets.get(&binding).copied()).unwrap_or(0);
                let bytes = count * u64::from(COUNTER_BYTES);
                self.check_within("offset", offset, bytes, limits.max_atomic_counter_buffer_size, span);
                self.claim(Space::CounterOffset(binding), offset, bytes, span);
                self.counter_offsets.insert(binding, offset.saturating_add(bytes as u32));
                layout.offset = Some(offset);
            }
            Some(OpaqueKind::Image) => self.check_range("binding", binding, count, limits.max_image_units, span),
            _ => self.check_range("binding", binding, count, limits.max_combined_texture_image_units, span),
        }
        layout
    }

    /// A limit of OpenGL ES on `count` numbers from `first`. Vulkan's limits are the device's business.
    pub(super) fn check_range(&mut self, name: &str, first: u32, count: u64, limit: i32, span: Span) {
        self.check_within(name, first, count, if self.is_vulkan() { i32::MAX } else { limit }, span);
    }

    fn check_within(&mut self, name: &str, first: u32, count: u64, limit: i32, span: Span) {
        let last = i64::from(first) + count as i64 - 1;
        if last >= limit.into() {
            self.error(
                Code::ResourceLimit,
                span,
                format!("this needs `{name}` {last}, but the last one is {}", i64::from(limit) - 1),
            );
        }
    }
}
