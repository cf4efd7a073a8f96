#version 100
// A clock that is added to a coordinate swallows it.
// inputs: --size 24
precision mediump float;
uniform float time;
varying vec2 vUv;
void main() {
    gl_FragColor = vec4(fract(vUv + time), 0.0, 1.0); // warns: fraction-loss
}
