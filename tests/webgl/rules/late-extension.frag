precision mediump float;
#extension GL_OES_standard_derivatives : enable
void main() {}
// webgl1: ok, webgl2: late-extension
