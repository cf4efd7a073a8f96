#version 300 es
// The power magnifies the rounding of its base 512 times.
// inputs: --size 24
precision mediump float;
in vec2 uv;
out vec4 c;
void main() {
    vec3 n = normalize(vec3((uv * 2.0 - 1.0) * 0.2, 1)), h = normalize(vec3(0.02, 0.03, 1));
    c = vec4(vec3(pow(max(dot(n, h), 0.0), 512.0)), 1); // warns: fraction-loss
}
