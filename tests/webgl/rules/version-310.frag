#version 310 es
void main() {}
// webgl1: version, webgl2: version
