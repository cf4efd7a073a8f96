#version 300 es
// The edge of a wide panel is placed to a fraction of a pixel.
// inputs: --size 24 --range vLocal=1080..1100 --uniform halfSize=1095.3 --uniform corner=6
precision mediump float;
out vec4 color;
uniform vec2 halfSize;
uniform float corner;
in vec2 vLocal;
void main() {
    vec2 q = abs(vLocal) - halfSize + corner;
    float d = length(max(q, 0.0)) + min(max(q.x, q.y), 0.0) - corner;
    color = vec4(vec3(clamp(0.5 - d, 0.0, 1.0)), 1.0);
}
