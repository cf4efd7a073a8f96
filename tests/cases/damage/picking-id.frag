#version 100
// An object number is split into bytes.
// inputs: --size 16 --uniform id=40011
precision mediump float;
uniform float id;
void main() {
    float high = floor(id / 256.0);
    gl_FragColor = vec4((id - high * 256.0) / 255.0, high / 255.0, 0.0, 1.0);
}
