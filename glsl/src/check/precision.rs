//! Default precisions, and the precision that a declaration ends up with.

use base::{Code, Dimension, Opaque, OpaqueKind, Precision, Qualifiers, Span, Stage, Type, feature};
use syntax::ast;

use super::Checker;
use super::declarations::Declared;
use super::scope::{fallback_slot, precision_slot};
use crate::declarations::DeclarationKind;

impl<'a> Checker<'a, '_> {
    /// Sets the precision of a declaration of type `ty`: the one `written`, or else the default in force.
    #[inline]
    pub(super) fn resolve_precision(
        &mut self,
        qualifiers: &mut Qualifiers,
        written: Option<Precision>,
        ty: Type,
        span: Span,
    ) {
        let ty = self.types.innermost(ty);
        let Some(slot) = precision_slot(ty) else {
            if let Some(precision) = written {
                self.error(
                    Code::Precision,
                    span,
                    format!("{} takes no precision, so it cannot be `{precision}`", self.show(ty)),
                );
            }
            return;
        };
        let precision =
            written.or(self.scopes.precision(slot)).unwrap_or_else(|| self.missing_precision(ty, slot, span));
        self.check_counter_precision(ty, precision, span);
        (qualifiers.precision, qualifiers.precision_is_default) = (Some(precision), written.is_none());
    }

    #[cold]
    fn missing_precision(&mut self, ty: Type, slot: usize, span: Span) -> Precision {
        if let Some(precision) = fallback_slot(ty).and_then(|slot| self.scopes.precision(slot)) {
            return precision;
        }
        let family = self.types.display(if ty.shape().is_some() { Type::FLOAT } else { ty }).to_string();
        self.scopes.set_precision_globally(slot, Precision::High);
        self.error(
            Code::NoPrecision,
            span,
            format!("{} has no precision, and `{family}` has no default", self.show(ty)),
        )
        .help(format!("add `precision mediump {family};` or `precision highp {family};` before this"))
        .tolerable(Code::NoPrecision);
        Precision::High
    }

    #[inline]
    fn check_counter_precision(&mut self, ty: Type, precision: Precision, span: Span) {
        if precision != Precision::High && matches!(ty, Type::Opaque(Opaque { kind: OpaqueKind::AtomicCounter, .. })) {
            self.error(Code::Precision, span, "`atomic_uint` can only be `highp`");
        }
    }

    pub(super) fn default_precision(&mut self, statement: &'a ast::DefaultPrecision<'a>) -> Option<()> {
        let ty = self.existing_type(statement.ty, "a precision statement")?;
        let Some(slot) = precision_slot(ty).filter(|_| matches!(ty, Type::FLOAT | Type::INT | Type::Opaque(_))) else {
            let message = format!("a default precision is for `float`, `int` or an opaque type, not {}", self.show(ty));
            return self.error(Code::Precision, statement.ty.span, message).fail();
        };
        self.check_counter_precision(ty, statement.precision, statement.span);
        let (kind, site, span) = (DeclarationKind::Default, statement.site, statement.span);
        let qualifiers = Qualifiers { precision: Some(statement.precision), ..Qualifiers::default() };
        let id = self.add_declaration(
            Declared { kind, name: "", owner: self.current_function_name(), ty, site, span },
            &qualifiers,
        );
        self.scopes.set_precision(slot, statement.precision, id);
        Some(())
    }

    pub(super) fn predeclare_precisions(&mut self) {
        if self.has(feature::HIGHP_BY_DEFAULT) {
            return self.scopes.set_every_precision(Precision::High);
        }
        let is_fragment = self.language.stage == Stage::Fragment;
        let sampler = Opaque::of(OpaqueKind::Combined);
        let defaults = [
            (Type::FLOAT, (!is_fragment).then_some(Precision::High)),
            (Type::INT, Some(if is_fragment { Precision::Medium } else { Precision::High })),
            (Type::Opaque(sampler), Some(Precision::Low)),
            (Type::Opaque(Opaque { dimension: Dimension::Cube, ..sampler }), Some(Precision::Low)),
            (Type::Opaque(Opaque { dimension: Dimension::External, ..sampler }), Some(Precision::Low)),
            (Type::Opaque(Opaque { dimension: Dimension::ExternalYuv, ..sampler }), Some(Precision::Low)),
            (
                Type::Opaque(Opaque { shadow: true, ..sampler }),
                self.has(feature::LOWP_SHADOW_SAMPLERS).then_some(Precision::Low),
            ),
            (Type::Opaque(Opaque::of(OpaqueKind::AtomicCounter)), Some(Precision::High)),
        ];
        for (ty, precision) in defaults {
            if let (Some(slot), Some(precision)) = (precision_slot(ty), precision) {
                self.scopes.set_precision_globally(slot, precision);
            }
        }
    }
}
