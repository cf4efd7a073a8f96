//! What may be read, and what may be written.

use base::{ArrayLength, Code, MemoryAccess, Storage, SystemValue, Type, feature};

use super::Checker;
use crate::tree::{Expr, ExprKind, VariableId};

/// An expression, what it selects from, what that selects from, and so on.
pub(super) fn selection_path<'a>(expr: &'a Expr<'a>) -> impl Iterator<Item = &'a Expr<'a>> {
    std::iter::successors(Some(expr), |expr| match expr.kind {
        ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => Some(base),
        _ => None,
    })
}

impl<'a> Checker<'a, '_> {
    /// The memory qualifiers of the image or buffer variable that `expr` selects from.
    pub(super) fn memory_of(&self, expr: &'a Expr<'a>) -> MemoryAccess {
        let qualifiers = selection_path(expr).map(|step| match step.kind {
            ExprKind::Variable(id) => self.variables[id].qualifiers.memory,
            ExprKind::Member(&Expr { ty: Type::Struct(id), .. }, index) => {
                self.types[id].members[index as usize].qualifiers.memory
            }
            _ => MemoryAccess::empty(),
        });
        qualifiers.collect()
    }

    /// The name of the variable, or of the member of a nameless block, that `expr` selects from.
    #[cold]
    fn root_name(&self, expr: &'a Expr<'a>) -> String {
        let names = selection_path(expr).filter_map(|step| match step.kind {
            ExprKind::Variable(id) => Some(self.variables[id].name),
            ExprKind::Member(&Expr { ty: Type::Struct(id), .. }, index) => {
                Some(&self.types[id].members[index as usize].name)
            }
            _ => None,
        });
        names.filter(|name| !name.is_empty()).last().unwrap_or_default().to_owned()
    }

    /// Reports `target` unless `action`, such as "assign to", may write it.
    pub(super) fn check_writable(&mut self, target: &'a Expr<'a>, action: &str) -> Option<()> {
        let mut root = target;
        let mut outermost_index = None;
        for step in selection_path(target) {
            match step.kind {
                ExprKind::Swizzle(_, lanes) => {
                    let picked = &lanes[..step.ty.shape()?.rows.into()];
                    if picked.iter().fold(0u8, |seen, lane| seen | 1 << lane).count_ones() != picked.len() as u32 {
                        let message = format!("cannot {action} a swizzle that repeats a component");
                        return self.error(Code::NotWritable, step.span, message).fail();
                    }
                }
                ExprKind::Index(&Expr { kind: ExprKind::Variable(_), .. }, index) => outermost_index = Some(index),
                _ => {}
            }
            root = step;
        }
        let ExprKind::Variable(id) = root.kind else {
            let message = format!("cannot {action} this, as it is not a variable or a part of one");
            return self.error(Code::NotWritable, target.span, message).fail();
        };
        let variable = &self.variables[id];
        let reason = match variable.storage {
            _ if self.facts[id].is_const => "it is `const`",
            Storage::Input => "it is an input",
            Storage::Uniform | Storage::UniformBlock | Storage::PushConstant => "it is a uniform",
            Storage::Buffer if self.memory_of(target).contains(MemoryAccess::READONLY) => "it is `readonly`",
            Storage::Buffer if variable.is_pixel_local() => {
                self.pixel_local.write = Some(target.span);
                return Some(());
            }
            _ if self.types.contains_opaque(target.ty) => "it is or holds an opaque value",
            Storage::Output => return self.check_output_write(target, id, outermost_index),
            _ => return Some(()),
        };
        let declared = variable.span;
        self.error(Code::NotWritable, target.span, format!("cannot {action} `{}`: {reason}", self.root_name(target)))
            .label(declared, "declared here")
            .fail()
    }

    fn check_output_write(&mut self, target: &'a Expr<'a>, id: VariableId, vertex: Option<&Expr<'a>>) -> Option<()> {
        let variable = &self.variables[id];
        if variable.qualifiers.system == Some(SystemValue::FragDepth) {
            self.depth_write = Some(target.span);
        }
        if variable.qualifiers.system.is_none() {
            self.pixel_local.colour_write = Some(target.span);
        }
        let is_own = |index: &Expr<'a>| match index.kind {
            ExprKind::Variable(id) => self.variables[id].qualifiers.system == Some(SystemValue::InvocationId),
            _ => false,
        };
        if base::is_per_vertex(self.language.stage, variable.storage, &variable.qualifiers)
            && !vertex.is_some_and(is_own)
        {
            let name = variable.name;
            return self
                .error(
                    Code::NotWritable,
                    target.span,
                    format!("an invocation can write only its own vertex of `{name}`"),
                )
                .help(format!("write `{name}[gl_InvocationID]`"))
                .fail();
        }
        Some(())
    }

    /// The target of `+=` and the like is read too. Where that is allowed, a buffer stops being `writeonly`.
    pub(super) fn read_to_update(&mut self, target: &'a Expr<'a>) -> Option<&'a Expr<'a>> {
        if self.has_write_only && self.has(feature::UPDATED_WRITE_ONLY_BUFFERS) {
            for step in selection_path(target) {
                let qualifiers = match step.kind {
                    ExprKind::Variable(id) => &mut self.variables[id].qualifiers,
                    ExprKind::Member(&Expr { ty: Type::Struct(id), .. }, index) => {
                        &mut self.types[id].members[index as usize].qualifiers
                    }
                    _ => continue,
                };
                qualifiers.memory.remove(MemoryAccess::WRITEONLY);
            }
        }
        self.read(target)
    }

    /// The rules for reading an aggregate or a buffer variable as a whole.
    pub(super) fn check_readable(&mut self, expr: &'a Expr<'a>) -> Option<()> {
        self.check_whole(expr)?;
        if self.has_write_only
            && !self.types.contains_opaque(expr.ty)
            && self.memory_of(expr).contains(MemoryAccess::WRITEONLY)
        {
            let message = format!("cannot read `{}`: it is `writeonly`", self.root_name(expr));
            return self.error(Code::NotReadable, expr.span, message).fail();
        }
        Some(())
    }

    /// Blocks and arrays without a size are not values.
    #[inline]
    pub(super) fn check_whole(&mut self, expr: &'a Expr<'a>) -> Option<()> {
        if !matches!(expr.ty, Type::Array(_) | Type::Struct(_)) {
            return Some(());
        }
        if self.is_block(expr.ty) {
            return self
                .error(Code::TypeMismatch, expr.span, "a block is not a value")
                .help("select one of its members")
                .fail();
        }
        match self.as_array(expr.ty) {
            Some((_, ArrayLength::Runtime)) if self.storage_of(expr) == Some(Storage::Buffer) => {
                self.error(Code::Array, expr.span, "an array that its buffer sizes cannot be used as a whole").fail()
            }
            Some((_, ArrayLength::Runtime)) => self.still_unsized(expr.span),
            _ => Some(()),
        }
    }
}
