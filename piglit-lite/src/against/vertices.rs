//! Reads a vertex shader's outputs, through a geometry shader that copies them to a buffer.

use std::fmt::Write;

use base::{Scalar, Shape, Stage, SystemValue};
use fastrand::Rng;
use glsl_compile::{Options, Source};
use nir::interface::{Field, Reflection};
use simulate::interpreter::{Attribute, Level, Resources, Slot};

use super::data::{Observed, number};
use crate::backend::{Draw, Mode, Targets};
use crate::case::{Context, Stop};
use crate::compile::CompiledStage;
use crate::session::read_scalar;

const VERTICES: u32 = 8;

/// One location of an output; without one, `gl_Position`.
struct Column {
    name: String,
    location: Option<u32>,
    shape: Shape,
}

fn add_columns(field: &Field, next: &mut u32, columns: &mut Vec<Column>) {
    *next = field.location.unwrap_or(*next);
    for _ in 0..field.array.iter().filter_map(|dimension| dimension.length).product() {
        field.members.iter().for_each(|member| add_columns(member, next, columns));
        for shape in
            field.shape.into_iter().flat_map(|shape| (0..shape.columns).map(move |_| Shape { columns: 1, ..shape }))
        {
            columns.push(Column { name: field.name.clone(), location: Some(*next), shape });
            *next += 1;
        }
    }
}

fn columns(reflection: &Reflection) -> Vec<Column> {
    let mut columns = Vec::new();
    for output in reflection.outputs.iter().filter(|output| output.is_used) {
        match (output.builtin, output.field.shape, output.field.location) {
            (Some(SystemValue::Position), Some(shape), _) => {
                columns.push(Column { name: output.field.name.clone(), location: None, shape });
            }
            (.., Some(mut next)) => add_columns(&output.field, &mut next, &mut columns),
            _ => {}
        }
    }
    columns
}

/// It writes a `uvec4` of bits for each column of each vertex.
fn copying_shader(columns: &[Column], binding: u32) -> String {
    let (mut inputs, mut copies) = (String::new(), String::new());
    for (index, Column { location, shape, .. }) in columns.iter().enumerate() {
        let value = location.map_or("gl_in[0].gl_Position".into(), |location| {
            _ = writeln!(inputs, "layout(location = {location}) in {shape} in{location}[];");
            format!("in{location}[0]")
        });
        let (four, zeros) =
            (Shape { scalar: shape.scalar.wide(), rows: 4, columns: 1 }, ", 0".repeat(4 - usize::from(shape.rows)));
        let to_bits = if shape.scalar.is_float() { "floatBitsToUint" } else { "uvec4" };
        _ = writeln!(
            copies,
            "bits[gl_PrimitiveIDIn * {} + {index}] = {to_bits}({four}({value}{zeros}));",
            columns.len()
        );
    }
    format!(
        "#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(points) in;
        layout(points, max_vertices = 1) out;
        layout(binding = {binding}) writeonly buffer Copies {{ uvec4 bits[]; }};
        {inputs} void main() {{ {copies} }}"
    )
}

pub fn outputs(
    context: &mut Context<'_>,
    stage: CompiledStage,
    resources: &mut Resources,
    random: &mut Rng,
) -> Result<Vec<Observed>, Stop> {
    let (columns, mut attributes) = (columns(&stage.reflection), Vec::new());
    for input in &stage.reflection.inputs {
        let Some((first, scalar)) = input.field.location.zip(input.field.shape.map(|it| it.scalar.wide())) else {
            continue;
        };
        for location in first..first + input.location_count {
            let values = (0..VERTICES).map(|_| [(); 4].map(|()| scalar.lane_from_float(number(scalar, random))));
            attributes.push(Attribute::new(location, values.collect()));
        }
    }
    let slot = Slot::new(0, stage.reflection.resources.iter().map(|it| it.binding + 1).max().unwrap_or(0));
    let mut options = Options::default();
    options.target.limits.max_storage_buffer_bindings = i32::MAX;
    options.target.limits.max_geometry_input_components = i32::MAX;
    let text = copying_shader(&columns, slot.binding);
    let copier = super::build(context, Source::new("copier.geom", Stage::Geometry, &text), &options)?;
    resources.buffers.insert(slot, vec![0; 16 * columns.len().max(1) * VERTICES as usize]);
    let draw = Draw {
        mode: Mode::Points,
        indices: &Vec::from_iter(0..VERTICES),
        attributes: &attributes,
        state: Default::default(),
    };
    context.backend.draw(
        &[stage, copier],
        &draw,
        resources,
        &mut Targets { pictures: vec![Level::from_fn([1; 3], |_| [0; 4])], feedback: Vec::new() },
    )?;

    let (bytes, count) = (&resources.buffers[&slot], columns.len() as u32);
    let observe = |(index, Column { name, shape, .. }): (u32, Column)| {
        let offsets = (0..VERTICES).flat_map(|vertex| (0..4).map(move |lane| 16 * (vertex * count + index) + 4 * lane));
        let numbers = offsets.map(|offset| read_scalar(bytes, offset, Scalar::wide(shape.scalar)));
        Ok(Observed::new(name, shape.scalar, numbers.collect::<Result<_, _>>()?))
    };
    (0..).zip(columns).map(observe).collect()
}
