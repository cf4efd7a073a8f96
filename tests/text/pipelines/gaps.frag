#version 320 es
#extension GL_EXT_clip_cull_distance : require
precision highp float;
layout(location = 1) in vec2 second;
layout(location = 4) in float last;
in float gl_CullDistance[2];
layout(location = 0) out vec4 colour;
void main() { colour = vec4(second, last, gl_FrontFacing ? gl_CullDistance[1] : 0.0); }
