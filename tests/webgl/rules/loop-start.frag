precision mediump float;
uniform int n;
uniform vec4 k[4];
void main() { for (int i = n; i < 4; i++) {} }
// webgl1: control-flow, webgl2: control-flow
