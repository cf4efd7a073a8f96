precision mediump float;
varying float v;
float g = v;
void main() {}
// webgl1: not-constant, webgl2: not-constant
