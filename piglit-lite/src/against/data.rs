//! Random contents for every resource, and the numbers that a run leaves in them.

use std::sync::Arc;

use base::{Dimension, MemoryAccess, Opaque, Scalar};
use fastrand::Rng;
use nir::interface::{ArrayDimension, Field, Reflection, Resource, ResourceKind};
use simulate::interpreter::{Level, Resources, Slot, Texture};

use crate::backend::descriptors_of;
use crate::case::{Stop, fail, skip};
use crate::session::{read_scalar, write_scalar};

/// The length of an array that its buffer sizes.
const ELEMENTS: u32 = 1024;
const TEXELS_ACROSS: u32 = 32;
/// Two compilers may order and fuse float operations differently.
const TOLERANCE: f64 = 1e-3;

/// Some numbers that a run gave.
pub struct Observed {
    pub name: String,
    pub numbers: Vec<f64>,
    /// The difference that means nothing, near 1.
    pub tolerance: f64,
}

impl Observed {
    pub fn new(name: String, scalar: Scalar, numbers: Vec<f64>) -> Self {
        let tolerance = match scalar {
            Scalar::F32 => TOLERANCE,
            Scalar::F16 => 10.0 * TOLERANCE,
            _ => 0.0,
        };
        Self { name, numbers, tolerance }
    }
}

/// Positive and small, so that it suits a root, a divisor, an index or a count.
pub fn number(scalar: Scalar, random: &mut Rng) -> f64 {
    match scalar {
        Scalar::Bool => random.u8(0..2).into(),
        _ if scalar.is_float() => f64::from(random.u16(128..1024)) / 1024.0,
        _ => random.u8(1..=8).into(),
    }
}

/// Visits the offset of every scalar in the elements of `field` that `array` still spans.
fn for_each_scalar(field: &Field, array: &[ArrayDimension], start: u32, visit: &mut impl FnMut(u32, Scalar)) {
    match (array, field.shape) {
        ([outer, inner @ ..], _) => (0..outer.length.unwrap_or(ELEMENTS))
            .for_each(|index| for_each_scalar(field, inner, start + index * outer.stride, visit)),
        (_, Some(shape)) => {
            let steps = [field.matrix_stride.unwrap_or(0), shape.scalar.bits() / 8];
            let [across, down] = if field.row_major { [steps[1], steps[0]] } else { steps };
            for column in 0..u32::from(shape.columns) {
                (0..u32::from(shape.rows)).for_each(|row| visit(start + column * across + row * down, shape.scalar));
            }
        }
        _ => field.members.iter().for_each(|it| for_each_scalar(it, &it.array, start + it.offset.unwrap_or(0), visit)),
    }
}

fn scalars(field: &Field) -> Vec<(u32, Scalar)> {
    let mut all = Vec::new();
    for_each_scalar(field, &field.array, field.offset.unwrap_or(0), &mut |offset, scalar| all.push((offset, scalar)));
    all
}

fn slots(reflection: &Reflection) -> impl Iterator<Item = (&Resource, Slot)> {
    descriptors_of(reflection).filter(|(resource, _)| resource.is_used)
}

fn texture(ty: Opaque, random: &mut Rng) -> Texture {
    let height = if matches!(ty.dimension, Dimension::D1 | Dimension::Buffer) { 1 } else { TEXELS_ACROSS };
    let layers = if ty.arrayed || ty.dimension == Dimension::D3 { 4 } else { 1 };
    let size = [TEXELS_ACROSS, height, if ty.dimension == Dimension::Cube { 6 * layers } else { layers }];
    Texture::new(vec![Level::from_fn(size, |_| [(); 4].map(|()| ty.texel.lane_from_float(number(ty.texel, random))))])
}

fn holds_reference(field: &Field) -> bool {
    let is_named =
        |shape: base::Shape| !field.type_name.starts_with(&shape.to_string()) && !field.type_name.contains("int64_t");
    field.shape.is_some_and(is_named) || field.members.iter().any(holds_reference)
}

pub fn fill(reflection: &Reflection, random: &mut Rng) -> Result<Resources, Stop> {
    let mut resources = Resources::default();
    for (resource, slot) in slots(reflection) {
        if let Some(ty) = resource.opaque {
            resources.textures.insert(slot, Arc::new(texture(ty, random)));
            continue;
        }
        if resource.members.iter().any(holds_reference) {
            return skip("a random number is no address for a buffer reference");
        }
        let scalars: Vec<_> = resource.members.iter().flat_map(scalars).collect();
        let size = scalars.iter().map(|(offset, _)| offset + 4).fold(resource.size, u32::max);
        let mut bytes = vec![0; size as usize];
        for (offset, scalar) in scalars {
            write_scalar(&mut bytes, offset, scalar, number(scalar, random))?;
        }
        match resource.kind {
            ResourceKind::PushConstants => resources.push_constants = bytes[..resource.size as usize].to_vec(),
            _ => _ = resources.buffers.insert(slot, bytes),
        }
    }
    Ok(resources)
}

/// The contents of every buffer and image that the shader may write.
pub fn written(reflection: &Reflection, resources: &Resources) -> Vec<Observed> {
    let mut all = Vec::new();
    for (resource, slot) in slots(reflection).filter(|(it, _)| !it.memory.contains(MemoryAccess::READONLY)) {
        match (resource.kind, resource.opaque) {
            (ResourceKind::StorageBlock | ResourceKind::AtomicCounters, _) => {
                for member in &resource.members {
                    let (scalars, bytes) = (scalars(member), &resources.buffers[&slot]);
                    for &kind in Scalar::ALL.iter().filter(|&&kind| scalars.iter().any(|it| it.1 == kind)) {
                        let offsets = scalars.iter().filter(|it| it.1 == kind);
                        let numbers = offsets.filter_map(|it| read_scalar(bytes, it.0, kind).ok()).collect();
                        all.push(Observed::new(format!("{}.{}", resource.name, member.name), kind, numbers));
                    }
                }
            }
            (ResourceKind::Image, Some(Opaque { texel, .. })) => {
                let lanes = resources.textures[&slot].levels[0].texels.iter().flatten();
                let numbers = lanes.map(|&lane| texel.lane_to_float(lane)).collect();
                // A narrow channel may round the other way.
                let is_narrow = texel.is_float() && resource.format.is_some_and(|it| it.channel_bits()[0] < 32);
                all.push(Observed::new(resource.name.clone(), if is_narrow { Scalar::F16 } else { texel }, numbers));
            }
            _ => {}
        }
    }
    all
}

pub fn compare(expected: &[Observed], found: &[Observed]) -> Result<(), Stop> {
    for (Observed { name, numbers, tolerance }, found) in expected.iter().zip(found) {
        let agree = |a: f64, b: f64| {
            a == b || a.is_nan() && b.is_nan() || a.is_finite() && (a - b).abs() <= tolerance * a.abs().max(1.0)
        };
        let mut differing = numbers.iter().zip(&found.numbers).enumerate().filter(|&(_, (&a, &b))| !agree(a, b));
        if let Some((index, (theirs, ours))) = differing.next() {
            let (count, total) = (1 + differing.count(), numbers.len());
            return fail(format!(
                "{count} of {total} numbers in `{name}` differ: number {index} is {ours}, not {theirs}"
            ));
        }
    }
    Ok(())
}
