#version 100
// The square of a thin density vanishes, and that of a long distance overflows.
// inputs: --size 24 --range vDistance=2000..9000 --uniform density=0.00015
precision mediump float;
uniform float density;
varying float vDistance;
void main() {
    float fog = 1.0 - exp(-density * density * vDistance * vDistance);
    gl_FragColor = vec4(vec3(fog), 1.0);
}
