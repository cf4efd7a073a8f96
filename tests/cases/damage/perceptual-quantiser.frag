#version 300 es
// The outer power of the PQ curve magnifies its base 79 times.
// inputs: --size 24 --range scene=0..0.2
precision mediump float;
out vec4 color;
uniform mediump sampler2D scene;
in highp vec2 uv;
void main() {
    vec3 y = pow(texture(scene, uv).rgb, vec3(0.1593017578125));
    vec3 ratio = (0.8359375 + 18.8515625 * y) / (1.0 + 18.6875 * y);
    color = vec4(pow(ratio, vec3(78.84375)), 1.0);
}
