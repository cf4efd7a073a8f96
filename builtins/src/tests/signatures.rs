//! Which calls exist, in which language, with which types and precisions.

use base::Extension::*;
use base::Stage::{Compute, Fragment, Geometry, Vertex};
use base::Version::{Es100, Es300, Es310, Es320};
use base::{Dialect, Direction, Language, Types};
use pretty_assertions::assert_eq;

use super::{LATEST, language, resolve_text};
use crate::{
    Action, Demand, Mismatch, ParameterPrecision, ResourceLimits, ResultPrecision, all_functions, is_function,
    overloads,
};

/// Each line is `call: outcome`. The outcome is the result type, with the parameter types if any is converted.
fn check(language: Language, lines: &str) {
    for line in lines.trim().lines() {
        let (text, expected) = line.trim().split_once(": ").unwrap();
        let types = &mut Types::default();
        let outcome = match resolve_text(text, language, types) {
            Ok(call) => {
                let parameters: Vec<String> = call.parameters.iter().map(|&ty| types.display(ty).to_string()).collect();
                let parameters = format!("({})", parameters.join(", "));
                format!("{}{}", types.display(call.result), if text.ends_with(&parameters) { "" } else { &parameters })
            }
            Err(Mismatch::Unavailable(availability)) => availability.explain(language),
            Err(other) => format!("{other:?}"),
        };
        assert_eq!(outcome, expected, "{text}");
    }
}

#[test]
fn generic_types_are_bound_consistently() {
    check(
        LATEST,
        "clamp(vec3, float, float): vec3
         clamp(vec3, vec3, float): NoOverload
         min(uvec2, uint): uvec2
         min(float, vec2): NoOverload
         mix(bvec2, bvec2, bvec2): bvec2
         mix(vec2, vec2, bool): NoOverload
         step(float, vec4): vec4
         lessThan(float, float): NoOverload
         lessThan(bvec2, bvec2): NoOverload
         equal(bvec3, bvec3): bvec3
         cross(vec2, vec2): NoOverload
         length(f16vec3): float16_t
         outerProduct(vec3, vec2): mat2x3
         transpose(mat2x4): mat4x2
         inverse(mat2x3): NoOverload
         transpose(vec2): NoOverload
         sin(mat2): NoOverload
         bitCount(uvec3): ivec3
         pack32(u16vec2): uint
         sine(float): Unknown",
    );
}

#[test]
fn texture_and_image_types_follow_the_opaque_argument() {
    check(
        LATEST,
        "texture(isampler2DArray, vec3, float): ivec4
         texture(sampler2D, vec3): NoOverload
         texture(sampler2DArrayShadow, vec4): float
         texture(sampler2DArrayShadow, vec4, float): needs GL_EXT_texture_shadow_lod
         texture(samplerCubeArrayShadow, vec4, float): float
         texture(texture2D, vec2): NoOverload
         texture(sampler2DMS, vec2): NoOverload
         textureProj(sampler2D, vec3): vec4
         textureProj(usampler2D, vec4): uvec4
         textureProj(sampler2DShadow, vec3): NoOverload
         textureLod(samplerCubeShadow, vec4, float): needs GL_EXT_texture_shadow_lod
         textureGradOffset(sampler2DArrayShadow, vec4, vec2, vec2, ivec2): float
         textureOffset(samplerCube, vec3, ivec3): NoOverload
         textureSize(samplerCubeArray, int): ivec3
         textureSize(isamplerBuffer): int
         texelFetch(usampler2DMSArray, ivec3, int): uvec4
         textureGather(sampler2DShadow, vec2, float): vec4
         textureGatherOffsets(isampler2D, vec2, ivec2[4], int): ivec4
         textureGatherOffsets(sampler2D, vec2, vec2[4]): NoOverload
         imageSize(imageCube): ivec2
         imageLoad(uimageCubeArray, ivec3): uvec4
         imageStore(iimage2D, ivec2, vec4): NoOverload
         imageAtomicExchange(image2D, ivec2, float): float
         imageAtomicAdd(image2D, ivec2, float): NoOverload
         atomicCounter(atomic_uint): uint",
    );
}

#[test]
fn versions_stages_and_extensions_gate_rows() {
    check(
        language(Fragment, Es100, &[ShaderTextureLod]),
        "texture2D(sampler2D, vec2, float): vec4
         texture2DLod(sampler2D, vec2, float): does not exist in fragment shaders
         texture2DLodEXT(sampler2D, vec2, float): vec4
         texture(sampler2D, vec2): needs GLSL ES 3.00
         abs(int): needs GLSL ES 3.00
         dFdx(float): needs GLSL ES 3.00 or GL_OES_standard_derivatives",
    );
    check(
        language(Vertex, Es300, &[]),
        "texture2D(sampler2D, vec2): was removed after GLSL ES 1.00
         texture(sampler2D, vec2, float): does not exist in vertex shaders
         mix(int, int, bool): needs GLSL ES 3.10 or GL_EXT_shader_integer_mix
         fma(float, float, float): needs GLSL ES 3.20
         abs(uint): NoOverload
         sin(int): NoOverload",
    );
    check(language(Geometry, Es310, &[GpuShader5]), "fma(vec2, vec2, vec2): vec2\nEmitVertex(): void");
    check(language(Compute, Es310, &[Storage16]), "barrier(): void\nsin(float16_t): NoOverload");
    check(LATEST, "subpassLoad(subpassInput): exists only in the Vulkan dialect");
    check(Language { dialect: Dialect::Vulkan, ..LATEST }, "subpassLoad(isubpassInputMS, int): ivec4");
    assert!(is_function("round", LATEST) && !is_function("round", language(Vertex, Es100, &[])));
}

#[test]
fn implicit_conversions_choose_the_closest_overload() {
    check(
        language(Fragment, Es310, &[ImplicitConversions]),
        "sin(ivec2): vec2(vec2)
         min(int, uint): uint(uint, uint)
         min(vec2, int): vec2(vec2, float)
         texture(sampler2D, ivec2): vec4(sampler2D, vec2)
         modf(int, float): float(float, float)
         modf(float, int): NoOverload
         frexp(float, float): float(float, int)
         atomicAdd(uint, int): uint(uint, uint)
         atomicAdd(int, uint): NoOverload
         bitCount(float): NoOverload",
    );
    check(
        LATEST,
        "max(f16vec2, float): vec2(vec2, float)
         max(float16_t, int16_t): float16_t(float16_t, float16_t)
         intBitsToFloat(int16_t): float(int)
         sin(int16_t): Ambiguous",
    );
}

#[test]
fn rows_carry_the_precisions_of_the_specification() {
    let precisions = |name: &str| {
        let row = &overloads(name)[0];
        let parameters = row.parameters.iter().map(|parameter| match parameter.precision {
            ParameterPrecision::Counts => "-",
            ParameterPrecision::Ignored => "ignored",
            ParameterPrecision::Fixed(precision) => precision.name(),
        });
        let result = if let ResultPrecision::Fixed(precision) = row.result_precision { precision.name() } else { "-" };
        format!("{} -> {result}", parameters.collect::<Vec<_>>().join(" "))
    };
    for (name, expected) in [
        ("floatBitsToInt", "highp -> -"),
        ("frexp", "highp highp -> -"),
        ("packUnorm2x16", "highp -> highp"),
        ("packUnorm4x8", "- -> highp"),
        ("packHalf2x16", "mediump -> highp"),
        ("unpackHalf2x16", "highp -> mediump"),
        ("uaddCarry", "highp highp lowp -> -"),
        ("bitCount", "- -> lowp"),
        ("findMSB", "highp -> lowp"),
        ("textureSize", "- ignored -> highp"),
        ("textureGrad", "- ignored ignored ignored -> -"),
        ("imageAtomicAdd", "- ignored ignored -> highp"),
        ("bitfieldInsert", "- - ignored ignored -> -"),
        ("interpolateAtOffset", "- ignored -> -"),
    ] {
        assert_eq!(precisions(name), expected, "{name}");
    }
}

#[test]
fn only_gather_offsets_may_vary_and_only_in_later_versions() {
    let demand = |name: &str| overloads(name)[0].parameters[2].demand;
    let needs_constant = |name, version| demand(name).needs_constant(language(Fragment, version, &[]));
    assert!(needs_constant("textureGatherOffset", Es310) && !needs_constant("textureGatherOffset", Es320));
    assert!(needs_constant("textureOffset", Es320) && needs_constant("textureGatherOffsets", Es320));
    assert_eq!(demand("textureOffset").range(&ResourceLimits::DEFAULT), Some(-8..=7));
}

#[test]
fn every_row_is_indexed_and_well_formed() {
    for row in all_functions() {
        let name = row.name;
        assert!(overloads(name).iter().any(|found| std::ptr::eq(found, row)), "{name}");
        assert!(overloads(name).iter().all(|found| found.name == name) && overloads(&name.to_uppercase()).is_empty());
        for parameter in row.parameters {
            assert_eq!(parameter.role.is_some(), matches!(row.action, Action::Texture(_)), "{name}");
            assert_eq!(parameter.direction == Direction::InOut, parameter.demand == Demand::Memory, "{name}");
        }
    }
}
