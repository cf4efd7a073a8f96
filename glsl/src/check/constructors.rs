//! Constructors of every type.

use base::{ArrayLength, Code, Opaque, OpaqueKind, Shape, Span, Type, feature};

use super::Checker;
use super::constants::{all_constant, numeric_constant};
use super::report::counted;
use crate::tree::{Expr, ExprKind};

impl<'a> Checker<'a, '_> {
    pub(super) fn construct(
        &mut self,
        ty: Type,
        arguments: &'a mut [&'a Expr<'a>],
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        for argument in &*arguments {
            self.read(argument)?;
        }
        match ty {
            Type::Numeric(_)
                if let [only] = *arguments
                    && self.is_reference(only.ty)
                    && ty == base::VectorType::LONG.into() =>
            {
                self.require(feature::REFERENCES_AS_VECTORS, span, "a `uvec2` made from a reference")?;
                self.halves_of(only, base::Scalar::U32)
            }
            _ if self.has(feature::LONG_INTEGERS)
                && self.lanes_of_type(ty).is_some()
                && arguments.iter().map(|it| it.ty).chain([ty]).any(|ty| self.is_long_vector(ty)) =>
            {
                self.construct_by_lanes(ty, arguments, span)
            }
            Type::Struct(_) if self.types.is_64_bit(ty) => self.construct_64_bits(ty, arguments, span),
            Type::Numeric(shape) => {
                arguments.iter_mut().for_each(|argument| *argument = self.scalar_from_long(argument, shape.scalar));
                self.check_numeric_arguments(shape, arguments, span)?;
                Some(self.numeric_construction(shape, arguments, span))
            }
            Type::Array(_) | Type::Struct(_) => self.aggregate_construction(ty, arguments, span),
            Type::Opaque(opaque) if opaque.kind == OpaqueKind::Combined && self.is_vulkan() => {
                self.combined_sampler(opaque, arguments, span)
            }
            _ => self.error(Code::Constructor, span, format!("{} has no constructor", self.show(ty))).fail(),
        }
    }

    pub(super) fn numeric_construction(&self, shape: Shape, arguments: &'a [&'a Expr<'a>], span: Span) -> &'a Expr<'a> {
        let constant = all_constant(arguments).then(|| {
            self.keep(&builtins::fold_construct(shape, arguments.iter().filter_map(|it| numeric_constant(it))))
        });
        self.node(ExprKind::Construct(arguments), Type::Numeric(shape), span, constant)
    }

    fn check_numeric_arguments(&mut self, shape: Shape, arguments: &[&'a Expr<'a>], span: Span) -> Option<()> {
        let (wanted, mut given) = (shape.scalar_count(), 0);
        for argument in arguments {
            let problem = match argument.ty.shape() {
                None => format!("`{shape}` cannot be made from {}", self.show(argument.ty)),
                Some(_) if given >= wanted => format!("`{shape}` is complete without this argument"),
                Some(part) if part.is_matrix() && shape.is_matrix() => match arguments.len() {
                    1 => return Some(()),
                    _ => "a matrix made from a matrix cannot have other arguments".to_owned(),
                },
                Some(part) => {
                    given += part.scalar_count();
                    continue;
                }
            };
            return self.error(Code::Constructor, argument.span, problem).fail();
        }
        if given < wanted && given != 1 {
            let message = format!("`{shape}` needs {}, but the arguments have {given}", counted(wanted, "component"));
            return self.error(Code::Constructor, span, message).fail();
        }
        Some(())
    }

    pub(super) fn aggregate_construction(
        &mut self,
        mut ty: Type,
        arguments: &'a mut [&'a Expr<'a>],
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        if let Some((element, length)) = self.as_array(ty) {
            self.require(feature::ARRAY_VALUES, span, "array constructors")?;
            let Some(first) = arguments.first() else {
                return self.error(Code::Constructor, span, "an array constructor needs at least one argument").fail();
            };
            let element = self.fill_sizes(element, first.ty, span)?;
            let length =
                if length == ArrayLength::Runtime { ArrayLength::Fixed(arguments.len() as u32) } else { length };
            ty = self.array_type(element, length, span)?;
        }
        // 1.00 can pass an array to a constructor, although it cannot copy one otherwise.
        if self.has(feature::ARRAY_VALUES) || self.types.contains_opaque(ty) {
            self.check_copyable(ty, span, "constructed")?;
        }
        let wanted = self.types.child_count(ty)? as usize;
        if wanted != arguments.len() {
            let owner = format!("the constructor of {}", self.show(ty));
            return self.wrong_count(Code::Constructor, span, &owner, [wanted, arguments.len()]);
        }
        for (index, argument) in (0..).zip(arguments.iter_mut()) {
            let part = self.types.child(ty, index)?;
            *argument = self.coerce(argument, part, format_args!("argument {} of this constructor", index + 1))?;
        }
        let mut constant = None;
        if all_constant(arguments) {
            let scalars = self.types.scalar_count(ty);
            self.spend_on_constant(scalars, span)?;
            let mut lanes = bumpalo::collections::Vec::with_capacity_in(scalars as usize, self.arena);
            arguments.iter().flat_map(|argument| argument.constant).for_each(|part| lanes.extend_from_slice_copy(part));
            constant = Some(lanes.into_bump_slice());
        }
        Some(self.node(ExprKind::Construct(arguments), ty, span, constant))
    }

    /// Vulkan's `sampler2D(texture, sampler)`.
    fn combined_sampler(
        &mut self,
        combined: Opaque,
        arguments: &'a [&'a Expr<'a>],
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        let texture = Opaque { kind: OpaqueKind::Texture, shadow: false, ..combined };
        let is_sampler = |ty: Type| ty.opaque().is_some_and(|opaque| opaque.kind == OpaqueKind::Sampler);
        if !matches!(arguments, [first, second] if first.ty == Type::Opaque(texture) && is_sampler(second.ty)) {
            let message = format!("`{combined}` is made from a `{texture}` and a `sampler` or `samplerShadow`");
            return self.error(Code::Constructor, span, message).fail();
        }
        Some(self.node(ExprKind::Construct(arguments), Type::Opaque(combined), span, None))
    }
}
