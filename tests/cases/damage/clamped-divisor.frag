#version 100
// 0.9999 rounds to 1. Making only `k` highp cures nothing, because the clamp still runs at its operand's precision.
// inputs: --size 24
precision mediump float;
varying vec2 uv;
void main() {
    float k = clamp(uv.x * 2.0, 0.0, 0.9999);
    gl_FragColor = vec4(vec3((uv.y - uv.y * k) / (1.0 - k)), 1.0); // warns: half-underflow
}
