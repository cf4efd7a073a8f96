#version 300 es
// Eight squares are a power of 256.
// inputs: --size 16 --range uv=0.99..1
precision mediump float;
in vec2 uv;
out vec4 color;
void main() {
    float s = uv.x;
    s *= s; s *= s; s *= s; s *= s; s *= s; s *= s; s *= s; s *= s;
    color = vec4(vec3(s), 1.0);
}
