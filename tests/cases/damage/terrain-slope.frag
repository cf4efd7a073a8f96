#version 300 es
// Heights that differ by little are subtracted and scaled up.
// inputs: --size 24 --range heights=0.70..0.71 --uniform texel=0.004 --uniform relief=4000
precision mediump float;
out vec4 color;
uniform mediump sampler2D heights;
uniform highp vec2 texel;
uniform float relief;
in highp vec2 uv;
void main() {
    float here = texture(heights, uv).r;
    float east = texture(heights, uv + vec2(texel.x, 0.0)).r;
    float north = texture(heights, uv + vec2(0.0, texel.y)).r;
    color = vec4(normalize(vec3((here - east) * relief, (here - north) * relief, 1.0)) * 0.5 + 0.5, 1.0);
}
