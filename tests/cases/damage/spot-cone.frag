#version 300 es
// The cosines of a narrow cone differ in their last bits.
// inputs: --size 24 --range vRay=-0.08..0.08 --uniform axis=0,0,1 --uniform inner=0.9992 --uniform outer=0.998
precision mediump float;
out vec4 color;
uniform vec3 axis;
uniform float inner;
uniform float outer;
in vec2 vRay;
void main() {
    float cosine = dot(normalize(vec3(vRay, 1.0)), axis);
    color = vec4(vec3(clamp((cosine - outer) / (inner - outer), 0.0, 1.0)), 1.0);
}
