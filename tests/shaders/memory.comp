#version 320 es
// Buffers, images, shared memory, counters and barriers.
precision mediump float;
layout(local_size_x = 4, local_size_y = 2) in;
struct Item { bvec2 marks; mat2x3 frame; float weights[3]; };
layout(std430, binding = 0, row_major) coherent buffer Items { int total; Item items[]; } sets[2];
layout(std140, binding = 2) readonly restrict buffer Template { Item template_item; };
layout(binding = 0) uniform Scale { mat3 scale; bool enabled; } scales[2];
layout(binding = 0, offset = 4) uniform atomic_uint hits[2][2];
layout(binding = 0) uniform atomic_uint misses;
layout(binding = 0, r32i) uniform highp iimage2D tally;
layout(binding = 1, rgba8) uniform writeonly mediump imageCubeArray faces;
layout(binding = 2, rgba16f) uniform readonly mediump imageBuffer row;
layout(binding = 3, r32f) uniform highp image3D depths;
shared uint slots[8];
shared Item scratch;

void main() {
    uint id = gl_LocalInvocationIndex;
    slots[id] = atomicCounterIncrement(hits[id & 1u][1]) + atomicCounterDecrement(misses) + atomicCounter(misses);
    scratch = template_item;
    memoryBarrierShared();
    barrier();
    atomicMax(slots[0], atomicCompSwap(slots[1], id, 3u));
    Item item = scratch;
    item.marks = not(item.marks);
    item.frame[1] = scales[1].scale * item.frame[0] * float(scales[0].enabled);
    sets[1].items[atomicAdd(sets[0].total, 1) % sets[1].items.length()] = item;
    memoryBarrier();
    memoryBarrierBuffer();
    memoryBarrierImage();
    memoryBarrierAtomicCounter();
    groupMemoryBarrier();
    ivec3 at = ivec3(gl_GlobalInvocationID + gl_WorkGroupID * gl_NumWorkGroups + gl_LocalInvocationID);
    int old = imageAtomicMin(tally, at.xy, at.z) + imageAtomicCompSwap(tally, imageSize(tally) - 1, 0, at.x);
    imageStore(faces, at, imageLoad(row, old) * imageAtomicExchange(depths, at, item.weights[id]));
}
