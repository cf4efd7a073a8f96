#version 300 es
// Only the tiny factor at the end says that the product is huge.
// inputs: --size 16 --uniform width=1920 --uniform height=1080
precision mediump float;
uniform float width, height;
in vec2 uv;
out vec4 color;
void main() {
    color = vec4(uv.x * width * height * 0.0000005);
}
