#version 300 es
// The discriminant is a small difference of two large squares.
// inputs: --size 24 --uniform origin=0,0,-120 --uniform radius=3
precision mediump float;
out vec4 color;
uniform vec3 origin;
uniform float radius;
in vec2 uv;
void main() {
    vec3 ray = normalize(vec3((uv - 0.5) * 0.06, 1.0));
    float b = dot(origin, ray);
    float h = b * b - dot(origin, origin) + radius * radius;
    color = h < 0.0 ? vec4(0.0, 0.0, 0.0, 1.0) : vec4(vec3(sqrt(h) / radius), 1.0);
}
