#version 300 es
#extension GL_OVR_multiview2 : require
void main() {}
// webgl1: version, webgl2: ok
