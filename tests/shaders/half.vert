#version 320 es
// Explicit 16-bit types in each kind of storage.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
layout(std140, binding = 0) uniform Scales { float16_t scale; f16mat2 turn; };
layout(std430, binding = 1) readonly buffer Shifts { i16vec2 shifts[]; };
layout(location = 0) in f16vec4 position;
layout(location = 1) in uint16_t index;
layout(location = 0) out f16mat2 frames[2];
layout(location = 4) out Extra { f16vec3 normal; flat int16_t id; highp float depth; } extra;

void main() {
    frames[0] = turn * scale;
    frames[1] = turn;
    extra.normal = position.xyz;
    extra.id = shifts[uint(index)].y;
    extra.depth = float(position.w);
    gl_Position = vec4(position);
}
