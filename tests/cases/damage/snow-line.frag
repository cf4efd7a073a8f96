#version 300 es
// The edges of the ramp are close together and far from zero.
// inputs: --size 16 --range height=999..1005
precision mediump float;
in float height;
out vec4 color;
void main() {
    color = vec4(smoothstep(1000.0, 1004.0, height));
}
