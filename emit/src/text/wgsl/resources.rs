//! Buffers, textures and samplers, each at a group and binding.

use base::{BufferRules, MemoryAccess, Opaque, Stage, Type, Types};
use nir::VariableId;
use rustc_hash::FxHashSet;

use super::texture;
use crate::text::draft::Draft;
use crate::text::expr::Expr;
use crate::text::interface::push_constants;
use crate::text::interface::resources::{self, Binding, Block, Class, Handle};

/// The sampler of a combined image sampler is this far above its texture's binding.
const SAMPLER_BINDING_OFFSET: u32 = 500;
/// Each element of an array of resources is this far above the one before. That leaves room for the 16 textures that
/// WebGPU promises a stage, below their samplers and below its limit of 1000.
const ELEMENT_BINDING_STEP: u32 = 30;

/// The groups and bindings that are taken.
#[derive(Default)]
struct Groups(FxHashSet<(u32, u32)>);

pub(super) fn declare(draft: &mut Draft) {
    let mut groups = Groups::default();
    if let Some(uniforms) = resources::default_block(draft) {
        groups.bind(draft, &uniforms);
    }
    resources::for_each_resource(draft, |draft, id, opaque| match opaque {
        Some(opaque) => groups.declare_handle(draft, id, opaque),
        None => groups.declare_block(draft, id),
    });
}

impl Groups {
    fn declare_block(&mut self, draft: &mut Draft, id: VariableId) {
        let block = Block::of(draft, id, &[id]);
        let must_flatten = block.class == Class::PushConstants
            && !can_be_immediate(&draft.module.types, Type::Struct(block.definition), block.rules);
        let binding = if must_flatten { push_constants::flatten(draft, &block) } else { Some(block.as_struct(draft)) };
        if let Some(binding) = binding {
            draft.accesses[id].elements = self.bind_elements(draft, id, &binding);
        }
    }

    fn declare_handle(&mut self, draft: &mut Draft, id: VariableId, opaque: Opaque) {
        let qualifiers = &draft.module.variables[id].qualifiers;
        let handle = Handle::name(draft, id, opaque);
        let sampler_type = if handle.opaque.shadow { "sampler_comparison" } else { "sampler" };
        let mut binding = handle.binding(draft, sampler_type, |draft| {
            texture::type_name(draft, handle.opaque, qualifiers.layout.format, qualifiers.memory)
        });
        if binding.class == Class::Image && qualifiers.memory.contains(MemoryAccess::READONLY) {
            binding.class = Class::Texture;
        }
        draft.accesses[id].elements = self.bind_elements(draft, id, &binding);
        if let Some(mut sampler) = handle.sampler(draft, sampler_type) {
            sampler.binding = sampler.binding.saturating_add(SAMPLER_BINDING_OFFSET);
            draft.accesses[id].element_samplers = self.bind_elements(draft, id, &sampler);
        }
    }

    /// Binds a resource, or each element of an array of them. It gives the names of the elements.
    fn bind_elements(&mut self, draft: &mut Draft, id: VariableId, whole: &Binding) -> Vec<Expr> {
        let Some(elements) = whole.split(draft, id) else {
            self.bind(draft, whole);
            return Vec::new();
        };
        let bind = |(mut element, index): (Binding, u32)| {
            element.binding = whole.binding.saturating_add(index * ELEMENT_BINDING_STEP);
            self.bind(draft, &element);
            Expr::untyped(element.name)
        };
        elements.into_iter().zip(0..).map(bind).collect()
    }

    fn bind(&mut self, draft: &mut Draft, resource: &Binding) {
        let &Binding { class, ref name, ref ty, set, binding, .. } = resource;
        let space = match class {
            Class::PushConstants => return draft.global(format!("var<immediate> {name}: {ty}")),
            Class::UniformBuffer => "<uniform>",
            Class::ReadBuffer => "<storage, read>",
            Class::WriteBuffer => "<storage, read_write>",
            Class::Texture | Class::Image | Class::Sampler => "",
        };
        if !self.0.insert((set, binding)) {
            resource.refuse_as_taken(draft);
        }
        if draft.module.language.stage == Stage::Vertex && matches!(class, Class::WriteBuffer | Class::Image) {
            draft.refuse("a write to a buffer or image in a vertex shader");
        }
        draft.global(format!("@group({set}) @binding({binding}) var{space} {name}: {ty}"));
    }
}

/// Immediates hold no arrays.
fn can_be_immediate(types: &Types, ty: Type, rules: BufferRules) -> bool {
    match ty {
        Type::Array(_) => false,
        Type::Struct(id) => {
            rules.members(types, id).all(|placed| can_be_immediate(types, placed.member.ty, placed.rules))
        }
        // Columns that no vector fills would be an array.
        Type::Numeric(shape) if shape.is_matrix() => rules.matrix_stride(shape) * 8 <= 4 * shape.scalar.bits(),
        _ => true,
    }
}
