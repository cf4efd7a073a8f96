#version 300 es
// The sum passes 1024, where adding a texel changes it by a whole step or not at all.
// inputs: --size 2
precision mediump float;
in vec2 uv;
out vec4 c;
uniform sampler2D tex;
void main() {
    vec4 sum = vec4(0);
    for (int y = 0; y < 48; y++)
        for (int x = 0; x < 48; x++)
            sum += texture(tex, uv + vec2(x, y) / 2048.0); // warns: loop-step
    c = sum / 2304.0;
}
