#version 310 es
precision mediump float;
#include "tint.glsl"

layout(binding = 0) uniform sampler2D atlas;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color = texture(atlas, uv) * TINT;
}
