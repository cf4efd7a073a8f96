precision mediump float;
void f() {}
void main() { f(), f(); }
// webgl1: ok, webgl2: operator
