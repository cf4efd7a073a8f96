//! Buffers, textures and samplers, each at a group and binding.

use base::{BufferRules, ImageFormat, MemoryAccess, Opaque, OpaqueKind, Stage, Storage, Type, Types};
use nir::{Module, Variable, VariableId};
use rustc_hash::FxHashSet;

use super::limits::{self, Demands};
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

/// WebGPU promises no more bytes of immediates, and few devices have more.
const MOST_IMMEDIATE_BYTES: u32 = 64;
/// In group 0, above every element of an array and below every sampler.
const LARGE_PUSH_CONSTANT_BINDING: u32 = SAMPLER_BINDING_OFFSET - 1;

/// Makes the push constants of a program a uniform block, if they are too large to be immediates. They keep their offsets.
pub fn move_large_push_constants(program: &mut [Module]) {
    let is_pushed = |variable: &Variable| variable.storage == Storage::PushConstant;
    let is_large = |module: &Module, variable: &Variable| {
        let rules = BufferRules::of(&module.types, variable.ty, variable.storage);
        variable.is_used && rules.extent(&module.types, variable.ty).size > MOST_IMMEDIATE_BYTES
    };
    if !program.iter().any(|module| module.variables.iter().any(|it| is_pushed(it) && is_large(module, it))) {
        return;
    }
    for variable in program.iter_mut().flat_map(|module| module.variables.iter_mut()).filter(|it| is_pushed(it)) {
        variable.storage = Storage::UniformBlock;
        variable.qualifiers.layout.set = Some(0);
        variable.qualifiers.layout.binding = Some(LARGE_PUSH_CONSTANT_BINDING);
    }
}

struct Groups<'d> {
    /// The groups and bindings that are taken.
    taken: FxHashSet<(u32, u32)>,
    demands: &'d mut Demands,
}

pub(super) fn declare(draft: &mut Draft, demands: &mut Demands) {
    let mut groups = Groups { taken: FxHashSet::default(), demands };
    if let Some(uniforms) = resources::default_block(draft) {
        let bytes = draft.module.default_block.map_or(0, |block| block.size);
        groups.demands.at_least(limits::UNIFORM_BYTES, u64::from(bytes).next_multiple_of(16));
        groups.bind(draft, &uniforms);
    }
    resources::for_each_resource(draft, |draft, id, opaque| match opaque {
        Some(opaque) => groups.declare_handle(draft, id, opaque),
        None => groups.declare_block(draft, id),
    });
}

impl Groups<'_> {
    fn declare_block(&mut self, draft: &mut Draft, id: VariableId) {
        let block = Block::of(draft, id, &[id]);
        let (types, ty) = (&draft.module.types, Type::Struct(block.definition));
        let limit = if block.class == Class::UniformBuffer { limits::UNIFORM_BYTES } else { limits::STORAGE_BYTES };
        self.demands.at_least(limit, block.rules.extent(types, ty).size.into());
        let must_flatten = match block.class {
            Class::PushConstants => !can_be_immediate(types, ty, block.rules),
            // The arrays and structs of std430 are too tight for a uniform buffer.
            Class::UniformBuffer => {
                block.rules.std430 && types[block.definition].members.iter().any(|member| member.ty.shape().is_none())
            }
            _ => false,
        };
        let binding = if must_flatten { push_constants::flatten(draft, &block) } else { Some(block.as_struct(draft)) };
        if let Some(binding) = binding {
            draft.accesses[id].elements = self.bind_elements(draft, id, &binding);
        }
    }

    fn declare_handle(&mut self, draft: &mut Draft, id: VariableId, opaque: Opaque) {
        let qualifiers = &draft.module.variables[id].qualifiers;
        if opaque.kind == OpaqueKind::Texture {
            // All the stages of a pipeline must take it for a texture of depths.
            draft.usage.variables[id].is_compared |= draft.linked.compare_with(&draft.module.variables[id]);
        }
        let is_read_and_written = !qualifiers.memory.intersects(MemoryAccess::READONLY | MemoryAccess::WRITEONLY);
        match qualifiers.layout.format.filter(|_| is_read_and_written) {
            None | Some(ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui) => {}
            Some(format) if format == ImageFormat::Rgba8Snorm || format.is_extended() => {
                draft.refuse(format_args!("an `{format}` image that is neither `readonly` nor `writeonly`"));
            }
            Some(_) => draft.requirements.add_feature("texture-formats-tier2"),
        }
        let handle = Handle::name(draft, id, opaque);
        let sampler_type = if handle.opaque.shadow { "sampler_comparison" } else { "sampler" };
        let binding = handle.binding(draft, sampler_type, |draft| {
            texture::type_name(draft, handle.opaque, qualifiers.layout.format, qualifiers.memory)
        });
        if binding.class == Class::Image && !qualifiers.memory.contains(MemoryAccess::READONLY) {
            refuse_in_vertex_shader(draft);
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
        let (space, limit) = match class {
            Class::PushConstants => return draft.global(format!("var<immediate> {name}: {ty}")),
            Class::UniformBuffer => ("<uniform>", limits::UNIFORM_BUFFERS),
            Class::ReadBuffer => ("<storage, read>", limits::STORAGE_BUFFERS),
            Class::WriteBuffer => ("<storage, read_write>", limits::STORAGE_BUFFERS),
            Class::Texture => ("", limits::SAMPLED_TEXTURES),
            Class::Image => ("", limits::STORAGE_TEXTURES),
            Class::Sampler => ("", limits::SAMPLERS),
        };
        self.demands.add(limit, 1);
        self.demands.at_least(limits::BIND_GROUPS, u64::from(set) + 1);
        self.demands.at_least(limits::BINDINGS, u64::from(binding) + 1);
        if !self.taken.insert((set, binding)) {
            resource.refuse_as_taken(draft);
        }
        if class == Class::WriteBuffer {
            refuse_in_vertex_shader(draft);
        }
        draft.global(format!("@group({set}) @binding({binding}) var{space} {name}: {ty}"));
    }
}

fn refuse_in_vertex_shader(draft: &mut Draft) {
    if draft.module.language.stage == Stage::Vertex {
        draft.refuse("a buffer or image that a vertex shader uses and any stage writes");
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
