
#version 300 es
precision mediump float;
void main() {}
// webgl1: version, webgl2: late-version
