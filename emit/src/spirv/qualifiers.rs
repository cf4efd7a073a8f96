//! Turns the qualifiers of variables and members into decorations.

use base::{Interpolation, MemoryAccess, Qualifiers, Sampling, Stage, Storage, SystemValue, Type};
use spirv::{BuiltIn, Capability, Decoration};

use super::{Emitter, Id};

const MEMORY_DECORATIONS: [(MemoryAccess, Decoration); 5] = [
    (MemoryAccess::COHERENT.union(MemoryAccess::VOLATILE), Decoration::Coherent),
    (MemoryAccess::VOLATILE, Decoration::Volatile),
    (MemoryAccess::RESTRICT, Decoration::Restrict),
    (MemoryAccess::READONLY, Decoration::NonWritable),
    (MemoryAccess::WRITEONLY, Decoration::NonReadable),
];

/// The builtin, and what declaring it needs. Point sizes and distances need a capability only where they are used.
fn builtin(system: SystemValue, stage: Stage) -> Option<(BuiltIn, Capability)> {
    let plain = |builtin| (builtin, Capability::Shader);
    let is_early = matches!(stage, Stage::Vertex | Stage::TessEvaluation);
    let of_primitive = if stage == Stage::Fragment { Capability::Geometry } else { Capability::Shader };
    Some(match system {
        SystemValue::Position => plain(BuiltIn::Position),
        SystemValue::PointSize => plain(BuiltIn::PointSize),
        SystemValue::ClipDistance => plain(BuiltIn::ClipDistance),
        SystemValue::CullDistance => plain(BuiltIn::CullDistance),
        SystemValue::VertexIndex => plain(BuiltIn::VertexIndex),
        // They are equal in every draw that OpenGL ES can make, since it has no base instance. Subtracting
        // `BaseInstance` would need a device feature that many phones lack.
        SystemValue::InstanceIndex | SystemValue::InstanceId => plain(BuiltIn::InstanceIndex),
        SystemValue::ViewIndex => (BuiltIn::ViewIndex, Capability::MultiView),
        SystemValue::PrimitiveId => (BuiltIn::PrimitiveId, of_primitive),
        SystemValue::InvocationId => plain(BuiltIn::InvocationId),
        SystemValue::Layer if is_early => (BuiltIn::Layer, Capability::ShaderViewportIndexLayerEXT),
        SystemValue::Layer => (BuiltIn::Layer, of_primitive),
        SystemValue::PatchVertices => plain(BuiltIn::PatchVertices),
        SystemValue::TessCoord => plain(BuiltIn::TessCoord),
        SystemValue::TessLevelOuter => plain(BuiltIn::TessLevelOuter),
        SystemValue::TessLevelInner => plain(BuiltIn::TessLevelInner),
        SystemValue::BoundingBox | SystemValue::LastFragColor => return None,
        SystemValue::FragCoord => plain(BuiltIn::FragCoord),
        SystemValue::FrontFacing => plain(BuiltIn::FrontFacing),
        SystemValue::PointCoord => plain(BuiltIn::PointCoord),
        SystemValue::FragDepth => plain(BuiltIn::FragDepth),
        SystemValue::HelperInvocation => plain(BuiltIn::HelperInvocation),
        SystemValue::SampleId => (BuiltIn::SampleId, Capability::SampleRateShading),
        SystemValue::SamplePosition => (BuiltIn::SamplePosition, Capability::SampleRateShading),
        SystemValue::SampleMask => plain(BuiltIn::SampleMask),
        SystemValue::FragSize => (BuiltIn::FragSizeEXT, Capability::FragmentDensityEXT),
        SystemValue::FragInvocationCount => (BuiltIn::FragInvocationCountEXT, Capability::FragmentDensityEXT),
        SystemValue::BaseVertex => (BuiltIn::BaseVertex, Capability::DrawParameters),
        SystemValue::BaseInstance => (BuiltIn::BaseInstance, Capability::DrawParameters),
        SystemValue::DrawIndex => (BuiltIn::DrawIndex, Capability::DrawParameters),
        SystemValue::SubgroupSize => (BuiltIn::SubgroupSize, Capability::GroupNonUniform),
        SystemValue::SubgroupInvocationId => (BuiltIn::SubgroupLocalInvocationId, Capability::GroupNonUniform),
        SystemValue::SubgroupId => (BuiltIn::SubgroupId, Capability::GroupNonUniform),
        SystemValue::NumSubgroups => (BuiltIn::NumSubgroups, Capability::GroupNonUniform),
        SystemValue::SubgroupEqMask => (BuiltIn::SubgroupEqMask, Capability::GroupNonUniformBallot),
        SystemValue::SubgroupGeMask => (BuiltIn::SubgroupGeMask, Capability::GroupNonUniformBallot),
        SystemValue::SubgroupGtMask => (BuiltIn::SubgroupGtMask, Capability::GroupNonUniformBallot),
        SystemValue::SubgroupLeMask => (BuiltIn::SubgroupLeMask, Capability::GroupNonUniformBallot),
        SystemValue::SubgroupLtMask => (BuiltIn::SubgroupLtMask, Capability::GroupNonUniformBallot),
        SystemValue::ViewportIndex if is_early => (BuiltIn::ViewportIndex, Capability::ShaderViewportIndexLayerEXT),
        SystemValue::ViewportIndex => (BuiltIn::ViewportIndex, Capability::MultiViewport),
        SystemValue::FragStencilRef => (BuiltIn::FragStencilRefEXT, Capability::StencilExportEXT),
        SystemValue::ShadingRate => (BuiltIn::ShadingRateKHR, Capability::FragmentShadingRateKHR),
        SystemValue::PrimitiveShadingRate => (BuiltIn::PrimitiveShadingRateKHR, Capability::FragmentShadingRateKHR),
        SystemValue::NumWorkgroups => plain(BuiltIn::NumWorkgroups),
        SystemValue::WorkgroupId => plain(BuiltIn::WorkgroupId),
        SystemValue::LocalInvocationId => plain(BuiltIn::LocalInvocationId),
        SystemValue::GlobalInvocationId => plain(BuiltIn::GlobalInvocationId),
        SystemValue::LocalInvocationIndex => plain(BuiltIn::LocalInvocationIndex),
    })
}

impl Emitter<'_> {
    /// Decorates a variable, or a member of a struct, as its qualifiers say.
    pub(super) fn qualify(&mut self, id: Id, member: Option<u32>, ty: Type, qualifiers: &Qualifiers, storage: Storage) {
        let inner = self.module.types.innermost(ty);
        let is_wide = inner.shape().map_or(inner.opaque().is_some(), |shape| shape.scalar.narrow() != shape.scalar);
        // Elsewhere, width selection has decided that the value needs its 32 bits.
        let is_interface = qualifiers.system.is_none() && !storage.is_private() && storage != Storage::Shared;
        if qualifiers.may_narrow() && is_wide && (is_interface || self.options.relaxed_values) {
            self.out.decorate_part(id, member, Decoration::RelaxedPrecision, None);
        }
        // A storage block's members repeat its memory qualifiers.
        if !qualifiers.memory.is_empty() && (member.is_some() || storage == Storage::Uniform) {
            for (_, decoration) in MEMORY_DECORATIONS.iter().filter(|(flags, _)| qualifiers.memory.intersects(*flags)) {
                self.out.decorate_part(id, member, *decoration, None);
            }
        }
        if matches!(storage, Storage::Input | Storage::Output) {
            self.qualify_varying(id, member, inner, qualifiers, storage);
        }
    }

    fn qualify_varying(&mut self, id: Id, member: Option<u32>, inner: Type, qualifiers: &Qualifiers, storage: Storage) {
        let stage = self.module.language.stage;
        let mut decorate = |decoration, value| self.out.decorate_part(id, member, decoration, value);
        let builtin = qualifiers.system.and_then(|system| builtin(system, stage));
        match (builtin, qualifiers.layout.location) {
            (Some((builtin, _)), _) => decorate(Decoration::BuiltIn, Some(builtin as u32)),
            (None, Some(location)) => decorate(Decoration::Location, Some(location)),
            (None, None) => {}
        }
        if let Some(component) = qualifiers.layout.component {
            decorate(Decoration::Component, Some(component));
        }
        if let Some(index) = qualifiers.layout.index {
            decorate(Decoration::Index, Some(index));
        }
        // A block's members repeat its interpolation qualifiers.
        let is_block = matches!(inner, Type::Struct(id) if self.module.types[id].block.is_some());
        let is_interpolated = !is_block
            && !matches!((stage, storage), (Stage::Vertex, Storage::Input) | (Stage::Fragment, Storage::Output));
        let is_integer_builtin = builtin.is_some() && inner.shape().is_some_and(|shape| shape.scalar.is_int());
        let is_flat = match builtin {
            Some(_) => is_integer_builtin && stage == Stage::Fragment,
            None => qualifiers.interpolation == Interpolation::Flat,
        };
        let is_per_sample = is_interpolated && qualifiers.sampling == Sampling::Sample;
        let flags = [
            (is_interpolated && is_flat, Decoration::Flat),
            (is_interpolated && qualifiers.interpolation == Interpolation::NoPerspective, Decoration::NoPerspective),
            (is_interpolated && qualifiers.sampling == Sampling::Centroid, Decoration::Centroid),
            (is_per_sample, Decoration::Sample),
            (qualifiers.patch, Decoration::Patch),
            (qualifiers.invariant && storage == Storage::Output && !is_block, Decoration::Invariant),
        ];
        flags.into_iter().filter(|&(holds, _)| holds).for_each(|(_, decoration)| decorate(decoration, None));
        if let Some((_, capability)) = builtin {
            self.out.require(capability);
            if capability == Capability::GroupNonUniformBallot {
                self.out.require(Capability::GroupNonUniform);
            }
        }
        if is_per_sample {
            self.out.require(Capability::SampleRateShading);
        }
    }
}
