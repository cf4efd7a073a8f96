//! Gives an id to each declaration that has a precision.

use base::{DeclarationId, OpaqueKind, Qualifiers, Span, Storage, Type};
use syntax::ast::{self, Site};

use super::Checker;
use super::scope::{fallback_slot, precision_slot};
use crate::declarations::{Declaration, DeclarationKind, Mention};
use crate::tree::{Function, FunctionId};

/// What a declaration's own words say of it.
pub(super) struct Declared<'a> {
    pub kind: DeclarationKind,
    pub name: &'a str,
    pub owner: &'a str,
    pub ty: Type,
    pub site: Site,
    pub span: Span,
}

impl<'a> Checker<'a, '_> {
    /// `None` if there is no precision to choose.
    #[inline]
    fn describe(&self, declared: Declared<'a>, qualifiers: &Qualifiers) -> Option<Declaration<'a>> {
        let Declared { kind, name, owner, ty, site, span } = declared;
        let (precision, ty, is_default) =
            (qualifiers.precision?, self.types.innermost(ty), qualifiers.precision_is_default);
        if ty.opaque().is_some_and(|opaque| opaque.kind == OpaqueKind::AtomicCounter) {
            return None;
        }
        let own = precision_slot(ty)?;
        let slot = if self.scopes.precision(own).is_some() { own } else { fallback_slot(ty).unwrap_or(own) };
        let follows = self.scopes.precision_statement(slot).filter(|_| is_default);
        Some(Declaration { kind, name, owner, ty, precision, mention: Mention { site, span, is_default, follows } })
    }

    #[inline]
    pub(super) fn add_declaration(&mut self, declared: Declared<'a>, qualifiers: &Qualifiers) -> Option<DeclarationId> {
        self.describe(declared, qualifiers).map(|declaration| self.declarations.table.add(declaration))
    }

    pub(super) fn current_function_name(&self) -> &'a str {
        self.context.function.map_or("", |function| self.functions[function].name)
    }

    #[inline]
    pub(super) fn add_variable_declaration(
        &mut self,
        declarator: &ast::Declarator<'a>,
        ty: Type,
        storage: Storage,
        qualifiers: &Qualifiers,
    ) -> Option<DeclarationId> {
        let kind = match storage {
            Storage::Local => DeclarationKind::Local,
            Storage::Input => DeclarationKind::Input,
            Storage::Output => DeclarationKind::Output,
            Storage::Uniform => DeclarationKind::Uniform,
            _ => DeclarationKind::Global,
        };
        let (name, owner) = (self.name(declarator.name), self.current_function_name());
        let (site, span) = (declarator.site, declarator.name.span);
        self.add_declaration(Declared { kind, name, owner, ty, site, span }, qualifiers)
    }

    /// Gives the result and the parameters their ids, which are those of the `earlier` declaration if there is one.
    pub(super) fn add_function_declarations(
        &mut self,
        written: &ast::Function<'a>,
        function: &mut Function<'a>,
        earlier: Option<FunctionId>,
    ) {
        let earlier =
            earlier.map(|id| (self.functions[id].result_qualifiers.declaration, self.functions[id].parameters));
        let (name, span, is_definition) = (function.name, function.span, written.body.is_some());
        let result =
            Declared { kind: DeclarationKind::Result, name, owner: "", ty: function.result, site: written.site, span };
        let result = self.describe(result, &function.result_qualifiers);
        function.result_qualifiers.declaration = self.add_or_repeat(result, earlier.and_then(|it| it.0), is_definition);
        for (index, (parameter, written)) in function.parameters.iter().zip(written.parameters).enumerate() {
            let crate::tree::Variable { name, ty, span, ref qualifiers, .. } = self.variables[parameter.variable];
            let (kind, owner) = (DeclarationKind::Parameter, function.name);
            let declaration = self.describe(Declared { kind, name, owner, ty, site: written.site, span }, qualifiers);
            let earlier = earlier.and_then(|it| self.variables[it.1[index].variable].qualifiers.declaration);
            self.variables[parameter.variable].qualifiers.declaration =
                self.add_or_repeat(declaration, earlier, is_definition);
        }
    }

    fn add_or_repeat(
        &mut self,
        declaration: Option<Declaration<'a>>,
        earlier: Option<DeclarationId>,
        is_definition: bool,
    ) -> Option<DeclarationId> {
        let mut declaration = declaration?;
        let Some(id) = earlier else { return Some(self.declarations.table.add(declaration)) };
        if is_definition {
            std::mem::swap(&mut self.declarations.table[id], &mut declaration);
        }
        self.declarations.prototypes.push((id, declaration.mention));
        Some(id)
    }
}
