//! Buffers, textures and samplers: parameters of the entry point, each at the next index of its argument table.

use base::Opaque;
use nir::VariableId;

use super::texture;
use crate::text::draft::Draft;
use crate::text::expr::Expr;
use crate::text::interface::resources::{self, Binding, Block, Class, Handle, Views};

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

struct Arguments {
    buffers: Table,
    textures: Table,
    samplers: Table,
    parameters: Vec<String>,
}

/// Gives the parameters.
pub(super) fn declare(draft: &mut Draft) -> Vec<String> {
    let table = |kind, size| Table { kind, size, used: 0 };
    let mut arguments = Arguments {
        buffers: table("buffer", 31),
        textures: table("texture", 128),
        samplers: table("sampler", 16),
        parameters: Vec::new(),
    };
    if let Some(uniforms) = resources::default_block(draft) {
        arguments.bind(draft, &uniforms);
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
    arguments.parameters
}

impl Arguments {
    fn declare_block(&mut self, draft: &mut Draft, id: VariableId, views: &[VariableId]) {
        let binding = Block::of(draft, id, views).as_struct(draft);
        draft.accesses[id].holds_pointers = binding.count.is_some();
        if views[0] == id {
            return self.bind(draft, &binding);
        }
        // Two arguments of a function must not overlap.
        let reference = format!("{} {}&", address_space(binding.class), binding.ty);
        let first = &draft.accesses[views[0]].root;
        draft.line(format!("{reference} {} = reinterpret_cast<{reference}>({first})", binding.name));
    }

    /// Metal does not tell a shader the size of a buffer.
    fn declare_byte_count(&mut self, draft: &mut Draft, id: VariableId) {
        let name = draft.names.claim(&format!("{}_bytes", draft.accesses[id].root));
        let kind = if draft.accesses[id].holds_pointers { '*' } else { '&' };
        let index = self.buffers.take(draft, 1);
        self.parameters.push(format!("constant uint{kind} {name} [[buffer({index})]]"));
        draft.accesses[id].byte_count = Some(Expr::untyped(name));
    }

    fn declare_handle(&mut self, draft: &mut Draft, id: VariableId, opaque: Opaque) {
        let memory = draft.module.variables[id].qualifiers.memory;
        let handle = Handle::name(draft, id, opaque);
        let binding = handle.binding(draft, "sampler", |draft| texture::type_name(draft, handle.opaque, memory));
        self.bind(draft, &binding);
        if let Some(sampler) = handle.sampler(draft, "sampler") {
            self.bind(draft, &sampler);
        }
    }

    fn bind(&mut self, draft: &mut Draft, &Binding { class, ref name, ref ty, count, set, binding }: &Binding) {
        let (table, is_buffer) = match class {
            Class::Texture | Class::Image => (&mut self.textures, false),
            Class::Sampler => (&mut self.samplers, false),
            _ => (&mut self.buffers, true),
        };
        let first = table.take(draft, count.unwrap_or(1));
        if table.used > table.size {
            return;
        }
        let origin =
            if class == Class::PushConstants { String::new() } else { format!(" /* set {set}, binding {binding} */") };
        let mut parameter = |declaration: String, index: u32| {
            self.parameters.push(format!("{declaration} [[{}({index})]]{origin}", table.kind));
        };
        let space = address_space(class);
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

fn address_space(buffer: Class) -> &'static str {
    match buffer {
        Class::ReadBuffer => "const device",
        Class::WriteBuffer => "device",
        _ => "constant",
    }
}
