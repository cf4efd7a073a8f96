//! Arrays that may get their size after their uses: per-vertex ones before the stage's layout declaration, and
//! `gl_FragData` and the clip and cull distances, whose highest index sizes them.

use base::{ArrayLength, Code, Qualifiers, Span, Stage, Storage, SystemValue, Type, feature, is_per_vertex};

use rustc_hash::FxHashMap;
use syntax::ast::Site;

use super::Checker;
use super::types::Holds;
use crate::tree::{Expr, ExprKind, VariableId};

/// Sizes that a shader may settle after using the array.
#[derive(Clone, Default)]
pub(super) struct LateSizes {
    /// Of per-vertex inputs in a geometry shader, or outputs in a tessellation control shader.
    pub vertices: Option<u32>,
    /// Clip and cull distances, of the inputs and then of the outputs. 0 means unused.
    distances: [[u32; 2]; 2],
    /// The elements of `gl_FragData`, if the shader reaches past the first without `GL_EXT_draw_buffers`.
    draw_buffers: Option<u32>,
    /// For each array that is declared without a size, what its constant indices need. `None` if it stays without one.
    implicit: FxHashMap<Site, Option<u32>>,
}

/// Indexes [`LateSizes::distances`].
pub(super) type DistanceKind = (usize, usize);

pub(super) fn distance_kind(storage: Storage, system: Option<SystemValue>) -> Option<DistanceKind> {
    let which = [SystemValue::ClipDistance, SystemValue::CullDistance].iter().position(|&it| Some(it) == system)?;
    Some((usize::from(storage == Storage::Output), which))
}

impl<'a> Checker<'a, '_> {
    /// Which distances `array` is, if it is `gl_ClipDistance` or `gl_CullDistance`.
    pub(super) fn distance_kind(&self, array: &Expr<'a>) -> Option<DistanceKind> {
        let qualifiers = match array.kind {
            ExprKind::Variable(id) => &self.variables[id].qualifiers,
            ExprKind::Member(&Expr { ty: Type::Struct(id), .. }, index) => {
                &self.types[id].members[index as usize].qualifiers
            }
            _ => return None,
        };
        distance_kind(self.storage_of(array)?, qualifiers.system)
    }

    /// The declaration of `array`, if its indices have yet to give it a size.
    pub(super) fn awaiting_size(&self, array: &Expr<'a>) -> Option<Site> {
        match array.kind {
            ExprKind::Variable(id) => self.implicitly_sized.get(&id).copied(),
            ExprKind::Member(&Expr { ty: Type::Struct(id), .. }, index) => {
                self.implicitly_sized_members.get(&self.types[id].members[index as usize].span).copied()
            }
            _ => None,
        }
    }

    pub(super) fn note_index_of_unsized(&mut self, array: &Expr<'a>, index: u32, span: Span) -> Option<()> {
        if let Some(site) = self.awaiting_size(array)
            && let Some(Some(size)) = self.found_sizes.implicit.get_mut(&site)
        {
            *size = index.saturating_add(1).max(*size);
        }
        self.distance_kind(array).map_or(Some(()), |kind| self.need_distances(kind, index.saturating_add(1), span))
    }

    /// The type of a variable without an initialiser, and whether its indices have yet to give it a size.
    pub(super) fn with_implicit_size(&mut self, ty: Type, site: Site, span: Span, what: &str) -> Option<(Type, bool)> {
        let Some((element, ArrayLength::Runtime)) =
            self.as_array(ty).filter(|_| self.has(feature::IMPLICIT_ARRAY_SIZES) || self.may_stay_unsized(ty))
        else {
            return Some((self.require_sized(ty, span, what)?, false));
        };
        self.require_sized(element, span, what)?;
        if let Some(&Some(size)) = self.known_sizes.as_ref().and_then(|known| known.implicit.get(&site)) {
            return Some((self.array_type(element, ArrayLength::Fixed(size), span)?, false));
        }
        self.found_sizes.implicit.insert(site, Some(1));
        self.has_late_use = true;
        Some((ty, true))
    }

    fn may_stay_unsized(&self, array: Type) -> bool {
        let is_plain_resource =
            |element: Type| element.opaque().is_some() || matches!(element, Type::Struct(_)) && self.is_block(element);
        self.has(feature::UNSIZED_RESOURCE_ARRAYS) && self.types.child(array, 0).is_some_and(is_plain_resource)
    }

    /// An index that is not constant leaves the size of an array of resources to the pipeline, if that is allowed.
    pub(super) fn leave_unsized(&mut self, id: VariableId) -> Option<()> {
        let site = self.implicitly_sized.get(&id).filter(|_| self.may_stay_unsized(self.variables[id].ty))?;
        self.found_sizes.implicit.insert(*site, None);
        Some(())
    }

    /// OpenGL ES 3 gives a 1.00 shader all its draw buffers. Says whether `array` is `gl_FragData` and can grow so.
    #[cold]
    pub(super) fn grow_frag_data(&mut self, array: &Expr<'a>, index: i64) -> bool {
        let is_frag_data = matches!(array.kind, ExprKind::Variable(id) if self.variables[id].name == "gl_FragData");
        let fits = is_frag_data && (0..self.options.limits.max_draw_buffers.into()).contains(&index);
        if fits {
            self.found_sizes.draw_buffers = self.found_sizes.draw_buffers.max(Some(index as u32 + 1));
            self.has_late_use = true;
        }
        fits
    }

    pub(super) fn need_distances(&mut self, (side, which): DistanceKind, count: u32, span: Span) -> Option<()> {
        let limits = self.options.limits;
        let mut counts = self.found_sizes.distances[side];
        counts[which] = counts[which].max(count);
        let [clip, cull] = counts.map(i64::from);
        let needs = [
            ("clip", clip, limits.max_clip_distances),
            ("cull", cull, limits.max_cull_distances),
            ("clip and cull", clip + cull, limits.max_combined_clip_and_cull_distances),
        ];
        if let Some((what, needed, limit)) = needs.into_iter().find(|&(_, needed, limit)| needed > limit.into()) {
            return self
                .error(Code::ResourceLimit, span, format!("there can be {limit} {what} distances, not {needed}"))
                .fail();
        }
        self.found_sizes.distances[side] = counts;
        Some(())
    }

    /// The type of a builtin, with the sizes that the first walk found. A block loses the distances that are unused.
    pub(super) fn with_late_sizes(&mut self, ty: Type, storage: Storage, qualifiers: &Qualifiers) -> Type {
        let (Some(known), Some((element, length))) = (&self.known_sizes, self.as_array(ty)) else { return ty };
        let (distances, draw_buffers) = (known.distances, known.draw_buffers);
        if let Some((side, which)) = distance_kind(storage, qualifiers.system) {
            return self.types.array(element, ArrayLength::Fixed(distances[side][which].max(1)));
        }
        if let (Some(count), Some(_)) = (draw_buffers, qualifiers.layout.location) {
            return self.types.array(element, ArrayLength::Fixed(count));
        }
        let Type::Struct(id) = element else { return ty };
        let mut definition = self.types[id].clone();
        let may_shrink = definition.members.iter().any(|member| member.ty.shape().is_some());
        definition.members.retain_mut(|member| {
            member.ty = self.with_late_sizes(member.ty, storage, &member.qualifiers);
            let kind = distance_kind(storage, member.qualifiers.system);
            !may_shrink || kind.is_none_or(|(side, which)| distances[side][which] > 0)
        });
        let block = Type::Struct(self.add_struct(definition));
        self.types.array(block, self.vertex_count(storage).map_or(length, ArrayLength::Fixed))
    }

    /// Holds the sizes of per-vertex arrays to the layout that was declared after them.
    pub(super) fn check_earlier_vertex_counts(&mut self) {
        for id in self.variables.ids() {
            let crate::tree::Variable { storage, qualifiers, ty, span, .. } = self.variables[id];
            if is_per_vertex(self.language.stage, storage, &qualifiers)
                && let Some((ty, _)) = self.with_vertex_count(storage, &qualifiers, ty, span)
            {
                self.has_late_use |= self.variables[id].is_used && ty != self.variables[id].ty;
                self.variables[id].ty = ty;
            }
        }
    }

    /// What a second walk needs to know, if there must be one.
    pub(super) fn late_sizes(&self) -> Option<LateSizes> {
        let is_unsized = |variable: &crate::tree::Variable<'_>| {
            matches!(variable.storage, Storage::Input | Storage::Output)
                && self.holds(variable.ty).contains(Holds::UNSIZED_ARRAY)
        };
        let storage = if self.language.stage == Stage::Geometry { Storage::Input } else { Storage::Output };
        (self.has_late_use || self.variables.iter().any(is_unsized))
            .then(|| LateSizes { vertices: self.vertex_count(storage), ..self.found_sizes.clone() })
    }
}
