//! Spells the declaration of an input, output, uniform or buffer, once a target has decided what it says.

use std::fmt::Write;

use base::{Interpolation, Layout, MemoryAccess, Name, Qualifiers, Sampling, Storage, StructId, SystemValue, Type};
use nir::{Module, Variable, VariableId};

use crate::text::draft::{Draft, Home};
use crate::text::expr::Expr;
use crate::text::interface::faces_the_application;

const MEMORY_WORDS: [(MemoryAccess, &str); 5] = [
    (MemoryAccess::COHERENT, "coherent "),
    (MemoryAccess::VOLATILE, "volatile "),
    (MemoryAccess::RESTRICT, "restrict "),
    (MemoryAccess::READONLY, "readonly "),
    (MemoryAccess::WRITEONLY, "writeonly "),
];

pub(super) struct Declaration<'d> {
    pub variable: &'d Variable,
    pub name: Expr,
    pub storage_word: &'static str,
    pub layout: Layout,
    /// For a block.
    pub block_name: Name,
    /// The first word of its layout, such as the packing of a block.
    pub packing: Option<&'static str>,
    /// Whether `invariant` is written where the source has it.
    pub keeps_invariance: bool,
}

pub(super) fn is_interface(variable: &Variable) -> bool {
    !variable.storage.is_private() && !matches!(variable.storage, Storage::Shared | Storage::SpecConstant)
}

/// Whether a builtin holds clip or cull distances, whose lengths are the shader's to choose.
fn holds_distances(module: &Module, variable: &Variable) -> bool {
    let members = module.block_of(variable).map_or(&[][..], |block| &module.types[block].members);
    let mut all = members.iter().map(|member| &member.qualifiers).chain([&variable.qualifiers]);
    all.any(|qualifiers| matches!(qualifiers.system, Some(SystemValue::ClipDistance | SystemValue::CullDistance)))
}

impl<'d> Declaration<'d> {
    /// The declaration as the source has it, in the latest version's words.
    pub fn of(module: &Module, variable: &'d Variable) -> Self {
        let block = module.block_of(variable).map(|block| &module.types[block]);
        let is_stage_io = matches!(variable.storage, Storage::Input | Storage::Output);
        Self {
            variable,
            name: Expr::untyped(variable.name.as_str()),
            storage_word: if is_stage_io || variable.storage == Storage::Buffer {
                variable.storage.name()
            } else {
                "uniform"
            },
            layout: variable.qualifiers.layout,
            block_name: block.map(|block| block.name.clone()).unwrap_or_default(),
            packing: block.and_then(|block| block.block).filter(|_| !is_stage_io).map(base::Packing::name),
            keeps_invariance: true,
        }
    }

    /// A builtin is declared again only to give it a length or a qualifier.
    pub fn write_builtin(self, draft: &mut Draft, id: VariableId) {
        if holds_distances(draft.module, self.variable) && draft.usage.is_accessed(id) {
            return self.write(draft, id);
        }
        let is_block = draft.module.block_of(self.variable).is_some();
        if self.variable.qualifiers.invariant && self.keeps_invariance && !is_block {
            draft.global(format!("invariant {}", self.name));
        }
        draft.accesses[id].root = self.name;
    }

    pub fn write(self, draft: &mut Draft, id: VariableId) {
        let Self { variable, storage_word, .. } = self;
        let layout = layout_words(&self.layout, self.packing);
        let text = match draft.module.block_of(variable) {
            Some(block) => {
                let patch = if variable.qualifiers.patch { "patch " } else { "" };
                let members = self.members(draft, block);
                format!("{layout}{patch}{storage_word} {} {{\n{members}}}{}", self.block_name, self.instance(draft))
            }
            None => {
                let words = self.qualifier_words(draft, &variable.qualifiers);
                let precision = draft.precision_word(variable.ty, variable.qualifiers.precision);
                let declaration = draft.declaration(&self.name.text, variable.ty, Home::default());
                format!("{layout}{words}{storage_word} {precision}{declaration}")
            }
        };
        draft.global(text);
        draft.accesses[id].root = self.name;
    }

    /// What follows the closing brace of a block.
    fn instance(&self, draft: &mut Draft) -> String {
        let types = &draft.module.types;
        let mut text = if self.name.text.is_empty() { String::new() } else { format!(" {}", self.name) };
        let mut ty = self.variable.ty;
        while let Type::Array(array) = ty {
            _ = write!(text, "[{}]", draft.length(types[array].length, Home::default()).unwrap_or_default());
            ty = types[array].element;
        }
        text
    }

    fn members(&self, draft: &mut Draft, block: StructId) -> String {
        let mut text = String::new();
        for (member, name) in draft.module.types[block].members.iter().zip(draft.member_names(block).to_vec()) {
            let Layout { location, component, offset, align, row_major, format, .. } = member.qualifiers.layout;
            let layout = layout_words(
                &Layout { location, component, offset, align, row_major, format, ..Layout::default() },
                None,
            );
            let patch = member.qualifiers.patch && !self.variable.qualifiers.patch;
            let words = self.qualifier_words(draft, &Qualifiers { patch, ..member.qualifiers });
            let precision = draft.precision_word(member.ty, member.qualifiers.precision);
            let declaration = draft.declaration(&name, member.ty, Home::default());
            _ = writeln!(text, "    {layout}{words}{precision}{declaration};");
        }
        text
    }

    /// The qualifiers between the layout and the storage, in the order that ES 3.00 demands.
    fn qualifier_words(&self, draft: &Draft, qualifiers: &Qualifiers) -> String {
        let storage = self.variable.storage;
        let is_varying = qualifiers.system.is_none() && !faces_the_application(draft.module.language.stage, storage);
        let words = [
            (qualifiers.precise && storage == Storage::Output && draft.has_precise(), "precise "),
            (qualifiers.invariant && self.keeps_invariance, "invariant "),
            (is_varying && qualifiers.interpolation == Interpolation::Flat, "flat "),
            (is_varying && qualifiers.interpolation == Interpolation::NoPerspective, "noperspective "),
            (qualifiers.sampling == Sampling::Centroid, "centroid "),
            (qualifiers.sampling == Sampling::Sample, "sample "),
            (qualifiers.patch, "patch "),
        ];
        // For these, the storage word and the layout say the same.
        let is_in_attachment = storage == Storage::Output || self.variable.qualifiers.is_pixel_local(storage);
        let memory = MEMORY_WORDS.map(|(flag, word)| (qualifiers.memory.contains(flag) && !is_in_attachment, word));
        words.into_iter().chain(memory).filter_map(|(holds, word)| holds.then_some(word)).collect()
    }
}

/// The `layout(...)` of a declaration, with a space after it, or nothing.
fn layout_words(layout: &Layout, packing: Option<&str>) -> String {
    let numbers = [
        ("location", layout.location),
        ("component", layout.component),
        ("index", layout.index),
        ("input_attachment_index", layout.input_attachment),
        ("set", layout.set),
        ("binding", layout.binding),
        ("offset", layout.offset),
        ("align", layout.align),
    ];
    let row_major = (layout.row_major && packing.is_none()).then_some("row_major");
    let words = [packing, layout.format.map(base::ImageFormat::name), row_major];
    let numbers = numbers.into_iter().filter_map(|(name, value)| Some(format!("{name} = {}", value?)));
    let all: Vec<String> = words.into_iter().flatten().map(String::from).chain(numbers).collect();
    if all.is_empty() { String::new() } else { format!("layout({}) ", all.join(", ")) }
}
