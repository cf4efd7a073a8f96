//! Declares variables.

use base::{BufferRules, Order, Span, Storage, Type};
use nir::interface::DEFAULT_BLOCK_NAME;
use nir::{DefaultBlock, Variable, VariableId};
use smallvec::SmallVec;
use spirv::{Capability, Decoration, Op as Spv, StorageClass};

use super::types::Home;
use super::{Emitter, Id};

/// SPIR-V's universal limit on global variables. That on local ones is higher.
const MOST_VARIABLES: usize = 65_535;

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
}
