#version 300 es
// An altitude is a length in kilometres less the radius of the Earth.
// inputs: --size 24
precision mediump float;
out vec4 color;
in vec2 uv;
void main() {
    vec3 place = vec3(uv.x * 20.0, 6371.0 + uv.y * 16.0, 0.0);
    color = vec4(vec3(exp(-(length(place) - 6371.0) / 8.0)), 1.0);
}
