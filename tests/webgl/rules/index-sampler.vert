uniform int n;
uniform sampler2D s[2];
void main() { gl_Position = texture2D(s[n], vec2(0.0)); }
// webgl1: index, webgl2: index
