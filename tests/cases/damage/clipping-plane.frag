#version 300 es
// A plane far from the origin decides which pixels go.
// inputs: --size 16 --uniform plane=0.6,0.8,0,-1402 --range place=1000..1003
precision mediump float;
uniform vec4 plane;
in vec3 place;
out vec4 color;
void main() {
    if (dot(plane.xyz, place) + plane.w < 0.0) discard;
    color = vec4(1.0);
}
