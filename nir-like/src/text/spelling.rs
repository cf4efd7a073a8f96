//! How opcodes, types and numbers are written, and read back.

use base::{
    Alu, AtomicOp, Barrier, Derivative, Dimension, InterpolateAt, Opaque, OpaqueKind, OriginKind, Scalar, Shape,
    SubgroupOp, SubgroupSpan, TextureKind, TextureOp, Type,
};

use crate::{ConstantId, Op, Shuffle, VariableId};

pub const LANE_LETTERS: [char; 4] = ['x', 'y', 'z', 'w'];

pub const ORIGIN_KINDS: [(OriginKind, &str); 3] =
    [(OriginKind::Qualified, "qualified"), (OriginKind::Defaulted, "defaulted"), (OriginKind::Builtin, "builtin")];

pub fn op_name(op: Op) -> String {
    let word = match op {
        Op::Atomic(_, op) => return format!("atomic.{op}"),
        Op::Interpolate(_, at) => return format!("interpolate.{at}"),
        Op::Barrier(barrier) => return format!("barrier.{barrier}"),
        Op::Long(op) => return op.name(),
        Op::Subgroup(op) if op.span == SubgroupSpan::Whole => return format!("subgroup.{}", op.kind),
        Op::Subgroup(op) => return format!("subgroup.{}.{}", op.kind, op.span),
        Op::Texture(texture) => match texture.kind {
            TextureKind::Atomic(op) => return format!("image_atomic.{op}"),
            TextureKind::Sample => "sample",
            TextureKind::SampleClampedToEdge => "sample_clamped_to_edge",
            TextureKind::Gather => "gather",
            TextureKind::Fetch => "fetch",
            TextureKind::Size => "size",
            TextureKind::Levels => "levels",
            TextureKind::Samples => "samples",
            TextureKind::QueryLod => "query_lod",
            TextureKind::Load => "image_load",
            TextureKind::Store => "image_store",
        },
        Op::Alu(op) => op.name(),
        Op::Derivative(derivative) => derivative.name(),
        Op::Constant(_) => "constant",
        Op::Undefined => "undefined",
        Op::Shuffle(_) => "shuffle",
        Op::Phi => "phi",
        Op::Load(_) => "load",
        Op::Store(_) => "store",
        Op::ArrayLength(_) => "array_length",
        Op::Handle(_) => "handle",
        Op::Print => "print",
        Op::Demote => "demote",
        Op::IsHelper => "is_helper",
        Op::EmitVertex => "emit_vertex",
        Op::EndPrimitive => "end_primitive",
        Op::If => "if",
        Op::Else => "} else",
        Op::Loop => "loop",
        Op::EndIf | Op::EndLoop => "}",
        Op::Break => "break",
        Op::Continue => "continue",
        Op::Discard => "discard",
    };
    word.into()
}

/// Every operation that a word starts, with its variable, constant, lanes and texture operands still to be filled in.
pub fn blank_ops() -> impl Iterator<Item = Op> {
    use TextureKind::{Fetch, Gather, Levels, Load, QueryLod, Sample, SampleClampedToEdge, Samples, Size, Store};
    let variable = VariableId(0);
    let values = [Op::Constant(ConstantId(0)), Op::Undefined, Op::Shuffle(Shuffle::default()), Op::Phi];
    let accesses = [Op::Load, Op::Store, Op::ArrayLength, Op::Handle].map(|op| op(variable));
    let statements = [Op::EmitVertex, Op::EndPrimitive, Op::If, Op::Loop, Op::Break, Op::Continue, Op::Discard];
    let texture_kinds =
        [Sample, SampleClampedToEdge, Gather, Fetch, Size, Levels, Samples, QueryLod, Load, Store].into_iter();
    let texture_kinds = texture_kinds.chain(AtomicOp::ALL.iter().map(|&op| TextureKind::Atomic(op)));
    (values.into_iter().chain(accesses).chain(statements))
        .chain(texture_kinds.map(|kind| Op::Texture(TextureOp::new(kind))))
        .chain(Alu::ALL.iter().map(|&op| Op::Alu(op)))
        .chain(SubgroupOp::all().map(Op::Subgroup))
        .chain(base::LongOp::all().map(Op::Long))
        .chain([Op::Demote, Op::IsHelper, Op::Print])
        .chain(Derivative::ALL.iter().map(|&derivative| Op::Derivative(derivative)))
        .chain(Barrier::ALL.iter().map(|&barrier| Op::Barrier(barrier)))
        .chain(AtomicOp::ALL.iter().map(move |&op| Op::Atomic(variable, op)))
        .chain(InterpolateAt::ALL.iter().map(move |&at| Op::Interpolate(variable, at)))
}

/// `f32`, `f32x3`, or `f32x3x4` for four columns of `f32x3`.
pub fn shape_name(shape: Shape) -> String {
    if shape.is_matrix() { format!("{}x{}", shape.column(), shape.columns) } else { shape.column().to_string() }
}

pub fn shape_from_name(name: &str) -> Option<Shape> {
    let mut parts = name.split('x');
    let scalar = Scalar::from_name(parts.next()?)?;
    let mut size = || parts.next().map_or(Some(1), |size| size.parse().ok().filter(|size| (2..=4).contains(size)));
    let shape = Shape { scalar, rows: size()?, columns: size()? };
    parts.next().is_none().then_some(shape)
}

/// Opaque types keep their GLSL names.
pub fn opaque_from_name(name: &str) -> Option<Type> {
    let [multisampled, arrayed, shadow] = ["MS", "Array", "Shadow"].map(|suffix| name.contains(suffix));
    let dimension =
        Dimension::ALL.iter().find(|dimension| name.contains(dimension.name())).map_or(Dimension::D2, |&d| d);
    let with_texel = |kind| {
        [Scalar::F32, Scalar::I32, Scalar::U32].map(|texel| Opaque {
            kind,
            dimension,
            texel,
            arrayed,
            shadow,
            multisampled,
        })
    };
    OpaqueKind::ALL.iter().copied().flat_map(with_texel).find(|opaque| opaque.to_string() == name).map(Type::Opaque)
}

/// The shortest decimal gives every float back but a NaN, which is written as its bits.
pub fn lane_text(scalar: Scalar, lane: u32) -> String {
    match scalar {
        Scalar::Bool => (lane != 0).to_string(),
        _ if scalar.is_int() => scalar.lane_to_int(lane).to_string(),
        _ if f32::from_bits(lane).is_nan() => format!("{lane:#x}"),
        _ => format!("{:?}", f32::from_bits(lane)),
    }
}

pub fn lane_from_text(scalar: Scalar, text: &str) -> Option<u32> {
    let bits = text.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok());
    match (scalar, bits) {
        (Scalar::Bool, _) => text.parse::<bool>().ok().map(u32::from),
        (Scalar::F32, _) => bits.or_else(|| text.parse().ok().map(f32::to_bits)),
        (Scalar::F16, Some(bits)) => Some(scalar.lane_from_float(f32::from_bits(bits).into())),
        (Scalar::F16, None) => text.parse().ok().map(|number| scalar.lane_from_float(number)),
        (_, Some(bits)) => (u64::from(bits) >> scalar.bits() == 0).then(|| scalar.lane_from_memory(bits)),
        (_, None) => {
            let number = text.parse().ok()?;
            Some(scalar.lane_from_int(number)).filter(|&lane| scalar.lane_to_int(lane) == number)
        }
    }
}

/// A name as it is if it is an identifier, or else in quotes.
pub fn quoted(name: &str) -> String {
    let is_plain = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_plain { name.into() } else { format!("\"{name}\"") }
}

/// The name in a label such as `uv`, `uv.3` or `"s.t".3`.
pub fn unquoted(label: &str) -> Result<&str, String> {
    let (rest, end) = label.strip_prefix('"').map_or((label, '.'), |rest| (rest, '"'));
    let name = rest.split(end).next().unwrap_or(rest);
    if name.contains('"') { Err(format!("a quote stands inside the name `{name}`")) } else { Ok(name) }
}
