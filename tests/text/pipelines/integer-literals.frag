#version 300 es
// Arithmetic on literals alone, which DXC would do at 64 bits.
precision highp float;
precision highp int;
in vec4 v;
flat in int count;
out vec4 colour;
void main() {
    int product = (v.x > 0.0 ? 3 : 70000) * (v.y > 0.0 ? 5 : 90000);
    int quotient = (v.z > 0.0 ? 7 : 11) / (v.w > 0.0 ? 2 : 3);
    colour = vec4(product, quotient, 1 << count, (v.x > 1.0 ? 4 : -9) >> count);
}
