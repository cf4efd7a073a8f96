#version 300 es
// The variance is the difference of two nearly equal numbers.
// inputs: --size 24 --range moments=0.80..0.82 --range vDepth=0.80..0.83
precision mediump float;
out vec4 color;
uniform highp sampler2D moments;
in highp vec2 uv;
in float vDepth;
void main() {
    float mean = texture(moments, uv).r;
    float square = mean * mean + 0.0001;
    float variance = max(square - mean * mean, 0.00007);
    float d = vDepth - mean;
    color = vec4(vec3(variance / (variance + d * d)), 1.0);
}
