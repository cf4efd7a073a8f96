precision mediump float;
struct S { float _webgl_x; };
void main() {}
// webgl1: reserved-name, webgl2: reserved-name
