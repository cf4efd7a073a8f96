#version 300 es
// Both positions are far from the origin, and only their small difference lights the surface.
// inputs: --size 24 --range vWorld=700..704 --uniform lamp=702.2,702.2,703
precision mediump float;
out vec4 color;
uniform vec3 lamp;
in vec3 vWorld;
void main() {
    vec3 toLamp = lamp - vWorld;
    color = vec4(vec3(1.0 / (1.0 + dot(toLamp, toLamp))), 1.0);
}
