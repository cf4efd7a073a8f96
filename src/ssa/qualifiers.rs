//! What a declaration says of a variable or member, besides its type.

use base::MemoryAccess;

use super::{Builtin, ImageFormat, Interpolation, Sampling};

/// The qualifiers of a variable or member.
#[derive(Clone, Copy, Debug)]
pub struct Qualifiers<'m>(pub(super) &'m base::Qualifiers);

/// The memory qualifiers of an image, or of a member of a storage block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the keyword of its name")]
pub struct Memory {
    pub coherent: bool,
    pub volatile: bool,
    pub restrict: bool,
    pub readonly: bool,
    pub writeonly: bool,
}

impl Qualifiers<'_> {
    /// Whether it is mediump or lowp, and may be stored in 16 bits whatever width its type has.
    pub fn is_relaxed(self) -> bool {
        self.0.may_narrow()
    }

    /// The meaning of a builtin input or output.
    pub fn builtin(self) -> Option<Builtin> {
        self.0.system.map(Builtin::of)
    }

    /// The first location of an input or output.
    pub fn location(self) -> Option<u32> {
        self.0.layout.location
    }

    /// The blend source of a fragment output.
    pub fn blend_index(self) -> u32 {
        self.0.layout.index.unwrap_or(0)
    }

    /// Of a varying.
    pub fn interpolation(self) -> Interpolation {
        Interpolation::of(self.0.interpolation)
    }

    /// Of a varying.
    pub fn sampling(self) -> Sampling {
        Sampling::of(self.0.sampling)
    }

    /// Whether there is one for the whole patch.
    pub fn is_patch(self) -> bool {
        self.0.patch
    }

    /// Whether every program that computes it in the same way must get the same bits.
    pub fn is_invariant(self) -> bool {
        self.0.invariant
    }

    /// Whether the operations that lead to it must be done as they are written.
    pub fn is_precise(self) -> bool {
        self.0.precise
    }

    /// Of an image, or of a member of a storage block.
    pub fn memory(self) -> Memory {
        let has = |flag| self.0.memory.contains(flag);
        Memory {
            coherent: has(MemoryAccess::COHERENT),
            volatile: has(MemoryAccess::VOLATILE),
            restrict: has(MemoryAccess::RESTRICT),
            readonly: has(MemoryAccess::READONLY),
            writeonly: has(MemoryAccess::WRITEONLY),
        }
    }

    /// Of an image.
    pub fn format(self) -> Option<ImageFormat> {
        self.0.layout.format.map(ImageFormat::of)
    }

    /// The attachment of a subpass input.
    pub fn input_attachment(self) -> Option<u32> {
        self.0.layout.input_attachment
    }

    /// The id of a specialisation constant.
    pub fn constant_id(self) -> Option<u32> {
        self.0.layout.constant_id
    }

    /// The unit or binding point that an OpenGL ES source gives a resource.
    pub fn unit(self) -> Option<u32> {
        self.0.layout.unit
    }

    /// For an output that transform feedback captures: the buffer, and the offset in a vertex's record.
    pub fn feedback(self) -> Option<(u32, u32)> {
        self.0.layout.feedback_buffer.zip(self.0.layout.offset)
    }
}
