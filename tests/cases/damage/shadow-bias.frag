#version 300 es
// The bias is smaller than a step of the depth.
// inputs: --size 24 --range vLight=0.6..0.9 --uniform bias=0.0001
precision mediump float;
out vec4 color;
uniform float bias;
in highp vec3 vLight;
void main() {
    float receiver = vLight.z;
    highp float stored = vLight.z;
    color = vec4(vec3(receiver - bias > stored ? 0.3 : 1.0), 1.0);
}
