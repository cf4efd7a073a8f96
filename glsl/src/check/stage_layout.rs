//! Declarations that have only qualifiers: `layout(...) in;`, `layout(...) out;` and the defaults of blocks.

use base::{Code, Primitive, Spacing, Stage, Winding, feature};
use syntax::ast::{self, QualifierWord as Word};

use super::Checker;
use super::layout::{Item, Items, Key};
use super::qualifiers::Words;

/// The keys and primitives of `layout(...) in;` or `layout(...) out;`.
fn stage_keys(stage: Stage, word: Word) -> (&'static [Key], &'static [Primitive]) {
    use Key::{LocalSize, LocalSizeId};
    use Primitive::*;
    match (stage, word) {
        (Stage::Vertex, Word::In) => (&[Key::Views], &[]),
        (Stage::TessControl, Word::Out) => (&[Key::Vertices], &[]),
        (Stage::TessEvaluation, Word::In) => {
            (&[Key::Primitive, Key::Spacing, Key::Winding, Key::PointMode], &[Triangles, Quads, Isolines])
        }
        (Stage::Geometry, Word::In) => {
            (&[Key::Primitive, Key::Invocations], &[Points, Lines, LinesAdjacency, Triangles, TrianglesAdjacency])
        }
        (Stage::Geometry, Word::Out) => (&[Key::Primitive, Key::MaxVertices], &[Points, LineStrip, TriangleStrip]),
        (Stage::Fragment, Word::In) => (&[Key::EarlyFragmentTests], &[]),
        (Stage::Fragment, Word::Out) => (&[Key::BlendSupport], &[]),
        (Stage::Compute, Word::In) => {
            (&[LocalSize(0), LocalSize(1), LocalSize(2), LocalSizeId(0), LocalSizeId(1), LocalSizeId(2)], &[])
        }
        _ => (&[], &[]),
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn default_layout(&mut self, statement: &'a ast::Requalify<'a>) -> Option<()> {
        let (written, span) = (self.gather(statement.qualifiers, false), statement.qualifiers.first()?.span);
        if !self.scopes.is_global() {
            return self
                .error(Code::Layout, span, "a declaration of qualifiers alone must stand outside any function")
                .fail();
        }
        self.allow_only(&written, Words::STORAGE.and(Words::LAYOUT), "a declaration without a type")?;
        match written.storage() {
            Some(word @ (Word::Uniform | Word::Buffer)) => {
                let items = self.layout_items(&written, &[Key::Packing, Key::RowMajor], "the defaults of blocks");
                if word == Word::Uniform {
                    self.check_uniform_packing(&items);
                }
                let defaults =
                    if word == Word::Uniform { &mut self.uniform_defaults } else { &mut self.buffer_defaults };
                *defaults = defaults.overridden(&items);
            }
            Some(word @ (Word::In | Word::Out)) => {
                let stage = self.language.stage;
                let (keys, primitives) = stage_keys(stage, word);
                let what = format!("`{word}` in a {stage} shader");
                let items = self.layout_items(&written, keys, &what);
                for mut item in items.0.iter().copied() {
                    if item.key == Key::Primitive && !primitives.contains(&Primitive::ALL[item.value as usize]) {
                        return self
                            .error(Code::Layout, item.span, format!("`{}` cannot qualify {what}", item.name))
                            .fail();
                    }
                    if (item.key, word) == (Key::Primitive, Word::Out) {
                        item.key = Key::OutputPrimitive;
                    }
                    self.set_stage_property(item)?;
                }
                self.set_workgroup_size(&items);
            }
            Some(word) if written.words.meets(Words::PIXEL_LOCAL) => self.default_pixel_format(&written, word),
            _ => {
                return self
                    .error(Code::Layout, span, "expected `in`, `out`, `uniform` or `buffer`, or else a type")
                    .fail();
            }
        }
        Some(())
    }

    fn set_stage_property(&mut self, item: Item<'a>) -> Option<()> {
        let (Item { key, value, name, span }, limits) = (item, self.options.limits);
        let range = match key {
            Key::Vertices => 1..=limits.max_patch_vertices,
            Key::MaxVertices => 0..=limits.max_geometry_output_vertices,
            Key::Invocations => 1..=limits.max_geometry_invocations,
            Key::LocalSize(axis) => 1..=limits.max_compute_work_group_size[axis],
            Key::Views => 1..=i32::MAX,
            _ => 0..=i32::MAX,
        };
        if !range.contains(&value.cast_signed()) {
            let message = format!("`{name}` must be from {} to {}, not {value}", range.start(), range.end());
            return self.error(Code::ResourceLimit, span, message).fail();
        }
        match self.stage_items.get(key) {
            Some(_) if key == Key::BlendSupport => {}
            Some(earlier) if earlier.value == value => return Some(()),
            Some(earlier) => {
                let message = format!("`{name}` contradicts an earlier layout declaration");
                return self.error(Code::Layout, span, message).label(earlier.span, "declared here").fail();
            }
            None => self.stage_items.0.push(item),
        }
        let (layout, index) = (&mut self.layout, value as usize);
        match key {
            Key::Primitive => layout.input_primitive = Some(Primitive::ALL[index]),
            Key::OutputPrimitive => layout.output_primitive = Some(Primitive::ALL[index]),
            Key::Spacing => layout.spacing = Some(Spacing::ALL[index]),
            Key::Winding => layout.winding = Some(Winding::ALL[index]),
            Key::PointMode => layout.point_mode = true,
            Key::BlendSupport => layout.blend_equations.0 |= value as u16,
            Key::Invocations => layout.invocations = Some(value),
            Key::Vertices | Key::MaxVertices => layout.output_vertices = Some(value),
            Key::EarlyFragmentTests => layout.early_fragment_tests = true,
            Key::Views => layout.views = Some(value),
            Key::LocalSizeId(axis) => layout.workgroup_size_ids[axis] = Some(value),
            _ => {}
        }
        if matches!(key, Key::LocalSize(_) | Key::LocalSizeId(_)) && self.has_used_workgroup_size() {
            return self
                .error(Code::Layout, span, format!("`{name}` must come before any use of `gl_WorkGroupSize`"))
                .fail();
        }
        if key == Key::Vertices || key == Key::Primitive && self.language.stage == Stage::Geometry {
            self.check_earlier_vertex_counts();
        }
        Some(())
    }

    fn set_workgroup_size(&mut self, items: &Items<'a>) -> Option<()> {
        let span = items.0.first().filter(|_| self.language.stage == Stage::Compute)?.span;
        let sizes = |items: &Items<'a>| [0, 1, 2].map(|axis| items.value(Key::LocalSize(axis)).unwrap_or(1));
        let (size, has_sizes) =
            (sizes(&self.stage_items), items.0.iter().any(|it| matches!(it.key, Key::LocalSize(_))));
        let earlier = self.layout.workgroup_size.replace(size).filter(|&earlier| earlier != [1; 3]);
        if has_sizes && earlier.is_some_and(|earlier| earlier != sizes(items)) && !self.has(feature::SPLIT_LOCAL_SIZE) {
            self.error(Code::Layout, span, "every declaration of the local size must give the same three sizes")
                .tolerable(Code::SplitLocalSize);
        }
        let (invocations, limit) = (
            size.iter().map(|&it| u128::from(it)).product::<u128>(),
            self.options.limits.max_compute_work_group_invocations,
        );
        if has_sizes && invocations > limit as u128 {
            self.error(
                Code::ResourceLimit,
                span,
                format!("a workgroup can have {limit} invocations, not {invocations}"),
            );
        }
        Some(())
    }
}
