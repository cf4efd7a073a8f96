#version 300 es
// A point is inside a box if clamping does not move it, which fails if only the clamp rounds.
// inputs: --size 16 --range place=0..0.9
precision mediump float;
in highp vec2 place;
out vec4 color;
void main() {
    vec2 rounded = place;
    color = vec4(any(bvec2(clamp(rounded, -1.0, 2.0) - place)));
}
