#version 300 es
#extension GL_EXT_conservative_depth : require
layout(depth_greater) out highp float gl_FragDepth;
void main() { gl_FragDepth = 1.0; }
// webgl1: version, webgl2: ok
