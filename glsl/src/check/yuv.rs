//! `GL_EXT_YUV_target`: the type that names a colour standard, and `layout(yuv)`.

use base::{Code, Member, Precision, Qualifiers, Span, Storage, StructType, Type, feature};
use syntax::ast::Identifier;

use super::Checker;
use super::layout::{Items, Key};
use super::types::Holds;
use crate::tree::{Expr, Variable};

pub(super) const STANDARD: &str = "yuvCscStandardEXT";

impl<'a> Checker<'a, '_> {
    /// A struct that holds the standard's number, so that it converts to nothing and has no arithmetic.
    pub(super) fn yuv_standard_type(&mut self) -> Type {
        let id = self.yuv_standard.unwrap_or_else(|| {
            let qualifiers = Qualifiers { precision: Some(Precision::High), ..Qualifiers::default() };
            let members = vec![Member { name: "number".into(), ty: Type::INT, qualifiers, span: Span::NONE }];
            self.add_struct(StructType { name: STANDARD.into(), members, block: None, span: Span::NONE })
        });
        self.struct_holds[id] |= Holds::YUV_STANDARD;
        Type::Struct(*self.yuv_standard.insert(id))
    }

    /// The constant that `name` is, such as `itu_601`.
    pub(super) fn yuv_standard(&mut self, name: Identifier) -> Option<&'a Expr<'a>> {
        let number = builtins::YUV_STANDARDS.iter().position(|&it| self.has(feature::YUV) && it == self.name(name))?;
        let ty = self.yuv_standard_type();
        Some(self.literal(ty, number as u32, name.span))
    }

    /// Gives the conversion functions the number that their rows take.
    pub(super) fn number_yuv_standard(&mut self, function: &str, arguments: &mut [&'a Expr<'a>]) -> Option<()> {
        if let ("rgb_2_yuv" | "yuv_2_rgb", [_, standard]) = (function, arguments) {
            let ty = self.yuv_standard_type();
            self.coerce(standard, ty, format_args!("argument 2 of `{function}`"))?;
            *standard = self.member_of(standard, 0, standard.span)?;
        }
        Some(())
    }

    pub(super) fn keep_yuv_standard_private(&mut self, ty: Type, span: Span) -> Option<()> {
        if self.holds(ty).contains(Holds::YUV_STANDARD) {
            let message = format!("an input, an output or a resource cannot be or hold `{STANDARD}`");
            return self.error(Code::Interface, span, message).fail();
        }
        Some(())
    }

    pub(super) fn note_yuv_output(&mut self, items: &Items<'a>) {
        let Some(yuv) = items.get(Key::Yuv) else { return };
        if let Some(other) = items.0.iter().find(|it| it.key != Key::Yuv) {
            self.error(Code::Layout, other.span, format!("`{}` cannot go with `yuv`", other.name));
        }
        self.layout.yuv_output = true;
        self.stage_items.0.push(yuv);
    }

    pub(super) fn finish_yuv_output(&mut self) -> Option<()> {
        let yuv = self.stage_items.get(Key::Yuv)?;
        let is_colour = |it: &&Variable<'_>| it.storage == Storage::Output && !it.is_builtin();
        let colours: u64 = self.variables.iter().filter(is_colour).map(|it| self.types.leaf_count(it.ty)).sum();
        if colours > 1 || self.depth_write.is_some() {
            self.error(
                Code::Layout,
                yuv.span,
                "a shader with a `yuv` output can have no other colour, and write no depth",
            );
        }
        Some(())
    }
}
