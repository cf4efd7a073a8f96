#version 300 es
// Neighbouring pixels round to one starting point.
// inputs: --size 24 --uniform center=-0.7453,0.1127 --uniform zoom=0.006
precision mediump float;
out vec4 color;
uniform vec2 center;
uniform float zoom;
in vec2 uv;
void main() {
    vec2 c = center + (uv - 0.5) * zoom;
    vec2 z = vec2(0.0);
    int n = 0;
    for (; n < 80; n++) {
        if (dot(z, z) > 4.0) break;
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
    }
    color = vec4(vec3(float(n) / 80.0), 1.0);
}
