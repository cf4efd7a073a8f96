precision mediump float;
void main() { gl_FragData[1] = vec4(0.0); }
// webgl1: index, webgl2: index
