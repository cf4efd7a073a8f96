#version 300 es
#extension GL_ANGLE_clip_cull_distance : require
in vec4 position;
void main() { gl_Position = position; gl_ClipDistance[1] = position.x; }
// webgl1: version, webgl2: ok
