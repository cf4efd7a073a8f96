#version 450
#ifndef SCALE
#define SCALE 1
#endif
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba16f) writeonly uniform image2D target;
layout(binding = 2) buffer Counts { uint counts[]; };
layout(push_constant) uniform Settings { vec2 weights; };

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID);
    vec4 sum = texelFetch(source, at, 0) * weights.x + texelFetch(source, at + SCALE, 0) * weights.y;
    imageStore(target, at, sum);
    atomicAdd(counts[at.x], 1);
}
