#version 100
// The lower bytes of a packed depth come from bits that 16 do not have.
// inputs: --size 24
precision mediump float;
varying float depth;
void main() {
    vec4 bytes = fract(depth * vec4(1.0, 255.0, 65025.0, 160581375.0));
    gl_FragColor = bytes - bytes.yzww * vec4(1.0 / 255.0, 1.0 / 255.0, 1.0 / 255.0, 0.0);
}
