//! The version, extensions, default precisions and stage layout of GLSL output.

use base::Extension::{self, *};
use base::{ExtensionSet, Stage, Version};

use super::{Dialect, Emitter};

/// The extensions whose work is done by the time of writing, or is refused.
const NOT_FOR_DRIVERS: ExtensionSet = ExtensionSet::of(&[
    IncludeDirective,
    CppStyleLine,
    NonConstantGlobalInitializers,
    ImplicitConversions,
    ExplicitArithmeticTypes,
    Float16,
    Int16,
    Float32,
    Int32,
    Storage16,
]);

impl Emitter<'_> {
    pub(super) fn glsl_heading(&mut self) -> Vec<String> {
        let mut lines = if self.is_es() { self.es_heading() } else { self.vulkan_heading() };
        let layout = self.module.layout;
        let number = |name: &str, value: Option<u32>| Some(format!("{name} = {}", value?));
        let word = |name: &str, holds: bool| holds.then(|| name.to_string());
        let mut inputs = vec![
            layout.input_primitive.map(|primitive| primitive.to_string()),
            layout.spacing.map(|spacing| spacing.to_string()),
            layout.winding.map(|winding| winding.to_string()),
            word("point_mode", layout.point_mode),
            word("early_fragment_tests", layout.early_fragment_tests),
            number("invocations", layout.invocations),
            number("num_views", layout.views.filter(|_| self.is_es())),
        ];
        for (index, axis) in ["x", "y", "z"].into_iter().enumerate() {
            inputs.push(number(&format!("local_size_{axis}"), layout.workgroup_size.map(|size| size[index])));
            inputs.push(number(&format!("local_size_{axis}_id"), layout.workgroup_size_ids[index]));
        }
        // OpenGL allows `max_vertices = 0`, and Vulkan does not.
        let vertices = layout.output_vertices.map(|count| count.max((!self.is_es()).into()));
        let outputs = vec![
            layout.output_primitive.map(|primitive| primitive.to_string()),
            number(if self.stage == Stage::Geometry { "max_vertices" } else { "vertices" }, vertices),
            word("blend_support_all_equations", layout.advanced_blending && self.is_es()),
        ];
        for (words, storage) in [(inputs, "in"), (outputs, "out")] {
            let words: Vec<String> = words.into_iter().flatten().collect();
            lines.extend((!words.is_empty()).then(|| format!("layout({}) {storage};", words.join(", "))));
        }
        lines
    }

    fn vulkan_heading(&self) -> Vec<String> {
        let for_types = [
            (self.has_16_bit_floats.get(), "GL_EXT_shader_explicit_arithmetic_types_float16"),
            (self.has_16_bit_integers.get(), "GL_EXT_shader_explicit_arithmetic_types_int16"),
        ];
        let names = for_types.iter().filter(|row| row.0).map(|row| &row.1).chain(&self.extensions);
        ["#version 450".to_string()]
            .into_iter()
            .chain(names.map(|name| format!("#extension {name} : require")))
            .collect()
    }

    fn es_heading(&mut self) -> Vec<String> {
        if self.has_16_bit_floats.get() || self.has_16_bit_integers.get() {
            let narrow = self.body.insts().filter(|(_, inst)| inst.ty.scalar.is_16_bit());
            narrow.rev().for_each(|(value, _)| self.point_at(self.body.source(value).span));
            self.refuse("an explicit 16-bit type");
        }
        if self.module.layout.workgroup_size_ids != [None; 3] {
            self.refuse("a specialisation constant");
        }
        let language = self.module.language;
        let profile = if language.version == Version::Es100 { "" } else { " es" };
        let mut lines = vec![format!("#version {}{profile}", language.version.number())];
        for names in language.extensions.without(NOT_FOR_DRIVERS).iter().map(Extension::names) {
            lines.extend(names.iter().map(|name| match names {
                [_] => format!("#extension {name} : enable"),
                // A driver may know either spelling.
                _ => format!("#ifdef {name}\n#extension {name} : enable\n#endif"),
            }));
        }
        lines.extend(["float", "int"].map(|ty| format!("precision {} {ty};", self.default_precision())));
        lines
    }

    pub(in crate::text) fn has_precise(&self) -> bool {
        let language = self.module.language;
        let has_extension = language.extensions.intersects(ExtensionSet::of(&[GpuShader5, TessellationShader]));
        if self.is_es() {
            language.version == Version::Es320 || has_extension
        } else {
            matches!(self.dialect, Dialect::Glsl | Dialect::Hlsl)
        }
    }
}
