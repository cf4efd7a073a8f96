//! Gives each uniform, sampler and input of a stage its value, and remembers what it gave.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use analysis::guess::{self, Meaning, meaning_of};
use analysis::words::number;
use base::{Opaque, Scalar, Shape, Stage};
use nir::interface::{Reflection, Resource, ResourceKind};

use super::leaves::{Leaf, MOST_BUFFER_BYTES, MOST_ELEMENTS, for_each_leaf};
use super::{ANY, DeclaredRange, Image, Inputs, Sweeps, SweptLocation, SweptScalar, SweptTexture, stands_for};
use crate::Error;
use crate::interpreter::{Filter, Lanes, Resources, Sampler, Slot, Texture, Wrap};

/// The corners of the picture, from 0 to 1, in the order of a triangle strip.
pub const CORNERS: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];

/// The blocks of an array that get a buffer.
const MOST_BLOCKS: usize = 64;

/// What the caller or the source says of a uniform or an input.
#[derive(Clone, Debug, PartialEq)]
pub enum Given {
    /// Its scalars, column by column.
    Numbers(Vec<f64>),
    Range([f64; 2]),
    /// Nothing, so it is guessed.
    Nothing,
}

pub struct Feeder<'i> {
    inputs: &'i Inputs,
    declared: &'i [DeclaredRange],
    size: [u32; 2],
    /// What each path was given, in words. Only the first element of an array is listed.
    values: BTreeMap<String, String>,
    used_names: BTreeSet<&'i str>,
    given: BTreeMap<String, Given>,
    sweeps: Sweeps,
}

impl<'i> Feeder<'i> {
    /// For a picture of `size` pixels.
    pub fn new(inputs: &'i Inputs, declared: &'i [DeclaredRange], size: [u32; 2]) -> Self {
        Self {
            inputs,
            declared,
            size,
            values: BTreeMap::new(),
            used_names: BTreeSet::new(),
            given: BTreeMap::new(),
            sweeps: Sweeps::default(),
        }
    }

    /// What was known of each uniform, sampler and input that it has fed, by path.
    pub fn given(&self) -> &BTreeMap<String, Given> {
        &self.given
    }

    /// Where it has put what has a range.
    pub fn sweeps(&self) -> &Sweeps {
        &self.sweeps
    }

    pub(crate) fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Each path with what it was given. A name that matched none is an error, since a misspelt one would leave a
    /// guess in place, unnoticed.
    pub fn finish(self) -> Result<Vec<(String, String)>, Error> {
        match self.inputs.names().find(|name| !self.used_names.contains(name)) {
            Some(name) => Err(Error::UnknownName { name: name.into(), known: self.values.into_keys().collect() }),
            None => Ok(self.values.into_iter().collect()),
        }
    }

    fn find<T>(&mut self, entries: &'i [(String, T)], path: &str) -> Option<&'i (String, T)> {
        let entry = entries.iter().rfind(|(name, _)| stands_for(name, path))?;
        self.used_names.insert(&entry.0);
        Some(entry)
    }

    /// The range that names `path`. In a source, the name of a `block` may stand for that of its instance.
    fn range_of(&mut self, path: &str, block: Option<&str>) -> Option<[f64; 2]> {
        let in_block = block.map(|block| format!("{block}.{}", path.split_once('.').map_or(path, |(_, rest)| rest)));
        let covers = |it: &&DeclaredRange| it.covers(path) || in_block.as_ref().is_some_and(|path| it.covers(path));
        let declared = self.declared.iter().rfind(covers).map(|declared| declared.range);
        self.find(&self.inputs.ranges, path).map(|&(_, range)| range).or(declared)
    }

    /// Where `*` has both numbers and a range, a uniform takes the numbers and an input the range.
    fn look_up(&mut self, leaf: &Leaf<'_>, role: Role<'_>) -> Result<Given, Error> {
        let block = if let Role::Uniform { block } = role { Some(block) } else { None };
        let named = (self.find(&self.inputs.numbers, &leaf.path), self.range_of(&leaf.path, block));
        let any_range = for_any(&self.inputs.ranges).map(|&(_, range)| range);
        let chosen = match (named, role) {
            ((None, None), Role::Uniform { .. }) => (for_any(&self.inputs.numbers), any_range),
            ((None, None), Role::Input) => (for_any(&self.inputs.numbers).filter(|_| any_range.is_none()), any_range),
            _ => named,
        };
        let given = match chosen {
            (Some((name, numbers)), _) => Given::Numbers(match numbers[..] {
                [only] => filled(leaf.shape, [only; 4]),
                _ if numbers.len() == leaf.shape.scalar_count() => numbers.clone(),
                _ => return Err(Error::WrongCount { name: name.clone(), shape: leaf.shape, given: numbers.len() }),
            }),
            (None, range) => range.map_or(Given::Nothing, Given::Range),
        };
        self.given.insert(leaf.path.clone(), given.clone());
        Ok(given)
    }

    /// Binds all that a stage reads.
    pub fn bind(&mut self, stage: &Reflection, resources: &mut Resources) -> Result<(), Error> {
        let sampler = Sampler {
            magnify: Filter::Linear,
            minify: Filter::Linear,
            mipmap: None,
            wrap: [Wrap::Repeat; 3],
            ..Sampler::default()
        };
        for (ordinal, resource) in stage.resources.iter().filter(|resource| resource.is_used).enumerate() {
            let first = Slot::new(resource.set, resource.binding);
            let slots = (0..resource.count_to_bind().min(MOST_ELEMENTS)).map(|element| Slot { element, ..first });
            match (resource.kind, resource.opaque) {
                (ResourceKind::PushConstants, _) => self.fill_buffer(resource, None, &mut resources.push_constants)?,
                (ResourceKind::AtomicCounters, _) => {}
                (ResourceKind::Sampler, _) => resources.samplers.extend(slots.map(|slot| (slot, sampler))),
                (_, Some(opaque)) => {
                    let texture = Arc::new(self.texture(&resource.name, first, opaque, ordinal));
                    resources.textures.extend(slots.clone().map(|slot| (slot, texture.clone())));
                    resources.samplers.extend(slots.filter(|_| opaque.texel.is_float()).map(|slot| (slot, sampler)));
                }
                (_, None) => {
                    let mut bytes = resources.buffers.remove(&first).unwrap_or_default();
                    self.fill_buffer(resource, Some(first), &mut bytes)?;
                    resources.buffers.extend(slots.take(MOST_BLOCKS).map(|slot| (slot, bytes.clone())));
                }
            }
        }
        Ok(())
    }

    /// Adds to `bytes`, since each stage knows only its own members of the default block.
    fn fill_buffer(&mut self, resource: &Resource, slot: Option<Slot>, bytes: &mut Vec<u8>) -> Result<(), Error> {
        bytes.resize((resource.size as usize).min(MOST_BUFFER_BYTES).max(bytes.len()), 0);
        let prefix = resource.instance_name.as_ref().map_or_else(String::new, |name| format!("{name}."));
        let mut fill =
            |leaf: Leaf<'_>| self.uniform(&leaf, &resource.name, slot).map(|numbers| leaf.write(&numbers, bytes));
        resource.members.iter().try_for_each(|member| for_each_leaf(member, &prefix, 0, &mut fill))
    }

    fn uniform(&mut self, leaf: &Leaf<'_>, block: &str, buffer: Option<Slot>) -> Result<Vec<f64>, Error> {
        let (given, scalar) = (self.look_up(leaf, Role::Uniform { block })?, leaf.shape.scalar);
        let range = match given {
            Given::Range(range) => Some(range),
            Given::Nothing if scalar == Scalar::Bool => Some([0.0, 1.0]),
            _ => None,
        };
        let swept = |offset| Some(SweptScalar { buffer, offset, scalar, range: range? });
        self.sweeps.scalars.extend(leaf.offsets().filter_map(swept));
        let numbers = match given {
            Given::Numbers(numbers) => numbers,
            Given::Range([_, high]) => filled(leaf.shape, [high; 4]),
            Given::Nothing => filled(leaf.shape, guess::uniform(&leaf.field.name, leaf.shape, self.size)),
        };
        if leaf.is_first() {
            self.values.insert(leaf.path.clone(), in_words(&numbers));
        }
        Ok(numbers)
    }

    fn texture(&mut self, name: &str, slot: Slot, opaque: Opaque, ordinal: usize) -> Texture {
        let given = self.find(&self.inputs.images, name).or(for_any(&self.inputs.images));
        let is_given = given.is_some();
        let image = match given {
            Some((_, given)) => given,
            None if opaque.shadow || meaning_of(name) == Some(Meaning::Depth) => &Image::depth_ramp(),
            None => &Image::test_card(ordinal),
        };
        self.values.insert(name.into(), image.name().into());
        let full_range = [0.0, if opaque.texel.is_float() { 1.0 } else { 255.0 }];
        let range = self.range_of(name, None).or(for_any(&self.inputs.ranges).map(|&(_, range)| range));
        self.given.insert(name.into(), range.or(is_given.then_some(full_range)).map_or(Given::Nothing, Given::Range));
        self.sweeps.pictured.extend(is_given.then_some(slot));
        self.sweeps.textures.extend(range.filter(|_| !is_given).map(|range| SweptTexture { slot, opaque, range }));
        image.texture(opaque, range.unwrap_or(full_range))
    }

    /// The values of each input location at the [`CORNERS`].
    pub(crate) fn corners(&mut self, stage: &Reflection) -> Result<BTreeMap<u32, [Lanes; 4]>, Error> {
        let inputs: Vec<_> = stage.inputs.iter().filter(|input| input.builtin.is_none() && input.is_used).collect();
        let named_position = inputs.iter().position(|input| meaning_of(&input.field.name) == Some(Meaning::Position));
        let position = (stage.stage == Stage::Vertex).then_some(named_position.unwrap_or(0));
        let mut locations = BTreeMap::new();
        for (index, input) in inputs.iter().enumerate() {
            let mut location = input.field.location.unwrap_or(0);
            for_each_leaf(&input.field, "", 0, &mut |leaf| {
                let starts_field = !leaf.path.ends_with(']') || leaf.path.ends_with("[0]");
                location = leaf.field.location.filter(|_| starts_field).unwrap_or(location);
                let corners = self.stage_input(&leaf, position == Some(index))?;
                for column in 0..usize::from(leaf.shape.columns) {
                    locations.insert(location, corners.each_ref().map(|numbers| lanes_of(leaf.shape, numbers, column)));
                    if let Some(&Given::Range(range)) = self.given.get(&leaf.path) {
                        self.sweeps.locations.push(SweptLocation { location, scalar: leaf.shape.scalar, range });
                    }
                    location += 1;
                }
                Ok(())
            })?;
        }
        Ok(locations)
    }

    /// The scalars of an attribute or varying at each corner.
    fn stage_input(&mut self, leaf: &Leaf<'_>, is_position: bool) -> Result<[Vec<f64>; 4], Error> {
        let Leaf { field, shape, .. } = *leaf;
        let given = self.look_up(leaf, if is_position { Role::Position } else { Role::Input })?;
        let corners = CORNERS.map(|[x, y]| match &given {
            Given::Numbers(numbers) => numbers.clone(),
            Given::Range([low, high]) => filled(shape, [x, y, (x + y) / 2.0, 1.0].map(|t| low + (high - low) * t)),
            _ if is_position => filled(shape, [2.0 * x - 1.0, 2.0 * y - 1.0, 0.0, 1.0]),
            _ => filled(shape, guess::stage_input(&field.name, shape, field.precision, [x, y])),
        });
        // The quad stays where it is, but `*` still says what the attribute may hold.
        if let (Given::Nothing, Some(&(_, range))) = (given, for_any(&self.inputs.ranges)) {
            self.given.insert(leaf.path.clone(), Given::Range(range));
        }
        if leaf.is_first() {
            let [first, .., last] = &corners;
            self.values.insert(leaf.path.clone(), format!("from ({}) to ({})", in_words(first), in_words(last)));
        }
        Ok(corners)
    }
}

#[derive(Clone, Copy)]
enum Role<'n> {
    Uniform {
        block: &'n str,
    },
    Input,
    /// The attribute that places the quad, which `*` leaves alone.
    Position,
}

fn for_any<T>(entries: &[(String, T)]) -> Option<&(String, T)> {
    entries.iter().rfind(|(name, _)| name == ANY)
}

fn in_words(numbers: &[f64]) -> String {
    numbers.iter().map(|&it| number(it)).collect::<Vec<_>>().join(", ")
}

/// The scalars of a vector that has `lanes`, or of a matrix that has the first of them on its diagonal.
fn filled(shape: Shape, lanes: [f64; 4]) -> Vec<f64> {
    let rows = usize::from(shape.rows);
    let entry = |at: usize| if !shape.is_matrix() { lanes[at] } else { f64::from(at / rows == at % rows) * lanes[0] };
    (0..shape.scalar_count()).map(entry).collect()
}

/// One column of `numbers`, at 32 bits.
fn lanes_of(shape: Shape, numbers: &[f64], column: usize) -> Lanes {
    let column = numbers.chunks(shape.rows.into()).nth(column).unwrap_or_default();
    [0, 1, 2, 3].map(|row| shape.scalar.wide().lane_from_float(column.get(row).copied().unwrap_or(0.0)))
}
