//! Buffers, textures and samplers, for a target that binds each with a type of its own and splits combined samplers.

use base::{
    ArrayLength, BufferRules, Dimension, MemoryAccess, Opaque, OpaqueKind, Order, Stage, Storage, StructId, Type,
};
use nir::interface::DEFAULT_BLOCK_NAME;
use nir::{DefaultBlock, Module, Variable, VariableId};
use rustc_hash::FxHashMap;

use crate::text::draft::{Draft, Field, Home};
use crate::text::expr::Expr;
use crate::text::legalise::{MOST_SPLIT_ELEMENTS, is_split};

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    UniformBuffer,
    PushConstants,
    ReadBuffer,
    WriteBuffer,
    Texture,
    Image,
    Sampler,
}

/// A resource that has a name and a type, and is yet to be declared.
#[derive(Clone)]
pub struct Binding {
    pub class: Class,
    pub name: String,
    /// The type of one element.
    pub ty: String,
    /// The length of an array of them.
    pub count: Option<u32>,
    pub set: u32,
    pub binding: u32,
}

impl Binding {
    /// A binding at the place of a variable.
    pub fn at(draft: &mut Draft, id: VariableId, class: Class, name: &Expr, ty: String) -> Self {
        let variable = &draft.module.variables[id];
        let length = if let Type::Array(array) = variable.ty { Some(draft.module.types[array].length) } else { None };
        if length.is_some_and(|length| !matches!(length, ArrayLength::Fixed(_))) {
            draft.refuse("an array of resources whose length is a specialisation constant");
        }
        let layout = &variable.qualifiers.layout;
        Self {
            class,
            name: name.to_string(),
            ty,
            count: length.and_then(ArrayLength::count),
            set: layout.set.unwrap_or(0),
            binding: layout.binding.unwrap_or(0),
        }
    }

    /// If the variable is an array that the target takes apart, a binding for each element. They are all at the array's
    /// place, for the target to move.
    pub fn split(&self, draft: &mut Draft, id: VariableId) -> Option<Vec<Self>> {
        let count = self.count.filter(|_| is_split(draft.module, &draft.module.variables[id], draft.profile))?;
        if count > MOST_SPLIT_ELEMENTS {
            draft.refuse(format_args!("an array of more than {MOST_SPLIT_ELEMENTS} resources"));
            return Some(Vec::new());
        }
        let element = |index| {
            let name = draft.names.claim(&format!("{}_{index}", self.name)).into();
            Self { name, count: None, ..self.clone() }
        };
        Some((0..count).map(element).collect())
    }

    pub fn refuse_as_taken(&self, draft: &mut Draft) {
        draft.refuse(format_args!("`{}` at binding {}, which another resource has too", self.name, self.binding));
    }
}

/// Visits each buffer, texture and sampler that the source uses. It gives the type of all but the buffers.
pub fn for_each_resource(draft: &mut Draft, mut visit: impl FnMut(&mut Draft, VariableId, Option<Opaque>)) {
    let module = draft.module;
    let is_resource = |variable: &Variable| variable.is_used && module.resource_kind(variable).is_some();
    draft.for_each_variable(is_resource, |draft, id| {
        visit(draft, id, module.types.innermost(module.variables[id].ty).opaque());
    });
}

/// The default block and its members by offset, if the source uses any of them.
pub fn loose_uniforms(module: &Module) -> Option<(DefaultBlock, Vec<VariableId>)> {
    let block = module.default_block?;
    let variables = &module.variables;
    let mut uniforms: Vec<_> = variables.ids().filter(|&id| module.is_loose_uniform(&variables[id])).collect();
    uniforms.order_by_key(|&id| variables[id].qualifiers.layout.offset);
    uniforms.iter().any(|&id| variables[id].is_used).then_some((block, uniforms))
}

/// Defines the struct of the loose uniforms, if there are any.
pub fn default_block(draft: &mut Draft) -> Option<Binding> {
    let (DefaultBlock { set, binding, .. }, uniforms) = loose_uniforms(draft.module)?;
    let ty = draft.names.claim(DEFAULT_BLOCK_NAME).to_string();
    let name = draft.names.claim("uniforms").to_string();
    let home = Home { rules: Some(BufferRules::STD140), ..Home::default() };
    let mut names = draft.member_scope();
    let field = |id: VariableId| {
        let uniform = &draft.module.variables[id];
        let member = names.claim(&uniform.name);
        draft.accesses[id].root = Expr::untyped(&name).member(&member);
        draft.accesses[id].home = home;
        // Spelling it now makes a refusal of its type name its line.
        draft.point_at(uniform.span);
        draft.type_text(uniform.ty, home);
        let offset = uniform.qualifiers.layout.offset.unwrap_or(0);
        Field { name: member, ty: uniform.ty, precision: None, home, offset }
    };
    let fields = uniforms.into_iter().map(field).collect();
    draft.define_struct(&ty, fields, None);
    Some(Binding { class: Class::UniformBuffer, name, ty, count: None, set, binding })
}

/// The storage blocks that describe each buffer, for a target that can reach one through another's binding.
pub struct Views(FxHashMap<(u32, u32), Vec<VariableId>>);

impl Views {
    pub fn of(module: &Module) -> Self {
        let mut views = FxHashMap::<_, Vec<_>>::default();
        for (id, place) in module.variables.entries().filter_map(|(id, variable)| Some((id, Self::place(variable)?))) {
            views.entry(place).or_default().push(id);
        }
        Self(views)
    }

    fn place(variable: &Variable) -> Option<(u32, u32)> {
        let can_share =
            variable.is_used && variable.storage == Storage::Buffer && matches!(variable.ty, Type::Struct(_));
        super::set_and_binding(variable).filter(|_| can_share)
    }

    /// All the blocks that describe this one's buffer. The first of them is the one to bind.
    pub fn sharing<'v>(&'v self, module: &Module, id: &'v VariableId) -> &'v [VariableId] {
        Self::place(&module.variables[*id]).map_or(std::slice::from_ref(id), |place| &self.0[&place])
    }
}

/// A uniform, storage or push-constant block.
pub struct Block {
    pub id: VariableId,
    pub definition: StructId,
    pub wanted_name: String,
    pub class: Class,
    pub rules: BufferRules,
    /// The qualifiers that any member has.
    pub memory: MemoryAccess,
    /// Whether the shader both loads from it and writes to it, so that one invocation may see another's work.
    pub is_exchanged: bool,
}

impl Block {
    /// `views` are all the blocks that describe its buffer.
    pub fn of(draft: &Draft, id: VariableId, views: &[VariableId]) -> Self {
        let module = draft.module;
        let variable = &module.variables[id];
        let definition_of = |id: VariableId| module.block_of(&module.variables[id]).expect("a buffer holds a block");
        let members = || views.iter().flat_map(|&view| &module.types[definition_of(view)].members);
        let is_written = views.iter().any(|&view| draft.usage.variables[view].is_written);
        let is_exchanged = is_written && views.iter().any(|&view| draft.usage.variables[view].is_loaded);
        let is_written = is_written || draft.linked.write_to(variable);
        // The stages of a pipeline must agree, and a vertex shader may be unable to take a writable buffer.
        let is_drawing = module.language.stage != Stage::Compute;
        let is_declared_read_only = members().all(|member| member.qualifiers.memory.contains(MemoryAccess::READONLY));
        let class = match variable.storage {
            Storage::UniformBlock => Class::UniformBuffer,
            Storage::PushConstant => Class::PushConstants,
            _ if !is_written && (is_drawing || is_declared_read_only) => Class::ReadBuffer,
            _ => Class::WriteBuffer,
        };
        let definition = definition_of(id);
        Self {
            id,
            definition,
            wanted_name: match variable.name.as_str() {
                "" => module.types[definition].name.to_lowercase().into(),
                name => name.into(),
            },
            class,
            rules: BufferRules::of(&module.types, variable.ty, variable.storage),
            memory: members().map(|member| member.qualifiers.memory).collect(),
            is_exchanged,
        }
    }

    /// Defines its struct, and lets the body reach it by a name.
    pub fn as_struct(&self, draft: &mut Draft) -> Binding {
        self.as_struct_in(draft, self.home(draft))
    }

    pub fn home(&self, draft: &Draft) -> Home {
        Home { rules: Some(self.rules), ..Home::contended(draft, self.class == Class::WriteBuffer) }
    }

    pub fn as_struct_in(&self, draft: &mut Draft, home: Home) -> Binding {
        let ty = draft.type_text(Type::Struct(self.definition), home).base;
        self.as_type(draft, ty, home)
    }

    /// Lets the body reach it by a name, which has this type.
    pub fn as_type(&self, draft: &mut Draft, ty: String, home: Home) -> Binding {
        let name = draft.name_variable(self.id, &self.wanted_name);
        draft.accesses[self.id].home = home;
        Binding::at(draft, self.id, self.class, &name, ty)
    }
}

/// A texture, image or sampler, or a combined image sampler.
pub struct Handle {
    id: VariableId,
    name: Expr,
    /// It is a shadow type if the body compares with it.
    pub opaque: Opaque,
}

impl Handle {
    pub fn name(draft: &mut Draft, id: VariableId, mut opaque: Opaque) -> Self {
        let name = draft.name_variable(id, &draft.module.variables[id].name);
        let uses = &draft.usage.variables[id];
        opaque.shadow = uses.is_compared || opaque.shadow && !uses.is_sampled;
        if uses.is_compared && uses.is_sampled && opaque.kind != OpaqueKind::Texture {
            draft.refuse("a sampler that is used both with and without a depth to compare with");
        }
        Self { id, name, opaque }
    }

    /// `texture_type` is asked only if it is not a sampler alone.
    pub fn binding(
        &self,
        draft: &mut Draft,
        sampler_type: &str,
        texture_type: impl FnOnce(&mut Draft) -> String,
    ) -> Binding {
        let (class, ty) = match self.opaque.kind {
            OpaqueKind::Sampler => (Class::Sampler, sampler_type.into()),
            OpaqueKind::Image => (Class::Image, texture_type(draft)),
            _ => (Class::Texture, texture_type(draft)),
        };
        Binding::at(draft, self.id, class, &self.name, ty)
    }

    /// The sampler of a combined image sampler that can be filtered, at the same place.
    pub fn sampler(&self, draft: &mut Draft, sampler_type: &str) -> Option<Binding> {
        let Opaque { kind, multisampled, dimension, .. } = self.opaque;
        if kind != OpaqueKind::Combined || multisampled || dimension == Dimension::Buffer {
            return None;
        }
        let name = Expr::untyped(draft.names.claim(&format!("{}_sampler", self.name)));
        draft.accesses[self.id].sampler = Some(name.clone());
        Some(Binding::at(draft, self.id, Class::Sampler, &name, sampler_type.into()))
    }
}
