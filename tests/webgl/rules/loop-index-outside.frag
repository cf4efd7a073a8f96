precision mediump float;
uniform int n;
uniform vec4 k[4];
void main() { int i = 0; for (; i < 4; i++) {} }
// webgl1: control-flow, webgl2: control-flow
