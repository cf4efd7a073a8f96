#version 100
// A distance in pixels is squared.
// inputs: --size 640x2 --uniform center=0,1 --uniform radius=500
precision mediump float;
uniform vec2 center;
uniform float radius;
void main() {
    vec2 d = gl_FragCoord.xy - center;
    gl_FragColor = vec4(vec3(1.0 - dot(d, d) / (radius * radius)), 1.0);
}
