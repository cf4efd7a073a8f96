precision mediump float;
uniform float u;
float g = sin(u), h = g * 2.0;
void main() {}
// webgl1: ok, webgl2: ok
