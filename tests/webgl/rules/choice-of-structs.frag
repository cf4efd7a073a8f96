precision mediump float;
struct S { float x; };
uniform bool b;
void main() { S s, t; s = b ? s : t; }
// webgl1: operator, webgl2: operator
