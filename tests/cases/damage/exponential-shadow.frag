#version 300 es
// Each exponential overflows before the other can bring it back.
// inputs: --size 24 --range occluders=0.4..0.6 --range vDepth=0.45..0.62
precision mediump float;
out vec4 color;
uniform mediump sampler2D occluders;
in highp vec2 uv;
in float vDepth;
void main() {
    float stored = exp(40.0 * texture(occluders, uv).r);
    color = vec4(vec3(clamp(stored * exp(-40.0 * vDepth), 0.0, 1.0)), 1.0);
}
