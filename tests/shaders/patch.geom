#version 320 es
precision mediump float;
layout(points, invocations = 2) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 2) in Bent { vec3 normal; layout(location = 0) mat2 frame; } bent[];
struct Shade { vec3 tint; vec2 glow; };
out Shade shade;

void main() {
    for (int i = 0; i < 3; i++) {
        shade = Shade(bent[0].normal, vec2(bent[0].frame[1].x, float(i)));
        gl_Position = gl_in[0].gl_Position + vec4(i);
        gl_Layer = gl_InvocationID;
        gl_PrimitiveID = gl_PrimitiveIDIn;
        EmitVertex();
    }
    EndPrimitive();
}
