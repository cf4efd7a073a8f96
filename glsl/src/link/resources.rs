//! The limits of OpenGL ES on what a stage and a program may use. An amount counts only what is statically used.

use base::{BufferRules, Code, Diagnostic, OpaqueKind, Packing, Span, Stage, Storage, Type, Version, is_per_vertex};
use builtins::ResourceLimits;

use super::{Linker, is_vulkan};
use crate::tally::{Tally, element_count};
use crate::tree::{Shader, Variable};

/// The locations that the inputs or outputs of a stage can take.
pub(crate) fn location_limit(limits: &ResourceLimits, stage: Stage, storage: Storage) -> i32 {
    let [input, output] = match stage {
        Stage::Vertex => [limits.max_vertex_attribs, limits.max_vertex_output_vectors],
        Stage::TessControl => {
            [limits.max_tess_control_input_components / 4, limits.max_tess_control_output_components / 4]
        }
        Stage::TessEvaluation => {
            [limits.max_tess_evaluation_input_components / 4, limits.max_tess_evaluation_output_components / 4]
        }
        Stage::Geometry => [limits.max_geometry_input_components / 4, limits.max_geometry_output_components / 4],
        Stage::Fragment => [limits.max_fragment_input_vectors, limits.max_draw_buffers],
        Stage::Compute => [0, 0],
        other => unreachable!("no limits for the {other} stage"),
    };
    if storage == Storage::Input { input } else { output }
}

/// A resource that each stage has a limit on.
struct Resource {
    name: &'static str,
    storage: Storage,
    /// How much of it each scalar, vector, matrix or opaque value takes. Without this, each block takes one.
    measure: Option<fn(Type) -> u64>,
    /// In the order of [`Stage`].
    per_stage: [i32; 6],
    combined: Option<i32>,
}

fn is_opaque(ty: Type, kind: OpaqueKind) -> u64 {
    ty.opaque().is_some_and(|opaque| opaque.kind == kind).into()
}

fn scalars(ty: Type) -> u64 {
    ty.shape().map_or(0, |shape| shape.scalar_count() as u64)
}

#[rustfmt::skip]
fn resources(it: &ResourceLimits) -> [Resource; 7] {
    let uniform = |name, measure, per_stage, combined| {
        Resource { name, storage: Storage::Uniform, measure: Some(measure), per_stage, combined }
    };
    let blocks = |name, storage, each, combined| {
        Resource { name, storage, measure: None, per_stage: [each; 6], combined: Some(combined) }
    };
    [
        uniform("components of uniforms", scalars as fn(Type) -> u64, [
            it.max_vertex_uniform_vectors.saturating_mul(4), it.max_tess_control_uniform_components,
            it.max_tess_evaluation_uniform_components, it.max_geometry_uniform_components,
            it.max_fragment_uniform_vectors.saturating_mul(4), it.max_compute_uniform_components,
        ], None),
        uniform("samplers", |ty| is_opaque(ty, OpaqueKind::Combined), [
            it.max_vertex_texture_image_units, it.max_tess_control_texture_image_units,
            it.max_tess_evaluation_texture_image_units, it.max_geometry_texture_image_units,
            it.max_texture_image_units, it.max_compute_texture_image_units,
        ], Some(it.max_combined_texture_image_units)),
        uniform("images", |ty| is_opaque(ty, OpaqueKind::Image), [
            it.max_vertex_image_uniforms, it.max_tess_control_image_uniforms, it.max_tess_evaluation_image_uniforms,
            it.max_geometry_image_uniforms, it.max_fragment_image_uniforms, it.max_compute_image_uniforms,
        ], Some(it.max_combined_image_uniforms)),
        uniform("atomic counters", |ty| is_opaque(ty, OpaqueKind::AtomicCounter), [
            it.max_vertex_atomic_counters, it.max_tess_control_atomic_counters, it.max_tess_evaluation_atomic_counters,
            it.max_geometry_atomic_counters, it.max_fragment_atomic_counters, it.max_compute_atomic_counters,
        ], Some(it.max_combined_atomic_counters)),
        blocks("uniform blocks", Storage::UniformBlock, it.max_uniform_blocks, it.max_combined_uniform_blocks),
        blocks("buffer blocks", Storage::Buffer, it.max_storage_blocks, it.max_combined_storage_blocks),
        Resource {
            name: "bytes of `shared` variables", storage: Storage::Shared,
            measure: Some(|ty| ty.shape().map_or(0, |shape| scalars(ty) * u64::from(shape.scalar.bits() / 8))),
            per_stage: [it.max_compute_shared_memory_size; 6], combined: None,
        },
    ]
}

fn used<'s, 'a>(shader: &'s Shader<'a>, storage: Storage) -> impl Iterator<Item = &'s Variable<'a>> {
    shader
        .variables
        .iter()
        .filter(move |variable| variable.storage == storage && variable.is_used && !variable.is_unbound_buffer())
}

impl Linker<'_> {
    pub(super) fn check_resources(&mut self, stages: &[&Shader<'_>]) {
        // Vulkan's limits are the device's business.
        if stages.iter().any(|shader| is_vulkan(shader)) {
            return;
        }
        let limits = self.options.limits;
        let (mut counter_buffers, mut output_resources) = (0, 0);
        for resource in resources(limits) {
            let mut total = 0;
            for shader in stages {
                let (types, mut tally) = (&shader.types, resource.measure.map(Tally::new));
                let amounts = used(shader, resource.storage).map(|variable| {
                    (
                        variable,
                        tally
                            .as_mut()
                            .map_or_else(|| element_count(types, variable.ty), |it| it.of(types, variable.ty)),
                    )
                });
                total +=
                    self.check_sum(shader, resource.name, amounts, resource.per_stage[shader.language.stage as usize]);
            }
            if let Some(limit) = resource.combined {
                self.check_total(resource.name, total, limit);
            }
            output_resources += if matches!(resource.name, "images" | "buffer blocks") { total } else { 0 };
        }
        for shader in stages {
            self.check_block_sizes(shader);
            counter_buffers += self.check_counter_buffers(shader);
            self.check_varyings(shader, Storage::Input);
            let outputs = self.check_varyings(shader, Storage::Output);
            output_resources += if shader.language.stage == Stage::Fragment { outputs } else { 0 };
        }
        self.check_total("atomic counter buffers", counter_buffers, limits.max_combined_atomic_counter_buffers);
        let name = "images, buffer blocks and fragment outputs";
        self.check_total(name, output_resources, limits.max_combined_shader_output_resources);
    }

    /// Adds up what variables take, and reports the one that passes `limit`.
    fn check_sum<'s, 'a: 's>(
        &mut self,
        shader: &Shader<'_>,
        name: &str,
        amounts: impl Iterator<Item = (&'s Variable<'a>, u64)>,
        limit: i32,
    ) -> u64 {
        let (mut sum, mut culprit) = (0u64, None);
        for (variable, amount) in amounts {
            sum = sum.saturating_add(amount);
            culprit = culprit.or((sum > limit.max(0) as u64).then_some(variable.span));
        }
        let Some(span) = culprit else { return sum };
        let stage = shader.language.stage;
        let message = format!("the {stage} shader uses {sum} {name}, but the limit is {limit}");
        self.report(Some(stage), Diagnostic::error(Code::ResourceLimit, span, message), None);
        // The program's total would only repeat the error.
        0
    }

    fn check_total(&mut self, name: &str, total: u64, limit: i32) {
        if total > limit.max(0) as u64 {
            let message = format!("the stages together use {total} {name}, but the limit is {limit}");
            self.report(None, Diagnostic::error(Code::ResourceLimit, Span::NONE, message), None);
        }
    }

    /// The application must back a block even if it is unused, unless it is `packed`.
    fn check_block_sizes(&mut self, shader: &Shader<'_>) {
        let (limits, types) = (self.options.limits, &shader.types);
        for variable in shader.variables.iter() {
            let limit = match variable.storage {
                Storage::UniformBlock => limits.max_uniform_block_size,
                Storage::Buffer if !variable.is_unbound_buffer() => limits.max_storage_block_size,
                _ => continue,
            };
            let Type::Struct(id) = types.innermost(variable.ty) else { continue };
            let size = BufferRules::of(types, variable.ty, variable.storage).block_size(types, id);
            if i64::from(size) > limit.into() && (variable.is_used || types[id].block != Some(Packing::Packed)) {
                let message = format!("the block `{}` takes {size} bytes, but the limit is {limit}", types[id].name);
                self.report(
                    Some(shader.language.stage),
                    Diagnostic::error(Code::ResourceLimit, variable.span, message),
                    None,
                );
            }
        }
    }

    fn check_counter_buffers(&mut self, shader: &Shader<'_>) -> u64 {
        let it = self.options.limits;
        let limits = [
            it.max_vertex_atomic_counter_buffers,
            it.max_tess_control_atomic_counter_buffers,
            it.max_tess_evaluation_atomic_counter_buffers,
            it.max_geometry_atomic_counter_buffers,
            it.max_fragment_atomic_counter_buffers,
            it.max_compute_atomic_counter_buffers,
        ];
        let mut seen = rustc_hash::FxHashSet::default();
        let counters = used(shader, Storage::Uniform)
            .filter(|it| is_opaque(shader.types.innermost(it.ty), OpaqueKind::AtomicCounter) > 0);
        let amounts = counters.map(|counter| (counter, u64::from(seen.insert(counter.qualifiers.layout.binding))));
        self.check_sum(shader, "atomic counter buffers", amounts, limits[shader.language.stage as usize])
    }

    /// Between stages, components are counted, since a driver may pack them. Elsewhere, locations are.
    fn check_varyings(&mut self, shader: &Shader<'_>, storage: Storage) -> u64 {
        let (limits, stage, types) = (self.options.limits, shader.language.stage, &shader.types);
        let of_kind = |patch: bool| {
            used(shader, storage).filter(move |it| {
                !it.is_builtin() && it.qualifiers.patch == patch && it.qualifiers.layout.index != Some(1)
            })
        };
        let (is_input, locations) = (storage == Storage::Input, location_limit(limits, stage, storage));
        if matches!((stage, is_input), (Stage::Vertex, true) | (Stage::Fragment, false)) {
            let name = if is_input { "input locations" } else { "output locations" };
            return self.check_sum(shader, name, of_kind(false).map(|it| (it, types.leaf_count(it.ty))), locations);
        }
        let components = |variable: &Variable<'_>| match is_per_vertex(stage, storage, &variable.qualifiers) {
            true => types.child(variable.ty, 0).map_or(0, |vertex| types.scalar_count(vertex)),
            false => types.scalar_count(variable.ty),
        };
        let vectors = if shader.language.version == Version::Es100 { limits.max_varying_vectors } else { locations };
        let name = if is_input { "input components" } else { "output components" };
        let sum =
            self.check_sum(shader, name, of_kind(false).map(|it| (it, components(it))), vectors.saturating_mul(4));
        self.check_sum(
            shader,
            "`patch` components",
            of_kind(true).map(|it| (it, components(it))),
            limits.max_tess_patch_components,
        );
        if let Some(vertices) = shader.layout.output_vertices.filter(|_| !is_input && sum > 0) {
            let is_geometry = stage == Stage::Geometry;
            let limit = if is_geometry {
                limits.max_geometry_total_output_components
            } else {
                limits.max_tess_control_total_output_components
            };
            let amounts = of_kind(false).map(|it| (it, components(it) * u64::from(vertices)));
            self.check_sum(shader, "output components over all its vertices", amounts, limit);
        }
        sum
    }
}
