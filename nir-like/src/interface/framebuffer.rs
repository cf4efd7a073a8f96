//! Framebuffer fetch. Vulkan reads an attachment as a subpass input, and Metal as an input of the fragment shader.

use base::{
    Arithmetic, Layout, Opaque, OpaqueKind, Qualifiers, Scalar, Storage, SystemValue, TextureKind, TextureOp, Type,
    Value, Vector, VectorType,
};

use crate::{Builder, Module, Op, Variable, VariableId, Workspace, rewrite};

/// The first attachment whose contents a variable starts with, if it is an `inout` output or `gl_LastFragData`.
fn first_attachment(variable: &Variable) -> Option<u32> {
    let is_stage_io = matches!(variable.storage, Storage::Input | Storage::Output);
    variable.qualifiers.layout.input_attachment.filter(|_| is_stage_io && variable.is_used)
}

/// `value` with the lanes of `ty`. One that it lacks reads as it does from a texture.
fn fit(builder: &mut Builder, value: Value, ty: VectorType) -> Value {
    let value = builder.convert(value, ty.scalar);
    let (given, blank) = (builder.type_of(value).lanes, [0, 0, 0, ty.scalar.lane_from_int(1)]);
    let blank = builder.constant(Vector::from_lanes(ty.scalar, &blank));
    builder.shuffle(&[0, 1, 2, 3].map(|lane| (if lane < given { value } else { blank }, lane))[..ty.lanes.into()])
}

/// Starts each fetched variable from a new subpass input.
pub(super) fn fetch_from_subpass_inputs(module: &mut Module, workspace: &mut Workspace) {
    let mut copies = Vec::new();
    for id in module.variables.ids() {
        let Some(first) = first_attachment(&module.variables[id]) else { continue };
        let variable = &mut module.variables[id];
        let Variable { ty, span, qualifiers: Qualifiers { precision, .. }, .. } = *variable;
        (variable.qualifiers.layout.input_attachment, variable.qualifiers.memory) = Default::default();
        let is_depth_or_stencil = variable.storage == Storage::Input && first >= Layout::DEPTH_ATTACHMENT;
        if variable.storage == Storage::Input {
            (variable.storage, variable.qualifiers.system) = (Storage::Private, None);
        }
        let Some(colour) = module.types.innermost(ty).as_vector() else { continue };
        // Vulkan's view of a stencil is unsigned.
        let texel = if is_depth_or_stencil && colour.scalar.is_int() { Scalar::U32 } else { colour.scalar.wide() };
        let count = module.types.child_count(ty).filter(|_| matches!(ty, Type::Array(_)));
        for element in 0..count.unwrap_or(1) {
            let mut qualifiers = Qualifiers { precision, ..Qualifiers::default() };
            qualifiers.layout.input_attachment = Some(first + element);
            let name = match is_depth_or_stencil {
                true if colour.scalar.is_float() => "gl_LastFragDepth",
                true => "gl_LastFragStencil",
                false => &format!("gl_LastFragData_{}", first + element),
            };
            let subpass = Type::Opaque(Opaque { texel, ..Opaque::of(OpaqueKind::SubpassInput) });
            let input = module.variables.add(Variable::new(name, subpass, Storage::Uniform, qualifiers, span));
            copies.push((input, texel, id, count.map(|_| element), colour));
        }
    }
    if copies.is_empty() {
        return;
    }
    crate::rewrite::prepend(module, workspace, |builder| {
        for &(input, texel, variable, element, colour) in &copies {
            let handle = builder.instruction(Op::Handle(input), VectorType::NONE, &[]);
            let load = Op::Texture(TextureOp::new(TextureKind::Load));
            let texel = builder.instruction(load, VectorType::new(texel, 4), &[handle]);
            let mut operands = vec![fit(builder, texel, colour)];
            operands.extend(element.map(|element| builder.index(element)));
            builder.instruction(Op::Store(variable), VectorType::NONE, &operands);
        }
    });
}

/// Metal wants an attachment read with the type that it is written with, which always has four lanes.
fn colour_type(module: &Module, attachment: u32, texel: Scalar) -> VectorType {
    let outputs = module.variables.iter().filter(|it| it.storage == Storage::Output && it.qualifiers.system.is_none());
    let mut written = outputs.filter(|output| {
        let first = output.qualifiers.layout.location.unwrap_or(0);
        (first..first + module.types.leaf_count(output.ty) as u32).contains(&attachment)
    });
    VectorType::new(
        written.find_map(|output| module.types.innermost(output.ty).shape()).map_or(texel, |it| it.scalar),
        4,
    )
}

/// Turns the subpass inputs that framebuffer fetch made, or `all` that are single and have one sample, into inputs.
pub(super) fn read_as_colour_inputs(module: &mut Module, all: bool, workspace: &mut Workspace) {
    let mut inputs: Vec<(VariableId, VectorType)> = Vec::new();
    for id in module.variables.ids() {
        let Variable { ty, ref name, qualifiers, .. } = module.variables[id];
        let (Some(opaque), Some(attachment)) = (ty.opaque(), qualifiers.layout.input_attachment) else { continue };
        let is_wanted = if name.starts_with("gl_") { name.starts_with("gl_LastFragData") } else { all };
        if opaque.multisampled || !is_wanted {
            continue;
        }
        let (colour, variable) = (colour_type(module, attachment, opaque.texel), &mut module.variables[id]);
        (variable.ty, variable.storage) = (colour.into(), Storage::Input);
        variable.qualifiers.system = Some(SystemValue::LastFragColor);
        (variable.qualifiers.layout.set, variable.qualifiers.layout.binding) = (None, None);
        inputs.push((id, colour));
    }
    if inputs.is_empty() {
        return;
    }
    rewrite(module, workspace, |rewriter, value| {
        let inst = rewriter.old[value];
        let handle = if let Op::Texture(_) = inst.op { rewriter.old.operands(value)[0] } else { return None };
        let &(input, colour) = inputs.iter().find(|&&(input, _)| rewriter.old[handle].op == Op::Handle(input))?;
        let loaded = rewriter.builder.instruction(Op::Load(input), colour, &[]);
        Some(fit(rewriter.builder, loaded, inst.ty))
    });
}
