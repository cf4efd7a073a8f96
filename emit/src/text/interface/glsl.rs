//! The inputs, outputs, uniforms and buffers of GLSL, for Vulkan and for OpenGL ES.

use std::fmt::Write;

use base::{
    BufferRules, Interpolation, Layout, MemoryAccess, OpaqueKind, Qualifiers, Sampling, Stage, Storage, StructId,
    SystemValue, Type, Version,
};
use nir::interface::DEFAULT_BLOCK_NAME;
use nir::{Variable, VariableId};

use super::{Emitter, Home};

const MEMORY_WORDS: [(MemoryAccess, &str); 5] = [
    (MemoryAccess::COHERENT, "coherent "),
    (MemoryAccess::VOLATILE, "volatile "),
    (MemoryAccess::RESTRICT, "restrict "),
    (MemoryAccess::READONLY, "readonly "),
    (MemoryAccess::WRITEONLY, "writeonly "),
];

fn is_interface(variable: &Variable) -> bool {
    !variable.storage.is_private() && !matches!(variable.storage, Storage::Shared | Storage::SpecConstant)
}

fn is_distance(qualifiers: &Qualifiers) -> bool {
    matches!(qualifiers.system, Some(SystemValue::ClipDistance | SystemValue::CullDistance))
}

impl Emitter<'_> {
    /// OpenGL ES finds the interface by name, so nothing else may take one of its names.
    pub(super) fn keep_interface_names(&mut self) {
        let types = &self.module.types;
        let mut pending = Vec::new();
        for variable in self.module.variables.iter().filter(|variable| is_interface(variable)) {
            self.names.keep(&variable.name);
            pending.push(variable.ty);
            if let Some(block) = self.module.block_of(variable).filter(|_| variable.name.is_empty()) {
                types[block].members.iter().for_each(|member| _ = self.names.keep(&member.name));
            }
        }
        while let Some(ty) = pending.pop() {
            if let Type::Struct(id) = types.innermost(ty)
                && self.kept_structs.insert(id)
            {
                self.names.keep(&types[id].name);
                pending.extend(types[id].members.iter().map(|member| member.ty));
            }
        }
    }

    pub(super) fn declare_glsl_interface(&mut self) {
        self.declare_glsl_default_block();
        let (module, is_es) = (self.module, self.is_es());
        let stands_alone =
            |variable: &Variable| is_interface(variable) && (is_es || !module.is_loose_uniform(variable));
        self.for_each_variable(stands_alone, |this, id| {
            let variable = &module.variables[id];
            // What has a location in Vulkan is an ordinary variable there.
            if variable.name.starts_with("gl_") && (is_es || variable.qualifiers.layout.location.is_none()) {
                this.declare_glsl_builtin(id);
            } else if is_es || variable.is_used || variable.storage == Storage::Output {
                this.declare_glsl_variable(id);
            }
        });
    }

    fn declare_glsl_default_block(&mut self) {
        let Some((block, uniforms)) = self.loose_uniforms() else { return };
        let mut text = String::new();
        for id in uniforms {
            let uniform = &self.module.variables[id];
            let (name, offset) = (self.name_variable(id, &uniform.name), uniform.qualifiers.layout.offset.unwrap_or(0));
            _ = writeln!(
                text,
                "    layout(offset = {offset}) {};",
                self.declaration(&name, uniform.ty, Home::default())
            );
        }
        let name = self.names.claim(DEFAULT_BLOCK_NAME);
        self.global(format!(
            "layout(std140, set = {}, binding = {}) uniform {name} {{\n{text}}}",
            block.set, block.binding
        ));
    }

    fn declare_glsl_builtin(&mut self, id: VariableId) {
        use SystemValue::*;
        let variable = &self.module.variables[id];
        let name = match (variable.qualifiers.system, self.is_es()) {
            (Some(VertexIndex), true) => "gl_VertexID",
            (Some(VertexIndex), false) => "gl_VertexIndex",
            (Some(InstanceIndex), true) => "gl_InstanceID",
            (Some(InstanceId), false) => "gl_InstanceIndex",
            (Some(FragDepth), false) => "gl_FragDepth",
            (Some(ViewIndex), false) => {
                self.extensions.insert("GL_EXT_multiview");
                if variable.ty == Type::UINT { "uint(gl_ViewIndex)" } else { "gl_ViewIndex" }
            }
            (Some(FragSize | FragInvocationCount), false) => {
                self.extensions.insert("GL_EXT_fragment_invocation_density");
                &variable.name
            }
            (Some(ViewIndex | FragSize | FragInvocationCount), true) if variable.name != "gl_ViewID_OVR" => {
                return self.refuse(format_args!("`{}`", variable.name));
            }
            _ => &variable.name,
        };
        self.accesses[id].text = name.into();
        let members = self.module.block_of(variable).map_or(&[][..], |block| &self.module.types[block].members);
        // Their lengths are the shader's to choose.
        let has_distances =
            is_distance(&variable.qualifiers) || members.iter().any(|member| is_distance(&member.qualifiers));
        if has_distances && self.is_accessed(id) {
            self.write_glsl_variable(id, name);
        } else if variable.qualifiers.invariant
            && members.is_empty()
            && (self.is_es() || variable.storage == Storage::Output)
        {
            self.global(format!("invariant {name}"));
        }
    }

    fn declare_glsl_variable(&mut self, id: VariableId) {
        let variable = &self.module.variables[id];
        if self.is_es() {
            match self.module.types.innermost(variable.ty).opaque().map(|opaque| opaque.kind) {
                Some(OpaqueKind::Texture | OpaqueKind::Sampler) => self.refuse("a separate texture or sampler"),
                Some(OpaqueKind::SubpassInput) => self.refuse("a subpass input"),
                _ if variable.storage == Storage::PushConstant => self.refuse("push constants"),
                _ if variable.qualifiers.layout.set.is_some_and(|set| set != 0) => {
                    self.refuse("a descriptor set other than 0")
                }
                _ => {}
            }
        }
        let is_kept = self.is_es() || variable.name.is_empty();
        let name = if is_kept { variable.name.to_string() } else { self.names.claim(&variable.name).into() };
        self.write_glsl_variable(id, &name);
        self.accesses[id].text = name;
    }

    fn write_glsl_variable(&mut self, id: VariableId, name: &str) {
        let (types, variable) = (&self.module.types, &self.module.variables[id]);
        let (qualifiers, storage) = (&variable.qualifiers, self.storage_word(variable.storage));
        let Some(block) = self.module.block_of(variable) else {
            let words =
                self.layout_words(&qualifiers.layout, None) + &self.qualifier_words(qualifiers, variable.storage);
            let precision = self.precision_word(variable.ty, qualifiers.precision);
            let declaration = self.declaration(name, variable.ty, Home::default());
            return self.global(format!("{words}{storage} {precision}{declaration}"));
        };
        let packing = match (variable.storage, BufferRules::of(types, variable.ty, variable.storage).std430) {
            (Storage::Input | Storage::Output, _) => None,
            _ if self.is_es() => types[block].block.map(base::Packing::name),
            (Storage::PushConstant, true) => Some("push_constant"),
            (Storage::PushConstant, false) => Some("push_constant, std140"),
            (_, true) => Some("std430"),
            (_, false) => Some("std140"),
        };
        let is_kept = self.is_es() || self.module.is_builtin_block(variable);
        let block_name = if is_kept { types[block].name.clone() } else { self.names.claim(&types[block].name) };
        let (layout, patch) =
            (self.layout_words(&qualifiers.layout, packing), if qualifiers.patch { "patch " } else { "" });
        let mut text = format!("{layout}{patch}{storage} {block_name} {{\n{}}}", self.block_members(variable, block));
        if !name.is_empty() {
            _ = write!(text, " {name}");
        }
        let mut ty = variable.ty;
        while let Type::Array(array) = ty {
            _ = write!(text, "[{}]", self.length(types[array].length, Home::default()));
            ty = types[array].element;
        }
        self.global(text);
    }

    fn block_members(&mut self, variable: &Variable, block: StructId) -> String {
        let members = &self.module.types[block].members;
        if variable.name.is_empty() && !self.is_es() {
            // They share the names of the whole shader.
            let names = members.iter().map(|member| self.names.claim(&member.name)).collect();
            self.members.insert(block, names);
        }
        let mut text = String::new();
        for (member, name) in members.iter().zip(self.member_names(block).to_vec()) {
            let Layout { location, offset, align, row_major, .. } = member.qualifiers.layout;
            if self.is_es() && offset.or(align).is_some() {
                self.refuse("an explicit offset or alignment in a block");
            }
            let layout = self.layout_words(&Layout { location, offset, align, row_major, ..Layout::default() }, None);
            let patch = member.qualifiers.patch && !variable.qualifiers.patch;
            let words = self.qualifier_words(&Qualifiers { patch, ..member.qualifiers }, variable.storage);
            let precision = self.precision_word(member.ty, member.qualifiers.precision);
            _ = writeln!(
                text,
                "    {layout}{words}{precision}{};",
                self.declaration(&name, member.ty, Home::default())
            );
        }
        text
    }

    fn storage_word(&self, storage: Storage) -> &'static str {
        let is_es100 = self.is_es() && self.module.language.version == Version::Es100;
        match storage {
            Storage::Input if is_es100 && self.stage == Stage::Vertex => "attribute",
            Storage::Input | Storage::Output if is_es100 => "varying",
            Storage::Input | Storage::Output | Storage::Buffer => storage.name(),
            _ => "uniform",
        }
    }

    /// The `layout(...)` of a declaration, with a space after it, or nothing.
    fn layout_words(&self, layout: &Layout, packing: Option<&str>) -> String {
        let numbers = [
            ("location", layout.location),
            ("index", layout.index),
            ("input_attachment_index", layout.input_attachment),
            ("set", layout.set.filter(|_| !self.is_es())),
            ("binding", layout.binding),
            ("offset", layout.offset),
            ("align", layout.align),
        ];
        let row_major = (layout.row_major && packing.is_none()).then_some("row_major");
        let words = [packing, layout.format.map(base::ImageFormat::name), row_major];
        let numbers = numbers.into_iter().filter_map(|(name, value)| Some(format!("{name} = {}", value?)));
        let all: Vec<String> = words.into_iter().flatten().map(String::from).chain(numbers).collect();
        if all.is_empty() { String::new() } else { format!("layout({}) ", all.join(", ")) }
    }

    /// The qualifiers between the layout and the storage, in the order that ES 3.00 demands.
    fn qualifier_words(&self, qualifiers: &Qualifiers, storage: Storage) -> String {
        let is_varying = qualifiers.system.is_none() && !self.faces_the_application(storage);
        let words = [
            (qualifiers.precise && storage == Storage::Output && self.has_precise(), "precise "),
            (qualifiers.invariant && (self.is_es() || storage == Storage::Output), "invariant "),
            (is_varying && qualifiers.interpolation == Interpolation::Flat, "flat "),
            (is_varying && qualifiers.interpolation == Interpolation::NoPerspective, "noperspective "),
            (qualifiers.sampling == Sampling::Centroid, "centroid "),
            (qualifiers.sampling == Sampling::Sample, "sample "),
            (qualifiers.patch, "patch "),
        ];
        let memory = MEMORY_WORDS.map(|(flag, word)| (qualifiers.memory.contains(flag), word));
        words.into_iter().chain(memory).filter_map(|(holds, word)| holds.then_some(word)).collect()
    }

    /// Whether these are the attributes or the colour outputs, which nothing interpolates.
    pub(super) fn faces_the_application(&self, storage: Storage) -> bool {
        matches!((self.stage, storage), (Stage::Vertex, Storage::Input) | (Stage::Fragment, Storage::Output))
    }
}
