#version 300 es
// A long sum stops growing, in an array as in a variable.
// inputs: --size 16 --uniform bin=1
precision mediump float;
uniform int bin;
in vec2 uv;
out vec4 color;
void main() {
    float sums[3] = float[](0.0, 0.0, 0.0);
    for (int i = 0; i < 3000; i++) sums[bin] += uv.x;
    color = vec4(sums[1] / 3000.0);
}
