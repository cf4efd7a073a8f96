#version 300 es
// A hash of products wraps values in the thousands.
// inputs: --size 24
precision mediump float;
out vec4 color;
in vec2 uv;
float hash(vec2 p) {
    vec3 q = fract(p.xyx * 0.1031);
    q += dot(q, q.yzx + 33.33);
    return fract((q.x + q.y) * q.z);
}
void main() { color = vec4(vec3(hash(floor(uv * 32.0))), 1.0); }
