#version 310 es
precision highp float;
struct Particle { vec3 place; float ages[3]; };
layout(std430, binding = 2) buffer Particles { mat3x2 turn; float table[2][3]; Particle all_of_them[]; };
layout(std140) buffer Tail { int count; vec2 rest[]; } tail;
layout(binding = 1, offset = 4) uniform atomic_uint counters[2];
in vec3 shade;
layout(location = 1) out vec4 colours[2];

void main() {
    uint at = atomicCounterIncrement(counters[1]);
    colours[1] = vec4(shade, all_of_them[at].ages[1] + table[1][2] + tail.rest[at].x) + gl_FragCoord;
}
