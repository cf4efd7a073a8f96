//! The builtin variables and constants.

use base::Extension::{DrawBuffers, GeometryPointSize};
use base::Stage::{Compute, Fragment, Geometry, TessControl, Vertex};
use base::Version::{Es100, Es300, Es310, Es320};
use base::{Dialect, Extension, Interpolation, Language, Primitive, Stage, StageLayout, Type, Types, Version};
use pretty_assertions::assert_eq;

use super::language;
use crate::{Missing, ResourceLimits, variable, variable_names};

fn describe(name: &str, language: Language, layout: StageLayout) -> String {
    let types = &mut Types::default();
    let declaration = match variable(name, language, &layout, &ResourceLimits::DEFAULT, types) {
        Ok(declaration) => declaration,
        Err(Missing::Unavailable(availability)) => return availability.explain(language),
        Err(other) => return format!("{other:?}"),
    };
    let qualifiers = declaration.qualifiers;
    let mut words = vec![declaration.storage.to_string()];
    words.extend(qualifiers.patch.then(|| "patch".into()));
    words.extend((qualifiers.interpolation == Interpolation::Flat).then(|| "flat".into()));
    words.extend(qualifiers.precision.map(|precision| precision.to_string()));
    words.push(types.display(declaration.ty).to_string());
    if let Type::Struct(id) = types.innermost(declaration.ty) {
        words.extend(types[id].members.iter().map(|member| member.name.to_string()));
    }
    words.extend(declaration.constant.map(|constant| format!("{:?}", constant.floats().collect::<Vec<_>>())));
    words.join(" ")
}

#[test]
fn declarations_follow_the_language() {
    for (name, stage, version, extensions, expected) in [
        ("gl_FragCoord", Fragment, Es100, &[][..], "in mediump vec4"),
        ("gl_FragCoord", Fragment, Es300, &[], "in highp vec4"),
        ("gl_FragCoord", Vertex, Es300, &[], "does not exist in vertex shaders"),
        ("gl_FragColor", Fragment, Es300, &[], "was removed after GLSL ES 1.00"),
        ("gl_FragData", Fragment, Es100, &[], "out mediump vec4[1]"),
        ("gl_FragData", Fragment, Es100, &[DrawBuffers], "out mediump vec4[8]"),
        ("gl_PointSize", Geometry, Es320, &[], "needs GL_EXT_geometry_point_size"),
        ("gl_PrimitiveID", Geometry, Es320, &[], "out highp int"),
        ("gl_PrimitiveID", Fragment, Es320, &[], "in flat highp int"),
        ("gl_SampleMask", Fragment, Es320, &[], "out highp int[1]"),
        ("gl_TessLevelInner", TessControl, Es320, &[], "out patch highp float[2]"),
        ("gl_in", TessControl, Es320, &[], "in gl_PerVertex[32] gl_Position"),
        ("gl_in", Geometry, Es320, &[GeometryPointSize], "in gl_PerVertex[] gl_Position gl_PointSize"),
        ("gl_DepthRange", Vertex, Es100, &[], "uniform gl_DepthRangeParameters near far diff"),
        ("gl_VertexIndex", Vertex, Es310, &[], "exists only in the Vulkan dialect"),
        ("gl_WorkGroupSize", Compute, Es310, &[], "NoWorkgroupSize"),
        ("gl_MinProgramTexelOffset", Vertex, Es300, &[], "private mediump int [-8.0]"),
        ("gl_MaxComputeWorkGroupSize", Vertex, Es310, &[], "private highp ivec3 [1024.0, 1024.0, 64.0]"),
        ("gl_MaxPatchVertices", Vertex, Es310, &[], "needs GLSL ES 3.20 or GL_EXT_tessellation_shader"),
        ("gl_Color", Vertex, Es100, &[], "Unknown"),
    ] {
        assert_eq!(describe(name, language(stage, version, extensions), StageLayout::default()), expected, "{name}");
    }
}

#[test]
fn the_stage_layout_sizes_arrays_and_the_workgroup() {
    let layout = StageLayout {
        workgroup_size: Some([8, 4, 1]),
        input_primitive: Some(Primitive::TrianglesAdjacency),
        output_vertices: Some(5),
        ..StageLayout::default()
    };
    let describe = |name, stage| describe(name, language(stage, Es320, &[]), layout);
    assert_eq!(describe("gl_in", Geometry), "in gl_PerVertex[6] gl_Position");
    assert_eq!(describe("gl_out", TessControl), "out gl_PerVertex[5] gl_Position");
    assert_eq!(describe("gl_WorkGroupSize", Compute), "private highp uvec3 [8.0, 4.0, 1.0]");
}

#[test]
fn some_language_has_every_variable() {
    let layout = StageLayout { workgroup_size: Some([1; 3]), ..StageLayout::default() };
    let mut missing: Vec<&str> = variable_names().collect();
    for &version in Version::ALL {
        let extensions: Vec<Extension> = Extension::ALL.iter().copied().filter(|e| e.exists_in(version)).collect();
        for (&stage, &dialect) in Stage::ALL.iter().flat_map(|stage| Dialect::ALL.iter().map(move |d| (stage, d))) {
            let language = Language { dialect, ..language(stage, version, &extensions) };
            missing.retain(|name| {
                variable(name, language, &layout, &ResourceLimits::DEFAULT, &mut Types::default()).is_err()
            });
        }
    }
    assert_eq!(missing, [""; 0]);
}
