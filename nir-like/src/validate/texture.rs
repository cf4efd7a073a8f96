//! Which operands a texture operation has, and their types. Each may be 16 or 32 bits wide.

use base::TextureOperand::{
    Bias, Comparand, Component, Coordinate, Data, GradientX, GradientY, Lod, Offset, Reference, Sample, Sampler,
    Texture,
};
use base::{
    AtomicOp, Dimension, Opaque, OpaqueKind, Scalar, TextureKind, TextureOp, TextureOperand, Value, VectorType,
};

use super::require;
use super::typing::follow_path;
use crate::{Module, Op};

pub(super) fn check(module: &Module, value: Value, op: TextureOp) -> Result<(), String> {
    let body = &module.body;
    let operands = body.operands(value);
    require!(operands.len() == op.operands().count(), "it needs {} operands", op.operands().count());
    let handle = |operand: Value| {
        require!(matches!(body[operand].op, Op::Handle(_)), "%{} is not a handle", operand.0);
        follow_path(module, operand)?.opaque().ok_or_else(|| format!("%{} is not opaque", operand.0))
    };
    let opaque = handle(operands[0])?;
    require!(serves(opaque, op.kind), "it cannot use a {opaque}");

    for &role in &TextureOperand::ALL[1..] {
        let Some(operand) = op.get(role, operands) else {
            require!(presence(role, op, opaque) != Some(true), "it needs a {role} operand");
            continue;
        };
        require!(presence(role, op, opaque) != Some(false), "it cannot have a {role} operand");
        if role == Sampler {
            require!(handle(operand)?.kind == OpaqueKind::Sampler, "%{} is not a sampler", operand.0);
        } else {
            let (expected, found) = (operand_type(role, op.kind, opaque), body[operand].ty);
            require!(found.wide() == expected, "its {role} is {found}, not {expected}");
            require!(role != Component || body.as_constant(operand).is_some(), "its component is not constant");
        }
    }

    let expected = match op.kind {
        TextureKind::Store => VectorType::NONE,
        TextureKind::Size => VectorType::new(Scalar::I32, opaque.size_lanes()),
        TextureKind::Levels | TextureKind::Samples => VectorType::I32,
        TextureKind::QueryLod => VectorType::F32.with_lanes(2),
        TextureKind::Atomic(_) => VectorType::new(opaque.texel, 1),
        TextureKind::Sample if op.has(Reference) => VectorType::F32,
        _ => VectorType::new(opaque.texel, 4),
    };
    require!(body[value].ty.wide() == expected, "it gives {expected}, not {}", body[value].ty);
    Ok(())
}

fn serves(opaque: Opaque, kind: TextureKind) -> bool {
    let is_texture = matches!(opaque.kind, OpaqueKind::Combined | OpaqueKind::Texture);
    let is_filtered = is_texture && has_levels(opaque);
    match kind {
        TextureKind::Sample | TextureKind::Levels | TextureKind::QueryLod => is_filtered,
        TextureKind::Samples => opaque.multisampled && opaque.kind != OpaqueKind::SubpassInput,
        TextureKind::SampleClampedToEdge => {
            is_filtered && opaque.coordinate_lanes() == 2 && opaque.texel.is_float() && !opaque.shadow
        }
        TextureKind::Gather => is_filtered && opaque.dimension != Dimension::D3,
        TextureKind::Fetch => is_texture && opaque.dimension != Dimension::Cube,
        TextureKind::Size => is_texture || opaque.kind == OpaqueKind::Image,
        TextureKind::Load => matches!(opaque.kind, OpaqueKind::Image | OpaqueKind::SubpassInput),
        TextureKind::Store | TextureKind::Atomic(_) => opaque.kind == OpaqueKind::Image,
    }
}

fn has_levels(opaque: Opaque) -> bool {
    opaque.kind != OpaqueKind::Image && !opaque.multisampled && opaque.dimension != Dimension::Buffer
}

/// Whether the operation must or must not have an operand; `None` if it is optional.
fn presence(role: TextureOperand, op: TextureOp, opaque: Opaque) -> Option<bool> {
    use TextureKind as Kind;
    let is_separate = opaque.kind == OpaqueKind::Texture;
    let may = |allowed: bool| if allowed { None } else { Some(false) };
    match (role, op.kind) {
        (Texture, _) => Some(true),
        (Sampler, Kind::Sample | Kind::SampleClampedToEdge | Kind::Gather | Kind::QueryLod) => Some(is_separate),
        (Sampler, _) => may(is_separate),
        (Coordinate, Kind::Size | Kind::Levels | Kind::Samples) => Some(false),
        (Coordinate, _) => Some(opaque.kind != OpaqueKind::SubpassInput),
        (Reference, Kind::Sample | Kind::Gather) => (!is_separate).then_some(opaque.shadow),
        (Bias, Kind::Sample) => may(!op.has(Lod) && !op.has(GradientX)),
        (Lod, Kind::Sample) => may(!op.has(GradientX)),
        (Lod, Kind::Fetch | Kind::Size) => Some(has_levels(opaque)),
        (GradientX, Kind::Sample) => Some(op.has(GradientY)),
        (GradientY, Kind::Sample) => Some(op.has(GradientX)),
        (Offset, Kind::Sample | Kind::Gather | Kind::Fetch) => may(opaque.dimension != Dimension::Cube),
        (Sample, Kind::Fetch | Kind::Load | Kind::Store | Kind::Atomic(_)) => Some(opaque.multisampled),
        (Component, Kind::Gather) => may(!op.has(Reference)),
        (Comparand, Kind::Atomic(AtomicOp::CompareExchange)) | (Data, Kind::Store | Kind::Atomic(_)) => Some(true),
        _ => Some(false),
    }
}

fn operand_type(role: TextureOperand, kind: TextureKind, opaque: Opaque) -> VectorType {
    let is_filtered = matches!(kind, TextureKind::Sample | TextureKind::SampleClampedToEdge | TextureKind::Gather);
    let position = if is_filtered { Scalar::F32 } else { Scalar::I32 };
    match role {
        Texture | Sampler => VectorType::NONE,
        Coordinate if kind == TextureKind::QueryLod => VectorType::new(Scalar::F32, opaque.spatial_lanes()),
        Coordinate => VectorType::new(position, opaque.coordinate_lanes()),
        Lod => VectorType::new(position, 1),
        Reference | Bias => VectorType::F32,
        GradientX | GradientY => VectorType::new(Scalar::F32, opaque.spatial_lanes()),
        Offset => VectorType::new(Scalar::I32, opaque.spatial_lanes()),
        Sample | Component => VectorType::I32,
        Comparand | Data => VectorType::new(opaque.texel, if kind == TextureKind::Store { 4 } else { 1 }),
    }
}
