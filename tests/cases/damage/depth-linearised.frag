#version 300 es
// Far depths lie within a few steps of 1, and the divisor is what is left of them.
// inputs: --size 24 --range depthMap=0.99..0.9999 --uniform near=0.1 --uniform far=500
precision mediump float;
out vec4 color;
uniform highp sampler2D depthMap;
uniform float near;
uniform float far;
in highp vec2 uv;
void main() {
    float z = texture(depthMap, uv).r * 2.0 - 1.0;
    float eye = 2.0 * near * far / (far + near - z * (far - near));
    color = vec4(vec3(eye / 100.0), 1.0);
}
