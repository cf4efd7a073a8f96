#version 300 es
// The bits of a low-discrepancy sequence are reversed in an integer that is mediump by default.
// inputs: --size 24
precision highp float;
out vec4 color;
in vec2 uv;
float reversed(uint bits) {
    bits = (bits << 16u) | (bits >> 16u);
    bits = ((bits & 0x55555555u) << 1u) | ((bits & 0xAAAAAAAAu) >> 1u);
    bits = ((bits & 0x33333333u) << 2u) | ((bits & 0xCCCCCCCCu) >> 2u);
    bits = ((bits & 0x0F0F0F0Fu) << 4u) | ((bits & 0xF0F0F0F0u) >> 4u);
    bits = ((bits & 0x00FF00FFu) << 8u) | ((bits & 0xFF00FF00u) >> 8u);
    return float(bits) * 2.3283064365386963e-10;
}
void main() { color = vec4(vec3(reversed(uint(uv.x * 32.0))), 1.0); }
