//! GLSL ES in the source's version, with precision qualifiers. OpenGL ES finds the interface by name and places it
//! itself, so it is declared as the source has it.

use base::Extension::{self, *};
use base::{
    Diagnostic, Dimension, ExtensionSet, Language, Member, OpaqueKind, Packing, Scalar, Shape, Stage, Storage,
    SystemValue, TextureOperand, Type, VectorType, Version,
};
use nir::VariableId;

use super::declarations::{Declaration, is_interface};
use super::operations::GlslOperations;
use super::texture::overloaded_sample_name;
use crate::text::draft::Draft;
use crate::text::expr::Expr;
use crate::text::interface::internal;
use crate::text::profile::Profile;
use crate::text::syntax::{SpecConstant, Syntax};
use crate::text::walker::{self, Call};

pub static PROFILE: Profile = Profile {
    // They are refused as they are.
    has_subpass_inputs: true,
    has_external_samplers: true,
    has_aliased_bindings: true,
    keeps_member_names: true,
    has_precision_qualifiers: true,
    has_precise,
    has_functions: true,
    has_interpolation_functions: true,
    ..Profile::usual("OpenGL ES GLSL", write, &EsSyntax, &super::NAMES)
};

/// What GLSL ES text must do beyond what its module says. The first two are limits that its source keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EsRules {
    /// Its loops have the one form of GLSL ES 1.00's Appendix A. Those of its indices that keep that appendix go on to.
    pub keeps_appendix_a: bool,
    /// It compiles on a device that has no highp in fragment shaders.
    pub may_lack_highp: bool,
    /// Every instruction is highp, and each `Relax` rounds to 16 bits.
    pub emulates_mediump: bool,
}

/// The extensions whose work is done by the time of writing, or is refused.
pub const NOT_FOR_DRIVERS: ExtensionSet = ExtensionSet::of(&[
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

fn has_precise(language: Language) -> bool {
    language.version == Version::Es320
        || language.extensions.intersects(ExtensionSet::of(&[GpuShader5, TessellationShader]))
}

struct EsSyntax;

impl Syntax for EsSyntax {
    fn scalar_name(&self, scalar: Scalar) -> &'static str {
        super::scalar_name(scalar)
    }

    fn shape_name(&self, shape: Shape) -> String {
        shape.to_string()
    }

    fn spec_constant(&self, draft: &mut Draft, _: &SpecConstant) -> String {
        draft.refuse("a specialisation constant");
        String::new()
    }

    fn non_finite(&self, draft: &mut Draft, float: f32) -> Expr {
        if draft.module.language.version > Version::Es100 {
            return draft.float_from_bits("uintBitsToFloat", float);
        }
        let dividend = if float.is_nan() { 0.0 } else { float.signum() };
        Expr::atom(format!("({dividend:?} / 0.0)"), VectorType::F32)
    }
}

fn write(draft: &mut Draft) -> Result<String, Diagnostic> {
    keep_interface_names(draft);
    if draft.es_rules.emulates_mediump {
        super::rounding::define(draft);
    }
    draft.for_each_variable(internal::is_spec_constant, internal::declare_spec_constant);
    draft.for_each_variable(is_interface, |draft, id| match draft.module.variables[id].name.starts_with("gl_") {
        true => declare_builtin(draft, id),
        false => declare_variable(draft, id),
    });
    internal::declare_own_memory(draft);
    let mut operations = GlslOperations {
        sample_name,
        can_mix: |draft, scalar| {
            draft.module.language.version >= if scalar.is_float() { Version::Es300 } else { Version::Es310 }
        },
        clamps_integers: draft.module.language.version > Version::Es100,
        counter_barrier: "memoryBarrierAtomicCounter()",
        has_samplerless_call: false,
    };
    walker::walk(draft, &mut operations, None)?;
    refuse_16_bit_types(draft);
    if draft.module.layout.workgroup_size_ids != [None; 3] {
        draft.refuse("a specialisation constant");
    }
    draft.finish(&heading(draft), super::SIGNATURE)
}

fn refuse_16_bit_types(draft: &mut Draft) {
    if draft.spelled.half_floats.get() || draft.spelled.short_integers.get() {
        let body = &draft.module.body;
        let narrow = body.insts().filter(|(_, inst)| inst.ty.scalar.is_16_bit());
        narrow.rev().for_each(|(value, _)| draft.point_at(body.source(value).span));
        draft.refuse("an explicit 16-bit type");
    }
}

fn heading(draft: &Draft) -> Vec<String> {
    let language = draft.module.language;
    let profile = if language.version == Version::Es100 { "" } else { " es" };
    let mut lines = vec![format!("#version {}{profile}", language.version.number())];
    for names in language.extensions.without(NOT_FOR_DRIVERS).iter().map(Extension::names) {
        lines.extend(names.iter().map(|name| match names {
            [_] => format!("#extension {name} : enable"),
            // A driver may know either spelling.
            _ => format!("#ifdef {name}\n#extension {name} : enable\n#endif"),
        }));
    }
    if draft.es_rules.may_lack_highp && draft.spelled.highp.get() {
        lines.push("#ifndef GL_FRAGMENT_PRECISION_HIGH\n#define highp mediump\n#endif".into());
    }
    lines.extend(["float", "int"].map(|ty| format!("precision {} {ty};", draft.default_precision())));
    lines.extend(super::stage_layout(language.stage, &draft.module.layout));
    lines
}

/// Nothing else may take one of the names of the interface.
fn keep_interface_names(draft: &mut Draft) {
    let module = draft.module;
    let types = &module.types;
    let mut pending = Vec::new();
    for variable in module.variables.iter().filter(|variable| is_interface(variable)) {
        draft.names.keep(&variable.name);
        pending.push(variable.ty);
        if let Some(block) = module.block_of(variable).filter(|_| variable.name.is_empty()) {
            types[block].members.iter().for_each(|member| draft.names.keep(&member.name));
        }
    }
    while let Some(ty) = pending.pop() {
        if let Type::Struct(id) = types.innermost(ty)
            && draft.structs.kept.insert(id)
        {
            draft.names.keep(&types[id].name);
            pending.extend(types[id].members.iter().map(|member| member.ty));
        }
    }
}

fn declaration<'m>(draft: &Draft<'m>, id: VariableId) -> Declaration<'m> {
    let Language { version, stage, .. } = draft.module.language;
    let mut declaration = Declaration::of(draft.module, &draft.module.variables[id]);
    declaration.layout.set = None;
    // It is the default, and WebGL does not know the word.
    if declaration.packing.take_if(|packing| *packing == Packing::Shared.name()).is_some() {
        // Each member says so itself.
        declaration.layout.row_major = false;
    }
    match declaration.variable.storage {
        Storage::Output if declaration.layout.input_attachment.take().is_some() => {
            declaration.storage_word = "inout";
            let is_coherent = declaration.variable.qualifiers.memory.contains(base::MemoryAccess::COHERENT);
            declaration.packing = (!is_coherent).then_some("noncoherent");
        }
        Storage::Buffer if declaration.variable.qualifiers.is_pixel_local(Storage::Buffer) => {
            (declaration.packing, declaration.layout.format) = (None, None);
            declaration.storage_word = match declaration.variable.qualifiers.memory {
                base::MemoryAccess::READONLY => "__pixel_local_inEXT",
                base::MemoryAccess::WRITEONLY => "__pixel_local_outEXT",
                _ => "__pixel_localEXT",
            };
        }
        Storage::Input if version == Version::Es100 && stage == Stage::Vertex => declaration.storage_word = "attribute",
        Storage::Input | Storage::Output if version == Version::Es100 => declaration.storage_word = "varying",
        _ => {}
    }
    if draft.module.layout.yuv_output && declaration.variable.storage == Storage::Output {
        declaration.packing = Some("yuv");
    }
    declaration
}

fn declare_builtin(draft: &mut Draft, id: VariableId) {
    use SystemValue::*;
    let mut declaration = declaration(draft, id);
    let variable = declaration.variable;
    match variable.qualifiers.system {
        Some(VertexIndex) => declaration.name = Expr::untyped("gl_VertexID"),
        Some(InstanceIndex) => declaration.name = Expr::untyped("gl_InstanceID"),
        Some(ViewIndex | FragSize | FragInvocationCount) if variable.name != "gl_ViewID_OVR" => {
            draft.refuse(format_args!("`{}`", variable.name));
        }
        _ => {}
    }
    declaration.write_builtin(draft, id);
}

fn declare_variable(draft: &mut Draft, id: VariableId) {
    let module = draft.module;
    let variable = &module.variables[id];
    let members = module.block_of(variable).map_or(&[][..], |block| &module.types[block].members);
    let is_placed = |member: &Member| member.qualifiers.layout.offset.or(member.qualifiers.layout.align).is_some();
    match module.types.innermost(variable.ty).opaque().map(|opaque| opaque.kind) {
        Some(OpaqueKind::Texture | OpaqueKind::Sampler) => draft.refuse("a separate texture or sampler"),
        Some(OpaqueKind::SubpassInput) => draft.refuse("a subpass input"),
        _ if variable.storage == Storage::PushConstant => draft.refuse("push constants"),
        _ if variable.qualifiers.layout.set.is_some_and(|set| set != 0) => {
            draft.refuse("a descriptor set other than 0")
        }
        _ if members.iter().any(is_placed) => draft.refuse("an explicit offset or alignment in a block"),
        _ => {}
    }
    declaration(draft, id).write(draft, id);
}

/// In ES 1.00, and for an external sampler without the extension for later versions, the name says the sampler's kind.
fn sample_name(draft: &Draft, call: &Call, level: &str) -> String {
    if call.kind == base::TextureKind::QueryLod {
        return "textureQueryLOD".into();
    }
    let language = draft.module.language;
    let is_old_external =
        call.opaque.dimension == Dimension::External && !language.extensions.contains(ImageExternalEssl3);
    if language.version != Version::Es100 && !is_old_external {
        return overloaded_sample_name(draft, call, level);
    }
    let is_extended =
        call.has(TextureOperand::GradientX) || call.has(TextureOperand::Lod) && language.stage == Stage::Fragment;
    match call.opaque.dimension {
        _ if call.opaque.shadow => "shadow2DEXT".into(),
        Dimension::External => "texture2D".into(),
        dimension => format!("texture{dimension}{level}{}", if is_extended { "EXT" } else { "" }),
    }
}
