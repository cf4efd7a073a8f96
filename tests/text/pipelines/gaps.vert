#version 320 es
#extension GL_EXT_clip_cull_distance : require
// The fragment shader skips varyings of several types, and reads only the second kind of distance.
layout(location = 0) in vec4 position;
layout(location = 0) out vec2 first;
layout(location = 1) out vec2 second;
layout(location = 2) flat out ivec3 numbers;
layout(location = 4) out float last;
layout(location = 5) out vec3 unread;
out float gl_ClipDistance[3];
out float gl_CullDistance[2];
void main() {
    gl_Position = position;
    first = position.xy;
    second = position.zw;
    numbers = ivec3(position);
    last = position.x;
    unread = position.yzw;
    gl_ClipDistance = float[](position.x, position.y, position.z);
    gl_CullDistance = float[](position.z, position.w);
}
