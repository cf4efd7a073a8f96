#version 300 es
// A product of pixel coordinates overflows before the screen's area brings it back.
// inputs: --size 16 --uniform screen=1920,1080
precision mediump float;
uniform vec2 screen;
in vec2 uv;
out vec4 color;
void main() {
    vec2 p = uv * screen;
    vec2 q = p * (screen - p);
    color = vec4(q.x * q.y / (screen.x * screen.x * screen.y * screen.y) * 16.0);
}
