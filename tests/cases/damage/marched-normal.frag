#version 300 es
// A step of 0.001 is lost beside a position of 5, so the differences are 0 and their direction is NaN.
// inputs: --size 24
precision mediump float;
in vec2 uv;
out vec4 c;
float map(vec3 p) { return min(length(p - vec3(0, 0, 5)) - 1.0, p.y + 1.0); }
void main() {
    vec3 ray = normalize(vec3(uv * 2.0 - 1.0, 1.5));
    float t = 0.0;
    for (int i = 0; i < 64; i++) {
        float d = map(ray * t);
        if (d < 0.001 || t > 20.0) break;
        t += d;
    }
    vec3 p = ray * t;
    vec2 e = vec2(0.001, 0);
    vec3 n = normalize(vec3(map(p + e.xyy) - map(p - e.xyy), map(p + e.yxy) - map(p - e.yxy), map(p + e.yyx) - map(p - e.yyx))); // warns: fraction-loss
    c = t > 20.0 ? vec4(0, 0, 0, 1) : vec4(n * 0.5 + 0.5, 1);
}
