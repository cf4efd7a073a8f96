precision mediump float;
uniform int n;
uniform vec4 k[4];
void unused() { while (n > 0) {} }
void main() {}
// webgl1: control-flow, webgl2: control-flow
