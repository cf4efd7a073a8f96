#version 300 es
// A clock is wrapped by hand, with a scale on each side of the `floor`.
// inputs: --size 16
precision mediump float;
uniform float time;
out vec4 color;
void main() {
    float t = time * 0.1;
    color = vec4(abs(t - 2.0 * floor(t * 0.5 + 0.5)));
}
