#version 300 es
precision mediump float;
uniform int n;
uniform vec4 k[4];
out vec4 o;
void main() { int i = n; while (i > 0) o += k[i--]; }
// webgl1: version, webgl2: ok
