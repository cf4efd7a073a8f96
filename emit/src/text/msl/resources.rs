//! Buffers, textures and samplers: parameters of the entry point, each at the next index of its argument table.

use base::{MemoryAccess, Opaque};
use nir::VariableId;
use nir::interface::ResourceKind;

use super::texture;
use crate::text::MetalArgument;
use crate::text::draft::{Draft, Home};
use crate::text::expr::Expr;
use crate::text::interface::resources::{self, Binding, Block, Class, Handle, Views};
use crate::text::interface::set_and_binding;

/// One of Metal's argument tables.
struct Table {
    kind: &'static str,
    size: u32,
    used: u32,
}

impl Table {
    /// The first of the next `count` indices.
    fn take(&mut self, draft: &mut Draft, count: u32) -> u32 {
        let first = self.used;
        self.used = first.saturating_add(count);
        if self.used > self.size {
            draft.refuse(format_args!("more than {} {}s", self.size, self.kind));
        }
        first
    }
}

pub(super) struct Arguments {
    buffers: Table,
    textures: Table,
    samplers: Table,
    pub parameters: Vec<String>,
    pub has_coherent_memory: bool,
}

pub(super) fn declare(draft: &mut Draft) -> Arguments {
    let table = |kind, size| Table { kind, size, used: 0 };
    let mut arguments = Arguments {
        buffers: table("buffer", 31),
        textures: table("texture", 128),
        samplers: table("sampler", 16),
        parameters: Vec::new(),
        has_coherent_memory: false,
    };
    if let Some(uniforms) = resources::default_block(draft) {
        arguments.bind(draft, &uniforms, "constant");
    }
    let views = Views::of(draft.module);
    resources::for_each_resource(draft, |draft, id, opaque| match opaque {
        Some(opaque) => arguments.declare_handle(draft, id, opaque),
        None => arguments.declare_block(draft, id, views.sharing(draft.module, &id)),
    });
    resources::for_each_resource(draft, |draft, id, _| {
        if draft.usage.variables[id].is_measured {
            arguments.declare_byte_count(draft, id);
        }
    });
    arguments
}

impl Arguments {
    fn declare_block(&mut self, draft: &mut Draft, id: VariableId, views: &[VariableId]) {
        let block = Block::of(draft, id, views);
        // Whatever changes a counter is atomic, and so is every read of it.
        let holds_counters =
            draft.module.resource_kind(&draft.module.variables[id]) == Some(ResourceKind::AtomicCounters);
        let is_coherent = self.needs_coherence(draft, block.memory, block.is_exchanged && !holds_counters);
        let space = match block.class {
            // Without `volatile`, a load could leave a loop that waits for it to change.
            Class::WriteBuffer if is_coherent => "volatile coherent(device) device",
            Class::WriteBuffer => "device",
            Class::ReadBuffer => "const device",
            _ => "constant",
        };
        // A matrix is a class, whose methods cannot be called when it is volatile.
        let binding = block.as_struct_in(draft, Home { splits_matrices: is_coherent, ..block.home(draft) });
        draft.accesses[id].holds_pointers = binding.count.is_some();
        if views[0] == id {
            return self.bind(draft, &binding, space);
        }
        // Two arguments of a function must not overlap.
        let reference = format!("{space} {}&", binding.ty);
        let first = &draft.accesses[views[0]].root;
        draft.line(format!("{reference} {} = reinterpret_cast<{reference}>({first})", binding.name));
    }

    /// Unless it is told otherwise, Metal shows a store only to the threadgroup that makes it.
    fn needs_coherence(&mut self, draft: &mut Draft, memory: MemoryAccess, is_exchanged: bool) -> bool {
        let is_needed = is_exchanged && memory.intersects(MemoryAccess::COHERENT | MemoryAccess::VOLATILE);
        if is_needed {
            self.has_coherent_memory = true;
            draft.requirements.add_feature(super::METAL_3_2);
        }
        is_needed
    }

    /// Metal does not tell a shader the size of a buffer.
    fn declare_byte_count(&mut self, draft: &mut Draft, id: VariableId) {
        let name = draft.names.claim(&format!("{}_bytes", draft.accesses[id].root));
        let kind = if draft.accesses[id].holds_pointers { '*' } else { '&' };
        let index = self.buffers.take(draft, 1);
        let descriptor = set_and_binding(&draft.module.variables[id]);
        draft.requirements.arguments.push(MetalArgument { kind: "buffer_size", index, count: 1, descriptor });
        self.parameters.push(format!("constant uint{kind} {name} [[buffer({index})]]"));
        draft.accesses[id].byte_count = Some(Expr::untyped(name));
    }

    fn declare_handle(&mut self, draft: &mut Draft, id: VariableId, opaque: Opaque) {
        let memory = draft.module.variables[id].qualifiers.memory;
        let uses = &draft.usage.variables[id];
        let is_coherent = self.needs_coherence(draft, memory, uses.is_written && uses.is_loaded);
        let handle = Handle::name(draft, id, opaque);
        let binding =
            handle.binding(draft, "sampler", |draft| texture::type_name(draft, handle.opaque, memory, is_coherent));
        self.bind(draft, &binding, "");
        if let Some(sampler) = handle.sampler(draft, "sampler") {
            self.bind(draft, &sampler, "");
        }
    }

    /// `space` is the address space of a buffer.
    fn bind(&mut self, draft: &mut Draft, resource: &Binding, space: &str) {
        let &Binding { class, ref name, ref ty, count, set, binding } = resource;
        let (table, is_buffer) = match class {
            Class::Texture | Class::Image => (&mut self.textures, false),
            Class::Sampler => (&mut self.samplers, false),
            _ => (&mut self.buffers, true),
        };
        let first = table.take(draft, count.unwrap_or(1));
        if table.used > table.size {
            return;
        }
        let descriptor = (class != Class::PushConstants).then_some((set, binding));
        draft.requirements.arguments.push(MetalArgument {
            kind: table.kind,
            index: first,
            count: count.unwrap_or(1),
            descriptor,
        });
        let origin =
            if class == Class::PushConstants { String::new() } else { format!(" /* set {set}, binding {binding} */") };
        let mut parameter = |declaration: String, index: u32| {
            self.parameters.push(format!("{declaration} [[{}({index})]]{origin}", table.kind));
        };
        match count {
            None if is_buffer => parameter(format!("{space} {ty}& {name}"), first),
            None => parameter(format!("{ty} {name}"), first),
            Some(count) if is_buffer => {
                let elements: Vec<_> = (0..count).map(|index| draft.names.claim(&format!("{name}_{index}"))).collect();
                for (element, index) in elements.iter().zip(first..) {
                    parameter(format!("{space} {ty}* {element}"), index);
                }
                draft.line(format!("{space} {ty}* {name}[] = {{{}}}", elements.join(", ")));
            }
            Some(count) => parameter(format!("array<{ty}, {count}> {name}"), first),
        }
    }
}
