//! GLSL 4.50 for Vulkan, with explicit 16-bit types.

use std::fmt::Write;

use base::{BufferRules, Diagnostic, Scalar, Shape, StageLayout, Storage, SystemValue, Type, VectorType};
use indexmap::IndexSet;
use nir::interface::DEFAULT_BLOCK_NAME;
use nir::{Variable, VariableId};

use super::declarations::{Declaration, is_interface};
use super::operations::GlslOperations;
use super::texture::overloaded_sample_name;
use crate::text::draft::{Draft, Home};
use crate::text::expr::Expr;
use crate::text::interface::{internal, resources};
use crate::text::profile::Profile;
use crate::text::syntax::{SpecConstant, Syntax};
use crate::text::walker;

pub static PROFILE: Profile = Profile {
    has_subpass_inputs: true,
    has_aliased_bindings: true,
    // An older glslang does not take the bits of an infinity as a constant expression.
    has_non_finite_tables: false,
    has_16_bit_integers: true,
    has_precise: |_| true,
    half_suffix: "hf",
    has_interpolation_functions: true,
    ..Profile::usual("Vulkan GLSL", write, &VulkanSyntax, &super::NAMES)
};

struct VulkanSyntax;

impl Syntax for VulkanSyntax {
    fn scalar_name(&self, scalar: Scalar) -> &'static str {
        super::scalar_name(scalar)
    }

    fn shape_name(&self, shape: Shape) -> String {
        shape.to_string()
    }

    fn spec_constant(&self, _: &mut Draft, SpecConstant { id, name, ty, default }: &SpecConstant) -> String {
        format!("layout(constant_id = {id}) const {ty} {name} = {default};")
    }

    fn non_finite(&self, draft: &mut Draft, float: f32) -> Expr {
        draft.float_from_bits("uintBitsToFloat", float)
    }
}

/// The names for `#extension`.
type Extensions = IndexSet<&'static str>;

fn write(draft: &mut Draft) -> Result<String, Diagnostic> {
    let module = draft.module;
    let mut extensions = Extensions::new();
    draft.for_each_variable(internal::is_spec_constant, declare_spec_constant);
    declare_default_block(draft);
    let stands_alone = |variable: &Variable| is_interface(variable) && !module.is_loose_uniform(variable);
    draft.for_each_variable(stands_alone, |draft, id| {
        let variable = &module.variables[id];
        // What has a location or a binding in Vulkan is an ordinary variable there.
        let layout = &variable.qualifiers.layout;
        if variable.name.starts_with("gl_") && layout.location.is_none() && layout.input_attachment.is_none() {
            declare_builtin(draft, id, &mut extensions);
        } else if variable.is_used || variable.storage == Storage::Output {
            declare_variable(draft, id);
        }
    });
    internal::declare_own_memory(draft);

    let mut operations = GlslOperations {
        sample_name: overloaded_sample_name,
        can_mix: |_, _| true,
        clamps_integers: true,
        // Once laid out, the counters are in a storage buffer.
        counter_barrier: "memoryBarrierBuffer()",
        has_samplerless_call: false,
    };
    walker::walk(draft, &mut operations, None)?;
    extensions.extend(operations.has_samplerless_call.then_some("GL_EXT_samplerless_texture_functions"));
    draft.finish(&heading(draft, &extensions), super::SIGNATURE)
}

fn heading(draft: &Draft, extensions: &Extensions) -> Vec<String> {
    let for_types = [
        (draft.spelled.half_floats.get(), "GL_EXT_shader_explicit_arithmetic_types_float16"),
        (draft.spelled.short_integers.get(), "GL_EXT_shader_explicit_arithmetic_types_int16"),
    ];
    let names = for_types.iter().filter(|row| row.0).map(|row| &row.1).chain(extensions);
    let layout = StageLayout {
        // The pipeline says these.
        views: None,
        blend_equations: base::BlendEquations::NONE,
        // OpenGL allows `max_vertices = 0`, and Vulkan does not.
        output_vertices: draft.module.layout.output_vertices.map(|count| count.max(1)),
        ..draft.module.layout
    };
    let mut lines = vec!["#version 450".to_string()];
    lines.extend(names.map(|name| format!("#extension {name} : require")));
    lines.extend(super::stage_layout(draft.module.language.stage, &layout));
    lines
}

fn declare_spec_constant(draft: &mut Draft, id: VariableId) {
    let variable = &draft.module.variables[id];
    if variable.name.starts_with("gl_WorkGroupSize") {
        let constant_id = variable.qualifiers.layout.constant_id.unwrap_or(0);
        draft.spec_constants.entry(constant_id).or_insert(variable.name.to_string());
        draft.accesses[id].root = Expr::untyped(variable.name.as_str());
    } else {
        internal::declare_spec_constant(draft, id);
    }
    // glslang makes its narrowing a constant operation that is invalid before SPIR-V 1.4.
    let ty = internal::spec_constant_type(variable);
    if ty.scalar.is_int() && draft.usage.has_short_integers {
        internal::copy_spec_constant(draft, id, &draft.type_name(ty));
    }
}

fn declare_default_block(draft: &mut Draft) {
    let Some((block, uniforms)) = resources::loose_uniforms(draft.module) else { return };
    let mut text = String::new();
    for id in uniforms {
        let uniform = &draft.module.variables[id];
        let name = draft.name_variable(id, &uniform.name);
        let offset = uniform.qualifiers.layout.offset.unwrap_or(0);
        _ = writeln!(
            text,
            "    layout(offset = {offset}) {};",
            draft.declaration(&name.text, uniform.ty, Home::default())
        );
    }
    let name = draft.names.claim(DEFAULT_BLOCK_NAME);
    draft.global(format!(
        "layout(std140, set = {}, binding = {}) uniform {name} {{\n{text}}}",
        block.set, block.binding
    ));
}

fn declaration<'m>(draft: &Draft<'m>, id: VariableId) -> Declaration<'m> {
    let variable = &draft.module.variables[id];
    Declaration { keeps_invariance: variable.storage == Storage::Output, ..Declaration::of(draft.module, variable) }
}

fn declare_builtin(draft: &mut Draft, id: VariableId, extensions: &mut Extensions) {
    use SystemValue::*;
    let mut declaration = declaration(draft, id);
    let variable = declaration.variable;
    match variable.qualifiers.system {
        Some(VertexIndex) => declaration.name = Expr::untyped("gl_VertexIndex"),
        Some(InstanceId) => declaration.name = Expr::untyped("gl_InstanceIndex"),
        Some(FragDepth) => declaration.name = Expr::untyped("gl_FragDepth"),
        Some(ViewIndex) => {
            extensions.insert("GL_EXT_multiview");
            let scalar = if variable.ty == Type::UINT { Scalar::U32 } else { Scalar::I32 };
            declaration.name = draft.convert(Expr::name("gl_ViewIndex", VectorType::I32), scalar);
        }
        Some(FragSize | FragInvocationCount) => _ = extensions.insert("GL_EXT_fragment_invocation_density"),
        _ => {}
    }
    declaration.write_builtin(draft, id);
}

fn declare_variable(draft: &mut Draft, id: VariableId) {
    let module = draft.module;
    let mut declaration = declaration(draft, id);
    let variable = declaration.variable;
    if !variable.name.is_empty() {
        declaration.name = Expr::untyped(draft.names.claim(&variable.name));
    }
    if let Some(block) = module.block_of(variable) {
        declaration.packing =
            match (variable.storage, BufferRules::of(&module.types, variable.ty, variable.storage).std430) {
                (Storage::Input | Storage::Output, _) => None,
                (Storage::PushConstant, true) => Some("push_constant"),
                (Storage::PushConstant, false) => Some("push_constant, std140"),
                (_, true) => Some("std430"),
                (_, false) => Some("std140"),
            };
        if !module.is_builtin_block(variable) {
            declaration.block_name = draft.names.claim(&declaration.block_name);
        }
        if variable.name.is_empty() {
            // Its members share the names of the whole shader.
            let names = module.types[block].members.iter().map(|member| draft.names.claim(&member.name)).collect();
            draft.structs.member_names.insert(block, names);
        }
    }
    declaration.write(draft, id);
}
