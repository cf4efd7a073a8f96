#version 310 es
// It needs more shared memory than WebGPU promises.
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Data { vec4 data[]; };
shared vec4 tile[1100];
void main() {
    tile[gl_LocalInvocationIndex * 17u] = data[gl_GlobalInvocationID.x];
    barrier();
    data[gl_GlobalInvocationID.x] = tile[1071u - gl_LocalInvocationIndex * 17u];
}
