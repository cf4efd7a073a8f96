//! Trials from the values, ranges and pictures that a user has given.

use std::collections::BTreeSet;
use std::sync::Arc;

use base::{Scalar, Stage, TextureKind};
use nir::Op;
use nir::interface::Resource;
use simulate::inputs::{CORNERS, Feeder, Given, RUNTIME_ELEMENTS, Sweeps, write_scalar};
use simulate::interpreter::{Attribute, Lanes, Resources, Slot, Texture, Vertex};
use simulate::raster::{PrimitiveId, View};
use simulate::{Call, Error, Pipeline, Quad, Shader, Site, Vertices};

use super::dice::Dice;
use super::{Knowledge, LARGEST_SCREEN, SITES, Samples, textures};
use crate::PHONES;
use crate::reading::Scales;
use crate::trial::{Run, Trial};

/// A range is the user's word, but a few samples miss its very worst case.
const HEADROOM: f32 = 2.0;
/// Random inputs cross a threshold far more often than those of a real picture.
const MOST_FAR_OFF: f64 = 0.003;
/// For a shader that asks for a texture's size or fetches its texels: one of odd sides, and the longest either way.
const TEXTURE_SIZES: [[u32; 2]; 4] = [[301, 211], [LARGEST_SCREEN - 3, 3], [257, 263], [3, LARGEST_SCREEN - 3]];
/// The elements of an array whose length its buffer decides.
const BUFFER_ELEMENTS: u32 = 2048;
/// How far away a fragment may be, as `1.0 / gl_FragCoord.w` gives it.
const DISTANCES: [f64; 2] = [1.0, 1000.0];

enum Subject<'m> {
    /// With the attributes of its vertex shader, and the corners that its fragment shader gets.
    Sheet(Box<Call<'m>>, Vec<Attribute>, Arc<[Vertex]>),
    Compute {
        size: [u32; 3],
        arrays: Vec<RuntimeArray>,
    },
}

/// Where its first elements lie, which are repeated to fill it.
struct RuntimeArray {
    slot: Slot,
    bytes: std::ops::Range<usize>,
}

pub struct GivenSamples<'m> {
    subject: Subject<'m>,
    /// As `compare` binds them.
    resources: Arc<Resources>,
    sweeps: Sweeps,
    /// For each swept texture, some of other sizes, if the shader can tell.
    sized_textures: Vec<Vec<Arc<Texture>>>,
    size: [u32; 2],
    scales: Arc<Scales>,
    knowledge: Knowledge,
}

/// `lamps[1].colour` gives `lamps.colour`.
fn without_indices(path: &str) -> String {
    path.split('[').map(|part| part.split_once(']').map_or(part, |(_, rest)| rest)).collect()
}

fn runtime_array(resource: &Resource) -> Option<RuntimeArray> {
    let last = resource.members.last()?;
    let outermost = last.array.first().filter(|dimension| dimension.length.is_none())?;
    let (start, stride) = (last.offset? as usize, outermost.stride as usize);
    let slot = Slot::new(resource.set, resource.binding);
    (stride <= 1 << 10).then(|| RuntimeArray { slot, bytes: start..start + stride * RUNTIME_ELEMENTS as usize })
}

impl<'m> GivenSamples<'m> {
    /// `shaders` are the stages at 32 bits, and `size` is that of the feeder's picture.
    pub fn new(shaders: &[Shader<'m>], feeder: &mut Feeder<'_>, size: [u32; 2]) -> Result<Self, Error> {
        let (last, earlier) = shaders.split_last().ok_or(Error::NoOutput(None))?;
        let (subject, resources) = if last.interface.stage == Stage::Compute {
            let mut resources = Resources::default();
            feeder.bind(&last.interface, &mut resources)?;
            let arrays = last.interface.resources.iter().filter_map(runtime_array).collect();
            (Subject::Compute { size: last.program.workgroup_size(&resources), arrays }, Arc::new(resources))
        } else {
            let pipeline = Pipeline { vertex: earlier.first().cloned(), fragment: last.clone() };
            let call = Quad::call(&pipeline, feeder)?;
            let (attributes, corners) = match &call.vertices {
                Vertices::Shaded(_, attributes) => (attributes.clone(), CORNERS.map(|_| Vertex::default()).into()),
                Vertices::Given(corners) => (Vec::new(), corners.clone()),
            };
            let resources = call.fragment.resources.clone();
            (Subject::Sheet(Box::new(call), attributes, corners), resources)
        };

        let sweeps = feeder.sweeps().clone();
        let mut operations = shaders.iter().flat_map(|shader| shader.program.module().body.insts());
        let sees_sizes = operations.any(|(_, inst)| {
            matches!(inst.op, Op::Texture(it) if matches!(it.kind, TextureKind::Size | TextureKind::Fetch | TextureKind::Load))
        });
        let dice = &mut Dice::new(u64::MAX);
        let sized_textures = sweeps.textures.iter().map(|swept| {
            let sizes = TEXTURE_SIZES.iter().filter(|_| sees_sizes);
            sizes.map(|&size| Arc::new(textures::random(swept.opaque, swept.range, Some(size), dice))).collect()
        });
        let size_of = |&slot: &Slot| Some((slot, resources.textures.get(&slot)?.levels.first()?.size));
        let paths = |is_given: bool| {
            let chosen = feeder.given().iter().filter(move |(_, given)| (**given != Given::Nothing) == is_given);
            chosen.map(|(path, _)| without_indices(path)).collect::<BTreeSet<_>>()
        };
        Ok(Self {
            subject,
            sized_textures: sized_textures.collect(),
            size,
            scales: Arc::new(Scales {
                targets: Vec::new(),
                sizes: sweeps.pictured.iter().filter_map(size_of).collect(),
            }),
            knowledge: Knowledge {
                is_recorded: false,
                known: Some(&paths(true) - &paths(false)),
                headroom: HEADROOM,
                most_far_off: MOST_FAR_OFF,
            },
            sweeps,
            resources,
        })
    }

    fn varied_resources(&self, dice: &mut Dice) -> Resources {
        let mut resources = Resources::clone(&self.resources);
        for swept in &self.sweeps.scalars {
            let Some(first) = swept.buffer else {
                write_scalar(
                    swept.scalar,
                    dice.within(swept.range, swept.scalar),
                    swept.offset,
                    &mut resources.push_constants,
                );
                continue;
            };
            for element in 0.. {
                let Some(bytes) = resources.buffers.get_mut(&Slot { element, ..first }) else { break };
                write_scalar(swept.scalar, dice.within(swept.range, swept.scalar), swept.offset, bytes);
            }
        }
        for (swept, sized) in self.sweeps.textures.iter().zip(&self.sized_textures) {
            let texture = dice.pick(sized).cloned();
            let texture = texture.unwrap_or_else(|| Arc::new(textures::random(swept.opaque, swept.range, None, dice)));
            let elements =
                resources.textures.iter_mut().filter(|(slot, _)| Slot { element: 0, ..**slot } == swept.slot);
            elements.for_each(|(_, bound)| *bound = texture.clone());
        }
        resources
    }

    fn sheet(
        &self,
        (call, attributes, corners): (&Call<'m>, &[Attribute], &[Vertex]),
        is_varied: bool,
        dice: &mut Dice,
    ) -> Run<'m> {
        let (mut call, mut attributes, mut corners) = (call.clone(), attributes.to_vec(), corners.to_vec());
        let (mut size, mut distance) = (self.size, 1.0);
        if is_varied {
            call.fragment.resources = Arc::new(self.varied_resources(dice));
            for swept in &self.sweeps.locations {
                let mut lane = || swept.scalar.wide().lane_from_float(dice.within(swept.range, swept.scalar));
                let values: [Lanes; 4] = CORNERS.map(|_| [(); 4].map(|()| lane()));
                attributes
                    .iter_mut()
                    .filter(|it| it.location == swept.location)
                    .for_each(|it| it.values = Arc::new(values));
                let varyings = corners.iter_mut().filter_map(|corner| corner.varyings.get_mut(swept.location as usize));
                varyings.zip(values).for_each(|(varying, lanes)| *varying = lanes);
            }
            size = if dice.rng.u8(..3) == 0 { [LARGEST_SCREEN; 2] } else { size };
            distance = dice.within(DISTANCES, Scalar::F32);
        }
        for (corner, [x, y]) in corners.iter_mut().zip(CORNERS) {
            let depth = if is_varied { dice.within([-1.0, 1.0], Scalar::F32) } else { 0.0 };
            corner.position = [2.0 * x - 1.0, 2.0 * y - 1.0, depth, 1.0].map(|it| (it * distance) as f32);
        }
        call.vertices = Vertices::Given(corners.into());
        call.view = View { front_is_clockwise: is_varied && dice.rng.bool(), ..View::whole(size) };
        let site = |_| {
            let pixel = size.map(|side| dice.rng.u32(..side));
            let [x, y] = [0, 1].map(|axis| (f64::from(pixel[axis]) + 0.5) / f64::from(size[axis]));
            Site { primitive: PrimitiveId { instance: 0, index: u32::from(x + y > 1.0) }, pixel }
        };
        Run::Sheet(call, (0..SITES).map(site).collect(), attributes)
    }

    /// The picture's size stands for the invocations: across and up, or else all in one row.
    fn workgroup(&self, size: [u32; 3], arrays: &[RuntimeArray], is_varied: bool, dice: &mut Dice) -> Run<'m> {
        let mut resources = if is_varied { self.varied_resources(dice) } else { Resources::clone(&self.resources) };
        for RuntimeArray { slot, bytes } in arrays {
            if let Some(buffer) = resources.buffers.get_mut(slot) {
                buffer.resize(bytes.end, 0);
                (1..BUFFER_ELEMENTS / RUNTIME_ELEMENTS).for_each(|_| buffer.extend_from_within(bytes.clone()));
            }
        }
        let [width, height] = if is_varied && dice.rng.u8(..4) == 0 { [LARGEST_SCREEN; 2] } else { self.size };
        let grid = if size[1] == 1 { [width * height, 1, 1] } else { [width, height, 1] };
        let counts = [0, 1, 2].map(|axis| grid[axis].div_ceil(size[axis].max(1)));
        // Only the first ones find anything in the buffers and textures.
        let near = if size[1] == 1 { [BUFFER_ELEMENTS / 2, 1, 1] } else { [192, 192, 1] };
        let (is_far, is_first) = (width == LARGEST_SCREEN, dice.rng.u8(..4) == 0);
        let reach = |axis: usize| if is_far { counts[axis] } else { counts[axis].min(near[axis] / size[axis].max(1)) };
        let id = [0, 1, 2].map(|axis| if is_first { 0 } else { dice.rng.u32(..reach(axis).max(1)) });
        Run::Workgroup { resources: Arc::new(resources), id, counts }
    }
}

impl<'m> Samples<'m> for GivenSamples<'m> {
    /// On each phone, one in four is of the picture that `compare` draws. The others take any number from each range.
    fn trial(&self, index: usize) -> Trial<'m> {
        let (is_varied, dice) = (!(index / PHONES.len()).is_multiple_of(4), &mut Dice::new(index as u64));
        let run = match &self.subject {
            Subject::Sheet(call, attributes, corners) => self.sheet((call, attributes, corners), is_varied, dice),
            Subject::Compute { size, arrays } => self.workgroup(*size, arrays, is_varied, dice),
        };
        Trial { run, scales: self.scales.clone(), is_guess: false, is_as_given: !is_varied }
    }

    fn knowledge(&self) -> &Knowledge {
        &self.knowledge
    }
}
