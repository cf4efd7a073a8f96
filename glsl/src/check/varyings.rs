//! Inputs and outputs: which qualifiers and types each stage allows, their sizes and their locations.

use std::ops::Range;

use base::{
    ArrayLength, Code, Interpolation, Layout, Qualifiers, Scalar, Span, Stage, Storage, Type, feature, is_per_vertex,
};
use syntax::ast::QualifierWord as Word;

use super::Checker;
use super::layout::{Items, Key};
use super::qualifiers::{Words, Written};
use super::report::counted;
use super::types::Holds;
use super::variables::Shared;
use crate::claims::Space;
use crate::link::location_limit;

/// What to call an input or output of `stage` in a message.
fn varying_name(stage: Stage, storage: Storage) -> &'static str {
    let names = match stage {
        Stage::Vertex => ["a vertex input", "a vertex output"],
        Stage::TessControl => ["a tessellation control input", "a tessellation control output"],
        Stage::TessEvaluation => ["a tessellation evaluation input", "a tessellation evaluation output"],
        Stage::Geometry => ["a geometry input", "a geometry output"],
        Stage::Fragment => ["a fragment input", "a fragment output"],
        Stage::Compute => ["a compute input", "a compute output"],
        other => unreachable!("no names for the {other} stage"),
    };
    names[usize::from(storage == Storage::Output)]
}

impl<'a> Checker<'a, '_> {
    /// Whether the other side of this interface is the application and not another stage.
    pub(super) fn faces_application(&self, storage: Storage) -> bool {
        matches!((self.language.stage, storage), (Stage::Vertex, Storage::Input) | (Stage::Fragment, Storage::Output))
    }

    pub(super) fn can_be_invariant(&self, storage: Storage) -> bool {
        storage == Storage::Output
            || storage == Storage::Input && self.has(feature::INVARIANT_INPUTS) && !self.faces_application(storage)
    }

    pub(super) fn patch_word(&self, storage: Storage) -> Words {
        let interface = (self.language.stage, storage);
        Words::of(&[Word::Patch])
            .when(matches!(interface, (Stage::TessControl, Storage::Output) | (Stage::TessEvaluation, Storage::Input)))
    }

    /// The qualifiers that an input or output may have besides its storage.
    pub(super) fn varying_words(&self, storage: Storage, is_patch: bool) -> Words {
        let interpolated =
            Words::INTERPOLATION.and(Words::SAMPLING).when(!self.faces_application(storage) && !is_patch);
        let invariant = Words::of(&[Word::Invariant]).when(self.can_be_invariant(storage));
        Words::COMMON.and(Words::LAYOUT).and(interpolated).and(invariant).and(self.patch_word(storage).when(is_patch))
    }

    pub(super) fn qualify_varying(&mut self, shared: &mut Shared<'a>) {
        let (written, storage, stage) = (shared.written, shared.storage, self.language.stage);
        let is_patch = written.words.meets(self.patch_word(storage));
        let what = if is_patch { "a `patch` variable" } else { varying_name(stage, storage) };
        self.allow_only(&written, self.varying_words(storage, is_patch).and(Words::STORAGE), what);
        shared.qualifiers.patch = is_patch;
        if written.words.meets(Words::LAYOUT) || written.has(Word::InOut) {
            let items = self.varying_layout(&written, storage);
            shared.qualifiers.layout = items.resolve();
            if written.has(Word::InOut) {
                self.qualify_fetched(shared, items.get(Key::NonCoherent).is_none());
            }
        }
    }

    /// An `inout` output starts as what its attachment holds.
    fn qualify_fetched(&mut self, shared: &mut Shared<'a>, is_coherent: bool) {
        let (span, qualifiers) = (shared.written.span_of(Words::DIRECTION), &mut shared.qualifiers);
        qualifiers.layout.input_attachment = Some(qualifiers.layout.location.unwrap_or(0));
        if is_coherent {
            qualifiers.memory = base::MemoryAccess::COHERENT;
            self.require(
                feature::with(base::Extension::FramebufferFetch),
                span,
                "an `inout` output without `layout(noncoherent)`",
            );
        }
    }

    pub(super) fn varying_layout(&mut self, written: &Written<'a>, storage: Storage) -> Items<'a> {
        let is_color = (self.language.stage, storage) == (Stage::Fragment, Storage::Output);
        let keys = match is_color {
            true if written.has(Word::InOut) => &[Key::Location, Key::NonCoherent, Key::Yuv][..],
            true => &[Key::Location, Key::Component, Key::Index, Key::Yuv],
            false => &[Key::Location, Key::Component],
        };
        let items = self.layout_items(written, keys, varying_name(self.language.stage, storage));
        self.note_yuv_output(&items);
        match (items.get(Key::Location), items.get(Key::Index)) {
            (Some(location), _) if !self.faces_application(storage) => {
                self.require(feature::VARYING_LOCATIONS, location.span, "a `location` between two stages");
            }
            (None, Some(index)) => drop(self.error(Code::Layout, index.span, "`index` needs a `location` beside it")),
            (_, Some(index)) if index.value > 1 => drop(self.error(Code::Layout, index.span, "`index` must be 0 or 1")),
            _ => {}
        }
        items
    }

    /// Checks an input or output that is not a block, and gives its type with the per-vertex size filled in.
    pub(super) fn varying(&mut self, storage: Storage, qualifiers: &Qualifiers, ty: Type, span: Span) -> Option<Type> {
        let (ty, vertex) = self.with_vertex_count(storage, qualifiers, ty, span)?;
        if let Some(problem) = self.varying_form_problem(storage, vertex) {
            let what = varying_name(self.language.stage, storage);
            self.error(Code::Interface, span, format!("{what} cannot be {problem}"));
        } else {
            self.check_varying_scalars(storage, qualifiers, vertex, span);
        }
        self.claim_locations(storage, &qualifiers.layout, vertex, span);
        Some(ty)
    }

    fn varying_form_problem(&self, storage: Storage, ty: Type) -> Option<&'static str> {
        let (element, is_array) = self.as_array(ty).map_or((ty, false), |(element, _)| (element, true));
        let faces_application = self.faces_application(storage);
        let (may_nest, only_floats) = (self.has(feature::NESTED_VARYINGS), !self.has(feature::NON_FLOAT_VARYINGS));
        match if may_nest { self.types.innermost(element) } else { element } {
            _ if self.holds(ty).contains(Holds::LONG) => None,
            _ if is_array && faces_application && storage == Storage::Input && !may_nest => Some("an array"),
            Type::Array(_) => Some("an array of arrays"),
            Type::Struct(_) if faces_application || only_floats => Some("a struct"),
            Type::Struct(_) if may_nest => None,
            Type::Struct(_) if is_array => Some("an array of structs"),
            Type::Struct(_) if self.holds(element).contains(Holds::ARRAY) => Some("a struct that holds an array"),
            Type::Struct(_) if self.holds(element).contains(Holds::NESTED_STRUCT) => {
                Some("a struct that holds a struct")
            }
            Type::Numeric(shape) if shape.is_matrix() && faces_application && storage == Storage::Output => {
                Some("a matrix")
            }
            Type::Numeric(shape) if shape.scalar != Scalar::F32 && only_floats => {
                Some("anything but floats in GLSL ES 1.00")
            }
            _ => None,
        }
    }

    pub(super) fn check_varying_scalars(&mut self, storage: Storage, qualifiers: &Qualifiers, ty: Type, span: Span) {
        let (holds, stage) = (self.holds(ty), self.language.stage);
        let what = varying_name(stage, storage);
        let needs_flat = match (stage, storage) {
            (Stage::Fragment, Storage::Input) => true,
            (Stage::Vertex, Storage::Output) => !self.has(feature::SMOOTH_INTEGER_OUTPUTS),
            _ => false,
        };
        if holds.intersects(Holds::INT8 | Holds::LONG) {
            let message = format!("{what} that is or holds a reference, or an 8- or 64-bit integer, is not supported");
            self.error(Code::Unsupported, span, message);
        } else if holds.intersects(Holds::BOOL | Holds::OPAQUE) {
            let kind = if holds.contains(Holds::BOOL) { "a `bool`" } else { "an opaque type" };
            self.error(Code::Interface, span, format!("{what} cannot be or hold {kind}"));
        } else if needs_flat && holds.contains(Holds::INTEGER) && qualifiers.interpolation != Interpolation::Flat {
            self.error(Code::Interface, span, format!("{what} that is or holds an integer must be `flat`"));
        }
    }

    /// The type of an input or output with its per-vertex size filled in, and the type of one vertex's part of it.
    pub(super) fn with_vertex_count(
        &mut self,
        storage: Storage,
        qualifiers: &Qualifiers,
        ty: Type,
        span: Span,
    ) -> Option<(Type, Type)> {
        let what = varying_name(self.language.stage, storage);
        if !is_per_vertex(self.language.stage, storage, qualifiers) {
            return self.require_sized(ty, span, what).map(|ty| (ty, ty));
        }
        let Some((vertex, length)) = self.as_array(ty) else {
            return self
                .error(Code::Interface, span, format!("{what} must be an array, with an element for each vertex"))
                .help("add `[]` after its name")
                .fail();
        };
        self.require_sized(vertex, span, what)?;
        let Some(count) = self.vertex_count(storage) else { return Some((ty, vertex)) };
        if !matches!(length, ArrayLength::Runtime) && length != ArrayLength::Fixed(count) {
            let source = match (self.language.stage, storage) {
                (Stage::Geometry, _) => "the input primitive",
                (_, Storage::Output) => "`layout(vertices = ...)`",
                _ => "`gl_MaxPatchVertices`",
            };
            self.error(
                Code::Interface,
                span,
                format!("{what} must have {}, as {source} says", counted(count, "element")),
            )
            .help("leave the size out");
        }
        Some((self.array_type(vertex, ArrayLength::Fixed(count), span)?, vertex))
    }

    /// The length of per-vertex inputs or outputs, if it is known yet.
    pub(super) fn vertex_count(&self, storage: Storage) -> Option<u32> {
        let declared = match (self.language.stage, storage) {
            (Stage::Geometry, _) => self.layout.input_primitive.map(builtins::vertex_count),
            (_, Storage::Output) => self.layout.output_vertices,
            _ => Some(self.options.limits.max_patch_vertices as u32),
        };
        declared.or_else(|| self.known_sizes.as_ref()?.vertices)
    }

    /// Claims the lanes that an input, an output or a member of type `ty` takes, if it has a location.
    pub(super) fn claim_locations(&mut self, storage: Storage, layout: &Layout, ty: Type, span: Span) -> Option<()> {
        let lanes = self.lanes_in_location(layout, ty, span)?;
        let (first, count) = (layout.location?, self.types.leaf_count(ty));
        let (limits, index) = (self.options.limits, layout.index.unwrap_or(0));
        let limit = match index {
            0 => location_limit(limits, self.language.stage, storage),
            _ => limits.max_dual_source_draw_buffers,
        };
        self.check_range("location", first, count, limit, span);
        for lane in lanes {
            let space = if storage == Storage::Input {
                Space::InputLocation { lane }
            } else {
                Space::OutputLocation { index, lane }
            };
            self.claim(space, first, count, span);
        }
        Some(())
    }

    /// Without `component`, whatever shares a location shares its first lane, so that one stands for all.
    fn lanes_in_location(&mut self, layout: &Layout, ty: Type, span: Span) -> Option<Range<u32>> {
        let vector = self.types.innermost(ty).as_vector();
        let lanes = vector.map_or(4, |it| it.lanes.into());
        let problem = match layout.component {
            None => return Some(if self.has(feature::COMPONENTS) { 0..lanes } else { 0..1 }),
            Some(_) if layout.location.is_none() => "needs a `location` beside it",
            Some(_) if vector.is_none() => "is only for scalars, vectors and arrays of them",
            Some(first) if first + lanes > 4 => "must leave room for every lane within the location's four",
            Some(first) => return Some(first..first + lanes),
        };
        self.error(Code::Layout, span, format!("`component` {problem}")).fail()
    }

    pub(super) fn finish_fragment_outputs(&mut self) {
        if self.language.stage != Stage::Fragment {
            return;
        }
        // One that was only redeclared must not replace the depth, or take location 0 from the one that is written.
        for variable in
            self.variables.iter_mut().filter(|it| it.storage == Storage::Output && it.is_builtin() && !it.is_used)
        {
            variable.storage = Storage::Private;
            variable.qualifiers = Qualifiers { precision: variable.qualifiers.precision, ..Qualifiers::default() };
        }
        if let (Some(write), Some(tests)) = (self.depth_write, self.stage_items.get(Key::EarlyFragmentTests))
            && !self.has(feature::IGNORED_DEPTH_WRITES)
        {
            self.error(Code::NotWritable, write, "a shader with `early_fragment_tests` cannot write `gl_FragDepth`")
                .label(tests.span, "requested here");
        }
    }
}
