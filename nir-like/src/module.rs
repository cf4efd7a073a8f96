//! One shader stage: its variables and its one function.

use base::{
    IdVec, Language, Name, Origin, OriginId, Qualifiers, Span, StageLayout, Storage, StructId, Type, Types, Value,
    define_id,
};

use crate::Body;
use crate::error::Hold;

define_id!(pub VariableId);

/// Something in memory. Most local variables of the source are SSA values and have no entry.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Empty for a block without an instance name. Inlining may repeat the name of a local.
    pub name: Name,
    pub ty: Type,
    pub storage: Storage,
    pub qualifiers: Qualifiers,
    /// The lanes of all its scalars, in order of member, element, column and row. A private variable with an
    /// initialiser is a constant table, never written. For a specialisation constant this is the default.
    pub initializer: Option<Box<[u32]>>,
    /// Whether the source names it in any expression, even a dead one.
    pub is_used: bool,
    pub span: Span,
}

impl Variable {
    /// One that the compiler adds for its own use. It has no initialiser.
    pub fn new(name: &str, ty: Type, storage: Storage, qualifiers: Qualifiers, span: Span) -> Self {
        Self { name: name.into(), ty, storage, qualifiers, initializer: None, is_used: true, span }
    }
}

/// Where Vulkan finds the block that gathers the loose uniforms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DefaultBlock {
    pub set: u32,
    pub binding: u32,
    pub size: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    pub language: Language,
    pub layout: StageLayout,
    /// Whether the source declares anything `precise`. If not, only `invariant` makes an instruction exact.
    pub has_precise: bool,
    pub types: Types,
    /// The whole declared interface, used or not. Private and shared variables may have lost all their accesses.
    pub variables: IdVec<VariableId, Variable>,
    /// Set by interface layout, if there are loose uniforms.
    pub default_block: Option<DefaultBlock>,
    /// Set by interface layout: each array of resources that it made from several dimensions or from the members of
    /// an array of structs, with its declaration, such as `s[2].t[3]`. In order of id.
    pub flattened: Vec<(VariableId, Name)>,
    /// The declarations that the instructions' reasons name.
    pub origins: IdVec<OriginId, Origin>,
    /// Set by the error analysis: why it made some instructions highp.
    pub holds: Vec<Hold>,
    /// `main`, with every call inlined.
    pub body: Body,
}

impl Module {
    /// Removes variables that nothing accesses. The others get new ids.
    pub(crate) fn remove_variables(&mut self, is_removed: &IdVec<VariableId, bool>) {
        if !is_removed.contains(&true) {
            return;
        }
        let old = std::mem::take(&mut *self.variables);
        let kept = |(variable, &is_removed): (Variable, &bool)| (!is_removed).then(|| self.variables.add(variable));
        let new_ids: IdVec<VariableId, _> = old.into_iter().zip(is_removed.iter()).map(kept).collect();
        let new_id = |id: VariableId| new_ids[id].expect("nothing refers to a removed variable");
        self.flattened.iter_mut().for_each(|(id, _)| *id = new_id(*id));
        for value in self.body.values() {
            let op = &mut self.body[value].op;
            if let Some((id, _)) = op.access() {
                *op = op.with_variable(new_id(id));
            }
        }
    }

    /// The type at the end of an access's path, and the innermost member on the way there.
    fn follow_path(&self, access: Value) -> Option<(Type, Option<(StructId, usize)>)> {
        let (mut ty, mut member) = (self.variables[self.body[access].op.access()?.0].ty, None);
        for &step in self.body.path(access) {
            let index = self.body.as_constant(step).map_or(0, |constant| constant.lanes[0]);
            if let Type::Struct(id) = ty {
                member = Some((id, index as usize));
            }
            ty = self.types.child(ty, index)?;
        }
        Some((ty, member))
    }

    /// The type of what a load, store or handle reaches.
    pub(crate) fn type_of_access(&self, access: Value) -> Option<Type> {
        Some(self.follow_path(access)?.0)
    }

    /// Those of the variable or member that an access reaches.
    pub fn qualifiers_of_access(&self, access: Value) -> Option<&Qualifiers> {
        Some(match self.follow_path(access)?.1 {
            Some((owner, index)) => &self.types[owner].members[index].qualifiers,
            None => &self.variables[self.body[access].op.access()?.0].qualifiers,
        })
    }

    pub(crate) fn qualifiers_of_access_mut(&mut self, access: Value) -> Option<&mut Qualifiers> {
        Some(match self.follow_path(access)?.1 {
            Some((owner, index)) => &mut self.types[owner].members[index].qualifiers,
            None => &mut self.variables[self.body[access].op.access()?.0].qualifiers,
        })
    }
}
