#version 320 es
#extension GL_EXT_tessellation_point_size : require
precision mediump float;
layout(triangles, fractional_odd_spacing, cw, point_mode) in;
patch in vec2 centre;
in vec3 control_normal[];
layout(location = 2) out Bent { vec3 normal; layout(location = 0) mat2 frame; } bent;

void main() {
    bent.normal = control_normal[0] * gl_TessCoord.x * gl_TessLevelOuter[1];
    bent.frame = mat2(centre, centre.yx);
    precise highp vec4 sum = gl_in[0].gl_Position * gl_TessCoord.y + gl_in[1].gl_Position;
    gl_Position = sum;
    gl_PointSize = 1.0;
}
