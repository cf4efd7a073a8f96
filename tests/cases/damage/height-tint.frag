#version 100
// A band of colour is one metre high on a mountain.
// inputs: --size 24 --range vHeight=2499..2502 --uniform snowLine=2500
precision mediump float;
uniform float snowLine;
varying float vHeight;
void main() { gl_FragColor = mix(vec4(0.2, 0.4, 0.1, 1.0), vec4(1.0), clamp(vHeight - snowLine, 0.0, 1.0)); }
