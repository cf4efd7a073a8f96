#version 300 es
// An edge's equation in pixels gives the coverage.
// inputs: --size 16 --uniform edge=0.7071,-0.7071,0.3 --range pixel=1500..1504
precision mediump float;
uniform vec3 edge;
in vec2 pixel;
out vec4 color;
void main() {
    color = vec4(vec3(clamp(dot(edge, vec3(pixel, 1.0)), 0.0, 1.0)), 1.0);
}
