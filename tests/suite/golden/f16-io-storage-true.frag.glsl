#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

layout(location = 0) in f16vec4 tint;
layout(location = 1) in Surface {
    f16mat2 turn;
    float16_t weights[2];
} surface;
layout(location = 0) out f16vec4 colour;
layout(location = 1) out f16vec2 motion;

void main() {
    colour = tint * surface.weights[1];
    motion = surface.turn * tint.xy;
}
