#version 320 es
// With the other patch.* files, a program of all five graphics stages.
#extension GL_EXT_clip_cull_distance : require
precision mediump float;
struct Layer { float strength; sampler2D maps[2]; vec2 shift; };
uniform Layer layers[2];
uniform highp mat4 transform;
in mat2 turn;
in highp vec4 position;
out Surface { vec3 normal; flat int id; } surface;
out vec2 uv[2];
invariant gl_Position;

void main() {
    uv[0] = turn * position.xy + layers[1].shift;
    uv[1] = texture(layers[1].maps[0], uv[0]).xy * layers[gl_VertexID & 1].strength;
    surface.normal = position.zyx;
    surface.id = gl_InstanceID;
    gl_Position = transform * position;
    gl_PointSize = 2.0;
    gl_ClipDistance[1] = position.x;
}
