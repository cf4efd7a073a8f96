#version 320 es
// Names that other languages reserve, constants that they refuse, and operations that they spell differently.
precision mediump float;
struct Input { vec2 target; float kernel; };
uniform Input lerp[2];
uniform float frac, float3, M_PI_F;
uniform highp int count;
uniform highp sampler2DArrayShadow texture_2d;
layout(row_major) uniform Block { mat3x2 let; float var[3]; bvec3 select; };
in mat2 fragment;
flat in ivec2 line;
centroid in vec4 mod_;
out vec4 device;

void main() {
    vec2 loop = fragment[count] + let[count] * lerp[count].target * var[count];
    device = vec4(distance(loop, mod_.xy) * frac, mod(loop, float3), smoothstep(M_PI_F, 0.5, loop.x));
    bvec3 both = equal(not(select), lessThan(mod_.xyz, device.xyz));
    device.xyz = mix(device.xyz, mod_.zyx, both) + vec3(mix(ivec3(line, 1), ivec3(count), select));
    if (count > 100) device.w = float(count / 0) + float(count << 40) + clamp(loop.y, 2.0, 1.0) + smoothstep(1.0, 1.0, loop.y);
    if (count < -100) device.w = uintBitsToFloat(0x7f800000u);
    highp int exponent;
    highp uint high, low;
    umulExtended(uint(count), 0x9e3779b9u, high, low);
    device.x += frexp(mod_.w, exponent) + float(exponent + findMSB(high) + bitCount(low) + bitfieldExtract(count, 3, 4));
    device.yz += unpackHalf2x16(packUnorm4x8(mod_) ^ packHalf2x16(loop)) + vec3(sign(line), isnan(loop.x)).zx;
    if (count == 3 && texture(texture_2d, mod_) > 0.5) device += vec4(dFdx(loop), textureSize(texture_2d, 0).xz);
}
