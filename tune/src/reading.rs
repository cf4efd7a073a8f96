//! What one invocation did that can be seen, and how far two such records are apart.

use base::{Dimension, Opaque, Storage, TextureKind, TextureOperand, Value, Vector};
use nir::{Module, Op};
use rustc_hash::FxHashMap;
use simulate::interpreter::Slot;

/// The texels along each side of a texture whose size is not known. A cube has as many around it.
pub const UNKNOWN_SIDE: f32 = 4096.0;
const UNKNOWN_CUBE_SIDE: f32 = UNKNOWN_SIDE / 4.0;
/// The most that OpenGL ES promises.
const UNKNOWN_VOLUME_SIDE: f32 = 256.0;
/// The relative error that 32-bit arithmetic has anyway.
const EXACT: f64 = 1e-6;
/// One step of a 16-bit shadow map.
const DEPTH_STEP: f64 = 1.0 / 65536.0;
/// With this much added, the square root starts as steeply as sRGB's curve.
const BLACK: f64 = 0.0015;
/// A colour that is this far out of its target's range is not meant.
const BURNT_OUT: f64 = 2.0;
/// A coordinate that jumps at a seam is no worse for jumping far: the colour shows whether that matters.
const WORST_COORDINATE: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Colour {
        location: u32,
    },
    /// A position or a depth.
    Place,
    /// A number that is written to a buffer or an image, or says where.
    Written,
    Coordinate(Slot, Opaque),
    /// The depth that a shadow sampler compares with.
    Reference,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub role: Role,
    pub value: Vector,
}

/// One invocation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// Its outputs and writes, in order.
    pub results: Vec<Reading>,
    /// Where it first sampled textures.
    pub lookups: Vec<Reading>,
}

/// What becomes of a colour output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// Nothing says, so every number counts.
    Unknown,
    Clamped([f32; 2]),
    /// Linear light up to this much, which a screen shows as about its square root. So dark colours bear less error.
    Light(f32),
    /// It has more than 16 bits, for a later pass to compute with.
    Exact,
    Dropped,
}

/// What errors are measured against.
#[derive(Clone, Debug, Default)]
pub struct Scales {
    /// By location. Any further ones are unknown.
    pub targets: Vec<Target>,
    /// The textures whose size is known.
    pub sizes: FxHashMap<Slot, [u32; 3]>,
}

/// How far a record is off. Each figure is 1 at its bound.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Distance {
    pub results: f32,
    pub lookups: f32,
    /// Whether a result has a NaN or an infinity where there was a number.
    pub is_not_finite: bool,
}

impl Distance {
    pub fn worst(self) -> f32 {
        if self.is_not_finite { f32::INFINITY } else { self.results.max(self.lookups) }
    }
}

fn is_filtered(kind: TextureKind) -> bool {
    matches!(kind, TextureKind::Sample | TextureKind::SampleClampedToEdge | TextureKind::Gather)
}

/// The operands of an instruction that become readings.
pub fn watched_operands(module: &Module, user: Value) -> Vec<Value> {
    let (body, operands) = (&module.body, module.body.operands(user));
    match body[user].op {
        Op::Texture(texture) => {
            let wanted = match is_filtered(texture.kind) {
                true => [TextureOperand::Coordinate, TextureOperand::Reference],
                false => [TextureOperand::Coordinate, TextureOperand::Data],
            };
            wanted.into_iter().filter_map(|operand| texture.get(operand, operands)).collect()
        }
        Op::Store(id) | Op::Atomic(id, _) if module.variables[id].storage == Storage::Buffer => {
            let indices = operands[1..].iter().filter(|&&operand| body.as_constant(operand).is_none());
            operands[..1].iter().chain(indices).copied().collect()
        }
        _ => Vec::new(),
    }
}

impl Record {
    const MOST_LOOKUPS: usize = 32;
    const MOST_RESULTS: usize = 1024;

    /// Notes one of the [`watched_operands`] of `user`.
    pub fn see(&mut self, module: &Module, user: Value, value: Vector) {
        let body = &module.body;
        if body[user].op.has_effect() {
            let has_room = self.results.len() < Self::MOST_RESULTS;
            return self.results.extend(has_room.then_some(Reading { role: Role::Written, value }));
        }
        if self.lookups.len() == Self::MOST_LOOKUPS {
            return;
        }
        let Some((id, _)) = body[body.operands(user)[0]].op.access() else { return };
        let variable = &module.variables[id];
        let layout = &variable.qualifiers.layout;
        let slot = Slot::new(layout.set.unwrap_or(0), layout.binding.unwrap_or(0));
        let role = match module.types.innermost(variable.ty).opaque() {
            // No float coordinate has just one lane.
            Some(opaque) if value.ty.lanes > 1 || !value.ty.scalar.is_float() => Role::Coordinate(slot, opaque),
            _ => Role::Reference,
        };
        self.lookups.push(Reading { role, value });
    }

    /// Whether it has a colour or a write to judge by.
    pub fn is_telling(&self) -> bool {
        let mut results = self.results.iter().filter(|reading| reading.role != Role::Place);
        results.clone().next().is_some() && results.all(|reading| reading.value.floats().all(f64::is_finite))
    }
}

impl Scales {
    /// `bound` is for colours and written floats, and is relative above 1.
    pub fn distance(&self, expected: &Record, actual: &Record, bound: f32) -> Distance {
        let mut distance = Distance::default();
        let went_the_same_way = expected.results.iter().map(|it| it.role).eq(actual.results.iter().map(|it| it.role));
        if !went_the_same_way {
            distance.results = f32::INFINITY;
        }
        for (expected, actual) in expected.results.iter().zip(&actual.results).filter(|_| went_the_same_way) {
            // What is not a number at 32 bits is undefined, and any result will do.
            for (wide, narrow) in expected.value.floats().zip(actual.value.floats()).filter(|it| it.0.is_finite()) {
                match self.error(expected, [wide, narrow], bound.into()) {
                    Some(error) if narrow.is_finite() => distance.results = distance.results.max(error as f32),
                    Some(_) => distance.is_not_finite = true,
                    None => {}
                }
            }
        }
        for (index, actual) in actual.lookups.iter().enumerate() {
            // Either compile may have merged two samples that the other has kept apart.
            let is_alike = |expected: &&Reading| expected.role == actual.role;
            let apart = |expected: &Reading| self.texels_apart(expected, actual);
            let error = expected.lookups.get(index).filter(is_alike).map(apart).filter(|&error| error < 0.25);
            let nearest = || expected.lookups.iter().filter(is_alike).map(apart).reduce(f32::min);
            let is_past_the_record =
                expected.lookups.len() == Record::MOST_LOOKUPS && 2 * index >= Record::MOST_LOOKUPS;
            let error = error.or_else(|| nearest().filter(|_| !is_past_the_record));
            distance.lookups = distance.lookups.max(error.unwrap_or(0.0).min(WORST_COORDINATE));
        }
        distance
    }

    /// Whether a colour lies far outside what its target can hold.
    pub fn is_burnt_out(&self, record: &Record) -> bool {
        record.results.iter().any(|reading| {
            let Role::Colour { location } = reading.role else { return false };
            let Some(&Target::Clamped([low, high])) = self.targets.get(location as usize) else { return false };
            reading.value.floats().any(|it| it < f64::from(low) - BURNT_OUT || it > f64::from(high) + BURNT_OUT)
        })
    }

    /// `None` if nothing keeps the result.
    fn error(&self, reading: &Reading, [wide, narrow]: [f64; 2], bound: f64) -> Option<f64> {
        let relative = (wide - narrow).abs() / wide.abs().max(1.0);
        let target = match reading.role {
            Role::Colour { location } => self.targets.get(location as usize).copied().unwrap_or(Target::Unknown),
            Role::Place => Target::Exact,
            _ => Target::Unknown,
        };
        Some(match target {
            Target::Dropped => return None,
            _ if !reading.value.ty.scalar.is_float() => (wide - narrow).abs() / EXACT,
            Target::Exact => relative / EXACT,
            Target::Unknown => relative / bound,
            Target::Light(most) => {
                let shown = |number: f64| (number.abs().min(most.into()) + BLACK).sqrt() - BLACK.sqrt();
                let [wide, narrow] = [wide, narrow].map(|number| shown(number).copysign(number));
                (wide - narrow).abs() / wide.abs().max(1.0) / bound
            }
            Target::Clamped([low, high]) => {
                let stored = |number: f64| number.clamp(low.into(), high.into());
                (stored(wide) - stored(narrow)).abs() / bound
            }
        })
    }

    /// In halves of a texel.
    fn texels_apart(&self, expected: &Reading, actual: &Reading) -> f32 {
        let (wide, narrow) = (expected.value, actual.value);
        let steps_in_one = |lane: usize| match expected.role {
            Role::Coordinate(slot, opaque) if wide.ty.scalar.is_float() && lane < opaque.spatial_lanes().into() => {
                let known = |axis: usize| self.sizes.get(&slot).map(|size| size[axis] as f32);
                let longest = || wide.floats().take(3).fold(f64::MIN_POSITIVE, |most, it| most.max(it.abs()));
                match opaque.dimension {
                    // A face reaches from -1 to 1.
                    Dimension::Cube => f64::from(known(0).unwrap_or(UNKNOWN_CUBE_SIDE)) / longest(),
                    Dimension::D3 => 2.0 * f64::from(known(lane).unwrap_or(UNKNOWN_VOLUME_SIDE)),
                    _ => 2.0 * f64::from(known(lane).unwrap_or(UNKNOWN_SIDE)),
                }
            }
            Role::Reference => 1.0 / DEPTH_STEP,
            _ => 2.0,
        };
        let lanes = wide.floats().zip(narrow.floats()).enumerate().filter(|(_, (wide, _))| wide.is_finite());
        let apart = lanes.map(|(lane, (wide, narrow))| (wide - narrow).abs() * steps_in_one(lane));
        apart.fold(0.0, |most, apart| if apart.is_nan() { f32::INFINITY } else { most.max(apart as f32) })
    }
}
