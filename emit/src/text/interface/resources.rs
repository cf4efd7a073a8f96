//! Buffers, textures and samplers in HLSL, MSL and WGSL.

use base::{ArrayLength, BufferRules, Dimension, MemoryAccess, Opaque, OpaqueKind, Stage, Storage, Type};
use nir::interface::DEFAULT_BLOCK_NAME;
use nir::{DefaultBlock, VariableId};

use super::bindings::{Binding, Class, SAMPLER_BINDING_OFFSET, array_space};
use super::{Dialect, Emitter, Entry, Home};
use crate::text::Names;
use crate::text::buffer::Field;

fn hlsl_coherence(memory: MemoryAccess) -> &'static str {
    if memory.intersects(MemoryAccess::COHERENT | MemoryAccess::VOLATILE) { "globallycoherent " } else { "" }
}

impl Emitter<'_> {
    /// The default block and its members by offset, if the source uses any of them.
    pub(super) fn loose_uniforms(&self) -> Option<(DefaultBlock, Vec<VariableId>)> {
        let (block, variables) = (self.module.default_block?, &self.module.variables);
        let mut uniforms: Vec<_> = variables.ids().filter(|&id| self.module.is_loose_uniform(&variables[id])).collect();
        uniforms.sort_by_key(|&id| variables[id].qualifiers.layout.offset);
        uniforms.iter().any(|&id| variables[id].is_used).then_some((block, uniforms))
    }

    pub(super) fn declare_resources(&mut self, entry: &mut Entry) {
        self.declare_default_block(entry);
        let module = self.module;
        let is_resource = |variable: &nir::Variable| variable.is_used && module.resource_kind(variable).is_some();
        self.for_each_variable(is_resource, |this, id| match module.types.innermost(module.variables[id].ty) {
            Type::Opaque(opaque) => this.declare_opaque(entry, id, opaque),
            _ => this.declare_block(entry, id),
        });
        // Metal does not tell a shader the size of a buffer.
        self.for_each_variable(is_resource, |this, id| {
            if this.dialect == Dialect::Msl && this.usage.variables[id].is_measured {
                let name = this.names.claim(&format!("{}_bytes", this.accesses[id].text));
                let (kind, slot) =
                    (if this.accesses[id].holds_pointers { '*' } else { '&' }, this.take_slots(entry, 0, 1));
                entry.parameters.push(format!("constant uint{kind} {name} [[buffer({slot})]]"));
                this.accesses[id].companion = name.into();
            }
        });
    }

    fn declare_default_block(&mut self, entry: &mut Entry) {
        let Some((DefaultBlock { set, binding, .. }, uniforms)) = self.loose_uniforms() else { return };
        let (ty, name) = (self.names.claim(DEFAULT_BLOCK_NAME), self.names.claim("uniforms"));
        let (home, mut names) =
            (Home { rules: Some(BufferRules::STD140), ..Home::default() }, Names::new(self.dialect));
        let field = |id: VariableId| {
            let uniform = &self.module.variables[id];
            let (member, offset) = (names.claim(&uniform.name), uniform.qualifiers.layout.offset.unwrap_or(0));
            (self.accesses[id].text, self.accesses[id].home) = (format!("{name}.{member}"), home);
            // Spelling it now makes a refusal of its type name its line.
            self.point_at(uniform.span);
            self.spelled_type(uniform.ty, home, None);
            Field { name: member, ty: uniform.ty, precision: None, home, offset }
        };
        let fields = uniforms.into_iter().map(field).collect();
        self.define_struct(&ty, fields, None);
        self.bind(entry, &Binding { class: Class::UniformBuffer, name: &name, ty: &ty, count: None, set, binding });
    }

    /// Binds something at the place of a variable.
    fn bind_as(&mut self, entry: &mut Entry, id: VariableId, class: Class, name: &str, ty: &str) {
        let (types, variable) = (&self.module.types, &self.module.variables[id]);
        let length = if let Type::Array(array) = variable.ty { Some(types[array].length) } else { None };
        if length.is_some_and(|length| !matches!(length, ArrayLength::Fixed(_))) {
            self.refuse("an array of resources whose length is a specialisation constant");
        }
        let is_split = self.dialect == Dialect::Wgsl && name != self.accesses[id].text;
        let layout = &variable.qualifiers.layout;
        let binding = layout.binding.unwrap_or(0).saturating_add(if is_split { SAMPLER_BINDING_OFFSET } else { 0 });
        let (count, set) = (length.and_then(ArrayLength::count), layout.set.unwrap_or(0));
        let Some(count) = count.filter(|_| self.accesses[id].is_bytes) else {
            return self.bind(entry, &Binding { class, name, ty, count, set, binding });
        };
        // glslang's HLSL reader has no arrays of byte-address buffers. These take the registers that one would.
        for index in 0..count {
            let name = self.names.claim(&format!("{name}_{index}"));
            let element =
                Binding { class, name: &name, ty, count: None, set: array_space(set, binding), binding: index };
            self.bind(entry, &element);
            self.accesses[id].leaves.push(name.into());
        }
    }

    fn declare_block(&mut self, entry: &mut Entry, id: VariableId) {
        let (types, variable) = (&self.module.types, &self.module.variables[id]);
        let block = self.module.block_of(variable).expect("a buffer holds a block");
        let memory = || types[block].members.iter().map(|member| member.qualifiers.memory);
        let is_read_only = memory().all(|memory| memory.contains(MemoryAccess::READONLY))
            || self.stage == Stage::Vertex && !self.usage.variables[id].is_written;
        let class = match variable.storage {
            Storage::UniformBlock => Class::UniformBuffer,
            Storage::PushConstant => Class::PushConstants,
            _ if is_read_only => Class::ReadBuffer,
            _ => Class::WriteBuffer,
        };
        let is_bytes = self.dialect == Dialect::Hlsl && variable.storage == Storage::Buffer;
        let rules = Some(BufferRules::of(types, variable.ty, variable.storage));
        let home = Home { rules, marks_atomics: class == Class::WriteBuffer && !is_bytes, is_atomic: false };
        let ty = match class {
            Class::ReadBuffer if is_bytes => "ByteAddressBuffer".into(),
            _ if is_bytes => format!("{}RWByteAddressBuffer", hlsl_coherence(memory().collect())),
            _ => self.spelled_type(Type::Struct(block), home, None).0,
        };
        let unnamed = types[block].name.to_lowercase();
        let name = self.name_variable(id, if variable.name.is_empty() { &unnamed } else { &variable.name });
        let access = &mut self.accesses[id];
        (access.home, access.is_bytes) = (home, is_bytes);
        access.holds_pointers = self.dialect == Dialect::Msl && matches!(variable.ty, Type::Array(_));
        self.bind_as(entry, id, class, &name, &ty);
    }

    fn declare_opaque(&mut self, entry: &mut Entry, id: VariableId, mut opaque: Opaque) {
        let (variable, uses) = (&self.module.variables[id], self.usage.variables[id].clone());
        let name = self.name_variable(id, &variable.name);
        if uses.is_compared && uses.is_sampled {
            self.refuse("a texture or sampler that is used both with and without a depth to compare with");
        }
        opaque.shadow = uses.is_compared || opaque.shadow && !uses.is_sampled;
        let sampler = match opaque.shadow {
            true => self.pick(["", "SamplerComparisonState", "sampler", "sampler_comparison"]),
            false => self.pick(["", "SamplerState", "sampler", "sampler"]),
        };
        let (format, memory) = (variable.qualifiers.layout.format, variable.qualifiers.memory);
        let ty = match (opaque.kind, self.dialect) {
            (OpaqueKind::Sampler, _) => return self.bind_as(entry, id, Class::Sampler, &name, sampler),
            (OpaqueKind::SubpassInput, _) => return self.refuse("a subpass input"),
            (_, Dialect::Hlsl) => format!("{}{}", hlsl_coherence(memory), self.hlsl_texture_type(opaque, format)),
            (_, Dialect::Msl) => self.msl_texture_type(opaque, memory),
            _ => self.wgsl_texture_type(opaque, format, memory),
        };
        let is_only_read = self.dialect == Dialect::Wgsl && memory.contains(MemoryAccess::READONLY);
        let class = if opaque.kind == OpaqueKind::Image && !is_only_read { Class::Image } else { Class::Texture };
        self.bind_as(entry, id, class, &name, &ty);
        if opaque.kind == OpaqueKind::Combined && !opaque.multisampled && opaque.dimension != Dimension::Buffer {
            let name = self.names.claim(&format!("{name}_sampler"));
            self.bind_as(entry, id, Class::Sampler, &name, sampler);
            self.accesses[id].companion = name.into();
        }
    }
}
