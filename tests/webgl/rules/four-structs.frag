precision mediump float;
struct A { float x; };
struct B { A x; };
struct C { B x; };
struct D { C x; };
void main() {}
// webgl1: ok, webgl2: ok
