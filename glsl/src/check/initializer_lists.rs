//! Initialisers in braces, which become the constructors that they stand for.

use base::{ArrayLength, Code, Type, with_stack};
use syntax::ast;

use super::Checker;
use super::report::counted;
use crate::tree::Expr;

impl<'a> Checker<'a, '_> {
    /// The initialiser of a variable, or of a part of one, of type `ty`. That is `None` if it had an error.
    pub(super) fn initializer(&mut self, written: &'a ast::Expr<'a>, ty: Option<Type>) -> Option<&'a Expr<'a>> {
        let ast::ExprKind::List(items) = written.kind else { return self.value(written) };
        let (ty, span) = (ty?, written.span);
        let count = match (self.as_array(ty), self.types.child_count(ty)) {
            (Some((_, ArrayLength::Runtime)), _) => items.len(),
            (_, Some(count)) if !self.types.is_64_bit(ty) => count as usize,
            _ => return self.error(Code::Initializer, span, format!("{} takes no list", self.show(ty))).fail(),
        };
        if count != items.len() {
            let message = format!("{} takes a list of {}, not {}", self.show(ty), counted(count, "item"), items.len());
            return self.error(Code::Initializer, span, message).fail();
        }
        let mut arguments = bumpalo::collections::Vec::with_capacity_in(count, self.arena);
        for (index, item) in (0..).zip(items) {
            let part = self.types.child(ty, index)?;
            let value = with_stack(|| self.initializer(item, Some(part)))?;
            // A constructor would take any split of a vector or matrix, but a list has an item for each part.
            let what = format_args!("item {} of this list", index + 1);
            arguments.push(if ty.shape().is_some() { self.coerce(value, part, what)? } else { value });
        }
        self.construct(ty, arguments.into_bump_slice_mut(), span)
    }
}
