//! Loads, stores, atomics and barriers.

use base::{
    ArrayLength, AtomicOp, Barrier, Dimension, InterpolateAt, Opaque, OpaqueKind, Scalar, Stage, Storage, SystemValue,
    Type, Value, VectorType,
};
use nir::{Variable, VariableId};
use spirv::{Capability, Decoration, GlslStd450Op, MemorySemantics as Semantics, Op as Spv, Scope};

use super::types::in_buffer;
use super::{Emitter, Id};

/// Each type of descriptor has its own capability for an index that is not constant.
fn dynamic_indexing(opaque: Opaque) -> Capability {
    match (opaque.kind, opaque.dimension) {
        (OpaqueKind::SubpassInput, _) => Capability::InputAttachmentArrayDynamicIndexing,
        (OpaqueKind::Image, Dimension::Buffer) => Capability::StorageTexelBufferArrayDynamicIndexing,
        (OpaqueKind::Image, _) => Capability::StorageImageArrayDynamicIndexing,
        (_, Dimension::Buffer) => Capability::UniformTexelBufferArrayDynamicIndexing,
        _ => Capability::SampledImageArrayDynamicIndexing,
    }
}

fn non_uniform_indexing(module: &nir::Module, resources: &Variable) -> Capability {
    match module.types.innermost(resources.ty).opaque().map(|opaque| (opaque.kind, opaque.dimension)) {
        None if resources.storage == Storage::Buffer => Capability::StorageBufferArrayNonUniformIndexing,
        None => Capability::UniformBufferArrayNonUniformIndexing,
        Some((OpaqueKind::Image, Dimension::Buffer)) => Capability::StorageTexelBufferArrayNonUniformIndexing,
        Some((OpaqueKind::Image, _)) => Capability::StorageImageArrayNonUniformIndexing,
        Some((OpaqueKind::SubpassInput, _)) => Capability::InputAttachmentArrayNonUniformIndexing,
        Some((_, Dimension::Buffer)) => Capability::UniformTexelBufferArrayNonUniformIndexing,
        Some(_) => Capability::SampledImageArrayNonUniformIndexing,
    }
}

impl Emitter<'_> {
    /// A pointer to what `path` picks. `pointer_type` is asked only if that is not the whole variable.
    #[inline]
    pub(super) fn pointer(
        &mut self,
        variable: VariableId,
        path: &[Value],
        pointer_type: impl FnOnce(&mut Self) -> Id,
    ) -> Id {
        let (mut declared, mut path) = (self.variables[variable], path);
        match declared.class {
            spirv::StorageClass::PhysicalStorageBuffer => {
                (declared.id, path) = (self.block_at(variable, path[0]), &path[1..])
            }
            _ => self.require_for_access(&self.module.variables[variable], path),
        }
        if path.is_empty() && declared.member.is_none() {
            return declared.id;
        }
        let (ty, member) = (pointer_type(self), declared.member.map(|index| self.out.lane(Scalar::I32, index)));
        let id = self.out.fresh();
        let start = self.out.code.begin(Spv::AccessChain, [ty, id, declared.id]);
        self.out.code.words.extend(member);
        for &index in path {
            let index = self.id(index);
            self.out.code.words.push(index);
        }
        self.out.code.end(start);
        self.mark_if_non_uniform(id, variable, path);
        id
    }

    /// Vulkan wants the mark on each pointer, image and sampler that such an index leads to.
    #[inline]
    pub(super) fn mark_if_non_uniform(&mut self, id: Id, variable: VariableId, path: &[Value]) {
        if self.is_non_uniform(variable, path) {
            self.out.require(Capability::ShaderNonUniform);
            self.out.require(non_uniform_indexing(self.module, &self.module.variables[variable]));
            self.out.decorate(id, Decoration::NonUniform);
        }
    }

    #[inline]
    pub(super) fn is_non_uniform(&self, variable: VariableId, path: &[Value]) -> bool {
        self.module.variables[variable].qualifiers.non_uniform
            && path.first().is_some_and(|&index| self.constant_index(index).is_none())
    }

    fn vector_pointer(&mut self, variable: VariableId, path: &[Value], ty: VectorType) -> Id {
        let class = self.variables[variable].class;
        let path = if ty == VectorType::LONG { self.without_step_into_halves(variable, path) } else { path };
        self.pointer(variable, path, |this| this.out.vector_pointer(class, ty))
    }

    pub(super) fn constant_index(&self, index: Value) -> Option<u32> {
        self.body.as_constant(index).map(|constant| constant.lanes[0])
    }

    /// Declares the capabilities that depend on what an access picks.
    #[inline]
    fn require_for_access(&mut self, variable: &Variable, path: &[Value]) {
        let (module, is_array) = (self.module, matches!(variable.ty, Type::Array(_)));
        let picks_descriptor = || is_array && path.first().is_some_and(|&index| self.constant_index(index).is_none());
        let capability = match variable.storage {
            Storage::Input | Storage::Output => {
                let member = || {
                    let members = &module.types[module.block_of(variable)?].members;
                    members.get(self.constant_index(*path.get(usize::from(is_array))?)? as usize)?.qualifiers.system
                };
                match (variable.qualifiers.system.or_else(member), module.language.stage) {
                    (Some(SystemValue::ClipDistance), _) => Capability::ClipDistance,
                    (Some(SystemValue::CullDistance), _) => Capability::CullDistance,
                    (Some(SystemValue::PointSize), Stage::Geometry) => Capability::GeometryPointSize,
                    (Some(SystemValue::PointSize), Stage::TessControl | Stage::TessEvaluation) => {
                        Capability::TessellationPointSize
                    }
                    _ => return,
                }
            }
            Storage::UniformBlock if picks_descriptor() => Capability::UniformBufferArrayDynamicIndexing,
            Storage::Buffer if picks_descriptor() => Capability::StorageBufferArrayDynamicIndexing,
            Storage::Uniform if picks_descriptor() => match module.types.innermost(variable.ty).opaque() {
                Some(opaque) => dynamic_indexing(opaque),
                None => return,
            },
            _ => return,
        };
        self.out.require(capability);
    }

    fn stored_as(&self, variable: VariableId, ty: VectorType) -> VectorType {
        if self.variables[variable].is_in_buffer { ty.with_scalar(in_buffer(ty.scalar)) } else { ty }
    }

    pub(super) fn load(&mut self, variable: VariableId, ty: VectorType, path: &[Value]) -> Id {
        if self.module.variables[variable].storage == Storage::SpecConstant {
            return self.variables[variable].id;
        }
        let stored = self.stored_as(variable, ty);
        let (pointer, stored_type) = (self.vector_pointer(variable, path, stored), self.out.stored_type(stored));
        let loaded = match self.alignment_operands(variable, path) {
            None => self.out.emit(Spv::Load, stored_type, &[pointer]),
            Some([mask, bytes]) => self.out.emit(Spv::Load, stored_type, &[pointer, mask, bytes]),
        };
        if stored == ty { loaded } else { self.convert(loaded, stored, ty.scalar) }
    }

    pub(super) fn store(&mut self, variable: VariableId, value: Value, path: &[Value]) {
        let (id, ty) = (self.id(value), self.body[value].ty);
        let stored = self.stored_as(variable, ty);
        let (id, pointer) = (self.convert(id, ty, stored.scalar), self.vector_pointer(variable, path, stored));
        match self.alignment_operands(variable, path) {
            None => self.out.code.put(Spv::Store, [pointer, id]),
            Some([mask, bytes]) => self.out.code.put(Spv::Store, [pointer, id, mask, bytes]),
        }
    }

    pub(super) fn atomic_in_memory(&mut self, value: Value, variable: VariableId, op: AtomicOp) -> Id {
        let (ty, operands) = (self.body[value].ty, self.body.operands(value));
        if ty.scalar.is_16_bit() {
            self.refuse(self.body.source(value).span, "an atomic operation on 16 bits");
        }
        let pointer = self.vector_pointer(variable, self.body.path(value), ty);
        let is_shared = self.module.variables[variable].storage == Storage::Shared;
        let comparand = (op == AtomicOp::CompareExchange).then(|| operands[1]);
        self.atomic(op, ty, pointer, if is_shared { Scope::Workgroup } else { Scope::Device }, operands[0], comparand)
    }

    pub(super) fn atomic(
        &mut self,
        op: AtomicOp,
        ty: VectorType,
        pointer: Id,
        scope: Scope,
        data: Value,
        comparand: Option<Value>,
    ) -> Id {
        let by_sign = |signed, unsigned| if ty.scalar.is_signed_int() { signed } else { unsigned };
        let op = match op {
            AtomicOp::Add => Spv::AtomicIAdd,
            AtomicOp::Min => by_sign(Spv::AtomicSMin, Spv::AtomicUMin),
            AtomicOp::Max => by_sign(Spv::AtomicSMax, Spv::AtomicUMax),
            AtomicOp::And => Spv::AtomicAnd,
            AtomicOp::Or => Spv::AtomicOr,
            AtomicOp::Xor => Spv::AtomicXor,
            AtomicOp::Exchange => Spv::AtomicExchange,
            AtomicOp::CompareExchange => Spv::AtomicCompareExchange,
        };
        let (scope, relaxed, data) = (self.out.uint(scope as u32), self.out.uint(0), self.wide_id(data));
        match comparand.map(|comparand| self.wide_id(comparand)) {
            Some(comparand) => self.out.compute(op, ty, &[pointer, scope, relaxed, relaxed, data, comparand]),
            None => self.out.compute(op, ty, &[pointer, scope, relaxed, data]),
        }
    }

    pub(super) fn array_length(&mut self, variable: VariableId, path: &[Value]) -> Id {
        let (types, declaration) = (&self.module.types, &self.module.variables[variable]);
        let type_at = |path: &[Value]| {
            path.iter().try_fold(declaration.ty, |ty, &index| types.child(ty, self.constant_index(index).unwrap_or(0)))
        };
        let Some(Type::Array(array)) = type_at(path) else { unreachable!("the path leads to an array") };
        let (length, scalar) = match types[array].length {
            ArrayLength::Fixed(count) => (self.out.uint(count), Scalar::U32),
            ArrayLength::Specialized { constant_id, default } => self.spec_constant(constant_id, None, default),
            ArrayLength::Computed { formula, .. } => self.computed_size(&types[formula]),
            ArrayLength::Runtime => {
                let (&member, to_block) = path.split_last().expect("a runtime array is a member of a block");
                let block = self.pointer(variable, to_block, |this| {
                    let block = this.type_id(types.innermost(declaration.ty), this.home(declaration));
                    this.out.unique_type(Spv::TypePointer, &[this.variables[variable].class as u32, block])
                });
                let operands = [block, self.constant_index(member).unwrap_or(0)];
                (self.out.compute(Spv::ArrayLength, VectorType::U32, &operands), Scalar::U32)
            }
        };
        self.convert(length, VectorType::new(scalar, 1), Scalar::I32)
    }

    pub(super) fn interpolate(&mut self, value: Value, variable: VariableId, at: InterpolateAt) -> Id {
        let (ty, operands) = (self.body[value].ty, self.body.operands(value));
        if ty.scalar.is_16_bit() {
            self.refuse(
                self.body.source(value).span,
                "interpolation of an input that is stored in 16 bits; use `--use-storage-input-output-16 false`",
            );
        }
        self.out.require(Capability::InterpolationFunction);
        let pointer = self.vector_pointer(variable, self.body.path(value), ty);
        let op = match at {
            InterpolateAt::Centroid => {
                return self.out.compute_glsl(GlslStd450Op::InterpolateAtCentroid, ty, &[pointer]);
            }
            InterpolateAt::Sample => GlslStd450Op::InterpolateAtSample,
            InterpolateAt::Offset => GlslStd450Op::InterpolateAtOffset,
        };
        let place = self.wide_id(operands[0]);
        self.out.compute_glsl(op, ty, &[pointer, place])
    }

    pub(super) fn barrier(&mut self, barrier: Barrier) {
        let is_compute = self.module.language.stage == Stage::Compute;
        let shared = if is_compute { Semantics::WORKGROUP_MEMORY } else { Semantics::empty() };
        let all = Semantics::UNIFORM_MEMORY | Semantics::IMAGE_MEMORY | shared;
        let (scope, memory) = match barrier {
            // In a tessellation control shader, the barrier itself orders the outputs.
            Barrier::Execution => (if is_compute { Scope::Workgroup } else { Scope::Invocation }, shared),
            Barrier::Memory => (Scope::Device, all),
            Barrier::AtomicCounter | Barrier::Buffer => (Scope::Device, Semantics::UNIFORM_MEMORY),
            Barrier::Image => (Scope::Device, Semantics::IMAGE_MEMORY),
            Barrier::Shared => (Scope::Workgroup, Semantics::WORKGROUP_MEMORY),
            Barrier::Group => (Scope::Workgroup, all),
            Barrier::SubgroupExecution | Barrier::SubgroupMemory => (Scope::Subgroup, all),
            Barrier::SubgroupBuffer => (Scope::Subgroup, Semantics::UNIFORM_MEMORY),
            Barrier::SubgroupImage => (Scope::Subgroup, Semantics::IMAGE_MEMORY),
            Barrier::SubgroupShared => (Scope::Subgroup, Semantics::WORKGROUP_MEMORY),
        };
        let semantics = if memory.is_empty() { memory } else { memory | Semantics::ACQUIRE_RELEASE };
        let (scope, semantics) = (self.out.uint(scope as u32), self.out.uint(semantics.bits()));
        if barrier.is_of_subgroup() {
            self.out.require(Capability::GroupNonUniform);
        }
        if matches!(barrier, Barrier::Execution | Barrier::SubgroupExecution) {
            let waiting = if barrier.is_of_subgroup() { scope } else { self.out.uint(Scope::Workgroup as u32) };
            self.out.code.put(Spv::ControlBarrier, [waiting, scope, semantics]);
        } else {
            self.out.code.put(Spv::MemoryBarrier, [scope, semantics]);
        }
    }
}
