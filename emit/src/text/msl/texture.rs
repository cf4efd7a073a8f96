//! Texture types and methods in MSL.

use base::TextureOperand::*;
use base::{AtomicOp, Dimension, MemoryAccess, Opaque, OpaqueKind, Precision, Scalar, TextureKind, VectorType};

use super::operations::{atomic_word, exchange_until_decided};
use crate::text::draft::Draft;
use crate::text::expr::Expr;
use crate::text::walker::Call;

fn dimension_name(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::D2 | Dimension::External | Dimension::ExternalYuv => "2d",
        Dimension::D1 => "1d",
        Dimension::D3 => "3d",
        Dimension::Cube => "cube",
        Dimension::Buffer => "_buffer",
    }
}

pub(super) fn type_name(draft: &Draft, opaque: Opaque, memory: MemoryAccess, is_coherent: bool) -> String {
    let access = match opaque.kind {
        OpaqueKind::Image if memory.contains(MemoryAccess::READONLY) => ", access::read",
        OpaqueKind::Image if memory.contains(MemoryAccess::WRITEONLY) => ", access::write",
        OpaqueKind::Image if is_coherent => ", access::read_write, memory_coherence_device",
        OpaqueKind::Image => ", access::read_write",
        _ => "",
    };
    let stem = if opaque.shadow { "depth" } else { "texture" };
    let dimension = dimension_name(opaque.dimension);
    let samples = if opaque.multisampled { "_ms" } else { "" };
    let layers = if opaque.arrayed { "_array" } else { "" };
    format!("{stem}{dimension}{samples}{layers}<{}{access}>", draft.scalar_name(opaque.texel))
}

pub(super) fn spell(draft: &mut Draft, mut call: Call) -> Expr {
    call.refuse_clamping_to_edge(draft);
    call.refuse_float_atomics(draft);
    if call.kind == TextureKind::Fetch {
        call.move_offset_into_coordinate(draft, None);
    } else if call.kind == TextureKind::Gather && !call.has_small_offset {
        let size = format!("float2(uint2({0}.get_width(), {0}.get_height()))", call.texture());
        call.move_offset_into_coordinate(draft, Some(Expr::atom(size, VectorType::F32.with_lanes(2))));
    }
    if call.reads_depth { call.on_depth_texture(draft, method) } else { method(draft, &call) }
}

fn method(draft: &mut Draft, call: &Call) -> Expr {
    match call.kind {
        TextureKind::Sample | TextureKind::SampleClampedToEdge | TextureKind::Gather => sample(draft, call),
        TextureKind::Levels | TextureKind::Samples | TextureKind::QueryLod => {
            unreachable!("refused before any text is written")
        }
        TextureKind::Size => {
            let level = call.get(Lod).map(|level| draft.convert(level, Scalar::U32));
            let sides = &["get_width", "get_height", "get_depth"][..call.sides().into()];
            let sides = sides.iter().map(|name| call.method(name, level.as_slice(), VectorType::U32)).collect();
            call.size(draft, sides, call.method("get_array_size", &[], VectorType::U32))
        }
        TextureKind::Fetch | TextureKind::Load => {
            if call.is_volatile {
                // A texture cannot be volatile, but no read may move above its fence.
                draft.line(call.method("fence", &[], call.ty).text);
            }
            call.method("read", &texel_arguments(draft, call), call.ty)
        }
        TextureKind::Store => {
            let written = call.method("write", &[call.list(&[Data]), texel_arguments(draft, call)].concat(), call.ty);
            draft.line(written.text);
            // Without a fence, a later read by the same invocation need not see the write.
            if call.is_readable { call.method("fence", &[], call.ty) } else { Expr::name("", call.ty) }
        }
        TextureKind::Atomic(op) => image_atomic(draft, call, op),
    }
}

/// Its operands and result are whole texels.
fn image_atomic(draft: &mut Draft, call: &Call, op: AtomicOp) -> Expr {
    let name = format!("atomic_{}", atomic_word(op));
    draft.requirements.add_feature(if call.is_cube_image() { "metal4.0" } else { "metal3.1" });
    let texel = call.ty.with_lanes(4);
    let place = texel_arguments(draft, call);
    let data = draft.construct(texel, &call.list(&[Data]));
    let Some(comparand) = call.get(Comparand) else {
        let old = call.method(&name, &[place, vec![data]].concat(), texel);
        return draft.temporary(&old.lane(0), Precision::High);
    };
    let place: Vec<Expr> = place.into_iter().map(|part| draft.repeatable(part)).collect();
    let data = draft.repeatable(data);
    let exchange = |old: &Expr| call.method(&name, &[place, vec![old.prefix("&"), data]].concat(), texel).text;
    let old = exchange_until_decided(draft, &comparand, texel, exchange);
    draft.temporary(&old.lane(0), Precision::High)
}

fn texel_arguments(draft: &mut Draft, call: &Call) -> Vec<Expr> {
    let mut arguments = call.coordinate_and_layer(draft, "rint", Scalar::U32);
    if call.is_cube_image() && call.opaque.arrayed {
        let (face, six) = (arguments.remove(1), draft.number(VectorType::U32, 6.0));
        arguments.extend([face.infix("%", &six), face.infix("/", &six)]);
    }
    arguments.extend(call.list(&[Lod, Sample]));
    arguments.into_iter().map(|argument| draft.convert(argument, Scalar::U32)).collect()
}

fn sample(draft: &mut Draft, call: &Call) -> Expr {
    let mut arguments =
        [call.list(&[Sampler]), call.coordinate_and_layer(draft, "rint", Scalar::U32), call.list(&[Reference])]
            .concat();
    let gradient = format!("gradient{}", dimension_name(call.opaque.dimension));
    for (name, operands) in [("bias", &[Bias][..]), ("level", &[Lod]), (&gradient, &[GradientX, GradientY])] {
        arguments.extend(call.has(operands[0]).then(|| Expr::call(name, &call.list(operands), VectorType::NONE)));
    }
    arguments.extend(call.get(Offset));
    if call.component != 0 {
        if call.opaque.dimension != Dimension::Cube && !call.has(Offset) {
            arguments.push(draft.number(VectorType::I32.with_lanes(2), 0.0));
        }
        arguments.push(Expr::atom(format!("component::{}", ["x", "y", "z", "w"][call.component]), VectorType::NONE));
    }
    let name = if call.kind == TextureKind::Gather { "gather" } else { "sample" };
    call.method(&format!("{name}{}", if call.has(Reference) { "_compare" } else { "" }), &arguments, call.ty)
}
