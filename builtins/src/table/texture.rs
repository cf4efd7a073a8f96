//! The texture functions. Where an extension brings a sampler type, having the type is enough to use its rows.

use base::Extension::{
    ImageExternal, ImageExternalEssl3, QueryLod, SamplerlessTextures, ShaderTextureLod, ShadowLod, ShadowSamplers,
    Texture3D,
};
use base::Feature;
use base::TextureKind;
use base::feature::{CORE, ES100_ONLY, ES300, ES310, GPU_SHADER_5, YUV, with};

use super::words::*;
use crate::Action;

const SAMPLE: Action = Action::Texture(TextureKind::Sample);
const GATHER: Action = Action::Texture(TextureKind::Gather);
const FETCH: Action = Action::Texture(TextureKind::Fetch);
const SIZE: Action = Action::Texture(TextureKind::Size);
const LEVELS: Action = Action::Texture(TextureKind::Levels);
const SAMPLES: Action = Action::Texture(TextureKind::Samples);
const QUERY_LOD: Action = Action::Texture(TextureKind::QueryLod);

const EXTERNAL: Feature = with(ImageExternalEssl3);
const SAMPLERLESS: Feature = with(SamplerlessTextures);
const SHADOW_LOD: Feature = with(ShadowLod);
const LOD: Feature = with(ShaderTextureLod);

super::functions! {
    textureSize(sampler: gsampler2D | gsampler3D | gsamplerCube | gsampler2DArray | gsamplerCubeArray | gsampler1D |
        gsampler1DArray, lod: level) -> highp extent, ES300 => SIZE;
    textureSize(sampler: sampler2DShadow | samplerCubeShadow | sampler2DArrayShadow | samplerCubeArrayShadow |
        sampler1DShadow | sampler1DArrayShadow, lod: level) -> highp extent, ES300 => SIZE;
    textureSize(texture: gtextureFlat | gtextureCubes, lod: level) -> highp extent, SAMPLERLESS => SIZE;
    textureSize(texture: gtextureBuffer | gtextureMS) -> highp extent, SAMPLERLESS => SIZE;
    textureSize(sampler: samplerExternalOES, lod: level) -> highp extent, EXTERNAL => SIZE;
    textureSize(sampler: samplerExternalYuv, lod: level) -> highp extent, YUV => SIZE;
    textureSize(sampler: gsamplerBuffer | gsampler2DMS | gsampler2DMSArray) -> highp extent, ES310 => SIZE;

    textureQueryLevels(sampler: gsamplerAny) -> highp int, CORE => LEVELS;
    textureQueryLevels(texture: gtextureFlat | gtextureCubes) -> highp int, SAMPLERLESS => LEVELS;
    textureSamples(sampler: gsampler2DMS | gsampler2DMSArray) -> highp int, CORE => SAMPLES;
    textureSamples(texture: gtextureMS) -> highp int, SAMPLERLESS => SAMPLES;
    textureQueryLod(sampler: gsamplerAny, P: spatialCoordinate) -> highp vec2, CORE.fragment() => QUERY_LOD;
    textureQueryLOD(sampler: gsamplerAny, P: spatialCoordinate) -> highp vec2, CORE.or(QueryLod).fragment() => QUERY_LOD;

    texture(sampler: gsampler2D | gsampler3D | gsamplerCube | gsampler2DArray | gsamplerCubeArray | gsampler1D |
        gsampler1DArray, P: coordinate) -> gvec4, ES300 => SAMPLE;
    texture(sampler: gsampler2D | gsampler3D | gsamplerCube | gsampler2DArray | gsamplerCubeArray | gsampler1D |
        gsampler1DArray, P: coordinate, bias: bias) -> gvec4, ES300.fragment() => SAMPLE;
    texture(sampler: sampler2DShadow | samplerCubeShadow | sampler2DArrayShadow | sampler1DShadow |
        sampler1DArrayShadow, P: shadowCoordinate) -> float, ES300 => SAMPLE;
    texture(sampler: sampler2DShadow | samplerCubeShadow | sampler1DShadow, P: shadowCoordinate, bias: bias) -> float,
        ES300.fragment() => SAMPLE;
    texture(sampler: samplerCubeArrayShadow, P: coordinate, compare: reference) -> float, ES310 => SAMPLE;
    texture(sampler: sampler1DArrayShadow, P: shadowCoordinate, bias: bias) -> float, CORE.fragment() => SAMPLE;
    texture(sampler: sampler2DArrayShadow, P: shadowCoordinate, bias: bias) -> float, SHADOW_LOD.fragment() => SAMPLE;
    texture(sampler: samplerCubeArrayShadow, P: coordinate, compare: reference, bias: bias)
        -> float, SHADOW_LOD.fragment() => SAMPLE;
    texture(sampler: samplerExternalOES, P: coordinate) -> vec4, EXTERNAL => SAMPLE;
    texture(sampler: samplerExternalYuv, P: coordinate) -> vec4, YUV => SAMPLE;
    texture(sampler: samplerExternalOES, P: coordinate, bias: bias) -> vec4, EXTERNAL.fragment() => SAMPLE;
    texture(sampler: samplerExternalYuv, P: coordinate, bias: bias) -> vec4, YUV.fragment() => SAMPLE;

    textureProj(sampler: gsampler2D | gsampler3D | gsampler1D, P: projective) -> gvec4, ES300 => SAMPLE;
    textureProj(sampler: gsampler2D | gsampler3D | gsampler1D, P: projective, bias: bias) -> gvec4, ES300.fragment() =>
        SAMPLE;
    textureProj(sampler: gsampler2D | gsampler1D, P: projective4) -> gvec4, ES300 => SAMPLE;
    textureProj(sampler: gsampler2D | gsampler1D, P: projective4, bias: bias) -> gvec4, ES300.fragment() => SAMPLE;
    textureProj(sampler: sampler2DShadow | sampler1DShadow, P: projective4) -> float, ES300 => SAMPLE;
    textureProj(sampler: sampler2DShadow | sampler1DShadow, P: projective4, bias: bias) -> float, ES300.fragment() =>
        SAMPLE;
    textureProj(sampler: samplerExternalOES, P: projective) -> vec4, EXTERNAL => SAMPLE;
    textureProj(sampler: samplerExternalYuv, P: projective) -> vec4, YUV => SAMPLE;
    textureProj(sampler: samplerExternalOES, P: projective, bias: bias) -> vec4, EXTERNAL.fragment() => SAMPLE;
    textureProj(sampler: samplerExternalYuv, P: projective, bias: bias) -> vec4, YUV.fragment() => SAMPLE;
    textureProj(sampler: samplerExternalOES, P: projective4) -> vec4, EXTERNAL => SAMPLE;
    textureProj(sampler: samplerExternalYuv, P: projective4) -> vec4, YUV => SAMPLE;
    textureProj(sampler: samplerExternalOES, P: projective4, bias: bias) -> vec4, EXTERNAL.fragment() => SAMPLE;
    textureProj(sampler: samplerExternalYuv, P: projective4, bias: bias) -> vec4, YUV.fragment() => SAMPLE;

    textureLod(sampler: gsampler2D | gsampler3D | gsamplerCube | gsampler2DArray | gsamplerCubeArray | gsampler1D |
        gsampler1DArray, P: coordinate, lod: lod) -> gvec4, ES300 => SAMPLE;
    textureLod(sampler: sampler1DArrayShadow, P: shadowCoordinate, lod: lod) -> float, CORE => SAMPLE;
    textureLod(sampler: sampler2DArrayShadow | samplerCubeShadow, P: shadowCoordinate, lod: lod)
        -> float, SHADOW_LOD => SAMPLE;
    textureLod(sampler: samplerCubeArrayShadow, P: coordinate, compare: reference, lod: lod)
        -> float, SHADOW_LOD => SAMPLE;
    textureLod(sampler: sampler2DShadow | sampler1DShadow, P: shadowCoordinate, lod: lod) -> float, ES300 => SAMPLE;

    textureOffset(sampler: gsampler2D | gsampler3D | gsampler2DArray | gsampler1D | gsampler1DArray, P: coordinate,
        offset: offset) -> gvec4, ES300 => SAMPLE;
    textureOffset(sampler: gsampler2D | gsampler3D | gsampler2DArray | gsampler1D | gsampler1DArray, P: coordinate,
        offset: offset, bias: bias) -> gvec4, ES300.fragment() => SAMPLE;
    textureOffset(sampler: sampler2DShadow | sampler1DShadow, P: shadowCoordinate, offset: offset) -> float, ES300 =>
        SAMPLE;
    textureOffset(sampler: sampler2DArrayShadow | sampler1DArrayShadow, P: shadowCoordinate, offset: offset)
        -> float, CORE.or(ShadowLod) => SAMPLE;
    textureOffset(sampler: sampler1DArrayShadow, P: shadowCoordinate, offset: offset, bias: bias)
        -> float, CORE.fragment() => SAMPLE;
    textureOffset(sampler: sampler2DArrayShadow, P: shadowCoordinate, offset: offset, bias: bias)
        -> float, SHADOW_LOD.fragment() => SAMPLE;
    textureOffset(sampler: sampler2DShadow | sampler1DShadow, P: shadowCoordinate, offset: offset, bias: bias) -> float,
        ES300.fragment() => SAMPLE;

    texelFetch(sampler: gsampler2D | gsampler3D | gsampler2DArray | gsampler1D | gsampler1DArray, P: texelCoordinate,
        lod: level) -> gvec4, ES300 => FETCH;
    texelFetch(sampler: samplerExternalOES, P: texelCoordinate, lod: level) -> vec4, EXTERNAL => FETCH;
    texelFetch(sampler: samplerExternalYuv, P: texelCoordinate, lod: level) -> vec4, YUV => FETCH;
    texelFetch(sampler: gsamplerBuffer, P: texelCoordinate) -> gvec4, ES310 => FETCH;
    texelFetch(texture: gtextureFlat, P: texelCoordinate, lod: level) -> gvec4, SAMPLERLESS => FETCH;
    texelFetch(texture: gtextureMS, P: texelCoordinate, sample: sampleIndex) -> gvec4, SAMPLERLESS => FETCH;
    texelFetch(texture: gtextureBuffer, P: texelCoordinate) -> gvec4, ES310.vulkan() => FETCH;
    texelFetch(sampler: gsampler2DMS | gsampler2DMSArray, P: texelCoordinate, sample: sampleIndex) -> gvec4, ES310 =>
        FETCH;
    texelFetchOffset(texture: gtextureFlat, P: texelCoordinate, lod: level, offset: offset)
        -> gvec4, SAMPLERLESS => FETCH;
    texelFetchOffset(sampler: gsampler2D | gsampler3D | gsampler2DArray | gsampler1D | gsampler1DArray,
        P: texelCoordinate, lod: level, offset: offset) -> gvec4, ES300 => FETCH;

    textureProjOffset(sampler: gsampler2D | gsampler3D | gsampler1D, P: projective, offset: offset) -> gvec4, ES300 =>
        SAMPLE;
    textureProjOffset(sampler: gsampler2D | gsampler3D | gsampler1D, P: projective, offset: offset, bias: bias) ->
        gvec4, ES300.fragment() => SAMPLE;
    textureProjOffset(sampler: gsampler2D | gsampler1D, P: projective4, offset: offset) -> gvec4, ES300 => SAMPLE;
    textureProjOffset(sampler: gsampler2D | gsampler1D, P: projective4, offset: offset, bias: bias) -> gvec4,
        ES300.fragment() => SAMPLE;
    textureProjOffset(sampler: sampler2DShadow | sampler1DShadow, P: projective4, offset: offset) -> float, ES300 =>
        SAMPLE;
    textureProjOffset(sampler: sampler2DShadow | sampler1DShadow, P: projective4, offset: offset, bias: bias) -> float,
        ES300.fragment() => SAMPLE;

    textureLodOffset(sampler: gsampler2D | gsampler3D | gsampler2DArray | gsampler1D | gsampler1DArray, P: coordinate,
        lod: lod, offset: offset) -> gvec4, ES300 => SAMPLE;
    textureLodOffset(sampler: sampler1DArrayShadow, P: shadowCoordinate, lod: lod, offset: offset)
        -> float, CORE => SAMPLE;
    textureLodOffset(sampler: sampler2DArrayShadow, P: shadowCoordinate, lod: lod, offset: offset)
        -> float, SHADOW_LOD => SAMPLE;
    textureLodOffset(sampler: sampler2DShadow | sampler1DShadow, P: shadowCoordinate, lod: lod, offset: offset) ->
        float, ES300 => SAMPLE;

    textureProjLod(sampler: gsampler2D | gsampler3D | gsampler1D, P: projective, lod: lod) -> gvec4, ES300 => SAMPLE;
    textureProjLod(sampler: gsampler2D | gsampler1D, P: projective4, lod: lod) -> gvec4, ES300 => SAMPLE;
    textureProjLod(sampler: sampler2DShadow | sampler1DShadow, P: projective4, lod: lod) -> float, ES300 => SAMPLE;
    textureProjLodOffset(sampler: gsampler2D | gsampler3D | gsampler1D, P: projective, lod: lod, offset: offset) ->
        gvec4, ES300 => SAMPLE;
    textureProjLodOffset(sampler: gsampler2D | gsampler1D, P: projective4, lod: lod, offset: offset) -> gvec4, ES300 =>
        SAMPLE;
    textureProjLodOffset(sampler: sampler2DShadow | sampler1DShadow, P: projective4, lod: lod, offset: offset) -> float,
        ES300 => SAMPLE;

    textureGrad(sampler: gsampler2D | gsampler3D | gsamplerCube | gsampler2DArray | gsamplerCubeArray | gsampler1D |
        gsampler1DArray, P: coordinate, dPdx: gradientX, dPdy: gradientY) -> gvec4, ES300 => SAMPLE;
    textureGrad(sampler: sampler2DShadow | samplerCubeShadow | sampler2DArrayShadow | sampler1DShadow |
        sampler1DArrayShadow, P: shadowCoordinate, dPdx: gradientX, dPdy: gradientY) -> float, ES300 => SAMPLE;
    textureGradOffset(sampler: gsampler2D | gsampler3D | gsampler2DArray | gsampler1D | gsampler1DArray, P: coordinate,
        dPdx: gradientX, dPdy: gradientY, offset: offset) -> gvec4, ES300 => SAMPLE;
    textureGradOffset(sampler: sampler2DShadow | sampler2DArrayShadow | sampler1DShadow | sampler1DArrayShadow,
        P: shadowCoordinate, dPdx: gradientX, dPdy: gradientY, offset: offset) -> float, ES300 => SAMPLE;

    textureProjGrad(sampler: gsampler2D | gsampler3D | gsampler1D, P: projective, dPdx: gradientX, dPdy: gradientY) ->
        gvec4, ES300 => SAMPLE;
    textureProjGrad(sampler: gsampler2D | gsampler1D, P: projective4, dPdx: gradientX, dPdy: gradientY) -> gvec4, ES300
        => SAMPLE;
    textureProjGrad(sampler: sampler2DShadow | sampler1DShadow, P: projective4, dPdx: gradientX, dPdy: gradientY) ->
        float, ES300 => SAMPLE;
    textureProjGradOffset(sampler: gsampler2D | gsampler3D | gsampler1D, P: projective, dPdx: gradientX,
        dPdy: gradientY, offset: offset) -> gvec4, ES300 => SAMPLE;
    textureProjGradOffset(sampler: gsampler2D | gsampler1D, P: projective4, dPdx: gradientX, dPdy: gradientY,
        offset: offset) -> gvec4, ES300 => SAMPLE;
    textureProjGradOffset(sampler: sampler2DShadow | sampler1DShadow, P: projective4, dPdx: gradientX, dPdy: gradientY,
        offset: offset) -> float, ES300 => SAMPLE;

    textureGather(sampler: gsampler2D | gsampler2DArray | gsamplerCube | gsamplerCubeArray, P: coordinate)
        -> gvec4, ES310 => GATHER;
    textureGather(sampler: gsampler2D | gsampler2DArray | gsamplerCube | gsamplerCubeArray, P: coordinate,
        comp: component) -> gvec4, ES310 => GATHER;
    textureGather(sampler: sampler2DShadow | sampler2DArrayShadow | samplerCubeShadow | samplerCubeArrayShadow,
        P: coordinate, refZ: reference) -> vec4, ES310 => GATHER;
    textureGatherOffset(sampler: gsampler2D | gsampler2DArray, P: coordinate, offset: gatherOffset)
        -> gvec4, ES310 => GATHER;
    textureGatherOffset(sampler: gsampler2D | gsampler2DArray, P: coordinate, offset: gatherOffset, comp: component)
        -> gvec4, ES310 => GATHER;
    textureGatherOffset(sampler: sampler2DShadow | sampler2DArrayShadow, P: coordinate, refZ: reference,
        offset: gatherOffset) -> vec4, ES310 => GATHER;
    textureGatherOffsets(sampler: gsampler2D | gsampler2DArray, P: coordinate, offsets: gatherOffsets)
        -> gvec4, GPU_SHADER_5 => GATHER;
    textureGatherOffsets(sampler: gsampler2D | gsampler2DArray, P: coordinate, offsets: gatherOffsets, comp: component)
        -> gvec4, GPU_SHADER_5 => GATHER;
    textureGatherOffsets(sampler: sampler2DShadow | sampler2DArrayShadow, P: coordinate, refZ: reference,
        offsets: gatherOffsets) -> vec4, GPU_SHADER_5 => GATHER;

    texture2D(sampler: gsampler2D, coord: coordinate) -> vec4, ES100_ONLY => SAMPLE;
    texture2D(sampler: gsampler2D, coord: coordinate, bias: bias) -> vec4, ES100_ONLY.fragment() => SAMPLE;
    texture2D(sampler: samplerExternalOES, coord: coordinate) -> vec4, with(ImageExternal) => SAMPLE;
    texture2DProj(sampler: gsampler2D, coord: projective) -> vec4, ES100_ONLY => SAMPLE;
    texture2DProj(sampler: gsampler2D, coord: projective, bias: bias) -> vec4, ES100_ONLY.fragment() => SAMPLE;
    texture2DProj(sampler: gsampler2D, coord: projective4) -> vec4, ES100_ONLY => SAMPLE;
    texture2DProj(sampler: gsampler2D, coord: projective4, bias: bias) -> vec4, ES100_ONLY.fragment() => SAMPLE;
    texture2DProj(sampler: samplerExternalOES, coord: projective) -> vec4, with(ImageExternal) => SAMPLE;
    texture2DProj(sampler: samplerExternalOES, coord: projective4) -> vec4, with(ImageExternal) => SAMPLE;
    texture2DLod(sampler: gsampler2D, coord: coordinate, lod: lod) -> vec4, ES100_ONLY.vertex() => SAMPLE;
    texture2DProjLod(sampler: gsampler2D, coord: projective, lod: lod) -> vec4, ES100_ONLY.vertex() => SAMPLE;
    texture2DProjLod(sampler: gsampler2D, coord: projective4, lod: lod) -> vec4, ES100_ONLY.vertex() => SAMPLE;
    textureCube(sampler: gsamplerCube, coord: coordinate) -> vec4, ES100_ONLY => SAMPLE;
    textureCube(sampler: gsamplerCube, coord: coordinate, bias: bias) -> vec4, ES100_ONLY.fragment() => SAMPLE;
    textureCubeLod(sampler: gsamplerCube, coord: coordinate, lod: lod) -> vec4, ES100_ONLY.vertex() => SAMPLE;

    texture2DLodEXT(sampler: gsampler2D, coord: coordinate, lod: lod) -> vec4, LOD.fragment() => SAMPLE;
    texture2DProjLodEXT(sampler: gsampler2D, coord: projective, lod: lod) -> vec4, LOD.fragment() => SAMPLE;
    texture2DProjLodEXT(sampler: gsampler2D, coord: projective4, lod: lod) -> vec4, LOD.fragment() => SAMPLE;
    textureCubeLodEXT(sampler: gsamplerCube, coord: coordinate, lod: lod) -> vec4, LOD.fragment() => SAMPLE;
    texture2DGradEXT(sampler: gsampler2D, P: coordinate, dPdx: gradientX, dPdy: gradientY) -> vec4, LOD => SAMPLE;
    texture2DProjGradEXT(sampler: gsampler2D, P: projective, dPdx: gradientX, dPdy: gradientY) -> vec4, LOD => SAMPLE;
    texture2DProjGradEXT(sampler: gsampler2D, P: projective4, dPdx: gradientX, dPdy: gradientY) -> vec4, LOD => SAMPLE;
    textureCubeGradEXT(sampler: gsamplerCube, P: coordinate, dPdx: gradientX, dPdy: gradientY) -> vec4, LOD => SAMPLE;

    texture3D(sampler: gsampler3D, coord: coordinate) -> vec4, with(Texture3D) => SAMPLE;
    texture3D(sampler: gsampler3D, coord: coordinate, bias: bias) -> vec4, with(Texture3D).fragment() => SAMPLE;
    texture3DProj(sampler: gsampler3D, coord: projective) -> vec4, with(Texture3D) => SAMPLE;
    texture3DProj(sampler: gsampler3D, coord: projective, bias: bias) -> vec4, with(Texture3D).fragment() => SAMPLE;
    texture3DLod(sampler: gsampler3D, coord: coordinate, lod: lod) -> vec4, with(Texture3D).vertex() => SAMPLE;
    texture3DProjLod(sampler: gsampler3D, coord: projective, lod: lod) -> vec4, with(Texture3D).vertex() => SAMPLE;

    shadow2DEXT(sampler: sampler2DShadow, coord: shadowCoordinate) -> float, with(ShadowSamplers) => SAMPLE;
    shadow2DProjEXT(sampler: sampler2DShadow, coord: projective4) -> float, with(ShadowSamplers) => SAMPLE;
}
