#version 310 es
struct Light { vec3 colour; mat2x3 frame; float falloff[2]; };
layout(std140, binding = 1, row_major) uniform Scene { mat3 view; Light lights[2]; bool is_lit; } scenes[2];
layout(location = 4) uniform Light own[2];
uniform float grid[2][3];
uniform int pick;
in mat3 frame;
in vec4 position;
out vec3 shade;

void main() {
    shade = frame * scenes[1].lights[pick].colour * own[pick].falloff[pick] * grid[pick][pick];
    gl_Position = position + float(gl_VertexID);
}
