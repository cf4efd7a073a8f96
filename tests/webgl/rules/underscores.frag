precision mediump float;
float a__b;
void main() {}
// webgl1: reserved-name, webgl2: reserved-name
