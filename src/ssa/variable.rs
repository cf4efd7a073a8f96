//! The variables of the SSA view.

use std::fmt;

use base::{BufferRules, Storage};

use super::{Qualifiers, StorageClass, Type};

/// Something in memory.
#[derive(Clone, Copy)]
pub struct Variable<'m> {
    module: &'m nir::Module,
    id: nir::VariableId,
}

impl<'m> Variable<'m> {
    pub(super) fn new(module: &'m nir::Module, id: nir::VariableId) -> Self {
        Self { module, id }
    }

    fn inner(self) -> &'m nir::Variable {
        &self.module.variables[self.id]
    }

    /// Its position in [`Ssa::variables`](super::Ssa::variables).
    pub fn index(self) -> usize {
        self.id.0 as usize
    }

    /// The name under which reflection lists it. Inlining may repeat the name of a local.
    pub fn name(self) -> &'m str {
        self.module.interface_name(self.inner())
    }

    /// Where it lives.
    pub fn storage_class(self) -> StorageClass {
        StorageClass::of(self.inner().storage)
    }

    /// The name of its [`storage_class`](Self::storage_class), such as `in` or `uniform_block`.
    pub fn storage(self) -> &'static str {
        self.inner().storage.name()
    }

    /// Its type, at the width in which it is stored.
    pub fn ty(self) -> Type<'m> {
        let (types, variable) = (&self.module.types, self.inner());
        let is_block = matches!(variable.storage, Storage::UniformBlock | Storage::Buffer | Storage::PushConstant);
        let is_in_buffer = is_block || self.module.is_loose_uniform(variable);
        Type::new(types, variable.ty, is_in_buffer.then(|| BufferRules::of(types, variable.ty, variable.storage)))
    }

    /// Its qualifiers. Those of a block's members are in [`Type::member`].
    pub fn qualifiers(self) -> Qualifiers<'m> {
        Qualifiers(&self.inner().qualifiers)
    }

    /// Whether its outermost array has an element for each vertex of a patch or primitive.
    pub fn is_per_vertex(self) -> bool {
        base::is_per_vertex(self.module.language.stage, self.inner().storage, &self.inner().qualifiers)
    }

    /// For a member of the default block: the block's set and binding, and the member's offset in bytes.
    pub fn in_default_block(self) -> Option<(u32, u32, u32)> {
        let block = self.module.default_block.filter(|_| self.module.is_loose_uniform(self.inner()))?;
        Some((block.set, block.binding, self.inner().qualifiers.layout.offset?))
    }

    /// The name of [`Qualifiers::builtin`], such as `position`.
    pub fn builtin(self) -> Option<&'static str> {
        self.inner().qualifiers.system.map(base::SystemValue::name)
    }

    /// The first location of an input or output.
    pub fn location(self) -> Option<u32> {
        self.inner().qualifiers.layout.location
    }

    /// The set and binding of a block or opaque uniform.
    pub fn set_and_binding(self) -> Option<(u32, u32)> {
        let layout = &self.inner().qualifiers.layout;
        layout.set.zip(layout.binding)
    }

    /// The contents of a constant table, or the default of a specialisation constant: each scalar in order of member,
    /// element, column and row, as the bits of its 32-bit form.
    pub fn initializer(self) -> Option<&'m [u32]> {
        self.inner().initializer.as_deref()
    }
}

impl fmt::Debug for Variable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.storage(), self.ty(), self.name())
    }
}
