#version 450
#ifndef SCALE
#define SCALE 1
#endif
layout(binding = 0) uniform Bones { layout(row_major) mat4x3 bones[9]; };
layout(location = 0) in vec3 place;
layout(location = 1) in uvec2 bone;
layout(location = 0) out Data { mat2 turn; flat uint which; } data;

void main() {
    gl_Position = vec4(bones[bone.x] * vec4(place * SCALE, 1), 1);
    data.turn = mat2(bones[bone.y]);
    data.which = bone.x << bone.y;
}
