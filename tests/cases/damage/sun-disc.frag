#version 300 es
// The sun is half a degree wide, and its cosine rounds to 1.
// inputs: --size 24 --range vRay=-0.02..0.02 --uniform sunDirection=0,0,1
precision mediump float;
out vec4 color;
uniform vec3 sunDirection;
in vec2 vRay;
void main() {
    float cosine = dot(normalize(vec3(vRay, 1.0)), sunDirection);
    color = vec4(vec3(0.3, 0.5, 0.9) + step(0.99993, cosine), 1.0);
}
