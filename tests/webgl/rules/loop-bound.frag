precision mediump float;
uniform int n;
uniform vec4 k[4];
void main() { for (int i = 0; i < n; i++) {} }
// webgl1: control-flow, webgl2: control-flow
