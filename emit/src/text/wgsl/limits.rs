//! Counts what a shader takes of each limit of WebGPU, to report those whose default is too low.

use base::{BufferRules, Order, Stage, Storage, SystemValue, Type};
use indexmap::IndexMap;

use crate::text::draft::Draft;
use crate::text::interface::faces_the_application;
use crate::text::interface::stage_io::{Rank, Side};
use crate::text::requirements::Requirements;

/// The name of a limit, and its default.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Limit(&'static str, u64);

pub(super) const BIND_GROUPS: Limit = Limit("maxBindGroups", 4);
pub(super) const BINDINGS: Limit = Limit("maxBindingsPerBindGroup", 1000);
pub(super) const SAMPLED_TEXTURES: Limit = Limit("maxSampledTexturesPerShaderStage", 16);
pub(super) const SAMPLERS: Limit = Limit("maxSamplersPerShaderStage", 16);
pub(super) const STORAGE_BUFFERS: Limit = Limit("maxStorageBuffersPerShaderStage", 8);
pub(super) const STORAGE_TEXTURES: Limit = Limit("maxStorageTexturesPerShaderStage", 4);
pub(super) const UNIFORM_BUFFERS: Limit = Limit("maxUniformBuffersPerShaderStage", 12);
pub(super) const UNIFORM_BYTES: Limit = Limit("maxUniformBufferBindingSize", 64 << 10);
pub(super) const STORAGE_BYTES: Limit = Limit("maxStorageBufferBindingSize", 128 << 20);
const ATTRIBUTES: Limit = Limit("maxVertexAttributes", 16);
const VARYINGS: Limit = Limit("maxInterStageShaderVariables", 16);
const ATTACHMENTS: Limit = Limit("maxColorAttachments", 8);
const SHARED_BYTES: Limit = Limit("maxComputeWorkgroupStorageSize", 16 << 10);
const INVOCATIONS: Limit = Limit("maxComputeInvocationsPerWorkgroup", 256);
const WORKGROUP_SIDES: [Limit; 3] = [
    Limit("maxComputeWorkgroupSizeX", 256),
    Limit("maxComputeWorkgroupSizeY", 256),
    Limit("maxComputeWorkgroupSizeZ", 64),
];

/// Each variable in shared memory counts as a multiple of this many bytes.
const SHARED_ALIGNMENT: u64 = 16;

#[derive(Default)]
pub(super) struct Demands(IndexMap<Limit, u64>);

impl Demands {
    pub fn add(&mut self, limit: Limit, more: u64) {
        *self.0.entry(limit).or_default() += more;
    }

    pub fn at_least(&mut self, limit: Limit, least: u64) {
        let demand = self.0.entry(limit).or_default();
        *demand = least.max(*demand);
    }

    pub fn note_side(&mut self, draft: &Draft, side: &Side) {
        let module = draft.module;
        let locations = side.last_location().map_or(0, |last| u64::from(last) + 1);
        if faces_the_application(module.language.stage, side.storage) {
            return self.at_least(if side.storage == Storage::Input { ATTRIBUTES } else { ATTACHMENTS }, locations);
        }
        // Some builtins take the room of a varying.
        let (mut distances, mut builtins) = (0, 0);
        let variables = module.variables.entries();
        for (_, variable) in variables.filter(|&(id, it)| it.storage == side.storage && draft.usage.is_accessed(id)) {
            use SystemValue::*;
            match variable.qualifiers.system {
                Some(ClipDistance) => distances = module.types.scalar_count(variable.ty).div_ceil(4),
                Some(FrontFacing | SampleId | SampleMask | PrimitiveId) => builtins += 1,
                _ => {}
            }
        }
        let members = side.members.iter().filter(|member| matches!(member.0, Rank::Location(_))).count() as u64;
        self.at_least(VARYINGS, (locations + distances).max(members + builtins));
    }

    /// A size that a specialisation constant gives counts at its default. `shares_flag` adds a bool to the shared memory.
    pub fn note_workgroup(&mut self, draft: &Draft, shares_flag: bool) {
        let module = draft.module;
        let Some(size) = module.layout.workgroup_size.filter(|_| module.language.stage == Stage::Compute) else {
            return;
        };
        WORKGROUP_SIDES.into_iter().zip(size).for_each(|(limit, side)| self.at_least(limit, side.into()));
        self.at_least(INVOCATIONS, size.into_iter().fold(1, |count, side| u64::saturating_mul(count, side.into())));
        self.add(SHARED_BYTES, if shares_flag { SHARED_ALIGNMENT } else { 0 });
        for (id, variable) in module.variables.entries() {
            if variable.storage == Storage::Shared && draft.usage.is_accessed(id) {
                self.add(SHARED_BYTES, shared_bytes(draft, variable.ty).next_multiple_of(SHARED_ALIGNMENT));
            }
        }
    }

    pub fn report(self, requirements: &mut Requirements) {
        let exceeded = self.0.into_iter().filter(|(Limit(_, default), demand)| demand > default);
        requirements.limits.extend(exceeded.map(|(Limit(name, _), demand)| (name, demand)));
        requirements.limits.order();
    }
}

/// WGSL lays out shared memory as std430 does, but that a 16-bit integer takes 32 bits.
fn shared_bytes(draft: &Draft, ty: Type) -> u64 {
    let types = &draft.module.types;
    let bytes = u64::from(BufferRules { std430: true, ..BufferRules::STD140 }.extent(types, ty).size);
    let holds_short_integers = match types.innermost(ty).shape() {
        Some(shape) => draft.computed_as(shape.scalar) != shape.scalar,
        None => draft.usage.has_short_integers,
    };
    if holds_short_integers { 2 * bytes } else { bytes }
}
