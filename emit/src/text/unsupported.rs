//! What a target has no way to say at all. It is refused by name before any text is written.

use base::{
    BufferRules, Diagnostic, Dimension, Extension, ImageFormat, MemoryAccess, OpaqueKind, Packing, Span, Stage,
    Storage, StructId, SystemValue, TextureKind, TextureOperand, Type, Value,
};
use nir::{Module, Op, Variable};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Target;

pub(super) fn check(module: &Module, target: Target) -> Result<(), Diagnostic> {
    let is_desktop_to_es = matches!(target, Target::GlslEs(_)) && !module.language.version.is_es();
    let language = is_desktop_to_es.then(|| (Span::NONE, "a source in desktop GLSL".into()));
    let mut used = module.variables.iter().filter(|variable| variable.is_used || !variable.name.starts_with("gl_"));
    let mut seen = FxHashSet::default();
    let variable =
        || used.find_map(|variable| Some((variable.span, of_variable(module, variable, target, &mut seen)?)));
    let instruction = || {
        module
            .body
            .values()
            .find_map(|value| Some((module.body.source(value).span, of_instruction(module, value, target)?)))
    };
    language
        .or_else(variable)
        .or_else(instruction)
        .map_or(Ok(()), |(span, construct)| Err(target.profile().refusal(span, &construct)))
}

/// `seen` has the structs that earlier variables hold, which need no second look.
fn of_variable(module: &Module, variable: &Variable, target: Target, seen: &mut FxHashSet<StructId>) -> Option<String> {
    let (types, qualifiers) = (&module.types, &variable.qualifiers);
    let opaque = types.innermost(variable.ty).opaque();
    let is_image = opaque.is_some_and(|opaque| opaque.kind == OpaqueKind::Image);
    let is_glsl = target.is_glsl();
    let is_early = matches!(module.language.stage, Stage::Vertex | Stage::TessEvaluation);
    let is_optional_in_webgpu = |format: ImageFormat| format.is_extended() && format.channel_bits()[0] != 32;
    let packing = module.block_of(variable).and_then(|block| types[block].block);
    Some(match (qualifiers.system, opaque, qualifiers.layout.format) {
        (Some(SystemValue::DrawIndex), ..) if matches!(target, Target::GlslEs(_)) => return None,
        (Some(system), ..) if system >= SystemValue::BaseVertex || system == SystemValue::Layer && is_early => {
            format!("`{}`", variable.name)
        }
        // A pass cannot bind its own attachment as a texture.
        (_, Some(_), _) if variable.name.starts_with("gl_LastFragData") && !is_glsl => {
            "framebuffer fetch or pixel local storage".into()
        }
        (_, Some(_), _) if variable.name.starts_with("gl_LastFrag") && !is_glsl => {
            "a fetch of the depth or stencil".into()
        }
        _ if !is_glsl && module.has_component(variable) => "`layout(component)`".into(),
        _ if !is_glsl && has_relaxed_offset(module, variable) => {
            "an `offset` that is no multiple of its vector's alignment".into()
        }
        (_, Some(opaque), _) if opaque.dimension == Dimension::D1 => format!("`{opaque}`"),
        (_, Some(opaque), _) if is_image && opaque.multisampled && !is_glsl => format!("`{opaque}`"),
        (.., Some(format)) if target == Target::Wgsl && is_optional_in_webgpu(format) => {
            format!("the image format `{format}`")
        }
        (.., None) if is_image && target == Target::Wgsl => "an image without a format".into(),
        (.., None) if is_image && is_glsl && !qualifiers.memory.contains(MemoryAccess::WRITEONLY) => {
            "an image without a format that is not `writeonly`".into()
        }
        _ if qualifiers.reference_alignment(variable.storage).is_some() => "a buffer reference".into(),
        _ if let Some(name) = unusual_integer(types, variable.ty, seen) => name.into(),
        _ if qualifiers.non_uniform => "`nonuniformEXT`".into(),
        _ if matches!(variable.ty, Type::Array(_)) && types.child_count(variable.ty).is_none() => {
            "an array of resources without a size".into()
        }
        _ if packing == Some(Packing::Scalar) => "`layout(scalar)`".into(),
        _ if packing == Some(Packing::Std430)
            && variable.storage == Storage::UniformBlock
            && target != Target::Wgsl =>
        {
            "a uniform block with `std430`".into()
        }
        _ => return None,
    })
}

fn has_relaxed_offset(module: &Module, variable: &Variable) -> bool {
    let is_placed = |id: &StructId| module.types[*id].members.iter().any(|it| it.qualifiers.layout.offset.is_some());
    module.block_of(variable).filter(is_placed).is_some_and(|block| {
        let mut members = BufferRules::of(&module.types, variable.ty, variable.storage).members(&module.types, block);
        members.any(|it| !it.offset.is_multiple_of(it.extent.align))
    })
}

/// What `ty` is or holds that no text output has.
fn unusual_integer(types: &base::Types, ty: Type, seen: &mut FxHashSet<StructId>) -> Option<&'static str> {
    let mut unvisited = SmallVec::<[Type; 16]>::from_slice(&[ty]);
    while let Some(ty) = unvisited.pop() {
        match types.innermost(ty) {
            ty if types.is_64_bit(ty) => return Some("a 64-bit integer or a buffer reference"),
            Type::Numeric(shape) if shape.scalar.bits() == 8 => return Some("an 8-bit integer"),
            Type::Struct(id) if seen.insert(id) => unvisited.extend(types[id].members.iter().map(|member| member.ty)),
            _ => {}
        }
    }
    None
}

fn of_instruction(module: &Module, value: Value, target: Target) -> Option<String> {
    let is_glsl = target.is_glsl();
    let construct = match module.body[value].op {
        Op::Subgroup(_) => "a subgroup operation",
        Op::Barrier(barrier) if barrier.is_of_subgroup() => "a subgroup barrier",
        Op::Long(_) => "a 64-bit integer",
        Op::Print => "`debugPrintfEXT`",
        _ if module.body[value].ty.scalar.bits() == 8 => "an 8-bit integer",
        Op::Demote => "`demote`",
        Op::IsHelper => "`helperInvocationEXT`",
        Op::Derivative(it) if it != it.plain() && matches!(target, Target::Hlsl | Target::Msl) => {
            "a fine or coarse derivative"
        }
        Op::Texture(op) if op.kind.is_query() && op.kind != TextureKind::Size && !is_glsl => {
            "a query of levels, samples or the level of detail"
        }
        Op::Texture(op)
            if op.has(TextureOperand::Reference)
                && (op.has(TextureOperand::Lod) || op.has(TextureOperand::Bias))
                && module.language.extensions.contains(Extension::ShadowLod)
                && !matches!(target, Target::GlslEs(_)) =>
        {
            "the shadow samples of `GL_EXT_texture_shadow_lod`"
        }
        _ => return None,
    };
    Some(construct.into())
}
