//! Texture types and functions in WGSL.

use base::TextureOperand::*;
use base::{Dimension, ImageFormat, MemoryAccess, Opaque, OpaqueKind, Scalar, TextureKind, VectorType};

use crate::text::draft::Draft;
use crate::text::expr::{Expr, list};
use crate::text::walker::Call;

fn format_name(format: ImageFormat) -> String {
    let name = format.name();
    let (channels, kind) = name.split_at(name.rfind(|letter: char| letter.is_ascii_digit()).map_or(0, |at| at + 1));
    let kind = match kind {
        "f" => "float",
        "i" => "sint",
        "ui" => "uint",
        "_snorm" => "snorm",
        _ => "unorm",
    };
    [channels, kind].concat()
}

pub(super) fn type_name(
    draft: &mut Draft,
    opaque: Opaque,
    format: Option<ImageFormat>,
    memory: MemoryAccess,
) -> String {
    let is_image = opaque.kind == OpaqueKind::Image;
    if opaque.dimension == Dimension::Buffer || opaque.multisampled && opaque.arrayed {
        draft.refuse(format_args!("the type `{opaque}`"));
    }
    let dimension = match (opaque.dimension, opaque.arrayed) {
        (Dimension::D3, _) => "3d",
        (Dimension::Cube, false) if !is_image => "cube",
        (Dimension::Cube, true) if !is_image => "cube_array",
        (Dimension::Cube, _) | (_, true) => "2d_array",
        (_, false) => "2d",
    };
    let access = match memory {
        _ if memory.contains(MemoryAccess::READONLY) => "read",
        _ if memory.contains(MemoryAccess::WRITEONLY) => "write",
        _ => "read_write",
    };
    let texel = draft.scalar_name(opaque.texel);
    match format {
        Some(format) => format!("texture_storage_{dimension}<{}, {access}>", format_name(format)),
        None if opaque.shadow => format!("texture_depth_{dimension}"),
        None if opaque.multisampled => format!("texture_multisampled_2d<{texel}>"),
        None => format!("texture_{dimension}<{texel}>"),
    }
}

pub(super) fn spell(draft: &mut Draft, mut call: Call) -> Expr {
    call.refuse_float_atomics(draft);
    call.refuse_shadow_levels(draft);
    if call.kind == TextureKind::Fetch {
        call.move_offset_into_coordinate(draft, None);
    } else if call.kind == TextureKind::Gather && !call.has_small_offset {
        call.move_offset_into_coordinate(draft, Some(base_size(&call)));
    }
    if !call.reads_depth {
        return function(draft, &call);
    }
    if call.kind == TextureKind::Sample && call.is_off_base_level() {
        draft.refuse("a bias, gradients or a level other than 0 on a texture that is also compared with");
    } else if call.is_base_level {
        // The levels of a texture of depths are integers.
        [GradientX, GradientY].into_iter().for_each(|gradient| call.set(gradient, None));
        call.set(Lod, Some(draft.number(VectorType::I32, 0.0)));
    }
    call.on_depth_texture(draft, function)
}

/// The width and height of level 0, as floats.
fn base_size(call: &Call) -> Expr {
    Expr::atom(format!("vec2f(textureDimensions({}))", call.texture()), VectorType::F32.with_lanes(2))
}

fn function(draft: &mut Draft, call: &Call) -> Expr {
    if call.has(Offset) && !call.has_small_offset {
        draft.refuse("a texel offset that is not a constant from -8 to 7");
    }
    let (name, suffix, after): (_, _, &[_]) = match call.kind {
        TextureKind::Levels | TextureKind::Samples | TextureKind::QueryLod => {
            unreachable!("refused before any text is written")
        }
        TextureKind::Sample if call.has(Reference) => {
            ("SampleCompare", if call.is_base_level { "Level" } else { "" }, &[Reference, Offset])
        }
        TextureKind::Sample if call.opaque.texel.is_int() => return nearest_by_gathers(draft, call),
        TextureKind::Sample => ("Sample", call.level_suffix(), &[Bias, Lod, GradientX, GradientY, Offset]),
        TextureKind::SampleClampedToEdge => ("Sample", "BaseClampToEdge", &[]),
        TextureKind::Gather => ("Gather", if call.has(Reference) { "Compare" } else { "" }, &[Reference, Offset]),
        TextureKind::Fetch | TextureKind::Load => ("Load", "", &[Lod, Sample]),
        TextureKind::Store => ("Store", "", &[Data]),
        TextureKind::Size => {
            let sides = VectorType::U32.with_lanes(call.sides());
            let sides = Expr::call("textureDimensions", &call.list(&[Texture, Lod]), sides);
            let layers = Expr::call("textureNumLayers", &[call.texture()], VectorType::U32);
            let layers = call.layers_from_faces(draft, layers);
            return call.size(draft, vec![sides], layers);
        }
        TextureKind::Atomic(_) => {
            draft.refuse("an atomic operation on an image");
            ("", "", &[])
        }
    };
    let before: &[_] = if call.kind == TextureKind::Fetch { &[Texture] } else { &[Component, Texture, Sampler] };
    let arguments =
        [call.list(before), call.coordinate_and_layer(draft, "round", Scalar::I32), call.list(after)].concat();
    Expr::call(format_args!("texture{name}{suffix}"), &arguments, call.ty)
}

/// WGSL cannot sample integers, but it can gather them from level 0, and that obeys the sampler's wrapping too.
/// A gather at the far corner of the nearest texel has that texel in its last lane.
fn nearest_by_gathers(draft: &mut Draft, call: &Call) -> Expr {
    if !call.is_base_level || call.opaque.spatial_lanes() != 2 {
        draft.refuse("a sample of an integer texture, other than `textureLod` of level 0 in 2D; use `texelFetch`");
    }
    let mut place = call.coordinate_and_layer(draft, "round", Scalar::I32);
    let size = draft.repeatable(base_size(call));
    let texel = Expr::call("floor", &[place[0].infix("*", &size)], size.ty);
    let corner = texel.infix("+", &draft.number(VectorType::F32, 1.0)).infix("/", &size);
    place[0] = corner;
    let place = place.into_iter().map(|part| draft.repeatable(part)).collect();
    let rest = [call.list(&[Texture, Sampler]), place, call.list(&[Offset])].concat();
    let channel = |channel| Expr::atom(format!("textureGather({channel}, {}).w", list(&rest)), call.ty.with_lanes(1));
    draft.construct(call.ty, &[0, 1, 2, 3].map(channel))
}
