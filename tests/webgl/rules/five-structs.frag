precision mediump float;
struct A { float x; };
struct B { A x; };
struct C { B x; };
struct D { C x; };
struct E { D x; };
void main() {}
// webgl1: limit, webgl2: limit
