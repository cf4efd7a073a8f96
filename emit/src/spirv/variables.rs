//! Declares variables, and turns their qualifiers into decorations.

use base::{
    BufferRules, Interpolation, MemoryAccess, Order, Qualifiers, Sampling, Scalar, Span, Stage, Storage, SystemValue,
    Type,
};
use nir::interface::DEFAULT_BLOCK_NAME;
use nir::{DefaultBlock, Variable, VariableId};
use smallvec::SmallVec;
use spirv::{BuiltIn, Capability, Decoration, Op as Spv, StorageClass};

use super::types::Home;
use super::{Emitter, Id};

/// SPIR-V's universal limit on global variables. That on local ones is higher.
const MOST_VARIABLES: usize = 65_535;

const MEMORY_DECORATIONS: [(MemoryAccess, Decoration); 5] = [
    (MemoryAccess::COHERENT.union(MemoryAccess::VOLATILE), Decoration::Coherent),
    (MemoryAccess::VOLATILE, Decoration::Volatile),
    (MemoryAccess::RESTRICT, Decoration::Restrict),
    (MemoryAccess::READONLY, Decoration::NonWritable),
    (MemoryAccess::WRITEONLY, Decoration::NonReadable),
];

/// How the code reaches a variable.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    pub is_accessed: bool,
    /// The `OpVariable`, or the specialisation constant.
    pub id: Id,
    pub class: StorageClass,
    /// For a loose uniform, its index in the default block.
    pub member: Option<u32>,
    pub is_in_buffer: bool,
}

impl Default for Declared {
    fn default() -> Self {
        Self { is_accessed: false, id: 0, class: StorageClass::Private, member: None, is_in_buffer: false }
    }
}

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
    pub(super) fn declare_variables(&mut self) {
        let module = self.module;
        // These come first, since they give array lengths.
        for (id, variable) in module.variables.entries().filter(|(_, v)| v.storage == Storage::SpecConstant) {
            let default = variable.initializer.as_ref().map_or(0, |lanes| lanes[0]);
            let constant_id = variable.qualifiers.layout.constant_id.unwrap_or(0);
            let (constant, _) = self.spec_constant(constant_id, variable.ty.shape().map(|shape| shape.scalar), default);
            self.out.name(constant, &variable.name);
            self.variables[id].id = constant;
        }
        let (mut count, mut needs_default_block) = (0, false);
        for (id, variable) in module.variables.entries() {
            if !self.variables[id].is_accessed && !self.is_kept_unaccessed(variable) {
                continue;
            }
            if module.is_loose_uniform(variable) {
                needs_default_block = true;
            } else if self.home(variable).is_referenced {
                (self.variables[id].class, self.variables[id].is_in_buffer) =
                    (StorageClass::PhysicalStorageBuffer, true);
            } else if variable.storage != Storage::SpecConstant {
                self.declare(id, variable);
                count += 1;
            }
        }
        if count >= MOST_VARIABLES {
            self.refuse(Span::NONE, "more than 65,535 variables");
        }
        if needs_default_block {
            self.declare_default_block(module.default_block.expect("the interface is laid out"));
        }
    }

    /// The interface is what the source uses, whatever the optimiser then removes, so that reflection describes it.
    fn is_kept_unaccessed(&self, variable: &Variable) -> bool {
        match variable.storage {
            Storage::Local | Storage::Private | Storage::Shared => false,
            Storage::Output if variable.qualifiers.layout.feedback_buffer.is_some() => true,
            // The next stage may read it.
            Storage::Output => {
                variable.qualifiers.system.is_none() && (variable.is_used || !self.module.is_builtin_block(variable))
            }
            Storage::Uniform | Storage::UniformBlock | Storage::Buffer if self.options.keeps_bindings => true,
            _ => variable.is_used,
        }
    }

    pub(super) fn home(&self, variable: &Variable) -> Home {
        let storage = if variable.storage == Storage::Local { Storage::Private } else { variable.storage };
        let is_block = matches!(storage, Storage::UniformBlock | Storage::Buffer | Storage::PushConstant);
        let rules = is_block.then(|| BufferRules::of(&self.module.types, variable.ty, storage));
        let is_referenced = variable.qualifiers.reference_alignment(storage).is_some();
        Home { storage, rules, format: variable.qualifiers.layout.format, is_referenced }
    }

    fn declare(&mut self, id: VariableId, variable: &Variable) {
        let class = match variable.storage {
            Storage::Local => StorageClass::Function,
            Storage::Private | Storage::SpecConstant => StorageClass::Private,
            Storage::Input => StorageClass::Input,
            Storage::Output => StorageClass::Output,
            Storage::Uniform => StorageClass::UniformConstant,
            Storage::Buffer if self.options.version >= (1, 3) => StorageClass::StorageBuffer,
            Storage::UniformBlock | Storage::Buffer => StorageClass::Uniform,
            Storage::PushConstant => StorageClass::PushConstant,
            Storage::Shared => StorageClass::Workgroup,
        };
        let home = self.home(variable);
        let pointee = self.type_id(variable.ty, home);
        let pointer = match variable.ty.as_vector() {
            Some(vector) => self.out.vector_pointer(class, vector),
            None => self.out.new_type(Spv::TypePointer, &[class as u32, pointee]),
        };
        let initializer = variable.initializer.as_ref().map(|lanes| self.initializer(variable.ty, home, lanes));
        let result = self.variable(pointer, class, initializer, &variable.name);
        self.variables[id] = Declared { id: result, class, is_in_buffer: home.rules.is_some(), ..self.variables[id] };
        self.qualify(result, None, variable.ty, &variable.qualifiers, variable.storage);
        let layout = &variable.qualifiers.layout;
        if matches!(variable.storage, Storage::Uniform | Storage::UniformBlock | Storage::Buffer) {
            self.bind(result, layout.set.unwrap_or(0), layout.binding.unwrap_or(0));
            if matches!(variable.ty, Type::Array(_)) && self.module.types.child_count(variable.ty).is_none() {
                self.out.require(Capability::RuntimeDescriptorArray);
            }
        }
        if let Some(place) = self.module.feedback_place(variable) {
            self.out.decorate_with(result, Decoration::XfbBuffer, place.buffer);
            self.out.decorate_with(result, Decoration::XfbStride, place.stride);
            self.out.decorate_with(result, Decoration::Offset, place.offset);
            self.out.require(Capability::TransformFeedback);
        }
        if let Some(attachment) = layout.input_attachment {
            self.out.decorate_with(result, Decoration::InputAttachmentIndex, attachment);
        }
    }

    pub(super) fn variable(&mut self, pointer: Id, class: StorageClass, initializer: Option<Id>, name: &str) -> Id {
        let (id, is_local) = (self.out.fresh(), class == StorageClass::Function);
        let section = if is_local { &mut self.out.code } else { &mut self.out.globals };
        section.put_list(Spv::Variable, [pointer, id, class as u32], initializer.as_slice());
        self.out.name(id, name);
        if matches!(class, StorageClass::Input | StorageClass::Output) || self.options.version >= (1, 4) && !is_local {
            self.interface.push(id);
        }
        id
    }

    fn bind(&mut self, id: Id, set: u32, binding: u32) {
        self.out.decorate_with(id, Decoration::DescriptorSet, set);
        self.out.decorate_with(id, Decoration::Binding, binding);
    }

    fn declare_default_block(&mut self, block: DefaultBlock) {
        let module = self.module;
        let offset = |variable: &Variable| variable.qualifiers.layout.offset.unwrap_or(0);
        let mut uniforms: SmallVec<[_; 32]> =
            module.variables.entries().filter(|(_, v)| module.is_loose_uniform(v)).collect();
        uniforms.order_by_key(|(_, uniform)| offset(uniform));
        let home =
            Home { storage: Storage::Uniform, rules: Some(BufferRules::STD140), format: None, is_referenced: false };
        let members = uniforms.iter().map(|(_, uniform)| self.type_id(uniform.ty, home)).collect();
        let ty = self.named_struct(DEFAULT_BLOCK_NAME, &members, Span::NONE);
        self.out.decorate(ty, Decoration::Block);
        let class = StorageClass::Uniform;
        let pointer = self.out.new_type(Spv::TypePointer, &[class as u32, ty]);
        let result = self.variable(pointer, class, None, "");
        self.bind(result, block.set, block.binding);
        for (&(id, uniform), index) in uniforms.iter().zip(0..) {
            self.out.name_member(ty, index, &uniform.name);
            self.qualify(ty, Some(index), uniform.ty, &uniform.qualifiers, Storage::Uniform);
            self.place_member(ty, index, uniform.ty, offset(uniform), BufferRules::STD140);
            self.variables[id] =
                Declared { id: result, class, member: Some(index), is_in_buffer: true, ..self.variables[id] };
        }
    }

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
        let is_integer_builtin = builtin.is_some() && inner.shape().is_some_and(|shape| Scalar::is_int(shape.scalar));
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
