#version 300 es
// A ground grid wraps a world position and divides by its derivative.
// inputs: --size 64 --range vGround=300..304
precision mediump float;
out vec4 color;
in vec2 vGround;
void main() {
    vec2 line = abs(fract(vGround - 0.5) - 0.5) / fwidth(vGround);
    color = vec4(vec3(1.0 - min(min(line.x, line.y), 1.0)), 1.0);
}
