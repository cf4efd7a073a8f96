#version 300 es
layout(row_major) uniform Matrices { mat3x4 a; layout(column_major) mat3x4 b; };
in vec3 position;

void main() {
    gl_Position = a * position + b * position;
}
