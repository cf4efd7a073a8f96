//! A draw with its textures as they were at that moment, and its binding to one compile of its program.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use nir::interface::{BufferPlace, Reflection, ResourceKind};

use super::description::{Draw, Pass};
use super::state::{Cull, Winding};
use super::{Scene, mesh};
use crate::inputs::write_scalar;
use crate::interpreter::{Attribute, Level, Resources, Sampler, Slot, Texture};
use crate::raster::View;
use crate::{Bound, Call, Mesh, Pipeline, Vertices};

/// What a sampler with no texture reads.
static BLACK: LazyLock<Arc<Texture>> =
    LazyLock::new(|| Arc::new(Texture::new(vec![Level::from_fn([1, 1, 6], |_| [0, 0, 0, 1.0_f32.to_bits()])])));

/// All that a draw reads. Change its public fields to see what it would do at another time or from another place.
#[derive(Clone)]
pub struct Snapshot<'s> {
    pub draw: &'s Draw,
    /// By the names that `glGetUniformLocation` takes.
    pub uniforms: BTreeMap<&'s str, Vec<f64>>,
    /// The bytes of each block, by its block name.
    pub blocks: BTreeMap<&'s str, Vec<u8>>,
    pub textures: BTreeMap<&'s str, (Arc<Texture>, Sampler)>,
    pub attributes: Vec<Attribute>,
    pub view: View,
    mesh: Arc<Mesh>,
    instances: Range<u32>,
}

/// OpenGL names a whole array by its first element.
pub(super) fn find_uniform<'r>(stage: &'r Reflection, name: &str) -> Option<BufferPlace<'r>> {
    let place = stage.find_data(name.strip_suffix("[0]").unwrap_or(name))?;
    (place.resource.kind == ResourceKind::DefaultBlock && place.field.shape.is_some()).then_some(place)
}

fn view_of(draw: &Draw, pass: &Pass, scene: &Scene) -> View {
    let textures = &scene.description.textures;
    let whole = View::whole(pass.size(textures));
    let depth_step = pass.depth.map_or(0.0, |depth| textures[depth.texture].format.depth_step());
    View {
        viewport: draw.viewport.map_or(whole.viewport, |viewport| viewport.map(f64::from)),
        depth_range: draw.depth_range.unwrap_or(whole.depth_range),
        clips_depth: true,
        flat_from_last: true,
        front_is_clockwise: draw.front == Winding::Cw,
        culls_front: matches!(draw.cull, Some(Cull::Front | Cull::FrontAndBack)),
        culls_back: matches!(draw.cull, Some(Cull::Back | Cull::FrontAndBack)),
        line_width: draw.line_width.unwrap_or(whole.line_width),
        depth_bias: [draw.polygon_offset[0], draw.polygon_offset[1] * depth_step],
    }
}

impl<'s> Snapshot<'s> {
    /// `textures` are all the scene's, and `pipeline` is any compile of the draw's program.
    pub(super) fn new(
        scene: &'s Scene,
        (pass, draw): (&Pass, &'s Draw),
        instances: Range<u32>,
        textures: &[Arc<Texture>],
        pipeline: &Pipeline<'_>,
    ) -> Self {
        let mesh = mesh::assemble(draw, &scene.files);
        let attributes_of = |shader: &crate::Shader<'_>| {
            mesh::attributes(draw, &scene.files, &mesh, instances.clone(), &shader.interface)
        };
        let mut snapshot = Self {
            draw,
            uniforms: BTreeMap::new(),
            blocks: BTreeMap::new(),
            textures: BTreeMap::new(),
            attributes: pipeline.vertex.as_ref().map(attributes_of).unwrap_or_default(),
            view: view_of(draw, pass, scene),
            mesh: Arc::new(mesh),
            instances,
        };
        for (name, numbers) in &draw.uniforms {
            snapshot.uniforms.insert(name, numbers.iter().map(|number| number.0).collect());
        }
        for (name, block) in &draw.blocks {
            let Some((resource, _)) = pipeline.shaders().find_map(|it| it.interface.find_resource(name)) else {
                continue;
            };
            let bytes = &scene.files[&block.file][block.offset as usize..];
            let length = if resource.kind == ResourceKind::UniformBlock { resource.size as usize } else { usize::MAX };
            snapshot.blocks.insert(name, bytes[..length.min(bytes.len())].to_vec());
        }
        for (name, sampler) in &draw.textures {
            let format = scene.description.textures[sampler.texture].format;
            snapshot.textures.insert(name, (textures[sampler.texture].clone(), sampler.for_interpreter(format)));
        }
        snapshot
    }

    /// The draw as one compile of its program runs it.
    pub fn call<'m>(&self, pipeline: &Pipeline<'m>) -> Call<'m> {
        let mut resources = Resources::default();
        pipeline.shaders().for_each(|shader| self.bind(&shader.interface, &mut resources));
        let resources = Arc::new(resources);
        let bound =
            |shader: &crate::Shader<'m>| Bound { program: shader.program.clone(), resources: resources.clone() };
        let vertex = pipeline.vertex.as_ref().expect("a scene's programs have a vertex shader");
        Call {
            placing: None,
            vertices: Vertices::Shaded(bound(vertex), self.attributes.clone()),
            fragment: bound(&pipeline.fragment),
            mesh: self.mesh.clone(),
            instances: self.instances.clone(),
            view: self.view,
        }
    }

    fn bind(&self, stage: &Reflection, resources: &mut Resources) {
        let [near, far] = self.view.depth_range;
        let builtin = [
            ("gl_DepthRange.near", &[near][..]),
            ("gl_DepthRange.far", &[far]),
            ("gl_DepthRange.diff", &[far - near]),
            ("gl_NumSamples", &[1.0]),
        ];
        for (name, numbers) in self.uniforms.iter().map(|(name, numbers)| (*name, &numbers[..])).chain(builtin) {
            if let Some(place) = find_uniform(stage, name) {
                let slot = Slot::new(place.resource.set, place.resource.binding);
                write_uniform(&place, numbers, resources.buffers.entry(slot).or_default());
            }
        }
        let slot_of =
            |name| stage.find_resource(name).map(|(it, element)| Slot { set: it.set, binding: it.binding, element });
        resources.buffers.extend(self.blocks.iter().filter_map(|(name, bytes)| Some((slot_of(name)?, bytes.clone()))));
        for resource in stage.resources.iter().filter(|resource| resource.is_used && resource.opaque.is_some()) {
            for element in 0..resource.count {
                let slot = Slot { set: resource.set, binding: resource.binding, element };
                resources.textures.entry(slot).or_insert_with(|| BLACK.clone());
            }
        }
        for (slot, (texture, sampler)) in self.textures.iter().filter_map(|(name, unit)| Some((slot_of(name)?, unit))) {
            resources.textures.insert(slot, texture.clone());
            resources.samplers.insert(slot, *sampler);
        }
    }
}

/// As `glUniform` does, it drops the numbers that the uniform has no room for.
fn write_uniform(place: &BufferPlace<'_>, numbers: &[f64], bytes: &mut Vec<u8>) {
    let Some(shape) = place.field.shape else { return };
    let (rows, scalars) = (u32::from(shape.rows), shape.scalar_count() as u32);
    let room = place.array.iter().map(|it| it.length.unwrap_or(0)).fold(scalars, u32::saturating_mul);
    for (index, &number) in (0..room).zip(numbers) {
        let Some(offset) = place.scalar_offset(index / scalars, index % scalars / rows, index % rows) else { return };
        write_scalar(shape.scalar, number, offset as usize, bytes);
    }
}
