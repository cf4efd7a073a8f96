//! The table of a shader's declarations that have a precision, and what follows from changing some.

use base::{DeclarationId, IdVec, Origin, OriginKind, Precision, Qualifiers, Span, StructId, Type, named_enum};
use rustc_hash::FxHashMap;
use syntax::ast::Site;

use crate::tree::Shader;

named_enum! {
    /// What a declaration declares.
    #[non_exhaustive]
    pub enum DeclarationKind {
        /// A variable or constant in a function.
        Local = "local",
        /// A variable or constant outside any function and the interface, `shared` ones included.
        Global = "global",
        Input = "input",
        Output = "output",
        /// A uniform outside any block, or a sampler or an image.
        Uniform = "uniform",
        StructMember = "struct-member",
        BlockMember = "block-member",
        Parameter = "parameter",
        /// The return type of a function.
        Result = "result",
        /// A `precision` statement.
        Default = "default",
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Declaration<'a> {
    pub kind: DeclarationKind,
    /// Empty for a `precision` statement, and for a parameter without one.
    pub name: &'a str,
    /// The function, struct or block that holds it, if any.
    pub owner: &'a str,
    /// Without array dimensions.
    pub ty: Type,
    /// What the text says, whatever a compile overrides.
    pub precision: Precision,
    /// For a function that has prototypes, the one in its definition.
    pub mention: Mention,
}

/// One place where a declaration is written.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    pub site: Site,
    /// The name, or what stands for it.
    pub span: Span,
    /// Whether it has no qualifier.
    pub is_default: bool,
    /// The `precision` statement that it follows for want of one, unless that is the language's own.
    pub follows: Option<DeclarationId>,
}

#[derive(Clone, Debug, Default)]
pub struct Declarations<'a> {
    pub table: IdVec<DeclarationId, Declaration<'a>>,
    /// The further mentions of parameters and results.
    pub prototypes: Vec<(DeclarationId, Mention)>,
}

/// New precisions for some declarations.
pub type Changes = FxHashMap<DeclarationId, Precision>;

impl Mention {
    /// The precision that a change to its `precision` statement would give it.
    pub fn inherited(&self, changes: &Changes) -> Option<Precision> {
        changes.get(&self.follows?).copied()
    }
}

impl Shader<'_> {
    /// Describes the variable, member or result that has these qualifiers.
    pub fn origin(&self, name: &str, span: Span, qualifiers: &Qualifiers) -> Origin {
        let Qualifiers { precision, precision_is_default, declaration, .. } = *qualifiers;
        let kind = match declaration.and_then(|id| self.declarations.table[id].mention.follows) {
            _ if span.is_none() => OriginKind::Builtin,
            _ if !precision_is_default => OriginKind::Qualified,
            Some(_) => OriginKind::Defaulted,
            None => OriginKind::Predeclared,
        };
        Origin { name: name.into(), span, precision: precision.unwrap_or(Precision::High), kind, declaration }
    }

    /// Makes the tree what it would be if its text were edited to give these precisions.
    pub fn override_precisions(&mut self, changes: &Changes) {
        let table = &self.declarations.table;
        let apply = |qualifiers: &mut Qualifiers| {
            let Some(id) = qualifiers.declaration else { return };
            let Declaration { precision, mention, .. } = table[id];
            let unedited = mention.inherited(changes).unwrap_or(precision);
            let wanted = changes.get(&id).copied().unwrap_or(unedited);
            qualifiers.precision = Some(wanted);
            qualifiers.precision_is_default = mention.is_default && wanted == unedited;
        };
        self.variables.iter_mut().for_each(|variable| apply(&mut variable.qualifiers));
        self.functions.iter_mut().for_each(|function| apply(&mut function.result_qualifiers));
        let struct_count = self.types.structs().len() as u32;
        for id in (0..struct_count).map(StructId) {
            self.types[id].members.iter_mut().for_each(|member| apply(&mut member.qualifiers));
        }
    }
}
