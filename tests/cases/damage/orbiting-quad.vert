#version 100
// An angle that has grown for an hour turns the quad in jerks.
// inputs: --size 24 --uniform turned=3601.3
attribute vec2 position;
uniform mediump float turned;
varying vec2 uv;
void main() {
    uv = position * 0.5 + 0.5;
    gl_Position = vec4(mat2(cos(turned), sin(turned), -sin(turned), cos(turned)) * position * 0.7, 0.0, 1.0);
}
