//! The uniforms, textures and inputs of a draw: from flags, or else guessed from their names.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use analysis::hazards::{Meaning, meaning_of};
use analysis::words::number;
use base::{Dimension, Opaque, Precision, Scalar, Shape};
use nir::interface::{Field, Reflection, Resource, ResourceKind};
use simulate::interpreter::{Filter, Lanes, Level, Resources, Sampler, Slot, Texture, Wrap};

use super::{Args, picture};

/// A clock after twenty minutes, in seconds.
const SECONDS: f64 = 1234.4;
const FRAMES: f64 = 4321.0;
/// The elements that are given to an array whose buffer decides its length.
const RUNTIME_ELEMENTS: u32 = 64;
/// Elements and descriptors past this many stay zero.
const MOST_ELEMENTS: u32 = 4096;
const MOST_BUFFER_BYTES: usize = 1 << 24;

pub struct Inputs<'a> {
    args: &'a Args,
    pictures: BTreeMap<&'a str, ([u32; 2], Vec<[f32; 4]>)>,
    /// What each name was given, in words.
    values: BTreeMap<String, String>,
    used_flags: BTreeSet<&'a str>,
}

/// Whether a flag's name stands for a path such as `Scene.lights[1].colour`. It may leave out the start or the indices.
fn names(flag: &str, path: &str) -> bool {
    let plain: String = path.split(['[', ']']).step_by(2).collect();
    [path, &plain]
        .iter()
        .any(|path| path.strip_suffix(flag).is_some_and(|start| start.is_empty() || start.ends_with('.')))
}

/// Visits each scalar, vector or matrix inside a field, with its path and its offset in a buffer.
fn for_each_leaf(field: &Field, parent: &str, base: u32, visit: &mut dyn FnMut(&Field, Shape, &str, u32)) {
    let mut elements = vec![(format!("{parent}{}", field.name), base + field.offset.unwrap_or(0))];
    for dimension in &field.array {
        let inner = |(path, offset): (String, u32)| {
            let indices = 0..dimension.length.unwrap_or(RUNTIME_ELEMENTS);
            indices.map(move |index| {
                (format!("{path}[{index}]"), offset.saturating_add(index.saturating_mul(dimension.stride)))
            })
        };
        elements = elements.into_iter().flat_map(inner).take(MOST_ELEMENTS as usize).collect();
    }
    for (path, offset) in elements.into_iter().filter(|&(_, offset)| (offset as usize) < MOST_BUFFER_BYTES) {
        match field.shape {
            Some(shape) => visit(field, shape, &path, offset),
            None => field.members.iter().for_each(|member| for_each_leaf(member, &format!("{path}."), offset, visit)),
        }
    }
}

impl<'a> Inputs<'a> {
    pub fn new(args: &'a Args) -> Result<Self, String> {
        let pictures = args.textures.iter().map(|(name, path)| Ok((name.as_str(), picture::read_png(path)?)));
        let pictures = pictures.collect::<Result<_, String>>()?;
        Ok(Self { args, pictures, values: BTreeMap::new(), used_flags: BTreeSet::new() })
    }

    /// A misspelt name would otherwise leave a default in place, unnoticed.
    pub fn check_all_were_used(&self) -> Result<(), String> {
        let Args { uniforms, ranges, textures, .. } = self.args;
        let mut flags =
            uniforms.iter().map(|it| &it.0).chain(ranges.iter().map(|it| &it.0)).chain(textures.iter().map(|it| &it.0));
        let known = || self.values.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        match flags.find(|name| !self.used_flags.contains(name.as_str())) {
            Some(name) => {
                Err(format!("the shader has nothing called `{name}` that this flag can set; it reads: {}", known()))
            }
            None => Ok(()),
        }
    }

    pub fn into_values(self) -> Vec<(String, String)> {
        self.values.into_iter().collect()
    }

    /// Only the first element of an array is listed.
    fn note(&mut self, path: &str, value: impl FnOnce() -> String) {
        if path.matches('[').count() == path.matches("[0]").count() {
            self.values.insert(path.into(), value());
        }
    }

    fn range_of(&mut self, path: &str) -> Option<(f64, f64)> {
        let (name, low, high) = self.args.ranges.iter().rfind(|(name, ..)| names(name, path))?;
        self.used_flags.insert(name);
        Some((*low, *high))
    }

    /// The scalars that `--uniform` gives, column by column.
    fn given(&mut self, path: &str, shape: Shape) -> Result<Option<Vec<f64>>, String> {
        let Some((name, numbers)) = self.args.uniforms.iter().rfind(|(name, _)| names(name, path)) else {
            return Ok(None);
        };
        self.used_flags.insert(name);
        match (numbers.len(), shape.scalar_count()) {
            (1, _) => Ok(Some(filled(shape, [numbers[0]; 4]))),
            (given, needed) if given == needed => Ok(Some(numbers.clone())),
            (given, needed) => {
                Err(format!("`{name}` is a {shape}, which takes {needed} numbers or one, and not {given}"))
            }
        }
    }

    fn uniform(&mut self, name: &str, shape: Shape, path: &str) -> Result<Vec<f64>, String> {
        let declared = self.range_of(path).map(|(_, high)| [high; 4]);
        let default = declared.unwrap_or(default_uniform(name, shape, self.args.size));
        let numbers = self.given(path, shape)?.unwrap_or_else(|| filled(shape, default));
        self.note(path, || in_words(&numbers));
        Ok(numbers)
    }

    /// Adds to `bytes`, since each stage knows only its own members of the default block.
    fn fill_buffer(&mut self, resource: &Resource, bytes: &mut Vec<u8>) -> Result<(), String> {
        bytes.resize((resource.size as usize).clamp(bytes.len(), MOST_BUFFER_BYTES.max(bytes.len())), 0);
        let mut outcome = Ok(());
        let prefix = resource.instance_name.as_ref().map_or_else(String::new, |name| format!("{name}."));
        for member in &resource.members {
            for_each_leaf(member, &prefix, 0, &mut |field, shape, path, offset| {
                let numbers = self.uniform(&field.name, shape, path).map_err(|problem| outcome = Err(problem));
                let size = shape.scalar.bits() as usize / 8;
                for (index, &number) in numbers.iter().flatten().enumerate() {
                    let (column, row) = (index / usize::from(shape.rows), index % usize::from(shape.rows));
                    let (vector, lane) = if field.row_major { (row, column) } else { (column, row) };
                    let at = offset as usize + vector * field.matrix_stride.unwrap_or(0) as usize + lane * size;
                    let bits = shape.scalar.lane_to_memory(shape.scalar.lane_from_float(number));
                    bytes.resize(bytes.len().max(at + size), 0);
                    bytes[at..at + size].copy_from_slice(&bits.to_le_bytes()[..size]);
                }
            });
        }
        outcome
    }

    fn texture(&mut self, name: &str, opaque: Opaque, ordinal: usize) -> Texture {
        let given = self.args.textures.iter().rfind(|(flag, _)| names(flag, name));
        self.used_flags.extend(given.map(|(flag, _)| flag.as_str()));
        let (low, high) = self.range_of(name).unwrap_or((0.0, if opaque.texel.is_float() { 1.0 } else { 255.0 }));
        let is_depth = opaque.shadow || meaning_of(name) == Some(Meaning::Depth);
        let default = if is_depth { "a ramp of depths" } else { "a test card" };
        self.note(name, || given.map_or(default.into(), |(_, path)| path.display().to_string()));
        let picture = given.and_then(|(flag, _)| self.pictures.get(flag.as_str()));
        let [width, height] = picture.map_or([256; 2], |(size, _)| *size);
        let layers = if opaque.dimension == Dimension::Cube { 6 } else { 1 };
        Texture::new(vec![Level::from_fn([width, height, layers], |[x, y, _]| {
            let colour = picture
                .map_or_else(|| test_card(x, y, is_depth, ordinal), |(_, pixels)| pixels[(y * width + x) as usize]);
            colour.map(|channel| opaque.texel.wide().lane_from_float(low + (high - low) * f64::from(channel)))
        })])
    }

    /// Binds all that a stage reads.
    pub fn bind(&mut self, stage: &Reflection, resources: &mut Resources) -> Result<(), String> {
        let (magnify, minify) = (Filter::Linear, Filter::Linear);
        let sampler = Sampler { magnify, minify, mipmap: None, wrap: [Wrap::Repeat; 3], ..Sampler::default() };
        for (ordinal, resource) in stage.resources.iter().filter(|resource| resource.is_used).enumerate() {
            let first = Slot::new(resource.set, resource.binding);
            let slots = (0..resource.count.min(MOST_ELEMENTS)).map(|element| Slot { element, ..first });
            match (resource.kind, resource.opaque) {
                (ResourceKind::PushConstants, _) => self.fill_buffer(resource, &mut resources.push_constants)?,
                (ResourceKind::AtomicCounters, _) => {}
                (ResourceKind::Sampler, _) => resources.samplers.extend(slots.map(|slot| (slot, sampler))),
                (_, Some(opaque)) => {
                    let texture = Arc::new(self.texture(&resource.name, opaque, ordinal));
                    resources.textures.extend(slots.clone().map(|slot| (slot, texture.clone())));
                    resources.samplers.extend(slots.filter(|_| opaque.texel.is_float()).map(|slot| (slot, sampler)));
                }
                (_, None) => {
                    let mut bytes = resources.buffers.remove(&first).unwrap_or_default();
                    self.fill_buffer(resource, &mut bytes)?;
                    resources.buffers.extend(slots.take(64).map(|slot| (slot, bytes.clone())));
                }
            }
        }
        Ok(())
    }

    /// The values of each input location at the four corners of the picture.
    pub fn corners(&mut self, stage: &Reflection) -> Result<BTreeMap<u32, [Lanes; 4]>, String> {
        let (mut locations, mut outcome) = (BTreeMap::new(), Ok(()));
        let inputs: Vec<_> = stage.inputs.iter().filter(|input| input.builtin.is_none() && input.is_used).collect();
        let named_position = inputs.iter().position(|input| meaning_of(&input.field.name) == Some(Meaning::Position));
        let position = (stage.stage == base::Stage::Vertex).then_some(named_position.unwrap_or(0));
        for (index, input) in inputs.iter().enumerate() {
            let mut location = input.field.location.unwrap_or(0);
            for_each_leaf(&input.field, "", 0, &mut |field, shape, path, _| {
                location = field.location.filter(|_| !path.ends_with(']') || path.ends_with("[0]")).unwrap_or(location);
                let fixed = self.given(path, shape).map_err(|problem| outcome = Err(problem)).ok().flatten();
                let range = self.range_of(path);
                let corners = CORNERS.map(|[x, y]| match (&fixed, range) {
                    (Some(numbers), _) => numbers.clone(),
                    (_, Some((low, high))) => filled(shape, [x, y, (x + y) / 2.0, 1.0].map(|t| low + (high - low) * t)),
                    _ if position == Some(index) => filled(shape, [2.0 * x - 1.0, 2.0 * y - 1.0, 0.0, 1.0]),
                    _ => filled(shape, default_input(field, shape, x, y)),
                });
                let ends = || [0, 3].map(|at| in_words(&corners[at]));
                self.note(path, || format!("from ({})", ends().join(") to (")));
                for column in 0..usize::from(shape.columns) {
                    let lane = |numbers: &[f64], row| numbers.chunks(shape.rows.into()).nth(column)?.get(row).copied();
                    let lanes = |numbers: &Vec<f64>| {
                        [0, 1, 2, 3].map(|row| shape.scalar.wide().lane_from_float(lane(numbers, row).unwrap_or(0.0)))
                    };
                    locations.insert(location, corners.each_ref().map(lanes));
                    location += 1;
                }
            });
        }
        outcome.map(|()| locations)
    }
}

/// From 0 to 1, in the order of a triangle strip.
pub const CORNERS: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];

fn in_words(numbers: &[f64]) -> String {
    numbers.iter().map(|&it| number(it)).collect::<Vec<_>>().join(", ")
}

/// The scalars of a vector that has `lanes`, or of a matrix that has the first of them on its diagonal.
fn filled(shape: Shape, lanes: [f64; 4]) -> Vec<f64> {
    let rows = usize::from(shape.rows);
    let entry = |at: usize| if !shape.is_matrix() { lanes[at] } else { f64::from(at / rows == at % rows) * lanes[0] };
    (0..shape.scalar_count()).map(entry).collect()
}

fn default_uniform(name: &str, shape: Shape, size: [u32; 2]) -> [f64; 4] {
    let ([width, height], lower_case) = (size.map(f64::from), name.to_ascii_lowercase());
    let has = |words: &[&str]| words.iter().any(|word| lower_case.contains(word));
    let is_size = shape.is_vector() && has(&["size", "resolution", "dimensions"]);
    match meaning_of(name) {
        _ if shape.is_matrix() => [1.0; 4],
        Some(Meaning::Clock) => [if shape.scalar.is_float() { SECONDS } else { FRAMES }; 4],
        _ if shape.scalar == Scalar::Bool => [0.0; 4],
        _ if has(&["texel"]) || is_size && has(&["inv", "rcp"]) => [1.0 / width, 1.0 / height, width, height],
        meaning if is_size || meaning == Some(Meaning::Resolution) => [width, height, 1.0 / width, 1.0 / height],
        _ if !shape.scalar.is_float() => [1.0; 4],
        Some(Meaning::Colour) => [1.0, 0.9, 0.8, 1.0],
        _ if has(&["near"]) => [0.1; 4],
        _ if has(&["far"]) => [100.0; 4],
        _ => [0.4, 0.5, 0.75, 1.0],
    }
}

fn default_input(field: &Field, shape: Shape, x: f64, y: f64) -> [f64; 4] {
    let [across, up] = [x, y].map(|t| 2.0 * t - 1.0);
    let is_world = field.precision == Some(Precision::High) && field.name.to_ascii_lowercase().contains("world");
    match meaning_of(&field.name) {
        _ if shape.is_matrix() || !shape.scalar.is_float() => [1.0; 4],
        Some(Meaning::Colour) => [1.0, 1.0 - 0.3 * x, 1.0 - 0.3 * y, 1.0],
        Some(Meaning::Direction) => [0.7 * across, 0.7 * up, 0.7, 1.0],
        Some(Meaning::Position) if is_world => [300.0 * across, 300.0 * up, 0.0, 1.0],
        _ => [x, y, 0.5, 1.0],
    }
}

/// A texel of a 256 by 256 texture that has both gradients and edges. Neighbouring ordinals give other colours, so
/// that a choice between two textures shows.
fn test_card(x: u32, y: u32, is_depth: bool, ordinal: usize) -> [f32; 4] {
    let (across, up) = (x as f32 / 255.0, y as f32 / 255.0);
    let depth = 1.0 - 0.1 * (1.0 - up).powi(2) - 0.002 * across;
    let blue = if (x / 32 + y / 32).is_multiple_of(2) { 0.2 } else { 0.8 };
    let mut colour = if is_depth { [depth, depth, depth, 1.0] } else { [across, up, blue, 1.0] };
    colour[..3].rotate_left(ordinal % 3);
    colour
}
