//! What a block takes up: its locations or bindings, and the explicit offsets of its members.

use base::{BufferRules, Code, Layout, Member, Order, Span, Storage, StructId, Type, feature};

use super::Checker;
use super::blocks::Header;
use crate::tally::element_count;

/// Whether `member` is a vector whose scalars are aligned at `offset`, and that stays within 16 aligned bytes there.
fn suits_vector(member: &base::PlacedMember<'_>, offset: u32) -> bool {
    let is_aligned = |ty: base::VectorType| offset.is_multiple_of(ty.scalar.bits() / 8);
    member.member.ty.as_vector().is_some_and(is_aligned) && offset % 16 + member.extent.size <= 16
}

impl Checker<'_, '_> {
    /// Checks the array dimensions of a block and what it takes up, and gives its final type.
    pub(super) fn place_block(&mut self, id: StructId, ty: Type, header: &Header, span: Span) -> Option<Type> {
        let (ty, own) = match header.is_varying() {
            true => self.with_vertex_count(header.storage, &header.qualifiers, ty, span)?,
            false => (ty, ty),
        };
        match self.as_array(own) {
            Some((Type::Array(_), _)) => {
                return self.error(Code::Block, span, "there are no arrays of arrays of blocks").fail();
            }
            Some(_) if header.storage == Storage::PushConstant => {
                return self.error(Code::Block, span, "a `push_constant` block cannot be an array").fail();
            }
            _ => {}
        }
        if header.is_varying() {
            self.claim_block_locations(id, own, header, span);
            return Some(ty);
        }
        if let Some(binding) = header.qualifiers.layout.binding {
            let limits = self.options.limits;
            let is_buffer = header.storage == Storage::Buffer;
            let limit = if is_buffer { limits.max_storage_buffer_bindings } else { limits.max_uniform_buffer_bindings };
            self.check_range("binding", binding, element_count(&self.types, ty), limit, span);
        }
        self.check_offsets(id, header.storage);
        Some(ty)
    }

    fn claim_block_locations(&mut self, id: StructId, own: Type, header: &Header, span: Span) -> Option<()> {
        let members = &self.types[id].members;
        let mut next = header.qualifiers.layout.location;
        let is_placed = |layout: &Layout| layout.location.or(layout.component).is_some();
        let Some(located) = members.iter().find(|member| is_placed(&member.qualifiers.layout)) else {
            return self.claim_locations(header.storage, &header.qualifiers.layout, own, span);
        };
        if own != Type::Struct(id) {
            let span = located.span;
            return self
                .error(Code::Layout, span, "a member of an array of blocks cannot have its own `location`")
                .fail();
        }
        let has_block_location = next.is_some();
        for index in 0..members.len() {
            let Member { ty, qualifiers, span, .. } = self.types[id].members[index];
            let Some(location) = qualifiers.layout.location.or(next.filter(|_| has_block_location)) else {
                let message = "this member needs a `location`, since another has one and the block has none";
                return self.error(Code::Layout, span, message).fail();
            };
            self.claim_locations(header.storage, &Layout { location: Some(location), ..qualifiers.layout }, ty, span);
            next = Some(location.saturating_add(self.types.leaf_count(ty) as u32));
        }
        Some(())
    }

    /// Vulkan's `layout(offset = N)`.
    pub(super) fn check_offsets(&mut self, id: StructId, storage: Storage) -> Option<()> {
        let members = &self.types[id].members;
        members.iter().find(|member| member.qualifiers.layout.offset.is_some())?;
        if members.iter().any(|member| self.implicitly_sized_members.contains_key(&member.span)) {
            // The next walk knows the sizes.
            return Some(());
        }
        let mut placed: Vec<_> =
            BufferRules::of(&self.types, Type::Struct(id), storage).members(&self.types, id).collect();
        placed.order_by_key(|it| it.offset);
        let misaligned = placed.iter().find_map(|it| {
            let (offset, align) = (it.member.qualifiers.layout.offset?, it.extent.align);
            let is_relaxed = self.has(feature::RELAXED_OFFSETS) && suits_vector(it, offset);
            (offset % align != 0 && !is_relaxed).then(|| {
                (it.member.span, format!("the offset {offset} is not a multiple of this member's alignment, {align}"))
            })
        });
        let (span, message) = misaligned.or_else(|| {
            let overlaps = |pair: &&[base::PlacedMember<'_>]| {
                pair[0].extent.size == 0 || pair[0].offset.saturating_add(pair[0].extent.size) > pair[1].offset
            };
            let [outer, inner] = placed.windows(2).find(overlaps)? else { return None };
            Some((inner.member.span, format!("the offset {} lies inside `{}`", inner.offset, outer.member.name)))
        })?;
        self.error(Code::Layout, span, message).fail()
    }
}
