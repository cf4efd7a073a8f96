//! A program with its buffers, textures and picture, addressed by OpenGL's names and found through reflection.

use std::collections::BTreeMap;
use std::sync::Arc;

use base::{Scalar, Shape, Stage};
use nir::interface::{BufferPlace, Resource, ResourceKind, StageVariable};
use simulate::interpreter::{Attribute, Lanes, Level, Resources, Sampler, Slot, Texture};

use crate::backend::{
    Backend, Draw, DrawState, Mode, Targets, captured, colour_scalar, colour_types, descriptors, slot_of,
};
use crate::case::{Stop, fail};
use crate::compile::CompiledStage;
use crate::orientation::Orientation;

/// The contents of a texture or image unit.
#[derive(Clone, Debug)]
pub struct Unit {
    pub texture: Arc<Texture>,
    pub sampler: Sampler,
}

pub struct Session<'s> {
    stages: &'s [CompiledStage],
    backend: &'s mut dyn Backend,
    pub resources: Resources,
    pub units: BTreeMap<u32, Unit>,
    /// The units that were given to opaque uniforms by name.
    chosen_units: BTreeMap<Slot, u32>,
    attributes: Vec<Attribute>,
    pub targets: Targets,
    pub state: DrawState,
    /// How the framebuffer lies, if the program was compiled to ask.
    pub orientation: Option<Orientation>,
    /// The location of the output whose pixels are read.
    read_buffer: usize,
    /// What each picture holds.
    scalars: Vec<Scalar>,
    /// Whether float pixels read as from 0 to 1, as in a window.
    pub clamps_colours: bool,
}

impl<'s> Session<'s> {
    /// Every buffer starts as zeros, but for the uniforms that OpenGL itself sets.
    pub fn new(stages: &'s [CompiledStage], backend: &'s mut dyn Backend) -> Result<Self, Stop> {
        let mut session = Self {
            stages,
            backend,
            resources: Resources::default(),
            units: BTreeMap::new(),
            chosen_units: BTreeMap::new(),
            attributes: Vec::new(),
            targets: Targets::default(),
            state: DrawState::default(),
            orientation: None,
            read_buffer: 0,
            scalars: colour_types(stages).into_iter().map(colour_scalar).collect(),
            clamps_colours: true,
        };
        for (resource, slot) in descriptors(stages).filter(|(resource, _)| resource.opaque.is_none()) {
            let bytes = session.bytes(resource, slot);
            bytes.resize(bytes.len().max(resource.size as usize), 0);
        }
        for name in ["gl_DepthRange.far", "gl_DepthRange.diff", "gl_NumSamples"] {
            session.set_uniform(name, &[1.0])?;
        }
        Ok(session)
    }

    pub fn has_stage(&self, stage: Stage) -> bool {
        self.stages.iter().any(|compiled| compiled.reflection.stage == stage)
    }

    fn bytes(&mut self, resource: &Resource, slot: Slot) -> &mut Vec<u8> {
        match resource.kind {
            ResourceKind::PushConstants => &mut self.resources.push_constants,
            _ => self.resources.buffers.entry(slot).or_default(),
        }
    }

    /// Sets a uniform, a member of a block, a specialisation constant or the unit of a sampler, wherever one has this
    /// name, and says whether one has. More numbers than the type holds fill the following elements of an array.
    pub fn set_uniform(&mut self, name: &str, numbers: &[f64]) -> Result<bool, Stop> {
        let mut is_found = false;
        for reflection in self.stages.iter().map(|stage| &stage.reflection) {
            let constant = reflection.spec_constants.iter().find(|constant| constant.name == name);
            let opaque = reflection.find_resource(name).filter(|(resource, _)| resource.opaque.is_some());
            match (reflection.find_data(name), constant, opaque, numbers) {
                (Some(place), ..) => self.write(&place, numbers).map_err(|stop| stop.at(name))?,
                (_, Some(constant), _, &[number]) => {
                    self.resources.specialization.insert(constant.id, constant.scalar.lane_from_float(number));
                }
                (_, _, Some((resource, element)), &[unit]) => {
                    self.chosen_units.insert(slot_of(resource, element), unit as u32);
                }
                _ => continue,
            }
            is_found = true;
        }
        Ok(is_found)
    }

    fn write(&mut self, place: &BufferPlace<'_>, numbers: &[f64]) -> Result<(), Stop> {
        let fits = |shape: &Shape| numbers.len() == shape.scalar_count() || !place.array.is_empty();
        let Some(shape) = place.field.shape.filter(fits) else {
            return fail(format!("a {} cannot hold {} numbers", place.field.type_name, numbers.len()));
        };
        let slot = slot_of(place.resource, place.descriptor);
        let bytes = self.bytes(place.resource, slot);
        let (rows, scalars) = (u32::from(shape.rows), shape.scalar_count() as u32);
        for (index, &number) in (0..).zip(numbers) {
            let offset = place.scalar_offset(index / scalars, index % scalars / rows, index % rows);
            write_scalar(bytes, offset.unwrap_or(u32::MAX), shape.scalar, number)?;
        }
        Ok(())
    }

    /// The storage, uniform or atomic counter buffer at one of OpenGL's binding points.
    pub fn buffer(&mut self, kind: ResourceKind, point: u32) -> &mut Vec<u8> {
        let is_bound_there = |&(resource, slot): &(&Resource, Slot)| {
            resource.kind == kind && resource.unit.unwrap_or(resource.binding) + slot.element == point
        };
        let unused = match point {
            crate::backend::FIRST_ADDRESSED.. => Slot::addressed(point),
            _ => Slot { set: u32::MAX, binding: point, element: kind as u32 },
        };
        let slot = descriptors(self.stages).find(is_bound_there).map_or(unused, |(_, slot)| slot);
        self.resources.buffers.entry(slot).or_default()
    }

    fn vertex_inputs(&self) -> impl Iterator<Item = &'s StageVariable> + use<'s> {
        let stage = self.stages.iter().find(|stage| stage.reflection.stage == Stage::Vertex);
        stage.into_iter().flat_map(|stage| &stage.reflection.inputs).filter(|input| input.field.location.is_some())
    }

    /// The name of the vertex input with the lowest location.
    pub fn first_attribute(&self) -> Option<&'s str> {
        self.vertex_inputs().min_by_key(|input| input.field.location).map(|input| input.field.name.as_str())
    }

    /// Gives a vertex input its numbers for each vertex, column by column, and says whether there is such an input.
    pub fn set_attribute(&mut self, name: &str, vertices: &[impl AsRef<[f64]>]) -> bool {
        let field = self.vertex_inputs().map(|input| &input.field).find(|field| field.name == name);
        let Some((shape, first)) = field.and_then(|field| field.shape.zip(field.location)) else { return false };
        for (location, column) in (first..).zip(0..usize::from(shape.columns)) {
            let lanes = |numbers: &[f64]| -> Lanes {
                let given = numbers.chunks(shape.rows.into()).nth(column).unwrap_or(&[]);
                let number = |lane: usize| given.get(lane).copied().unwrap_or([0.0, 0.0, 0.0, 1.0][lane]);
                std::array::from_fn(|lane| shape.scalar.wide().lane_from_float(number(lane)))
            };
            self.attributes.retain(|attribute| attribute.location != location);
            let values = vertices.iter().map(|numbers| lanes(numbers.as_ref())).collect();
            self.attributes.push(Attribute::new(location, values));
        }
        true
    }

    pub fn clear(&mut self, [width, height]: [u32; 2], colour: [f64; 4]) {
        let filled = |scalar: &Scalar| {
            let lanes = colour.map(|number| scalar.lane_from_float(number));
            Level::from_fn([width, height, 1], |_| lanes)
        };
        self.targets.pictures = self.scalars.iter().map(filled).collect();
    }

    pub fn read_from(&mut self, location: u32) -> Result<(), Stop> {
        self.read_buffer = location as usize;
        match self.read_buffer < self.scalars.len() {
            true => Ok(()),
            false => fail(format!("the program has no output at location {location} or beyond")),
        }
    }

    pub fn pixel(&self, [x, y]: [u32; 2]) -> Option<[f64; 4]> {
        let (picture, scalar) = (self.targets.pictures.get(self.read_buffer)?, self.scalars[self.read_buffer]);
        let lanes = picture.texels[picture.index([x as i32, y as i32, 0])?];
        let is_clamped = self.clamps_colours && scalar.is_float();
        Some(lanes.map(|lane| scalar.lane_to_float(lane)).map(|it| if is_clamped { it.clamp(0.0, 1.0) } else { it }))
    }

    pub fn draw(&mut self, mode: Mode, indices: &[u32]) -> Result<(), Stop> {
        if !self.has_stage(Stage::Vertex) {
            return fail("drawing needs a vertex shader");
        }
        let has_tessellation = self.has_stage(Stage::TessEvaluation);
        if has_tessellation != matches!(mode, Mode::Patches(_)) {
            return fail("patches are drawn with tessellation shaders, and nothing else is");
        }
        if self.state.captures {
            self.check_feedback_room(indices.len())?;
        }
        let orientation = self.orientation;
        if let Some(orientation) = orientation {
            self.turn_pictures(orientation);
            let [width, height, _] = self.targets.pictures[0].size;
            self.set_uniform("gl_SurfaceOrientation", &orientation.flags().map(f64::from))?;
            self.set_uniform("gl_SurfaceSize", &[width.into(), height.into()])?;
            self.state.is_winding_reversed = orientation.reverses_winding();
        }
        self.with_units(|session| {
            let draw = Draw { mode, indices, attributes: &session.attributes, state: session.state };
            session.backend.draw(session.stages, &draw, &mut session.resources, &mut session.targets)
        })?;
        orientation.into_iter().for_each(|orientation| self.turn_pictures(orientation.inverse()));
        Ok(())
    }

    fn turn_pictures(&mut self, orientation: Orientation) {
        self.targets.pictures.iter_mut().for_each(|picture| *picture = orientation.apply(picture));
    }

    /// As in OpenGL ES 3.0, a draw that would overflow a buffer is an error.
    fn check_feedback_room(&self, vertices: usize) -> Result<(), Stop> {
        if captured(self.stages).next().is_none() {
            return fail("the program captures nothing; name its outputs under [options]");
        }
        for (_, place) in captured(self.stages) {
            let needed = vertices * place.stride as usize;
            if self.targets.feedback.get(place.buffer as usize).is_none_or(|bytes| bytes.len() < needed) {
                return fail(format!("feedback buffer {} needs {needed} bytes", place.buffer));
            }
        }
        Ok(())
    }

    pub fn dispatch(&mut self, workgroups: [u32; 3]) -> Result<(), Stop> {
        let Some(stage) = self.stages.iter().find(|stage| stage.reflection.stage == Stage::Compute) else {
            return fail("dispatching needs a compute shader");
        };
        self.with_units(|session| session.backend.dispatch(stage, workgroups, &mut session.resources))
    }

    /// An opaque uniform that was given no unit reads the one that its binding names or, if that is empty, unit 0.
    fn with_units(&mut self, run: impl FnOnce(&mut Self) -> Result<(), Stop>) -> Result<(), Stop> {
        let mut images = Vec::new();
        for (resource, slot) in descriptors(self.stages).filter(|(resource, _)| resource.opaque.is_some()) {
            let by_binding =
                Some(resource.unit.unwrap_or(slot.binding) + slot.element).filter(|unit| self.units.contains_key(unit));
            let number = self.chosen_units.get(&slot).copied().or(by_binding).unwrap_or(0);
            let Some(unit) = self.units.get(&number) else { continue };
            self.resources.textures.insert(slot, unit.texture.clone());
            self.resources.samplers.insert(slot, unit.sampler);
            if resource.kind == ResourceKind::Image {
                images.push((slot, number, unit.texture.clone()));
            }
        }
        run(self)?;
        for (slot, number, before) in images {
            let after = self.resources.textures.get(&slot).filter(|after| **after != before);
            if let Some((unit, after)) = self.units.get_mut(&number).zip(after) {
                unit.texture = after.clone();
            }
        }
        Ok(())
    }
}

fn scalar_range(bytes: &[u8], offset: u32, scalar: Scalar) -> Result<std::ops::Range<usize>, Stop> {
    let range = offset as usize..offset as usize + scalar.bits() as usize / 8;
    if range.end <= bytes.len() {
        Ok(range)
    } else {
        fail(format!("byte {offset} is outside a buffer of {}", bytes.len()))
    }
}

pub fn write_scalar(bytes: &mut [u8], offset: u32, scalar: Scalar, number: f64) -> Result<(), Stop> {
    let range = scalar_range(bytes, offset, scalar)?;
    bytes[range.clone()]
        .copy_from_slice(&scalar.lane_to_memory(scalar.lane_from_float(number)).to_le_bytes()[..range.len()]);
    Ok(())
}

pub fn read_scalar(bytes: &[u8], offset: u32, scalar: Scalar) -> Result<f64, Stop> {
    let (range, mut word) = (scalar_range(bytes, offset, scalar)?, [0; 4]);
    word[..range.len()].copy_from_slice(&bytes[range]);
    Ok(scalar.lane_to_float(scalar.lane_from_memory(u32::from_le_bytes(word))))
}
