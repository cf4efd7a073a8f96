precision mediump float;
uniform int n;
uniform vec4 k[4];
void main() { gl_FragColor = k[n]; }
// webgl1: index, webgl2: index
