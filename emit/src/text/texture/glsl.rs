//! Texture functions in GLSL, of every version.

use base::TextureOperand::*;
use base::{Dimension, Extension, Opaque, OpaqueKind, Precision, Stage, TextureKind, VectorType, Version};

use super::{Call, Emitter, Expr};

impl Emitter<'_> {
    pub(super) fn glsl_texture(&mut self, mut call: Call) -> Expr {
        if call.has(Sampler) {
            let combined = Opaque { kind: OpaqueKind::Combined, shadow: call.has(Reference), ..call.opaque };
            call.set(Texture, Some(Expr::call(combined, &call.list(&[Texture, Sampler]), VectorType::NONE)));
        } else if call.opaque.kind == OpaqueKind::Texture {
            self.extensions.insert("GL_EXT_samplerless_texture_functions");
        }
        let (is_image, offset) = (call.opaque.kind == OpaqueKind::Image, if call.has(Offset) { "Offset" } else { "" });
        let name = match call.kind {
            TextureKind::Sample | TextureKind::SampleClampedToEdge => self.sample_name(&mut call),
            TextureKind::Gather => format!("textureGather{offset}"),
            TextureKind::Fetch => format!("texelFetch{offset}"),
            TextureKind::Size => if is_image { "imageSize" } else { "textureSize" }.into(),
            TextureKind::Load => if is_image { "imageLoad" } else { "subpassLoad" }.into(),
            TextureKind::Store => "imageStore".into(),
            TextureKind::Atomic(op) => format!("imageAtomic{}", self.atomic_name(op)),
        };
        if self.is_es() && self.names.is_taken(&name) {
            self.refuse(format_args!("a call of `{name}` beside an interface variable of that name"));
        }
        let order = [
            Texture, Coordinate, Reference, Lod, GradientX, GradientY, Offset, Bias, Sample, Component, Comparand, Data,
        ];
        Expr::call(name, &call.list(&order), call.ty)
    }

    /// It also puts the operands in the form that the function takes.
    fn sample_name(&mut self, call: &mut Call) -> String {
        // Outside a fragment shader no level means level 0, and not every sampler has a function that takes one.
        if self.stage != Stage::Fragment && call.is_base_level {
            call.set(Lod, None);
        }
        if let parts @ [Expr { ty: VectorType { lanes: ..4, .. }, .. }, _] =
            &mut call.list(&[Coordinate, Reference])[..]
        {
            self.keep_precision_of_move(parts, Precision::High);
            call.set(Coordinate, Some(self.construct(VectorType::F32.with_lanes(parts[0].ty.lanes + 1), parts)));
            call.set(Reference, None);
        }
        let level = if call.has(Lod) {
            "Lod"
        } else if call.has(GradientX) {
            "Grad"
        } else {
            ""
        };
        let language = self.module.language;
        let is_old_external = call.opaque.dimension == Dimension::External
            && !language.extensions.contains(Extension::ImageExternalEssl3);
        if !self.is_es() || language.version != Version::Es100 && !is_old_external {
            return format!("texture{level}{}", if call.has(Offset) { "Offset" } else { "" });
        }
        let is_extended = call.has(GradientX) || call.has(Lod) && self.stage == Stage::Fragment;
        match call.opaque.dimension {
            _ if call.opaque.shadow => "shadow2DEXT".into(),
            Dimension::External => "texture2D".into(),
            dimension => format!("texture{dimension}{level}{}", if is_extended { "EXT" } else { "" }),
        }
    }
}
