#version 310 es
// More push constants than WebGPU has immediates. The fragment shader's alone would fit.
layout(push_constant) uniform Pushed { vec4 tint; mat4 transform; float weights[3]; };
layout(location = 0) in vec4 position;
void main() { gl_Position = transform * position * weights[gl_InstanceIndex]; }
