#version 300 es
// Every float is highp, but `i` is mediump by default, and so is all that is computed from float(i) and literals.
// inputs: --size 24
precision highp float;
in vec2 uv;
out vec4 c;
void main() {
    float d = 1e3;
    for (int i = 0; i < 64; i++) {
        float a = float(i) * 2.399963; // warns: fraction-loss
        float r = sqrt((float(i) + 0.5) / 64.0);
        d = min(d, length(uv * 2.0 - 1.0 - r * vec2(cos(a), sin(a))));
    }
    c = vec4(vec3(smoothstep(0.02, 0.03, d)), 1);
}
