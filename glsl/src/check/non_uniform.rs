//! `nonuniformEXT`. It ends up as a mark on each array of resources that such an index reaches, where no optimisation
//! can lose it.

use base::{Span, Storage};
use syntax::ast;

use super::Checker;
use crate::tree::{Expr, ExprKind};

impl<'a> Checker<'a, '_> {
    /// `nonuniformEXT(operand)`, around an index, or around a resource that has been picked already.
    pub(super) fn non_uniform(&mut self, operand: &'a ast::Expr<'a>, span: Span) -> Option<&'a Expr<'a>> {
        let operand = self.place(operand)?;
        self.non_uniform_uses += 1;
        match operand.kind {
            ExprKind::Construct(parts) if operand.ty.opaque().is_some() => {
                parts.iter().for_each(|part| self.mark_non_uniform(part));
            }
            _ if self.is_resource(operand.ty) => self.mark_non_uniform(operand),
            _ => {}
        }
        Some(self.arena.alloc(Expr { span, precision: operand.precision.clone(), ..*operand }))
    }

    /// Marks the resources that `picked` selects from.
    pub(super) fn mark_non_uniform(&mut self, picked: &'a Expr<'a>) {
        let Some(id) = picked.root_variable() else { return };
        match self.variables[id].storage {
            Storage::Uniform | Storage::UniformBlock | Storage::Buffer => {
                self.variables[id].qualifiers.non_uniform = true
            }
            // A parameter may stand for any of them.
            _ => self.has_non_uniform_parameter |= self.types.contains_opaque(picked.ty),
        }
    }

    pub(super) fn finish_non_uniform(&mut self) {
        if self.has_non_uniform_parameter {
            let resources = self.variables.iter_mut().filter(|variable| variable.storage == Storage::Uniform);
            resources.for_each(|variable| variable.qualifiers.non_uniform = self.types.contains_opaque(variable.ty));
        }
    }
}
