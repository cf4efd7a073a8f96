#extension GL_EXT_draw_buffers : require
precision mediump float;
void main() { gl_FragData[1] = vec4(0.0); }
// webgl1: ok, webgl2: unsupported-extension
