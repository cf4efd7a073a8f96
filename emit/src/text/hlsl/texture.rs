//! Texture types and methods in HLSL.

use base::TextureOperand::*;
use base::{Dimension, ImageFormat, Opaque, OpaqueKind, Scalar, TextureKind, VectorType};

use super::operations::interlocked;
use crate::text::draft::Draft;
use crate::text::expr::{Expr, list};
use crate::text::walker::Call;

pub(super) fn channels(format: Option<ImageFormat>) -> u8 {
    if matches!(format, Some(ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui)) { 1 } else { 4 }
}

pub(super) fn type_name(draft: &Draft, opaque: Opaque, format: Option<ImageFormat>) -> String {
    let is_image = opaque.kind == OpaqueKind::Image;
    let (stem, is_arrayed) = match opaque.dimension {
        Dimension::Buffer => ("Buffer", false),
        Dimension::D1 => ("Texture1D", opaque.arrayed),
        Dimension::D3 => ("Texture3D", false),
        Dimension::Cube if is_image => ("Texture2D", true),
        Dimension::Cube => ("TextureCube", opaque.arrayed),
        _ if opaque.multisampled => ("Texture2DMS", opaque.arrayed),
        Dimension::D2 | Dimension::External | Dimension::ExternalYuv => ("Texture2D", opaque.arrayed),
    };
    let range = match format {
        Some(format) if format.normalized_minimum() == Some(0.0) => "unorm ",
        Some(format) if format.normalized_minimum().is_some() => "snorm ",
        _ => "",
    };
    let texel = draft.type_name(VectorType::new(opaque.texel, channels(format)));
    format!("{}{stem}{}<{range}{texel}>", if is_image { "RW" } else { "" }, if is_arrayed { "Array" } else { "" })
}

pub(super) fn spell(draft: &mut Draft, mut call: Call) -> Expr {
    call.refuse_clamping_to_edge(draft);
    call.refuse_float_atomics(draft);
    call.refuse_shadow_levels(draft);
    if call.kind == TextureKind::Fetch {
        call.move_offset_into_coordinate(draft, None);
    }
    let texel = || Expr::atom(format!("{}[{}]", call.texture(), list(&call.list(&[Coordinate]))), call.ty);
    match call.kind {
        TextureKind::Levels | TextureKind::Samples | TextureKind::QueryLod => {
            unreachable!("refused before any text is written")
        }
        TextureKind::Sample if call.has(Reference) => {
            let name = if call.is_base_level { "SampleCmpLevelZero" } else { "SampleCmp" };
            call.method(name, &call.list(&[Sampler, Coordinate, Reference, Offset]), call.ty)
        }
        TextureKind::Sample | TextureKind::SampleClampedToEdge => {
            let arguments = call.list(&[Sampler, Coordinate, Bias, Lod, GradientX, GradientY, Offset]);
            call.method(&format!("Sample{}", call.level_suffix()), &arguments, call.ty)
        }
        TextureKind::Gather => {
            let channel = if call.has(Reference) { "Cmp" } else { ["", "Green", "Blue", "Alpha"][call.component] };
            call.method(&format!("Gather{channel}"), &call.list(&[Sampler, Coordinate, Reference, Offset]), call.ty)
        }
        TextureKind::Fetch if call.has(Lod) => {
            let ty = VectorType::I32.with_lanes(call.opaque.coordinate_lanes() + 1);
            call.method("Load", &[draft.construct(ty, &call.list(&[Coordinate, Lod]))], call.ty)
        }
        TextureKind::Fetch => call.method("Load", &call.list(&[Coordinate, Sample]), call.ty),
        TextureKind::Size => size(draft, &call),
        TextureKind::Load if channels(call.format) == 1 => call.texel_of_one_channel(draft, texel()),
        TextureKind::Load => texel(),
        TextureKind::Store => {
            draft.line(format!("{} = {}", texel(), call.list(&[Data])[0].first_lanes(channels(call.format))));
            Expr::name("", call.ty)
        }
        TextureKind::Atomic(op) => {
            interlocked(draft, "", op, &format!("{}, {}", texel(), list(&call.list(&[Comparand, Data]))), call.ty)
        }
    }
}

fn size(draft: &mut Draft, call: &Call) -> Expr {
    let level = call.get(Lod).map(|level| draft.convert(level, Scalar::U32));
    let with_layers = usize::from(call.sides() + u8::from(call.opaque.arrayed || call.is_cube_image()));
    // The count of levels or samples comes last.
    let count = with_layers + usize::from(level.is_some() || call.opaque.multisampled);
    let outputs: Vec<Expr> = (0..count).map(|_| draft.blank_temporary(VectorType::U32)).collect();
    draft.line(call.method("GetDimensions", &[level.as_slice(), &outputs].concat(), VectorType::NONE).text);
    let layers = call.layers_from_faces(draft, outputs[with_layers - 1].clone());
    call.size(draft, outputs[..call.sides().into()].to_vec(), layers)
}
