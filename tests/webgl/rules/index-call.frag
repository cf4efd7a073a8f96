precision mediump float;
uniform int n;
uniform vec4 k[4];
int one() { return 1; }
void main() { gl_FragColor = k[one()]; }
// webgl1: index, webgl2: index
