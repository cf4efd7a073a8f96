#version 300 es
// Jumps of every kind, and constructs that nothing leaves.
precision mediump float;
uniform int count;
uniform bool flags[3];
in vec4 value;
out vec4 colour;

const vec2 TABLE[3] = vec2[](vec2(0.1, -2.5), vec2(1e-7, 3e38), vec2(0.0));

float search(float limit) {
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < count; j++) {
            if (value[j & 3] > limit) return float(i);
            if (flags[j % 3]) continue;
            limit *= 0.75;
            if (limit < 0.01) break;
        }
    }
    return limit;
}

void main() {
    float local[4];
    int i = 0;
    do local[i & 3] = search(value.x + float(i)); while (++i < count);
    colour = vec4(TABLE[count], local[count & 3], gl_DepthRange.diff);
    gl_FragDepth = value.z;
    switch (count) {
        case 0: colour.x += 1.0;
        case 1: if (flags[0]) break; colour.y += 1.0;
        default: colour *= value.w; break;
        case 7: return;
    }
    if (value.y > 0.9) {
        if (flags[1]) discard; else discard;
    }
    if (value.y < -4.0) for (;;) colour += value;
}
