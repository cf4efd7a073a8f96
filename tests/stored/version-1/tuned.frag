#version 300 es
precision highp float;
in vec2 uv;
out vec4 color;
uniform sampler2D map;
void main() {
    color = texture(map, uv) * (uv.xyxy * uv.yxyy + 0.25) * (1.0 - uv.xxyy * 0.5);
}
