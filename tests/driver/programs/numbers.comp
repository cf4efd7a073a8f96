#version 320 es
// A uniform of each numeric type.
layout(local_size_x = 1) in;
buffer Result { float result; };
uniform int a_int;
uniform uint a_uint;
uniform float a_float;
uniform vec2 a_vec2;
uniform vec3 a_vec3;
uniform vec4 a_vec4;
uniform ivec2 a_ivec2;
uniform ivec3 a_ivec3;
uniform ivec4 a_ivec4;
uniform bool a_bool;
uniform bvec2 a_bvec2;
uniform bvec3 a_bvec3;
uniform bvec4 a_bvec4;
uniform mat2 a_mat2;
uniform mat3 a_mat3;
uniform mat4 a_mat4;
uniform mat2x3 a_mat2x3;
uniform mat2x4 a_mat2x4;
uniform mat3x2 a_mat3x2;
uniform mat3x4 a_mat3x4;
uniform mat4x2 a_mat4x2;
uniform mat4x3 a_mat4x3;
uniform uvec2 a_uvec2;
uniform uvec3 a_uvec3;
uniform uvec4 a_uvec4;

void main() {
    result += float(a_int);
    result += float(a_uint);
    result += float(a_float);
    result += float(a_vec2);
    result += float(a_vec3);
    result += float(a_vec4);
    result += float(a_ivec2);
    result += float(a_ivec3);
    result += float(a_ivec4);
    result += float(a_bool);
    result += float(a_bvec2);
    result += float(a_bvec3);
    result += float(a_bvec4);
    result += float(a_mat2[0][0]);
    result += float(a_mat3[0][0]);
    result += float(a_mat4[0][0]);
    result += float(a_mat2x3[0][0]);
    result += float(a_mat2x4[0][0]);
    result += float(a_mat3x2[0][0]);
    result += float(a_mat3x4[0][0]);
    result += float(a_mat4x2[0][0]);
    result += float(a_mat4x3[0][0]);
    result += float(a_uvec2);
    result += float(a_uvec3);
    result += float(a_uvec4);
}
