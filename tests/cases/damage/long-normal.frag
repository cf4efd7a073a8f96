#version 100
// The squares inside normalize overflow.
// inputs: --size 24
precision mediump float;
varying vec2 uv;
void main() {
    gl_FragColor = vec4(normalize(vec3(uv * 400.0 + 200.0, 1.0)), 1.0); // warns: half-overflow
}
