//! Offsets, sizes and strides in a buffer, remembered so that an access costs no more in a struct of many members.

use base::{BufferRules, StructId, Type, Types};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Layouts {
    offsets: FxHashMap<(StructId, BufferRules), Vec<u32>>,
    strides: FxHashMap<(Type, BufferRules), u32>,
    sizes: FxHashMap<(Type, BufferRules), u32>,
}

impl Layouts {
    pub fn clear(&mut self) {
        self.offsets.clear();
        self.strides.clear();
        self.sizes.clear();
    }

    pub fn member_offset(&mut self, types: &Types, rules: BufferRules, id: StructId, index: u32) -> u32 {
        let place_all = || rules.members(types, id).map(|placed| placed.offset).collect();
        self.offsets.entry((id, rules)).or_insert_with(place_all)[index as usize]
    }

    pub fn size(&mut self, types: &Types, rules: BufferRules, ty: Type) -> u32 {
        *self.sizes.entry((ty, rules)).or_insert_with(|| rules.extent(types, ty).size)
    }

    pub fn array_stride(&mut self, types: &Types, rules: BufferRules, element: Type) -> u32 {
        *self.strides.entry((element, rules)).or_insert_with(|| rules.array_stride(types, element))
    }
}
