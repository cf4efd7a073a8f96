precision mediump float;
uniform int n;
uniform vec4 k[4];
void main() { for (int i = 0; i < 4; i = i + 1) {} }
// webgl1: control-flow, webgl2: control-flow
