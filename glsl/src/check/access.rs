//! Selecting from a value: members, swizzles, indices and lengths.

use base::{ArrayLength, Code, OpaqueKind, Span, Stage, Storage, Type, feature};
use syntax::ast::{self, Identifier};

use super::Checker;
use super::scope::most_similar;
use crate::tree::{Expr, ExprKind};

const LANE_NAMES: [&[u8; 4]; 3] = [b"xyzw", b"rgba", b"stpq"];

/// For each letter, its set times four plus its lane.
const LANES: [u8; 256] = {
    let (mut table, mut index) = ([u8::MAX; 256], 0);
    while index < 12 {
        table[LANE_NAMES[index / 4][index % 4] as usize] = index as u8;
        index += 1;
    }
    table
};

impl<'a> Checker<'a, '_> {
    pub(super) fn field(&mut self, base: &'a Expr<'a>, field: Identifier, span: Span) -> Option<&'a Expr<'a>> {
        let name = self.name(field);
        match base.ty {
            Type::Numeric(shape) if shape.is_vector() || shape.is_scalar() && self.has(feature::SCALAR_SWIZZLES) => {
                self.swizzle(base, shape.rows, field, span)
            }
            ty if let Some(rows) = self.types.long_lanes(ty) => self.swizzle(base, rows, field, span),
            Type::Struct(_) if self.is_reference(base.ty) => {
                let block = self.dereference(base)?;
                self.field(block, field, span)
            }
            Type::Struct(id) if Some(id) != self.yuv_standard => {
                let Some(index) = self.members.get(&(id, field.symbol)).copied() else {
                    return self.builtin_member(base, id, field, span);
                };
                self.member_of(base, index, span)
            }
            ty => {
                let help = match ty {
                    Type::Array(_) if name == "length" => Some("write `.length()`".to_owned()),
                    Type::Array(_) => Some("index the array first".to_owned()),
                    Type::Numeric(shape) if shape.is_matrix() => Some("select a column first, as in `m[0]`".to_owned()),
                    Type::Numeric(shape) if (2..=4).contains(&name.len()) => {
                        Some(format!("write `{}(...)`", base::Shape { rows: name.len() as u8, ..shape }))
                    }
                    _ => None,
                };
                self.error(Code::Member, field.span, format!("{} has no member `{name}`", self.show(ty)))
                    .help_if(help)
                    .fail()
            }
        }
    }

    /// A member that the source did not declare.
    fn builtin_member(
        &mut self,
        base: &'a Expr<'a>,
        id: base::StructId,
        field: Identifier,
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        let (name, members) = (self.name(field), &self.types[id].members);
        let Some(index) = members.iter().position(|member| member.name == name) else {
            let similar = most_similar(name, members.iter().map(|member| member.name.as_str()));
            let help = similar.map(|similar| format!("did you mean `{similar}`?")).or_else(|| self.way_to_member(name));
            let message = format!("{} has no member `{name}`", self.show(base.ty));
            return self.error(Code::Member, field.span, message).help_if(help).fail();
        };
        if let Some(feature) = self.member_feature(name) {
            self.uses(feature, field.span);
        }
        self.member_of(base, index as u32, span)
    }

    pub(super) fn member_of(&mut self, base: &'a Expr<'a>, index: u32, span: Span) -> Option<&'a Expr<'a>> {
        let ty = self.types.child(base.ty, index).filter(|&ty| ty != Type::Error)?;
        let constant = base.constant.map(|lanes| {
            &lanes[self.types.scalars_before(base.ty, index) as usize..][..self.types.scalar_count(ty) as usize]
        });
        Some(self.node(ExprKind::Member(base, index), ty, span, constant))
    }

    fn swizzle(&mut self, base: &'a Expr<'a>, rows: u8, field: Identifier, span: Span) -> Option<&'a Expr<'a>> {
        let name = self.name(field);
        let letters = name.as_bytes();
        let set = LANES[usize::from(letters[0])] / 4;
        let mut lanes = [0; 4];
        let mut is_valid = letters.len() <= 4;
        for (lane, &letter) in lanes.iter_mut().zip(letters) {
            let code = LANES[usize::from(letter)];
            *lane = code % 4;
            is_valid &= code != u8::MAX && code / 4 == set && *lane < rows;
        }
        if !is_valid {
            return self.invalid_swizzle(base.ty, rows, field);
        }
        let picked = &lanes[..letters.len()];
        let Type::Numeric(shape) = base.ty else { return self.long_swizzle(base, picked, span) };
        if let (Some(parts), &[lane]) = (self.workgroup_size_parts(base), picked) {
            return Some(self.arena.alloc(Expr {
                span,
                precision: base.precision.clone(),
                ..*parts[usize::from(lane)]
            }));
        }
        let constant =
            base.constant.map(|all| &*self.arena.alloc_slice_fill_iter(picked.iter().map(|&it| all[it as usize])));
        Some(self.node(ExprKind::Swizzle(base, lanes), Type::vector(shape.scalar, picked.len() as u8), span, constant))
    }

    #[cold]
    fn invalid_swizzle<T>(&mut self, ty: Type, rows: u8, field: Identifier) -> Option<T> {
        let (name, ty) = (self.name(field), self.show(ty));
        let codes: Vec<u8> = name.bytes().map(|letter| LANES[usize::from(letter)]).collect();
        let message = if codes.contains(&u8::MAX) {
            format!("{ty} has no member `{name}`")
        } else if let Some(at) = codes.iter().position(|code| code % 4 >= rows) {
            format!("{ty} has no component `{}`", &name[at..=at])
        } else if codes.len() > 4 {
            format!("`{name}` selects more than four components")
        } else {
            format!("`{name}` mixes the letters of `xyzw`, `rgba` and `stpq`")
        };
        self.error(Code::Member, field.span, message).fail()
    }

    pub(super) fn index(
        &mut self,
        base: &'a ast::Expr<'a>,
        index: &'a ast::Expr<'a>,
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        let base = self.place(base);
        let earlier_uses = self.non_uniform_uses;
        let (index, base) = (self.value(index)?, base?);
        if self.is_reference(base.ty) {
            return self.read(base).and_then(|base| self.reference_arithmetic(base::BinaryOp::Add, base, index, span));
        }
        let index = self.scalar_from_long(index, base::Scalar::U32);
        if self.is_long_vector(base.ty) {
            return self.long_index(base, index, span);
        }
        if self.non_uniform_uses > earlier_uses && self.is_resource(base.ty) {
            self.mark_non_uniform(base);
        }
        let Some(ty) = self.types.child(base.ty, 0).filter(|_| !matches!(base.ty, Type::Struct(_))) else {
            let message = format!("only an array, vector or matrix can be indexed, not {}", self.show(base.ty));
            return self.error(Code::Index, base.span, message).fail();
        };
        let Some(scalar) = index.ty.shape().filter(|it| it.is_scalar() && it.scalar.is_int()).map(|it| it.scalar)
        else {
            let help = (index.ty == Type::FLOAT).then_some("convert it with `int(...)`");
            let message = format!("an index must be an integer, not {}", self.show(index.ty));
            return self.error(Code::Index, index.span, message).help_if(help).fail();
        };
        let mut constant = None;
        match index.constant {
            Some(lanes) => {
                let at = scalar.lane_to_int(lanes[0]);
                self.check_bounds(base, at, index.span)?;
                let size = self.types.scalar_count(ty) as usize;
                constant = base.constant.map(|lanes| &lanes[at as usize * size..][..size]);
            }
            None => self.check_dynamic_index(base, index.span)?,
        }
        Some(self.node(ExprKind::Index(base, index), ty, span, constant))
    }

    pub(super) fn check_bounds(&mut self, base: &'a Expr<'a>, at: i64, span: Span) -> Option<()> {
        let count = match self.as_array(base.ty) {
            Some((_, length)) if length.is_specialized() => None,
            Some((_, ArrayLength::Runtime)) if at >= 0 => return self.note_index_of_unsized(base, at as u32, span),
            _ => self.types.child_count(base.ty),
        };
        if at < 0 || count.is_some_and(|count| at >= count.into()) && !self.grow_frag_data(base, at) {
            return self.error(Code::Index, span, format!("the index {at} is outside {}", self.show(base.ty))).fail();
        }
        Some(())
    }

    fn check_dynamic_index(&mut self, base: &'a Expr<'a>, span: Span) -> Option<()> {
        // Swizzles can be chained without end, but an index of one ends the chain, so this walk is made once.
        let Some(id) = base.root_variable() else { return Some(()) };
        self.variables[id].is_indexed_dynamically = true;
        let Some((_, length)) = self.as_array(base.ty) else { return Some(()) };
        let (storage, is_builtin) = (self.variables[id].storage, self.variables[id].is_builtin());
        if length == ArrayLength::Runtime && self.awaiting_size(base).is_some() {
            let resources = Some(id).filter(|_| matches!(base.kind, ExprKind::Variable(_)));
            return resources.and_then(|id| self.leave_unsized(id)).or_else(|| self.index_of_unsized_is_dynamic(span));
        }
        let newer = feature::GPU_SHADER_5;
        let what = match self.types.innermost(base.ty) {
            Type::Opaque(opaque) => match opaque.kind {
                OpaqueKind::Image => "an array of images",
                OpaqueKind::AtomicCounter => return Some(()),
                _ if self.has(feature::UNCHECKED_SAMPLER_INDICES) => return Some(()),
                _ => return self.require(newer, span, "an index that is not constant into an array of samplers"),
            },
            _ if storage == Storage::UniformBlock && self.is_block(base.ty) => {
                return self.require(newer, span, "an index that is not constant into an array of uniform blocks");
            }
            _ if storage == Storage::Buffer && self.is_block(base.ty) => "an array of buffer blocks",
            _ if (storage, self.language.stage) == (Storage::Output, Stage::Fragment) && !is_builtin => {
                "an array of fragment outputs"
            }
            _ if length == ArrayLength::Runtime && self.distance_kind(base).is_some() => {
                return self.index_of_unsized_is_dynamic(span);
            }
            _ => return Some(()),
        };
        if self.has(feature::ANY_DYNAMIC_INDEX) {
            return Some(());
        }
        self.error(Code::Index, span, format!("the index into {what} must be a constant expression")).fail()
    }

    fn index_of_unsized_is_dynamic(&mut self, span: Span) -> Option<()> {
        self.error(Code::Index, span, "this array has no size yet, so its index must be constant")
            .help("redeclare it with a size")
            .fail()
    }

    pub(super) fn length(&mut self, base: &'a ast::Expr<'a>, span: Span) -> Option<&'a Expr<'a>> {
        let base = self.place(base)?;
        self.require(feature::ARRAY_VALUES, span, "`.length()`")?;
        if let (Type::Numeric(_), Some(count)) = (base.ty, self.types.child_count(base.ty))
            && self.has(feature::VECTOR_LENGTH)
        {
            return Some(self.literal(Type::INT, count, span));
        }
        let Some((_, length)) = self.as_array(base.ty) else {
            let help = base.ty.as_vector().map(|_| "for the magnitude of a vector, write `length(v)`");
            let message = format!("only an array has `.length()`, not {}", self.show(base.ty));
            return self.error(Code::Member, span, message).help_if(help).fail();
        };
        match length {
            ArrayLength::Fixed(count) => Some(self.literal(Type::INT, count, span)),
            ArrayLength::Runtime
                if self.storage_of(base) != Some(Storage::Buffer) || self.awaiting_size(base).is_some() =>
            {
                self.still_unsized(base.span)
            }
            ArrayLength::Runtime if base.root_variable().is_some_and(|id| self.variables[id].is_referenced()) => {
                self.error(Code::Array, span, "a buffer that a reference points to has no known length").fail()
            }
            _ => Some(self.node(ExprKind::Length(base), Type::INT, span, None)),
        }
    }

    #[cold]
    pub(super) fn still_unsized<T>(&mut self, span: Span) -> Option<T> {
        self.error(Code::Array, span, "the size of this array is not known here")
            .help("declare its size, or the stage's `layout` that sets it, before this")
            .fail()
    }

    pub(super) fn storage_of(&self, expr: &Expr<'a>) -> Option<Storage> {
        expr.root_variable().map(|id| self.variables[id].storage)
    }
}
