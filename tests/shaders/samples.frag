#version 320 es
// Per-sample shading, and the fragment builtins.
precision mediump float;
layout(early_fragment_tests) in;
sample in vec2 per_sample;
centroid in vec3 inside[2];
in Block { flat int index; vec2 offset; } block;
layout(location = 1) out uvec4 ids;
layout(location = 0) out vec4 colour;

void main() {
    colour.xy = interpolateAtSample(per_sample, block.index + 1) * gl_SamplePosition;
    colour.zw = interpolateAtOffset(inside[1], block.offset * 0.5).xy + interpolateAtCentroid(per_sample) * gl_PointCoord;
    ids = uvec4(gl_SampleID + gl_NumSamples, gl_PrimitiveID + gl_Layer, gl_FrontFacing, gl_HelperInvocation);
    gl_SampleMask[0] = gl_SampleMaskIn[0] & 5;
}
