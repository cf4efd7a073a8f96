#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef union { float f; int32_t i; uint32_t u; } Word;

/* What the driver provides. A resource is named by its set, its binding and its element. */
typedef struct {
    const Word *(*buffer)(int set, int binding, int element);
    float (*sample)(int set, int binding, int element, float s, float t, int channel);
} Draw;

/* Inputs and outputs have four words for each location. */
typedef struct {
    Word inputs[4 * 128], coordinate[4], is_front_facing[1];
    Word outputs[4 * 8], depth[1];
} Fragment;

#define BITS(From, To, value) ((union { From from; To to; }){.from = (value)}.to)

static inline float saturate(float x) { return x < 0 ? 0 : x > 1 ? 1 : x; }
static inline float smooth(float t) { return t * t * (3 - 2 * t); }
