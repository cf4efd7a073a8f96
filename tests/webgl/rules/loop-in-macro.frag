precision mediump float;
uniform int n;
uniform vec4 k[4];
#define EACH(body) for (int i = 0; i < 4; i++) { body; }
void main() { int j = 0; EACH(gl_FragColor += k[i]) }
// webgl1: ok, webgl2: ok
