#version 300 es
// A factor just below 1 rounds to 1, so nothing fades.
// inputs: --size 16 --uniform absorption=0.0002
precision mediump float;
out vec4 color;
uniform float absorption;
in vec2 uv;
void main() {
    float light = 1.0;
    for (int i = 0; i < 600; i++) light *= 1.0 - absorption * uv.x;
    color = vec4(vec3(light), 1.0);
}
