#version 310 es
layout(local_size_x = 8) in;
layout(r32f, binding = 0) coherent volatile uniform highp image2D heights;
layout(std430, binding = 1) coherent buffer State { mat3 turn; vec3 centre; };
void main() {
    ivec2 own = ivec2(gl_GlobalInvocationID.xy);
    imageStore(heights, own, vec4(centre.x));
    turn[own.x][own.y] = 1.0;
    memoryBarrier();
    barrier();
    centre = turn * imageLoad(heights, own.yx).xxx;
}
