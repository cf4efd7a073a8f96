//! Buffers, textures and samplers, each in a register.

use base::{BufferRules, MemoryAccess, Opaque, Type, Types};
use nir::VariableId;
use rustc_hash::FxHashSet;

use super::byte_buffer::ByteAddressBuffer;
use super::texture;
use crate::text::draft::{Draft, Home, REGISTER};
use crate::text::expr::Expr;
use crate::text::interface::push_constants;
use crate::text::interface::resources::{self, Binding, Block, Class, Handle, Views};

/// The register spaces of what has no descriptor set.
const PUSH_CONSTANT_SPACE: u32 = 100;
pub(super) const WORKGROUP_COUNT_SPACE: u32 = 101;
pub(super) const DRAW_SPACE: u32 = 102;

/// The kind, space and number of each register that is taken.
#[derive(Default)]
struct Registers(FxHashSet<(char, u32, u32)>);

pub(super) fn declare(draft: &mut Draft) {
    let mut registers = Registers::default();
    if let Some(uniforms) = resources::default_block(draft) {
        registers.bind(draft, &uniforms);
    }
    let views = Views::of(draft.module);
    resources::for_each_resource(draft, |draft, id, opaque| match opaque {
        Some(opaque) => registers.declare_handle(draft, id, opaque),
        None => registers.declare_block(draft, id, views.sharing(draft.module, &id)),
    });
}

impl Registers {
    fn declare_block(&mut self, draft: &mut Draft, id: VariableId, views: &[VariableId]) {
        let block = Block::of(draft, id, views);
        let ty = match block.class {
            Class::ReadBuffer => "ByteAddressBuffer".into(),
            Class::WriteBuffer => format!("{}RWByteAddressBuffer", coherence(block.memory)),
            _ => return self.declare_constants(draft, &block),
        };
        let binding = block.as_type(draft, ty, Home { rules: Some(block.rules), ..Home::default() });
        draft.accesses[id].bytes = Some(&ByteAddressBuffer);
        if views[0] != id {
            draft.accesses[id].root = draft.accesses[views[0]].root.clone();
        } else if let Some(elements) = binding.split(draft, id) {
            // The registers that an array would take.
            for (element, index) in elements.into_iter().zip(0..) {
                draft.accesses[id].elements.push(Expr::untyped(&element.name));
                self.bind(draft, &Binding { set: array_space(&binding), binding: index, ..element });
            }
        } else {
            self.bind(draft, &binding);
        }
    }

    fn declare_constants(&mut self, draft: &mut Draft, block: &Block) {
        let must_flatten = block.class == Class::PushConstants
            && !fits_registers(&draft.module.types, Type::Struct(block.definition), block.rules);
        let binding = if must_flatten { push_constants::flatten(draft, block) } else { Some(block.as_struct(draft)) };
        binding.inspect(|binding| self.bind(draft, binding));
    }

    fn declare_handle(&mut self, draft: &mut Draft, id: VariableId, opaque: Opaque) {
        let qualifiers = &draft.module.variables[id].qualifiers;
        let is_wide_image = qualifiers.layout.format.is_some() && texture::channels(qualifiers.layout.format) > 1;
        if is_wide_image && draft.usage.variables[id].is_loaded {
            draft.requirements.add_feature("TypedUAVLoadAdditionalFormats");
        }
        let handle = Handle::name(draft, id, opaque);
        let sampler_type = if handle.opaque.shadow { "SamplerComparisonState" } else { "SamplerState" };
        let binding = handle.binding(draft, sampler_type, |draft| {
            [coherence(qualifiers.memory), &texture::type_name(draft, handle.opaque, qualifiers.layout.format)].concat()
        });
        self.bind(draft, &binding);
        if let Some(sampler) = handle.sampler(draft, sampler_type) {
            self.bind(draft, &sampler);
        }
    }

    fn bind(&mut self, draft: &mut Draft, resource: &Binding) {
        let &Binding { class, ref name, ref ty, count, set, binding } = resource;
        let register = match class {
            Class::UniformBuffer | Class::PushConstants => 'b',
            Class::ReadBuffer | Class::Texture => 't',
            Class::WriteBuffer | Class::Image => 'u',
            Class::Sampler => 's',
        };
        if class != Class::PushConstants && !self.0.insert((register, set, binding)) {
            resource.refuse_as_taken(draft);
        }
        let ty = if register == 'b' { &format!("ConstantBuffer<{ty}>") } else { ty };
        draft.global(match count {
            _ if class == Class::PushConstants => {
                format!("[[vk::push_constant]] {ty} {name} : register(b0, space{PUSH_CONSTANT_SPACE})")
            }
            None => format!("{ty} {name} : register({register}{binding}, space{set})"),
            Some(count) => {
                let place = format!("register({register}0, space{})", array_space(resource));
                format!("[[vk::binding({binding}, {set})]] {ty} {name}[{count}] : {place}")
            }
        });
    }
}

/// An array takes a register for each element, so it has a space of its own.
fn array_space(array: &Binding) -> u32 {
    array.set.saturating_add(1).saturating_mul(1000).saturating_add(array.binding)
}

fn coherence(memory: MemoryAccess) -> &'static str {
    if memory.intersects(MemoryAccess::COHERENT | MemoryAccess::VOLATILE) { "globallycoherent " } else { "" }
}

/// In a constant buffer each element, column and struct starts a register.
fn fits_registers(types: &Types, ty: Type, rules: BufferRules) -> bool {
    let suits = |step: u32| step.is_multiple_of(REGISTER);
    match ty {
        Type::Array(id) => {
            let element = types[id].element;
            suits(rules.array_stride(types, element)) && fits_registers(types, element, rules)
        }
        Type::Struct(id) => {
            (types[id].block.is_some() || suits(rules.extent(types, ty).align))
                && rules.members(types, id).all(|placed| fits_registers(types, placed.member.ty, placed.rules))
        }
        Type::Numeric(shape) if shape.is_matrix() => suits(rules.matrix_stride(shape)),
        _ => true,
    }
}
