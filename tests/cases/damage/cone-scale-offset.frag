#version 300 es
// A spot light's cone, as a scale and an offset that nearly cancel.
// inputs: --size 16 --uniform axis=0,0,1 --range ray=0.996..1 --uniform scale=500 --uniform offset=-498.5
precision mediump float;
uniform vec3 axis;
uniform float scale, offset;
in vec3 ray;
out vec4 color;
void main() {
    color = vec4(clamp(dot(axis, ray) * scale + offset, 0.0, 1.0));
}
