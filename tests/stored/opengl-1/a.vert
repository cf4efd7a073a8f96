#version 310 es
layout(binding = 1) uniform Camera { mat4 view; };
uniform sampler2D height;
uniform vec2 scale[2];
in vec4 position;
out vec2 uv;

void main() {
    uv = position.xy * scale[1];
    gl_Position = view * (position + texture(height, uv));
}
