#version 100
// Two large moments are subtracted to give a progress from 0 to 1.
// inputs: --size 16 --uniform current=5003.1 --uniform started=5001.9 --uniform duration=3
precision mediump float;
uniform float current;
uniform float started;
uniform float duration;
varying vec2 uv;
void main() { gl_FragColor = vec4(vec3(clamp((current - started) / duration, 0.0, 1.0) * uv.x), 1.0); }
