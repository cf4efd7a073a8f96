precision mediump float;
uniform int n;
uniform vec4 k[4];
void bump(inout int i) { i++; }
void main() { for (int i = 0; i < 4; i++) bump(i); }
// webgl1: control-flow, webgl2: control-flow
