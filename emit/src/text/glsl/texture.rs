//! Texture functions in GLSL, of every version.

use base::TextureOperand::*;
use base::{Opaque, OpaqueKind, Precision, Stage, TextureKind, VectorType};

use super::operations::atomic_word;
use crate::text::draft::Draft;
use crate::text::expr::Expr;
use crate::text::walker::Call;

/// The name of the function that samples, given the `Lod` or `Grad` in it.
pub(super) type SampleName = fn(&Draft, &Call, &str) -> String;

pub(super) fn spell(draft: &mut Draft, mut call: Call, sample_name: SampleName) -> Expr {
    call.refuse_clamping_to_edge(draft);
    if call.has(Sampler) {
        let combined = Opaque { kind: OpaqueKind::Combined, shadow: call.has(Reference), ..call.opaque };
        call.set(Texture, Some(Expr::call(combined, &call.list(&[Texture, Sampler]), VectorType::NONE)));
    }
    let is_image = call.opaque.kind == OpaqueKind::Image;
    let offset = if call.has(Offset) { "Offset" } else { "" };
    let name = match call.kind {
        TextureKind::Sample | TextureKind::SampleClampedToEdge => {
            let level = prepare_sample(draft, &mut call);
            sample_name(draft, &call, level)
        }
        TextureKind::Gather => format!("textureGather{offset}"),
        TextureKind::Fetch => format!("texelFetch{offset}"),
        TextureKind::Size => if is_image { "imageSize" } else { "textureSize" }.into(),
        TextureKind::Levels => "textureQueryLevels".into(),
        TextureKind::Samples => if is_image { "imageSamples" } else { "textureSamples" }.into(),
        TextureKind::QueryLod => sample_name(draft, &call, "QueryLod"),
        TextureKind::Load => if is_image { "imageLoad" } else { "subpassLoad" }.into(),
        TextureKind::Store => "imageStore".into(),
        TextureKind::Atomic(op) => format!("imageAtomic{}", atomic_word(op)),
    };
    if draft.names.is_kept(&name) {
        draft.refuse(format_args!("a call of `{name}` beside an interface variable of that name"));
    }
    let order =
        [Texture, Coordinate, Reference, Lod, GradientX, GradientY, Offset, Bias, Sample, Component, Comparand, Data];
    Expr::call(name, &call.list(&order), call.ty)
}

/// Puts the operands in the form that the function takes, and gives the word for the level in its name.
fn prepare_sample(draft: &mut Draft, call: &mut Call) -> &'static str {
    // Outside a fragment shader no level means level 0, and not every sampler has a function that takes one.
    if draft.module.language.stage != Stage::Fragment && call.is_base_level {
        call.set(Lod, None);
    }
    if let parts @ [Expr { ty: VectorType { lanes: ..4, .. }, .. }, _] = &mut call.list(&[Coordinate, Reference])[..] {
        draft.keep_precision_of_move(parts, Precision::High);
        call.set(Coordinate, Some(draft.construct(VectorType::F32.with_lanes(parts[0].ty.lanes + 1), parts)));
        call.set(Reference, None);
    }
    if call.has(Lod) {
        "Lod"
    } else if call.has(GradientX) {
        "Grad"
    } else {
        ""
    }
}

/// The name since ES 3.00, where one function serves every kind of sampler.
pub(super) fn overloaded_sample_name(_: &Draft, call: &Call, level: &str) -> String {
    format!("texture{level}{}", if call.has(Offset) { "Offset" } else { "" })
}
