#version 320 es
precision mediump float;
layout(vertices = 3) out;
in vec2 uv[][2];
in Surface { vec3 normal; flat int id; } surface[];
out vec3 control_normal[];
patch out vec2 centre;

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    control_normal[gl_InvocationID] = surface[gl_InvocationID].normal * float(surface[0].id + gl_PatchVerticesIn);
    barrier();
    centre = uv[0][1] + control_normal[1].xy;
    gl_TessLevelOuter[gl_InvocationID] = float(gl_PrimitiveID);
    gl_TessLevelInner[0] = 2.0;
    gl_BoundingBox[0] = gl_in[0].gl_Position;
}
