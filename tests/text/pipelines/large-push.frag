#version 310 es
precision highp float;
layout(push_constant) uniform Tint { vec4 tint; };
layout(location = 0) out vec4 colour;
void main() { colour = tint; }
