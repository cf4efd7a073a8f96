#version 100
// The distance along a long line has no fraction left for the dashes.
// inputs: --size 24 --range vAlong=3000..3032 --uniform dash=3 --uniform gap=2
precision mediump float;
uniform float dash;
uniform float gap;
varying float vAlong;
void main() { gl_FragColor = vec4(vec3(step(mod(vAlong, dash + gap), dash)), 1.0); }
