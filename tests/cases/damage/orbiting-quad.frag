#version 100
// The partner of orbiting-quad.vert; it has no fault of its own.
precision mediump float;
varying vec2 uv;
void main() { gl_FragColor = vec4(uv, 1.0, 1.0); }
