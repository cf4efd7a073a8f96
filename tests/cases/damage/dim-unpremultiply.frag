#version 300 es
// A faint glow is squared and divided by its weight.
// inputs: --size 24 --range glow=0.0001..0.0004
precision mediump float;
out vec4 color;
uniform mediump sampler2D glow;
in highp vec2 uv;
void main() {
    vec4 c = texture(glow, uv);
    float weight = c.g * c.g;
    color = vec4(c.rgb * weight / (weight * 0.0004), 1.0);
}
