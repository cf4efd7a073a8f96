//! Turns the indices and vertex arrays of a draw into primitives and the values of attributes.

use std::ops::Range;
use std::sync::Arc;

use base::{Scalar, Stage};
use nir::interface::Reflection;
use rustc_hash::FxHashMap;

use super::Files;
use super::description::{self, Array, Draw, Mode};
use crate::Mesh;
use crate::interpreter::{Attribute, Lanes};
use crate::raster::Topology;

/// A vertex that several primitives use gets one row, so it is shaded once.
pub fn assemble(draw: &Draw, files: &Files) -> Mesh {
    let topology = match draw.mode {
        Mode::Points => Topology::Points,
        Mode::Lines | Mode::LineLoop | Mode::LineStrip => Topology::Lines,
        Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => Topology::Triangles,
    };
    let mut mesh = Mesh { topology, numbers: Vec::new(), corners: Vec::new(), draw_id: draw.draw_id };
    let Some(indices) = &draw.indices else {
        mesh.numbers = (0..draw.count).map(|index| index.wrapping_add(draw.first)).collect();
        add_run(&mut mesh, draw.mode, &(0..draw.count).collect::<Vec<_>>());
        return mesh;
    };
    let mut rows = FxHashMap::default();
    let mut run = Vec::new();
    let bytes = files[&indices.file][indices.offset as usize..].chunks_exact(indices.bytes as usize);
    for bytes in bytes.take(draw.count as usize) {
        if indices.restart && bytes.iter().all(|&byte| byte == u8::MAX) {
            add_run(&mut mesh, draw.mode, &std::mem::take(&mut run));
            continue;
        }
        let index = bytes.iter().rfold(0_u32, |index, &byte| index << 8 | u32::from(byte));
        run.push(*rows.entry(index).or_insert_with(|| {
            mesh.numbers.push(index.wrapping_add(draw.first));
            mesh.numbers.len() as u32 - 1
        }));
    }
    add_run(&mut mesh, draw.mode, &run);
    mesh
}

/// Each primitive ends with the vertex that its flat varyings come from.
fn add_run(mesh: &mut Mesh, mode: Mode, rows: &[u32]) {
    let corners = &mut mesh.corners;
    match mode {
        Mode::Points | Mode::Lines | Mode::Triangles => {
            corners.extend(rows.chunks_exact(mesh.topology.corners()).flatten())
        }
        Mode::LineStrip | Mode::LineLoop => {
            corners.extend(rows.windows(2).flatten());
            if let (Mode::LineLoop, [first, .., last]) = (mode, rows) {
                corners.extend([last, first]);
            }
        }
        Mode::TriangleStrip => {
            let triangles = rows.array_windows().enumerate();
            corners.extend(triangles.flat_map(|(at, &[a, b, c])| if at % 2 == 0 { [a, b, c] } else { [b, a, c] }));
        }
        Mode::TriangleFan => corners.extend(rows.array_windows().skip(1).flat_map(|&[b, c]| [rows[0], b, c])),
    }
}

/// The location and type of a vertex input such as `position`, or of a matrix's column such as `model[2]`.
pub fn find_input(stage: &Reflection, name: &str) -> Option<(u32, Scalar)> {
    let (name, column) = match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
        Some((name, column)) => (name, column.parse().ok()?),
        None => (name, 0),
    };
    let input = stage.inputs.iter().find(|input| input.field.name == name && stage.stage == Stage::Vertex)?;
    let scalar = input.field.shape?.scalar.wide();
    input.field.location.filter(|_| column < input.location_count).map(|first| (first + column, scalar))
}

/// What lies outside its file reads as zeros.
fn fetch(array: &Array, bytes: &[u8], element: u32, scalar: Scalar) -> Lanes {
    let size = array.format.bytes();
    let stride = if array.stride == 0 { size as u64 } else { array.stride.into() };
    let start = usize::try_from(u64::from(array.offset) + u64::from(element) * stride).ok();
    let lanes =
        array.format.decode(start.and_then(|start| bytes.get(start..)?.get(..size)).unwrap_or(&[0; 16][..size]));
    match array.format.scalar() {
        stored if stored.is_float() == scalar.is_float() => lanes,
        stored => lanes.map(|lane| scalar.lane_from_float(stored.lane_to_float(lane))),
    }
}

/// The attributes that a vertex shader declares, for the rows of `mesh` and for `instances`.
pub fn attributes(
    draw: &Draw,
    files: &Files,
    mesh: &Mesh,
    instances: Range<u32>,
    shader: &Reflection,
) -> Vec<Attribute> {
    let attribute = |(name, source): (&String, &description::Attribute)| {
        let (location, scalar) = find_input(shader, name)?;
        let (values, divisor, first) = match source {
            description::Attribute::Constant(numbers) => {
                (Arc::from([numbers.map(|number| scalar.lane_from_float(number.0))]), u32::MAX, 0)
            }
            description::Attribute::Array(array) => {
                let value = |element| fetch(array, &files[&array.file], element, scalar);
                match instances.start.checked_div(array.divisor) {
                    Some(first) => {
                        ((first..instances.end.div_ceil(array.divisor)).map(value).collect(), array.divisor, first)
                    }
                    None => (mesh.numbers.iter().copied().map(value).collect(), 0, 0),
                }
            }
        };
        Some(Attribute { location, values, divisor, first })
    };
    draw.attributes.iter().filter_map(attribute).collect()
}
