#version 310 es
// A workgroup size and an array length that the pipeline sets.
layout(local_size_x_id = 4, local_size_y = 2) in;
layout(constant_id = 2) const uint SLOTS = 4u;
layout(set = 0, binding = 0) buffer Sums { uint sums[]; };
shared uint slots[SLOTS];

void main() {
    slots[gl_LocalInvocationIndex % SLOTS] = gl_WorkGroupSize.x * gl_WorkGroupSize.y;
    barrier();
    sums[gl_GlobalInvocationID.x] = slots[0] + uint(slots.length());
}
