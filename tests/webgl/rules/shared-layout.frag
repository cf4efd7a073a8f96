#version 300 es
precision mediump float;
layout(shared) uniform B { vec4 a; };
void main() {}
// webgl1: version, webgl2: layout
