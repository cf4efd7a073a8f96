#version 300 es
// Near 1 the arc cosine has only a few values.
// inputs: --size 24 --range vRay=-0.1..0.1
precision mediump float;
out vec4 color;
in vec2 vRay;
void main() {
    float angle = acos(normalize(vec3(vRay, 1.0)).z);
    color = vec4(vec3(1.0 - angle * 8.0), 1.0);
}
