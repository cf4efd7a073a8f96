//! Interface blocks: their qualifiers, members and names.

use base::{
    ArrayLength, Code, Dialect, Member, MemoryAccess, Packing, Qualifiers, Span, Stage, Storage, StructId, Type,
    feature,
};
use syntax::ast::{self, Identifier, QualifierWord as Word};

use super::Checker;
use super::layout::{Items, Key};
use super::qualifiers::{Words, Written};
use super::scope::Entity;
use super::types::member_names;
use super::variables::VariableFacts;
use crate::declarations::DeclarationKind;

/// What `layout(...) uniform;` or `layout(...) buffer;` has set.
#[derive(Clone, Copy)]
pub(super) struct BlockDefaults {
    pub packing: Packing,
    pub row_major: bool,
}

impl BlockDefaults {
    /// For uniform blocks, then for buffer blocks.
    pub fn initial(dialect: Dialect) -> [Self; 2] {
        let packings =
            if dialect == Dialect::Vulkan { [Packing::Std140, Packing::Std430] } else { [Packing::Shared; 2] };
        packings.map(|packing| Self { packing, row_major: false })
    }

    pub fn overridden(self, items: &Items<'_>) -> Self {
        Self {
            packing: items.packing().unwrap_or(self.packing),
            row_major: items.row_major().unwrap_or(self.row_major),
        }
    }
}

/// What the qualifiers before a block's name say.
pub(super) struct Header {
    pub word: Word,
    pub storage: Storage,
    pub qualifiers: Qualifiers,
    defaults: BlockDefaults,
    /// For `buffer_reference`, the alignment.
    reference: Option<u32>,
}

impl Header {
    pub fn pixel_local(word: Word, qualifiers: Qualifiers) -> Self {
        let defaults = BlockDefaults { packing: Packing::Std430, row_major: false };
        Self { word, storage: Storage::Buffer, qualifiers, defaults, reference: None }
    }

    fn is_pixel_local(&self) -> bool {
        self.qualifiers.is_pixel_local(self.storage)
    }

    pub fn is_varying(&self) -> bool {
        matches!(self.storage, Storage::Input | Storage::Output)
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn block(&mut self, block: &'a ast::Block<'a>) -> Option<()> {
        let header = self.block_header(block);
        if let Some(header) =
            header.as_ref().filter(|header| header.is_varying() && self.name(block.name) == "gl_PerVertex")
        {
            return self.redeclare_per_vertex(block, header);
        }
        if let Some((header, alignment)) = header.as_ref().and_then(|header| Some((header, header.reference?))) {
            return self.define_reference(block, header, alignment);
        }
        let id = header.and_then(|header| self.block_variable(block, &header));
        match block.instance {
            Some(instance) => self.declare(instance.name, id.map_or(Entity::Broken, Entity::Variable)),
            None => {
                for (index, name) in (0..).zip(member_names(block.members)) {
                    // A name that is reserved or repeated within the block has had its error.
                    let is_repeated = self.scopes.get(name.symbol).is_some_and(
                        |binding| matches!(binding.entity, Entity::BlockMember(block, _) if Some(block) == id),
                    );
                    match is_repeated || self.name(name).starts_with("gl_") {
                        true => {}
                        false => self.declare(name, id.map_or(Entity::Broken, |id| Entity::BlockMember(id, index))),
                    }
                }
            }
        }
        Some(())
    }

    fn block_header(&mut self, block: &'a ast::Block<'a>) -> Option<Header> {
        let (written, span) = (self.gather(block.qualifiers, false), block.name.span);
        if !self.scopes.is_global() {
            return self.error(Code::Block, span, "a block cannot be declared inside a function").fail();
        }
        match written.storage() {
            Some(word @ (Word::Uniform | Word::Buffer)) => self.memory_block_header(&written, word, span),
            Some(word @ (Word::In | Word::Out)) => self.varying_block_header(&written, word, span),
            Some(word) if written.words.meets(Words::PIXEL_LOCAL) => self.pixel_local_header(&written, word, block),
            _ => self.error(Code::Block, span, "a block must be `uniform`, `buffer`, `in` or `out`").fail(),
        }
    }

    /// `layout(buffer_reference) buffer Name;`
    pub(super) fn forward_declaration(&mut self, written: &Written<'a>, name: Identifier) -> Option<()> {
        if self.memory_block_header(written, Word::Buffer, name.span)?.reference.is_none() || !self.scopes.is_global() {
            return self
                .error(Code::Block, name.span, "only a global `buffer_reference` block can be declared without members")
                .fail();
        }
        self.declare_reference(name);
        Some(())
    }

    fn memory_block_header(&mut self, written: &Written<'a>, word: Word, span: Span) -> Option<Header> {
        use Key::{Align, Binding, PushConstant, RowMajor, Set};
        let is_buffer = word == Word::Buffer;
        let (feature, what, mut storage, mut defaults) = match is_buffer {
            true => (feature::BUFFER_BLOCKS, "a buffer block", Storage::Buffer, self.buffer_defaults),
            false => (feature::UNIFORM_BLOCKS, "a uniform block", Storage::UniformBlock, self.uniform_defaults),
        };
        self.require(feature, span, what)?;
        self.allow_only(
            written,
            Words::STORAGE
                .and(Words::LAYOUT)
                .and(Words::MEMORY.when(is_buffer || self.has(feature::QUALIFIED_UNIFORM_BLOCKS))),
            what,
        );
        let keys = [Key::Reference, Key::ReferenceAlign, Key::Packing, RowMajor, Binding, Set, Align, PushConstant];
        let items = self.layout_items(written, if is_buffer { &keys[..keys.len() - 1] } else { &keys[2..] }, what);
        if let Some(item) = items.get(PushConstant) {
            (storage, defaults.packing) = (Storage::PushConstant, Packing::Std430);
            if let Some(earlier) = self.push_constants.replace(item.span) {
                self.error(Code::Block, item.span, "a shader can have only one `push_constant` block")
                    .label(earlier, "the first");
            }
            if let Some(item) = items.get(Set).or(items.get(Binding)) {
                self.error(Code::Layout, item.span, format!("`{}` cannot qualify a `push_constant` block", item.name));
            }
        } else if !is_buffer {
            self.check_uniform_packing(&items);
        }
        self.check_align(&items);
        let memory = if is_buffer { written.resolve().memory } else { MemoryAccess::empty() };
        let qualifiers = Qualifiers { layout: items.resolve(), memory, ..written.resolve() };
        let alignment = items.value(Key::ReferenceAlign).filter(|it| it.is_power_of_two());
        let reference = items.get(Key::Reference).map(|_| alignment.unwrap_or(super::references::DEFAULT_ALIGNMENT));
        Some(Header { word, storage, qualifiers, defaults: defaults.overridden(&items), reference })
    }

    pub(super) fn check_uniform_packing(&mut self, items: &Items<'a>) {
        if let Some(item) = items.get(Key::Packing).filter(|_| items.packing() == Some(Packing::Std430))
            && !self.has(feature::SCALAR_LAYOUT)
        {
            self.error(Code::Layout, item.span, "`std430` cannot qualify a uniform block")
                .help("use `std140`, or a buffer block");
        }
    }

    fn check_align(&mut self, items: &Items<'a>) {
        let aligns = [Key::Align, Key::ReferenceAlign].into_iter().filter_map(|key| items.get(key));
        for align in aligns.filter(|align| !align.value.is_power_of_two()) {
            self.error(
                Code::Layout,
                align.span,
                format!("`{}` must be a power of two, not {}", align.name, align.value),
            );
        }
    }

    fn varying_block_header(&mut self, written: &Written<'a>, word: Word, span: Span) -> Option<Header> {
        let (storage, stage) = (if word == Word::In { Storage::Input } else { Storage::Output }, self.language.stage);
        if self.faces_application(storage) || stage == Stage::Compute {
            return self.error(Code::Block, span, format!("a {stage} shader cannot have an `{word}` block")).fail();
        }
        self.require(feature::IO_BLOCKS, span, "`in` and `out` blocks")?;
        let allowed = Words::STORAGE.and(Words::LAYOUT).with(&[Word::Precise]).and(self.patch_word(storage));
        let inheritable = Words::INTERPOLATION.and(Words::SAMPLING).with(&[Word::Invariant]);
        let allowed = allowed.and(inheritable.when(self.has(feature::QUALIFIED_IO_BLOCKS)));
        let what = if word == Word::In { "this `in` block" } else { "this `out` block" };
        self.allow_only(written, allowed, what);
        let qualifiers = Qualifiers { layout: self.varying_layout(written, storage).resolve(), ..written.resolve() };
        Some(Header {
            word,
            storage,
            qualifiers,
            defaults: BlockDefaults { packing: Packing::Shared, row_major: false },
            reference: None,
        })
    }

    pub(super) fn block_type(&mut self, block: &'a ast::Block<'a>, header: &Header) -> Option<StructId> {
        let (name, packing) = (self.name(block.name), Some(header.defaults.packing));
        let mut members = Vec::with_capacity(block.members.len());
        for (index, declaration) in block.members.iter().enumerate() {
            self.block_members(declaration, name, header, index + 1 == block.members.len(), &mut members);
        }
        if header.reference.is_none() {
            self.declare_block_name(block.name, header.storage);
        }
        self.define_struct(name, members, packing, block.members, block.name.span)
    }

    fn block_variable(&mut self, block: &'a ast::Block<'a>, header: &Header) -> Option<crate::tree::VariableId> {
        let id = self.block_type(block, header)?;
        let span = block.instance.map_or(block.name.span, |instance| instance.name.span);
        let ty = self.with_dimensions(Type::Struct(id), block.instance.map_or(&[], |instance| instance.dimensions))?;
        let (ty, awaits_size) = match block.instance.filter(|_| !header.is_varying()) {
            Some(instance) => self.with_implicit_size(ty, instance.site, span, "an array of blocks")?,
            None => (ty, false),
        };
        let ty = self.place_block(id, ty, header, span)?;
        let name = block.instance.map_or("", |instance| self.name(instance.name));
        let mut qualifiers = header.qualifiers;
        // The members have inherited these.
        qualifiers.layout.align = None;
        (qualifiers.interpolation, qualifiers.sampling) = Default::default();
        let variable = self.add_variable(name, ty, header.storage, qualifiers, span, VariableFacts::default());
        self.implicitly_sized.extend(block.instance.filter(|_| awaits_size).map(|instance| (variable, instance.site)));
        Some(variable)
    }

    /// One name can serve an input block, an output block, a uniform block and a buffer block.
    fn declare_block_name(&mut self, name: Identifier, storage: Storage) {
        let bit = Entity::block(storage);
        match self.scopes.get(name.symbol).map(|binding| binding.entity) {
            Some(Entity::Block(bits)) if bits & bit == 0 => self.scopes.bind(name, Entity::Block(bits | bit)),
            _ => self.declare(name, Entity::Block(bit)),
        }
    }

    /// The qualifiers of one line of a block, with those that it inherits.
    pub(super) fn member_qualifiers(&mut self, written: &Written<'a>, header: &Header) -> Qualifiers {
        let (inherited, storage) = (header.qualifiers, header.storage);
        let (words, what) = match storage {
            Storage::Input => (self.varying_words(storage, inherited.patch), "a member of this `in` block"),
            Storage::Output => (self.varying_words(storage, inherited.patch), "a member of this `out` block"),
            _ if header.is_pixel_local() => (Words::COMMON.and(Words::LAYOUT), "a member of pixel local storage"),
            Storage::Buffer => (Words::COMMON.and(Words::LAYOUT).and(Words::MEMORY), "a member of a buffer block"),
            _ => {
                let memory = Words::MEMORY.when(self.has(feature::QUALIFIED_UNIFORM_BLOCKS));
                (Words::COMMON.and(Words::LAYOUT).and(memory), "a member of a uniform block")
            }
        };
        self.allow_only(written, words.with(&[header.word]), what);
        let items = match header.is_varying() {
            true => self.varying_layout(written, storage),
            false if header.is_pixel_local() => self.layout_items(written, &[Key::PixelFormat], what),
            false => self.layout_items(written, &[Key::RowMajor, Key::Offset, Key::Align], what),
        };
        if let Some(offset) = items.get(Key::Offset).filter(|_| !self.is_vulkan()) {
            self.needs_vulkan(offset.span, "layout(offset) on a member");
        }
        self.check_align(&items);
        let mut qualifiers = Qualifiers { layout: items.resolve(), ..written.resolve() };
        qualifiers.layout.row_major = header.defaults.overridden(&items).row_major;
        qualifiers.layout.align = qualifiers.layout.align.or(inherited.layout.align).filter(|it| it.is_power_of_two());
        qualifiers.layout.format = qualifiers.layout.format.or(inherited.layout.format);
        qualifiers.memory =
            if storage == Storage::Buffer { qualifiers.memory | inherited.memory } else { MemoryAccess::empty() };
        qualifiers.patch = inherited.patch;
        qualifiers.precise |= inherited.precise;
        qualifiers.invariant |= inherited.invariant;
        if !written.words.meets(Words::INTERPOLATION) {
            qualifiers.interpolation = inherited.interpolation;
        }
        if !written.words.meets(Words::SAMPLING) {
            qualifiers.sampling = inherited.sampling;
        }
        self.has_write_only |= qualifiers.memory.contains(MemoryAccess::WRITEONLY);
        qualifiers
    }

    fn block_members(
        &mut self,
        line: &'a ast::Variables<'a>,
        block: &'a str,
        header: &Header,
        is_last: bool,
        members: &mut Vec<Member>,
    ) {
        let written = self.gather(line.qualifiers, false);
        let mut qualifiers = self.member_qualifiers(&written, header);
        let base = self.existing_type(line.ty, "a block").and_then(|base| {
            if base == Type::Void || self.types.contains_opaque(base) {
                let help = (base != Type::Void).then_some("declare opaque uniforms outside any block");
                return self
                    .error(Code::Block, line.ty.span, format!("a block cannot hold {}", self.show(base)))
                    .help_if(help)
                    .fail();
            }
            self.keep_yuv_standard_private(base, line.ty.span)?;
            self.resolve_precision(&mut qualifiers, written.precision, base, line.ty.span);
            Some(base)
        });
        for (index, declarator) in line.declarators.iter().enumerate() {
            let span = declarator.name.span;
            let may_be_unsized = header.storage == Storage::Buffer && is_last && index + 1 == line.declarators.len();
            let ty = base.and_then(|base| self.with_dimensions(base, declarator.dimensions));
            let ty = ty.and_then(|ty| self.member_with_size(ty, declarator, header, may_be_unsized));
            if let Some((ty, format)) = ty.zip(qualifiers.layout.format) {
                self.check_pixel_format(ty, format, span);
            }
            if let Some(ty) = ty.filter(|_| header.is_varying()) {
                self.check_varying_scalars(header.storage, &qualifiers, ty, span);
            }
            members.push(self.member(declarator, ty, qualifiers, (DeclarationKind::BlockMember, block)));
        }
    }

    fn member_with_size(
        &mut self,
        ty: Type,
        declarator: &ast::Declarator<'a>,
        header: &Header,
        may_be_unsized: bool,
    ) -> Option<Type> {
        let span = declarator.name.span;
        let what = match self.as_array(ty) {
            Some((element, ArrayLength::Runtime)) if may_be_unsized => {
                return self.require_sized(element, span, "the element of an array").and(Some(ty));
            }
            _ if header.is_varying() => return self.require_sized(ty, span, "a member of this block"),
            _ if header.storage == Storage::Buffer => "every member of a buffer block but the last",
            _ => "a member of this block",
        };
        let (ty, awaits_size) = self.with_implicit_size(ty, declarator.site, span, what)?;
        self.implicitly_sized_members.extend(awaits_size.then_some((span, declarator.site)));
        Some(ty)
    }
}
