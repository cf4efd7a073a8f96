//! The contents of `layout(...)`: which names exist, and where each may stand.

use base::{Code, DepthChange, ImageFormat, Layout, Packing, Primitive, Spacing, Span, Winding, feature};
use smallvec::SmallVec;
use syntax::ast::{self, LayoutItem, QualifierKind};

use super::Checker;
use super::qualifiers::Written;

/// What an item sets. Of two items with the same key, the later one counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Location,
    Component,
    Index,
    Binding,
    Set,
    Offset,
    Align,
    PushConstant,
    Reference,
    ReferenceAlign,
    InputAttachment,
    ConstantId,
    Packing,
    RowMajor,
    Format,
    /// What [`Key::Format`] becomes in pixel local storage.
    PixelFormat,
    Primitive,
    /// What [`Key::Primitive`] becomes on `out`.
    OutputPrimitive,
    Spacing,
    Winding,
    PointMode,
    Invocations,
    MaxVertices,
    Vertices,
    EarlyFragmentTests,
    LocalSize(usize),
    LocalSizeId(usize),
    Views,
    BlendSupport,
    DepthChange,
    NonCoherent,
    Yuv,
    /// What Vulkan always does.
    OriginUpperLeft,
}

/// The key of a name, and the value that the name itself stands for if it takes none.
fn meaning(name: &str) -> Option<(Key, Option<u32>)> {
    Some(match name {
        "location" => (Key::Location, None),
        "component" => (Key::Component, None),
        "index" => (Key::Index, None),
        "binding" => (Key::Binding, None),
        "set" => (Key::Set, None),
        "offset" => (Key::Offset, None),
        "align" => (Key::Align, None),
        "input_attachment_index" => (Key::InputAttachment, None),
        "constant_id" => (Key::ConstantId, None),
        "invocations" => (Key::Invocations, None),
        "max_vertices" => (Key::MaxVertices, None),
        "vertices" => (Key::Vertices, None),
        "local_size_x" => (Key::LocalSize(0), None),
        "local_size_y" => (Key::LocalSize(1), None),
        "local_size_z" => (Key::LocalSize(2), None),
        "local_size_x_id" => (Key::LocalSizeId(0), None),
        "local_size_y_id" => (Key::LocalSizeId(1), None),
        "local_size_z_id" => (Key::LocalSizeId(2), None),
        "num_views" => (Key::Views, None),
        "push_constant" => (Key::PushConstant, Some(1)),
        "buffer_reference" => (Key::Reference, Some(1)),
        "buffer_reference_align" => (Key::ReferenceAlign, None),
        "row_major" => (Key::RowMajor, Some(1)),
        "column_major" => (Key::RowMajor, Some(0)),
        "origin_upper_left" => (Key::OriginUpperLeft, Some(1)),
        "noncoherent" => (Key::NonCoherent, Some(1)),
        "yuv" => (Key::Yuv, Some(1)),
        "point_mode" => (Key::PointMode, Some(1)),
        "early_fragment_tests" => (Key::EarlyFragmentTests, Some(1)),
        _ => {
            let (key, value) = (Packing::from_name(name).map(|it| (Key::Packing, it as u32)))
                .or_else(|| ImageFormat::from_name(name).map(|it| (Key::Format, it as u32)))
                .or_else(|| Primitive::from_name(name).map(|it| (Key::Primitive, it as u32)))
                .or_else(|| Spacing::from_name(name).map(|it| (Key::Spacing, it as u32)))
                .or_else(|| Winding::from_name(name).map(|it| (Key::Winding, it as u32)))
                .or_else(|| DepthChange::from_name(name).map(|it| (Key::DepthChange, it as u32)))
                .or_else(|| base::BlendEquations::from_qualifier(name).map(|it| (Key::BlendSupport, it.0.into())))?;
            (key, Some(value))
        }
    })
}

/// What a qualifier of desktop GLSL is for, if it is one that has no [`meaning`] here.
fn unsupported(name: &str) -> Option<&'static str> {
    match name {
        "xfb_buffer" | "xfb_offset" | "xfb_stride" => Some("transform feedback layouts"),
        "stream" => Some("several vertex streams"),
        "pixel_center_integer" => Some("integer pixel centres, which Vulkan lacks"),
        _ => None,
    }
}

#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub key: Key,
    /// The number written, or the index of an enum's variant.
    pub value: u32,
    pub name: &'a str,
    pub span: Span,
}

/// The valid items of one declaration, with each key at most once.
#[derive(Default)]
pub(super) struct Items<'a>(pub SmallVec<[Item<'a>; 4]>);

impl<'a> Items<'a> {
    pub fn get(&self, key: Key) -> Option<Item<'a>> {
        self.0.iter().copied().find(|item| item.key == key)
    }

    pub fn value(&self, key: Key) -> Option<u32> {
        self.get(key).map(|item| item.value)
    }

    pub fn packing(&self) -> Option<Packing> {
        self.value(Key::Packing).map(|value| Packing::ALL[value as usize])
    }

    pub fn row_major(&self) -> Option<bool> {
        self.value(Key::RowMajor).map(|value| value != 0)
    }

    pub fn resolve(&self) -> Layout {
        let mut layout = Layout::default();
        for &Item { key, value, .. } in &self.0 {
            match key {
                Key::Location => layout.location = Some(value),
                Key::Component => layout.component = Some(value),
                Key::Index => layout.index = Some(value),
                Key::Binding => layout.binding = Some(value),
                Key::Set => layout.set = Some(value),
                Key::Offset => layout.offset = Some(value),
                Key::Align => layout.align = Some(value),
                Key::InputAttachment => layout.input_attachment = Some(value),
                Key::ConstantId => layout.constant_id = Some(value),
                Key::Format | Key::PixelFormat => layout.format = Some(ImageFormat::ALL[value as usize]),
                _ => {}
            }
        }
        layout
    }
}

impl<'a> Checker<'a, '_> {
    /// The layout items of a declaration of `what`. Those whose key is not `allowed` are reported and left out.
    pub(super) fn layout_items(&mut self, written: &Written<'a>, allowed: &[Key], what: &str) -> Items<'a> {
        let mut items = Items::default();
        for qualifier in written.list {
            let QualifierKind::Layout(list) = qualifier.kind else { continue };
            for written in list {
                let Some(item) = self.layout_item(written, allowed, what) else { continue };
                match items.0.iter_mut().find(|earlier| earlier.key == item.key) {
                    Some(earlier) if item.key == Key::Format && earlier.value != item.value => {
                        let message = format!("an image cannot be both `{}` and `{}`", earlier.name, item.name);
                        self.error(Code::Layout, item.span, message);
                    }
                    Some(earlier) if item.key == Key::BlendSupport => earlier.value |= item.value,
                    Some(earlier) => *earlier = item,
                    None => items.0.push(item),
                }
            }
        }
        items
    }

    fn layout_item(&mut self, item: &LayoutItem<'a>, allowed: &[Key], what: &str) -> Option<Item<'a>> {
        let (name, span) = (self.name(item.name), item.name.span);
        let ignoring_case =
            || meaning(&name.to_ascii_lowercase()).filter(|_| self.has(feature::CASE_INSENSITIVE_LAYOUT));
        let Some((key, implied)) = meaning(name).or_else(ignoring_case) else {
            if let Some(what) = unsupported(name).filter(|_| !self.language.version.is_es()) {
                let message = format!("`{name}` needs support for {what}; this compiler has none");
                return self.error(Code::Unsupported, span, message).fail();
            }
            let lowercase = name.to_ascii_lowercase();
            return self
                .error(Code::Layout, span, format!("{} has no layout qualifier `{name}`", self.family()))
                .help_if(
                    meaning(&lowercase).map(|_| format!("layout qualifiers are case-sensitive: write `{lowercase}`")),
                )
                .fail();
        };
        let key = if key == Key::Format && allowed.contains(&Key::PixelFormat) { Key::PixelFormat } else { key };
        let value = match (implied, item.value) {
            (Some(value), None) => value,
            (None, Some(value)) => self.layout_value(name, value)?,
            (Some(_), Some(value)) => {
                return self.error(Code::Layout, value.span, format!("`{name}` takes no value")).fail();
            }
            (None, None) => {
                return self.error(Code::Layout, span, format!("`{name}` needs a value, as in `{name} = 1`")).fail();
            }
        };
        let feature = match key {
            Key::Set
            | Key::Align
            | Key::PushConstant
            | Key::InputAttachment
            | Key::ConstantId
            | Key::LocalSizeId(_)
                if !self.is_vulkan() =>
            {
                return self.needs_vulkan(span, name).fail();
            }
            Key::Binding | Key::Offset => Some(feature::EXPLICIT_BINDINGS),
            Key::Packing if value == Packing::Std430 as u32 => Some(feature::EXPLICIT_BINDINGS),
            Key::Format if ImageFormat::ALL[value as usize].is_extended() => Some(feature::ALL_IMAGE_FORMATS),
            Key::EarlyFragmentTests => Some(feature::EARLY_FRAGMENT_TESTS),
            Key::Packing if value == Packing::Scalar as u32 => Some(feature::SCALAR_LAYOUT),
            Key::Reference | Key::ReferenceAlign => Some(feature::REFERENCES),
            Key::Component => Some(feature::COMPONENTS),
            Key::Yuv => Some(feature::YUV),
            Key::DepthChange => Some(feature::DEPTH_LAYOUTS),
            Key::Index => Some(feature::DUAL_SOURCE_BLENDING),
            Key::NonCoherent => Some(feature::with(base::Extension::NonCoherentFetch)),
            Key::Views => Some(feature::NUM_VIEWS),
            Key::BlendSupport => Some(feature::ADVANCED_BLENDING),
            Key::OriginUpperLeft => Some(feature::REDECLARED_FRAG_COORD),
            _ => None,
        };
        if !allowed.contains(&key) {
            return self.error(Code::Layout, span, format!("`{name}` cannot qualify {what}")).fail();
        }
        if let Some(feature) = feature.filter(|&feature| !self.uses(feature, span)) {
            return self.lacks(feature, span, &format!("the layout qualifier `{name}`")).fail();
        }
        Some(Item { key, value, name, span })
    }

    fn layout_value(&mut self, name: &str, written: &'a ast::Expr<'a>) -> Option<u32> {
        let expr = self.value(written)?;
        let value = self.constant_integer(expr, format_args!("the value of `{name}`"))?;
        let Ok(value @ 0..) = i32::try_from(value) else {
            let message = format!("`{name}` is {value}, but must be from 0 to {}", i32::MAX);
            return self.error(Code::Layout, written.span, message).fail();
        };
        if !matches!(written.kind, ast::ExprKind::Literal(..)) && !self.has(feature::LAYOUT_EXPRESSIONS) {
            self.error(Code::Layout, written.span, format!("the value of `{name}` must be an integer literal"))
                .help(format!("write `{name} = {value}`, or define a macro"))
                .tolerable(Code::LayoutExpression);
        }
        Some(value as u32)
    }
}
